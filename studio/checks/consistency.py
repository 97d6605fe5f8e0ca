"""The manifest against the elaborated code, both ways."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from studio.checks.findings import Code, Finding
from studio.checks.layout import mismatch_at, unlisted_spec
from studio.lean.bindings import BoundApi, bind_apis, bind_spec
from studio.lean.build import Build
from studio.lean.environment import Declaration, Environment, Harness
from studio.task.model import Task
from studio.task.tokens import code_tokens

# Whether a signature means what a text says; None when Lean cannot read the text.
SameType = Callable[[str, str], bool | None]


def check_consistency(build: Build, environment: Environment, same_type: SameType) -> Iterator[Finding]:
    task = build.task
    apis = [bound for bound in bind_apis(task, environment) if build.is_built(bound.module.impl)]
    for bound in apis:
        yield from _api(task, environment, bound, same_type)
    if environment.harness:
        yield from _harness(task, environment, environment.harness, apis)
    elif build.is_built(task.manifest.harness):
        harness = task.manifest.harness
        yield Finding(Code.MANIFEST_MISMATCH, harness, environment.harness_problem or "", harness, 1)
    yield from _specs(build, environment)


def _api(task: Task, environment: Environment, bound: BoundApi, same_type: SameType) -> Iterator[Finding]:
    manifest, api = task.manifest, bound.api
    if bound.declaration is None:
        yield mismatch_at(manifest, api.pointer, api.name, f"listed, but not defined in {bound.module.impl}")
    if api.sig is None:
        return
    signature = next((each for each in environment.in_file(bound.module.impl) if each.is_called(api.sig)), None)
    in_bundle = bound.field.signature if bound.field else None
    if signature is None:
        yield mismatch_at(
            manifest, (*api.pointer, "sig"), api.name, f"`{api.sig}` is not defined in {bound.module.impl}"
        )
    elif (
        api.type and _written_type(task, signature) != _words(api.type) and same_type(signature.name, api.type) is False
    ):
        message = f"the manifest gives the type `{api.type}`, which is not what `{api.sig}` says"
        yield mismatch_at(manifest, (*api.pointer, "type"), api.name, message)
    elif in_bundle and in_bundle != signature.name and api.type and same_type(in_bundle, api.type) is False:
        message = f"the bundle's field is a `{in_bundle}`, not a `{api.sig}`"
        yield mismatch_at(manifest, (*api.pointer, "sig"), api.name, message)


def _words(text: str) -> list[str]:
    return [token.text for token in code_tokens(text)]


def _written_type(task: Task, signature: Declaration) -> list[str]:
    words = [
        each.text
        for each in code_tokens(task.text(signature.file))
        if signature.line <= each.line <= signature.last_line
    ]
    return words[words.index(":=") + 1 :] if ":=" in words else []


def _harness(task: Task, environment: Environment, harness: Harness, apis: list[BoundApi]) -> Iterator[Finding]:
    manifest = task.manifest
    canonical = environment.declarations[harness.canonical]
    for package in manifest.packages:
        bundle = harness.packages.get(package.repo_impl_field)
        if bundle is None:
            message = f"`RepoImpl` has no bundle in a field `{package.repo_impl_field}`"
            yield mismatch_at(manifest, (*package.pointer, "repo_impl_field"), package.name, message)
        elif not f".{bundle}".endswith(f".{package.bundle_type}"):
            message = f"`RepoImpl.{package.repo_impl_field}` is a `{bundle}`, not a `{package.bundle_type}`"
            yield mismatch_at(manifest, (*package.pointer, "bundle_type"), package.name, message)
    known_packages = {package.repo_impl_field for package in manifest.packages}
    for name in harness.packages.keys() - known_packages:
        yield Finding(
            Code.MANIFEST_MISMATCH, name, "a field of `RepoImpl` that is no package", canonical.file, canonical.line
        )
    for bound in apis:
        if manifest.package_of(bound.module).repo_impl_field not in harness.packages or bound.declaration is None:
            continue
        if bound.field is None:
            yield mismatch_at(manifest, bound.api.pointer, bound.api.name, "listed, but the bundle has no field for it")
        elif bound.declaration.name not in environment.reach(bound.field.references):
            message = f"`canonical` does not fill this field with `{bound.declaration.display_name}`, the solver's code"
            yield Finding(Code.MANIFEST_MISMATCH, bound.api.name, message, canonical.file, canonical.line)
    claimed = {bound.field for bound in apis}
    excused = {api.name for module in manifest.modules for api in module.apis if not api.has_slot}
    for field in harness.fields:
        if field not in claimed and field.name not in excused and field.package in known_packages:
            place = environment.declarations.get(field.projection, canonical)
            message = "in the bundle, but the manifest does not list it as an API"
            yield Finding(Code.MANIFEST_MISMATCH, field.name, message, place.file, place.line)


def _specs(build: Build, environment: Environment) -> Iterator[Finding]:
    manifest = build.task.manifest
    listed = []
    for module, spec in manifest.specs:
        if not build.is_built(module.spec):
            continue
        declaration = bind_spec(environment, module, spec)
        if declaration is None:
            yield mismatch_at(manifest, spec.pointer, spec.name, f"listed, but not defined in {module.spec}")
            continue
        listed.append(declaration.name)
        if environment.harness and not declaration.is_spec:
            message = "a spec must have the form `(impl : RepoImpl) : Prop`"
            yield Finding(Code.MANIFEST_MISMATCH, spec.name, message, declaration.file, declaration.line)
        elif declaration.file != module.spec:
            yield mismatch_at(
                manifest, spec.pointer, spec.name, f"listed in {module.name}, but defined in {declaration.file}"
            )
    used = environment.reach(listed)
    helpers = [name for module in manifest.modules for name in module.spec_helpers]
    for file in manifest.spec_files:
        keyword_lines = (
            {token.line for token in code_tokens(build.task.text(file)) if token.text == "theorem"}
            if build.is_built(file)
            else ()
        )
        for each in environment.in_file(file):
            if each.kind == "theorem" and each.line in keyword_lines:
                message = "a theorem in a Spec file is not graded, and Vero's validator refuses it; mark it as a spec"
                yield Finding(Code.MANIFEST_MISMATCH, each.display_name, message, file, each.line)
            elif each.is_spec and each.name not in used and not any(map(each.is_called, helpers)):
                finding = unlisted_spec(each.display_name, file, each.line)
                is_meant = each.display_name.rpartition(".")[2].startswith("spec_")
                yield finding if is_meant else replace(finding, code=Code.LAYOUT_REMARK)
