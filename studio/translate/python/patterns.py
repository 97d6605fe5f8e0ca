"""Simple regular expressions, as values of the prelude's `Py.Regex`."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, reduce
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from studio.translate import ir
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.frame import Frame
from studio.translate.python.meanings import Meaning
from studio.translate.python.simplifying import SUB_EACH
from studio.translate.python.values import Value
from studio.translate.quoting import quoted
from studio.translate.refusal import RefusalError

_CLASSES = {"DIGIT": ("Py.isDecimal c", "c.isDigit"), "WORD": ("Py.isAlnum c || c == '_'", "c.isAlphanum || c == '_'")}
_CLASSES["SPACE"] = ("Py.isSpace c", "c == ' ' || Py.within [(9, 13)] c")
_ANCHORS = {
    "AT_BEGINNING": "textStart",
    "AT_BEGINNING_STRING": "textStart",
    "AT_END": "lineEnd",
    "AT_END_STRING": "textEnd",
}
_PER_LINE = {"AT_BEGINNING": r"(?<![^\n])", "AT_END": r"(?![^\n])"}
_MOST_COPIES = 40


def module_call(frame: Frame, name: str, node: ast.Call) -> Value:
    """Such as `re.match(pattern, text)`."""
    first = frame.peek(node.args[0]) if node.args else v.NONE
    constant = frame.world.constant_text(first.term)
    if constant is None and not (first.type.meaning and first.type.meaning.kind == "pattern"):
        raise RefusalError("a regular expression depends on the input")
    pattern = first.type.meaning or Meaning("pattern", repr(constant), text=constant or "")
    count = {"compile": 1, "sub": 3, SUB_EACH: 3, "split": len(node.args)}.get(name, 2)
    named = [keyword for keyword in node.keywords if keyword.arg != "flags"]
    for flags in (*node.args[count : count + (count != 3)], *(it.value for it in node.keywords if it.arg == "flags")):
        words = [word.rpartition(".")[2] for word in ast.unparse(flags).split(" | ")]
        if not all(word in re.RegexFlag.__members__ for word in words):
            raise RefusalError("the flags of a regular expression depend on the input")
        value = reduce(int.__or__, (re.RegexFlag[word].value for word in words))
        pattern = replace(pattern, key=f"{pattern.key} {value}", line=value)
    if name == "compile":
        return v.static(pattern)
    return pattern_call(frame, pattern, name, node.args[1 : None if count == 3 else count], named)


def pattern_call(
    frame: Frame, pattern: Meaning, name: str, given: Sequence[ast.expr], named: Sequence[object]
) -> Value:
    try:
        parsed = _parser.parse(pattern.text, pattern.line)
    except re.error as error:
        raise RefusalError(f"the regular expression is wrong: {error}") from None
    flags, groups = parsed.state.flags, parsed.state.groups
    is_replacing = name in ("sub", SUB_EACH)
    is_repeated = is_replacing or name in ("findall", "finditer", "split")
    if named or len(given) != 1 + is_replacing or not (is_repeated or name in ("match", "fullmatch", "search")):
        raise RefusalError(f"this use of `re.{name}` cannot be translated yet")
    if is_repeated and not parsed.getwidth()[0]:
        raise RefusalError(f"`re.{name}` is given a regular expression that may match nothing")
    names = {number: group for group, number in parsed.state.groupdict.items()}
    match = t.Ty("list", (t.optional(t.STR),), "Match", names=tuple(names.get(at, "") for at in range(groups)))
    regex, values = _sequence(parsed, flags), frame.values(given)
    text = v.coerced(values[-1], t.STR).term
    if not is_repeated:
        return Value(ir.applied(f"Py.Regex.{name}Groups", regex, ir.Number(groups), text), t.optional(match))
    if name == "finditer":
        return Value(ir.applied("Py.Regex.finditer", regex, ir.Number(groups), text), t.list_of(match, t.ITERATOR))
    if name == SUB_EACH:
        return Value(ir.applied("Py.Regex.subEach", regex, v.coerced(values[0], t.list_of(t.STR)).term, text), t.STR)
    if name == "sub":
        return Value(ir.applied("Py.Regex.sub", regex, _template(frame, values[0], groups), text), t.STR)
    if groups > (2 if name == "findall" else 1):
        raise RefusalError(f"`re.{name}` with these groups cannot be translated yet")
    group = [ir.Number(groups - 1)] if name == "findall" else []
    return Value(ir.applied(f"Py.Regex.{name}", regex, *group, text), t.list_of(t.STR))


def match_call(frame: Frame, match: Value, name: str, given: Sequence[Value]) -> Value | None:
    """Where the pattern shows which groups are meant."""
    names, text = match.type.names, t.optional(t.STR)
    keys = [getattr(key.term, "value", None) for key in given]
    numbers = [names.index(key) if key and key in names else key for key in keys]
    is_chosen = name == "group" and numbers != [0] and all(number in range(len(names)) for number in numbers)
    if not (given and is_chosen) and (given or name not in ("groups", "groupdict") or len(names) < 3):
        return None
    whole = frame.kept(match, "found").term
    if name == "groupdict":
        pairs = [ir.tuple_of([ir.Text(key), ir.idiom(f"$0[{at}]!", whole)]) for at, key in enumerate(names) if key]
        return Value(ir.Bracketed("[]", tuple(pairs)), t.Ty("dict", (t.STR, text)))
    parts = [ir.idiom(f"$0[{at}]!", whole) for at in numbers or range(1, len(names))]
    return Value(ir.tuple_of(parts), t.tuple_of([text] * len(parts)) if len(parts) > 1 else text)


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
            return _made("char", ir.Name(f"(fun c => {_cased_test(kind, content, flags)})"))
        case "ATOMIC_GROUP":
            return _made("atomic", _sequence(content, flags))
        case "POSSESSIVE_REPEAT":
            return _made("atomic", _item("MAX_REPEAT", content, flags))
        case "ASSERT" | "ASSERT_NOT":
            back = ir.Number(content[1].getwidth()[0] if content[0] < 0 else 0)
            return _made("around", back, _sequence(content[1], flags), ir.Name(str(kind == "ASSERT").lower()))
        case "AT" if str(content) == "AT_BOUNDARY" or (flags & re.MULTILINE and str(content) in _PER_LINE):
            return _sequence(_parser.parse(_PER_LINE.get(str(content), r"(?<=\w)(?!\w)|(?<!\w)(?=\w)")), flags)
        case "MAX_REPEAT" | "MIN_REPEAT" if content[:2] == (0, 1):
            ways = [_sequence(content[2], flags), _made("empty")]
            return _joined("orElse", ways if kind == "MAX_REPEAT" else ways[::-1])
        case "BRANCH":
            return _joined("orElse", [_sequence(option, flags) for option in content[1]])
        case "SUBPATTERN":
            inner = _sequence(content[3], (flags | content[1]) & ~content[2])
            return _made("group", ir.Number(content[0]), inner) if content[0] else inner
        case "AT" if str(content) in _ANCHORS:
            return _made(_ANCHORS[str(content)])
        case "MAX_REPEAT" | "MIN_REPEAT" if content[2].getwidth()[0] and content[0] <= _MOST_COPIES:
            least, most, body = content
            limit = ir.Name("none") if most == _parser.MAXREPEAT else ir.applied("some", ir.Number(most - least))
            more = _made("repeated", inner := _sequence(body, flags), limit, ir.Name(str(kind == "MAX_REPEAT").lower()))
            return _joined("andThen", [inner] * least + [more] * (most > least))
    raise RefusalError("a regular expression refers back, or repeats what may be empty")


@cache
def _cased_characters() -> str:
    return "".join(it for it in map(chr, range(0x1E944)) if it.lower() != it or it.upper() != it)


def _cased_test(kind: str, content: Any, flags: int) -> str:
    """Where case is ignored, Python is asked which characters that adds or takes away."""
    test = _test(kind, content, flags)
    if flags & re.IGNORECASE:
        alone = _parser.SubPattern(_parser.State(), [(getattr(_parser, kind), content)])
        alphabet = re.ASCII if flags & re.ASCII else re.UNICODE
        plain, caseless = (
            set(_compiler.compile(alone, alphabet | more).findall(_cased_characters())) for more in (0, re.IGNORECASE)
        )
        test = (
            f"({test}) != {quoted(''.join(sorted(plain ^ caseless)))}.toList.contains c" if plain != caseless else test
        )
    return test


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
    members = [(str(its), part) for its, part in content if str(its) != "NEGATE"]
    letters = "".join(chr(part) for its, part in members if its == "LITERAL")
    listed = [f"{quoted(letters)}.toList.contains c"] if len(letters) > 2 else []
    tests = " || ".join(listed + [_test(its, part, flags) for its, part in members if not listed or its != "LITERAL"])
    return f"!({tests})" if str(content[0][0]) == "NEGATE" else tests
