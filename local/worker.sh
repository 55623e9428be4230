# shellcheck shell=bash
# Sourced by common.sh. After start_worker, one Python does every vcd_step of this script and of the scripts
# that it calls, one at a time, so that each library is loaded once. Parallel jobs start their own.
# Such a step gets the caller's arguments and folder, but no standard input and no newly exported variable.

step_log='' # where the steps' messages go, if not to the worker's standard error

start_worker() {
  [[ -z ${VCD_WORKER:-} ]] || return 0
  local pipes
  pipes=$(mktemp -d)
  mkfifo "$pipes"/{requests,answers}
  "$VCD_PYTHON" -P -m vcd_mandarin.worker 6<"$pipes/requests" 7>"$pipes/answers" &
  exec 6>"$pipes/requests" 7<"$pipes/answers"
  rm -r "$pipes"
  export VCD_WORKER=$!
  at_exit stop_worker
}

stop_worker() {
  { kill "$VCD_WORKER" && wait "$VCD_WORKER"; } 2>/dev/null || true
}

# steps_py/vcd_mandarin/worker.py describes the request and the answer.
vcd_step() {
  local status output on_terminal=
  if [[ -z ${VCD_WORKER:-} ]]; then
    "$VCD_PYTHON" -P -m vcd_mandarin "$@"
    return
  fi
  [[ ! -t 1 || ! -t 2 ]] || on_terminal=yes
  printf '%s\0' $(($# + 3)) "$PWD" "$on_terminal" "$step_log" "$@" >&6
  if ! { read -r -d '' status && IFS= read -r -d '' output; } <&7; then
    echo "error: Python ended during $1. If it gave no cause, it may have run out of memory." >&2
    return 1
  fi
  printf %s "$output"
  return "$status"
}
