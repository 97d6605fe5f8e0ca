"""Each kind of expression as a typed term."""

from dataclasses import replace

from studio.translate import ir
from studio.translate.parsing import Expr, integer, unescaped
from studio.translate.refusal import RefusalError
from studio.translate.verified import binding, calls, library, matching, numbers, places
from studio.translate.verified import sorts as s
from studio.translate.verified.numbers import coerced
from studio.translate.verified.scope import DEFAULT, EQUALITY, EffectError, Scope, Typed, as_prop, proposition
from studio.translate.verified.sorts import Sort
from studio.translate.verified.statements import STATEMENTS

_CONNECTIVES = {"&&": "∧", "||": "∨", "==>": "→", "<==>": "↔"}
_BINDING = ("forall", "exists", "choose", "pick", "comprehension", "lambda")


def elaborate(scope: Scope, node: Expr, expected: Sort | None) -> Typed:
    """In code, the effects of an expression become steps, which run before the statement that holds it."""
    if scope.steps is None:
        return _term(scope, node, expected)
    steps, start, read = scope.steps, len(scope.steps), set(scope.reads)
    value = _with_effects(scope, node, expected)
    if read.intersection(places.assigned_in(steps[start:])):
        raise RefusalError("one expression reads a variable and then changes it")
    scope.reads |= read
    return value


def _with_effects(scope: Scope, node: Expr, expected: Sort | None) -> Typed:
    is_lazy = node.op == "binary" and node.text in ("&&", "||")
    if not is_lazy and node.op not in ("if", "match", "let", *STATEMENTS, *_BINDING):
        return _term(scope, node, expected)
    try:
        with scope.collecting(allows_steps=False):
            return _term(scope, node, expected)
    except EffectError:
        if node.op in _BINDING or scope.statement_value is None:
            raise
    if is_lazy:
        (left, right), decided = node.args, Expr("bool", text=str(node.text == "||").lower())
        arms = (right, decided) if node.text == "&&" else (decided, right)
        return scope.statement_value(Expr("if", (left, *arms), line=node.line), s.BOOL)
    return scope.statement_value(node, expected)


def _term(scope: Scope, node: Expr, expected: Sort | None) -> Typed:
    if node.op in STATEMENTS:
        raise EffectError
    match node.op:
        case "number":
            return Typed(ir.Number(integer(node.text)), s.LITERAL)
        case "bool":
            return Typed(ir.Name(node.text), s.BOOL)
        case "char":
            return Typed(ir.Text(unescaped(node.text), True), s.CHAR)
        case "string":
            return Typed(ir.idiom("$0.toList", ir.Text(unescaped(node.text))), Sort("seq", (s.CHAR,)))
        case "name" | "dot" | "generic":
            return _expecting(calls.reference(scope, node, None, node, expected), expected)
        case "call":
            return _expecting(calls.reference(scope, node.args[0], node.args[1:], node, expected), expected)
        case "library":
            return _library(scope, node)
        case "binary":
            return _binary(scope, node, expected)
        case "unary":
            return _unary(scope, node, expected)
        case "cast":
            sort, value = scope.world.sort_of(node.args[1], scope), scope.typed(node.args[0])
            if isinstance(cell := s.resolved(value.sort).of, s.Cell):
                cell.hint = cell.hint or s.INT
                return Typed(value.term, sort)
            return Typed(scope.anchored(numbers.cast(scope, value, sort), sort), sort)
        case "tuple":
            wanted = s.carrier(expected).args if expected and s.carrier(expected).name == "tuple" else ()
            is_stated = expected and s.is_stated(expected) and len(wanted) == len(node.args)
            sorts = list(wanted) if is_stated else [scope.unknown(node, str(at)) for at in range(len(node.args))]
            terms = [
                coerced(scope, scope.typed(arg, wanted[at] if at < len(wanted) else None), sorts[at])
                for at, arg in enumerate(node.args)
            ]
            return _expecting(Typed(ir.tuple_of(terms), Sort("tuple", tuple(sorts))), expected)
        case "display":
            return _display(scope, node, expected)
        case "update":
            return calls.updated(scope, node)
        case "if" | "let" | "match":
            return {"if": matching.conditional, "let": matching.let, "match": matching.match}[node.op](
                scope, node, expected
            )
        case "forall" | "exists":
            return binding.quantified(scope, node)
        case "choose" | "comprehension":
            return (binding.chosen if node.op == "choose" else binding.comprehension)(scope, node)
        case "lambda":
            return binding.function_value(scope, node, expected)
        case "pick":
            return binding.picked(scope, node)
        case "dereference":
            return scope.typed(node.args[0], expected, as_claim=True)
        case "old":
            return _old(scope, node, expected)
        case "ghost":
            with scope.specification():
                value = scope.typed(
                    node.args[0], s.carrier(expected).args[0] if expected and s.carrier(expected).args else None
                )
            held = scope.unknown(node)
            return Typed(coerced(scope, value, held), Sort("ghost", (held,)))
        case "default":
            sort = scope.world.sort_of(node.args[0], scope)
            scope.need(DEFAULT, sort)
            return Typed(ir.Name("default"), sort)
        case "filled":
            return _expecting(library.apply(scope, node, "Seq.filled", node.args), expected)
        case "new":
            sort = Sort("seq", (scope.world.sort_of(node.args[0], scope),))
            items = scope.anchored(coerced(scope, scope.typed(node.args[1], sort), sort), sort)
            return Typed(items, replace(sort, is_array=True), is_fresh=not s.holds_array(sort))
        case "borrow":
            raise RefusalError("it keeps or returns a `&mut` reference")
        case "range":
            raise RefusalError("a range can be translated only in a `for`")
    raise RefusalError(node.text if node.op == "refused" else "a value is missing")


