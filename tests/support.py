"""Tasks for tests."""

import codecs
import os
import re
import shutil
from pathlib import Path

import pytest

from studio.task.manifest import MANIFEST
from studio.task.markers import slot_text
from studio.task.model import location
from studio.task.reading import find_tasks, read_task
from studio.task.saving import write_files
from studio.task.scaffold import new_task

CASES = Path(__file__).parent / "cases"
IMPL, SPEC, TEST = "Demo/Impl/Core.lean", "Demo/Spec/Core.lean", "Demo/Test.lean"
CORPUS = find_tasks(Path(os.environ["TASK_CORPUS"])) if os.environ.get("TASK_CORPUS") else []
needs_corpus = pytest.mark.skipif(not CORPUS, reason="TASK_CORPUS does not name a folder of tasks")


def case(name):
    return read_task(CASES / name)


def copy_case(name, parent, *, windows=False):
    """With `windows`, as Notepad saves it: CRLF and a BOM, in a path with a space and an accent."""
    folder = shutil.copytree(CASES / name, parent / (f"mes tâches/{name}" if windows else name))
    for file in folder.rglob("*") if windows else ():
        if file.is_file():
            file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
    return folder


def bytes_in(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def replaced(task, path, old, new):
    assert old in task.text(path)
    return task.with_texts({path: task.text(path).replace(old, new)})


def plain_task(impl, spec=""):
    """A new task, in memory, with nothing marked."""
    task = new_task(Path("/nowhere/demo"), lean_version="4.33.0")
    return task.with_texts({IMPL: f"namespace Demo\n\n{impl}\nend Demo\n", SPEC: task.text(SPEC) + spec})


def demo_task(apis, specs, *, prelude="", helpers="", spec_prelude="", trusted=(), modes=("proof", "codeproof")):
    """A marked task, made without Lean. `apis` maps a name to its type and code; specs call `impl.demo.NAME`."""
    task = plain_task("")
    impl = slot_text("imports") + prelude + "\n"
    impl += "".join(f"abbrev {name.title()}Sig := {type_}\n" for name, (type_, _) in apis.items())
    impl += slot_text("global_aux", None, helpers + "\n")
    manifest, module = task.manifest.source, ("packages", 0, "modules", 0)
    for name, (type_, code) in apis.items():
        impl += f"{slot_text('code_aux', name)}def Demo.{name} : {name.title()}Sig :=\n"
        impl += slot_text("code", name, f"  {code}\n")
        manifest = manifest.append((*module, "apis"), {"name": name, "sig": f"{name.title()}Sig", "type": type_})
    for name in specs:
        manifest = manifest.append((*module, "specs"), name)
    definitions = "".join(f"def {name} (impl : RepoImpl) : Prop :=\n  {text}\n" for name, text in specs.items())
    wiring = "".join(f"\n    {name} := Demo.{name}" for name in apis)
    return task.with_texts(
        {
            MANIFEST: manifest.set(["trusted_axioms"], list(trusted)).set(["modes_supported"], list(modes)).text,
            IMPL: impl,
            SPEC: f"import Demo.Harness\n{spec_prelude}\n{definitions}",
            "Demo/Bundle.lean": task.text("Demo/Bundle.lean")
            + "".join(f"  {name} : {name.title()}Sig\n" for name in apis),
            "Demo/Harness.lean": task.text("Demo/Harness.lean").replace("demo := {", "demo := {" + wiring),
        }
    )


def proof_task(apis, specs, **details):
    """A check of it takes half the builds, for tests that are not about the solver's copy."""
    return demo_task(apis, specs, modes=["proof"], **details)


def through_impl(statements, apis):
    """The statements, with `impl.demo.` before each API's name."""
    names = re.compile(rf"(?<![\w.])({'|'.join(apis)})\b")
    return {name: names.sub(r"impl.demo.\1", text) for name, text in statements.items()}


def faults(report):
    return {(finding.code, finding.subject) for finding in report.findings if finding.severity != "info"}


def saved(task, folder):
    for path, document in task.documents.items():
        write_files(location(folder, path).parent, {location(folder, path).name: document.data})
    return folder
