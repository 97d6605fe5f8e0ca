"""A first verdict on the spec that is being edited, from a worker that is kept warm, without building anything."""

from collections import Counter
from contextlib import suppress

from studio.authoring.workbench import name_at
from studio.checks.testing import plain_options, sampling_request, verdict_of
from studio.checks.verdicts import SpecResult, Verdict
from studio.errors import InputError
from studio.lean.job import Job
from studio.lean.session import Lean
from studio.lean.worker import RequestError, Worker, WorkerLostError
from studio.task.model import Task
from studio.task.tokens import code_tokens, imports

_SECONDS = 5
_STAGES = 4  # large inputs can be slow, and the full check will try them


class SpecPreview:
    """For use by one thread at a time."""

    def __init__(self) -> None:
        self._worker: Worker | None = None
        self._loaded: list[str] = []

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
        units, libraries = (
            [build.units[path] for path in files],
            [name for name, path in imported.items() if path is None],
        )
        wanted = [*(unit.key for unit in units), *libraries]
        if self._worker is None or wanted != self._loaded:
            self.close()
            self._worker, self._loaded = Worker(lean.program, build, units, libraries), wanted
        with suppress(RequestError, WorkerLostError):
            self._worker.start(job)
            return self._worker
        return None

    def verdict(self, task: Task, file: str, line: int, job: Job) -> SpecResult | None:
        """None when the line is in no spec, or when only the full check can tell."""
        text = task.text(file)
        names = [spec.name for module, spec in task.manifest.specs if module.spec == file]
        name, where = name_at(text, line) or ("", 0)
        if name not in names:
            return None
        mentions = Counter(token.text for token in code_tokens(text))
        skip = [other for other in names if other != name and mentions[other] == 1]
        with suppress(InputError, RequestError, WorkerLostError):
            if worker := self.warm_up(task, file, job):
                test = sampling_request(task, name, name, plain_options(0) | {"stages": _STAGES})
                # Cancelling would end the worker, and the request is short.
                found = worker.call(Job(), "preview", seconds=_SECONDS, text=text, skip=skip, test=test)
                result = verdict_of(SpecResult(name, Verdict.UNKNOWN, file, where), found)
                return None if result.verdict is Verdict.UNKNOWN else result
        return None
