"""Patterns, and the expressions that choose or name a value: `if`, `let` and `match`."""

from collections.abc import Callable, Sequence

from studio.translate import ir
from studio.translate.parsing import ABSENT, Expr, integer, unescaped
from studio.translate.quoting import field_name
from studio.translate.refusal import RefusalError
from studio.translate.verified import sorts as s
from studio.translate.verified.numbers import coerced
from studio.translate.verified.scope import DEFAULT, Scope, Typed, as_prop
from studio.translate.verified.sorts import Sort


def constructor_word(data: s.Data, name: str) -> str:
    return "mk" if data.is_structure else field_name(name)


def field_word(name: str) -> str:
    return f"field{name}" if name.isdigit() else field_name(name)


def _branches(
    scope: Scope, node: Expr, values: Sequence[Typed], expected: Sort | None, build: Callable[[list[ir.Term]], ir.Term]
) -> Typed:
    is_bool = any(s.carrier(value.sort) == s.BOOL for value in values)
    if is_bool and (not scope.wants_bool or not all(value.is_decidable for value in values)):
        return Typed(build([as_prop(value) for value in values]), s.BOOL, True, False)
    sort = expected if expected and not isinstance(expected.of, s.Cell) else scope.unknown(node, "result")
    for value in values:
        s.flow(value.sort, sort)
    terms = [coerced(scope, arm, sort) for arm in values]
    return Typed(build([scope.anchored(terms[0], sort) if sort is not expected else terms[0], *terms[1:]]), sort)


def conditional(scope: Scope, node: Expr, expected: Sort | None) -> Typed:
    test = scope.typed(node.args[0], s.BOOL)
    s.flow(test.sort, s.BOOL)
    values = [scope.typed(arm, expected, as_claim=True) for arm in node.args[1:]]
    return _chosen(scope, node, test, values, expected)


def _chosen(scope: Scope, node: Expr, test: Typed, values: Sequence[Typed], expected: Sort | None) -> Typed:
    return _branches(scope, node, values, expected, lambda terms: ir.If(scope.as_condition(test), *terms))


def options(pattern: Expr) -> Sequence[Expr]:
    return pattern.args if pattern.op == "or" else [pattern]


def _subject(scope: Scope, node: Expr, written: Expr) -> Typed:
    stated = None if written is ABSENT else scope.world.sort_of(written, scope)
    value = scope.typed(node, stated)
    sort = stated or (scope.unknown(node, "literal") if s.resolved(value.sort) == s.LITERAL else value.sort)
    if not stated and value.is_prop and not value.is_decidable:
        return value
    return Typed(coerced(scope, value, sort), sort)


def let(scope: Scope, node: Expr, expected: Sort | None) -> Typed:
    pattern, written, source, body = node.args
    value = _subject(scope, source, written)
    if pattern.op != "name":
        return _match(scope, node, value, [Expr("case", (pattern, ABSENT, body))], expected)
    with scope.nested():
        name = scope.bind(pattern.text, value.sort)
        if pattern.text in scope.locals:
            scope.locals[pattern.text] = Typed(name, value.sort, value.is_prop, value.is_decidable)
        inner = scope.typed(body, expected, as_claim=True)
    if name not in ir.nodes(inner.term):
        return inner
    type_ = ir.PROP if value.is_prop else scope.lean_type(value.sort)
    return _branches(scope, node, [inner], expected, lambda terms: ir.Let(name, type_, value.term, terms[0]))


def match(scope: Scope, node: Expr, expected: Sort | None) -> Typed:
    return _match(scope, node, _subject(scope, node.args[0], ABSENT), node.args[1:], expected)


