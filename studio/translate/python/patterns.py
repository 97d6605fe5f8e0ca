"""Simple regular expressions, as values of the prelude's `Py.Regex`."""

import ast
import re
from collections.abc import Sequence
from functools import reduce
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from studio.translate import ir
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.frame import Frame
from studio.translate.python.meanings import Meaning
from studio.translate.python.values import Value
from studio.translate.quoting import quoted
from studio.translate.refusal import RefusalError

MATCH = t.list_of(t.optional(t.STR), "Match")  # the text of each group
_CLASSES = {"DIGIT": ("Py.isDecimal c", "c.isDigit"), "WORD": ("Py.isAlnum c || c == '_'", "c.isAlphanum || c == '_'")}
_CLASSES["SPACE"] = ("Py.isSpace c", "c == ' ' || Py.within [(9, 13)] c")
_ANCHORS = {"AT_BEGINNING": "start", "AT_BEGINNING_STRING": "start", "AT_END": "lineEnd", "AT_END_STRING": "textEnd"}
_MOST_COPIES = 40


def module_call(frame: Frame, name: str, node: ast.Call) -> Value:
    """Such as `re.match(pattern, text)`."""
    first = frame.peek(node.args[0]) if node.args else v.NONE
    constant = frame.world.constant_text(first.term)
    if constant is None and not (first.type.meaning and first.type.meaning.kind == "pattern"):
        raise RefusalError("a regular expression depends on the input")
    pattern = first.type.meaning or Meaning("pattern", repr(constant), text=constant or "")
    if name == "compile" and len(node.args) == 1 and not node.keywords:
        return v.static(pattern)
    return pattern_call(frame, pattern, name, node.args[1:], node.keywords)


def pattern_call(
    frame: Frame, pattern: Meaning, name: str, given: Sequence[ast.expr], named: Sequence[object]
) -> Value:
    try:
        parsed = _parser.parse(pattern.text, pattern.line)
    except re.error as error:
        raise RefusalError(f"the regular expression is wrong: {error}") from None
    flags, groups = parsed.state.flags, parsed.state.groups
    is_repeated = name in ("sub", "findall", "split")
    if named or len(given) != 1 + (name == "sub") or not (is_repeated or name in ("match", "fullmatch", "search")):
        raise RefusalError(f"this use of `re.{name}` cannot be translated yet")
    if flags & (re.IGNORECASE | re.MULTILINE) or (is_repeated and not parsed.getwidth()[0]):
        raise RefusalError("a regular expression ignores case, spans lines, or is repeated though it may match nothing")
    regex, values = _sequence(parsed, flags), frame.values(given)
    text = v.coerced(values[-1], t.STR).term
    if not is_repeated:
        return Value(ir.applied(f"Py.Regex.{name}Groups", regex, ir.Number(groups), text), t.optional(MATCH))
    if name == "sub":
        return Value(ir.applied("Py.Regex.sub", regex, _template(frame, values[0], groups), text), t.STR)
    if groups > (2 if name == "findall" else 1):
        raise RefusalError(f"`re.{name}` with these groups cannot be translated yet")
    group = [ir.Number(groups - 1)] if name == "findall" else []
    return Value(ir.applied(f"Py.Regex.{name}", regex, *group, text), t.list_of(t.STR))


def _template(frame: Frame, replacement: Value, groups: int) -> ir.Term:
    written = frame.world.constant_text(replacement.term)
    pieces = re.split(r"\\([1-9])(?!\d)", written or "")
    if written is None or "\\" in "".join(pieces) or any(int(number) >= groups for number in pieces[1::2]):
        raise RefusalError("the replacement of `re.sub` is not a plain constant")
    parts = (
        ir.applied(".inr", ir.Number(int(it))) if at % 2 else ir.applied(".inl", ir.Text(it))
        for at, it in enumerate(pieces)
        if it
    )
    return ir.Bracketed("[]", tuple(parts))


def _made(constructor: str, *parts: ir.Term) -> ir.Term:
    return ir.applied(f"Py.Regex.{constructor}", *parts)


def _joined(constructor: str, parts: Sequence[ir.Term]) -> ir.Term:
    return reduce(lambda rest, part: _made(constructor, part, rest), reversed(parts)) if parts else _made("empty")


def _sequence(items: Any, flags: int) -> ir.Term:
    return _joined("andThen", [_item(str(kind), content, flags) for kind, content in items])


def _item(kind: str, content: Any, flags: int) -> ir.Term:
    match kind:
        case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
            return _made("char", ir.Name(f"(fun c => {_test(kind, content, flags)})"))
        case "BRANCH":
            return _joined("orElse", [_sequence(option, flags) for option in content[1]])
        case "SUBPATTERN" if not (content[1] or content[2]):
            inner = _sequence(content[3], flags)
            return _made("group", ir.Number(content[0]), inner) if content[0] else inner
        case "AT" if str(content) in _ANCHORS:
            return _made(_ANCHORS[str(content)])
        case "MAX_REPEAT" | "MIN_REPEAT" if content[2].getwidth()[0] and content[0] <= _MOST_COPIES:
            least, most, body = content
            limit = ir.Name("none") if most == _parser.MAXREPEAT else ir.applied("some", ir.Number(most - least))
            more = _made("repeated", inner := _sequence(body, flags), limit, ir.Name(str(kind == "MAX_REPEAT").lower()))
            return _joined("andThen", [inner] * least + [more] * (most > least))
    raise RefusalError("a regular expression looks around, refers back, or repeats what may be empty")


def _test(kind: str, content: Any, flags: int) -> str:
    match kind:
        case "LITERAL" | "NOT_LITERAL":
            return f"c {'==' if kind == 'LITERAL' else '!='} " + quoted(chr(content), "'")
        case "ANY":
            return "true" if flags & re.DOTALL else "c != '\\n'"
        case "RANGE":
            return f"Py.within [{content}] c"
        case "CATEGORY":
            test = _CLASSES[str(content).rpartition("_")[2]][bool(flags & re.ASCII)]
            return f"!({test})" if "NOT" in str(content) else test
    tests = " || ".join(_test(str(its), part, flags) for its, part in content if str(its) != "NEGATE")
    return f"!({tests})" if str(content[0][0]) == "NEGATE" else tests
