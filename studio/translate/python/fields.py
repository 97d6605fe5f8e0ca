"""The fields of a class: as the curator, its annotations and its objects give their types."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from studio.translate.python import types as t
from studio.translate.python.inside.wire import BASE, IDENTITY, Reference
from studio.translate.python.meanings import unmangled
from studio.translate.python.types import Layout, Ty
from studio.translate.refusal import RefusalError

if TYPE_CHECKING:
    from studio.translate.python.signatures import Signatures


def seed_fields(signatures: Signatures, layout: Layout) -> None:
    observer, class_ = signatures.observer, layout.meaning
    item = observer.item_of(class_)
    node = observer.node_of(item) if item else None
    objects = [dict(instance.fields) for instance in signatures.population.seen(signatures.record(class_))]
    declared = declared_fields(node) if isinstance(node, ast.ClassDef) else {}
    names = [name for name in next(iter(objects), declared) if not name.startswith(IDENTITY)]
    shared = observer.interpreter.ask("held_twice", file=class_.file, name=class_.name)
    layout.held_twice = {observer.meaning(file, *name.split(".")) for file, name in shared}
    equality = observer.member(class_, "__eq__")
    layout.is_plain = equality.name == "tuple.__eq__" or all(f"other.{name}" in equality.text for name in names or "?")
    for name, correction in zip(names, signatures.corrected(item, len(names)), strict=True):
        try:
            values = [it[name] for it in objects]
            if values and isinstance(values[0], Reference) and values.count(values[0]) == len(values):
                layout.fixed[name] = t.static(observer.meaning(*values[0].path))
                continue
            type_ = correction or signatures.chosen(class_.file, declared.get(name), values)
            _require_no_cycle(layout, type_)
            layout.known[name] = t.widened(type_)
        except RefusalError as error:
            layout.left_out[name] = error.reason


def _require_no_cycle(layout: Layout, type_: Ty) -> None:
    others = (part for part in t.parts_of(type_) if part.layout and part.layout is not layout)
    for other in others:
        if any(part.layout is layout for part in t.held_by(other)):
            raise RefusalError(f"a `{layout.meaning.name}` and a `{other}` hold each other")


def field_type(record: Ty, name: str) -> Ty | None:
    assert record.layout
    if not record.fields and record.layout.left_out.keys() == {"contents"}:
        raise RefusalError(f"a `{record}` links to itself, or is too large to be a Lean value")
    if name not in record.fields and name in record.layout.left_out:
        raise RefusalError(f"the field `{_shown(name)}` has no type in Lean: {record.layout.left_out[name]}")
    return record.fields.get(name) or record.layout.fixed.get(name)


def learn_field(record: Ty, name: str, given: Ty) -> Ty:
    """The field's type, once it can hold this too."""
    layout, old = record.layout, field_type(record, name)
    assert layout
    if t.TRUTH in t.parts_of(given):
        raise RefusalError(t.MIXED_TRUTH)
    if any(part.kind == "static" or part.flavour in (t.ITERATOR, t.UNORDERED) for part in t.parts_of(given)):
        raise RefusalError(f"the field `{_shown(name)}` is given a function, an iterator, or items in a set's order")
    if old and t.is_known(old) and t.fits(given, old):
        return old
    new = t.common([old or t.UNKNOWN, t.widened(given)])
    if new is None or (layout.is_frozen and new != old):
        raise RefusalError(f"the field `{_shown(name)}` holds `{old or 'nothing'}`, and is given a `{given}`")
    _require_no_cycle(layout, new)
    layout.changes += [(name, old, new)] if new != old else []
    layout.known[name] = new
    return new


def _shown(name: str) -> str:
    return "contents" if name == BASE else unmangled(name)


def declared_fields(node: ast.ClassDef) -> dict[str, ast.expr | None]:
    found: dict[str, ast.expr | None] = {}
    for member in node.body:
        if isinstance(member, ast.AnnAssign) and "ClassVar" not in ast.unparse(member.annotation):
            found[ast.unparse(member.target)] = member.annotation
        if isinstance(member, ast.FunctionDef) and member.name == "__init__" and member.args.args:
            this, parameters = member.args.args[0].arg, {arg.arg: arg.annotation for arg in member.args.args}
            for part in ast.walk(member):
                match part:
                    case ast.AnnAssign(ast.Attribute(ast.Name(name), field), annotation) if name == this:
                        found[field] = annotation
                    case ast.Assign([ast.Attribute(ast.Name(name), field)], ast.Name(value)) if name == this:
                        found[field] = found.get(field) or parameters.get(value)
                    case ast.Attribute(ast.Name(name), field, ast.Store()) if name == this:
                        found.setdefault(field, None)
    return found
