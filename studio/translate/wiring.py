"""The files that tie a drafted task's modules together: bundles, harness, hub, lakefile and manifest."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from studio.task.links import Role
from studio.task.manifest import MANIFEST, Package, signature_name
from studio.task.model import Task
from studio.translate import ir
from studio.translate.compiler import DraftUnit
from studio.translate.printer import signature_text


def import_lines(modules: Iterable[str]) -> str:
    return "".join(f"import {module}\n" for module in modules)


def module_file(package: Package, kind: str, module: str) -> str:
    return f"{package.name}/{kind}/{module.replace('.', '/')}.lean"


def wiring_texts(
    frame: Task, packages: Mapping[str, Package], members: Mapping[str, Sequence[DraftUnit]]
) -> dict[str, str]:
    manifest, root = frame.manifest, frame.manifest.root_package
    modules: dict[Package, list[str]] = {}
    for module, package in packages.items():
        modules.setdefault(package, []).append(module)
    files, values, entries = {}, [], []
    for package, own in modules.items():
        apis = [unit.name for module in own for unit in members[module] if unit.role is Role.API]
        fields = "".join(f"  {name} : {root}.{signature_name(name)}\n" for name in apis)
        head = import_lines(f"{package.name}.Impl.{other}" for other in own)
        files[package.bundle] = f"{head}\nstructure {package.bundle_type} where\n{fields}"
        values.append(
            f"  {package.repo_impl_field} := {{\n"
            + "".join(f"    {name} := {root}.{name}\n" for name in apis)
            + "  }\n"
        )
        names = {key: getattr(package, key) for key in ("name", "bundle", "bundle_type", "repo_impl_field")}
        entries.append(names | {"modules": [_entry(package, other, members[other]) for other in own]})
    field, bundles = manifest.packages[0].repo_impl_field, import_lines(f"{member.name}.Bundle" for member in modules)
    harness = (
        frame.text(manifest.harness)
        .replace(f"import {root}.Bundle\n", bundles)
        .replace(
            f"  {field} : {root}Bundle\n",
            "".join(f"  {member.repo_impl_field} : {member.bundle_type}\n" for member in modules),
        )
        .replace(f"  {field} := {{\n  }}\n", "".join(values))
    )
    impls, specs = (
        import_lines(f"{package.name}.{kind}.{member}" for member, package in packages.items())
        for kind in ("Impl", "Spec")
    )
    head, mark, library = frame.text(manifest.lakefile).partition("\n[[lean_lib]]")
    return files | {
        manifest.harness: harness,
        manifest.hub: f"{impls}{bundles}import {root}.Harness\n{specs}import {root}.Test\n",
        manifest.lakefile: head
        + "".join(mark + library.replace(f'"{root}"', f'"{member.name}"') for member in modules),
        MANIFEST: manifest.source.set(["packages"], entries).text,
    }


def _entry(package: Package, module: str, units: Sequence[DraftUnit]) -> dict[str, Any]:
    apis = [
        {"name": unit.name, "sig": signature_name(unit.name), "type": signature_text(unit.declared)}
        for unit in units
        if unit.role is Role.API and isinstance(unit.declared, ir.Def)
    ]
    files = {kind.lower(): module_file(package, kind, module) for kind in ("Impl", "Spec")}
    return {"name": module, **files, "apis": apis, "specs": [unit.name for unit in units if unit.role is Role.SPEC]}
