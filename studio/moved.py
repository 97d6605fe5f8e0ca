"""Keep released names importable from where they were."""

from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# Each old module or package of `studio`, and where it is now.
_MODULES = {
    "workspace.assistant": "operations.assistant",
    "workspace.audit": "operations.audit",
    "workspace.checking": "analysis.checking",
    "workspace.comparing": "operations.source.comparison",
    "workspace.desktop": "operations.setup.desktop",
    "workspace.doctor": "operations.setup.doctor",
    "workspace.exporting": "operations.release.export",
    "workspace.fixing": "operations.author.fixes",
    "workspace.following": "operations.source.upstream",
    "workspace.grading": "operations.audit.grading",
    "workspace.history": "operations.validate.history",
    "workspace.importing": "operations.source.importing",
    "workspace.keeping": "operations.validate.saved_proofs",
    "workspace.playground": "operations.author.playground",
    "workspace.readiness": "operations.release.readiness",
    "workspace.reviewing": "operations.author.reviews",
    "workspace.suggesting": "operations.author.suggestions",
    "workspace.suite": "operations.validate.suite",
    "workspace.system_libraries": "operations.setup.system_libraries",
    "workspace.trial": "operations.audit.trial",
    "workspace.tutorial": "operations.setup.tutorial",
    "workspace.waiving": "operations.validate.waivers",
}
_RENAMED = {"studio.workspace.fixing": {"mend": "apply_fixes"}}


def _new_name(old: str) -> str | None:
    for before, after in _MODULES.items():
        if f"{old}.".startswith(f"studio.{before}."):
            return old.replace(before, after, 1)
    return None


class MovedModules:
    """An import hook. An old module holds the very objects of the new one."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if new_name := _new_name(name):
            return ModuleSpec(name, self, is_package=hasattr(import_module(new_name), "__path__"))  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        names = vars(import_module(_new_name(module.__name__) or ""))
        vars(module).update({name: value for name, value in names.items() if not name.startswith("__")})
        vars(module).update({old: names[new] for old, new in _RENAMED.get(module.__name__, {}).items()})
