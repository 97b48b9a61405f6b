"""The package's exceptions.

A message names the column, the problem and the remedy. It never quotes a confidential value.
"""

from collections.abc import Iterable
from difflib import get_close_matches


class SynthparityError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(SynthparityError, ValueError):
    """A table, file, spec or option cannot be used as given. Commands exit with status 2."""


class RUnavailableError(InputError):
    """A live run was asked for, but R, rpy2 or synthpop is missing."""


class RError(SynthparityError):
    """R raised an error, missed its deadline or crashed."""


def unknown(what: str, name: object, known: Iterable[object], where: str = "") -> InputError:
    """Build the error for a misspelt name, with the closest known one or else the choices."""
    choices = {str(choice).casefold(): str(choice) for choice in known}
    message = f"Unknown {what} `{name}`{f' in {where}' if where else ''}."
    if close := get_close_matches(str(name).casefold(), choices, n=1):
        return InputError(f"{message} Did you mean `{choices[close[0]]}`?")
    shown = list(choices.values())
    listed = ", ".join(shown[:20]) + (", ..." if len(shown) > 20 else "")
    return InputError(f"{message} Choose from: {listed}." if shown else message)
