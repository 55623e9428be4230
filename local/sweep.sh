#!/usr/bin/env bash
# Stage 4: cross-validates an SVM and a network on each phoneme's mean MFCCs, in each group.
#
# Usage: local/sweep.sh [options] DATA_DIR ALIGNED_DIR SWEEP_DIR RESULTS_DIR
#   --nj N           parallel jobs (default: all cores); the results do not depend on it
#   --cmd CMD        how to run them (default: cmd.sh)
#   --conf-dir DIR   a folder whose protocol.conf overrides conf/protocol.conf
#   --num-seeds K    overrides both
#
# Writes RESULTS_DIR/{phoneme_accuracy,folds,groups}.tsv, and SWEEP_DIR/GROUP.npz for stage 5.
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/common.sh"

nj=$(num_cores) cmd=$train_cmd conf_dir=$VCD_ROOT/conf num_seeds=
parse_options "nj cmd conf_dir num_seeds" "$@"
((${#positional[@]} == 4)) || usage_error "expected DATA_DIR ALIGNED_DIR SWEEP_DIR RESULTS_DIR"
require_number nj 1
[[ -z $num_seeds ]] || require_number num_seeds 1
[[ -d $conf_dir ]] || die "--conf-dir $conf_dir is not a folder."
data=${positional[0]} aligned=${positional[1]} dir=${positional[2]} results=${positional[3]}

plan=$(vcd_step sweep-plan --nj "$nj" --conf-dir="$conf_dir" --num-seeds="$num_seeds" -- "$data" "$aligned" "$dir")
read -r num_jobs num_rows <<<"$plan"
"$VCD_ROOT/local/run_jobs.sh" --cmd "$cmd" --nj "$num_jobs" --progress "$num_rows" -- "$dir" sweep
vcd_step sweep-collect -- "$dir" "$results"
