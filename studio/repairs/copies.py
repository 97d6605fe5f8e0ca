"""Copies of definitions under a namespace of their own, so that another version can run beside the task's."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from studio.lean.environment import Declaration, Environment
from studio.repairs.syntax import Node, ParsedFile, Scope
from studio.task.edit import Splice
from studio.task.model import Task
from studio.task.tokens import join_name, name_parts


def between(environment: Environment, task: Task, root: str, changed: Collection[str]) -> list[Declaration]:
    """The definitions from a root down to some that change, and the private ones that those need, in their order."""
    reached = [environment.declarations[name] for name in environment.reach([root])]
    definitions = [found for found in reached if found.kind in ("def", "partial") and not found.is_instance]
    wanted = [
        found
        for found in definitions
        if found.name != found.display_name or not environment.reach([found.name]).keys().isdisjoint(changed)
    ]
    return sorted(wanted, key=lambda found: (len(task.imported_files([found.file])), found.file, found.line))


def copied(
    namespace: str,
    declarations: Sequence[Declaration],
    files: Mapping[str, ParsedFile],
    splices: Iterable[tuple[str, Splice]] = (),
) -> str:
    """Text that declares each as `namespace.name`. Among themselves, the copies take the place of the originals."""
    commands: dict[Node, Declaration] = {}
    for declaration in declarations:
        commands.setdefault(files[declaration.file].command_at(declaration.line), declaration)
    texts, edits = [], list(splices)
    for command, declaration in commands.items():
        own = [edit for file, edit in edits if file == declaration.file and command.start <= edit.start <= command.end]
        scope, parts = files[declaration.file].scope_at(command.start), name_parts(declaration.display_name)
        outer = next((at for at, line in enumerate(scope.opening) if line.startswith("namespace")), len(scope.opening))
        # What is not copied is still found under the namespaces that the original stands in.
        prefixes = [f"open {join_name(parts[:count])}" for count in range(1, len(parts))]
        opening = (*prefixes, *scope.opening[:outer], f"namespace {namespace}", *scope.opening[outer:])
        inner = sum(line.startswith(("namespace", "section", "noncomputable")) for line in scope.opening[outer:])
        closing = (*scope.closing[:inner], f"end {namespace}", *scope.closing[inner:])
        texts.append(Scope(opening, closing).around(command.edited(own)))
    return "".join(texts)
