#!/usr/bin/env bash
# Stage 1: computes MFCCs by conf/mfcc.conf, and writes DATA_DIR/feats.scp and DATA_DIR/frame_shift.
#
# Usage: local/make_mfcc.sh [--nj J] [--cmd CMD] [--conf-dir C] DATA_DIR MFCC_DIR
# DATA_DIR is one that stage 0 made. The archives and logs go to MFCC_DIR.
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/common.sh"

nj=$(num_cores) cmd=$train_cmd conf_dir=$VCD_ROOT/conf
parse_options "nj cmd conf_dir" "$@"
((${#positional[@]} == 2)) || usage_error "expected DATA_DIR MFCC_DIR"
data=${positional[0]} dir=${positional[1]}

frame_shift=$(vcd_step mfcc-conf "$conf_dir" "$dir/mfcc.conf")
nj=$(vcd_step split-scp "$data/wav.scp" "$nj" "$dir" wav)
rm -f "$dir"/mfcc.*.scp
"$VCD_ROOT/local/run_jobs.sh" --cmd "$cmd" --nj "$nj" "$dir" mfcc
vcd_step merge-scp --keys "$data/wav.scp" --out "$data/feats.scp" "$dir"/mfcc.*.scp
echo "$frame_shift" >"$data/frame_shift"
