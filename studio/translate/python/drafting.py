"""Draft the chosen items of a Python source: choose each one's types, and have Lean accept the result."""

import ast
import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from studio.sources.declarations import ItemKind, SourceItem
from studio.translate import ir
from studio.translate.drafts import Drafts
from studio.translate.printer import Printer
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.committing import Committer, RejectedError
from studio.translate.python.fields import learn_field
from studio.translate.python.frame import Callee
from studio.translate.python.inside.wire import GLOBAL
from studio.translate.python.meanings import Meaning
from studio.translate.python.observing import Observer
from studio.translate.python.probing import Types
from studio.translate.python.routines import Routine, chosen_routine
from studio.translate.python.signatures import Signatures
from studio.translate.python.skeletons import lone_obstacles, skeleton_types
from studio.translate.python.types import Ty
from studio.translate.python.variables import defaults_of
from studio.translate.python.variants import Unit, Variants, wanted_name
from studio.translate.quoting import doc_summary, lean_word
from studio.translate.refusal import RefusalError, SupersededError

_TABLE_ROWS = 120  # Lean reads a longer list too deeply
_MOST_ROUNDS = 12


class PythonDrafter:
    def __init__(self, drafts: Drafts, observer: Observer, wanted: Sequence[SourceItem]) -> None:
        self.observer, self._drafts, self._compiler = observer, drafts, drafts.compiler
        self.signatures = Signatures(observer, drafts.corrections)
        self.variants = Variants(self.signatures, drafts.compiler.job, self._chosen_callee)
        self.committer = Committer(drafts, self.variants, self._is_chosen)
        self._wanted = [item for item in wanted if item.kind is ItemKind.FUNCTION]
        self._choices: dict[tuple[SourceItem, Hashable], Callee | RefusalError] = {}
        self._choosing: set[SourceItem] = set()
        self._rehearsed: set[str] = set()
        self._needed: set[str] = set()  # by the drafts that were rehearsed
        self._chosen_keys: dict[SourceItem, Hashable] = {}
        self._done: dict[SourceItem, Callee] = {}
        self._compiler.prelude.generate = self._table

    def draft(self, item: SourceItem) -> None:
        self._drafts.once(item, partial(self._function if item.kind is ItemKind.FUNCTION else self._other, item))

    def _other(self, item: SourceItem) -> None:
        meaning = self.observer.meaning_of(item)
        if meaning.kind == "class" and (layout := self.signatures.record(meaning).layout):
            self._rehearse([item.file])
            self.committer.commit(layout.placeholder, item)
        elif meaning.kind == "value" and isinstance(term := self.variants.constant(meaning, item).term, ir.Const):
            self._chosen_keys[item] = item
            self.committer.commit(term.name, item)
        else:
            raise RefusalError("it is neither a class nor a plain value once its module is loaded")

    def routine(self, item: SourceItem, *, to_call: bool = False) -> tuple[Routine, Meaning | None]:
        """With the class of a method. One that is inherited is drafted for the subclass, if one alone is chosen."""
        routine, owner = chosen_routine(self.observer, item, to_call=to_call)
        if owner is None or routine.makes or routine.meaning.binding:
            return routine, owner
        owners = {it: self.observer.owner_of(it) for it in self._wanted if it.file == item.file}
        classes = {self.observer.meaning_of(it) for it in owners.values() if it} - {owner}
        heirs = [it for it in classes if self.observer.member(it, routine.meaning.path[-1]) == routine.meaning]
        is_made = any(
            it.short_name == "__init__" and its == owners[item] for it, its in owners.items() if item in owners
        )
        if routine.meaning.path[-1][0] == "@":
            return routine, self._concrete(owner, routine)
        return routine, heirs[0] if len(heirs) == 1 and not is_made else self._concrete(owner, routine)

    def _concrete(self, owner: Meaning, method: Routine) -> Meaning:
        """For a class that is only meant as a base, the first subclass that has the method from it."""
        name = method.meaning.path[len(owner.path)]
        is_base = re.search("^_|Base|Abstract|Mixin", owner.short_name) or "ABC" in owner.lineage
        items = self.observer.catalogue.in_file.get(owner.file, ()) if is_base else ()
        for heir in (self.observer.meaning_of(item) for item in items if item.kind is ItemKind.TYPE):
            is_heir = owner.short_name in heir.lineage[1:] and not heir.short_name.startswith("_")
            is_heir = is_heir and self.observer.member(heir, name) == self.observer.member(owner, name)
            if is_heir and self.signatures.population.of(self.signatures.record(heir)):
                return heir
        return owner

    def _function(self, item: SourceItem) -> None:
        try:
            self._settle(item)
        except SupersededError:
            raise
        except RefusalError as refusal:
            helpers = [] if _only_forwards(self.observer.node_of(item)) else lone_obstacles(refusal)[:2]
            if not any(self._is_drafted_around(item, *helper) for helper in helpers):
                with suppress(RefusalError, RejectedError):
                    self._write_skeleton(item, refusal)
                raise

    def _is_drafted_around(self, item: SourceItem, helper: Routine, obstacle: RefusalError) -> bool:
        if helper.item is None or helper.outer or helper.makes or helper.item == item:
            return False
        if helper.item in self._wanted:  # it gets a skeleton of its own
            with suppress(RefusalError):
                self.draft(helper.item)
        else:
            self.variants.left_open = {helper: obstacle}
        try:
            self._settle(item)
        except RefusalError:
            return False
        finally:
            self.variants.left_open = {}
        return True

    def _write_skeleton(self, item: SourceItem, refusal: RefusalError) -> None:
        routine, owner = self.routine(item, to_call=True)
        self._compiler.name_of(item, lean_word(wanted_name(routine)))
        types = with_class(routine, owner, skeleton_types(self.signatures, routine, owner))
        self._rehearse_classes_of(self.variants.skeleton(routine, types, refusal), item)
        callee = self.variants.skeleton(routine, types, refusal)
        self._leave_to_curator([*callee.parameters.values(), callee.result])
        self._chosen_keys[item] = self.variants.units[callee.name].key
        self._commit(item, callee)

    def _leave_to_curator(self, types: Sequence[Ty]) -> None:
        """A structure that lacks some fields, and that no draft uses, would only mislead."""
        for type_ in (part for whole in types for part in t.parts_of(whole)):
            layout, causes = type_.layout, t.left_out_of(type_)
            if layout and causes and not layout.is_frozen and layout.placeholder not in self._needed:
                layout.known, layout.left_out = {}, dict.fromkeys(layout.known, causes[0]) | layout.left_out

    def _settle(self, item: SourceItem) -> None:
        for _ in range(_MOST_ROUNDS):
            self.variants.start_afresh()
            self._choices = {}
            callee, stamp = self._choice(item), self.variants.stamp
            self._rehearse_classes_of(callee, item)
            if stamp == self.variants.stamp:
                with suppress(RejectedError):
                    self._commit(item, callee)
                    return
        raise RefusalError("the types of its class's fields do not settle")

    def _rehearse_classes_of(self, callee: Callee, item: SourceItem) -> None:
        needs = self.committer.needs(callee.name)
        layouts = [it for name, it in self.committer.layouts().items() if name in needs and not it.is_frozen]
        if layouts:
            self._rehearse([item.file, *(layout.meaning.file for layout in layouts)])

    def _rehearse(self, files: Sequence[str]) -> None:
        """Lean gets a structure once, so first let all that is chosen show what its fields must hold."""
        items = [it for it in self._wanted if it.file in files and it.file not in self._rehearsed]
        self._rehearsed.update(files)
        left_open, self.variants.left_open = self.variants.left_open, {}
        for item in (it for it in items if it not in self._done):
            self.variants.allow_more()
            with suppress(RefusalError):
                self._needed.update(self.committer.needs(self._choice(item).name))
        self.variants.left_open = left_open
        for type_ in list(self.signatures.records.values()) if files else ():
            for name, own in list(type_.layout.known.items()) if type_.layout else ():
                learn_field(type_, name, t.widened(own, t.INT))

    def _commit(self, item: SourceItem, callee: Callee) -> None:
        units = self.variants.units
        for needed in (units[name].item for name in self.committer.needs(callee.name)[:-1] if name in units):
            if needed and needed != item and needed in self._wanted and not self._drafts.is_open(needed):
                with suppress(RefusalError):
                    self.draft(needed)
        routine, _ = self.routine(item, to_call=True)
        taken = {name: type_ for name, type_ in callee.parameters.items() if not t.is_erased(type_)}
        left = [name for name in defaults_of(routine.node.args) if name not in taken]
        assumed = sorted(callee.assumed) + [f"`{name}` is left at its default" for name in left]
        note = f" It is assumed that {'; '.join(assumed)}." if assumed else ""
        self.committer.commit(callee.name, item, doc_summary(item.doc, 600 - len(note)) + note)
        self._done[item] = callee
        self.note(item, callee, assumed)
        keys, waits_for = self.observer.catalogue.keys, []
        for unit in (units[name] for name in self.committer.needs(callee.name) if name in units):
            if unit.obstacle and unit.item:
                self._drafts.note_skeleton(unit.item, unit.obstacle)
                waits_for += [keys[unit.item]] if unit.item != item else []
        self._drafts.note(item, waits_for=tuple(waits_for))

    def note(self, item: SourceItem, callee: Callee, assumed: Sequence[str] = ()) -> None:
        taken = {name: type_ for name, type_ in callee.parameters.items() if not t.is_erased(type_)}
        types = ", ".join(str(t.widened(type_, t.INT)) for type_ in taken.values())
        self._drafts.note(
            item,
            drafted_types=f"({types}) -> {t.widened(callee.result, t.INT)}",
            parameters=tuple(GLOBAL + name if name in callee.globals else name for name in taken),
            changed_arguments=tuple(at for at, name in enumerate(taken) if name in callee.changed),
            assumed=tuple(assumed),
        )

    def _is_chosen(self, unit: Unit) -> bool:
        return unit.item is not None and self._chosen_keys.get(unit.item, unit.item) == unit.key

    def _chosen_callee(self, routine: Routine) -> Callee | None:
        item = routine.item
        if item and (link := self._drafts.link_of(item)) and not link.is_wanted:
            raise RefusalError(f"it needs `{item.name}`, which the curator dropped")
        if item in self._wanted and item not in self._choosing and not routine.outer and item:
            with suppress(RefusalError):
                return self._choice(item) if self.routine(item)[0] == routine else None
        return None

    def _choice(self, item: SourceItem) -> Callee:
        """The draft at the first types that give one."""
        key = (item, self.variants.stamp)
        found = self._done.get(item) or self._choices.get(key)
        if found is None:
            self._choosing.add(item)
            try:
                with self.variants.apart():
                    found = self._first_drafted(item)
                self._chosen_keys[item] = self.variants.units[found.name].key
            except RefusalError as error:
                found = error
            finally:
                self._choosing.remove(item)
            self._choices[item, self.variants.stamp] = found
        if isinstance(found, RefusalError):
            raise found
        return found

    def _first_drafted(self, item: SourceItem) -> Callee:
        routine, owner = self.routine(item)
        self._compiler.name_of(item, lean_word(wanted_name(routine)))
        refusals = []
        for types in self.signatures.candidates(routine, owner):
            try:
                with self._undone_if_refused():
                    return self._standing_alone(routine, with_class(routine, owner, types))
            except RefusalError as error:
                refusals.append(error)
        raise refusals[0]

    def _standing_alone(self, routine: Routine, types: Types) -> Callee:
        for _ in range(_MOST_ROUNDS):
            stamp = self.variants.stamp
            try:
                callee = self.variants.variant(routine, types)
            except RefusalError:
                if stamp == self.variants.stamp:
                    raise
            if stamp == self.variants.stamp:
                break
        else:
            raise RefusalError("the types of its class's fields do not settle")
        if callee.spoils:
            raise RefusalError(f"an object in the argument `{min(callee.spoils)}` is changed by another name")
        if callee.result == t.NEVER:
            raise RefusalError("it never returns", routine.node.lineno)
        if any(part.flavour == t.UNORDERED for type_ in callee.outputs for part in t.parts_of(type_)):
            raise RefusalError("it depends on the order of a set, which Python leaves open")
        if t.TRUTH in t.parts_of(callee.result):
            raise RefusalError(t.MIXED_TRUTH)
        if callee.result.kind == "static":
            raise RefusalError("it returns a function or a class")
        return callee

    @contextmanager
    def _undone_if_refused(self) -> Iterator[None]:
        marks = {layout: len(layout.changes) for layout in self.committer.layouts().values()}
        try:
            yield
        except RefusalError:
            for layout in self.committer.layouts().values():
                layout.undo(marks.get(layout, 0))
            raise

    def _table(self, name: str) -> str:
        rows = self.observer.interpreter.ask("table", name=name.rpartition(".")[2])
        row = t.tuple_of([t.INT, t.INT] if len(rows[0]) == 2 else [t.INT, t.INT, t.INT, t.list_of(t.INT)])
        chunks = [v.literal(rows[at : at + _TABLE_ROWS], t.list_of(row)) for at in range(0, len(rows), _TABLE_ROWS)]
        parts = [ir.NAT, ir.NAT] if len(rows[0]) == 2 else [ir.NAT, ir.NAT, ir.NAT, ir.list_of(ir.INT)]
        body = ir.applied("List.flatten", ir.Bracketed("[]", tuple(chunks))) if len(chunks) > 1 else chunks[0]
        doc = "What the source's Python says of the characters past ASCII."
        return Printer().declaration(ir.Def(name, (), ir.list_of(ir.product(parts)), body, doc))


def _only_forwards(function: ast.stmt | None) -> bool:
    """To draft it around a skeleton would only move the curator's work to another name."""
    return isinstance(function, ast.FunctionDef) and len(function.body) - bool(ast.get_docstring(function)) < 2


def with_class(routine: Routine, owner: Meaning | None, types: Types) -> Types:
    """A class method is given its class."""
    if owner and (routine.meaning.binding == "class" or routine.node.name == "__new__"):
        return {routine.node.args.args[0].arg: t.static(owner), **types}
    return types
