#!/usr/bin/env bash
# Runs N jobs on this machine, at most one per core, and fails if any fails.
#
# Usage: run_local.sh JOB=1:N LOG COMMAND...
# JOB is replaced by the job's number in LOG and COMMAND, as in Kaldi's run.pl.
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/../common.sh"

[[ $# -ge 3 && $1 =~ ^JOB=([0-9]+):([0-9]+)$ ]] || usage_error "expected JOB=1:N LOG COMMAND..."
first=${BASH_REMATCH[1]} last=${BASH_REMATCH[2]}
shift

run_one() {
  local job=$1 log_file=${2//JOB/$1} status=0
  shift 2
  : >"$log_file"
  "${@//JOB/$job}" >>"$log_file" 2>&1 </dev/null || status=$?
  echo "# Ended (code $status)" >>"$log_file"
  return $((status > 0))
}
export -f run_one

# xargs keeps the jobs in the foreground, where Ctrl-C reaches them.
for ((job = first; job <= last; job++)); do echo "$job"; done |
  xargs -P "$(num_cores)" -I '{}' bash -c 'run_one "$@"' job '{}' "$@"
