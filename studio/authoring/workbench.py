"""Lean's advice on a task that is being changed: where things are, and whether a change still builds."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from studio.authoring.outline import Located, Outline, ReadOutline, outline_of
from studio.errors import InputError
from studio.lean.bindings import BoundApi, bind_apis
from studio.lean.build import Build
from studio.lean.build_plan import Diagnostic
from studio.lean.environment import Declaration, Environment
from studio.lean.job import Job
from studio.lean.protocol import Done, FindResemblances, Resemblance, SameType
from studio.lean.session import Lean
from studio.lean.worker import Worker, reply_of
from studio.task.model import Task
from studio.task.source_text import terminated
from studio.task.tokens import DECLARING_KEYWORDS, code_tokens, declared_names, name_parts, tokenize

# A file and line that tell apart declarations with the same name.
Near = tuple[str, int] | None


def name_at(text: str, line: int) -> tuple[str, int] | None:
    """The name and line of the declaration that a line is in, or whose doc comment it is in."""
    docs = [token for token in tokenize(text) if token.text.startswith("/--")]
    in_doc = any(token.line <= line <= token.line + token.text.count("\n") for token in docs)
    names = [(name.removeprefix("_root_."), where) for name, where in declared_names(text)]
    following = [entry for entry in names if entry[1] >= line]
    return next(iter(following if in_doc else reversed([entry for entry in names if entry[1] <= line])), None)


class Workbench:
    def __init__(self, task: Task, job: Job) -> None:
        self.task = task
        self.manifest = task.manifest
        self.job = job

    @cached_property
    def _lean(self) -> Lean:
        return Lean.for_task(self.task, self.job).for_workers()

    @cached_property
    def build(self) -> Build:
        return self._build(self.task, "Building the task")

    @cached_property
    def environment(self) -> Environment:
        return self._lean.describe(self.build)

    @cached_property
    def apis(self) -> list[BoundApi]:
        self.require_built([self.manifest.harness])
        return bind_apis(self.task, self.environment)

    @cached_property
    def resemblance(self) -> dict[str, Resemblance]:
        with self._lean.worker(self.build) as worker:
            return reply_of(self._lean.ask(worker, FindResemblances()))

    def differing_types(self, pairs: Iterable[tuple[str, str]]) -> set[str]:
        """Of some signatures, each with a text, those whose text Lean reads as another type."""
        with self._lean.worker(self.build) as worker:
            return {name for name, text in pairs if self._lean.ask(worker, SameType(name, text)) == Done(False)}

    @property
    def routes(self) -> dict[str, str]:
        """For each API's definition, the term that reaches it through `impl`."""
        return {
            bound.declaration.display_name: bound.field.route
            for bound in self.apis
            if bound.declaration and bound.field
        }

    @property
    def taken_names(self) -> set[str]:
        return set(self.environment.declarations)

    def require_built(self, files: Iterable[str]) -> None:
        for unit in self.build.closure(self.build.units[file] for file in files if file in self.build.units):
            if error := next(iter(unit.errors), None):
                raise InputError(f"mend this first: {error.message}", error.file, error.line)
            if token := next(iter(unit.missing_packages), None):
                raise InputError(f"`{token.text}` is not available here", unit.file, token.line)

    def outline(self, file: str, focus: str = "", routes: Mapping[str, str] | None = None) -> Outline:
        return self.read(file, self.task.text(file), [focus] if focus else [], routes)

    def read(self, file: str, text: str, focus: Sequence[str], routes: Mapping[str, str] | None) -> Outline:
        """Outline any version of a file, on top of its imports as they are built."""
        unit = self.build.units[file]
        self.require_built(imported.file for imported in unit.imports)
        self.job.report(f"Reading {file}")
        request = ReadOutline(text, list(focus), list((routes or {}).items()))
        with Worker(self._lean.program, self.build, unit.imports, unit.libraries) as worker:
            return outline_of(file, text, reply_of(self._lean.ask(worker, request)))

    def locate(self, name: str, near: Near = None, routes: Mapping[str, str] | None = None) -> Located:
        last = name_parts(name)[-1:]
        files = [near[0]] if near else [path for path in self.task.files if path.endswith(".lean")]
        hints = {
            file: [line for word, line in declared_names(self.task.text(file)) if name_parts(word)[-1:] == last]
            for file in files
        }
        outlines = [self.outline(file, name, routes) for file in files if hints[file] and file in self.build.units]
        found = [match for outline in outlines for match in outline.located if match.definition.is_called(name)]
        on_line = [match for match in found if near and match.line == near[1]]
        found = on_line or [match for match in found if match.definition.name == name] or found
        if len(found) > 1:
            choices = ", ".join(f"`{match.definition.name}` ({match.outline.file}:{match.line})" for match in found)
            raise InputError(f"`{name}` could mean {choices}; give more of the name")
        if found:
            return found[0]
        for file in (file for file in files if hints[file]):
            if file not in self.build.units:
                raise InputError(
                    f"`{name}` is in a file that the task does not use; add a module for it", file, hints[file][0]
                )
            if errors := [error for error in self.build.units[file].errors if error.line >= hints[file][0]]:
                raise InputError(f"mend this first: {errors[0].message}", file, errors[0].line)
        raise InputError(f"nothing in the task is named `{name}`")

    def place_of(self, declaration: Declaration) -> Near:
        """Where a declaration stands now. None for one that has no command of its own."""
        outline = self.outline(declaration.file)
        definitions = (definition for command in outline.commands for definition in command.definitions)
        found = (definition for definition in definitions if definition.name == declaration.display_name)
        return next(((declaration.file, outline.line(definition.identifier.start)) for definition in found), None)

    def opened_at_root(self, file: str) -> set[str]:
        """The words of the `open` commands that hold to the end of a file."""
        if file not in self.build.units or "open" not in self.task.text(file):
            return set()
        outline = self.outline(file)
        opens = [command for command in outline.commands if command.kind == "open" and not command.scopes]
        return {word for command in opens for word in command.span.of(outline.text).split()}

    def appended_at_root(self, file: str, text: str, addition: str) -> str:
        """A file's text with something at its end, after whatever namespaces and sections it leaves open."""
        may_have_scopes = file in self.build.units and ("namespace" in text or "section" in text)
        commands = self.outline(file).commands if may_have_scopes else []
        closers = "".join(f"\nend {scope}".rstrip() + "\n" for scope in (commands[-1].scopes if commands else []))
        return f"{terminated(text)}{closers}\n{addition}"

    def first_that_builds(self, candidates: Iterable[Task], doing: str, place: Located | None = None) -> Task:
        """The first version of the task that has no more errors, in any file, than it has now."""
        before = Counter(error.file for error in self.build.errors)
        problem: Diagnostic | None = None
        tolerable = None
        for candidate in candidates:
            errors = self.errors_in(candidate)
            after = Counter(error.file for error in errors)
            new = [error for error in errors if after[error.file] > before[error.file]]
            new += self._marker_problems(candidate)
            if not new:
                return candidate
            problem = problem or new[0]
            if tolerable is None and all(self._is_in_draft_proof(candidate, error) for error in new):
                tolerable = candidate
        if tolerable:
            return tolerable
        cause = f"{problem.file} would no longer build: {problem.message}" if problem else "there is no place for it"
        where = (place.outline.file, place.line) if place else (None, None)
        raise InputError(f"cannot {doing}: {cause}", *where)

    def errors_in(self, candidate: Task) -> list[Diagnostic]:
        return self._build(candidate, "Checking the change").errors

    def _marker_problems(self, candidate: Task) -> list[Diagnostic]:
        return [
            Diagnostic(file, problem.marker.line, 0, f"the marker `{problem.marker.label}`: {problem.message}")
            for file in self.manifest.impl_files
            for problem in candidate.markup(file).problems[len(self.task.markup(file).problems) :]
        ]

    def _is_in_draft_proof(self, candidate: Task, error: Diagnostic) -> bool:
        """A theorem in a Spec file is waiting to be marked, and will lose its proof then."""
        if error.file not in self.manifest.spec_files:
            return False
        earlier = [
            token.text
            for token in code_tokens(candidate.text(error.file))
            if (token.line, token.column) < (error.line, error.column)
        ]
        start = max((index for index, word in enumerate(earlier) if word in DECLARING_KEYWORDS), default=None)
        is_in_proof = start is not None and earlier[start] == "theorem" and ":=" in earlier[start:]
        return is_in_proof and "nknown" not in error.message

    def _build(self, task: Task, label: str) -> Build:
        return self._lean.build(task, [file for file in task.manifest.lean_files if file != task.manifest.hub], label)
