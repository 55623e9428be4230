# shellcheck shell=bash
# Chooses Python, Kaldi and the folder that local/setup.sh installs them in.
#   VCD_DEPS     that folder (default: .deps in the recipe, or the user's cache if it came from a wheel)
#   VCD_PYTHON   a Python that already has the packages (default: the one in VCD_DEPS)
#   KALDI_ROOT   a built Kaldi (default: a checkout three folders up, one on PATH, or the one in VCD_DEPS)

# This comes first, in words that any shell can read.
case ${BASH_VERSION:-} in
  4.[4-9]* | [5-9].* | [1-9][0-9].*) ;;
  *)
    echo "error: this recipe needs bash 4.4 or later${BASH_VERSION:+, and this is bash $BASH_VERSION}." \
      "On macOS, install it with \"brew install bash\", and open a new terminal." >&2
    return 1
    ;;
esac

vcd_here=$(CDPATH='' cd -- "${BASH_SOURCE[0]%path.sh}." && pwd)
VCD_ROOT=$(cd -P -- "$vcd_here/local/.." && pwd)
export VCD_ROOT
if [[ -d $VCD_ROOT/steps_py ]]; then
  export VCD_DEPS=${VCD_DEPS:-$VCD_ROOT/.deps}
else # installed from a wheel, whose command sets VCD_PYTHON
  export VCD_DEPS=${VCD_DEPS:-${XDG_CACHE_HOME:-$HOME/.cache}/vcd_mandarin}
fi
[[ $VCD_DEPS == /* ]] || VCD_DEPS=$PWD/$VCD_DEPS
export VCD_PYTHON=${VCD_PYTHON:-$VCD_DEPS/venv/bin/python}

vcd_prepend_path() {
  [[ :$PATH: == *:"$1":* ]] || PATH=$1:$PATH
}

if [[ -z ${KALDI_ROOT:-} && -x $vcd_here/../../../src/featbin/compute-mfcc-feats ]]; then
  KALDI_ROOT=$vcd_here/../../..
fi
if [[ -n ${KALDI_ROOT:-} ]]; then
  if [[ ! -x $KALDI_ROOT/src/featbin/compute-mfcc-feats && ! -x $KALDI_ROOT/bin/compute-mfcc-feats ]]; then
    echo "error: KALDI_ROOT=$KALDI_ROOT has no src/featbin/compute-mfcc-feats." \
      "Build that Kaldi, or unset KALDI_ROOT to have one installed." >&2
    return 1
  fi
  KALDI_ROOT=$(CDPATH='' cd -- "$KALDI_ROOT" && pwd)
  export KALDI_ROOT
  for vcd_dir in "$KALDI_ROOT"/{bin,src/*bin,tools/openfst/bin,egs/wsj/s5/utils/parallel}; do
    [[ ! -d $vcd_dir ]] || vcd_prepend_path "$vcd_dir"
  done
elif [[ -d $VCD_DEPS/kaldi ]] || ! command -v compute-mfcc-feats >/dev/null; then
  vcd_prepend_path "$VCD_DEPS/kaldi/bin"
fi
[[ $VCD_PYTHON != "$VCD_DEPS"/* ]] || vcd_prepend_path "$VCD_DEPS/venv/bin"
vcd_prepend_path "$VCD_ROOT/local/jobs"
unset vcd_here vcd_dir

export PATH LC_ALL=C PYTHONUTF8=1 PYTHONPATH=$VCD_ROOT/steps_py
# The recipe's own folder is only read.
export PYTHONDONTWRITEBYTECODE=1 NUMBA_CACHE_DIR=$VCD_DEPS/cache/numba MPLCONFIGDIR=$VCD_DEPS/cache/matplotlib
# Parallel work comes from jobs. One thread each also keeps results independent of the core count.
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1

# Runs a command of steps_py/vcd_mandarin/cli; `vcd_step --help` lists them.
vcd_step() {
  "$VCD_PYTHON" -P -m vcd_mandarin "$@"
}
