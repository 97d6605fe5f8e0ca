"""A source as the drafts see it: its items by key, their text, and what the curator has said of them."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path, PurePosixPath

from studio.errors import InputError
from studio.lean.job import Job
from studio.sources.declarations import ItemKind, SourceItem
from studio.sources.inventory import Inventory, source_text, take_inventory
from studio.task.document import digest, split_lines

LANGUAGES = {".py": "python", ".dfy": "dafny", ".rs": "verus", ".v": "coq", ".lean": "lean"}
_NOT_LIBRARY = {"test", "tests", "doc", "docs", "setup", "conftest", "noxfile", "lakefile", "__main__"}

_OPERATOR = re.compile(r"__(init|len|contains|call|(get|set|del)item|add|sub|mul|neg|and|or|xor|eq|lt)__")


def language_of(file: str) -> str:
    return LANGUAGES.get(PurePosixPath(file).suffix, "")


def is_test_file(file: str) -> bool:
    path = PurePosixPath(file)
    return (
        path.stem.startswith("test_")
        or path.stem.endswith("_test")
        or bool({"test", "tests"} & {path.stem, *path.parts})
    )


class Catalogue:
    def __init__(self, root: Path, inventory: Inventory) -> None:
        self.root, self.inventory = root, inventory
        self.keys: dict[SourceItem, str] = {}
        self.in_file: dict[str, list[SourceItem]] = {}
        seen: Counter[str] = Counter()
        for item in inventory.declarations:
            key = f"{item.file}:{item.name}"
            seen[key] += 1
            self.keys[item] = key if seen[key] == 1 else f"{key}#{seen[key]}"
            self.in_file.setdefault(item.file, []).append(item)
        self.by_key = {key: keyed for keyed, key in self.keys.items()}
        self._lines: dict[str, list[str]] = {}

    @classmethod
    def read(cls, root: Path, job: Job) -> "Catalogue":
        return cls(root, take_inventory(root, job))

    @cached_property
    def language(self) -> str:
        """That of most of its declarations."""
        counts = Counter(language_of(item.file) for item in self.inventory.declarations)
        return max(counts, key=counts.__getitem__, default="")

    @cached_property
    def readable(self) -> set[str]:
        return {*self.inventory.files} - {file.file for file in self.inventory.unparsed} | self.in_file.keys()

    def text(self, file: str) -> str:
        return "".join(self._lines_of(file))

    def excerpt(self, item: SourceItem) -> str:
        return "".join(self._lines_of(item.file)[item.first_line - 1 : item.last_line])

    def hash_of(self, item: SourceItem) -> str:
        return digest(self.excerpt(item).strip())[:16]

    def _lines_of(self, file: str) -> list[str]:
        if file not in self._lines:
            self._lines[file] = split_lines(source_text(self.root, file))
        return self._lines[file]

    def library(self) -> list[SourceItem]:
        """What is drafted when nothing is selected: all but tests, set-up scripts and Python's private functions."""
        offered = [item for item in self.keys if language_of(item.file) == self.language and self.is_offered(item)]
        own = [item for item in offered if not _is_aside(item.file)]
        return own or offered

    def is_offered(self, item: SourceItem) -> bool:
        if item.kind is ItemKind.TEST:
            return False
        if language_of(item.file) != "python":
            return True
        owner = self.by_key.get(f"{item.file}:{item.name.rpartition('.')[0]}")
        is_private = item.short_name.startswith("_") and not _OPERATOR.fullmatch(item.short_name)
        return item.kind is ItemKind.FUNCTION and not is_private and (owner is None or owner.kind is ItemKind.TYPE)

    def select(self, names: Iterable[str]) -> list[SourceItem]:
        """By key, by name with as much of its module's path as is needed, or by file or folder."""
        index: dict[str, list[SourceItem]] = {}
        for item, key in self.keys.items():
            path = PurePosixPath(item.file)
            parts = [*(part for part in path.with_suffix("").parts if part != "__init__"), *item.name.split(".")]
            words = {key, *(".".join(parts[start:]) for start in range(len(parts)))}
            for word in words | (
                {item.file, *(f"{parent}/" for parent in path.parents)} if self.is_offered(item) else set()
            ):
                index.setdefault(word, []).append(item)
        chosen: list[SourceItem] = []
        for name in names:
            found = index.get(name) or index.get(f"{name}/")
            if not found:
                near = difflib.get_close_matches(name, {known.name for known in self.keys}, 3)
                raise InputError(f"the source has no `{name}`" + (f"; it has {', '.join(near)}" if near else ""))
            chosen += [match for match in found if match.name == name] or found
        return list(dict.fromkeys(other for pick in chosen for other in (pick, *self._belongings(pick))))

    def _belongings(self, item: SourceItem) -> list[SourceItem]:
        """A function brings its contract, and a Python class its methods."""
        is_class = item.kind is ItemKind.TYPE and language_of(item.file) == "python"
        return [
            other
            for other in self.in_file[item.file]
            if other.name.startswith(f"{item.name}.")
            and item.first_line <= other.line <= item.last_line
            and (other.kind is ItemKind.CONTRACT or (is_class and self.is_offered(other)))
        ]


def _is_aside(file: str) -> bool:
    path = PurePosixPath(file)
    return is_test_file(file) or bool(_NOT_LIBRARY & {path.stem, *path.parts})
