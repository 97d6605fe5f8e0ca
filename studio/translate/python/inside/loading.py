"""Load as much of the source's modules as can be loaded here."""

from __future__ import annotations
import __future__

import ast
import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import re
import sys
import tokenize
from pathlib import Path
from types import ModuleType
from typing import Any

from .budget import OverBudgetError, budget

_TYPE_PARAMETERS = re.compile(r"^([ \t]*(?:def|class|async def) \w+)\[(?:[^][\n]|\[[^][\n]*\])*\]", re.MULTILINE)
_ALIAS = re.compile(r"^type (\w+)(?:\[[^]\n]*\])? = .*", re.MULTILINE)
_BARE_EXCEPTIONS = re.compile(r"^([ \t]*except )([\w.]+(?:, *[\w.]+)+):", re.MULTILINE)
_LINES_PER_STATEMENT = 2_000_000


def parse(text: str, file: str) -> ast.Module:
    """Syntax that is newer than this interpreter is left out, where it does not change what the code does."""
    try:
        return ast.parse(text, file)
    except SyntaxError:
        older = _BARE_EXCEPTIONS.sub(r"\1(\2):", _ALIAS.sub(r"\1 = object", _TYPE_PARAMETERS.sub(r"\1", text)))
        return ast.parse(older, file)


def _in_python(statement: ast.stmt, defined: dict[str, Any]) -> list[ast.stmt]:
    """Where a module tries to replace its own functions by compiled ones, it is made to go without."""
    first = statement.body[0] if isinstance(statement, ast.Try) and statement.handlers else None
    if isinstance(statement, ast.Try) and isinstance(first, ast.ImportFrom) and (first.module or "").startswith("_"):
        own = {
            name
            for name, it in defined.items()
            if callable(it) and getattr(it, "__module__", "") == defined["__name__"]
        }
        if not first.level and own and any(alias.name in ("*", *own) for alias in first.names):
            return statement.handlers[0].body
    return [statement]


class Absent:
    """What a failed import would have given. It may be passed around, as a default is, and any use of it fails."""

    def __init__(self, cause: str) -> None:
        self.cause = cause

    def _fail(self, *_: Any, **__: Any) -> Any:
        raise ImportError(self.cause)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._fail()

    __call__ = __bool__ = __iter__ = __getitem__ = __instancecheck__ = __mro_entries__ = _fail


class _Loader(importlib.machinery.SourceFileLoader):
    """A statement that fails, such as the import of a missing package, costs only what it would have defined."""

    def exec_module(self, module: ModuleType) -> None:
        with tokenize.open(self.path) as stream:
            tree = parse(stream.read(), self.path)
        failures = vars(module).setdefault("__failures__", [])
        for statement in (step for written in tree.body for step in _in_python(written, vars(module))):
            try:
                flags = __future__.annotations.compiler_flag
                code = compile(ast.Module([statement], []), self.path, "exec", flags, dont_inherit=True)
                with budget(_LINES_PER_STATEMENT):
                    exec(code, vars(module))
            except (Exception, SystemExit, OverBudgetError) as error:
                failures.append(f"line {statement.lineno}: {type(error).__name__}: {error}"[:200])
                if isinstance(error, ImportError) and isinstance(statement, (ast.Import, ast.ImportFrom)):
                    absent = Absent(f"{module.__name__} failed at {failures[-1]}")
                    for alias in statement.names:
                        vars(module).setdefault(alias.asname or alias.name.partition(".")[0], absent)
        vars(module)["__doc__"] = ast.get_docstring(tree, clean=False)


class SourceFinder(importlib.abc.MetaPathFinder):
    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = f"{root}/"
        self._modules: dict[str, ModuleType] = {}
        # After the standard library, so that a file called `queue.py` does not break it.
        at = next((index for index, path in enumerate(sys.path) if "-packages" in path), len(sys.path))
        sys.path[at:at] = [str(root), str(root / "src")]
        sys.meta_path.insert(sys.meta_path.index(importlib.machinery.PathFinder), self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec and spec.origin and spec.origin.endswith(".py") and self.relative(spec.origin):
            spec.loader = _Loader(name, spec.origin)
        return spec

    def relative(self, path: str | None) -> str | None:
        return path[len(self._prefix) :] if path and path.startswith(self._prefix) else None

    def file_of(self, kind: type) -> str | None:
        return self.relative(getattr(sys.modules.get(kind.__module__), "__file__", None))

    def module(self, file: str) -> ModuleType:
        if file not in self._modules:
            # A script imports its neighbours by their bare names.
            sys.path.append(str((self.root / file).parent))
            try:
                self._modules[file] = self._load(file)
            finally:
                sys.path.pop()
        return self._modules[file]

    def _load(self, file: str) -> ModuleType:
        parts = [part for part in Path(file).with_suffix("").parts if part != "__init__"]
        name = ".".join(parts[1:] if parts[:1] == ["src"] and parts[1:] else parts)
        try:
            found = importlib.util.find_spec(name)
            if found and self.relative(found.origin) == file:
                return importlib.import_module(name)
        except (ImportError, ValueError, AttributeError):
            pass
        name, path = f"source_{len(self._modules)}", str(self.root / file)
        spec = importlib.util.spec_from_file_location(name, path, loader=_Loader(name, path))
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
        return sys.modules[name]

    def find(self, file: str, dotted: str) -> Any:
        found: Any = self.module(file)
        for index, part in enumerate(dotted.split(".")):
            found = getattr(sys.modules["builtins"] if index == 0 and not hasattr(found, part) else found, part)
        return found
