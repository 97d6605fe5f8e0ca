"""Keep evidence in the curation folder: proofs to recheck, and inputs to try first."""

from collections.abc import Iterable

from studio.checks.certificates import KEPT, THEOREM_KINDS, claim
from studio.checks.report import Report
from studio.checks.verdicts import SpecResult
from studio.errors import InputError
from studio.task.curation import PROOFS, TESTING, pinned_inputs, set_pinned_inputs
from studio.task.edit import Edit
from studio.task.model import Task
from studio.task.source_text import terminated
from studio.task.templates import template
from studio.task.tokens import code_tokens


def can_keep(result: SpecResult) -> bool:
    return result.verdict in THEOREM_KINDS and result.proof not in (None, KEPT)


def keep_proofs(task: Task, report: Report, names: Iterable[str]) -> Edit:
    """Add the proofs that were found to `Proofs.lean`, each after the proofs that it uses."""
    if report.content_hash != task.content_hash:
        raise InputError("the task has changed since it was checked; check it again")
    specs = {spec.name: spec for _, spec in task.manifest.specs}
    by_theorem = {spec.theorem("prove"): name for name, spec in specs.items()}
    text = _proofs_text(task)
    present = {token.text for token in code_tokens(text)}

    def theorems(name: str) -> str:
        result = report.spec(name)
        if (
            result is None
            or not can_keep(result)
            or (theorem := specs[name].theorem(THEOREM_KINDS[result.verdict])) in present
        ):
            return ""
        present.add(theorem)
        proof = result.proof or ""
        lemmas = "".join(theorems(by_theorem[token.text]) for token in code_tokens(proof) if token.text in by_theorem)
        body = "".join(f"  {line}\n" for line in proof.split("\n"))
        return f"{lemmas}\ntheorem {theorem} : {claim(result.verdict, name)} := by\n{body}"

    added = "".join(map(theorems, names))
    return task.edit_to(task.with_texts({PROOFS: text + added} if added else {}), "Keep proofs")


def start_proof(task: Task, name: str) -> Edit:
    """A theorem for the curator to prove."""
    theorem = next(spec for _, spec in task.manifest.specs if spec.name == name).theorem("prove")
    text = _proofs_text(task)
    if all(token.text != theorem for token in code_tokens(text)):
        text += f"\ntheorem {theorem} : {name} canonical := by\n  sorry\n"
    return task.edit_to(task.with_texts({PROOFS: text}), f"Start a proof of {name}")


def start_testing_aids(task: Task) -> Edit:
    text = task.text(TESTING) if TESTING in task.documents else template("Testing.lean", imports=_imports(task))
    return task.edit_to(task.with_texts({TESTING: text}), "Add Testing.lean")


def pin_counterexample(task: Task, result: SpecResult) -> Edit:
    if result.counterexample is None:
        raise InputError(f"`{result.name}` has no counterexample to pin")
    values = [list(pair) for pair in result.counterexample.assignment]
    return set_pinned_inputs(
        task, result.name, [values, *(each for each in pinned_inputs(task, result.name) if each != values)]
    )


def _imports(task: Task) -> str:
    return "".join(f"import {task.lakefile.module_of(file)}\n" for file in task.manifest.spec_files)


def _proofs_text(task: Task) -> str:
    return terminated(task.text(PROOFS)) if PROOFS in task.documents else _imports(task)
