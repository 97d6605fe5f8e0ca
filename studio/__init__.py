"""Lean Task Studio: curate Lean 4 benchmark tasks in the Vero format.

The names in `__all__` are the interface for programs. Every module below this one is internal.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

from studio.moved import MovedModules

if TYPE_CHECKING:
    from studio.checks.findings import Code, Finding, Severity
    from studio.checks.report import Report
    from studio.checks.verdicts import SpecResult, Verdict
    from studio.errors import InputError, StudioError
    from studio.grading.report import Grade, Status
    from studio.interface import CuratedTask, export, find_tasks, open_task
    from studio.lean.job import Progress
    from studio.operations.trying.specs import TriedSpec
    from studio.release.bundle import ExportRefusedError
    from studio.repairs.search import Repair

__version__ = "0.1.0"
__all__ = [
    "Code",
    "CuratedTask",
    "ExportRefusedError",
    "Finding",
    "Grade",
    "InputError",
    "Progress",
    "Repair",
    "Report",
    "Severity",
    "SpecResult",
    "Status",
    "StudioError",
    "TriedSpec",
    "Verdict",
    "export",
    "find_tasks",
    "open_task",
]

_HOMES = {
    "checks.findings": ("Code", "Finding", "Severity"),
    "checks.report": ("Report",),
    "checks.verdicts": ("SpecResult", "Verdict"),
    "errors": ("InputError", "StudioError"),
    "grading.report": ("Grade", "Status"),
    "interface": ("CuratedTask", "export", "find_tasks", "open_task"),
    "lean.job": ("Progress",),
    "operations.trying.specs": ("TriedSpec",),
    "release.bundle": ("ExportRefusedError",),
    "repairs.search": ("Repair",),
}

sys.meta_path.append(MovedModules())

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Every command imports this module, so each name is loaded only when it is first used."""
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"studio.{module}"), name)
        raise AttributeError(f"module 'studio' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
