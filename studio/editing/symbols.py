"""Typing a symbol as a backslash and a name, such as `\\to` for `→`."""

import string
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from studio.task.templates import template

CURSOR = "|"
STRING_ESCAPES = "\\\"'nrtxu"  # in a string, these keep their meaning after a backslash
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa mu nu xi pi rho sigma tau upsilon phi chi psi omega"
_ALPHABETS = {"bb": "DOUBLE-STRUCK", "Mc": "SCRIPT"}


@cache
def symbols() -> dict[str, str]:
    """By what is typed. A pair of brackets holds `CURSOR`."""
    rows = [line.split() for line in template("symbols.txt").split("\n") if line and not line.startswith("#")]
    return dict(_letters()) | {name: symbol for symbol, *names in rows for name in names}


def _letters() -> Iterator[tuple[str, str]]:
    for name in _GREEK.split():
        yield name, unicodedata.lookup(f"GREEK SMALL LETTER {name}")
        yield name.title(), unicodedata.lookup(f"GREEK CAPITAL LETTER {name}")
    for prefix, style in _ALPHABETS.items():
        for letter in string.ascii_uppercase:
            # The most used ones were in Unicode before the rest, under shorter names.
            for family in ("MATHEMATICAL ", ""):
                with suppress(KeyError):
                    yield prefix + letter, unicodedata.lookup(f"{family}{style} CAPITAL {letter}")


def can_continue(typed: str) -> bool:
    return any(name.startswith(typed) for name in symbols())


def is_final(typed: str) -> bool:
    """No further key could change what it stands for."""
    return [name for name in symbols() if name.startswith(typed)] == [typed]


def expansion(typed: str) -> str | None:
    """A name that is cut short stands for the shortest one that it begins."""
    names = [name for name in symbols() if typed and name.startswith(typed)]
    return symbols()[min(names, key=len)] if names else None


def ways_to_type(symbol: str) -> list[str]:
    return [f"\\{name}" for name, text in symbols().items() if text == symbol and not symbol.isascii()]
