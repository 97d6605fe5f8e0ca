"""Bring a function into the form that its passes take, with what earlier passes have wished for.

The wishes are: `global NAME`, to take a module's variable as a parameter; `copy NAME`, to assign a copy of a parameter
and not the parameter; `settle LINE COLUMN VERDICT`, to keep only one branch of an `if`; `split LINE COLUMN`, to
copy what follows an `if` into both branches; `loops`, to write comprehensions as loops; and `aliases`.
"""

import ast
from collections.abc import Collection
from copy import deepcopy
from typing import Any

from studio.translate.python.cursors import rewrite_cursors
from studio.translate.python.frame import PythonFunction, Wish
from studio.translate.python.lifting import as_constructor, lift_inner_functions, shared_names
from studio.translate.python.routines import Routine
from studio.translate.python.simplifying import DEFAULT, assigned_names, code, expression, own_nodes, simplified
from studio.translate.python.unrolling import unroll_comprehensions
from studio.translate.python.variables import defaults_of, parameters_of, split_variables
from studio.translate.refusal import RefusalError


def prepared(routine: Routine, given: Collection[str], wishes: frozenset[Wish]) -> PythonFunction:
    """The parameters that are not `given` stay at their defaults."""
    function = simplified(routine.node)
    _Settling(wishes).generic_visit(function)
    _split(function.body, wishes)
    if ("loops",) in wishes:
        unroll_comprehensions(function)
    cursors = rewrite_cursors(function) if ("aliases",) in wishes else frozenset()
    declared = {name for node in own_nodes(function) if isinstance(node, ast.Global) for name in node.names}
    taken = sorted({str(wish[1]) for wish in wishes if wish[0] == "global"} | (declared & assigned_names(function)))
    if hidden := set(taken) & (assigned_names(function) - declared):
        raise RefusalError(f"`{min(hidden)}` is both its own variable and its module's")
    if function.args.kwarg:
        function.body[:0] = _without_keywords(function)
    captured = routine.outer[function.name].captured if function.name in routine.outer else ()
    copies = [
        code("name = name", function, name=str(wish[1]))[0] for wish in sorted(wishes, key=str) if wish[0] == "copy"
    ]
    function.body[:0] = [*_defaults(function, given), *copies]
    function.args.kwonlyargs += map(ast.arg, (*captured, *taken))
    inner = lift_inner_functions(function, routine.outer)
    if routine.makes:
        as_constructor(function)
    ast.fix_missing_locations(function)
    shared = frozenset([*(shared_names(routine.node) if routine.outer else ()), *taken])
    variables = split_variables(function, shared)
    walking = frozenset(key for key, variable in variables.items() if variable.name in cursors)
    return PythonFunction(routine, function, variables, inner, shared, tuple(taken), wishes, walking)


def _split(block: list[ast.stmt], wishes: frozenset[Wish]) -> None:
    for at, node in enumerate(block):
        if isinstance(node, ast.If):
            rest = block[at + 1 :] if ("split", node.lineno, node.col_offset) in wishes else []
            if rest and not any(isinstance(part, ast.FunctionDef) for part in rest):
                node.body, node.orelse, block[at + 1 :] = node.body + rest, node.orelse + deepcopy(rest), []
            _split(node.body, wishes)
            _split(node.orelse, wishes)


def _without_keywords(function: ast.FunctionDef) -> list[ast.stmt]:
    """No call that is drafted gives it any, so there are none to pass on."""
    assert function.args.kwarg
    name, function.args.kwarg = function.args.kwarg.arg, None
    for call in (node for node in ast.walk(function) if isinstance(node, ast.Call)):
        call.keywords = [it for it in call.keywords if it.arg or ast.unparse(it.value) != name]
    return code("name = {}", function, name=name)


def _defaults(function: ast.FunctionDef, given: Collection[str]) -> list[ast.stmt]:
    """Takes out the parameters that are left. A constant goes where it is used, so that tests of it are settled."""
    arguments, steps, constants = function.args, [], {}
    left = {name: default for name, default in defaults_of(arguments).items() if name not in given}
    stored = {
        node.id for node in ast.walk(function) if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)
    }
    stored |= {
        arg.arg
        for node in ast.walk(function)
        if isinstance(node, ast.Lambda | ast.FunctionDef) and node is not function
        for arg in parameters_of(node.args)
    }
    for name, default in left.items():
        is_constant = isinstance(default, ast.Constant) and default.value is not ...
        if is_constant and name not in stored:
            constants[name] = ast.literal_eval(default)
        else:
            value = default if is_constant else expression(f"{DEFAULT}({name!r})", function)
            steps += code("name = value", function, name=name, value=value)
    for group in (arguments.posonlyargs, arguments.args, arguments.kwonlyargs):
        group[:] = [parameter for parameter in group if parameter.arg not in left]
    arguments.defaults, arguments.kw_defaults = [], []

    class Filling(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> Any:
            return ast.copy_location(ast.Constant(constants[node.id]), node) if node.id in constants else node

    Filling().generic_visit(function)
    return steps


class _Settling(ast.NodeTransformer):
    def __init__(self, wishes: frozenset[Wish]) -> None:
        self._verdicts = {wish[1:3]: wish[3] for wish in wishes if wish[0] == "settle"}

    def visit_If(self, node: ast.If) -> Any:
        self.generic_visit(node)
        verdict = self._verdicts.get((node.lineno, node.col_offset))
        return node if verdict is None else (node.body if verdict else node.orelse) or code("pass", node)
