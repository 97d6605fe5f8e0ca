"""What this interpreter's string methods say of the characters past ASCII, as ranges."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

_CODES = [code for code in range(128, 0x110000) if not 0xD800 <= code <= 0xDFFF]
_TESTS: dict[str, Callable[[str], bool]] = {
    "alpha": str.isalpha,
    "digit": str.isdigit,
    "decimal": str.isdecimal,
    "numeric": str.isnumeric,
    "upper": str.isupper,
    "lower": str.islower,
    "cased": lambda char: char.islower() or char.istitle(),
    # Those that are passed over in deciding whether a sigma ends a word.
    "caseless": lambda char: f"A{char}Σ".lower()[-1] == "ς" and f"1{char}Σ".lower()[-1] == "σ",
}
_MAPS: dict[str, Callable[[str], str]] = {"toUpper": str.upper, "toLower": str.lower, "toTitle": str.title}


def table(name: str) -> list[list[Any]]:
    return _ranges(_TESTS[name], name == "caseless") if name in _TESTS else _rules(_MAPS[name])


def _ranges(test: Callable[[str], bool], with_ascii: bool) -> list[list[int]]:
    ranges: list[list[int]] = []
    for code in [*range(128 * with_ascii), *_CODES]:
        if test(chr(code)):
            if ranges and ranges[-1][1] == code - 1:
                ranges[-1][1] = code
            else:
                ranges.append([code, code])
    return ranges


def _rules(change: Callable[[str], str]) -> list[list[Any]]:
    rules: list[list[Any]] = []
    for code in _CODES:
        offsets = [ord(char) - code for char in change(chr(code))]
        if offsets == [0]:
            continue
        low, high, stride, earlier = rules[-1] if rules else (0, 0, 0, None)
        if earlier == offsets and (code - high == stride or (low == high and code - high == 2)):
            rules[-1] = [low, code, code - high, offsets]
        else:
            rules.append([code, code, 1, offsets])
    return rules
