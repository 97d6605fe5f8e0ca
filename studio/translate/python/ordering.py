"""Lean's loop runs over a list that is fixed beforehand. That must give what Python's would."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import replace

from studio.translate.python import types as t
from studio.translate.python.frame import Frame
from studio.translate.python.places import source_text
from studio.translate.refusal import RefusalError

_COMMUTING = (ast.Add, ast.Sub, ast.Mult, ast.BitOr, ast.BitAnd, ast.BitXor)
_READING = ("get", "index", "count", "items", "keys", "values", "copy")


def require_steady_source(frame: Frame, node: ast.For, changed: Collection[str], by_calls: Collection[str]) -> None:
    for place in _live_sources(node):
        root = next(part.id for part in ast.walk(place) if isinstance(part, ast.Name))
        root = next((part.id for part in ast.walk(frame.aliases.get(root, place)) if isinstance(part, ast.Name)), root)
        if root in changed and t.is_mutable(frame.inferred.types[root]):
            is_object = frame.peek(place).type.layout is not None
            if is_object or getattr(place, "attr", "") in by_calls or not _sets_only_current(node, ast.unparse(place)):
                raise RefusalError(f"`{source_text(frame, place)}` is changed while it is iterated")


def _live_sources(node: ast.For) -> Iterator[ast.expr]:
    """The places that Python goes on reading as it iterates."""
    pending = [node.iter]
    for part in pending:
        match part:
            case ast.Name() | ast.Attribute(ast.Name()):
                yield part
            case ast.Call(ast.Name("enumerate" | "zip" | "reversed" | "iter"), arguments):
                pending += arguments
            case ast.Call(ast.Attribute(whole, "items" | "keys" | "values")):
                pending.append(whole)


def _sets_only_current(node: ast.For, place: str) -> bool:
    """Whether the loop only replaces the variable, or the item that it has reached, or leaves straight after."""
    position = node.target.elts[0] if isinstance(node.target, ast.Tuple) else node.target
    for part in _repeated_nodes(node.body):
        match part:
            case ast.Subscript(whole, index, ast.Store() | ast.Del()) if ast.unparse(whole) == place:
                if ast.unparse(index) != ast.unparse(position) or isinstance(part.ctx, ast.Del):
                    return False
            case ast.Call(ast.Attribute(whole, method)) if ast.unparse(whole) == place and method not in _READING:
                return False
            case ast.AugAssign(target) if ast.unparse(target) == place:
                return False
            case ast.Call(callee, arguments) if ast.unparse(callee) != "len" and place in map(ast.unparse, arguments):
                return False
    return True


def _repeated_nodes(block: list[ast.stmt]) -> Iterator[ast.AST]:
    """All but those of the blocks that end by leaving the loop."""
    is_last_round = isinstance(block[-1], ast.Return | ast.Break | ast.Raise) if block else True
    for statement in (
        () if is_last_round and not any(isinstance(it, ast.Continue) for s in block for it in ast.walk(s)) else block
    ):
        if isinstance(statement, ast.If):
            yield from (*ast.walk(statement.test), *_repeated_nodes(statement.body), *_repeated_nodes(statement.orelse))
        else:
            yield from ast.walk(statement)


def require_any_order(frame: Frame, node: ast.For, changed: Collection[str]) -> None:
    """Of a loop over a set. Each variable that it changes must be gathered in one way, and not be read meanwhile."""
    ways: dict[str, set[str]] = {}
    gathering: set[ast.AST] = set()
    parts = [part for statement in node.body for part in ast.walk(statement)]
    for part in parts:
        if found := _gathered(frame, part, node.target):
            gathering.update(found[1:])
            ways.setdefault(found[1].id, set()).add(found[0])
    endings = [part for part in parts if isinstance(part, ast.Return | ast.Break | ast.Raise)]
    is_constant = all(
        isinstance(it, ast.Raise) or isinstance(getattr(it, "value", it), ast.Constant | None) for it in endings
    )
    is_seen = any(isinstance(part, ast.Name) and part.id in changed and part not in gathering for part in parts)
    is_kept = changed and any(not isinstance(it, ast.Raise) for it in endings)
    if (
        is_seen
        or is_kept
        or not is_constant
        or len({*map(ast.unparse, endings)}) > 1
        or any(len(ways.get(key, ())) != 1 for key in changed)
    ):
        raise RefusalError("it depends on the order of a set, which Python leaves open")
    for key in (key for key in changed if ways[key] == {"list"}):
        frame.inferred.types[key] = replace(frame.inferred.types[key], flavour=t.UNORDERED)


def _gathered(
    frame: Frame, node: ast.AST, item: ast.expr
) -> tuple[str, ast.Name] | tuple[str, ast.Name, ast.Name] | None:
    """The way in which a statement adds to a variable, and the names of it in there."""
    match node:
        case ast.AugAssign(ast.Name(key) as name, operator) if isinstance(operator, _COMMUTING):
            is_plain = frame.inferred.types.get(key, t.UNKNOWN).kind in ("int", "set")
            return (type(operator).__name__, name) if is_plain else None
        case ast.Assign(
            [ast.Name(key) as name], ast.Call(ast.Name("min" | "max" as way), [ast.Name(same) as again, _], [])
        ):
            return (way, name, again) if key == same else None
        case ast.Assign([ast.Name() as name], ast.Constant() as constant):
            return ast.unparse(constant), name
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(key) as name, "add" | "discard" | "append" as way))):
            kind = frame.inferred.types.get(key, t.UNKNOWN).kind
            return ("list" if way == "append" else way, name) if kind in ("set", "list") else None
        case ast.Assign([ast.Subscript(ast.Name(key) as name, index)]) if ast.unparse(index) == ast.unparse(item):
            return "list" if frame.inferred.types.get(key, t.UNKNOWN).kind == "dict" else "item", name
    return None
