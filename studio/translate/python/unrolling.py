"""Write a comprehension as a loop, which may change variables as it goes."""

import ast
from itertools import count
from typing import Any

from studio.translate.python.simplifying import code

# They read all of the items before anything else happens.
_GATHERING = ("sum", "tuple", "list", "set", "sorted", "max", "min", "''.join")


def unroll_comprehensions(function: ast.FunctionDef) -> None:
    """Those that are all of what a statement assigns or returns."""
    _Unrolling().generic_visit(function)


class _Unrolling(ast.NodeTransformer):
    def __init__(self) -> None:
        self._numbers = count(1)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        return node

    def visit_Return(self, node: ast.Return | ast.Assign) -> Any:
        found = f"gathered{next(self._numbers)}_"
        match node.value:
            case ast.ListComp() as whole:
                node.value = ast.Name(found, ast.Load())
            case ast.Call(gatherer, [ast.ListComp() | ast.GeneratorExp() as whole], []) if (
                ast.unparse(gatherer) in _GATHERING
            ):
                node.value.args = [ast.Name(found, ast.Load())]
            case _:
                return node
        own = {part.id for loop in whole.generators for part in ast.walk(loop.target) if isinstance(part, ast.Name)}
        for part in {*ast.walk(whole)} - {*ast.walk(whole.generators[0].iter)}:
            if isinstance(part, ast.Name) and part.id in own:
                part.id += f"_of_{found}"
        body = code("found.append(item)", node, found=found, item=whole.elt)
        for loop in reversed(whole.generators):
            for test in reversed(loop.ifs):
                body = code("if test: body", node, test=test, body=body)
            body = code("for target in items: body", node, target=loop.target, items=loop.iter, body=body)
        return [*code("found = []", node, found=found), *body, node]

    visit_Assign = visit_Return
