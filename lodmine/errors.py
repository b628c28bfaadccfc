"""The errors that lodmine raises on purpose, and the wording that they share."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_LISTED = 12


class InputError(ValueError):
    """Something that the person can put right. The message names the cause and the way out."""


class Cancelled(Exception):
    """The person stopped the work."""


def listing(values: Iterable[object], most: int = MOST_LISTED) -> str:
    """Quote some values for a message, and count the rest."""
    quoted = [f'"{value}"' for value in values]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def plural(count: int, noun: str, many: str | None = None) -> str:
    """Write "1 row" or "1,200 rows"."""
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def unknown(kind: str, name: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among the choices, with the nearest one that is."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name).strip().casefold(), by_folded, n=1)
    hint = f' Did you mean "{by_folded[nearest[0]]}"?' if nearest else ""
    offer = f" Choose from {listing(by_folded.values(), most=24)}." if by_folded else ""
    return InputError(f'There is no {kind} "{name}".{hint}{offer}')


def unreadable(path: object, error: OSError) -> InputError:
    return InputError(f'Cannot read "{path}": {error.strerror}. Check the file\'s name and folder.')
