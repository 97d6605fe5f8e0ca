"""The manifest against the elaborated code, both ways."""

from asyncio import gather
from collections.abc import Iterator
from dataclasses import replace

from studio.checks.elaborated import ElaboratedTask
from studio.checks.findings import Code, Finding, QuickFix
from studio.checks.layout import mismatch_at, unlisted_spec
from studio.lean.bindings import BoundApi, bind_spec
from studio.lean.build import Build
from studio.lean.environment import Declaration, Environment, Harness
from studio.lean.protocol import SameType
from studio.task.model import Task
from studio.task.render import unlisted_code_slots
from studio.task.tokens import code_tokens


async def check_signatures(elaborated: ElaboratedTask) -> list[Finding]:
    """Each API's signature, against its type in the manifest and its field in the bundle."""
    apis = [bound for bound in elaborated.apis if elaborated.build.is_built(bound.module.impl)]
    return list(filter(None, await gather(*(_signature(elaborated, bound) for bound in apis))))


def check_consistency(elaborated: ElaboratedTask) -> Iterator[Finding]:
    task, build, environment = elaborated.task, elaborated.build, elaborated.environment
    apis = [bound for bound in elaborated.apis if build.is_built(bound.module.impl)]
    for bound in apis:
        if bound.declaration is None:
            message = f"listed, but not defined in {bound.module.impl}"
            yield mismatch_at(task.manifest, bound.api.pointer, bound.api.name, message)
    if environment.harness:
        yield from _harness(task, environment, environment.harness, apis)
    elif build.is_built(task.manifest.harness):
        harness = task.manifest.harness
        yield Finding(Code.MANIFEST_MISMATCH, harness, environment.harness_problem or "", harness, 1)
    yield from _specs(build, environment)


async def _signature(elaborated: ElaboratedTask, bound: BoundApi) -> Finding | None:
    task, api, file = elaborated.task, bound.api, bound.module.impl
    if api.sig is None:
        return None

    async def differs(signature: str) -> bool:
        """False too where Lean cannot read the text."""
        request = SameType(signature, api.type or "")
        return bool(api.type) and await elaborated.reply(request, elaborated.keys.of_all_code(), api.name) is False

    signature = next((found for found in elaborated.environment.in_file(file) if found.is_called(api.sig)), None)
    in_bundle = bound.field.signature if bound.field else None
    if signature is None:
        key, message = "sig", f"`{api.sig}` is not defined in {file}"
    elif _written_type(task, signature) != _words(api.type or "") and await differs(signature.name):
        key, message = "type", f"the manifest gives the type `{api.type}`, which is not what `{api.sig}` says"
    elif in_bundle and in_bundle != signature.name and await differs(in_bundle):
        key, message = "sig", f"the bundle's field is a `{in_bundle}`, not a `{api.sig}`"
    else:
        return None
    finding = mismatch_at(task.manifest, (*api.pointer, key), api.name, message)
    return finding.fixed_by(QuickFix.COPY_TYPES if key == "type" else None)


def _words(text: str) -> list[str]:
    return [token.text for token in code_tokens(text)]


def _written_type(task: Task, signature: Declaration) -> list[str]:
    tokens = code_tokens(task.text(signature.file))
    words = [token.text for token in tokens if signature.line <= token.line <= signature.last_line]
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
    for name in sorted(harness.packages.keys() - known_packages):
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
            has_slot = any(field.name in unlisted_code_slots(task, file) for file in manifest.impl_files)
            finding = Finding(Code.MANIFEST_MISMATCH, field.name, message, place.file, place.line)
            yield finding.fixed_by(QuickFix.LIST_SLOTS if has_slot else None)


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
        for found in environment.in_file(file):
            if found.kind == "theorem" and found.line in keyword_lines:
                message = "a theorem in a Spec file is not graded, and Vero's validator refuses it; mark it as a spec"
                yield Finding(Code.MANIFEST_MISMATCH, found.display_name, message, file, found.line)
            elif found.is_spec and found.name not in used and not any(map(found.is_called, helpers)):
                finding = unlisted_spec(found.display_name, file, found.line)
                is_meant = found.display_name.rpartition(".")[2].startswith("spec_")
                yield finding if is_meant else replace(finding, code=Code.LAYOUT_REMARK)
