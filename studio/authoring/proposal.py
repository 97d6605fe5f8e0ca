"""Propose a role for each declaration of a file, from what Lean says each is and what uses it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from studio.authoring.marking import MarkAs, Marking
from studio.authoring.outline import LeanCommand, Located, Outline
from studio.authoring.workbench import Workbench
from studio.errors import InputError
from studio.lean.job import Job
from studio.task.model import Task
from studio.task.tokens import declared_names, last_part


@dataclass(frozen=True)
class Proposal:
    name: str
    keyword: str
    file: str
    line: int
    role: MarkAs | None  # None leaves it as it is, where the solver reads it and cannot change it
    reason: str
    choices: tuple[MarkAs, ...]  # the roles that a declaration of its kind can have

    def marking(self, role: MarkAs) -> Marking:
        return Marking(self.name, role, (self.file, self.line))


class _Way(Enum):
    """Where in its user a name stands."""

    CODE = auto()
    STATEMENT = auto()  # or an example: both say what it should do
    PROOF = auto()
    FROZEN = auto()  # a type, a signature, an instance or a notation


class _Use(NamedTuple):
    way: _Way
    user: Located | None  # None for a command that declares no name
    place: str

    @property
    def by(self) -> str:
        return f"`{self.user.definition.short_name}`" if self.user else self.place


def propose_marks(task: Task, job: Job, file: str) -> list[Proposal]:
    """Cover the declarations that are not marked yet, in the file's order."""
    require_markable_file(task, file)
    return _Proposer(Workbench(task, job), file).proposals()


def with_role(proposals: Sequence[Proposal], name: str, role: MarkAs | None) -> list[Proposal]:
    """Overrule the proposal for one declaration. The last parts of its name will do if they are unique."""
    called = [proposal for proposal in proposals if f".{proposal.name}".endswith(f".{name}")]
    called = [proposal for proposal in called if proposal.name == name] or called
    if len(called) > 1:
        raise InputError(f"`{name}` could mean {', '.join(f'`{it.name}`' for it in called)}; give more of the name")
    if not called:
        raise InputError(f"no unmarked declaration of this file is named `{name}`")
    return [replace(it, role=role, reason="your choice") if it in called else it for it in proposals]


def require_markable_file(task: Task, file: str) -> None:
    if file not in task.documents or file not in (*task.manifest.impl_files, *task.manifest.spec_files):
        raise InputError("only the Impl and Spec files that the manifest lists can be marked", file)


def is_marked(task: Task, target: Located) -> bool:
    """Whether it is an API, an API's signature, a spec, or in a slot."""
    file, manifest, markup = target.outline.file, task.manifest, task.markup(target.outline.file)
    names = [api.sig for module, api in manifest.apis if module.impl == file and api.sig]
    names += [spec.name for module, spec in manifest.specs if module.spec == file]
    last = target.outline.line(target.definition.span.end)
    holds_a_slot = any(slot.key == "code" and target.line <= slot.start_line <= last for slot in markup.slots)
    return holds_a_slot or markup.slot_at(target.line) is not None or any(map(target.definition.is_called, names))


def roles_open_to(task: Task, target: Located) -> tuple[MarkAs, ...]:
    definition, is_in_impl = target.definition, target.outline.file in task.manifest.impl_files
    is_def = definition.keyword in ("def", "abbrev")
    is_open = {
        MarkAs.API: is_in_impl and is_def and not (definition.is_proof or definition.is_type),
        MarkAs.SPEC: definition.is_proof or (is_def and definition.is_proposition),
        MarkAs.HELPER: is_in_impl,
    }
    return tuple(role for role in MarkAs if is_open[role])


