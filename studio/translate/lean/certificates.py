"""The source's own proofs, kept privately as the certificates of the specs that were made from them."""

from collections.abc import Collection, Mapping, Sequence

from studio.lean.job import Job
from studio.lean.protocol import AddDeclarations
from studio.lean.session import Lean
from studio.lean.worker import WorkerLostError
from studio.sources.declarations import ItemKind, SourceItem
from studio.task.manifest import Spec
from studio.task.model import Task
from studio.task.source_text import without_imports
from studio.translate.catalogue import Catalogue

_SCOPING = ("namespace", "section", "end", "open", "variable", "universe", "set_option")


def certificates(
    task: Task,
    catalogue: Catalogue,
    files: Sequence[str],
    in_task: Collection[SourceItem],
    specs: Mapping[SourceItem, str],
    job: Job,
) -> str | None:
    """The text of `Proofs.lean`. A proof that no longer checks is left out, and so are those that used it."""
    parts = [part for file in files for part in _replayed(catalogue, file, in_task)]
    for item, name in specs.items():
        ways = f"first | exact @{item.name} | (intros; apply {item.name} <;> assumption)"
        parts.append(
            (f"theorem {Spec(name, ()).theorem('prove')} : {name} canonical := by\n  unfold {name}\n  {ways}\n", True)
        )
    lean = Lean.for_task(task, job).for_workers()
    with lean.worker(lean.build(task, task.manifest.lean_files, "Building the task")) as worker:
        while specs and any(is_proof for _, is_proof in parts):
            job.report("Checking the source's proofs")
            text = "".join(f"\n{part}" for part, _ in parts)
            try:
                lines = {problem.line for problem in worker.call(job, AddDeclarations(text))}
            except WorkerLostError:
                return None
            if not lines:
                return "".join(f"import {task.lakefile.module_of(file)}\n" for file in task.manifest.spec_files) + text
            sound = _without(parts, lines)
            if len(sound) == len(parts):
                return None
            parts = sound
    return None


def _without(parts: Sequence[tuple[str, bool]], lines: set[int]) -> list[tuple[str, bool]]:
    kept, first = [], 2
    for text, is_proof in parts:
        after = first + text.count("\n") + 1
        kept += [] if is_proof and not lines.isdisjoint(range(first, after)) else [(text, is_proof)]
        first = after
    return kept


def _replayed(catalogue: Catalogue, file: str, in_task: Collection[SourceItem]) -> list[tuple[str, bool]]:
    """The file's theorems and the commands that scope them, each with whether it is a theorem."""
    text, parts, at = catalogue.text(file), [("section\n", False)], 0
    scopes = [""]
    for item in [*catalogue.in_file.get(file, ()), None]:
        between = text[at : item.span[0] if item else None]
        for line in (without_imports(between) if at == 0 else between).split("\n"):
            word, *rest = line.removeprefix("noncomputable ").split(" ")
            if word not in _SCOPING or line.endswith(" in") or (word == "end" and rest[:1] != scopes[-1].split()):
                continue
            if word in ("namespace", "section"):
                scopes.append(" ".join(rest[:1]))
            elif word == "end" and len(scopes) > 1:
                scopes.pop()
            elif word == "end":  # of a `mutual` block
                continue
            parts.append((f"{line}\n", False))
        if item and item.kind is ItemKind.LEMMA and item not in in_task and not item.signature.startswith("axiom"):
            parts.append((f"{text[slice(*item.span)]}\n", True))
        at = item.span[1] if item else at
    return [*parts, *((f"end {scope}".strip() + "\n", False) for scope in reversed(scopes))]
