"""A task at one moment: every file in memory, whether or not the task is sound."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from studio.errors import InputError
from studio.task.document import Document, digest
from studio.task.edit import Change, Edit
from studio.task.lakefile import Lakefile, parse_lakefile, plain_lakefile
from studio.task.manifest import MANIFEST, Manifest, parse_manifest
from studio.task.markers import Markup, read_markup
from studio.task.schema import Violation
from studio.task.tokens import imports

# Paths in the curation folder start with this. No path in the task can, so one edit can cover both.
CURATION = "../curation/"
TOOLCHAIN = "lean-toolchain"
CORE_LIBRARIES = ("Init", "Std", "Lean", "Lake")

_parse_manifest = lru_cache(maxsize=16)(parse_manifest)
_parse_lakefile = lru_cache(maxsize=16)(parse_lakefile)


def curation_folder(task_folder: Path) -> Path:
    return task_folder.with_name(task_folder.name + ".curation")


def location(task_folder: Path, path: str) -> Path:
    if path.startswith(CURATION):
        return curation_folder(task_folder) / path.removeprefix(CURATION)
    return task_folder / path


@dataclass(frozen=True, eq=False)
class Task:
    folder: Path
    documents: Mapping[str, Document]
    unreadable: tuple[InputError, ...] = ()
    leftovers: tuple[str, ...] = ()  # swap files, backups and the like, which were not read and are in no hash

    @cached_property
    def files(self) -> dict[str, Document]:
        """The task proper, without the curation folder."""
        return {path: self.documents[path] for path in sorted(self.documents) if not path.startswith(CURATION)}

    @cached_property
    def content_hash(self) -> str:
        return _hash(self.files)

    @cached_property
    def revision(self) -> str:
        """A hash of the task and its curation folder. It changes whenever a verdict could."""
        return _hash(self.documents)

    @property
    def id(self) -> str:
        return self.folder.name if self.manifest_violations else self.manifest.benchmark_id

    @property
    def manifest_violations(self) -> list[Violation]:
        parsed = self._parsed_manifest
        return [] if isinstance(parsed, Manifest) else parsed

    @property
    def manifest(self) -> Manifest:
        parsed = self._parsed_manifest
        if not isinstance(parsed, Manifest):
            raise InputError(f"{parsed[0].path}: {parsed[0].message}", MANIFEST, parsed[0].line)
        return parsed

    @cached_property
    def _parsed_manifest(self) -> Manifest | list[Violation]:
        if MANIFEST not in self.documents:
            return [Violation("$", 1, "the file is missing")]
        return _parse_manifest(self.text(MANIFEST))

    @property
    def lakefile(self) -> Lakefile:
        path = self.manifest.lakefile
        if path.endswith(".toml"):
            return _parse_lakefile(self.text(path), path)
        return plain_lakefile([package.name for package in self.manifest.packages])

    @property
    def pinned_lean(self) -> str:
        if TOOLCHAIN in self.documents:
            return self.text(TOOLCHAIN).strip().rpartition(":")[2].removeprefix("v")
        return self.manifest.lean_version

    def text(self, path: str) -> str:
        if path not in self.documents:
            raise InputError("the file is missing", path)
        return self.documents[path].text

    def markup(self, path: str) -> Markup:
        return read_markup(self.text(path) if path in self.documents else "")

    def imported_files(self, roots: Iterable[str]) -> set[str]:
        """These files, and the task's files that they import, directly or not."""
        found = [file for file in roots if file in self.documents]
        for file in found:
            targets = (self.lakefile.file_of(token.text) for token in imports(self.text(file)))
            found += [target for target in targets if target and target in self.documents and target not in found]
        return set(found)

    @property
    def imports_packages(self) -> bool:
        """Whether any file imports something that is neither the task's nor Lean's own."""
        names = {token.text for path in self.files if path.endswith(".lean") for token in imports(self.text(path))}
        return any(
            not self.lakefile.library_of(name) and name.partition(".")[0] not in CORE_LIBRARIES for name in names
        )

    def with_texts(self, texts: Mapping[str, str | None]) -> "Task":
        """The task with some files rewritten, added, or (for None) removed."""
        return self.with_documents(
            {
                path: None if text is None else self.documents.get(path, Document(b"")).with_text(text)
                for path, text in texts.items()
            }
        )

    def with_documents(self, documents: Mapping[str, Document | None]) -> "Task":
        merged = {**self.documents, **documents}
        return replace(self, documents={path: document for path, document in merged.items() if document is not None})

    def edit_to(self, other: "Task", label: str) -> Edit:
        paths = sorted({*self.documents, *other.documents})
        changes = (Change(path, self.documents.get(path), other.documents.get(path)) for path in paths)
        return Edit(label, tuple(change for change in changes if change.before != change.after))

    def apply(self, edit: Edit) -> "Task":
        for change in edit.changes:
            if self.documents.get(change.path) != change.before:
                raise InputError(f"it changed while “{edit.label}” was being prepared; try again", change.path)
        return self.with_documents({change.path: change.after for change in edit.changes})


def _hash(documents: Mapping[str, Document]) -> str:
    return digest(*(part for path in sorted(documents) for part in (path, documents[path].content_hash)))