class _Proposer:
    def __init__(self, workbench: Workbench, file: str) -> None:
        self._workbench, self._task, self._file = workbench, workbench.task, file
        self._outline = workbench.outline(file)
        self._open = [target for target in self._outline.located if not is_marked(self._task, target)]
        self._uses: dict[str, list[_Use]] = {}
        for outline in (self._outline, *self._dependants()):
            for command in outline.commands:
                for name, use in _uses_in(outline, command):
                    self._uses.setdefault(name, []).append(use)
        self._decided: dict[str, tuple[MarkAs | None, str]] = {}
        self._apis: set[str] = set()  # marked or proposed

    def proposals(self) -> list[Proposal]:
        for target in self._open:
            if reason := self._why_api(target):
                self._decided[target.definition.name] = MarkAs.API, reason
        # What uses a declaration comes after it, and is decided first.
        for target in reversed(self._statements()):
            self._decided[target.definition.name] = self._as_spec(target)
        for target in reversed(self._open):
            role, reason = self._decided.get(target.definition.name, (None, ""))
            if role is None:
                role, own_reason = self._as_helper(target)
                self._decided[target.definition.name] = role, own_reason if role else reason or own_reason
        return [
            Proposal(
                *(target.definition.name, target.definition.keyword, self._file, target.line),
                *self._decided[target.definition.name],
                roles_open_to(self._task, target),
            )
            for target in self._open
        ]

    def _dependants(self) -> Iterator[Outline]:
        """The other files that may use this one's declarations."""
        task, manifest = self._task, self._task.manifest
        words = {target.definition.short_name for target in self._open}
        for file in dict.fromkeys([*manifest.impl_files, *manifest.spec_files, manifest.test]):
            is_importer = file != self._file and self._file in task.imported_files([file])
            if is_importer and any(word in task.text(file) for word in words):
                with suppress(InputError):  # its imports do not build
                    yield self._workbench.outline(file)

    def _uses_of(self, target: Located) -> list[_Use]:
        return self._uses.get(target.definition.name, [])

    def _role(self, target: Located | None) -> MarkAs | None:
        return self._decided.get(target.definition.name, (None, ""))[0] if target else None

    def _why_api(self, target: Located) -> str:
        if MarkAs.API not in roles_open_to(self._task, target) or target.definition.is_private:
            return ""
        uses = self._uses_of(target)
        if any(use.way is _Way.FROZEN for use in uses):
            return ""
        if stated := next((use for use in uses if use.way is _Way.STATEMENT), None):
            return f"{stated.by} speaks of it"
        callers = [use for use in uses if use.way is _Way.CODE]
        if outside := next((use for use in callers if use.user and use.user.outline.file != self._file), None):
            return f"{outside.by} calls it from another file"
        return "" if callers else "nothing else calls it"

    def _statements(self) -> list[Located]:
        """The theorems and propositions, with what each would say through `impl`."""
        wanted = [target for target in self._open if MarkAs.SPEC in roles_open_to(self._task, target)]
        if not wanted:
            return []
        routes = {name: f"impl.{last_part(name)}" for name, (role, _) in self._decided.items() if role is MarkAs.API}
        with suppress(InputError):  # the harness does not build, which marking will say
            routes |= self._workbench.routes
        self._apis |= routes.keys()
        text = self._outline.text
        outline = self._workbench.read(self._file, text, [last_part(name) for name, _ in declared_names(text)], routes)
        names = {target.definition.name for target in wanted}
        return [target for target in outline.located if target.definition.name in names and target.definition.meaning]

    def _as_spec(self, target: Located) -> tuple[MarkAs | None, str]:
        definition, meaning = target.definition, target.meaning
        if user := next((use for use in self._uses_of(target) if not self._goes_with_a_proof(use)), None):
            return None, f"{user.by} uses it"
        if definition.takes_impl:
            return MarkAs.SPEC, "it has the form of a spec"
        if definition.is_proposition and meaning.type != "Prop":
            return None, "a predicate, for specs to use"
        if definition.is_private:
            return None, "it is private"
        if meaning.obstacle:
            return None, meaning.obstacle
        if api := next((use.constant for use in target.stated_references if use.constant in self._apis), None):
            return MarkAs.SPEC, f"it speaks of `{last_part(api)}`"
        if meaning.through_helper:
            return MarkAs.SPEC, "it speaks of an API through a helper"
        return None, "it speaks of no API"

    def _goes_with_a_proof(self, use: _Use) -> bool:
        return use.way is _Way.PROOF and self._role(use.user) is MarkAs.SPEC

    def _as_helper(self, target: Located) -> tuple[MarkAs | None, str]:
        if target.definition.is_type or target.definition.keyword not in ("def", "abbrev", "theorem"):
            return None, "specs and signatures may need it"
        if MarkAs.HELPER not in roles_open_to(self._task, target):
            return None, "specs may use it"
        siblings = [Located(target.outline, target.command, other) for other in target.command.definitions]
        if api := next((other for other in siblings if self._role(other) is MarkAs.API), None):
            return None, f"it moves with `{api.definition.short_name}`"
        uses = [use for other in siblings for use in self._uses_of(other) if not self._goes_with_a_proof(use)]
        if frozen := next((use for use in uses if not self._is_in_editable_text(use)), None):
            return None, f"{frozen.by} needs it"
        users = list(dict.fromkeys(use.by for use in uses))
        if not users:
            return None, "nothing uses it"
        return MarkAs.HELPER, f"only {users[0]} uses it" if len(users) == 1 else "only the APIs' code uses it"

    def _is_in_editable_text(self, use: _Use) -> bool:
        if use.user is None or use.user.outline.file != self._file:
            return False
        is_helper = self._role(use.user) is MarkAs.HELPER or self._task.markup(self._file).slot_at(use.user.line)
        is_api = self._role(use.user) is MarkAs.API or is_marked(self._task, use.user)
        return bool(is_helper) or (is_api and use.way is _Way.CODE)


def _uses_in(outline: Outline, command: LeanCommand) -> Iterator[tuple[str, _Use]]:
    own = {definition.name for definition in command.definitions}
    for reference in command.references:
        if reference.constant in own:
            continue
        definition = next((found for found in command.definitions if found.span.holds(reference.span)), None)
        place = f"{outline.file.rpartition('/')[2]}:{outline.line(reference.span.start)}"
        if definition is None:
            is_example = command.span.of(outline.text).startswith(("#", "example"))
            yield reference.constant, _Use(_Way.STATEMENT if is_example else _Way.FROZEN, None, place)
            continue
        is_in_value = definition.value is not None and definition.value.holds(reference.span)
        if definition.is_proof:
            way = _Way.PROOF if is_in_value else _Way.STATEMENT
        elif definition.is_proposition:
            way = _Way.STATEMENT
        else:
            is_code = is_in_value and definition.keyword in ("def", "abbrev") and not definition.is_type
            way = _Way.CODE if is_code else _Way.FROZEN
        yield reference.constant, _Use(way, Located(outline, command, definition), place)
