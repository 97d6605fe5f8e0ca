"""A repair's changes, in a form that can be joined with those of another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from studio.authoring.spec import with_spec_file
from studio.task.curation import TESTING, testing_text
from studio.task.edit import Splice, spliced
from studio.task.manifest import MANIFEST
from studio.task.model import Task
from studio.task.source_text import terminated


@dataclass(frozen=True)
class NewSpec:
    name: str
    description: str
    statement: str
    beside: str  # a file of the module that is to hold it
    closing: tuple[str, ...] = ()  # for the namespaces that its file leaves open

    def text(self, name: str) -> str:
        return f"/-- {self.description} -/\ndef {name} (impl : RepoImpl) : Prop :=\n  {self.statement}\n"


@dataclass(frozen=True)
class Patch:
    splices: tuple[tuple[str, Splice], ...] = ()  # each with its file
    added: tuple[NewSpec, ...] = ()
    removed: tuple[str, ...] = ()  # specs, whose text the splices take out
    hints: tuple[str, ...] = ()  # declarations for `Testing.lean`

    @classmethod
    def of(cls, file: str, *splices: Splice) -> "Patch":
        return cls(tuple((file, splice) for splice in splices))

    def __add__(self, other: "Patch") -> "Patch":
        splices = tuple(dict.fromkeys(self.splices + other.splices))
        return Patch(splices, self.added + other.added, self.removed + other.removed, self.hints + other.hints)

    def applied_to(self, task: Task) -> Task:
        by_file = defaultdict(list)
        for file, splice in self.splices:
            by_file[file].append(splice)
        task = task.with_texts({file: spliced(task.text(file), splices) for file, splices in by_file.items()})
        source = task.manifest.source
        for _, spec in reversed(task.manifest.specs):
            source = source.remove(spec.pointer) if spec.name in self.removed else source
        task = task.with_texts({MANIFEST: source.text})
        for index, new in enumerate(self.added):
            task, module = with_spec_file(task, new.beside)
            listed, file = task.manifest.source.append((*module.pointer, "specs"), new.name), module.spec or ""
            parts = [
                terminated(task.text(file)),
                *(f"{line}\n" for line in new.closing if index == 0),
                new.text(new.name),
            ]
            task = task.with_texts({MANIFEST: listed.text, file: "\n".join(parts)})
        if self.hints:
            task = task.with_texts({TESTING: "\n".join([terminated(testing_text(task)), *self.hints])})
        return task


@dataclass(frozen=True)
class Candidate:
    """A repair that has passed quick tests, and is yet to be checked in full."""

    title: str
    patch: Patch
    evidence: tuple[str, ...] = ()
    _: KW_ONLY
    changes_reference: bool = False
    may_uncover_weakness: bool = False  # it mends a false spec, which rejected every mutant along with the reference


def joined_titles(titles: Sequence[str]) -> str:
    return "; ".join([*titles[:1], *(title[0].lower() + title[1:] for title in titles[1:])])
