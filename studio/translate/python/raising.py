"""Python's exceptions as values of `Py.Error`."""

import ast
from collections.abc import Sequence

from studio.translate import ir
from studio.translate.python.frame import Frame
from studio.translate.python.places import source_text, thrown
from studio.translate.quoting import quoted
from studio.translate.refusal import RefusalError

_NAMED = (ValueError, TypeError, IndexError, KeyError, ZeroDivisionError, AssertionError)
_LIMITS = ("outOfFuel", "notAnInteger", "outOfRange")  # they are the draft's, so no handler sees them
# What the prelude raises, with the classes that each derives from.
LINEAGES: dict[str, Sequence[str]] = {
    class_.__name__: [base.__name__ for base in class_.__mro__]
    for class_ in (*_NAMED, AttributeError, StopIteration, UnboundLocalError, OverflowError)
}


def _pattern(name: str) -> str:
    if name in [class_.__name__ for class_ in _NAMED]:
        return f".{name[0].lower()}{name[1:]}"
    return f"(.other {quoted(name)})"


def _lineage(frame: Frame, written: ast.expr) -> Sequence[str]:
    meaning = frame.peek(written).type.meaning
    if meaning is None or "BaseException" not in meaning.lineage:
        raise RefusalError(f"`{source_text(frame, written)}` is not an exception class")
    return meaning.lineage


def error_pattern(frame: Frame, written: ast.expr) -> str:
    lineage = _lineage(frame, written)
    frame.world.lineages[lineage[0]] = lineage
    return _pattern(lineage[0])


def caught_by(frame: Frame, handlers: Sequence[tuple[ast.ExceptHandler, ir.Block]]) -> tuple[tuple[str, ir.Block], ...]:
    arms, left, again = list[tuple[str, ir.Block]](), dict(frame.world.lineages), (thrown("error"),)
    for handler, steps in handlers:
        written = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type or ast.Name("Exception")]
        classes = {_lineage(frame, class_)[0] for class_ in written}
        if classes & {"Exception", "BaseException"}:
            return (*arms, *((f"error@.{limit}", again) for limit in _LIMITS), ("error", steps))
        caught = [name for name, lineage in left.items() if classes.intersection(lineage)]
        left = {name: lineage for name, lineage in left.items() if name not in caught}
        arms += [
            (f"error@{_pattern(name)}" if again[0] in ir.nodes(steps) else _pattern(name), steps) for name in caught
        ]
    return (*arms, ("error", again))
