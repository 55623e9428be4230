#!/usr/bin/env bash
# One job of local/validate.sh.
set -euo pipefail
# shellcheck source=path.sh
. ./path.sh

vcd_step validate-job --progress progress . "$1" "$(<num_jobs)"
