"""What reading and running the source shows: its trees, what its names mean, and the calls that its tests make."""

import ast
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from studio.sources.declarations import ItemKind, SourceItem
from studio.translate.catalogue import Catalogue, is_test_file
from studio.translate.python.inside.wire import Instance, decode
from studio.translate.python.interpreter import Interpreter, PythonError
from studio.translate.python.meanings import Meaning, mangled
from studio.translate.python.trees import Tree
from studio.translate.refusal import RefusalError

_MOST_TEST_FILES = 8  # for each file of the source


@dataclass(frozen=True)
class ObservedCall:
    before: Mapping[str, Any]
    after: Mapping[str, Any]
    returned: bool
    is_inner: bool  # the function made it itself
    result: Any
    is_outermost: bool  # no other function of its file was running


class Observer:
    def __init__(self, catalogue: Catalogue, interpreter: Interpreter, chosen: Collection[str] = ()) -> None:
        """If some files are `chosen`, only their tests are run. A large library has too many."""
        self.catalogue, self.interpreter = catalogue, interpreter
        self._trees: dict[str, Tree] = {}
        self._traced: set[str] = set()
        self._calls: dict[tuple[str, int], list[ObservedCall]] = {}
        self._meanings: dict[tuple[str, ...], Meaning] = {}
        uses: dict[str, Counter[str]] = {}
        for item in catalogue.inventory.declarations:
            if is_test_file(item.file) or item.kind is ItemKind.TEST:
                for used in (item, *catalogue.inventory.depends_on[item]):
                    uses.setdefault(used.file, Counter())[item.file] += 1
        self._testers = {file: [it for it, _ in counts.most_common(_MOST_TEST_FILES)] for file, counts in uses.items()}
        self._test_files = {file for file, counts in uses.items() if file in counts}
        self._testers = {file: own for file, own in self._testers.items() if file in chosen or not chosen}

    def tree(self, file: str) -> Tree:
        if file not in self._trees:
            text = Path(file).read_text("utf-8") if Path(file).is_absolute() else self.catalogue.text(file)
            self._trees[file] = Tree(text, file)
        return self._trees[file]

    def node_of(self, item: SourceItem) -> ast.stmt | None:
        return self.tree(item.file).definitions.get(item.line)

    def meaning(self, *path: str) -> Meaning:
        if path not in self._meanings:
            try:
                found = self.interpreter.ask("describe", path=path)
            except PythonError as error:
                raise RefusalError(f"{path[0]} cannot be loaded: {error}") from error
            self._meanings[path] = Meaning(**found | {"path": path, "lineage": tuple(found.get("lineage", ()))})
        return self._meanings[path]

    def member(self, owner: Meaning, name: str) -> Meaning:
        return self.meaning(*owner.path, name)

    def meaning_of(self, item: SourceItem) -> Meaning:
        """What its name stands for once its module is loaded, which may be another definition."""
        names = item.name.split(".")
        found = self.meaning(item.file, *map(mangled, names, ["", *names]))
        if found.kind == "property":
            getter = self.member(found, "@fget")
            return getter if getter.line == item.first_line else self.member(found, "@fset")
        return found

    def class_of(self, instance: Instance) -> Meaning:
        return self.meaning(instance.file, *instance.name.split("."))

    def is_subclass(self, kind: Meaning | str, classes: Meaning) -> bool:
        """`kind` is a class of the source, or the name of one of Python's own."""
        try:
            own = kind if isinstance(kind, str) else kind.path
            return bool(self.interpreter.ask("is_subclass", kind=own, classes=classes.path))
        except PythonError as error:
            raise RefusalError(f"`isinstance` cannot be decided for `{classes.path[-1].lstrip('^')}`") from error

    def item_named(self, file: str, name: str) -> SourceItem | None:
        """Of two with one name, the later stands."""
        return next((item for item in reversed(self.catalogue.in_file.get(file, ())) if item.name == name), None)

    def item_of(self, meaning: Meaning) -> SourceItem | None:
        if meaning.kind == "class":
            return self.item_named(meaning.file, meaning.name)
        items = self.catalogue.in_file.get(meaning.file, ()) if meaning.kind == "function" else ()
        return next((it for it in items if it.first_line == meaning.line and it.kind is ItemKind.FUNCTION), None)

    def constant_item(self, meaning: Meaning) -> SourceItem | None:
        """Of a module's own constant."""
        *before, name = meaning.path
        owner = self.meaning(*before) if name[0] != "=" and before[0] else None
        item = (
            self.item_named(owner.file, name.lstrip("^"))
            if owner and (name[0] == "^" or owner.kind == "module")
            else None
        )
        return item if item and item.kind is ItemKind.CONSTANT else None

    def owner_of(self, item: SourceItem) -> SourceItem | None:
        owner = self.item_named(item.file, item.name.rpartition(".")[0])
        return owner if owner and owner.kind is ItemKind.TYPE else None

    def calls_in(self, file: str) -> list[ObservedCall]:
        self._trace([file, *self._testers.get(file, ())])
        return [call for (its, _), calls in self._calls.items() if its == file for call in calls]

    def calls_of(self, item: SourceItem) -> list[ObservedCall]:
        self._trace([item.file, *self._testers.get(item.file, ())])
        return self._calls.get((item.file, item.first_line), [])

    def _trace(self, files: Iterable[str]) -> None:
        for file in (path for path in files if path not in self._traced):
            self._traced.add(file)
            with suppress(PythonError):
                for call in self.interpreter.ask("trace", file=file, with_tests=file in self._test_files):
                    self._note(file, call)

    def _note(self, traced: str, call: dict[str, Any]) -> None:
        # Only a file's own tests count, so that a draft does not depend on what else is drafted with it.
        if traced == call["file"] or traced in self._testers.get(call["file"], ()):
            with suppress(TypeError):  # an object in a set, or as a key
                before, after = (
                    {name: decode(value) for name, value in call.get(key, {}).items()} for key in ("before", "after")
                )
                result = decode(call.get("result"))
                noted = ObservedCall(
                    before, after, call.get("returned", False), call["is_inner"], result, call["is_outermost"]
                )
                self._calls.setdefault((call["file"], call["line"]), []).append(noted)
