"""Draft a Python source's items, each after what it needs."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from studio.sources.declarations import ItemKind, SourceItem
from studio.task.links import Role
from studio.translate import ir
from studio.translate.drafts import Drafts
from studio.translate.printer import Printer
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.facts import Linear
from studio.translate.python.frame import Callee, PythonFunction
from studio.translate.python.functions import versions
from studio.translate.python.inside.wire import decode
from studio.translate.python.lifting import Inner, as_constructor, lift_inner_functions, shared_names
from studio.translate.python.observing import Observer
from studio.translate.python.raising import LINEAGES
from studio.translate.python.signatures import Signatures, decorators_of
from studio.translate.python.simplifying import simplified
from studio.translate.python.types import Ty
from studio.translate.python.values import Value
from studio.translate.python.variables import split_variables
from studio.translate.quoting import field_name, lean_word
from studio.translate.refusal import RefusalError

_HARMLESS_DECORATORS = {"staticmethod", "property", "cache", "lru_cache", "override", "final"}
_TABLE_ROWS = 120  # Lean reads a longer list too deeply


class PythonDrafter:
    def __init__(self, drafts: Drafts, observer: Observer) -> None:
        self.observer, self._drafts, self._compiler = observer, drafts, drafts.compiler
        self.signatures = Signatures(observer, drafts.corrections, self._record)
        self.lineages: dict[str, Sequence[str]] = dict(LINEAGES)
        self.callees: dict[SourceItem, Callee] = {}
        self._constants: dict[tuple[str, str], Value] = {}
        self._compiler.prelude.generate = self._table

    def draft(self, item: SourceItem) -> None:
        if item.kind is ItemKind.TYPE:
            self._drafts.once(item, lambda: self.signatures.record(item))
        elif item.kind is ItemKind.CONSTANT:
            self._drafts.once(item, lambda: self._constant(item.file, item.name, item))
        else:
            self.callee(item, {}, {})

    def callee(self, item: SourceItem, given: Mapping[str, Ty], inner: Mapping[str, Inner]) -> Callee:
        # A call may come before its arguments' types are known, so its failure is not the last word.
        return self._drafts.once(item, lambda: self._function(item, given, inner), attempt=tuple(given.values()))

    def constant(self, file: str, name: str) -> Value:
        if (file, name) not in self._constants:
            item = self.observer.item_named(file, name)
            item = item if item and item.kind is ItemKind.CONSTANT else None
            if item:
                made = self._drafts.once(item, lambda: self._constant(file, name, item))
            else:
                made = self._constant(file, name, None)
            self._constants[file, name] = made
        return self._constants[file, name]

    def loop_names(self, function: str) -> Iterator[str]:
        return self._compiler.loop_names(function)

    def _constant(self, file: str, name: str, item: SourceItem | None) -> Value:
        meaning = self.observer.meaning(file, name)
        if "value" not in meaning:
            cause = "is not defined here" if "missing" in meaning else "is used as a value"
            raise RefusalError("; ".join([f"`{name}` {cause}", *meaning.get("missing", ())]))
        if f"global {name}" in self.observer.catalogue.text(file):
            raise RefusalError(f"`{name}` is a global variable that changes")
        try:
            value = decode(meaning["value"])
        except TypeError:
            raise RefusalError(f"`{name}` has objects as keys") from None
        type_ = t.widened(self.signatures.type_of(value), t.INT)
        term = v.literal(value, type_)
        size = value if type_ == t.INT else len(value) if type_.kind in ("list", "str") else None
        if item:
            lean = self._compiler.name_of(item, lean_word(item.name))
            self._compiler.add(ir.Def(lean, (), t.lean_type(type_), term), item, self._drafts.role_of(item))
            term = ir.Const(lean)
        return Value(term, type_, None if size is None else Linear((), size))

    def _record(self, item: SourceItem, type_: Ty) -> Ty:
        name = self._compiler.name_of(item, lean_word(item.short_name, capital=True))
        fields = tuple(
            ir.Binder(field_name(field), t.lean_type(part))
            for field, part in zip(type_.fields, type_.items, strict=True)
        )
        deriving = ("DecidableEq", "Inhabited", "Repr")
        self._compiler.add(
            ir.Inductive(name, (), (ir.Constructor("mk", fields),), item.doc, deriving, True), item, Role.HELPER
        )
        self._drafts.note(item, drafted_types=", ".join(map(str, type_.items)))
        return replace(type_, lean_name=name)

    def _function(self, item: SourceItem, given: Mapping[str, Ty], outer: Mapping[str, Inner]) -> Callee:
        node = self.observer.node_of(item)
        if not isinstance(node, ast.FunctionDef):
            raise RefusalError("only plain functions are drafted")
        if decorators := decorators_of(node) - _HARMLESS_DECORATORS:
            raise RefusalError(f"the decorator `{min(decorators)}` may change what it does")
        if node.args.kwarg:
            raise RefusalError("it takes `**` arguments")
        owner = self.signatures.owner_of(item)
        is_inner = "." in item.name and owner is None
        if is_inner and node.name not in outer:
            raise RefusalError("it is inside another function, and is drafted with that one")
        parameters = {} if is_inner else self.signatures.parameters(item, node)
        for name, type_ in given.items():
            if is_inner or not t.is_known(parameters.get(name, t.INT)):
                seen = self.signatures.observed(item, name, t.widened(type_))
                parameters[name] = t.join(parameters.get(name, t.UNKNOWN), seen)
        made = self.signatures.record(owner) if owner and node.name == "__init__" else None
        function = _prepared(item, node, outer if is_inner else {}, made)
        ordered = {key: parameters.get(key, t.UNKNOWN) for key, var in function.variables.items() if var.is_parameter}
        wanted = f"make_{owner.short_name}" if owner and made else item.short_name
        return self._first_accepted(function, ordered, self._compiler.name_of(item, lean_word(wanted)))

    def _first_accepted(self, function: PythonFunction, parameters: Mapping[str, Ty], name: str) -> Callee:
        item, refusal = function.item, RefusalError("it cannot be drafted")
        for version in versions(self, function, parameters, name):
            try:
                self._compiler.add_all(version.definitions, item, self._drafts.role_of(item))
            except RefusalError as error:
                refusal = error
                continue
            callee = version.callee
            callee = replace(
                callee, parameters={key: t.widened(type_, t.INT) for key, type_ in callee.parameters.items()}
            )
            changed = [at for at, key in enumerate(callee.parameters) if key in callee.changed]
            types = ", ".join(str(type_) for type_ in callee.parameters.values())
            self._drafts.note(
                item, drafted_types=f"({types}) -> {t.widened(callee.result, t.INT)}", changed_arguments=tuple(changed)
            )
            self.callees[item] = callee
            return callee
        raise refusal

    def _table(self, name: str) -> str:
        rows = self.observer.interpreter.ask("table", name=name.rpartition(".")[2])
        row = t.tuple_of([t.INT, t.INT] if len(rows[0]) == 2 else [t.INT, t.INT, t.INT, t.list_of(t.INT)])
        chunks = [v.literal(rows[at : at + _TABLE_ROWS], t.list_of(row)) for at in range(0, len(rows), _TABLE_ROWS)]
        parts = [ir.NAT, ir.NAT] if len(rows[0]) == 2 else [ir.NAT, ir.NAT, ir.NAT, ir.list_of(ir.INT)]
        body = ir.applied("List.flatten", ir.Bracketed("[]", tuple(chunks))) if len(chunks) > 1 else chunks[0]
        doc = "What the source's Python says of the characters past ASCII."
        return Printer().declaration(ir.Def(name, (), ir.list_of(ir.product(parts)), body, doc))


def _prepared(item: SourceItem, node: ast.FunctionDef, outer: Mapping[str, Inner], made: Ty | None) -> PythonFunction:
    function = simplified(node)
    function.args.kwonlyargs += [ast.arg(name) for name in (outer[node.name].captured if outer else ())]
    inner = lift_inner_functions(function, outer)
    if made:
        as_constructor(function, made.fields)
    ast.fix_missing_locations(function)
    return PythonFunction(
        item, function, split_variables(function), inner, frozenset(shared_names(node) if outer else ()), made
    )
