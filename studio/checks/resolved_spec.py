"""A spec that can be examined, with all that it rests on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from studio.checks.findings import Code, Finding
from studio.checks.verdicts import SpecResult, Verdict
from studio.lean.bindings import bind_spec
from studio.lean.build import Build
from studio.lean.environment import SORRY, BundleField, Declaration, Environment, meaning_hash
from studio.task.manifest import MANIFEST, Module, Spec
from studio.task.model import Task
from studio.task.tokens import code_tokens


@dataclass(frozen=True)
class ResolvedSpec:
    module: Module
    spec: Spec
    declaration: Declaration
    support: tuple[Declaration, ...]
    fields: frozenset[BundleField]  # the APIs that it reaches through `impl`

    @cached_property
    def rests_on(self) -> str:
        return meaning_hash(self.support)

    def of_kind(self, *kinds: str) -> list[Declaration]:
        return [each for each in self.support if each.kind in kinds]

    @property
    def unfinished(self) -> list[Declaration]:
        return [each for each in self.support if SORRY in each.axioms]

    def finding(self, code: Code, message: str, evidence: str = "") -> Finding:
        return Finding(
            code, self.spec.name, message, self.declaration.file, self.declaration.line, evidence, self.rests_on
        )

    def result(self, verdict: Verdict, **details: Any) -> SpecResult:
        place = self.declaration
        return replace(SpecResult(self.spec.name, verdict, place.file, place.line, rests_on=self.rests_on), **details)


def unchecked(task: Task, module: Module, spec: Spec, reason: str) -> SpecResult:
    tokens = code_tokens(task.text(module.spec)) if module.spec in task.documents and module.spec else []
    line = next((token.line for token in tokens if token.text == spec.name), None)
    file, line = (module.spec, line) if line else (MANIFEST, task.manifest.line_of(spec.pointer))
    return SpecResult(spec.name, Verdict.UNKNOWN, file, line, reason=reason)


def find_subject(build: Build, environment: Environment, module: Module, spec: Spec) -> ResolvedSpec | SpecResult:
    """The subject, or the verdict that says why there is none."""
    declaration = bind_spec(environment, module, spec)
    if not build.is_built(module.spec):
        reason = "not checked: its file was not built"
    elif environment.harness is None:
        reason = f"not checked: {environment.harness_problem}"
    elif declaration is None or not declaration.is_spec:
        reason = "not checked: there is no such definition of type `RepoImpl → Prop`"
    else:
        return ResolvedSpec(
            module,
            spec,
            declaration,
            tuple(environment.support_of(declaration.name)),
            frozenset(environment.fields_of(declaration.name)),
        )
    return unchecked(build.task, module, spec, reason)
