"""A Python file's definitions, and the variables of its module that its functions change."""

import ast
from functools import cached_property

from studio.translate.python.inside.loading import parse
from studio.translate.python.meanings import mangled
from studio.translate.python.simplifying import assigned_names
from studio.translate.refusal import RefusalError

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)
_CHANGING = """
    append appendleft extend insert remove pop popleft popitem clear sort reverse add discard update setdefault
    move_to_end difference_update intersection_update heappush heappop heapify insort
"""
CHANGING_METHODS = frozenset(_CHANGING.split())


def first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


class Tree:
    def __init__(self, text: str, file: str) -> None:
        try:
            self._root = parse(text, file)
        except (SyntaxError, ValueError) as error:
            cause = getattr(error, "msg", str(error))
            raise RefusalError(f"this Python cannot read the file: {cause}", getattr(error, "lineno", 1)) from error
        _mangle(self._root, "")
        nodes = [node for node in ast.walk(self._root) if isinstance(node, _DEFINITIONS)]
        self.definitions = {line: node for node in reversed(nodes) for line in (node.lineno, first_line(node))}

    @cached_property
    def lambdas(self) -> dict[int, ast.Lambda]:
        """Those that are alone on their line."""
        found = [node for node in ast.walk(self._root) if isinstance(node, ast.Lambda)]
        return {node.lineno: node for node in found if sum(other.lineno == node.lineno for other in found) == 1}

    @cached_property
    def changed_globals(self) -> frozenset[str]:
        """What only the module's own statements run, as to fill a table, is done before any call."""
        functions = [node for node in ast.walk(self._root) if isinstance(node, ast.FunctionDef)]
        named = {part.id for function in functions for part in ast.walk(function) if isinstance(part, ast.Name)}
        calls = [node.value for node in self._root.body if isinstance(node, ast.Expr)]
        at_import = {ast.unparse(call.func) for call in calls if isinstance(call, ast.Call) and not call.args} - named
        found: set[str] = set()
        for function in functions:
            declared = {name for node in ast.walk(function) if isinstance(node, ast.Global) for name in node.names}
            inner = (node for node in ast.walk(function) if isinstance(node, ast.FunctionDef))
            local = {name for node in inner for name in assigned_names(node)}
            if function.name not in at_import or function.args.args:
                found |= (declared & local) | (_changed_roots(function) - local)
        return frozenset(found)


def _changed_roots(function: ast.FunctionDef) -> set[str]:
    places: list[ast.expr] = []
    for node in ast.walk(function):
        match node:
            case ast.Subscript(whole, _, ast.Store() | ast.Del()) | ast.Attribute(whole, _, ast.Store() | ast.Del()):
                places.append(whole)
            case ast.Call(ast.Attribute(whole, name), given) if name in CHANGING_METHODS:
                places += [whole, *given[: name.startswith(("heap", "insort"))]]
            case ast.Call(ast.Name(name), [first, *_]) if name in CHANGING_METHODS and name.startswith(("heap", "in")):
                places.append(first)
    for place in places:
        places += [place.value] if isinstance(place, ast.Subscript | ast.Attribute) else []
    return {place.id for place in places if isinstance(place, ast.Name)}


def _mangle(root: ast.AST, owner: str) -> None:
    pending = [(root, owner)]
    for node, inside in pending:
        for field in ("attr", "id", "arg") if inside else ():
            if isinstance(name := getattr(node, field, None), str):
                setattr(node, field, mangled(name, inside))
        pending += [
            (child, node.name if isinstance(node, ast.ClassDef) else inside) for child in ast.iter_child_nodes(node)
        ]
