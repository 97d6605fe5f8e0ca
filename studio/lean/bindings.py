"""Which Lean declarations the manifest's APIs, specs and axioms stand for."""

from collections.abc import Iterable
from dataclasses import dataclass

from studio.lean.environment import SORRY, BundleField, Declaration, Environment
from studio.task.manifest import Api, Module, Spec
from studio.task.model import Task

STANDARD_AXIOMS = frozenset({"propext", "Classical.choice", "Quot.sound"})


@dataclass(frozen=True)
class BoundApi:
    module: Module
    api: Api
    declaration: Declaration | None
    field: BundleField | None


def allowed_axioms(task: Task) -> frozenset[str]:
    return STANDARD_AXIOMS | set(task.manifest.trusted_axioms) - {SORRY}


def bind_apis(task: Task, environment: Environment) -> list[BoundApi]:
    bound = []
    for module, api in task.manifest.apis:
        declaration = _api_declaration(task, environment, module, api)
        package = task.manifest.package_of(module).repo_impl_field
        fields = (
            [field for field in environment.harness.fields if field.package == package] if environment.harness else []
        )
        wired = [field for field in fields if declaration and declaration.name in field.references]
        named = [field for field in fields if field.name == api.name]
        field = next(iter([field for field in wired if field in named] + wired + named), None)
        bound.append(BoundApi(module, api, declaration, field))
    return bound


def api_definitions(apis: Iterable[BoundApi]) -> set[str]:
    return {bound.declaration.name for bound in apis if bound.declaration}


def bind_spec(environment: Environment, module: Module, spec: Spec) -> Declaration | None:
    """The manifest may leave out a spec's namespace."""
    exact = environment.declarations.get(spec.name)
    if exact and (exact.is_spec or exact.file == module.spec):
        return exact
    return next((found for found in environment.in_file(module.spec) if found.is_called(spec.name)), None)


def _api_declaration(task: Task, environment: Environment, module: Module, api: Api) -> Declaration | None:
    """`def=` need not be the Lean name, so the declaration around the slot comes first."""
    definitions = [found for found in environment.in_file(module.impl) if found.kind in ("def", "partial", "opaque")]
    named = [found for found in definitions if found.is_called(api.name)]
    slot = task.markup(module.impl).find("code", api.name) if module.impl else None
    if slot is None:
        return next(iter(named), None)
    around = [found for found in definitions if found.line <= slot.start_line <= found.last_line]
    inside = [found for found in definitions if slot.holds(found.line)]
    return next(iter(around + [found for found in inside if found in named] + inside[-1:] + named), None)
