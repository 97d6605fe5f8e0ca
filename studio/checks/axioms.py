"""No `sorry`, and no axiom that the manifest does not list."""

from collections.abc import Iterator

from studio.checks.findings import Code, Finding
from studio.lean.bindings import STANDARD_AXIOMS, allowed_axioms
from studio.lean.environment import SORRY, Environment, Meaning
from studio.task.manifest import MANIFEST
from studio.task.model import Task
from studio.task.tokens import code_tokens


def check_axioms(task: Task, environment: Environment) -> Iterator[Finding]:
    allowed = allowed_axioms(task)
    for declaration in sorted(environment.declarations.values(), key=lambda found: (found.file, found.line)):
        name, place = declaration.display_name, (declaration.file, declaration.line)
        if declaration.kind == "axiom" and declaration.name not in allowed:
            message = "an axiom that `trusted_axioms` does not list, so any proof that uses it fails"
            if short := next(
                (trusted for trusted in task.manifest.trusted_axioms if declaration.is_called(trusted)), None
            ):
                message = f"listed as `{short}`, but the grader compares full names"
            meaning = Meaning(environment.meaning_of([declaration.name]).digest, declaration.weak_hash)
            yield Finding(Code.AXIOM_UNTRUSTED, name, message, *place).about(meaning)
        for axiom in declaration.axioms:
            if axiom == SORRY:
                yield Finding(Code.AXIOM_UNTRUSTED, name, "uses `sorry`", *place)
            elif axiom not in allowed and axiom not in environment.declarations:
                message = f"uses the axiom `{axiom}`, which `trusted_axioms` does not list"
                yield Finding(Code.AXIOM_UNTRUSTED, name, message, *place)


def check_trusted_names(task: Task, environment: Environment) -> Iterator[Finding]:
    """Only meaningful when the whole task was elaborated."""
    used = {axiom for declaration in environment.declarations.values() for axiom in declaration.axioms}
    for index, name in enumerate(task.manifest.trusted_axioms):
        if name not in {*used, *STANDARD_AXIOMS} and not any(
            found.is_called(name) for found in environment.declarations.values()
        ):
            line = task.manifest.line_of(("trusted_axioms", index))
            message = "trusted, but not declared: a solver could declare any axiom under this name"
            yield Finding(Code.MANIFEST_MISMATCH, name, message, MANIFEST, line)


def check_sorry_words(task: Task, environment: Environment) -> Iterator[Finding]:
    """`sorry` that left no trace in a declaration: in an `example`, or in a file that was not elaborated."""
    for file in task.manifest.lean_files:
        reported = [found for found in environment.in_file(file) if SORRY in found.axioms]
        for token in code_tokens(task.text(file)) if file in task.documents else ():
            if token.text == "sorry" and not any(
                found.first_line <= token.line <= found.last_line for found in reported
            ):
                yield Finding(Code.AXIOM_UNTRUSTED, "sorry", f"`sorry` is left in {file}", file, token.line)
