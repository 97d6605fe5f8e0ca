"""New tasks and modules, and the properties of a task."""

import datetime
import re
from dataclasses import dataclass
from pathlib import Path

from studio.errors import InputError
from studio.task.edit import Edit
from studio.task.json_text import dump
from studio.task.manifest import MANIFEST, Manifest, Mode, parse_manifest
from studio.task.model import CORE_LIBRARIES, TOOLCHAIN, Task
from studio.task.source_text import with_import
from studio.task.templates import template

_MODULE_PART = re.compile(r"[A-Z][A-Za-z0-9_]*")
_DEVICE_NAME = re.compile(r"aux|con|nul|prn|(com|lpt)[1-9]", re.IGNORECASE)
_TAKEN_ROOTS = (*CORE_LIBRARIES, "RepoImpl", "StudioWorker", "Type", "Prop", "Sort")


@dataclass(frozen=True)
class Properties:
    benchmark_id: str
    description: str
    lean_version: str
    modes: tuple[Mode, ...]
    trusted_axioms: tuple[str, ...]
    language: str
    repo_url: str
    commit_hash: str


def is_device_name(part: str) -> bool:
    """Whether Windows reserves this name, which Lean then refuses for a module."""
    return _DEVICE_NAME.fullmatch(part) is not None


def toolchain_text(version: str) -> str:
    return f"leanprover/lean4:v{version}\n"


def package_name(folder_name: str) -> str:
    name = "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", folder_name))
    usable = _MODULE_PART.fullmatch(name) and name not in _TAKEN_ROOTS and not is_device_name(name)
    return name if usable else f"Task{name}"


def new_task(folder: Path, *, lean_version: str, package: str | None = None, module: str = "Core") -> Task:
    root = package or package_name(folder.name)
    require_module_name([root])
    if root in _TAKEN_ROOTS:
        raise InputError(f"Lean already uses the name `{root}`; choose another package name")
    field = root[0].lower() + root[1:]
    if field in template("keywords.txt").split():
        field += "Api"
    manifest = {
        "benchmark_id": re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", root).lower(),
        "description": None,
        "lean_version": lean_version,
        "modes_supported": list(Mode),
        "source": {"language": None, "repo_url": None, "commit_hash": None, "path": None},
        "curation": {"date": datetime.date.today().isoformat()},
        "root_package": root,
        "files": {
            "root_hub": f"{root}.lean",
            "harness": f"{root}/Harness.lean",
            "test": f"{root}/Test.lean",
            "lakefile": "lakefile.toml",
        },
        "packages": [
            {
                "name": root,
                "bundle": f"{root}/Bundle.lean",
                "bundle_type": f"{root}Bundle",
                "repo_impl_field": field,
                "modules": [],
            }
        ],
    }
    lake_manifest = {
        "version": "1.1.0",
        "packagesDir": ".lake/packages",
        "packages": [],
        "name": root,
        "lakeDir": ".lake",
    }
    task = Task(folder, {}).with_texts(
        {
            MANIFEST: dump(manifest),
            TOOLCHAIN: toolchain_text(lean_version),
            "lakefile.toml": template("lakefile.toml", root=root),
            "lake-manifest.json": dump(lake_manifest),
            f"{root}.lean": "".join(f"import {root}.{name}\n" for name in ("Bundle", "Harness", "Test")),
            f"{root}/Bundle.lean": f"structure {root}Bundle where\n",
            f"{root}/Harness.lean": template("Harness.lean", root=root, field=field) + template("JointUnsat.lean"),
            f"{root}/Test.lean": template("Test.lean", root=root),
        }
    )
    return task.apply(add_module(task, module))


def require_free_module_name(manifest: Manifest, name: str) -> str:
    """Check a new module's name, and return it with dots: with `/`, the grader cannot build a joint claim."""
    name = name.replace("/", ".")
    require_module_name(name.split("."))
    if name.lower() in {module.name.replace("/", ".").lower() for module in manifest.modules} | {"joint"}:
        raise InputError(f"the module name `{name}` is taken", MANIFEST)
    return name


def add_module(task: Task, name: str) -> Edit:
    manifest = task.manifest
    name, root = require_free_module_name(manifest, name), manifest.root_package
    impl, spec = (f"{root}/{kind}/{name.replace('.', '/')}.lean" for kind in ("Impl", "Spec"))
    package = next(package for package in manifest.packages if package.name == root)
    entry = {"name": name, "impl": impl, "spec": spec, "apis": [], "specs": []}
    impl_import, spec_import = f"{root}.Impl.{name}", f"{root}.Spec.{name}"
    texts = {
        impl: template("Impl.lean", root=root),
        spec: template("Spec.lean", root=root),
        # A file that is already there is adopted as it is.
        **{path: task.text(path) for path in (impl, spec) if path in task.documents},
        MANIFEST: manifest.source.append((*package.pointer, "modules"), entry).text,
        package.bundle: with_import(task.text(package.bundle), impl_import),
        manifest.test: with_import(task.text(manifest.test), impl_import),
        manifest.hub: with_import(with_import(task.text(manifest.hub), impl_import), spec_import),
    }
    return task.edit_to(task.with_texts(texts), f"New module {name}")


def read_properties(task: Task) -> Properties:
    manifest = task.manifest
    data = manifest.source.value
    return Properties(
        benchmark_id=manifest.benchmark_id,
        description=data.get("description") or "",
        lean_version=manifest.lean_version,
        modes=manifest.modes,
        trusted_axioms=manifest.trusted_axioms,
        language=data["source"].get("language") or "",
        repo_url=data["source"].get("repo_url") or "",
        commit_hash=data["source"].get("commit_hash") or "",
    )


def set_properties(task: Task, new: Properties) -> Edit:
    old, source = read_properties(task), task.manifest.source
    paths = {
        "benchmark_id": ("benchmark_id",),
        "description": ("description",),
        "lean_version": ("lean_version",),
        "modes": ("modes_supported",),
        "trusted_axioms": ("trusted_axioms",),
        **{key: ("source", key) for key in ("language", "repo_url", "commit_hash")},
    }
    for attribute, path in paths.items():
        value = getattr(new, attribute)
        if value != getattr(old, attribute):
            source = source.set(path, None if value == "" else value)
    if isinstance(problems := parse_manifest(source.text), list):
        raise InputError(f"{problems[0].path}: {problems[0].message}")
    texts = {MANIFEST: source.text}
    if new.lean_version != old.lean_version:
        texts[TOOLCHAIN] = toolchain_text(new.lean_version)
    return task.edit_to(task.with_texts(texts), "Change properties")


def require_module_name(parts: list[str]) -> None:
    for part in parts:
        if not _MODULE_PART.fullmatch(part):
            raise InputError(f"`{part}` is not a module name: start with a capital, then use letters, digits or `_`")
        if is_device_name(part):
            raise InputError(f"Lean refuses the module name `{part}`, which Windows reserves")