def _old(scope: Scope, node: Expr, expected: Sort | None) -> Typed:
    if not scope.entry:
        raise RefusalError("`old` is used outside a contract")
    # A bound variable may hide a parameter.
    changed = [name for name, after in scope.exit.items() if name in scope.entry and scope.locals[name] is after]
    with scope.nested({name: scope.entry[name] for name in changed}):
        value = scope.typed(node.args[0], expected, as_claim=True)
    # The old array is the same array: its items are read in the heap as it is now.
    return scope.typed(node.args[0]) if s.carrier(value.sort).is_array else value


def _expecting(value: Typed, expected: Sort | None) -> Typed:
    """What is still open of its type is taken from where it is used."""
    if expected and any(part.name == "?" for part in s.parts(value.sort)) and s.resolved(value.sort).name != "?":
        s.flow(value.sort, expected, may_widen=False)
    return value


def _library(scope: Scope, node: Expr) -> Typed:
    whole = scope.typed(node.args[0])
    if node.text == "index" and isinstance(s.carrier(whole.sort).of, s.Data):
        return calls.member(scope, whole, "spec_index", node.args[1:], node)
    return library.apply(scope, node, node.text, [whole, *node.args[1:]])


def _display(scope: Scope, node: Expr, expected: Sort | None) -> Typed:
    is_map = node.text.endswith("map")
    sort = Sort(node.text, tuple(scope.unknown(node, letter) for letter in "KV"[: 1 + is_map]))
    wanted = s.carrier(expected) if expected and s.carrier(expected).name == node.text else None
    sort = wanted if wanted and expected and s.is_stated(expected) else sort
    item = Sort("tuple", sort.args) if is_map else sort.args[0]
    values = [scope.typed(arg, item if wanted else None) for arg in node.args]
    for value in values:
        s.flow(value.sort, item)
    _expecting(Typed(ir.WILDCARD, sort), wanted)
    terms = [coerced(scope, element, item) for element in values]
    listed = ir.Bracketed("[]", tuple(reversed(terms) if is_map else terms))  # of two with one key, the later stands
    if node.text in ("iset", "imap"):
        finite = Typed(listed, Sort("map" if is_map else "seq", sort.args))
        return library.apply(scope, node, "to_imap" if is_map else "to_iset", [finite])
    return Typed(listed, sort)


def _unary(scope: Scope, node: Expr, expected: Sort | None) -> Typed:
    value = scope.typed(node.args[0], expected, as_claim=True)
    if isinstance(value.term, ir.Match | ir.Let | ir.If) and value.sort == s.BOOL:
        value = scope.claim(node.args[0])
    if node.text == "-":
        return numbers.negative(scope, value)
    if s.is_number(value.sort):
        sort = _with_width(scope, node, value, expected).sort
        if scope.is_final and not s.machine(sort):
            raise RefusalError(f"`!` is used on a `{sort}`, which has no width")
        return Typed(ir.Prefix("~~~", scope.anchored(value.term, sort)), sort)
    if s.resolved(value.sort).name == "?" and scope.world.names.is_rust and expected != s.BOOL:
        raise s.UnresolvedError
    s.flow(value.sort, s.BOOL)
    is_plain = isinstance(value.term, ir.Prefix) and not value.is_prop
    return proposition(ir.Prefix("¬", value.term) if is_plain else ir.negated(value.term), value)


