#!/usr/bin/env bash
# Installs what is missing, then runs ruff, mypy, shellcheck and the tests.
#
# Usage: tests/run.sh [--quick | PYTEST_ARGUMENTS...]
#   --quick   only the tests that run no script, need no real speech and are not marked slow
# With arguments, only pytest runs. Tests that need ../shared, Chromium or Kaldi's scripts (KALDI_SCRIPTS)
# are skipped without them, and named at the end.
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/../local/common.sh"

[[ ${1:-} != --help ]] || { print_help; exit 0; }
cd "$VCD_ROOT"
local/setup.sh --tests true

if (($# == 0)); then
  "$VCD_PYTHON" -m ruff check
  "$VCD_PYTHON" -m ruff format --check --quiet
  "$VCD_PYTHON" -m mypy
  find ./*.sh .ci local tests benchmarks -type f \( -name '*.sh' -o -path .ci/run \) -exec shellcheck {} +
fi
# A process for each core, and one process for all the tests of a file, since they share fixtures.
cores=$(num_cores)
[[ $* == --quick ]] || set -- -rfEs "$@"
"$VCD_PYTHON" -m pytest --numprocesses "$((cores < 8 ? cores : 8))" --dist loadfile "$@"
