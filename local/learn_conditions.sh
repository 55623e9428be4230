#!/usr/bin/env bash
# The second half of stage 3: learns what rooms and microphones do to the features, for `recommended` to ignore.
#
# Usage: local/learn_conditions.sh [--nj J] [--cmd CMD] [--conf-dir C] DATA_DIR MODEL_DIR ALIGNED_DIR
#
# Copies of the recordings go through simulated rooms and microphones, and then through stages 1 to 3. Their
# mean changes are kept as ALIGNED_DIR/shifts.npz, and the copies are deleted. No diagnosis is read.
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/common.sh"
local=$VCD_ROOT/local

nj=$(num_cores) cmd=$train_cmd conf_dir=$VCD_ROOT/conf
parse_options "nj cmd conf_dir" "$@"
((${#positional[@]} == 3)) || usage_error "expected DATA_DIR MODEL_DIR ALIGNED_DIR"
require_number nj 1
data=${positional[0]} model=${positional[1]} aligned=${positional[2]}
jobs=(--nj "$nj" --cmd "$cmd")

copies=$aligned/copies
rm -rf -- "$copies"
extractors=$(vcd_step write-copies --nj "$nj" --conf-dir="$aligned" -- "$data" "$copies/data")
"$local/make_mfcc.sh" "${jobs[@]}" --conf-dir="$conf_dir" -- "$copies/data" "$copies/mfcc"
"$local/make_ppg.sh" "${jobs[@]}" -- "$copies/data" "$model" "$copies/ppg"
"$local/pool.sh" "${jobs[@]}" --conf-dir="$aligned" --script="$aligned/script.json" --extractors="$extractors" \
  --encoder="$(<"$aligned/encoder")" -- "$copies/data" "$copies/ppg" "$copies/aligned"
vcd_step write-shifts -- "$copies/aligned" "$aligned"
rm -rf -- "$copies"
