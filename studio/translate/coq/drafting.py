"""Draft the items of a Coq source, each after what it needs."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from studio.sources.declarations import ItemKind, SourceItem
from studio.task.links import Role
from studio.translate import ir
from studio.translate.coq.context import FileFacts, read_facts
from studio.translate.coq.parser import CoqParser
from studio.translate.coq.terms import CoqParameter, Known, Terms, decided_type
from studio.translate.drafts import Drafts
from studio.translate.parsing import ABSENT, Expr
from studio.translate.quoting import field_name, lean_word
from studio.translate.refusal import RefusalError
from studio.translate.roles import usual_name

_DERIVING = (("DecidableEq", "Repr"), ())
_CONSTRUCTOR = re.compile(r"(?::=|\|)\s*([^\W\d][\w']*)|[{;]\s*([^\W\d][\w']*)\s*:")


class CoqDrafter:
    def __init__(self, drafts: Drafts) -> None:
        self._drafts, self._compiler, self._catalogue = drafts, drafts.compiler, drafts.catalogue
        self._facts: dict[str, FileFacts] = {}
        self.skeletons: dict[SourceItem, dict[str, Known]] = {}
        self._owners: dict[str, list[SourceItem]] = {}  # by each name that they declare
        for item in self._catalogue.keys:
            if not item.file.endswith(".v") or item.kind is ItemKind.LEMMA:
                continue
            members = _CONSTRUCTOR.findall(self._text(item)) if item.kind is ItemKind.TYPE else []
            for name in {
                item.short_name,
                *(one or other for one, other in members),
                *([f"Build_{item.short_name}"] if members else []),
            }:
                self._owners.setdefault(name, []).append(item)

    def draft(self, item: SourceItem) -> dict[str, Known]:
        """The names that it declares, in its draft or in its skeleton."""
        try:
            return self._drafts.once(item, lambda: _Declaring(self, self._drafts, item, self._text(item)).run())
        except RefusalError:
            if item not in self.skeletons:
                raise
            return self.skeletons[item]
        finally:
            self._drafts.note_waits(item)

    def _text(self, item: SourceItem) -> str:
        return self._catalogue.text(item.file)[slice(*item.span)]

    def facts(self, file: str) -> FileFacts:
        if file not in self._facts:
            self._facts[file] = read_facts(self._catalogue.text(file))
        return self._facts[file]

    def imported(self, file: str) -> list[str]:
        """The file, and then those that it requires, the nearest first."""
        found = [file]
        for item in found:
            words = {
                word
                for line in re.findall(r"\bRequire\b.*?\.\s", self._catalogue.text(item), re.DOTALL)
                for word in re.findall(r"\w+", line)
            }
            found += [
                other for other in self._catalogue.in_file if PurePosixPath(other).stem in words and other not in found
            ]
        return found

    def meaning(self, user: SourceItem, files: Sequence[str], written: str) -> Known | None:
        *qualifiers, name = written.split(".")
        found = [
            owner
            for owner in self._owners.get(name, ())
            if owner.file in files
            and (owner.file != user.file or owner.span < user.span)
            and (not qualifiers or qualifiers[-1] in (PurePosixPath(owner.file).stem, *owner.name.split(".")))
        ]
        nearest = min(found, key=lambda item: (files.index(item.file), -item.line), default=None)
        return self.draft(nearest).get(name) if nearest else None


class _Declaring:
    def __init__(self, drafter: CoqDrafter, drafts: Drafts, item: SourceItem, text: str) -> None:
        self._drafts, self._compiler, self._item = drafts, drafts.compiler, item
        self._skeletons = drafter.skeletons
        self._facts, files = drafter.facts(item.file), drafter.imported(item.file)
        self._context, self._parser = self._facts.contexts[item.span[0]], CoqParser(text, item.first_line)
        if self._context.problem:
            raise RefusalError(self._context.problem)
        own_symbols = {text for file in files for text in drafter.facts(file).notations if not text.isalnum()}
        if used := own_symbols.intersection(token.text for token in self._parser.tokens) - set("()[],;|"):
            raise RefusalError(f"the source gives `{min(used)}` a meaning of its own")
        has_z = any(re.search(r"\bZ(Arith|_scope)?\b", drafts.catalogue.text(path)) for path in files)
        meaning = partial(drafter.meaning, item, files)
        self._make_terms = partial(Terms, self._compiler, meaning, counts_in_z=self._context.counts_in_z, has_z=has_z)

    def run(self) -> dict[str, Known]:
        parser = self._parser
        keyword, name = parser.next(), parser.word()
        if name != self._item.short_name or self._is_mutual():
            raise RefusalError("definitions that are made together cannot be translated yet")
        binders = parser.binders(may_be_typed=False)
        stated = parser.term() if parser.take(":") else ABSENT
        if self._item.kind in (ItemKind.LEMMA, ItemKind.TEST):
            return self._statement(
                binders,
                stated,
                is_assumed=keyword == "Axiom" or "Admitted" in self._drafts.catalogue.excerpt(self._item),
            )
        if keyword not in ("Inductive", "Variant", "Record", "Structure", "Definition", "Fixpoint"):
            raise RefusalError(f"`{keyword}` cannot be translated yet")
        try:
            if not parser.take(":="):
                raise RefusalError("its body is a proof script")
            if self._item.kind is ItemKind.TYPE:
                return self._inductive(binders, stated, is_record=keyword in ("Record", "Structure"))
            return self._definition(binders, stated, self._ended(parser.term()))
        except RefusalError as refusal:
            if self._states_its_signature(binders, stated):
                with suppress(RefusalError):
                    self._skeletons[self._item] = self._definition(binders, stated, ABSENT)
                    self._drafts.skeletons[self._compiler.name_of(self._item, name)] = refusal
            raise

    def _states_its_signature(self, binders: Sequence[Expr], stated: Expr) -> bool:
        """In a section, only the body shows which of the variables are parameters."""
        is_value = self._item.kind is not ItemKind.TYPE and stated.text not in ("Type", "Set")
        is_typed = ABSENT not in (stated, *(binder.args[0] for binder in binders))
        return is_value and is_typed and not self._context.variables and not self._make_terms(()).is_claim(stated)

    def _is_mutual(self) -> bool:
        return sum(other.span == self._item.span for other in self._drafts.catalogue.in_file[self._item.file]) > 1

    def _ended(self, node: Expr) -> Expr:
        if self._parser.peek() != ".":
            raise self._parser.unexpected()
        return node

    def _closed(self, used: set[Expr]) -> list[Expr]:
        """These variables of the section, and those that their types mention."""
        found = set(used)
        for variable in reversed(self._context.variables):
            if variable in found:
                found |= {other for other in self._context.variables if other.text in variable.args[0].names}
        return [other for other in self._context.variables if other in found]

    def _statement(self, binders: Sequence[Expr], stated: Expr, *, is_assumed: bool) -> dict[str, Known]:
        """Every assumption of its sections about something in it is a premise, whether or not the proof needs it."""
        trial = self._make_terms(self._context.variables)
        trial.quantified("∀", binders, partial(trial.term, self._ended(stated)))
        used, count = self._closed(trial.used), -1
        names = {variable.text for variable in self._context.variables}
        while count != len(used):
            count, known = len(used), {variable.text for variable in used}
            about = (
                variable
                for variable in self._context.variables
                if variable.args[0].names & known
                or (trial.is_claim(variable.args[0]) and not variable.args[0].names & names)
            )
            used = self._closed({*used, *about})
        name = self._compiler.name_of(self._item, usual_name(self._item))

        def version(names_types: bool) -> list[ir.Def]:
            terms = self._make_terms(self._context.variables)
            terms.names_types = names_types
            body = terms.quantified("∀", [*used, *binders], partial(terms.term, stated))
            return [ir.Def(name, (), ir.PROP, body, self._item.doc)]

        self._compiler.add_first(map(version, (False, True)), self._item, self._drafts.role_of(self._item, Role.SPEC))
        self._drafts.note(self._item, statement=self._item.signature, is_assumed=is_assumed)
        return {}

    def _parameters(
        self,
        name: str,
        section: Sequence[Expr],
        own: Sequence[Expr],
        *,
        are_passed: bool = True,
        later: Sequence[Expr] = (),
    ) -> list[CoqParameter]:
        written, everything = self._facts.implicits.get(name), [*section, *own]
        found = []
        for at, binder in enumerate(everything):
            is_inferred = self._context.infers_implicits and any(
                binder.text in other.names for other in (*everything[at + 1 :], *later)
            )
            is_implicit = (
                (binder.op == "implicit" or is_inferred) if written is None else bool({binder.text, str(at)} & written)
            )
            decides = binder.args[0] is not ABSENT and decided_type(binder.args[0]) is not None
            is_type = binder.args[0].text in ("Type", "Set") or binder.args[0] is ABSENT
            is_hidden = decides or (is_implicit and is_type and self._item.kind is not ItemKind.TYPE)
            found.append(CoqParameter(binder, not is_implicit, are_passed and not is_hidden))
        return found

    def _binders(self, terms: Terms, parameters: Sequence[CoqParameter]) -> tuple[ir.Binder, ...]:
        made = [terms.of_section.get(parameter.binder) or terms.binder(parameter.binder) for parameter in parameters]
        made = [
            replace(binder, type=ir.SORT)
            if binder.type == ir.HOLE and len(binder.name) == 1 and binder.name.isupper()
            else binder
            for binder in made
        ]
        return tuple(
            binder if its.is_passed or not binder.name else replace(binder, brackets="{}")
            for binder, its in zip(made, parameters, strict=True)
        )

    def _definition(self, binders: Sequence[Expr], stated: Expr, body: Expr) -> dict[str, Known]:
        """Without a body, its skeleton."""
        short = self._item.short_name
        is_type = stated.text in ("Type", "Set") or (stated is ABSENT and self._is_type(body))
        name = self._compiler.name_of(self._item, lean_word(short, capital=is_type))
        section: list[Expr] = []
        for _ in range(2):  # the first pass finds which of the section's variables it uses
            terms = self._make_terms(self._context.variables)
            terms.names_types = any(binder.args[0] is ABSENT for binder in binders)
            known = Known(ir.Const(name), self._parameters(short, section, binders), "type" if is_type else "")
            if is_type:
                passed = [replace(parameter, is_passed=True) for parameter in known.parameters]
                known = replace(known, parameters=passed)
            terms.own[short] = _as_called_inside(known)
            typed = self._binders(terms, known.parameters)
            result = ir.SORT if is_type else ir.HOLE if stated is ABSENT else terms.type(stated)
            if body is ABSENT:
                value: ir.Term = ir.Name("sorry")
            else:
                value = ir.TypeTerm(terms.type(body)) if is_type else terms.term(body)
            section = self._closed(terms.used)
        made = ir.Def(name, typed, result, value, self._item.doc, keyword="abbrev" if is_type else "def")
        is_open = ir.HOLE in (result, *(binder.type for binder in typed))
        self._compiler.add(
            self._compiler.with_inferred_types(made, self._item) if is_open else made,
            self._item,
            self._drafts.role_of(self._item),
        )
        return {short: known}

    def _is_type(self, body: Expr) -> bool:
        head = body.args[0] if body.op == "call" else body
        return (
            head.text in ("list", "option", "nat", "Z", "bool", "prod")
            or (body.text in ("*", "->") and self._is_type(body.args[-1]))
            or (body.op, body.text) == ("scoped", "type")
        )

    def _members(self, *, is_record: bool) -> tuple[str, list[tuple[str, list[Expr], Expr]]]:
        """A record's constructor and fields, or else the constructors."""
        parser, found = self._parser, []
        maker = (parser.word() if parser.token().is_word else f"Build_{self._item.short_name}") if is_record else ""
        parser.take("{", "|")
        while parser.token().is_word:
            found.append(
                (parser.word(), parser.binders(may_be_typed=False), parser.term() if parser.take(":") else ABSENT)
            )
            parser.take(";", "|")
        parser.take("}")
        self._ended(ABSENT)
        return maker, found

    def _inductive(self, binders: Sequence[Expr], stated: Expr, *, is_record: bool) -> dict[str, Known]:
        short, (maker, members) = self._item.short_name, self._members(is_record=is_record)
        is_data = stated is ABSENT or stated.text in ("Type", "Set")
        name = self._compiler.name_of(self._item, lean_word(short, capital=True))
        section: list[Expr] = []
        for _ in range(2):
            terms = self._make_terms(self._context.variables)
            known = Known(ir.Const(name), self._parameters(short, section, binders), "type" if is_data else "")
            terms.own[short] = _as_called_inside(known)
            typed, sort = self._binders(terms, known.parameters), None if is_data else terms.type(stated)
            constructors = [_constructor(terms, *parts, is_data=is_data, is_record=is_record) for parts in members]
            section = self._closed(terms.used)
        if is_record:
            constructors = [ir.Constructor("mk", tuple(constructor.fields[0] for constructor in constructors))]
        made = ir.Inductive(name, typed, tuple(constructors), self._item.doc, (), is_record, sort)
        derivable = _DERIVING if is_data else _DERIVING[1:]
        self._compiler.add_first(([replace(made, deriving=names)] for names in derivable), self._item, Role.HELPER)
        found = {short: known}
        for member, own, type_ in [*members, *([(maker, [], ABSENT)] if maker else [])]:
            parameters = self._parameters(
                member,
                section,
                binders,
                are_passed=False,
                later=[*own, *type_.args[:-1], *(field for _, _, field in members if is_record)],
            )
            kind = "field" if is_record and member != maker else "constructor"
            found[member] = Known(
                ir.idiom(f"$0.{'mk' if member == maker else field_name(member)}", ir.Const(name)), parameters, kind
            )
        return found


