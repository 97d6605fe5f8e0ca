"""The types of a function's parameters and a class's fields: the curator's, or else the annotations' and the tests'."""

import ast
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from studio.errors import InputError
from studio.sources.declarations import ItemKind, SourceItem
from studio.translate.python import types as t
from studio.translate.python.annotations import annotated_type, type_of
from studio.translate.python.inside.wire import Instance
from studio.translate.python.observing import Observer
from studio.translate.python.types import Ty
from studio.translate.python.variables import defaults_of, parameters_of
from studio.translate.refusal import RefusalError


def parse_correction(text: str) -> list[ast.expr]:
    """Such as `int, list[str]`: a type for each parameter or field, with `_` for one that is right already."""
    try:
        tree = ast.parse(f"({text.partition('->')[0].strip().removeprefix('(').removesuffix(')')},)", mode="eval").body
    except (SyntaxError, ValueError):
        tree = None
    if not isinstance(tree, ast.Tuple):
        raise InputError(f"`{text}` is not a list of types, such as `int, list[str]`")
    return tree.elts


def decorators_of(node: ast.FunctionDef | ast.ClassDef) -> set[str]:
    return {
        ast.unparse(decorator.func if isinstance(decorator, ast.Call) else decorator).rpartition(".")[2]
        for decorator in node.decorator_list
    }