def _match(scope: Scope, node: Expr, subject: Typed, cases: Sequence[Expr], expected: Sort | None) -> Typed:
    patterns, values = list[ir.Term](), list[Typed]()
    for at, case in enumerate(cases):
        written, guard, body = case.args
        for option in options(written):
            with scope.nested():
                pattern = pattern_of(scope, option, subject.sort)
                value = scope.typed(body, expected, as_claim=True)
                test = None if guard is ABSENT else scope.typed(guard, s.BOOL)
                taken = {key: local for key, local in scope.locals.items() if key.startswith(" ")}
            if test:  # where it fails, the later cases are tried
                with scope.nested(taken):
                    later = _match(scope, case, subject, cases[at + 1 :], expected)
                value = _chosen(scope, case, test, [value, later], expected)
            if misses(patterns, subject.sort):
                patterns.append(pattern)
                values.append(value)
    is_partial = scope.is_final and misses(patterns, subject.sort)
    whole = scope.anchored(scope.as_bool(subject), subject.sort)

    def build(terms: list[ir.Term]) -> ir.Term:
        # The source's verifier has shown that no other case arises.
        rest = [((ir.WILDCARD,), ir.Name("default"))] if is_partial else []
        return ir.Match((whole,), (*(((pattern,), term) for pattern, term in zip(patterns, terms, strict=True)), *rest))

    result = _branches(scope, node, values, expected, build)
    if is_partial:
        scope.need(DEFAULT, result.sort)
    return result


def pattern_of(scope: Scope, node: Expr, sort: Sort) -> ir.Term:
    kind = s.carrier(sort)
    match node.op:
        case "number" | "char" | "bool":
            if node.op == "number":
                return ir.Number(integer(node.text))
            if node.op == "char":
                return ir.Text(unescaped(node.text), True)
            return ir.Name(node.text)
        case "name" if not (isinstance(kind.of, s.Data) and kind.of.constructors.get(node.text) == {}):
            if kind.name == "?" and node.text[0].isupper():
                raise s.UnresolvedError
            if node.text[0].isupper() and scope.world.names.value_named([node.text], scope.item):
                raise RefusalError(f"the constant `{node.text}` is used as a pattern")
            return scope.bind(node.text, sort)
        case _ if kind.name == "?":
            raise s.UnresolvedError
        case "tuple" if kind.name == "tuple" and len(kind.args) == len(node.args):
            return ir.tuple_of([pattern_of(scope, *pair) for pair in zip(node.args, kind.args, strict=True)])
        case "name" | "constructor" if isinstance(kind.of, s.Data):
            name = next(iter(kind.of.constructors)) if kind.of.is_structure else node.text
            fields = s.fields_of(kind).get(name)
            if fields is not None:
                given = {
                    arg.text if arg.op == "named" else key: arg.args[0] if arg.op == "named" else arg
                    for key, arg in zip(fields, node.args, strict=False)
                }
                parts = [
                    pattern_of(scope, given[key], field) if key in given else ir.WILDCARD
                    for key, field in fields.items()
                ]
                return ir.applied(f".{constructor_word(kind.of, name)}", *parts)
    raise RefusalError(f"a pattern for a `{kind}` cannot be translated yet")


def misses(patterns: Sequence[ir.Term], sort: Sort) -> bool:
    return _is_open([[pattern] for pattern in patterns], [sort])


def _is_open(rows: Sequence[Sequence[ir.Term]], sorts: Sequence[Sort]) -> bool:
    """Whether some values match none of the rows."""
    if not rows or not sorts:
        return not rows
    kind, heads = s.carrier(sorts[0]), [_head(row[0]) for row in rows]
    shapes: dict[str | None, Sequence[Sort]] = {None: ()}
    if any(name for name, _ in heads):
        if isinstance(kind.of, s.Data):
            shapes = {
                f".{constructor_word(kind.of, name)}": list(field.values()) for name, field in s.fields_of(kind).items()
            }
        elif kind.name in ("tuple", "bool"):
            shapes = {"()": kind.args} if kind.name == "tuple" else {"true": (), "false": ()}
    return any(
        _is_open(
            [
                [*(inner if name else [ir.WILDCARD] * len(fields)), *row[1:]]
                for row, (name, inner) in zip(rows, heads, strict=True)
                if name in (None, shape)
            ],
            [*fields, *sorts[1:]],
        )
        for shape, fields in shapes.items()
    )


def _head(pattern: ir.Term) -> tuple[str | None, Sequence[ir.Term]]:
    match pattern:
        case ir.Apply(ir.Name(name), inner):
            return name, inner
        case ir.Bracketed(_, inner):
            return "()", inner
        case ir.Name(name):
            return name if name.startswith(".") or name in ("true", "false") else None, ()
    return repr(pattern), ()
