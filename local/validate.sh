#!/usr/bin/env bash
# Stage 5: estimates how each method does on new patients, and tests it against shuffled diagnoses.
#
# Usage: local/validate.sh [--nj J] [--cmd CMD] [--conf-dir C] SWEEP_DIR VALIDATE_DIR RESULTS_DIR
# It uses the cohort, features and folds of stage 4's SWEEP_DIR, and writes RESULTS_DIR/validated.tsv
# and the tables that go with it.
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/common.sh"

nj=$(num_cores) cmd=$train_cmd conf_dir=$VCD_ROOT/conf
parse_options "nj cmd conf_dir" "$@"
((${#positional[@]} == 3)) || usage_error "expected SWEEP_DIR VALIDATE_DIR RESULTS_DIR"
require_number nj 1
sweep=${positional[0]} dir=${positional[1]} results=${positional[2]}

mkdir -p -- "$dir"
ln -sfn -- "$(CDPATH='' cd -- "$sweep" && pwd)" "$dir/sweep"
vcd_step copy-conf -- "$conf_dir" validate.conf "$dir"
plan=$(vcd_step validate-plan -- "$dir")
read -r num_splits num_shuffles <<<"$plan"

run_pieces() {
  local num_jobs=$((nj < $2 ? nj : $2))
  echo "$num_jobs" >"$dir/num_jobs"
  "$VCD_ROOT/local/run_jobs.sh" --cmd "$cmd" --nj "$num_jobs" --progress "$2" -- "$dir" "$1"
}
run_pieces validate "$num_splits"
log "Testing against shuffled diagnoses"
run_pieces shuffle "$num_shuffles"
vcd_step validate-collect -- "$dir" "$results"