class Signatures:
    def __init__(
        self, observer: Observer, corrections: Mapping[str, str], on_record: Callable[[SourceItem, Ty], Ty]
    ) -> None:
        """`on_record` gets the type of each class once, and may give it a Lean name."""
        self._observer, self._corrections, self._on_record = observer, corrections, on_record
        self._records: dict[SourceItem, Ty | RefusalError] = {}
        self._expanding: set[SourceItem] = set()

    def owner_of(self, item: SourceItem) -> SourceItem | None:
        owner = self._observer.item_named(item.file, item.name.rpartition(".")[0])
        return owner if owner and owner.kind is ItemKind.TYPE else None

    def annotated(self, file: str, node: ast.expr | None) -> Ty:
        return annotated_type(node, partial(self._named, file))

    def type_of(self, value: Any) -> Ty:
        return type_of(value, self._of_instance)

    def parameters(self, item: SourceItem, node: ast.FunctionDef, *, is_lenient: bool = False) -> dict[str, Ty]:
        """Those of a constructor leave out `self`. What nothing shows stays unknown; if lenient, so does a float."""
        given, owner = parameters_of(node.args), self.owner_of(item)
        found = {}
        if owner and given and "staticmethod" not in decorators_of(node):
            this = given.pop(0)
            found = {} if node.name == "__init__" else {this.arg: self.record(owner)}
        calls = [call for call in self._observer.calls_of(item) if call.returned]
        for parameter, correction in zip(given, self._corrected(item, len(given)), strict=True):
            name, annotation = parameter.arg, parameter.annotation
            if parameter is node.args.vararg:
                annotation = ast.parse(
                    f"tuple[{ast.unparse(annotation) if annotation else '_'}, ...]", mode="eval"
                ).body
            samples = [call.before[name] for call in calls if name in call.before]
            with suppress(ValueError, KeyError):
                samples.append(ast.literal_eval(defaults_of(node.args)[name]))
            found[name] = t.UNKNOWN
            with suppress(RefusalError) if is_lenient else nullcontext():
                found[name] = correction or self._chosen(item.file, annotation, samples)
            if not t.is_known(found[name]):  # a collection that starts empty
                found[name] = self._filled(found[name], [call.after[name] for call in calls if name in call.after])
        return found

    def observed(self, item: SourceItem, name: str, given: Ty) -> Ty:
        calls = self._observer.calls_of(item)
        return self._filled(
            given, [values[name] for call in calls for values in (call.before, call.after) if name in values]
        )

    def record(self, item: SourceItem) -> Ty:
        if item not in self._records:
            self._records[item] = RefusalError(f"a `{item.name}` holds another, so it is no simple record")
            try:
                self._records[item] = self._on_record(item, self._fields(item))
            except RefusalError as error:
                self._records[item] = RefusalError(error.reason)
        found = self._records[item]
        if isinstance(found, RefusalError):
            raise RefusalError(found.reason)
        return found

    def _corrected(self, item: SourceItem, count: int) -> list[Ty | None]:
        text = self._corrections.get(self._observer.catalogue.keys[item])
        written = parse_correction(text) if text else [ast.Name("_")] * count
        if len(written) != count:
            raise RefusalError(f"{len(written)} types are given for it, and it needs {count}", item.line)
        return [None if ast.unparse(hint) == "_" else self.annotated(item.file, hint) for hint in written]

    def _chosen(self, file: str, annotation: ast.expr | None, samples: Sequence[Any]) -> Ty:
        """An annotation stands unless no call fits it. Tests often pass wrong types on purpose."""
        stated, seen, refusal = self.annotated(file, annotation), [], None
        for sample in samples:
            try:
                seen.append(self.type_of(sample))
            except RefusalError as error:
                refusal = error
        fitting = [value for value in seen if _common([stated, value]) is not None]
        if t.is_known(stated) and (not seen or any(t.fits(value, stated) for value in seen)):
            return t.optional(stated) if t.NONE in seen else stated
        if refusal and not seen:
            raise refusal
        base, seen = (stated, fitting) if fitting and not stated.flavour else (t.UNKNOWN, seen)
        groups = [self._gathered(base, [first, *seen]) for first in dict.fromkeys(seen)] or [(0, stated)]
        return max(groups, key=lambda group: (t.is_known(group[1]), group[0]))[1]

    def _gathered(self, base: Ty, seen: Sequence[Ty]) -> tuple[int, Ty]:
        count = 0
        for value in seen:
            if (wider := _common([base, value])) is not None:
                base, count = wider, count + 1
        return count, base

    def _filled(self, given: Ty, samples: Sequence[Any]) -> Ty:
        for sample in samples:
            with suppress(RefusalError):
                given = t.join(given, self.type_of(sample))
        return given

    def _named(self, file: str, name: str) -> Ty:
        item = self._observer.item_named(file, name) or self._observer.item_meant(file, name)
        node = self._observer.node_of(item) if item else None
        if item and isinstance(node, ast.ClassDef):
            return t.UNKNOWN if any("Protocol" in ast.unparse(base) for base in node.bases) else self.record(item)
        if item and isinstance(node, ast.Assign | ast.AnnAssign) and item not in self._expanding:
            self._expanding.add(item)
            try:
                return self.annotated(item.file, node.value)
            finally:
                self._expanding.remove(item)
        return t.UNKNOWN

    def _of_instance(self, instance: Instance) -> Ty:
        item = self._observer.item_named(instance.file, instance.name)
        if item is None:
            raise RefusalError(f"the class `{instance.name}` is made at run time")
        return self.record(item)

    def _fields(self, item: SourceItem) -> Ty:
        node = self._observer.node_of(item)
        if not isinstance(node, ast.ClassDef) or any(
            not ast.unparse(base).startswith(("object", "Generic")) for base in node.bases
        ):
            raise RefusalError(f"`{item.name}` inherits, so it is no simple record")
        annotations = _declared_fields(node)
        methods = [other for other in self._observer.catalogue.in_file[item.file] if self.owner_of(other) == item]
        values = (
            value
            for method in methods
            for call in self._observer.calls_of(method)
            if call.returned
            for value in call.after.values()
        )
        objects = [dict(value.fields) for value in values if isinstance(value, Instance) and value.name == item.name]
        types = [
            correction
            or self._chosen(item.file, annotation, [instance[name] for instance in objects if name in instance])
            for (name, annotation), correction in zip(
                annotations.items(), self._corrected(item, len(annotations)), strict=True
            )
        ]
        if unknown := [name for name, type_ in zip(annotations, types, strict=True) if type_ == t.UNKNOWN]:
            raise RefusalError(f"nothing shows the type of `{item.name}.{unknown[0]}`; give the types of the class")
        key = self._observer.catalogue.keys[item]
        return Ty("record", tuple(t.widened(type_, t.INT) for type_ in types), key, tuple(annotations))


def _common(types: Sequence[Ty]) -> Ty | None:
    try:
        return t.joined(types)
    except RefusalError:
        return None


def _declared_fields(node: ast.ClassDef) -> dict[str, ast.expr | None]:
    found: dict[str, ast.expr | None] = {}
    for member in node.body:
        if isinstance(member, ast.AnnAssign) and "dataclass" in decorators_of(node):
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
