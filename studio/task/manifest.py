"""`manifest.json` as typed values. Changes go through its text, so unknown keys are never touched."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from studio.errors import InputError
from studio.task.json_text import JsonText
from studio.task.schema import Violation, violations

MANIFEST = "manifest.json"
Pointer = tuple[str | int, ...]


class Mode(StrEnum):
    PROOF = "proof"
    CODEPROOF = "codeproof"


@dataclass(frozen=True)
class Api:
    name: str
    sig: str | None
    type: str | None
    has_slot: bool
    pointer: Pointer


@dataclass(frozen=True)
class Spec:
    name: str
    pointer: Pointer

    def theorem(self, kind: str) -> str:
        return f"{kind}_{self.name.removeprefix('spec_')}"


@dataclass(frozen=True)
class Module:
    package: str
    name: str
    impl: str | None
    spec: str | None
    apis: tuple[Api, ...]
    specs: tuple[Spec, ...]
    spec_helpers: tuple[str, ...]
    pointer: Pointer

    @property
    def proof_file(self) -> str:
        return f"{self.package}/Proof/{self.name}.lean"

    @property
    def spec_import(self) -> str:
        """What the generated stubs import."""
        return self.spec.removesuffix(".lean").replace("/", ".") if self.spec else self.spec_import_by_name

    @property
    def spec_import_by_name(self) -> str:
        """What they import without a `spec`, and always under Vero at ef1757d."""
        return f"{self.package}.Spec.{self.name.replace('/', '.')}"


@dataclass(frozen=True)
class Package:
    name: str
    bundle: str
    bundle_type: str
    repo_impl_field: str
    modules: tuple[Module, ...]
    pointer: Pointer


@dataclass(frozen=True)
class Manifest:
    source: JsonText
    benchmark_id: str
    lean_version: str
    modes: tuple[Mode, ...]
    root_package: str
    hub: str
    harness: str
    test: str
    lakefile: str
    packages: tuple[Package, ...]
    trusted_axioms: tuple[str, ...]

    @property
    def modules(self) -> list[Module]:
        return [module for package in self.packages for module in package.modules]

    @property
    def specs(self) -> list[tuple[Module, Spec]]:
        return [(module, spec) for module in self.modules for spec in module.specs]

    @property
    def apis(self) -> list[tuple[Module, Api]]:
        """The APIs that a solver writes."""
        return [(module, api) for module in self.modules for api in module.apis if api.has_slot]

    @property
    def impl_files(self) -> list[str]:
        return list(dict.fromkeys(module.impl for module in self.modules if module.impl))

    @property
    def spec_files(self) -> list[str]:
        return list(dict.fromkeys(module.spec for module in self.modules if module.spec))

    @property
    def lean_files(self) -> list[str]:
        """Every Lean file that the manifest lists, in import order."""
        bundles = [package.bundle for package in self.packages]
        return list(dict.fromkeys([*self.impl_files, *bundles, self.harness, *self.spec_files, self.test, self.hub]))

    def package_of(self, module: Module) -> Package:
        return next(package for package in self.packages if module in package.modules)

    def line_of(self, pointer: Pointer) -> int:
        return self.source.line_of(pointer)


def signature_name(api: str) -> str:
    return f"{api[:1].upper()}{api[1:]}Sig"


def parse_manifest(text: str) -> Manifest | list[Violation]:
    try:
        source = JsonText(text, MANIFEST)
    except InputError as error:
        return [Violation("$", error.line or 1, error.cause)]
    if found := violations("manifest", source):
        return found
    data = source.value
    packages = tuple(_package(entry, ("packages", i)) for i, entry in enumerate(data["packages"]))
    if all(package.name != data["root_package"] for package in packages):
        line = source.line_of(["root_package"])
        return [Violation("$.root_package", line, f"no package is named {data['root_package']!r}")]
    return Manifest(
        source=source,
        benchmark_id=data["benchmark_id"],
        lean_version=data["lean_version"],
        modes=tuple(Mode(mode) for mode in data["modes_supported"]),
        root_package=data["root_package"],
        hub=_path(data["files"]["root_hub"]),
        harness=_path(data["files"]["harness"]),
        test=_path(data["files"]["test"]),
        lakefile=_path(data["files"]["lakefile"]),
        packages=packages,
        trusted_axioms=tuple(data.get("trusted_axioms") or ()),
    )


def _package(data: dict[str, Any], pointer: Pointer) -> Package:
    modules = tuple(_module(data["name"], entry, (*pointer, "modules", i)) for i, entry in enumerate(data["modules"]))
    return Package(data["name"], _path(data["bundle"]), data["bundle_type"], data["repo_impl_field"], modules, pointer)


def _module(package: str, data: dict[str, Any], pointer: Pointer) -> Module:
    return Module(
        package=package,
        name=data["name"],
        impl=_path(data["impl"]) if data.get("impl") else None,
        spec=_path(data["spec"]) if data.get("spec") else None,
        apis=tuple(
            Api(api["name"], api.get("sig"), api.get("type"), api.get("kind", "api") == "api", (*pointer, "apis", i))
            for i, api in enumerate(data.get("apis", ()))
        ),
        specs=tuple(Spec(_name(spec), (*pointer, "specs", i)) for i, spec in enumerate(data["specs"])),
        spec_helpers=tuple(_name(helper) for helper in data.get("spec_helpers") or ()),
        pointer=pointer,
    )


def _name(entry: str | dict[str, Any]) -> str:
    return entry if isinstance(entry, str) else str(entry["name"])


def _path(path: str) -> str:
    return "/".join(part for part in path.split("/") if part not in ("", "."))
