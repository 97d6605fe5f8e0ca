"""Split each of a function's names into the variables that it stands for, and find where Lean must declare them.

Assignments that reach a common use are one variable. So `n = str(n)` makes a second one, with a type of its own.
"""

import ast
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

Reaching = dict[str, frozenset[ast.AST | None]]  # None where the name may have no value
Position = tuple[ast.AST, ...]  # the statements around a use, each after the first statement of its block
_UNSET: frozenset[ast.AST | None] = frozenset([None])


@dataclass
class Variable:
    name: str  # as the source has it
    is_parameter: bool = False
    assignments: int = 0
    reads: int = 0
    may_be_unset: bool = False
    declared_before: ast.AST | None = None  # a statement, if no assignment can serve as the declaration
    positions: list[tuple[Position, bool]] = field(default_factory=list)  # each with whether it is a plain assignment


def parameters_of(arguments: ast.arguments) -> list[ast.arg]:
    return [*arguments.posonlyargs, *arguments.args, *filter(None, [arguments.vararg]), *arguments.kwonlyargs]


def defaults_of(arguments: ast.arguments) -> dict[str, ast.expr]:
    last = zip(reversed([*arguments.posonlyargs, *arguments.args]), reversed(arguments.defaults), strict=False)
    named = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return {name.arg: value for name, value in (*last, *named) if value}


def split_variables(function: ast.FunctionDef, shared: Container[str] = ()) -> dict[str, Variable]:
    """Renames the names in the tree, so that each is one variable's key. A `shared` parameter stays one."""
    walk = _Walk()
    walk.reaching = {parameter.arg: frozenset([parameter]) for parameter in parameters_of(function.args)}
    walk.block(function.body, ())
    keys: dict[ast.AST, str] = {walk.root(parameter): parameter.arg for parameter in parameters_of(function.args)}
    variables = {name: Variable(name, is_parameter=True) for name in keys.values()}
    for node, (position, is_plain) in walk.uses.items():
        key = node.id if node.id in shared else keys.setdefault(walk.root(node), f"{node.id}_{len(keys)}_")
        variable = variables.setdefault(key, Variable(node.id))
        variable.assignments += isinstance(node.ctx, ast.Store)
        variable.reads += isinstance(node.ctx, ast.Load) or node in walk.updated
        variable.may_be_unset |= node in walk.unset
        variable.positions.append((position, is_plain))
        node.id = key
    for variable in (local for local in variables.values() if not local.is_parameter):
        variable.reads += _is_read_in_a_loop(variable)
        variable.declared_before = function.body[0] if variable.may_be_unset else _home(variable)
    return variables


def _is_read_in_a_loop(variable: Variable) -> bool:
    """One that does not assign it afresh. That counts as a second read."""
    (first, _), *later = variable.positions
    around = (
        node
        for position, _ in later
        for node in position[1::2]
        if node is not position[-1] or not isinstance(node, ast.For)
    )
    return any(isinstance(node, ast.For | ast.While | ast.comprehension) and node not in first[1::2] for node in around)


def _home(variable: Variable) -> ast.AST | None:
    steps = zip(*(position for position, _ in variable.positions), strict=False)
    shared = len(list(takewhile(lambda step: len(set(step)) == 1, steps)))
    first, is_plain = variable.positions[0]
    depth = shared + shared % 2
    return None if is_plain and len(first) == depth else first[depth - 1]


