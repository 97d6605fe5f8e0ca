"""Keep evidence in the curation folder: proofs to recheck, and inputs to try first."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce

from studio.checks.report import Report
from studio.checks.verdicts import KEPT, THEOREM_KINDS, SpecResult, Verdict, claim
from studio.errors import InputError
from studio.lean.evidence import Lemma
from studio.operations.operation import Needs, NothingToDoError, Operation, instant
from studio.task.curation import PROOFS, TESTING, pinned_inputs, set_pinned_inputs, spec_imports, testing_text
from studio.task.edit import Edit
from studio.task.kept_proofs import theorem_tokens
from studio.task.model import Task
from studio.task.source_text import terminated
from studio.task.tokens import code_tokens


def can_keep(result: SpecResult) -> bool:
    return result.verdict in THEOREM_KINDS and result.proof not in (None, KEPT)


def keep_proofs(task: Task, report: Report, names: Iterable[str]) -> Edit:
    """Add the proofs that were found to `Proofs.lean`, each after the proofs that it uses."""
    names = list(names)
    if report.content_hash != task.content_hash or any(report.is_stale(report.spec(name)) for name in names):
        raise InputError("the task has changed since it was checked; check it again")
    specs = {spec.name: spec for _, spec in task.manifest.specs}
    by_theorem = {spec.theorem("prove"): name for name, spec in specs.items()}
    text = _proofs_text(task)
    visited = set()

    def keep(text: str, name: str) -> str:
        result = report.spec(name)
        if result is None or not can_keep(result) or name in visited:
            return text
        visited.add(name)
        proof, theorem = result.proof or "", specs[name].theorem(THEOREM_KINDS[result.verdict])
        others = [by_theorem[token.text] for token in code_tokens(proof) if token.text in by_theorem]
        text, proof = _with_lemmas(reduce(keep, others, text), result.lemmas, proof)
        written = Lemma(theorem, claim(result.verdict, name), proof).text
        return _with_theorem(text, theorem, written, must_be_last=bool(others or result.lemmas))

    kept = reduce(keep, names, text)
    return task.edit_to(task.with_texts({PROOFS: kept} if kept != text else {}), "Keep proofs")


def _with_lemmas(text: str, lemmas: Sequence[Lemma], script: str) -> tuple[str, str]:
    """Add lemmas, and give the script that uses them. One whose name stands for another theorem gets a prime."""
    new_names: dict[str, str] = {}

    def renamed(script: str) -> str:
        for token in reversed(code_tokens(script)):
            script = script[: token.start] + new_names.get(token.text, token.text) + script[token.end :]
        return script

    for lemma in lemmas:
        added = replace(lemma, script=renamed(lemma.script))
        while theorem_tokens(text, added.name) and f"{added.text}\n" not in text:
            added = replace(added, name=f"{added.name}'")
        new_names[lemma.name] = added.name
        text += "" if theorem_tokens(text, added.name) else f"\n{added.text}\n"
    return text, renamed(script)


def _with_theorem(text: str, name: str, written: str, *, must_be_last: bool) -> str:
    """Add a theorem. It replaces one of its name that is only `sorry`, but never a proof that someone wrote."""
    if written in text:
        return text
    if old := theorem_tokens(text, name):
        if [token.text for token in old if token.text != "by"][-2:] != [":=", "sorry"]:
            cause = f"the proof of `{name}` here does not count; fix it, or delete it to keep the one that was found"
            raise InputError(cause, PROOFS, old[0].line)
        if not must_be_last:
            return text[: old[0].start] + written + text[old[-1].end :]
        text = text[: old[0].start] + text[old[-1].end :]
    return f"{text}\n{written}\n"


def start_proof(task: Task, name: str, result: SpecResult | None = None) -> Edit:
    """Add a theorem for the curator to prove, unless it is there. It starts from as far as the search got."""
    theorem = next(spec for _, spec in task.manifest.specs if spec.name == name).theorem("prove")
    text = _proofs_text(task)
    if not theorem_tokens(text, theorem):
        text, script = _with_lemmas(text, result.lemmas, result.sketch) if result else (text, "")
        text += f"\n{Lemma(theorem, f'{name} canonical', script or 'sorry').text}\n"
    return task.edit_to(task.with_texts({PROOFS: text}), f"Start a proof of {name}")


def start_testing_aids(task: Task) -> Edit:
    return task.edit_to(task.with_texts({TESTING: testing_text(task)}), "Add Testing.lean")


def _proofs_text(task: Task) -> str:
    return terminated(task.text(PROOFS)) if PROOFS in task.documents else spec_imports(task)


def _input_of(result: SpecResult) -> list[list[str]]:
    if result.counterexample is None:
        raise InputError(f"`{result.name}` has no counterexample to pin")
    return [list(pair) for pair in result.counterexample.assignment]


def pin_counterexample(task: Task, result: SpecResult) -> Edit:
    values = _input_of(result)
    others = [pinned for pinned in pinned_inputs(task, result.name) if pinned != values]
    return set_pinned_inputs(task, result.name, [values, *others])


def _require_new_input(task: Task, result: SpecResult) -> None:
    if _input_of(result) in ([], *pinned_inputs(task, result.name)):
        raise NothingToDoError(f"`{result.name}` has no input that is not pinned already")


def _unpin(task: Task, name: str) -> Edit:
    return set_pinned_inputs(task, name, [])


def _require_pins(task: Task, name: str) -> None:
    if not pinned_inputs(task, name):
        raise NothingToDoError(f"`{name}` has no pinned input")


def _keep(task: Task, results: Sequence[SpecResult], report: Report) -> Edit:
    return keep_proofs(task, report, [result.name for result in results])


def _require_new_proofs(_: Task, results: Sequence[SpecResult]) -> None:
    for result in results:
        if not result.certified:
            raise InputError(f"no proof was found about `{result.name}`")
    if not any(map(can_keep, results)):
        raise NothingToDoError("no proof was found that is not kept already")


def _keep_all(task: Task, report: Report) -> Edit:
    if names := [result.name for result in report.specs if result.verdict is Verdict.PROVED and can_keep(result)]:
        return keep_proofs(task, report, names)
    raise NothingToDoError("no spec has a proof that is not kept already")


def _start(task: Task, result: SpecResult) -> Edit:
    return start_proof(task, result.name, result)


def _require_unsettled(_: Task, result: SpecResult) -> None:
    if result.verdict not in (Verdict.TESTED, Verdict.UNKNOWN):
        raise InputError(f"`{result.name}` is {result.verdict} already")


PIN = Operation("pin", "Pin Input", instant(pin_counterexample), needs=Needs.REPORT, require=_require_new_input)
UNPIN = Operation("unpin", "Unpin Inputs", instant(_unpin), needs=Needs.FILES, require=_require_pins)
KEEP = Operation("keep", "Keep Proof", instant(_keep), needs=Needs.REPORT, require=_require_new_proofs)
KEEP_ALL = Operation("keep_all", "Keep All Proofs", instant(_keep_all), needs=Needs.REPORT)
WRITE_PROOF = Operation("write_proof", "Write a Proof", instant(_start), needs=Needs.REPORT, require=_require_unsettled)
EDIT_TESTING = Operation("aids", "Generators and Wrong Implementations", instant(start_testing_aids))
