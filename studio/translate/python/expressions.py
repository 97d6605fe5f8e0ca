"""Each kind of expression as a value."""

import ast
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from studio.translate import ir
from studio.translate.python import calls, formatting, members, names, patterns, places, table
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.arithmetic import operated
from studio.translate.python.comprehensions import comprehension
from studio.translate.python.conditions import choice, test_of, truth
from studio.translate.python.facts import Linear
from studio.translate.python.frame import Frame
from studio.translate.python.values import Value
from studio.translate.refusal import RefusalError


def evaluate(frame: Frame, node: ast.expr) -> Value:
    match node:
        case ast.Constant(value):
            return _constant(value)
        case ast.Name(key) if key in frame.function.variables:
            return places.read(frame, key)
        case ast.Name(name):
            return names.outer_value(frame, name)
        case ast.Attribute(whole, name):
            return members.attribute(frame, frame.value(whole), name)
        case ast.Lambda():
            return names.lambda_value(frame, node)
        case ast.UnaryOp(ast.Not()) | ast.Compare():
            return v.boolean(test_of(frame, node).term)
        case ast.UnaryOp(ast.USub(), operand):
            inner = frame.value(operand)
            if own := frame.special("__neg__", inner):
                return own
            inner = v.coerced(inner, t.INT)
            term = ir.Number(-inner.term.value) if isinstance(inner.term, ir.Number) else ir.Prefix("-", inner.term)
            return Value(term, t.INT, inner.linear and inner.linear * -1)
        case ast.UnaryOp(operator, operand):
            inner, method = frame.value(operand), "__invert__" if isinstance(operator, ast.Invert) else "__pos__"
            return frame.special(method, inner) or table.apply(frame, type(operator).__name__, inner)
        case ast.BinOp(ast.Constant(str(template)), ast.Mod(), operand):
            return formatting.joined_text(frame, formatting.percent_pieces(template, operand))
        case ast.BinOp(left, operation, right):
            return operated(frame, operation, *frame.values([left, right]))
        case ast.BoolOp():
            return _either(frame, node)
        case ast.IfExp(test, then, otherwise):
            return choice(frame, test_of(frame, test), lambda: frame.value(then), lambda: frame.value(otherwise))
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return _display(frame, node, items)
        case ast.Dict(keys, items) if None not in keys:
            pairs = _list(frame, [ast.Tuple([key, item]) for key, item in zip(keys, items, strict=True) if key])
            is_distinct = (
                len({ast.unparse(key) for key in keys if isinstance(key, ast.Constant)}) == len(keys) or len(keys) < 2
            )
            made = table.apply(frame, "dict", pairs)
            return replace(made, term=pairs.term) if is_distinct else made
        case ast.Subscript(whole, ast.Slice() as part):
            return _slice(frame, whole, part)
        case ast.Subscript():
            return _item(frame, node)
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
            return comprehension(frame, node)
        case ast.JoinedStr(pieces):
            return formatting.joined_text(frame, pieces)
        case ast.NamedExpr(target, inner_node):
            places.assign(frame, target, frame.value(inner_node))
            return places.read(frame, target.id)
        case ast.Call():
            return calls.call(frame, node)
    raise RefusalError(f"`{places.source_text(frame, node)[:40]}` cannot be translated yet")


def _constant(value: object) -> Value:
    match value:
        case None:
            return v.NONE
        case bool():
            return v.boolean(ir.TRUE if value else ir.FALSE)
        case int():
            return v.number(value)
        case str():
            return v.text(value)
        case bytes():
            return Value(v.literal(value, t.BYTES), t.BYTES, Linear((), len(value)))
    raise RefusalError(f"it uses a `{type(value).__name__}`")


def _either(frame: Frame, node: ast.BoolOp) -> Value:
    """`and` and `or` give one of their operands."""
    state, changes = frame.state, list(frame.changes)
    with frame.nested():
        types = []
        for operand in node.values:
            types.append(frame.value(operand).type)
            if types[-1] != t.BOOL and operand is node.values[-1]:
                break
            test = test_of(frame, operand)
            if test.term == (ir.FALSE if isinstance(node.op, ast.And) else ir.TRUE):
                break
            frame.facts = test.yes if isinstance(node.op, ast.And) else test.no
    frame.resume([state])
    frame.changes = changes
    is_mixed = {t.BOOL, t.TRUTH}.intersection(types) and t.common(types) in (None, t.TRUTH)
    if {*types} == {t.BOOL} or is_mixed:
        return replace(v.boolean(test_of(frame, node).term), type=t.TRUTH if is_mixed else t.BOOL)
    first = frame.value(node.values[0])
    first = first if first.path and not ir.has_effects(first.term) else frame.kept(first, "first")
    rest = node.values[1] if len(node.values) == 2 else ast.BoolOp(node.op, node.values[1:])
    if isinstance(node.op, ast.And):
        return choice(frame, truth(frame, first), lambda: frame.value(rest), lambda: first)
    if first.type.kind == "optional":
        own = replace(first, term=ir.idiom("$0.get!", first.term), type=first.type.item)
    else:
        own = first
    return choice(frame, truth(frame, first), lambda: own, lambda: frame.value(rest))


