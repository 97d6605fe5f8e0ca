"""The solver's copy of a task, slot for slot as the grader renders it."""

from studio.task.document import Document, split_lines
from studio.task.manifest import MANIFEST, Manifest, Mode, Module, Spec
from studio.task.markers import AUX_KEYS, fill_slots, read_markup, slot_text
from studio.task.model import Task
from studio.task.templates import template

INSTRUCTION = "INSTRUCTION.md"
STUB = "  sorry\n"
STATEMENTS = {
    "prove": "{spec} {canonical}",
    "disprove": "¬ {spec} {canonical}",
    "unsat": "¬ ∃ impl : {repo_impl}, {spec} impl",
    "sat": "∃ impl : {repo_impl}, {spec} impl",
}
KINDS = {Mode.PROOF: ("prove", "disprove"), Mode.CODEPROOF: ("prove", "unsat", "sat")}


def statement(kind: str, spec_name: str) -> str:
    return STATEMENTS[kind].format(spec=spec_name, canonical="canonical", repo_impl="RepoImpl")


def joint_file(manifest: Manifest) -> str:
    return f"{manifest.root_package}/Proof/Joint.lean"


def sample_folders(manifest: Manifest) -> tuple[str, ...]:
    """The folders of Vero's sample proofs, which no solver is shown."""
    return tuple(f"{manifest.root_package}/Proof_mode{mode}/" for mode in Mode)


def proof_files(manifest: Manifest, mode: Mode) -> dict[str, str]:
    files = {module.proof_file: _proof_file(module, mode) for module in manifest.modules if module.specs}
    if mode is Mode.CODEPROOF:
        root = manifest.root_package
        imports = [
            f"import {module.spec_import}\n" for module in manifest.modules if module.specs and module.package == root
        ]
        files[joint_file(manifest)] = template("Joint.lean", root=root, imports="".join(imports))
    return files


def graded_copy(task: Task, mode: Mode) -> Task:
    """The copy that a submission is pasted into. It still has its manifest."""
    manifest = task.manifest
    samples = sample_folders(manifest)
    documents = {path: Document(file.clean_data) for path, file in task.files.items() if not path.startswith(samples)}
    texts = proof_files(manifest, mode)
    for path in manifest.impl_files:
        if path in documents:
            text = _blanked(task.text(path)) if mode is Mode.CODEPROOF else task.text(path)
            texts[path] = "".join(line for line in split_lines(text) if not line.lstrip().startswith("-- !curation"))
    return Task(task.folder, documents).with_texts(texts)


def solver_files(task: Task, mode: Mode) -> dict[str, Document]:
    editable = [*(task.manifest.impl_files if mode is Mode.CODEPROOF else []), *proof_files(task.manifest, mode)]
    listing = "\n".join(f"- `{path}`" for path in editable)
    instruction = template(f"instruction-{mode}.md", id=task.id, files=listing)
    return graded_copy(task, mode).with_texts({MANIFEST: None, INSTRUCTION: instruction}).files


def with_reference_pasted(task: Task) -> Task:
    """The codeproof copy as it is graded when a solver hands in the reference itself."""
    reference, copy = graded_copy(task, Mode.PROOF), graded_copy(task, Mode.CODEPROOF)
    texts = {}
    for path in task.manifest.impl_files:
        if path not in copy.documents:
            continue
        bodies = {}
        for key, name in scheduled_slots(task.manifest, path):
            source, target = reference.markup(path).find(key, name), copy.markup(path).find(key, name)
            if source and target and (body := source.body(reference.text(path))):
                bodies[target] = body
        texts[path] = fill_slots(copy.text(path), bodies)
    return copy.with_texts(texts)


def scheduled_slots(manifest: Manifest, impl_file: str) -> list[tuple[str, str | None]]:
    """The slots of an Impl file that the grader pastes. It ignores all others."""
    names = [api.name for module in manifest.modules if module.impl == impl_file for api in module.apis]
    return [("imports", None), ("global_aux", None), *((key, name) for name in names for key in ("code_aux", "code"))]


def unlisted_code_slots(task: Task, impl_file: str) -> set[str]:
    """The names of the `code` slots that the manifest does not list."""
    scheduled = scheduled_slots(task.manifest, impl_file)
    slots = (slot for slot in task.markup(impl_file).slots if (slot.key, slot.name) not in scheduled)
    return {slot.name for slot in slots if slot.key == "code" and slot.name}


def _blanked(text: str) -> str:
    slots = [slot for slot in read_markup(text).slots if slot.key in ("code", *AUX_KEYS)]
    return fill_slots(text, {slot: STUB if slot.key == "code" else "" for slot in slots})


def _proof_file(module: Module, mode: Mode) -> str:
    header = f"import {module.package}.Harness\nimport {module.spec_import}\n"
    stubs = [_stub(spec, kind) for spec in module.specs for kind in KINDS[mode]]
    return "\n".join([header + slot_text("imports"), slot_text("global_aux"), *stubs])


def _stub(spec: Spec, kind: str) -> str:
    name = spec.theorem(kind)
    proof = slot_text("proof", name, STUB, f" kind={kind} target={spec.name}")
    return f"{slot_text('proof_aux', name)}theorem {name} : {statement(kind, spec.name)} := by\n{proof}"
