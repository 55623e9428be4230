#!/usr/bin/env bash
# One job of local/pool.sh.
set -euo pipefail
# shellcheck source=path.sh
. ./path.sh

outputs=()
for name in ali pooled counts whole positions profile profile_by_{phone,family,position}; do
  outputs+=("--$name=ark,scp:$name.$1.ark,$name.$1.scp")
done
vcd_step pool --conf-dir . --script script.json --frame-shift "$(<frame_shift)" --ppg-shift "$(<ppg_shift)" \
  --progress progress --checks "recordings.$1.tsv" "${outputs[@]}" \
  phones.txt "scp:feats.$1.scp" "scp:ppg.$1.scp" "scp:wav.$1.scp"
