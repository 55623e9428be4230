#!/usr/bin/env bash
# Runs local/jobs/NAME_job.sh 1 to N through $cmd, from the folder DIR.
#
# Usage: local/run_jobs.sh [--cmd CMD] [--nj N] [--progress TOTAL] DIR NAME
#   --progress TOTAL   show a bar; the jobs append a line to the file `progress` per item done
#
# $cmd parses its arguments again in a shell, so no path goes through it: the jobs find their inputs
# in DIR under fixed names, and their environment in a generated DIR/path.sh.
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/common.sh"

cmd=$train_cmd nj=1 progress=0 check=false
parse_options "cmd nj progress check" "$@"
read -ra launcher <<<"$cmd"
program=$(command -v -- "${launcher[0]:-}") || die "--cmd names \"${launcher[0]:-}\", which is not on PATH."
[[ $check == false ]] || exit 0
[[ $program == /* ]] || program=$PWD/$program
((${#positional[@]} == 2)) || usage_error "expected DIR NAME"
name=${positional[1]}

cd -- "${positional[0]}"
mkdir -p log
rm -f "log/$name".*.log
{
  printf 'export VCD_DEPS=%q VCD_PYTHON=%q KALDI_ROOT=%q\n' "$VCD_DEPS" "$VCD_PYTHON" "${KALDI_ROOT:-}"
  printf '. %q\n' "$VCD_ROOT/path.sh"
} >path.sh

launch() {
  "$program" "${launcher[@]:1}" "JOB=1:$nj" "log/$name.JOB.log" "${name}_job.sh" JOB
}

if ((progress > 0)); then
  : >progress
  # The bar ends when the launcher closes the pipe.
  launch | vcd_step show-progress --total "$progress" progress && exit 0
else
  launch && exit 0
fi

for ((job = 1; job <= nj; job++)); do
  log_file=$PWD/log/$name.$job.log
  [[ -f $log_file ]] || continue
  grep -q -E '^# (Ended \(code 0\)|Finished at .* with status 0$)' "$log_file" && continue
  cause=$(grep -m 1 -E '^(ERROR|ASSERTION_FAILED|error:)' "$log_file" || grep -v '^#' "$log_file" | tail -n 1) || true
  die "$name job $job failed: ${cause:-it was killed}"$'\n'"Log: $log_file"
done
die "${launcher[0]} could not run the $name jobs. Logs: $PWD/log"
