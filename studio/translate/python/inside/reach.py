"""Tell which of the source's lines a call was the first to reach."""

from __future__ import annotations

import dis
import sys
from types import CodeType
from typing import Any

from .loading import SourceFinder
from .wire import MOST_BITS

_LONGEST_CONSTANT = 200


class Reach:
    def __init__(self, source: SourceFinder) -> None:
        self._source = source
        self._jumps: dict[str, set[tuple[CodeType, int, int]]] = {}
        self._entered: dict[str, set[CodeType]] = {}

    def news(self, subject: str, jumps: set[tuple[CodeType, int, int]]) -> dict[str, Any]:
        """What no earlier call of this subject has reached: lines, and functions with their lines and constants."""
        known, entered = self._jumps.setdefault(subject, set()), self._entered.setdefault(subject, set())
        new = [jump for jump in jumps - known if self._source.relative(jump[0].co_filename)]
        functions = {code for code, _, _ in new} - entered
        known |= jumps
        entered |= functions
        return {
            "lines": sorted({(self._file(code), line) for code, _, line in new}),
            "functions": sorted((self._described(code) for code in functions), key=repr),
        }

    def _file(self, code: CodeType) -> str:
        return self._source.relative(code.co_filename) or ""

    def _described(self, code: CodeType) -> list[Any]:
        lines = {line for _, line in dis.findlinestarts(code) if line} - {code.co_firstlineno}
        module = next((it for it in list(sys.modules.values()) if vars(it).get("__file__") == code.co_filename), None)
        pending: list[Any] = [*code.co_consts, *(getattr(module, name, None) for name in code.co_names)]
        constants: set[int | str] = set()
        for value in pending:
            if type(value) in (tuple, frozenset) and len(value) <= _LONGEST_CONSTANT:
                pending += value
            elif type(value) is int and value.bit_length() < MOST_BITS // 2:
                constants.add(value)
            elif type(value) in (str, bytes) and len(value) <= _LONGEST_CONSTANT:
                constants.add(value if isinstance(value, str) else value.decode("latin-1"))
        return [self._file(code), sorted(lines), sorted(constants, key=repr)]