def _as_called_inside(known: Known) -> Known:
    """Inside its own definition, only the parameters in braces are implicit."""
    parameters = [replace(parameter, is_given=parameter.binder.op != "implicit") for parameter in known.parameters]
    return replace(known, parameters=parameters)


def _constructor(
    terms: Terms, name: str, binders: Sequence[Expr], stated: Expr, *, is_data: bool, is_record: bool
) -> ir.Constructor:
    with terms.nested():
        if is_record:
            if binders or terms.is_claim(stated):
                raise RefusalError(f"the field `{name}` is a proof, or has parameters", stated.line)
            return ir.Constructor(name, (ir.Binder(field_name(name), terms.type(stated)),))
        if not is_data:
            return ir.Constructor(field_name(name), (), terms.quantified("∀", binders, partial(terms.term, stated)))
        written = list(binders)
        while stated.op == "forall" or (stated.op, stated.text) == ("binary", "->"):
            if stated.op == "forall":
                written += stated.args[:-1]
            else:
                written.append(Expr("binder", stated.args[:1], f"part{len(written) + 1}"))
            stated = stated.args[-1]
        if any(terms.is_claim(part.args[0]) for part in written):
            raise RefusalError(f"the constructor `{name}` carries a proof", stated.line)
        return ir.Constructor(field_name(name), tuple(map(terms.binder, written)))
