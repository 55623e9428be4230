# shellcheck shell=bash
# Sourced by run.sh: opens the run that its options describe, and says which stages to do.
# shellcheck disable=SC2034,SC2154  # the variables are run.sh's

# Sets $name, $data, $exp, $again and the remembered options, and holds the run's lock until the shell exits.
open_run() {
  local option value opened
  ((${#positional[@]} == 0)) || usage_error "unexpected argument \"${positional[0]}\""
  require_number nj 1
  require_number stop_stage 0 7
  [[ -z $stage ]] || require_number stage 0 "$stop_stage"
  [[ -z $num_seeds ]] || require_number num_seeds 1
  [[ $measures =~ ^(true|false|)$ ]] || usage_error "--measures must be true or false, not \"$measures\""
  [[ -z $channel ]] || require_number channel 1
  [[ -n $name || -z $audio_dir$data_dir ]] || usage_error "give the study a --name"
  use_language

  "$VCD_ROOT/local/setup.sh"
  mkdir -p -- "$work_dir" || die "cannot make the work folder $work_dir"
  work_dir=$(CDPATH='' cd -P -- "$work_dir" && pwd)
  "$VCD_ROOT/local/run_jobs.sh" --check true --cmd "$cmd" "$work_dir"
  start_worker
  opened=$(vcd_step open-run --command="${VCD_COMMAND:-$(printf %q "$0")}" -- "$work_dir" "${given_options[@]}")
  while IFS= read -r -d $'\x1f' option && IFS= read -r -d $'\x1f' value; do
    printf -v "$option" %s "$value"
  done < <(printf %s "$opened")
  data=$work_dir/data/$name exp=$work_dir/exp/$name running=
  use_language
  [[ -z $encoder ]] || "$VCD_ROOT/local/setup.sh" --encoder true
  at_exit mention_a_full_disk
}

# Kaldi's messages about a full disk do not say so, and the log that would hold them may be cut short.
mention_a_full_disk() {
  local free_kb
  free_kb=$(df -Pk "$exp" | awk 'NR == 2 { print $4 }')
  ((exit_status != 1 || free_kb > 50000)) ||
    echo "The disk that holds $work_dir is all but full. Free some space, and run the same command again." >&2
}

# in_stage STAGE TITLE succeeds if the stage is to be done. Reaching it means that the last one succeeded.
# A part with nothing to do for this study has no title.
in_stage() {
  local verdict label="Stage $1: "
  verdict=$(vcd_step next-stage --finished="$running" --next="$1" --stage="$stage" \
    --stop-stage "$stop_stage" "$work_dir" "$name") || exit
  running=
  [[ $1 == [0-9] ]] || label=
  [[ $verdict != current || -z $label ]] || log "$label$2 (up to date)"
  [[ $verdict == run ]] || return 1
  [[ -z $2 ]] || log "$label$2"
  running=$1
}

close_run() {
  in_stage "" "" || true
}
