"""The calls that a source's tests make, as guards on a drafted API."""

from contextlib import suppress
from functools import partial

from studio.lean.worker import RequestError, WorkerLostError
from studio.sources.declarations import SourceItem
from studio.task.links import Link, Role
from studio.task.skeletons import WAITS
from studio.translate import ir
from studio.translate.compiler import DraftCompiler
from studio.translate.python.comparing import Pairing
from studio.translate.python.interpreter import PythonError
from studio.translate.python.signatures import Signatures
from studio.translate.refusal import RefusalError


def guards_of(item: SourceItem, link: Link, signatures: Signatures, compiler: DraftCompiler) -> list[str]:
    """Lean runs nothing that rests on `sorry`, so those of a skeleton wait in comments."""
    name = compiler.name_of(item, "")
    with suppress(RequestError, WorkerLostError, PythonError, RefusalError):
        must_wait = link.is_skeleton or bool(link.waits_for)
        call = partial(compiler.call, _stand_in(compiler, name) if must_wait else name)
        pairing = Pairing(signatures, item, link, f"{compiler.root}.{name}", call)
        guards = pairing.expected_guards() if must_wait else pairing.guards()
        trials = [line.replace("#guard", "example : Bool :=", 1) if must_wait else line for line in guards]
        if guards and not compiler.problem_with("\n".join(trials)):
            return [f"{WAITS} {line}" if must_wait else line for line in guards]
    return []


def _stand_in(compiler: DraftCompiler, name: str) -> str:
    """A function of the same type that can be run, so that Lean tells how its values are written."""
    unit = compiler.units[name]
    assert isinstance(unit.declared, ir.Def)
    body = ir.Name(".ok default" if unit.declared.result.name == "Except" else "default")
    stand_in = ir.Def(compiler.fresh_name(f"{name}StandIn"), unit.declared.binders, unit.declared.result, body)
    compiler.add(stand_in, unit.source, Role.HELPER)
    return stand_in.name
