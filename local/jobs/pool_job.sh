#!/usr/bin/env bash
# One job of local/pool.sh.
set -euo pipefail
# shellcheck source=path.sh
. ./path.sh

vcd_step pool --conf-dir . --script script.json --frame-shift "$(<frame_shift)" --ppg-shift "$(<ppg_shift)" \
  --progress progress --checks "recordings.$1.tsv" --index "blocks.$1.json" \
  --utt2task utt2task --encoder="$(<encoder)" --extractors="$(<extractors)" \
  --all "ark,scp:NAME.$1.ark,NAME.$1.scp" \
  phones.txt "scp:feats.$1.scp" "scp:ppg.$1.scp" "scp:wav.$1.scp"
