# shellcheck shell=bash
# Sourced first by every script: strict mode, path.sh, cmd.sh, messages and the option parser.

set -euo pipefail
# Left to itself, bash carries on after Ctrl-C if the command of that moment happens to end well.
trap 'trap - INT; kill -INT $$' INT
# shellcheck source=path.sh
. "${BASH_SOURCE[0]%common.sh}../path.sh" || exit
# shellcheck source=cmd.sh
. "${BASH_SOURCE[0]%common.sh}../cmd.sh"
# shellcheck source=local/worker.sh
. "$VCD_ROOT/local/worker.sh"

# at_exit COMMAND... runs it when the script ends, before those named earlier, with $exit_status set.
at_exit() {
  printf -v _at_exit '%s\n%s' "$(printf '%q ' "$@")" "$_at_exit"
  trap 'exit_status=$?; eval "$_at_exit"' EXIT
}
# shellcheck disable=SC2034  # the commands read it
_at_exit='' exit_status=0

log() {
  printf '%(%H:%M:%S)T %s\n' -1 "$*" >&2
}

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

usage_error() {
  printf 'error: %s\nSee %s --help\n' "$*" "${VCD_COMMAND:-$0}" >&2
  exit 2
}

# The comment at the top of the calling script is its manual.
print_help() {
  sed -n '2,/^[^#]/{/^# shellcheck/d;s/^# \{0,1\}//p;}' "$0"
}

num_cores() {
  # nproc respects CPU affinity, but also the one-thread setting of path.sh.
  OMP_NUM_THREADS='' nproc 2>/dev/null || getconf _NPROCESSORS_ONLN
}

# parse_options "nj cmd" "$@" sets $nj and $cmd from --nj and --cmd. The options given go to
# the array `given_options` as NAME=VALUE, and other arguments to `positional`. No value is ever evaluated.
parse_options() {
  local _known=" ${1//$'\n'/ } " _name _value
  shift
  positional=() given_options=()
  while (($#)); do
    case $1 in
      -h | --help) print_help; exit 0 ;;
      --) shift; positional+=("$@"); return ;;
      --*) ;;
      *) positional+=("$1"); shift; continue ;;
    esac
    _name=${1%%=*} _name=${_name#--} _name=${_name//-/_}
    [[ $_name =~ ^[a-z0-9_]+$ && $_known == *" $_name "* ]] || usage_error "unknown option ${1%%=*}"
    if [[ $1 == *=* ]]; then
      _value=${1#*=}
    else
      [[ $# -ge 2 && $2 != --* ]] || usage_error "$1 needs a value"
      _value=$2
      shift
    fi
    shift
    printf -v "$_name" %s "$_value"
    given_options+=("$_name=$_value")
  done
}

# require_number NAME MIN [MAX] checks the option held in the variable NAME.
require_number() {
  local _value=${!1}
  if [[ ! $_value =~ ^(0|[1-9][0-9]{0,8})$ ]] || ((_value < $2 || _value > ${3:-_value})); then
    usage_error "--${1//_/-} must be a whole number from $2${3:+ to $3}, not \"$_value\""
  fi
}

# Checks $language, and passes it to every step and job that starts from now on.
use_language() {
  [[ ${language:=en} =~ ^(en|zh-TW|zh-CN)$ ]] || usage_error "--language must be en, zh-TW or zh-CN, not \"$language\""
  export VCD_LANGUAGE=$language
}

# as_flags ARRAY PREFIX NAME... fills ARRAY with "PREFIXname=value" for each of those options that is set.
as_flags() {
  local -n _flags=$1
  local _option
  _flags=()
  for _option in "${@:3}"; do
    [[ -z ${!_option:-} ]] || _flags+=("$2${_option//_/-}=${!_option}")
  done
}
# shellcheck disable=SC2034  # the scripts fill and read them
model_flags=() cohort_flags=()

# The options that say how to read an acoustic model; local/import_am.sh explains them.
model_options=(pitch feature_config ivector_extractor tree_dir phones lexicon use_xent_output)
unset "${model_options[@]}"

# Sets the array `cohort_options` to the settings of conf/cohort.conf, which are options too.
declare_cohort_options() {
  mapfile -t cohort_options < <(sed -n 's/^--\([a-z-]*\) *=.*/\1/p' "$VCD_ROOT/conf/cohort.conf" | tr - _)
  unset "${cohort_options[@]}"
}
