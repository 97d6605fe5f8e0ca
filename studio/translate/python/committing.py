"""Give Lean what a draft needs, each part under its real name and after its own needs."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from studio.sources.declarations import SourceItem
from studio.task.links import Role
from studio.task.source_text import unused_name
from studio.translate import ir
from studio.translate.drafts import Drafts
from studio.translate.flow import names_in
from studio.translate.python import types as t
from studio.translate.python.types import Layout
from studio.translate.python.variants import Unit, Variants
from studio.translate.quoting import lean_word
from studio.translate.refusal import RefusalError

_PLACEHOLDER = re.compile("‹.*›")


class RejectedError(Exception):
    """Lean did not accept some part, and the variants now know it. Another draft may do."""


class Committer:
    def __init__(self, drafts: Drafts, variants: Variants, is_chosen: Callable[[Unit], bool]) -> None:
        self._drafts, self._compiler, self._variants, self._is_chosen = drafts, drafts.compiler, variants, is_chosen
        self._names: dict[tuple[Hashable, str], str] = {}
        self._committed: set[Hashable] = set()
        self._named_items: set[SourceItem] = set()

    def layouts(self) -> dict[str, Layout]:
        return {it.layout.placeholder: it.layout for it in self._variants.signatures.records.values() if it.layout}

    def needs(self, placeholder: str) -> list[str]:
        """All the functions, constants and classes that it rests on, each after its own needs, and then itself."""
        found: dict[str, None] = {}
        seen, layouts = set(), self.layouts()

        def visit(name: str) -> None:
            seen.add(name)
            declared = (self._structure(layouts[name]),) if name in layouts else self._variants.units[name].versions[0]
            words = sorted(word for part in declared for word in ir.mentioned(part))
            for match in filter(None, map(_PLACEHOLDER.match, words)):
                if match[0] not in seen:
                    visit(match[0])
            found[name] = None

        visit(placeholder)
        return list(found)

    def commit(self, placeholder: str, user: SourceItem, doc: str | None = None) -> str:
        """Its name. What has no item of its own is counted with `user`."""
        layouts, unit = self.layouts(), self._variants.units.get(placeholder)
        if unit and unit.key in self._committed and self._is_chosen(unit) and unit.item not in self._named_items:
            # Another draft had it as a helper, before it was chosen at these types.
            self._committed.remove(unit.key)
            self._names = {key: name for key, name in self._names.items() if key[0] != unit.key}
        for name in self.needs(placeholder):
            if name in layouts:
                self._commit_class(layouts[name], user)
            elif self._variants.units[name].key not in self._committed:
                self._commit_unit(name, user, doc if name == placeholder else None)
        return self._real(placeholder)

    def _real(self, name: str) -> str:
        """Of a placeholder, which may have a suffix such as `Loop`."""
        if not (match := _PLACEHOLDER.match(name)):
            return name
        unit, suffix = self._variants.units.get(match[0]), name[match.end() :]
        key = (unit.key if unit else match[0], suffix)
        if suffix == "Again":
            return lean_word(unit.wanted_name if unit else "caller") + suffix
        if key not in self._names:
            self._names[key] = (
                self._compiler.fresh_name(self._real(match[0]) + suffix) if suffix else self._new_name(name)
            )
        return self._names[key]

    def _new_name(self, placeholder: str) -> str:
        if layout := self.layouts().get(placeholder):
            item, wanted = (
                self._variants.observer.item_of(layout.meaning),
                lean_word(layout.meaning.short_name, capital=True),
            )
        else:
            unit = self._variants.units[placeholder]
            item, wanted = unit.item, lean_word(unit.wanted_name)
            link = self._drafts.link_of(item) if item else None
            item = item if self._is_chosen(unit) or not (link and link.is_wanted) else None
        if item is None or item in self._named_items:
            return self._compiler.fresh_name(wanted + "Inner" * self._compiler.is_taken(wanted))
        self._named_items.add(item)
        return self._compiler.name_of(item, wanted)

    def _renamed(self, declared: ir.Declared) -> ir.Declared:
        used = {self._real(name) for name in ir.mentioned(declared) | {declared.name} if _PLACEHOLDER.match(name)}
        own = names_in(declared) | {node.name for node in ir.nodes(declared) if isinstance(node, ir.Binder)}
        local: dict[str, str] = {}
        # No variable may hide a declaration.
        for name in sorted(it for it in own if (it in used and isinstance(declared, ir.Def)) or _PLACEHOLDER.match(it)):
            local[name] = unused_name(self._real(name) + "'" * (name in used), {*own, *used, *local.values()})

        def rename(node: ir.Node) -> ir.Node:
            match node:
                case ir.Const() | ir.LeanType() | ir.Def() | ir.Inductive():
                    return replace(node, name=self._real(node.name))
                case ir.Name(text) if text in local:
                    return ir.Name(local[text])
                case ir.Binder(name) if name in local:
                    return replace(node, name=local[name])
            return node

        return ir.rewritten(declared, rename)

    def _commit_unit(self, placeholder: str, user: SourceItem, doc: str | None) -> None:
        unit, refusal = self._variants.units[placeholder], RefusalError("it cannot be drafted")
        role = self._drafts.role_of(unit.item) if unit.item and self._is_chosen(unit) else Role.HELPER
        doc = doc if doc is not None else unit.item.doc if unit.item else ""
        for *helpers, whole in unit.versions:
            version: Sequence[ir.Declared] = [*helpers, replace(whole, doc=doc)]
            try:
                self._compiler.add_all(list(map(self._renamed, version)), unit.item or user, role)
            except RefusalError as error:
                refusal = error
                continue
            self._committed.add(unit.key)
            self._variants.accept(placeholder)
            return
        if (
            unit.item in self._named_items
            and unit.item
            and self._real(placeholder) == self._compiler.name_of(unit.item, "")
        ):
            self._named_items.remove(unit.item)  # its name is free for the next attempt
            del self._names[unit.key, ""]
        self._variants.reject(placeholder, refusal)
        raise RejectedError

    def _structure(self, layout: Layout) -> ir.Inductive:
        fields = tuple(ir.Binder(layout.label(name), t.lean_type(type_)) for name, type_ in layout.fields.items())
        held = (part for type_ in layout.fields.values() for part in t.held_by(type_))
        is_recursive = any(part in [it for own in part.fields.values() for it in t.held_by(own)] for part in held)
        deriving = ("BEq" if is_recursive else "DecidableEq", "Inhabited", "Repr")
        is_ordered = layout.is_tuple and all(type_ in (t.INT, t.STR) for type_ in layout.fields.values())
        item = self._variants.observer.item_of(layout.meaning)
        constructors = (ir.Constructor("mk", fields),)
        return ir.Inductive(
            layout.placeholder, (), constructors, item.doc if item else "", deriving + ("Ord",) * is_ordered, True
        )

    def _commit_class(self, layout: Layout, user: SourceItem) -> None:
        if not layout.is_frozen:
            item = self._variants.observer.item_of(layout.meaning)
            self._compiler.add(self._renamed(self._structure(layout)), item or user, Role.HELPER)
            layout.is_frozen = True
            if item:
                self._drafts.note(item, drafted_types=", ".join(map(str, layout.fields.values())))
            if item and not layout.fields and layout.left_out:
                causes = dict.fromkeys(layout.left_out.values())
                self._drafts.note_skeleton(item, RefusalError("; ".join(causes), item.line))