class _Walk:
    def __init__(self) -> None:
        self.reaching: Reaching | None = {}  # None where no path leads
        self.uses: dict[ast.Name, tuple[Position, bool]] = {}
        self.unset: set[ast.Name] = set()
        self.updated: set[ast.Name] = set()
        self._parents: dict[ast.AST, ast.AST] = {}
        self._jumps: dict[type, list[Reaching | None]] = {ast.Break: [], ast.Continue: []}
        self._passed: list[Reaching | None] = []

    def root(self, node: ast.AST) -> ast.AST:
        while node in self._parents:
            node = self._parents[node]
        return node

    def block(self, statements: Sequence[ast.stmt], outer: Position) -> None:
        for statement in statements:
            if self.reaching is not None:
                self._passed.append(self.reaching)
                self._statement(statement, (*outer, statements[0], statement))

    def _statement(self, node: ast.stmt, at: Position) -> None:
        match node:
            case ast.Assign(targets, value):
                self._expression(value, at)
                for target in targets:
                    self._expression(target, at, is_plain=True)
            case ast.AugAssign(ast.Name() as target, _, value):
                self._read(target, at)
                self.updated.add(target)
                self._expression(value, at)
                self._expression(target, at)
            case ast.If(test, body, orelse):
                self._expression(test, at)
                self._either([body, orelse], self.reaching, at)
            case ast.For() | ast.While():
                self._loop(node, at)
            case ast.Try(body, handlers):
                start = len(self._passed)
                self.block(body, at)
                finished = self.reaching
                self._either([handler.body for handler in handlers], _merged([*self._passed[start:], finished]), at)
                self.reaching = _merged([finished, self.reaching])
            case _:
                self._expression(node, at)
                self._jumps.get(type(node), []).append(self.reaching)
                if isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue):
                    self.reaching = None

    def _either(self, blocks: Iterable[Sequence[ast.stmt]], start: Reaching | None, at: Position) -> None:
        ends = []
        for block in blocks:
            self.reaching = start
            self.block(block, at)
            ends.append(self.reaching)
        self.reaching = _merged(ends)

    def _loop(self, node: ast.For | ast.While, at: Position) -> None:
        outer, self._jumps = self._jumps, {ast.Break: [], ast.Continue: []}
        if isinstance(node, ast.For):
            self._expression(node.iter, at)
        head, ended = None, self.reaching
        while head != self.reaching:
            head = self.reaching
            if isinstance(node, ast.While):
                self._expression(node.test, at)
            ended = self.reaching
            if isinstance(node, ast.For):
                self._expression(node.target, (*at, node.body[0], node), is_plain=True)
            self.block(node.body, at)
            self.reaching = _merged([head, self.reaching, *self._jumps[ast.Continue]])
        is_endless = isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and node.test.value
        self.reaching = _merged([None if is_endless else ended, *self._jumps[ast.Break]])
        self._jumps = outer

    def _expression(self, node: ast.AST, at: Position, *, is_plain: bool = False) -> None:
        assert self.reaching is not None
        match node:
            case ast.Name(name, ast.Store()):
                self.uses.setdefault(node, (at, is_plain))
                self.reaching = self.reaching | {name: frozenset([node])}
            case ast.Name():
                self._read(node, at)
            case ast.Lambda(arguments, body):
                outer = self.reaching
                self.reaching = outer | dict.fromkeys((parameter.arg for parameter in parameters_of(arguments)), _UNSET)
                self._expression(body, at)
                self.reaching = outer
            case ast.NamedExpr(target, value):
                self._expression(value, at)
                self._expression(target, at)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                outer = self.reaching
                for loop in node.generators:
                    self._expression(loop.iter, at)
                    at = (*at, loop, loop)
                    self._expression(loop.target, at, is_plain=True)
                    for test in loop.ifs:
                        self._expression(test, at)
                for part in [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]:
                    self._expression(part, at)
                self.reaching = outer
            case _:
                for child in ast.iter_child_nodes(node):
                    self._expression(
                        child, at, is_plain=is_plain and isinstance(node, ast.Tuple | ast.List | ast.Starred)
                    )

    def _read(self, node: ast.Name, at: Position) -> None:
        assert self.reaching is not None
        sources = self.reaching.get(node.id, _UNSET)
        if sources == _UNSET:
            return
        self.uses.setdefault(node, (at, False))
        for source in sources:
            if source is None:
                self.unset.add(node)
            elif self.root(source) is not self.root(node):
                self._parents[self.root(node)] = self.root(source)


def _merged(ways: Iterable[Reaching | None]) -> Reaching | None:
    open_ways = [way for way in ways if way is not None]
    names = {name for way in open_ways for name in way}
    if open_ways:
        return {name: frozenset().union(*(way.get(name, _UNSET) for way in open_ways)) for name in names}
    return None
