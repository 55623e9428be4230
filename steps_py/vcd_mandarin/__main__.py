"""`python -m vcd_mandarin STEP ...` runs one module of `vcd_mandarin.steps`."""

import argparse
import importlib
import pkgutil
import signal
import sys

from vcd_mandarin import steps
from vcd_mandarin.errors import UserError


def main() -> int:
    # Ctrl-C ends a step as it ends a Kaldi binary: at once and without a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    names = [module.name.replace("_", "-") for module in pkgutil.iter_modules(steps.__path__)]
    chooser = argparse.ArgumentParser(prog="vcd_step", description="Runs one step; each has its own --help.")
    chooser.add_argument("step", choices=names, metavar="STEP", help=", ".join(names))
    name = chooser.parse_args(sys.argv[1:2]).step

    step = importlib.import_module(f"{steps.__name__}.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(
        prog=f"vcd_step {name}",
        description=step.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    step.add_arguments(parser)
    try:
        step.run(parser.parse_args(sys.argv[2:]))
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_status
    except BrokenPipeError:  # the reader has gone, and has the better story to tell
        return 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror or error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
