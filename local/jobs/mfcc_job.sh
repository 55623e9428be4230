#!/usr/bin/env bash
# One job of local/make_mfcc.sh.
set -euo pipefail
# shellcheck source=path.sh
. ./path.sh

compute-mfcc-feats --config=mfcc.conf "scp:wav.$1.scp" "ark,scp:mfcc.$1.ark,mfcc.$1.scp"
