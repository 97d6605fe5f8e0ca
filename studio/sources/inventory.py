"""Every declaration of a source folder, with what each depends on. A file that cannot be read is listed, with why."""

import codecs
import io
import os
import tokenize
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from studio.errors import InputError, StudioError
from studio.lean.job import Job
from studio.sources.coq import read_coq
from studio.sources.dafny import read_dafny
from studio.sources.declarations import ItemKind, Reading, SourceItem, Unparsed
from studio.sources.lean import read_lean
from studio.sources.python import read_python
from studio.sources.verus import read_verus
from studio.task.document import Document
from studio.task.reading import read_file

MAX_SOURCE_FILES = 50_000
READERS: Mapping[str, Callable[[str, str], Reading]] = {
    ".py": read_python,
    ".dfy": read_dafny,
    ".rs": read_verus,
    ".v": read_coq,
    ".lean": read_lean,
}
_NOT_SOURCE = {"__pycache__", "node_modules"}
# What marks a folder as an installed environment, or as build output.
_GENERATED = ("pyvenv.cfg", "CACHEDIR.TAG")
_MOST_MEANINGS = 3


@dataclass(frozen=True)
class Inventory:
    files: Sequence[str]
    declarations: Sequence[SourceItem]
    depends_on: Mapping[SourceItem, Sequence[SourceItem]]
    unparsed: Sequence[Unparsed]

    def closure(self, root: SourceItem) -> list[SourceItem]:
        """All that it rests on, the nearest first."""
        found = [root]
        seen = {root}
        for declaration in found:
            new = [need for need in self.depends_on[declaration] if need not in seen]
            seen.update(new)
            found += new
        return found[1:]


def take_inventory(source: Path, job: Job) -> Inventory:
    """Of a folder, or of one file. None of its code is run."""
    if not source.exists():
        raise StudioError(f"{source}: no such file or folder")
    root, unparsed = source if source.is_dir() else source.parent, list[Unparsed]()
    files = sorted(_source_files(root, unparsed, job)) if source.is_dir() else [source.name]
    readings = {}
    for done, file in enumerate(files):
        if done % 25 == 0:
            job.report("Reading the source", done, len(files))
        readings[file] = _read(root, file)
    unparsed += [Unparsed(file, reading.problem) for file, reading in readings.items() if reading.problem]
    declarations = [other for reading in readings.values() for other in reading.declarations]
    return Inventory(files, declarations, _dependencies(readings, job), unparsed)


def inventory_to_json(inventory: Inventory) -> dict[str, Any]:
    keys = ("name", "kind", "file", "line", "first_line", "last_line", "signature", "doc")
    return {
        "declarations": [
            {key: getattr(declaration, key) for key in keys}
            | {"depends_on": list(dict.fromkeys(other.name for other in inventory.depends_on[declaration]))}
            for declaration in inventory.declarations
        ],
        "unparsed": [vars(file) for file in inventory.unparsed],
    }


def source_text(root: Path, file: str) -> str:
    return _decoded(read_file(root / file, root, file), PurePosixPath(file).suffix).text


def _source_files(root: Path, unparsed: list[Unparsed], job: Job) -> Iterator[str]:
    def note(error: OSError) -> None:
        unparsed.append(Unparsed(os.path.relpath(error.filename, root), f"cannot be read: {error.strerror}"))

    files = (path for path in walk_source(root, note, job) if PurePosixPath(path).suffix in READERS)
    for count, file in enumerate(files):
        if count >= MAX_SOURCE_FILES:
            raise InputError(f"it has over {MAX_SOURCE_FILES:,} source files; name a folder inside it", str(root))
        yield file


def walk_source(root: Path, on_error: Callable[[OSError], None], job: Job) -> Iterator[str]:
    """Every file but those in hidden folders, installed environments and build output."""
    for folder, subfolders, names in os.walk(root, onerror=on_error):
        job.check_cancelled()
        is_generated = folder != str(root) and any(name in names for name in _GENERATED)
        subfolders[:] = [
            name for name in subfolders if not (is_generated or name.startswith(".") or name in _NOT_SOURCE)
        ]
        if not is_generated:
            for name in names:
                yield Path(folder, name).relative_to(root).as_posix()


def _read(root: Path, file: str) -> Reading:
    suffix = PurePosixPath(file).suffix
    if suffix not in READERS:
        return Reading(problem=f"its language is unknown; the studio reads {', '.join(READERS)}")
    try:
        document = _decoded(read_file(root / file, root, file), suffix)
    except InputError as error:
        return Reading(problem=error.cause.replace("the task", "the source"))
    if "\0" in document.text:
        return Reading(problem="not a text file")
    reading = READERS[suffix](file, document.text)
    if document.undecodable_line:
        reading.problem = f"line {document.undecodable_line}: not valid UTF-8"
    return reading


def _decoded(document: Document, suffix: str) -> Document:
    """A Python file may name its own encoding."""
    try:
        if suffix == ".py" and document.undecodable_line:
            encoding, _ = tokenize.detect_encoding(io.BytesIO(document.data).readline)
            return Document.of(codecs.decode(document.data, encoding))
    except (SyntaxError, ValueError, LookupError, TypeError):
        pass
    return document


def _dependencies(readings: Mapping[str, Reading], job: Job) -> dict[SourceItem, list[SourceItem]]:
    """By name: a word means a declaration of its own file, or else of one that the file imports."""
    offered: dict[tuple[str, str], list[SourceItem]] = {}  # by a word that imports it, and its short name
    for file, reading in readings.items():
        path = PurePosixPath(file)
        stem = path.parent.name if path.stem in ("__init__", "mod") else path.stem
        for declaration in reading.declarations:
            modules = declaration.name.split(".")[:-1] if path.suffix == ".dfy" else []
            if declaration.kind not in (ItemKind.CONTRACT, ItemKind.TEST):
                for word in {file, stem, *modules}:
                    offered.setdefault((word, declaration.short_name), []).append(declaration)
    found = {}
    for file, reading in readings.items():
        job.check_cancelled()
        meanings = {
            word: offered.get((file, word))
            or [
                other
                for module in sorted(reading.imports)
                for other in offered.get((module, word), ())[: 4 * _MOST_MEANINGS]
            ]
            for word in frozenset().union(*(other.mentions for other in reading.declarations))
        }
        for declaration in reading.declarations:
            used = (other for word in sorted(declaration.mentions) for other in _likeliest(declaration, meanings[word]))
            found[declaration] = list(dict.fromkeys(used))
    return found


def _likeliest(user: SourceItem, meanings: Sequence[SourceItem]) -> Sequence[SourceItem]:
    """Of several with one short name, those whose scope is the user's or is named in it. Too many are no clue."""
    own = set(user.name.split(".")[:-1])
    if len(meanings) > 1:
        near = [meaning for meaning in meanings if meaning.name.rpartition(".")[0].rpartition(".")[2] in own]
        named = [meaning for meaning in meanings if meaning.name.rpartition(".")[0].rpartition(".")[2] in user.mentions]
        meanings = [*near, *named] or meanings
    others = [meaning for meaning in meanings if meaning is not user and not meaning.name.startswith(f"{user.name}.")]
    return others if len(others) <= _MOST_MEANINGS else ()
