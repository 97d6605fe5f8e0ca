"""Comprehensions, and the calls that take a function."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from studio.translate import ir
from studio.translate.python import places, table
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.conditions import test_of
from studio.translate.python.frame import Frame, fallible
from studio.translate.python.iteration import Items, bound_pattern, items_of
from studio.translate.python.sharing import TWICE, objects_in
from studio.translate.python.simplifying import KEYED
from studio.translate.python.values import Value
from studio.translate.refusal import RefusalError

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


@dataclass(frozen=True)
class Closure:
    function: ir.Lambda
    result: Value
    raises: bool


def _closure(frame: Frame, target: ast.expr, items: Items, body: Callable[[], Value]) -> Closure:
    state, changes, outer = frame.state, len(frame.changes), set(frame.scope)
    with frame.nested() as steps:
        pattern = bound_pattern(frame, target, items)
        result = body()
    if outer.intersection(frame.changes[changes:]):
        frame.wish("loops")
        raise RefusalError("a comprehension changes a variable")
    frame.resume([state])
    block = (*steps, ir.Return(v.anchored(result)))
    raises = ir.raises(block)
    shares = frozenset(share for share in result.shares if share[0] in outer or share[0] == TWICE)
    function = ir.Lambda((pattern,), ir.action_term(block) if raises else ir.pure_term(block))
    return Closure(function, replace(result, shares=shares), raises)


def _through(items: Value, method: str, closure: Closure, type_: t.Ty) -> Value:
    term = ir.idiom(f"$0.{method}{'M' * closure.raises} $1", v.anchored(items), closure.function)
    term = ir.Lifted(ir.Ascribed(term, fallible(t.lean_type(type_)))) if closure.raises else term
    return v.built_from(term, type_, [closure.result])


def _all_of(tests: Sequence[ast.expr]) -> ast.expr:
    return tests[0] if len(tests) == 1 else ast.BoolOp(ast.And(), list(tests))


def collected(frame: Frame, loops: Sequence[ast.comprehension], element: ast.expr) -> Value:
    loop, *inner = loops
    items = items_of(frame, loop.iter, in_any_order=True)
    source, flavour = items.value, t.UNORDERED if items.is_unordered else ""
    if loop.ifs:
        keeps = _closure(frame, loop.target, items, lambda: v.boolean(test_of(frame, _all_of(loop.ifs)).term))
        source = replace(_through(source, "filter", keeps, source.type), shares=source.shares)
    if not inner and ast.unparse(element) == ast.unparse(loop.target):
        return v.built_from(source.term, source.type, [source], source.linear)

    def body() -> Value:
        if loop.ifs:
            with frame.nested():
                frame.facts = test_of(frame, _all_of(loop.ifs)).yes
        return collected(frame, inner, element) if inner else frame.value(element)

    closure = _closure(frame, loop.target, items, body)
    type_ = closure.result.type if inner else t.list_of(closure.result.type)
    result = _through(source, "flatMap" if inner else "map", closure, replace(type_, flavour=flavour or type_.flavour))
    is_same_each_time = isinstance(element, ast.Name) and element.id in frame.scope
    twice = {(TWICE, path) for path in objects_in(type_.item)} if is_same_each_time else set()
    return replace(result, linear=None if inner else source.linear, shares=result.shares | twice)


def comprehension(frame: Frame, node: Comprehension) -> Value:
    element = ast.Tuple([node.key, node.value], ast.Load()) if isinstance(node, ast.DictComp) else node.elt
    items = collected(frame, node.generators, element)
    if isinstance(node, ast.SetComp | ast.DictComp):
        if isinstance(node, ast.DictComp) and items.type.flavour == t.UNORDERED and _has_distinct_keys(node):
            return replace(items, type=t.Ty("dict", items.type.item.items, t.UNORDERED))
        return table.apply(frame, "set" if isinstance(node, ast.SetComp) else "dict", items)
    flavour = items.type.flavour or (t.ITERATOR if isinstance(node, ast.GeneratorExp) else "")
    is_lazy = isinstance(node, ast.GeneratorExp) and ir.has_effects(items.term)
    return replace(items, type=replace(items.type, flavour=flavour, is_lazy=is_lazy))


def _has_distinct_keys(node: ast.DictComp) -> bool:
    """Whether each key is a member of a set, or the key of another dict."""
    (loop, *others), key = node.generators, ast.unparse(node.key)
    is_of_items = isinstance(loop.target, ast.Tuple) and ast.unparse(loop.iter).endswith(".items()")
    return not others and key == ast.unparse(
        loop.target.elts[0] if is_of_items and isinstance(loop.target, ast.Tuple) else loop.target
    )


def quantified(frame: Frame, name: str, node: ast.expr) -> Value:
    """`any` and `all`, which stop at the first item that decides."""
    if not isinstance(node, ast.GeneratorExp):
        items = table.items(frame, frame.value(node), in_any_order=True)
        if items.type.is_lazy:
            raise RefusalError(table.LAZY)
        tests = {"bool": "id", "int": "(· ≠ 0)", "str": '(· ≠ "")', "list": "(· ≠ [])", "?": "(· ≠ 0)"}
        if items.type.item.kind not in tests:
            raise RefusalError(f"`{name}` on `{items.type}` cannot be translated yet")
        return Value(ir.idiom(f"$0.{name} {tests[items.type.item.kind]}", v.anchored(items)), t.BOOL)
    loop, *inner = node.generators
    claim = ast.Call(ast.Name(name, ast.Load()), [ast.GeneratorExp(node.elt, inner)], []) if inner else node.elt
    if loop.ifs and name == "all":
        claim = ast.BoolOp(ast.Or(), [ast.UnaryOp(ast.Not(), _all_of(loop.ifs)), claim])
    elif loop.ifs:
        claim = _all_of([*loop.ifs, claim])
    source = items_of(frame, loop.iter, in_any_order=True)
    if source.value.type.is_lazy:
        raise RefusalError(table.LAZY)
    return _through(
        source.value, name, _closure(frame, loop.target, source, lambda: v.boolean(test_of(frame, claim).term)), t.BOOL
    )


def ordered(frame: Frame, name: str, node: ast.expr, is_reversed: bool) -> Value:
    """`sorted`, `min` and `max`. The last two give an optional value."""
    closure, key = None, None
    match node:
        case ast.Call(ast.Name(marker), [ast.GeneratorExp(element, [loop])]) if marker == KEYED:
            source = items_of(frame, loop.iter)
            closure = _closure(frame, loop.target, source, lambda: frame.value(element))
            items, key = source.value, closure.function
        case _:
            items = table.items(frame, frame.value(node), in_any_order=True)
    if any(
        part.layout and not part.layout.is_tuple for part in t.parts_of(closure.result.type if closure else items.type)
    ):
        raise RefusalError("objects are put in order by their own `__lt__`")
    term: ir.Term = v.anchored(items)
    chooser: ir.Term = key or ir.Name("id")
    if closure and closure.raises:
        items = frame.kept(items, "items")
        keys = _through(items, "map", closure, t.list_of(closure.result.type))
        term, chooser = ir.idiom("$0.zip $1", keys.term, items.term), ir.Name("(·.1)")
    if name != "sorted":
        term = ir.applied(f"Py.{name}By", term, chooser)
    elif is_reversed:  # equal items keep their order
        term = ir.idiom("(Py.sortedBy $0.reverse $1).reverse", term, chooser)
    else:
        term = ir.applied("Py.sortedBy", term, chooser) if key else ir.applied("Py.sorted", term)
    term = ir.idiom("$0.map (·.2)", term) if closure and closure.raises else term
    if name == "sorted":
        return v.built_from(term, t.list_of(items.type.item), [items], items.linear)
    return v.at_path(term, t.Ty("optional", items.type.items), "", items.shares)


def folded(frame: Frame, node: ast.GeneratorExp) -> Value:
    first, second = node.generators
    assert isinstance(first.target, ast.Name)
    start, items, key, state = frame.value(first.iter), items_of(frame, second.iter), first.target.id, frame.state
    with frame.nested():
        type_ = places.learn(frame, key, Value(start.term, start.type))
        total = frame.name_for(key, may_shadow=False)
        closure = _closure(
            frame, second.target, items, lambda: v.coerced(result := frame.value(node.elt), t.join(type_, result.type))
        )
        places.learn(frame, key, closure.result)
    frame.resume([state])
    function = replace(closure.function, patterns=(total, *closure.function.patterns))
    term = ir.idiom(
        f"$0.foldl{'M' * closure.raises} $1 $2", v.anchored(items.value), function, v.anchored(v.coerced(start, type_))
    )
    return v.built_from(ir.Lifted(term) if closure.raises else term, type_, [start, items.value])
