#!/usr/bin/env bash
# One job of local/sweep.sh, run from its SWEEP_DIR.
set -euo pipefail
# shellcheck source=path.sh
. ./path.sh

vcd_step sweep-job --progress progress . "$1"
