"""A first verdict on the spec that is being edited, from a worker that is kept warm, without building anything."""

from contextlib import suppress

from msgspec.structs import replace

from studio.checks.testing import pinned_assignments, plain_options, verdict_of
from studio.checks.verdicts import SpecResult, Verdict
from studio.errors import InputError
from studio.lean.job import Job
from studio.lean.protocol import Done, Preview, Sample
from studio.lean.session import Lean
from studio.lean.worker import Worker
from studio.task.model import Task
from studio.task.tokens import code_tokens, imports

# Large inputs can be slow, and the full check will try them.
_OPTIONS = replace(plain_options(0), stages=4, effort=plain_options(0).effort // 4)


class SpecPreview:
    """For use by one thread at a time."""

    def __init__(self) -> None:
        self._worker: Worker | None = None

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None

    def warm_up(self, task: Task, file: str, job: Job) -> Worker | None:
        """A worker that has loaded a Spec file's imports, if they build."""
        lean = Lean.for_task(task, job).for_workers()
        imported = {token.text: task.lakefile.file_of(token.text) for token in imports(task.text(file))}
        files = [path for path in imported.values() if path]
        build = lean.build(task, files, "Building the reference")
        if not all(map(build.is_built, files)):
            return None
        libraries = [name for name, path in imported.items() if path is None]
        worker = Worker(lean.program, build, [build.units[path] for path in files], libraries)
        if self._worker is None or self._worker.identity != worker.identity:
            self.close()
            self._worker = worker
        return None if self._worker.start(job) else self._worker

    def result(self, task: Task, name: str, job: Job) -> SpecResult | None:
        """None when only the full check can tell."""
        file = next((module.spec for module, spec in task.manifest.specs if spec.name == name), None)
        with suppress(InputError):
            if (
                file
                and (line := _definitions(task.text(file)).get(name, (0,))[0])
                and (worker := self.warm_up(task, file, job))
            ):
                test = Sample(name, _OPTIONS, pinned_assignments(task, name))
                # Cancelling would end the worker, and the request is short.
                answer = worker.ask(Job(), Preview(task.text(file), _unneeded(task.text(file), name), test))
                if isinstance(answer, Done):
                    result = verdict_of(SpecResult(name, Verdict.UNKNOWN, file, line), answer.reply)
                    return None if result.verdict is Verdict.UNKNOWN else result
        return None


def _definitions(text: str) -> dict[str, tuple[int, set[str]]]:
    """The line and the words of each `def` at the margin. Under "" are the words of all other commands."""
    found: dict[str, tuple[int, set[str]]] = {"": (0, set())}
    tokens, words = code_tokens(text), found[""][1]
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        if token.column == 0 and token.text == "def" and following:
            words = found.setdefault(following.text, (following.line, set()))[1]
        elif token.column == 0 and token.text not in ("|", "where", "termination_by", "decreasing_by"):
            words = found[""][1]
        words.update(token.text.split("."))
    return found


def _unneeded(text: str, spec: str) -> list[str]:
    """The definitions that the spec does not seem to need. If it does need one, there is no preview."""
    definitions, needed = _definitions(text), ["", spec]
    for name in needed:
        needed += [
            other for other in definitions if other not in needed and other.rpartition(".")[2] in definitions[name][1]
        ]
    return [name for name in definitions if name not in needed]