def _with_width(scope: Scope, node: Expr, value: Typed, expected: Sort | None) -> Typed:
    """A literal whose bits are moved or flipped has the type of what it is used with."""
    if s.resolved(value.sort) != s.LITERAL:
        return value
    return Typed(value.term, expected if expected and s.machine(expected) else scope.unknown(node, "width"))


def _binary(scope: Scope, node: Expr, expected: Sort | None) -> Typed:
    operator = node.text
    if operator in _CONNECTIVES:
        left, right = map(scope.claim, node.args)
        return proposition(_connected(_CONNECTIVES[operator], left.term, right.term), left, right)
    is_test = operator in numbers.COMPARISONS or operator == "!!"
    left = scope.typed(node.args[0], None if is_test else _shape(expected), as_claim=is_test)
    right = scope.typed(
        node.args[1],
        None if operator in ("<<", ">>") else _shape(left.sort) or (None if is_test else _shape(expected)),
        as_claim=is_test,
    )
    if operator in ("<<", ">>"):
        return numbers.shifted(scope, operator, _with_width(scope, node, left, expected), right)
    kinds = [s.carrier(side.sort) for side in (left, right)]
    if any(s.is_number(kind) or kind == s.CHAR for kind in kinds):
        if is_test:
            return numbers.compared(scope, operator, left, right)
        return numbers.calculated(scope, operator, left, right, expected)
    for one, other in ((left, right), (right, left)):
        if s.resolved(one.sort).name == "?" != s.resolved(other.sort).name:
            s.flow(one.sort, s.unconstrained(other.sort))
    if kinds[0].name == kinds[1].name == "?":
        for side in (left, right):
            if operator not in ("==", "!=") and isinstance(cell := s.resolved(side.sort).of, s.Cell):
                cell.hint = cell.hint or s.INT
        raise s.UnresolvedError
    if operator in ("==", "!="):
        same = _equal(scope, node, left, right)
        return same if operator == "==" else proposition(ir.negated(same.term), same)
    if operator in (">", ">="):
        operator, left, right = operator.replace(">", "<"), right, left
    return library.apply(scope, node, operator, [left, right])


def _connected(operator: str, left: ir.Term, right: ir.Term) -> ir.Term:
    if operator in ("∧", "∨") and isinstance(left, ir.Infix) and left.operator == operator:
        return ir.Infix(operator, left.left, _connected(operator, left.right, right))
    return ir.Infix(operator, left, right)


def _shape(sort: Sort | None) -> Sort | None:
    """What one operand's type says of the other's. Of a number, nothing: it may be wider."""
    return sort if sort and (s.machine(sort) or ("", 0))[0] == "bv" else None


def _are_two_parameters(scope: Scope, node: Expr) -> bool:
    names = {side.text for side in node.args if side.op == "name" and side.text in scope.entry}
    return len(names) == 2 and all(scope.locals[name] in (scope.entry[name], scope.exit.get(name)) for name in names)


def _equal(scope: Scope, node: Expr, left: Typed, right: Typed) -> Typed:
    if s.carrier(left.sort) == s.BOOL and (left.is_prop or right.is_prop):
        return proposition(ir.Infix("↔", as_prop(left), as_prop(right)), left, right)
    if s.carrier(left.sort).is_array and _are_two_parameters(scope, node):
        return proposition(ir.FALSE)  # each list is a value of its own
    if s.carrier(left.sort).name in (*s.FINITE, "iset"):
        return library.apply(scope, node, "==", [left, right])
    for one, other in ((left, right), (right, left)):
        # Whether a list is empty can be computed, even where its items cannot be compared.
        is_open = not s.has_equality(one.sort) or (scope.wants_bool and s.variables_in(one.sort))
        if other.term == ir.Bracketed("[]", ()) and is_open:
            s.flow(one.sort, other.sort)
            return proposition(ir.Infix("=", ir.idiom("$0.length", scope.anchored(one.term, one.sort)), ir.Number(0)))
    sort = scope.unknown(node, "both")
    for side in (left, right):
        s.flow(side.sort, sort)
    first, second = (coerced(scope, operand, sort) for operand in (left, right))
    scope.need(EQUALITY, sort)
    calls.require_derived(scope, sort, "eq")
    return Typed(
        ir.Infix(
            "=",
            first if ir.is_anchored(second) and not isinstance(second, ir.Lambda) else scope.anchored(first, sort),
            second,
        ),
        s.BOOL,
        True,
        s.has_equality(sort),
    )
