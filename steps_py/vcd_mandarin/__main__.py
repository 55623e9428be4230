"""`python -m vcd_mandarin STEP ...` runs one command of `vcd_mandarin.cli`."""

import argparse
import signal
import sys

from vcd_mandarin.bytecode import cache_bytecode
from vcd_mandarin.errors import UserError


def main(words: list[str]) -> int:
    """The exit status of the step that `words` name."""
    from vcd_mandarin import cli

    # Ctrl-C ends a step as it ends a Kaldi binary: at once and without a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    chooser = argparse.ArgumentParser(prog="vcd_step", description="Runs one step; each has its own --help.")
    chooser.add_argument("step", choices=cli.MODULE_OF, metavar="STEP", help=", ".join(cli.MODULE_OF))
    try:
        cli.call(chooser.parse_args(words[:1]).step, words[1:])
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_status
    except SystemExit as error:  # argparse has printed its help or its complaint
        return 2 if error.code else 0
    except BrokenPipeError:  # the reader has gone, and has the better story to tell
        return 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror or error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    cache_bytecode()
    sys.exit(main(sys.argv[1:]))
