"""Errors that are the user's to fix. They are printed without a traceback."""

from collections.abc import Sequence


class UserError(Exception):
    """Bad input. The message names the item, the cause and the way out."""

    exit_status = 1


class UsageError(UserError):
    """A command line that makes no sense."""

    exit_status = 2


def raise_problems(subject: object, problems: Sequence[str]) -> None:
    """Report all of `problems` at once; do nothing if there are none."""
    if problems:
        count = "1 problem" if len(problems) == 1 else f"{len(problems)} problems"
        raise UserError("\n  ".join([f"{subject} has {count}:", *problems]))
