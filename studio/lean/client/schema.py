"""lsprotocol's types, to and from JSON and our own lighter values."""

from typing import Any, TypeVar

from lsprotocol import types
from lsprotocol.converters import get_converter

from studio.lean.lsp import Position, Range

T = TypeVar("T")
_CONVERTER = get_converter()


def encoded(value: object) -> dict[str, Any]:
    data: dict[str, Any] = _CONVERTER.unstructure(value)
    return data


def decoded(data: Any, kind: type[T]) -> T:
    return _CONVERTER.structure(data, kind)


def prepare(*kinds: type) -> None:
    """Compile the conversions of some types now, so that their first use does not stall the window."""
    for kind in kinds:
        _CONVERTER.get_structure_hook(kind)
        _CONVERTER.get_unstructure_hook(kind)


def to_position(at: Position) -> types.Position:
    return types.Position(at.line, at.character)


def to_range(span: Range) -> types.Range:
    return types.Range(to_position(span.start), to_position(span.end))


def from_range(span: types.Range) -> Range:
    return Range(Position(span.start.line, span.start.character), Position(span.end.line, span.end.character))
