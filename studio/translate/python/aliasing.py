"""A variable such as `rows = self.rows` may stand for the place itself, for as long as that holds the same object."""

import ast
from collections.abc import Container

from studio.translate.python.frame import Frame

_ITEM = "[]"


def _steps(frame: Frame, place: ast.expr) -> tuple[str, ...]:
    match place:
        case ast.Name(key):
            return _steps(frame, frame.aliases[key]) if key in frame.aliases else (key,)
        case ast.Attribute(whole, name):
            return (*_steps(frame, whole), name)
        case ast.Subscript(whole):
            return (*_steps(frame, whole), _ITEM)
    return ("",)


def can_stand_for(frame: Frame, key: str, place: ast.expr) -> bool:
    variable, root = frame.function.variables[key], _steps(frame, place)[0]
    is_plain = not any(isinstance(part, ast.Call | ast.Slice | ast.NamedExpr) for part in ast.walk(place))
    is_single = (
        variable.assignments == 1
        and key not in frame.function.cursors
        and not variable.is_parameter
        and not variable.may_be_unset
    )
    return ("aliases",) in frame.function.wishes and is_plain and is_single and root in frame.function.variables


def _below(frame: Frame, place: ast.expr) -> dict[str, tuple[str, ...]]:
    """The aliases that may be at or inside the place, each with the steps that lead on to it."""
    steps = _steps(frame, place)
    paths = {key: _steps(frame, target) for key, target in frame.aliases.items()}
    return {key: path[len(steps) :] for key, path in paths.items() if path[: len(steps)] == steps}


def outdate_at(frame: Frame, place: ast.expr) -> None:
    """The place gets another object."""
    name = place.id if isinstance(place, ast.Name) else None
    indexed = (key for key, it in frame.aliases.items() if name in (getattr(part, "id", "") for part in ast.walk(it)))
    frame.sharing = frame.sharing.with_stale([*_below(frame, place), *indexed])


def outdate_items(frame: Frame, place: ast.expr) -> None:
    """The items of the collection at the place may move."""
    frame.sharing = frame.sharing.with_stale(key for key, rest in _below(frame, place).items() if rest[:1] == (_ITEM,))


def outdate_below(frame: Frame, place: ast.expr, fields: Container[str]) -> None:
    """Anywhere inside the place, items may move, and these fields may get other objects."""
    moved = (key for key, rest in _below(frame, place).items() if any(it == _ITEM or it in fields for it in rest))
    frame.sharing = frame.sharing.with_stale(moved)
