"""A source as the drafts see it: its items by key, their text, and what the curator has said of them."""

import difflib
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path, PurePosixPath

from studio.errors import InputError
from studio.lean.job import Job
from studio.sources.declarations import Declaration, Kind
from studio.sources.inventory import Inventory, source_text, take_inventory
from studio.task.document import digest, split_lines

LANGUAGES = {".py": "python", ".dfy": "dafny", ".rs": "verus", ".v": "coq", ".lean": "lean"}
_NOT_LIBRARY = {"test", "tests", "doc", "docs", "setup", "conftest", "noxfile", "lakefile", "__main__"}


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
        self.keys: dict[Declaration, str] = {}
        self.in_file: dict[str, list[Declaration]] = {}
        seen: Counter[str] = Counter()
        for each in inventory.declarations:
            key = f"{each.file}:{each.name}"
            seen[key] += 1
            self.keys[each] = key if seen[key] == 1 else f"{key}#{seen[key]}"
            self.in_file.setdefault(each.file, []).append(each)
        self.by_key = {key: each for each, key in self.keys.items()}
        self._lines: dict[str, list[str]] = {}

    @classmethod
    def read(cls, root: Path, job: Job) -> "Catalogue":
        return cls(root, take_inventory(root, job))

    @cached_property
    def language(self) -> str:
        """That of most of its declarations."""
        counts = Counter(language_of(each.file) for each in self.inventory.declarations)
        return max(counts, key=counts.__getitem__, default="")

    @cached_property
    def readable(self) -> set[str]:
        return {*self.inventory.files} - {each.file for each in self.inventory.unparsed} | self.in_file.keys()

    def text(self, file: str) -> str:
        return "".join(self._lines_of(file))

    def excerpt(self, item: Declaration) -> str:
        return "".join(self._lines_of(item.file)[item.first_line - 1 : item.last_line])

    def hash_of(self, item: Declaration) -> str:
        return digest(self.excerpt(item).strip())[:16]

    def _lines_of(self, file: str) -> list[str]:
        if file not in self._lines:
            self._lines[file] = split_lines(source_text(self.root, file))
        return self._lines[file]

    def library(self) -> list[Declaration]:
        """What is drafted when nothing is selected: all but tests, set-up scripts and Python's private functions."""
        offered = [each for each in self.keys if language_of(each.file) == self.language and self.is_offered(each)]
        own = [each for each in offered if not _is_aside(each.file)]
        return own or offered

    def is_offered(self, item: Declaration) -> bool:
        if item.kind is Kind.TEST:
            return False
        if language_of(item.file) != "python":
            return True
        owner = self.by_key.get(f"{item.file}:{item.name.rpartition('.')[0]}")
        is_private = item.short_name.startswith("_") and item.short_name != "__init__"
        return item.kind is Kind.FUNCTION and not is_private and (owner is None or owner.kind is Kind.TYPE)

    def select(self, names: Iterable[str]) -> list[Declaration]:
        """By key, by name with as much of its module's path as is needed, or by file or folder."""
        index: dict[str, list[Declaration]] = {}
        for item, key in self.keys.items():
            path = PurePosixPath(item.file)
            parts = [*(each for each in path.with_suffix("").parts if each != "__init__"), *item.name.split(".")]
            words = {key, *(".".join(parts[start:]) for start in range(len(parts)))}
            for word in words | (
                {item.file, *(f"{each}/" for each in path.parents)} if self.is_offered(item) else set()
            ):
                index.setdefault(word, []).append(item)
        chosen: list[Declaration] = []
        for name in names:
            found = index.get(name) or index.get(f"{name}/")
            if not found:
                near = difflib.get_close_matches(name, {each.name for each in self.keys}, 3)
                raise InputError(f"the source has no `{name}`" + (f"; it has {', '.join(near)}" if near else ""))
            chosen += [each for each in found if each.name == name] or found
        return list(dict.fromkeys(other for each in chosen for other in (each, *self._belongings(each))))

    def _belongings(self, item: Declaration) -> list[Declaration]:
        """A function brings its contract, and a Python class its methods."""
        is_class = item.kind is Kind.TYPE and language_of(item.file) == "python"
        return [
            each
            for each in self.in_file[item.file]
            if each.name.startswith(f"{item.name}.")
            and item.first_line <= each.line <= item.last_line
            and (each.kind is Kind.CONTRACT or (is_class and self.is_offered(each)))
        ]


def _is_aside(file: str) -> bool:
    path = PurePosixPath(file)
    return is_test_file(file) or bool(_NOT_LIBRARY & {path.stem, *path.parts})
