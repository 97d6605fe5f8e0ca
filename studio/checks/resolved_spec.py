"""A spec of the manifest, resolved to its declaration and all that it rests on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from studio.checks.findings import Code, Finding
from studio.checks.verdicts import SpecResult, Verdict
from studio.lean.bindings import bind_spec
from studio.lean.build import Build
from studio.lean.environment import SORRY, BundleField, Declaration, Environment, Meaning
from studio.task.manifest import MANIFEST, Module, Spec
from studio.task.model import Task
from studio.task.tokens import code_tokens


@dataclass(frozen=True, eq=False)
class ResolvedSpec:
    entry: Spec
    declaration: Declaration
    support: tuple[Declaration, ...]
    fields: frozenset[BundleField]  # the APIs that it reaches through `impl`

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def lean_name(self) -> str:
        return self.declaration.name

    @cached_property
    def meaning(self) -> Meaning:
        return Meaning.of(self.support)

    def of_kind(self, *kinds: str) -> list[Declaration]:
        return [declaration for declaration in self.support if declaration.kind in kinds]

    @property
    def unfinished(self) -> list[Declaration]:
        return [declaration for declaration in self.support if SORRY in declaration.axioms]

    def finding(self, code: Code, message: str, evidence: str = "") -> Finding:
        place = self.declaration
        return Finding(code, self.name, message, place.file, place.line, evidence).about(self.meaning)

    def result(self, verdict: Verdict, **details: Any) -> SpecResult:
        result = SpecResult(self.name, verdict, self.declaration.file, self.declaration.line)
        return replace(result, rests_on=self.meaning.digest, weak_hash=self.meaning.weak_hash, **details)


def unchecked(task: Task, module: Module, spec: Spec, reason: str) -> SpecResult:
    tokens = code_tokens(task.text(module.spec)) if module.spec in task.documents and module.spec else []
    line = next((token.line for token in tokens if token.text == spec.name), None)
    file, line = (module.spec, line) if line else (MANIFEST, task.manifest.line_of(spec.pointer))
    return SpecResult(spec.name, Verdict.UNKNOWN, file, line, reason=f"not checked: {reason}")


def resolve_spec(build: Build, environment: Environment, module: Module, spec: Spec) -> ResolvedSpec | SpecResult:
    """Find a spec in the elaborated task, or give the verdict that says why it is not there."""
    declaration = bind_spec(environment, module, spec)
    if not build.is_built(module.spec):
        return unchecked(build.task, module, spec, "its file was not built")
    if environment.harness is None:
        return unchecked(build.task, module, spec, environment.harness_problem or "")
    if declaration is None or not declaration.is_spec:
        return unchecked(build.task, module, spec, "there is no such definition of type `RepoImpl → Prop`")
    name = declaration.name
    return ResolvedSpec(spec, declaration, tuple(environment.support_of(name)), frozenset(environment.fields_of(name)))
