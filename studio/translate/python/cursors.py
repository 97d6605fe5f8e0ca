"""Rewrite variables that walk through an object and change what they reach, as in `node = node.left`.

Such a cursor works on a copy and keeps a trail of its parents, along which the changed part is put back.
"""

import ast
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from studio.task.source_text import unused_name
from studio.translate.python.simplifying import BECOME, DETACHED, code, own_nodes
from studio.translate.python.trees import CHANGING_METHODS


def rewrite_cursors(function: ast.FunctionDef) -> frozenset[str]:
    """Returns their names."""
    taken, found = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}, set[str]()

    def fresh(wanted: str) -> str:
        taken.add(name := unused_name(wanted, taken))
        return name

    for block in list(_blocks(function)):
        for at, statement in reversed(list(enumerate(block))):
            match statement:
                case ast.For() if indexed := _by_index(statement, fresh("index")):
                    block[at] = indexed
                case ast.Assign([ast.Name(name)], root) if _root_of(root) not in ("", name):
                    end = max(after for after, step in enumerate(block) if _uses(step, name)) + 1
                    if _can_walk(function, statement, block[at + 1 : end], name):
                        walk = _Walk(name, root, *map(fresh, ("trail", "part", "parent", "way", "key", "result")))
                        if rewritten := walk.rewritten(block[at + 1 : end]):
                            block[at:end], found = rewritten, {*found, name}
    return frozenset(found)


def _blocks(function: ast.FunctionDef) -> Iterator[list[ast.stmt]]:
    nodes = (node for node in own_nodes(function) if isinstance(node, ast.If | ast.For | ast.While))
    yield from reversed([function.body, *(block for node in nodes for block in (node.body, node.orelse))])


def _root_of(place: ast.AST) -> str:
    while isinstance(place, ast.Attribute) or (
        isinstance(place, ast.Subscript) and not isinstance(place.slice, ast.Slice)
    ):
        place = place.value
    return place.id if isinstance(place, ast.Name) else ""


def _uses(root: ast.AST, name: str) -> list[ast.Name]:
    return [node for node in ast.walk(root) if isinstance(node, ast.Name) and node.id == name]


def _changes(block: list[ast.stmt], name: str) -> bool:
    """Whether it may, by its words."""
    for node in (node for statement in block for node in ast.walk(statement)):
        match node:
            case ast.Attribute(whole, _, ast.Store() | ast.Del()) | ast.Subscript(whole, _, ast.Store() | ast.Del()):
                if _root_of(whole) == name:
                    return True
            case ast.Call(ast.Attribute(whole, method)) if _root_of(whole) == name and method in CHANGING_METHODS:
                return True
            case ast.Expr(ast.Call(ast.Attribute(whole))) if _root_of(whole) == name:
                return True
    return False


def _by_index(loop: ast.For, index: str) -> ast.stmt | None:
    """`for row in grid`, where `row` is changed, with `row` as `grid[index]`."""
    items, target = loop.iter, loop.target
    match items, target:
        case ast.Call(ast.Name("enumerate"), [inner], []), ast.Tuple([ast.Name(position), item]):
            items, target, index = inner, item, position
    if not (isinstance(target, ast.Name) and _root_of(items) and _changes(loop.body, target.id)):
        return None
    if _changes(loop.body, _root_of(items)) and any(ast.unparse(items) in ast.unparse(step) for step in loop.body):
        return None
    template = "for index in range(len(items)):\n target = items[index]\n body"
    return code(template, loop, index=index, items=items, target=target.id, body=loop.body)[0]


def _can_walk(function: ast.FunctionDef, start: ast.Assign, walk: list[ast.stmt], name: str) -> bool:
    """Nothing else may reach the object while the cursor has it, and nothing may jump past the putting back."""
    root, inside = ast.unparse(start.value), [node for step in walk for node in ast.walk(step)]
    if not _changes(walk, name) or len(_uses(function, name)) != 1 + sum(len(_uses(step, name)) for step in walk):
        return False
    loops = (node for node in inside if isinstance(node, ast.For | ast.While))
    looped = {part for loop in loops for part in ast.walk(loop)}
    if any(isinstance(it, ast.Try) or (isinstance(it, ast.Break | ast.Continue) and it not in looped) for it in inside):
        return False
    called = {node.func for node in inside if isinstance(node, ast.Call)}
    fields = (it for it in inside if isinstance(it, ast.Attribute) and it not in called and root.count(".") == 1)
    others = {field.value for field in fields if not f"{root}[".startswith(f"{ast.unparse(field)}[")}
    is_touched = any(use not in others for step in walk for use in _uses(step, _root_of(start.value)))
    earlier = (it for it in own_nodes(function) if isinstance(it, ast.Assign) and it.lineno < start.lineno)
    return not is_touched and "[" not in root and not any(root in ast.unparse(it.value) for it in earlier)


