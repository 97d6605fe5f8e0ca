"""Inner functions get what they capture as parameters, and `__init__` returns a record."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass

from studio.translate.python.inside.generated import RECORD
from studio.translate.python.simplifying import assigned_names, code, own_nodes
from studio.translate.refusal import RefusalError

BLANK = "__blank__"


@dataclass(frozen=True)
class Inner:
    node: ast.FunctionDef
    captured: tuple[str, ...]


def lift_inner_functions(function: ast.FunctionDef, outer: Mapping[str, Inner]) -> dict[str, Inner]:
    """Takes them out, and passes what they capture at each call. Returns those that the function can call."""
    function.body = list(map(_named_lambda, function.body))
    nodes = {node.name: node for node in function.body if isinstance(node, ast.FunctionDef)}
    function.body = [part for part in function.body if not isinstance(part, ast.FunctionDef)] or code("pass", function)
    local = assigned_names(function)
    if again := local & nodes.keys():
        raise RefusalError(f"the inner function `{min(again)}` is replaced", nodes[min(again)].lineno)
    captured = {name: set(nested.captured) for name, nested in outer.items()} | {name: set[str]() for name in nodes}
    for _ in nodes:
        for name, node in nodes.items():
            free = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            own = assigned_names(node) - shared_names(node)
            captured[name] |= (free & local) - own
            captured[name] |= {variable for other in free & captured.keys() for variable in captured[other]}
            if captured[name] & own:
                raise RefusalError(
                    f"`{min(captured[name] & own)}` is two variables to the inner functions", node.lineno
                )
    inner = {**outer, **{name: Inner(node, tuple(sorted(captured[name]))) for name, node in nodes.items()}}
    for call in own_nodes(function):
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and call.func.id in inner:
            for name in inner[call.func.id].captured:
                call.keywords.append(ast.keyword(name, ast.copy_location(ast.Name(name, ast.Load()), call)))
    return inner


def shared_names(function: ast.FunctionDef) -> set[str]:
    return {name for node in ast.walk(function) if isinstance(node, ast.Nonlocal) for name in node.names}


def as_constructor(function: ast.FunctionDef) -> None:
    this = (function.args.posonlyargs or function.args.args).pop(0).arg
    statements = [step for part in function.body if not isinstance(part, ast.Pass) for step in _one_by_one(part)]
    given: dict[str, ast.expr] = {}
    for statement in statements:
        match statement:
            case ast.Assign([ast.Attribute(ast.Name(name), field)], value) if name == this:
                if all(not isinstance(node, ast.Name) or node.id != this for node in ast.walk(value)):
                    given[field] = value
    if len(given) == len(statements):
        call = ast.Call(ast.Name(RECORD, ast.Load()), [], [ast.keyword(*pair) for pair in given.items()])
        function.body = code("return made", function, made=ast.copy_location(call, function))
        return
    for node in own_nodes(function):
        if isinstance(node, ast.Return):
            node.value = ast.Name(this, ast.Load())
    function.body = code(f"this = {BLANK}()\nbody\nreturn this", function, this=this, body=function.body)


def _one_by_one(statement: ast.stmt) -> list[ast.stmt]:
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            return [ast.Assign([target], value) for target, value in zip(targets, values, strict=True)]
    return [statement]


def as_definition(function: ast.Lambda, name: str) -> ast.FunctionDef:
    made = ast.FunctionDef(name, function.args, [ast.copy_location(ast.Return(function.body), function)], [])
    return ast.copy_location(made, function)


def _named_lambda(statement: ast.stmt) -> ast.stmt:
    match statement:
        case ast.Assign([ast.Name(name)], ast.Lambda() as function):
            return as_definition(function, name)
    return statement
