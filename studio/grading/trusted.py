"""The task as its curator wrote it, compiled with the statements that a solver is asked to prove."""

from dataclasses import dataclass

from studio.errors import StudioError
from studio.lean.bindings import BoundApi, api_definitions, bind_apis, bind_spec
from studio.lean.build import Build
from studio.lean.build_plan import Unit
from studio.lean.environment import Environment
from studio.lean.managed import LeanUnavailableError
from studio.lean.session import Lean
from studio.lean.worker import RequestError
from studio.task.manifest import Mode
from studio.task.model import Task
from studio.task.render import STATEMENTS, graded_copy

_LABEL = "Building the reference"


class BrokenReferenceError(Exception):
    """There is nothing to compare a submission with."""


@dataclass(frozen=True)
class Trusted:
    lean: Lean
    build: Build
    statements: Unit
    theorems: dict[tuple[str, str], str]  # the name of each statement, by spec and kind
    apis: list[BoundApi]

    @property
    def holes(self) -> set[str]:
        """The definitions that a solver writes, and that `canonical` can reach."""
        used = self.build.task.imported_files([self.build.task.manifest.harness])
        return api_definitions(bound for bound in self.apis if bound.module.impl in used)

    def has_built(self, unit: Unit) -> bool:
        """Whether the task has this very module, with the same imports."""
        return self.build.is_built(unit.file) and self.build.units[unit.file].key == unit.key


def build_trusted(task: Task, lean: Lean) -> Trusted:
    copy, manifest = graded_copy(task, Mode.PROOF), task.manifest
    files = [file for file in manifest.lean_files if file not in (manifest.test, manifest.hub)]
    build = lean.build(copy, files, _LABEL)
    if missing := [token.text for unit in build.units.values() for token in unit.missing_packages]:
        raise LeanUnavailableError(f"{task.id} imports `{missing[0]}`; get it with `studio packages`")
    if interruption := next((unit.interruption for unit in build.units.values() if unit.interruption), None):
        raise StudioError(f"{interruption} while building the reference, so nothing was graded; try again")
    if not build.is_built(manifest.harness):
        raise BrokenReferenceError(str(build.errors[0]) if build.errors else f"{manifest.harness} is missing")
    try:
        environment = lean.describe(build)
    except RequestError as error:
        raise BrokenReferenceError(f"its files cannot be loaded together: {error}") from error

    file = f"{manifest.root_package}/Proof/StudioStatements.lean"
    header = [f"import {unit.module}" for unit in build.units.values() if unit.built]
    statements = _statements(copy, environment)
    while True:
        names = {key: f"StudioStatement.{key[1]}{index}" for index, key in enumerate(statements)}
        lines = [*header, *(f"theorem {names[key]} : {text} := sorry" for key, text in statements.items())]
        build = lean.build(copy.with_texts({file: "\n".join(lines) + "\n"}), [*files, file], _LABEL)
        unit = build.units[file]
        if unit.built:
            return Trusted(lean, build, unit, names, bind_apis(copy, environment))
        # A spec of the wrong type has no statement. The others can still be graded.
        failed = {error.line for error in unit.errors}
        rest = {key: statements[key] for line, key in enumerate(statements, len(header) + 1) if line not in failed}
        if rest == statements:
            raise BrokenReferenceError(str(unit.errors[0]))
        statements = rest


def _statements(task: Task, environment: Environment) -> dict[tuple[str, str], str]:
    harness = environment.harness
    if harness is None:
        raise BrokenReferenceError(environment.harness_problem or "it has no harness")
    names = {"canonical": f"_root_.{harness.canonical}", "repo_impl": f"_root_.{harness.repo_impl}"}
    return {
        (spec.name, kind): text.format(spec=f"_root_.{declaration.name}", **names)
        for module, spec in task.manifest.specs
        if (declaration := bind_spec(environment, module, spec))
        for kind, text in STATEMENTS.items()
    }