class _Walk(ast.NodeTransformer):
    """It goes over the statements twice: to find the ways down, and then to write the steps."""

    def __init__(self, cursor: str, root: ast.expr, *names: str) -> None:
        self._cursor, self._root = cursor, root
        self._names = dict(zip(("trail", "part", "parent", "way", "key", "result"), names, strict=True), cursor=cursor)
        self._ways: list[str] = []
        self._is_plain = True

    def rewritten(self, walk: list[ast.stmt]) -> list[ast.stmt]:
        """Empty if the variable is given anything but a part of itself."""
        for _ in range(2):
            holder = ast.If(ast.Constant(True), deepcopy(walk), [])
            self.generic_visit(holder)
            if not self._is_plain or len({"[" in way for way in self._ways}) != 1:
                return []
        start = self._code(f"cursor = {DETACHED}(root)\ntrail = []", self._root, root=self._root)
        return [*start, *holder.body, *self._steps_back()]

    def _code(self, template: str, at: ast.AST, **parts: Any) -> list[ast.stmt]:
        return code(template, at, **self._names | parts)

    def _entry(self, parent: str, way: str) -> str:
        is_keyed = any("[" in way for way in self._ways)
        return f"({', '.join([parent, *['key'] * is_keyed, *[way] * (len(self._ways) > 1)])})"

    def _steps_back(self) -> list[ast.stmt]:
        up: list[ast.stmt] = []
        for number, way in reversed(list(enumerate(self._ways))):
            step = self._code(f"{way} = {DETACHED}(part)", self._root)
            up = self._code(f"if way == {number}: step\nelse: rest", self._root, step=step, rest=up) if up else step
        loop = f"for {self._entry('parent', 'way')} in {DETACHED}(trail[::-1]):\n up\n part = {DETACHED}(parent)"
        return self._code(
            f"part = {DETACHED}(cursor)\n{loop}\n{BECOME}(root, part)", self._root, up=up, root=self._root
        )

    def visit_Return(self, node: ast.Return) -> Any:
        if node.value is None or isinstance(node.value, ast.Constant):
            return [*self._steps_back(), node]
        template = f"result = {DETACHED}(value, 'plain')\nback\nreturn result"
        return self._code(template, node, value=node.value, back=self._steps_back())

    def visit_Name(self, node: ast.Name) -> Any:
        self._is_plain &= node.id != self._cursor or isinstance(node.ctx, ast.Load)
        return node

    def visit_Assign(self, node: ast.Assign) -> Any:
        if [ast.unparse(target) for target in node.targets] != [self._cursor]:
            return self.generic_visit(node)
        match node.value:
            case ast.IfExp(test, then, otherwise):
                template = "if test: cursor = then\nelse: cursor = otherwise"
                return self.visit(self._code(template, node, test=test, then=then, otherwise=otherwise)[0])
            case ast.Call(ast.Attribute(whole, "setdefault"), [ast.Name() as key, _]):
                ensure, descend = self._code("call\ncursor = whole[key]", node, call=node.value, whole=whole, key=key)
                return [ensure, *self.visit(descend)]
            case ast.Attribute(ast.Name(name), field) if name == self._cursor:
                return self._descent(node, f"parent.{field}", node.value)
            case ast.Subscript(ast.Attribute(ast.Name(name), field), key) if name == self._cursor:
                self._is_plain &= not any(isinstance(part, ast.Call | ast.Slice) for part in ast.walk(key))
                return self._descent(node, f"parent.{field}[key]", key)
        self._is_plain = False
        return [node]

    def _descent(self, node: ast.Assign, way: str, key: ast.expr) -> list[ast.stmt]:
        self._ways += [way] if way not in self._ways else []
        entry = self._entry(f"{DETACHED}(cursor)", str(self._ways.index(way)))
        return [*self._code(f"trail.append({entry})", node, key=key), node]
