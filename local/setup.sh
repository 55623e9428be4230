#!/usr/bin/env bash
# Installs what is missing into the folder that path.sh chose. Needs no root, and no network once done.
#
# Usage: local/setup.sh [--encoder true] [--tests true]
#   --encoder true   also install what a pretrained encoder needs
#   --tests true     also install that, and the test and lint tools
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/common.sh"

encoder=false tests=false
parse_options "encoder tests" "$@"

requirements=("$VCD_ROOT/resources/requirements.txt")
[[ $encoder == false && $tests == false ]] || requirements+=("$VCD_ROOT/resources/requirements-encoder.txt")
[[ $tests == false ]] || requirements+=("$VCD_ROOT/resources/requirements-test.txt")
venv=$VCD_DEPS/venv
kaldi=$VCD_DEPS/kaldi
setup_log=$VCD_DEPS/setup.log

# Each part is marked as installed only once it is whole, so an interrupted install is redone.
has_packages() {
  [[ $VCD_PYTHON != "$venv"/* ]] || { [[ -x $VCD_PYTHON ]] && cmp -s "$1" "$venv/${1##*/}"; }
}

has_kaldi() {
  local found
  found=$(command -v compute-mfcc-feats) && [[ $found != "$kaldi"/* || -f $kaldi/installed ]]
}

is_complete() {
  local file
  for file in "${requirements[@]}"; do has_packages "$file" || return 1; done
  has_kaldi
}

# The pinned packages have wheels for these versions, but networkx refuses 3.14.1. pyproject.toml says the same.
suits='import ensurepip, sys, sysconfig
version = sys.version_info[:3]
sys.exit(not (3, 11) <= version < (3, 15) or version == (3, 14, 1) or sysconfig.get_config_var("Py_GIL_DISABLED"))'

find_python() {
  local name path
  for name in python3 python3.{11..14} python; do
    while IFS= read -r path; do
      "$path" -c "$suits" 2>/dev/null </dev/null && echo "$path" && return
    done < <(type -aP "$name")
  done
  die "Python 3.11, 3.12, 3.13 or 3.14 (but not 3.14.1) is needed, with its venv module, and none is on PATH." \
    "Install one, as by \"apt install python3-venv\", \"brew install python@3.13\" or \"conda install python=3.13\"."
}

logged() {
  "$@" >>"$setup_log" 2>&1 && return
  tail -n 8 "$setup_log" >&2
  die "the install failed; run the same command again once the cause is fixed. Log: $setup_log"
}

# Every recipe in a Kaldi checkout has these links. Nothing here needs them, so a read-only folder does without.
for name in steps utils; do
  if [[ -d $VCD_ROOT/../../wsj/s5/$name && ! -e $VCD_ROOT/$name ]]; then
    ln -s "../../wsj/s5/$name" "$VCD_ROOT/" 2>/dev/null || true
  fi
done

is_complete && exit 0

python=$VCD_PYTHON
[[ $python != "$venv"/* ]] || python=$(find_python)
mkdir -p "$VCD_DEPS" || die "cannot write to $VCD_DEPS; set VCD_DEPS to a folder of your own."
exec 8>"$VCD_DEPS/setup.lock"
"$python" -c 'import fcntl; fcntl.flock(8, fcntl.LOCK_EX)'

# pip cannot tell a half-written package from a whole one, so an unfinished environment starts over.
if [[ -f $venv/unfinished ]] || ! has_packages "${requirements[0]}"; then
  logged "$python" -m venv --clear "$venv"
fi
for file in "${requirements[@]}"; do
  has_packages "$file" && continue
  log "Installing the Python packages of ${file##*/} into $venv (once; this can take a few minutes)"
  # An extra that cannot be had, as without a network, must not cost the environment that works.
  [[ $file == "${requirements[0]}" ]] || logged "$VCD_PYTHON" -m pip install --dry-run --requirement "$file"
  touch "$venv/unfinished"
  logged "$VCD_PYTHON" -m pip install --requirement "$file"
  rm "$venv/unfinished"
  cp "$file" "$venv/"
done

if ! has_kaldi; then
  log "Installing Kaldi from conda-forge into $kaldi (once; set KALDI_ROOT to use your own)"
  rm -rf "$kaldi"
  logged vcd_step install-kaldi "$kaldi"
  touch "$kaldi/installed"
fi
