"""What reading and running the source shows: its trees, what its names mean, and the calls that its tests make."""

import ast
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from studio.sources.declarations import ItemKind, SourceItem
from studio.translate.catalogue import Catalogue, is_test_file
from studio.translate.python.inside.loading import parse
from studio.translate.python.inside.wire import decode
from studio.translate.python.interpreter import Interpreter, PythonError
from studio.translate.refusal import RefusalError


@dataclass(frozen=True)
class ObservedCall:
    before: Mapping[str, Any]
    after: Mapping[str, Any]
    returned: bool
    is_inner: bool  # the function made it itself


class Observer:
    def __init__(self, catalogue: Catalogue, interpreter: Interpreter) -> None:
        self.catalogue, self.interpreter = catalogue, interpreter
        self._trees: dict[str, dict[int, ast.stmt]] = {}
        self._traced: set[str] = set()
        self._calls: dict[tuple[str, int], list[ObservedCall]] = {}
        self._meanings: dict[tuple[str, str], dict[str, Any]] = {}
        self._testers: dict[str, set[str]] = {}
        for item in catalogue.inventory.declarations:
            if is_test_file(item.file) or item.kind is ItemKind.TEST:
                for used in (item, *catalogue.inventory.depends_on[item]):
                    self._testers.setdefault(used.file, set()).add(item.file)

    def node_of(self, item: SourceItem) -> ast.stmt | None:
        if item.file not in self._trees:
            try:
                tree = parse(self.catalogue.text(item.file), item.file)
            except (SyntaxError, ValueError) as error:
                cause = getattr(error, "msg", str(error))
                raise RefusalError(f"this Python cannot read the file: {cause}", getattr(error, "lineno", 1)) from error
            kinds = (ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)
            self._trees[item.file] = {
                node.lineno: node for node in reversed(list(ast.walk(tree))) if isinstance(node, kinds)
            }
        return self._trees[item.file].get(item.line)

    def meaning(self, file: str, name: str) -> dict[str, Any]:
        if (file, name) not in self._meanings:
            try:
                self._meanings[file, name] = self.interpreter.ask("resolve", file=file, name=name)
            except PythonError as error:
                raise RefusalError(f"{file} cannot be loaded: {error}") from error
        return self._meanings[file, name]

    def item_named(self, file: str, name: str) -> SourceItem | None:
        """Of two with one name, the later stands."""
        return next((item for item in reversed(self.catalogue.in_file.get(file, ())) if item.name == name), None)

    def item_meant(self, file: str, name: str) -> SourceItem | None:
        meaning = self.meaning(file, name)
        return self.item_named(meaning["file"], meaning["name"]) if meaning.get("file") else None

    def calls_of(self, item: SourceItem) -> list[ObservedCall]:
        self._trace([item.file, *sorted(self._testers.get(item.file, ()))])
        return self._calls.get((item.file, item.first_line), [])

    def _trace(self, files: Iterable[str]) -> None:
        for file in (path for path in files if path not in self._traced):
            self._traced.add(file)
            with suppress(PythonError):
                for call in self.interpreter.ask("trace", file=file, with_tests=file in self._testers.get(file, ())):
                    self._note(file, call)

    def _note(self, traced: str, call: dict[str, Any]) -> None:
        # Only a file's own tests count, so that a draft does not depend on what else is drafted with it.
        if traced == call["file"] or traced in self._testers.get(call["file"], ()):
            with suppress(TypeError):  # an object in a set, or as a key
                before, after = (
                    {name: decode(value) for name, value in call.get(key, {}).items()} for key in ("before", "after")
                )
                noted = ObservedCall(before, after, call.get("returned", False), call["is_inner"])
                self._calls.setdefault((call["file"], call["line"]), []).append(noted)