def _list(frame: Frame, nodes: Sequence[ast.expr]) -> Value:
    items = frame.values([node.value if isinstance(node, ast.Starred) else node for node in nodes])
    if any(isinstance(node, ast.Starred) for node in nodes):
        runs = [
            table.items(frame, item) if isinstance(node, ast.Starred) else v.listed([item])
            for node, item in zip(nodes, items, strict=True)
        ]
        return reduce(
            lambda left, right: operated(frame, ast.Add(), left, right), runs[1:], table.apply(frame, "list", runs[0])
        )
    return v.listed(items)


def _display(frame: Frame, node: ast.expr, nodes: Sequence[ast.expr]) -> Value:
    if isinstance(node, ast.Tuple) and len(nodes) > 1 and not any(isinstance(part, ast.Starred) for part in nodes):
        items = frame.values(nodes)
        if any(item.type.kind == "static" for item in items):
            raise RefusalError("a function or a class is put in a collection")
        return v.built_from(ir.tuple_of([item.term for item in items]), t.tuple_of(item.type for item in items), items)
    whole = _list(frame, nodes)
    if isinstance(node, ast.List):
        return whole
    return table.apply(frame, "set" if isinstance(node, ast.Set) else "tuple", whole)


def _item(frame: Frame, node: ast.Subscript) -> Value:
    whole, index = frame.values([node.value, node.slice])
    if own := frame.special("__getitem__", whole, index):
        return own
    whole = v.present(whole)
    if whole.type.names and (group := patterns.match_call(frame, whole, "group", [index])):
        return group
    count = len(whole.type.items)
    if whole.type.kind == "tuple" and isinstance(index.term, ir.Number) and -count <= index.term.value < count:
        at = index.term.value % count
        return v.at_path(ir.projection(v.anchored(whole), at, count), whole.type.items[at], "", whole.shares)
    if whole.type.flavour == t.ITERATOR:
        raise RefusalError("an iterator is indexed")
    item = table.apply(frame, "get", whole, places.from_end(frame, whole, index))
    if whole.type.flavour == "defaultdict" and not frame.is_changing(node):  # reading adds the key
        places.change(frame, node.value, table.apply(frame, "put", whole, index, item))
    key = index.path or (str(index.term.value) if isinstance(index.term, ir.Number) else "")
    return places.narrowed(
        frame, v.at_path(item.term, item.type, whole.path and key and f"{whole.path}[{key}]", item.shares)
    )


def _slice(frame: Frame, node: ast.expr, part: ast.Slice) -> Value:
    whole, start, stop, step = frame.values(
        [node, *(bound or ast.Constant(None) for bound in (part.lower, part.upper, part.step))]
    )
    whole = v.as_tuple(v.present(whole))
    if whole.type.kind == "tuple" and all(
        it.type == t.NONE or isinstance(it.term, ir.Number) for it in (start, stop, step)
    ):
        kept, count = frame.kept(whole, "whole"), len(whole.type.items)
        ats = range(count)[slice(*(getattr(bound.term, "value", None) for bound in (start, stop, step)))]
        if len(ats) > 1:
            term = ir.tuple_of([ir.projection(kept.term, at, count) for at in ats])
            return v.built_from(term, t.tuple_of(whole.type.items[at] for at in ats), [whole])
        whole = kept
    is_text = whole.type in (t.STR, t.CHAR)
    items = v.iterated(whole) if is_text else whole
    given = [bound.type != t.NONE for bound in (start, stop, step)]
    if given == [False, False, True] and step.term == ir.Number(-1):
        result = table.apply(frame, "mirror", items)
    elif given[2] or "optional" in (start.type.kind, stop.type.kind):
        result = table.apply(frame, "stride", items, start, stop, step if given[2] else v.number(1))
    elif any(given):
        name = "slice" if given[0] and given[1] else "drop" if given[0] else "take"
        result = table.apply(frame, name, items, *(bound for bound in (start, stop) if bound.type != t.NONE))
        low, high = start.linear if given[0] else Linear(), stop.linear if given[1] else items.linear
        high = items.linear + high if items.linear and high and not high.terms and high.constant < 0 else high
        if low and high and items.linear and all(map(frame.proves, (low, high - low, items.linear - high))):
            result = replace(result, linear=high - low)
    else:
        result = table.apply(frame, ".copy", items)
    return Value(ir.applied("String.ofList", result.term), t.STR, result.linear) if is_text else result
