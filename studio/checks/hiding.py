"""Which helpers frozen text needs, and which can therefore be hidden in a slot."""

from collections.abc import Collection, Iterable, Sequence

from studio.lean.bindings import BoundApi, api_definitions
from studio.lean.environment import Declaration, Environment
from studio.task.markers import AUX_KEYS
from studio.task.model import Task


def is_hidden(task: Task, declaration: Declaration) -> bool:
    slot = task.markup(declaration.file).slot_at(declaration.line)
    return declaration.file in task.manifest.impl_files and slot is not None and slot.key in ("code", *AUX_KEYS)


def needed_by(roots: Collection[Declaration], environment: Environment, apis: Sequence[BoundApi]) -> list[Declaration]:
    """List `roots` and what they depend on, short of the APIs: their code is the solver's to replace."""
    api_names = api_definitions(apis)
    found = {root.name: root for root in roots if root.name not in api_names}
    queue = list(found.values())
    for declaration in queue:
        for name in declaration.uses:
            if name not in found and name not in api_names and name in environment.declarations:
                found[name] = environment.declarations[name]
                queue.append(found[name])
    return sorted(queue, key=lambda declared: (declared.file, declared.line))


def hideable(
    sources: Collection[Declaration], task: Task, environment: Environment, apis: Sequence[BoundApi]
) -> list[Declaration]:
    """Those of some helpers, and of what they call, that no frozen text needs."""
    frozen = [declared for declared in environment.declarations.values() if not is_hidden(task, declared)]
    leaking = [helper for helper in needed_by(sources, environment, apis) if not is_hidden(task, helper)]
    algorithm = [helper for helper in leaking if helper.kind in ("def", "partial")]
    others = [declared for declared in frozen if declared not in algorithm]
    needed = {declared.name for declared in needed_by(others, environment, apis)}
    return [helper for helper in algorithm if helper.name not in needed and helper.file in task.manifest.impl_files]


def nameable_in(
    files: Iterable[str], task: Task, environment: Environment, apis: Sequence[BoundApi]
) -> list[Declaration]:
    """The definitions that a spec in these files can name: the solver keeps them, and they reach no API."""
    visible, api_names = task.imported_files([task.manifest.harness, *files]), api_definitions(apis)

    def is_frozen(name: str) -> bool:
        return name not in api_names and not is_hidden(task, environment.declarations[name])

    return [
        found
        for found in environment.declarations.values()
        if found.kind == "def" and found.file in visible and not found.is_spec and found.name == found.display_name
        if all(map(is_frozen, environment.reach([found.name])))
    ]
