"""A float that is rounded at once, as in `int(sqrt(n))`. Lean follows it only as far as the float is exact."""

import ast

from studio.translate.python import table
from studio.translate.python.frame import Frame, Held
from studio.translate.python.simplifying import expression
from studio.translate.python.values import Value

_ROUNDINGS = {"int": "trunc", "math.floor": "floor", "math.ceil": "ceil"}
_RANGES = {"sqrt": "a square root is taken only below 2^52", "div": "`/` divides only numbers below 2^53"}
_RANGES["log"] = "a logarithm is taken only below 2^40"


def rounded(frame: Frame, function: str, node: ast.expr) -> Value | None:
    rounding = _ROUNDINGS[function]
    match node:
        case ast.BinOp(inner, ast.Add(), ast.Constant(int(more))) if more >= 0 and _kind(frame, inner)[0] == "sqrt":
            root = rounded(frame, function, inner)
            return root and frame.value(expression(f"root + {more}", node, root=Held(root)))
    kind, operands = _kind(frame, node)
    if not kind or (kind, rounding) == ("log", "ceil"):
        return None
    frame.inferred.assumed.add(_RANGES[kind])
    name = "ceil" if rounding == "ceil" else rounding if kind == "div" else "floor"
    return table.apply(
        frame, f"{name}_{kind}" + "_power" * isinstance(node, ast.BinOp) * (kind == "sqrt"), *frame.values(operands)
    )


def is_float(frame: Frame, node: ast.expr) -> bool:
    return bool(_kind(frame, node.left if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add) else node)[0])


def _kind(frame: Frame, node: ast.expr) -> tuple[str, list[ast.expr]]:
    match node:
        case ast.BinOp(left, ast.Div(), right):
            return "div", [left, right]
        case ast.BinOp(left, ast.Pow(), right) if ast.unparse(right) in ("0.5", "1 / 2"):
            return "sqrt", [left]
        case ast.Call(ast.Name() | ast.Attribute(ast.Name()) as function, [operand, *rest]):
            root = function.value if isinstance(function, ast.Attribute) else function
            is_outer = getattr(root, "id", "") not in (*frame.function.variables, *frame.function.inner)
            meaning = (
                frame.peek(function).type.meaning
                if is_outer and ast.unparse(function).endswith(("sqrt", "log", "log2", "log10"))
                else None
            )
            match meaning and meaning.name, [ast.unparse(base) for base in rest]:
                case "math.sqrt", []:
                    return "sqrt", [operand]
                case ("math.log2", []) | ("math.log", ["2"]):
                    return "log", [operand, ast.Constant(2)]
                case "math.log10", []:
                    return "log", [operand, ast.Constant(10)]
    return "", []
