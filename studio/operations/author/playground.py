"""Call an API on the curator's arguments, and keep the call as a `#guard`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten

from studio.authoring.workbench import Workbench
from studio.checks.items import Item
from studio.errors import InputError
from studio.lean.job import Job
from studio.lean.protocol import Evaluate, Read
from studio.lean.session import Lean
from studio.lean.worker import RequestError, WorkerLostError, reply_of
from studio.operations.lookup import unknown_name
from studio.task.edit import Edit
from studio.task.model import Task
from studio.task.source_text import terminated, with_import
from studio.task.tokens import name_parts

_LONGEST_VALUE = 20_000
_STANDS_ALONE = re.compile(r"""[\w.]+|#?\[[^\[\]]*\]|"[^"]*"|'.'|\([^()]*\)""")


@dataclass(frozen=True)
class Call:
    api: Item
    text: str
    value: str
    type: str


def callable_apis(task: Task, job: Job) -> list[Item]:
    """The APIs with what a call needs and no more, for when no check has read them yet."""
    workbench, lean = Workbench(task, job), Lean.for_task(task, job).for_workers()
    apis = workbench.apis
    with lean.worker(workbench.build) as worker:
        signatures = reply_of(lean.ask(worker, Read([], []))).apis
    return [
        Item("api", bound.api.name, found.name, found.file, found.line, "", "", signature=signature)
        for bound in apis
        if (found := bound.declaration) and bound.field and (signature := signatures.get(bound.field.projection))
    ]


def call_api(task: Task, job: Job, api: Item, arguments: Sequence[str]) -> Call:
    if api.signature is None or api.lean_name.startswith("_private"):
        raise InputError(f"`{api.name}` is private, or is not in the bundle, so it cannot be called from here")
    if len(arguments) != len(api.signature.inputs) or not all(argument.strip() for argument in arguments):
        raise InputError(
            f"give a value for each of: {', '.join(given.type.text for given in api.signature.inputs) or 'none'}"
        )
    text = api.signature.applied(api.lean_name, [_as_argument(argument.strip()) for argument in arguments])
    lean = Lean.for_task(task, job).for_workers()
    Workbench(task, job).require_built([api.file])
    try:
        with lean.worker(lean.build(task, task.manifest.lean_files, "Building the reference")) as worker:
            reply = worker.call(job, Evaluate(text, _namespaces(task, api)))
    except (RequestError, WorkerLostError) as error:
        raise InputError(f"{error}, in `{shorten(text, 200)}`") from error
    if len(reply.value) > _LONGEST_VALUE:
        raise InputError(f"the value has over {_LONGEST_VALUE:,} characters; it begins {reply.value[:200]}")
    return Call(api, text, reply.value, reply.type)


def call_by_name(task: Task, job: Job, name: str, arguments: Sequence[str]) -> Call:
    apis = callable_apis(task, job)
    api = next((api for api in apis if name in (api.name, api.lean_name)), None)
    if api is None:
        raise unknown_name(task.id, "API", name, [api.name for api in apis])
    return call_api(task, job, api, arguments)


def pin_call(task: Task, job: Job, call: Call) -> Edit:
    """Written with whichever comparison the result's type has."""
    test = task.manifest.test
    text = terminated(with_import(task.text(test), task.lakefile.module_of(call.api.file) or ""))
    value = call.value if _STANDS_ALONE.fullmatch(call.value) or call.value[0] in "[(⟨{" else f"({call.value})"
    openings = ["", *(f"open {namespace} in\n" for namespace in _namespaces(task, call.api)[:1])]
    guards = [
        f"{opening}#guard {call.text} {test} {value}\n" for opening in openings for test in ("==", "=", "matches")
    ]
    gap = "" if text.rstrip().rpartition("\n")[2].startswith("#guard") else "\n"
    candidates = (task.with_texts({test: text + gap + guard}) for guard in guards)
    return task.edit_to(Workbench(task, job).first_that_builds(candidates, "pin this call"), "Pin a Guard")


def _as_argument(text: str) -> str:
    return text if _STANDS_ALONE.fullmatch(text) else f"({text})"


def _namespaces(task: Task, api: Item) -> list[str]:
    return list(dict.fromkeys(filter(None, [".".join(name_parts(api.lean_name)[:-1]), task.manifest.root_package])))
