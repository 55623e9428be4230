#!/usr/bin/env bash
# Runs local/jobs/NAME_job.sh 1 to N through $cmd, from the folder DIR.
#
# Usage: local/run_jobs.sh [--cmd CMD] [--nj N] [--progress TOTAL] [--label TEXT] DIR NAME
#        local/run_jobs.sh --check true [--cmd CMD] DIR
#   --progress TOTAL   show a bar; the jobs append a line to the file `progress` per item done
#   --label TEXT       the bar's label (default: NAME)
#   --check true       only check that CMD could run jobs in or below DIR, which need not exist
#
# $cmd parses its arguments again in a shell, so no path goes through it: the jobs find their inputs
# in DIR under fixed names, and their environment in a generated DIR/path.sh.
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/common.sh"

cmd=$train_cmd nj=1 progress=0 label='' check=false
parse_options "cmd nj progress label check" "$@"
[[ ${#positional[@]} == 2 || ($check == true && ${#positional[@]} == 1) ]] || usage_error "expected DIR NAME"
dir=${positional[0]} name=${positional[1]:-}

# Sets `launcher` to the words of $cmd in a form that works from any folder, `queue` to the kind of
# queue if it is one of Kaldi's (slurm, queue or pbs), and `config` to that queue's config file.
parse_cmd() {
  local word words program previous=''
  launcher=() queue='' config=''
  read -ra words <<<"$cmd"
  for word in "${words[@]:-}"; do
    if [[ $previous == --config ]]; then
      [[ -f $word ]] || die "--cmd names the config \"$word\", which does not exist in $PWD."
      config=$word
    elif [[ ${#launcher[@]} == 0 || $word == *.pl ]]; then
      program=$(type -P -- "$word") ||
        die "--cmd names \"$word\", which is neither on PATH nor a program in $PWD." \
          "Kaldi's launchers are found through KALDI_ROOT, or by their full path."
      [[ $program == /* ]] || program=$PWD/$program
      launcher+=("$program")
      [[ ! ${word##*/} =~ ^(slurm|queue|pbs)\.pl$ ]] || queue=${BASH_REMATCH[1]}
    elif [[ $word != --config ]]; then
      launcher+=("$word")
    fi
    previous=$word
  done
  for word in {"$PWD","$VCD_ROOT"}/conf/$queue.conf; do
    [[ -n $config || -z $queue || ! -f $word ]] || config=$word
  done
}

# Kaldi's queue scripts put the real path of their folder into a shell script, without quotes.
check_folder() {
  local real=$dir missing='' unsafe='[][[:space:]"$&'\''()*;<>?\\`{|}]'
  while [[ ! -d $real ]]; do
    missing=/$(basename -- "$real")$missing real=$(dirname -- "$real")
  done
  real=$(CDPATH='' cd -P -- "$real" && pwd)$missing
  [[ ! $real =~ $unsafe ]] ||
    die "$queue.pl cannot run jobs in $real, because that path contains \"${BASH_REMATCH[0]}\"." \
      "Choose a work folder without it, or run the jobs locally with --cmd run_local.sh."
}

# Queues pass on only PATH. The BLAS settings go along so that a node rounds as this machine does.
write_path_sh() {
  local variable
  for variable in VCD_DEPS VCD_PYTHON KALDI_ROOT LD_LIBRARY_PATH OPENBLAS_CORETYPE MKL_CBWR; do
    [[ -z ${!variable:-} ]] || printf 'export %s=%q\n' "$variable" "${!variable}"
  done
  printf '. %q\n' "$VCD_ROOT/path.sh"
  # A lone job on this machine can use the worker, unless that is busy with the bar.
  if [[ ${launcher[0]} == */run_local.sh ]] && ((nj == 1 && progress <= 1)); then
    printf '. %q\nstep_log=%q\n' "$VCD_ROOT/local/worker.sh" "$PWD/log/$name.1.log"
  else
    echo "unset VCD_WORKER"
  fi
}

# The queue scripts cancel their jobs on a signal, but overlook one that comes while they submit or poll.
cancel_queued() {
  trap '' INT TERM HUP
  while kill -TERM $! 2>/dev/null; do sleep 0.5 || true; done
  exit "$1"
}

launch() {
  local command=("${launcher[@]}" "JOB=1:$nj" "log/$name.JOB.log" "${name}_job.sh" JOB)
  if [[ -z $queue ]]; then
    "${command[@]}"
  else
    trap 'cancel_queued 130' INT
    trap 'cancel_queued 143' TERM HUP
    "${command[@]}" &
    wait $!
  fi
}

explain_failure() {
  local job log_file cause
  for ((job = 1; job <= nj; job++)); do
    log_file=$PWD/log/$name.$job.log
    [[ -f $log_file ]] || continue
    grep -a -q -E '^# (Ended \(code 0\)|Finished at .* with status 0$)' "$log_file" && continue
    cause=$(grep -a -m 1 -E '^(ERROR|ASSERTION_FAILED|error:)' "$log_file" ||
      grep -a -v '^#' "$log_file" | tail -n 1) || true
    die "$name job $job failed: ${cause:-it was killed}"$'\n'"Log: $log_file"
  done
  die "${launcher[0]##*/} could not run the $name jobs. Logs: $PWD/log"
}

parse_cmd
[[ -z $queue ]] || check_folder
[[ $check == false ]] || exit 0

if [[ -n $config ]]; then
  cat -- "$config" >"$dir/launcher.conf"
  launcher+=(--config launcher.conf)
fi
CDPATH='' cd -- "$dir"
mkdir -p log
rm -f "log/$name".*.log
write_path_sh >path.sh
: >progress

status=0
bar=
if ((progress > 1)); then
  vcd_step show-progress --total "$progress" --label="${label:-$name}" --owner $$ progress &
  bar=$!
fi
launch >&2 || status=$?
[[ -z $bar ]] || { printf end >>progress && wait "$bar"; } || kill "$bar" 2>/dev/null || true
rm -f progress
((status == 0)) || explain_failure
