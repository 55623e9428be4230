#!/usr/bin/env bash
# Stage 5: estimates how each method does on new patients, and tests it against shuffled diagnoses.
#
# Usage: local/validate.sh [--nj J] [--cmd CMD] [--conf-dir C] [--features DIR] SWEEP_DIR VALIDATE_DIR RESULTS_DIR
# It uses the cohort, features and folds of stage 4's SWEEP_DIR, and writes RESULTS_DIR/validated.tsv
# and the tables that go with it. --features names a folder that `vcd_step pool-features` wrote.
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/common.sh"

nj=$(num_cores) cmd=$train_cmd conf_dir=$VCD_ROOT/conf features=''
parse_options "nj cmd conf_dir features" "$@"
((${#positional[@]} == 3)) || usage_error "expected SWEEP_DIR VALIDATE_DIR RESULTS_DIR"
require_number nj 1
sweep=${positional[0]} dir=${positional[1]} results=${positional[2]}

mkdir -p -- "$dir"
ln -sfn -- "$(CDPATH='' cd -- "$sweep" && pwd)" "$dir/sweep"
rm -f -- "$dir/features"
if [[ -n $features ]]; then
  features=$(CDPATH='' cd -- "$features" && pwd)
  ln -s -- "$features" "$dir/features"
fi
vcd_step copy-conf -- "$conf_dir" validate.conf "$dir"
pieces=$(vcd_step validate-plan -- "$dir")
num_jobs=$((nj < pieces ? nj : pieces))
echo "$num_jobs" >"$dir/num_jobs"
"$VCD_ROOT/local/run_jobs.sh" --cmd "$cmd" --nj "$num_jobs" --progress "$pieces" -- "$dir" validate
vcd_step validate-collect -- "$dir" "$results"
