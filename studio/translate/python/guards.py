"""The calls that a source's tests make, as guards on a drafted API."""

from contextlib import suppress
from functools import partial

from studio.lean.worker import RequestError, WorkerLostError
from studio.sources.declarations import SourceItem
from studio.task.links import Link
from studio.task.skeletons import WAITS
from studio.translate.compiler import DraftCompiler
from studio.translate.python.comparing import Pairing
from studio.translate.python.interpreter import PythonError
from studio.translate.python.signatures import Signatures
from studio.translate.refusal import RefusalError


def guards_of(item: SourceItem, link: Link, signatures: Signatures, compiler: DraftCompiler) -> list[str]:
    """Lean runs nothing that rests on `sorry`, so those of a skeleton wait in comments."""
    name = compiler.name_of(item, "")
    with suppress(RequestError, WorkerLostError, PythonError, RefusalError):
        pairing = Pairing(signatures, item, link, f"{compiler.root}.{name}", partial(compiler.call, name))
        must_wait = link.is_skeleton or bool(link.waits_for)
        guards = pairing.expected_guards() if must_wait else pairing.guards()
        trials = [line.replace("#guard", "example : Bool :=", 1) if must_wait else line for line in guards]
        if guards and not compiler.problem_with("\n".join(trials)):
            return [f"{WAITS} {line}" if must_wait else line for line in guards]
    return []
