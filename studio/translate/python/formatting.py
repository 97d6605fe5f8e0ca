"""f-strings, `format` and `%`."""

import ast
import re
import string
from collections.abc import Sequence
from functools import reduce

from studio.translate import ir
from studio.translate.python import table
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.frame import Frame
from studio.translate.python.values import Value
from studio.translate.refusal import RefusalError

_SPECIFICATION = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>]))?(?P<mark>#)?(?P<zero>0)?(?P<width>\d*)(?P<kind>[bdoxXs]?)"
)
_BASES = {"b": 2, "o": 8, "x": 16, "X": 16}


def formatted(frame: Frame, value: Value, specification: str) -> Value:
    parts = _SPECIFICATION.fullmatch(specification)
    is_text = value.type in (t.STR, t.CHAR)
    if (
        parts is None
        or (parts["kind"] in ("s" if not is_text else "bdoxX") and parts["kind"])
        or (parts["zero"] and (is_text or parts["mark"] or parts["align"]))
    ):
        raise RefusalError(f"the format `{specification}` cannot be translated yet")
    value = v.coerced(value, t.INT) if specification and not is_text else value
    if parts["kind"] in _BASES:
        mark = ir.Text(f"0{parts['kind']}" if parts["mark"] else "")
        term = ir.applied("Py.inBase", value.term, ir.Number(_BASES[parts["kind"]]), mark)
        value = Value(
            ir.idiom("String.ofList ($0.toList.map Char.toUpper)", term) if parts["kind"] == "X" else term, t.STR
        )
    shown = shown_as_text(frame, value)
    if not parts["width"]:
        return shown
    if parts["zero"]:
        return table.apply(frame, ".zfill", shown, v.number(int(parts["width"])))
    method = ".ljust" if (parts["align"] or ("<" if is_text else ">")) == "<" else ".rjust"
    return table.apply(frame, method, shown, v.number(int(parts["width"])), v.text(parts["fill"] or " "))


def shown_as_text(frame: Frame, value: Value) -> Value:
    if value.type == t.list_of(t.INT):  # Lean writes it as Python does
        return Value(ir.applied("toString", v.anchored(value)), t.STR)
    if value.type.kind == "optional":
        raise RefusalError("a value that may be None is turned into text")
    return table.apply(frame, "str", Value(v.anchored(value), value.type, value.linear))


def joined_text(frame: Frame, pieces: Sequence[ast.expr]) -> Value:
    fields = [part for part in pieces if isinstance(part, ast.FormattedValue)]
    values = iter(frame.values([field.value for field in fields]))
    parts = []
    for piece in pieces:
        if not isinstance(piece, ast.FormattedValue):
            parts.append(frame.value(piece))
            continue
        value, written = next(values), piece.format_spec.values if isinstance(piece.format_spec, ast.JoinedStr) else []
        if (piece.conversion not in (-1, ord("s")) and value.type != t.INT) or any(
            not isinstance(part, ast.Constant) for part in written
        ):
            raise RefusalError("a format is computed, or asks for `repr`")
        parts.append(
            formatted(frame, value, "".join(str(part.value) for part in written if isinstance(part, ast.Constant)))
        )
    terms = [v.coerced(part, t.STR).term for part in parts if part.term != ir.Text("")] or [ir.Text("")]
    return Value(reduce(lambda left, right: ir.Infix("++", left, right), terms), t.STR)


def _field(value: ast.expr, specification: str) -> ast.expr:
    return ast.FormattedValue(value, -1, ast.JoinedStr([ast.Constant(specification)]))


def format_pieces(template: str, arguments: Sequence[ast.expr]) -> list[ast.expr]:
    pieces: list[ast.expr] = []
    try:
        for index, (literal, name, specification, conversion) in enumerate(string.Formatter().parse(template)):
            pieces.append(ast.Constant(literal))
            if conversion:
                raise ValueError
            if name is not None:
                pieces.append(_field(arguments[int(name) if name else index], specification or ""))
    except (ValueError, IndexError):
        raise RefusalError(f"the format `{template}` cannot be translated yet") from None
    return pieces


def percent_pieces(template: str, operand: ast.expr) -> list[ast.expr]:
    arguments, parts = (
        operand.elts if isinstance(operand, ast.Tuple) else [operand],
        re.split(r"%(0?\d*[dxXo]|s)", template),
    )
    if len(parts) != 2 * len(arguments) + 1 or any("%" in part for part in parts):
        raise RefusalError(f"the format `{template}` cannot be translated yet")
    return [
        _field(arguments[at // 2], part.removesuffix("s")) if at % 2 else ast.Constant(part)
        for at, part in enumerate(parts)
    ]
