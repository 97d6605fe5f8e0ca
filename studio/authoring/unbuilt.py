"""A workbench for a run of changes that is built only at its end."""

from collections.abc import Iterable, Mapping, Sequence

from studio.authoring.carrying import carried, stray_words
from studio.authoring.outline import Located, Outline
from studio.authoring.workbench import Workbench
from studio.errors import InputError
from studio.task.model import Task
from studio.task.source_text import terminated


class NeedsBuildError(InputError):
    """The next change cannot be worked out until those before it are built."""


class UnbuiltWorkbench(Workbench):
    """It takes each change's first candidate on trust, and answers from what Lean said before the changes.

    Marking leaves the meaning of the other declarations alone, so those answers stay true but for their places.
    """

    def __init__(self, built: Workbench, names: Sequence[str]) -> None:
        """`names` are the declarations whose meanings will be asked for."""
        super().__init__(built.task, built.job)
        self.build = built.build
        self.new_routes: dict[str, str] = {}
        self.marks_apis = True  # which, unlike moving a declaration, takes no look at its neighbours
        self._built, self._names = built, names
        self._readings: dict[str, tuple[Outline, Mapping[str, str]]] = {}  # each with the routes that it was read with
        self._closed_files: set[str] = set()

    def advance(self, task: Task) -> None:
        self.task, self.manifest = task, task.manifest

    @property
    def routes(self) -> dict[str, str]:
        return self._built.routes | self.new_routes

    @property
    def taken_names(self) -> set[str]:
        return self._built.taken_names

    def outline(self, file: str, focus: str = "", routes: Mapping[str, str] | None = None) -> Outline:
        reading, known_routes = self._readings.get(file, (None, {}))
        if reading is None or routes not in (None, known_routes):
            reading = self._read(file, routes or {})
        outline = carried(reading, self.task.text(file))
        if stray_words(outline) == stray_words(reading) or self._is_enough(outline, focus):
            return outline
        if file in self.manifest.impl_files:
            return self._read(file, routes or {})
        raise NeedsBuildError("it has changed", file)

    def opened_at_root(self, file: str) -> set[str]:
        return self._built.opened_at_root(file)

    def appended_at_root(self, file: str, text: str, addition: str) -> str:
        if file in self._closed_files:
            return f"{terminated(text)}\n{addition}"
        # Marking leaves a file's scopes as they are, until the first addition closes them all.
        self._closed_files.add(file)
        return self._built.appended_at_root(file, text, addition)

    def first_that_builds(self, candidates: Iterable[Task], doing: str, place: Located | None = None) -> Task:
        for candidate in candidates:
            if not self._marker_problems(candidate):
                return candidate
        raise NeedsBuildError(f"cannot {doing}")

    def _read(self, file: str, routes: Mapping[str, str]) -> Outline:
        # A Spec file's new text may use fields that the bundle, as it was built, does not have.
        task = self.task if file in self.manifest.impl_files else self._built.task
        self._readings[file] = (self._built.read(file, task.text(file), self._names, routes), routes)
        return self._readings[file][0]

    def _is_enough(self, outline: Outline, focus: str) -> bool:
        """Whether a declaration can be marked though the outline lacks what was marked before it."""
        if outline.file in self.manifest.impl_files and not self.marks_apis:
            return False
        markup = self.task.markup(outline.file)
        found = (target for target in outline.located if target.definition.name == focus)
        return any(markup.slot_at(target.line) is None for target in found)
