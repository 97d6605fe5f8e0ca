"""The signature of a function whose body cannot be drafted, from its annotations, its tests and trial calls."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product
from random import Random
from typing import Any

from studio.task.source_text import unused_name
from studio.translate import ir
from studio.translate.python import types as t
from studio.translate.python.frame import Callee
from studio.translate.python.functions import Drafted
from studio.translate.python.interpreter import PythonError
from studio.translate.python.meanings import Meaning
from studio.translate.python.observing import ObservedCall
from studio.translate.python.probing import WRONG_TYPE, Types
from studio.translate.python.routines import Routine
from studio.translate.python.samples import NoSampleError, sample
from studio.translate.python.signatures import Signatures
from studio.translate.python.simplifying import own_nodes
from studio.translate.python.types import Ty
from studio.translate.python.variables import defaults_of
from studio.translate.quoting import lean_word, reserved_names
from studio.translate.refusal import MissingNeedError, RefusalError

_TRIALS = 30
_FIXED_RESULTS = {"__len__": t.INT, "__contains__": t.BOOL, "__eq__": t.BOOL, "__lt__": t.BOOL, "__str__": t.STR}


def skeleton_types(signatures: Signatures, routine: Routine, owner: Meaning | None) -> Types:
    with suppress(RefusalError):
        return {name: _writable(its) for name, its in next(signatures.candidates(routine, owner)).items()}
    stated, optional = signatures.stated(routine, owner)[0], defaults_of(routine.node.args)
    return {name: _writable(type_) for name, type_ in stated.items() if name not in optional}


def skeleton(signatures: Signatures, routine: Routine, types: Mapping[str, Ty], name: str) -> Drafted:
    taken = {key: type_ for key, type_ in types.items() if not t.is_erased(type_)}
    tested = signatures.observer.calls_of(routine.item) if routine.item else []
    tried = list(_trials(signatures, routine, taken))
    returned = [call for call in (*tested, *tried) if call.returned]
    changed = tuple(
        key
        for key, type_ in taken.items()
        if t.is_mutable(type_) and any(call.before.get(key) != call.after.get(key) for call in returned)
    )
    raises = any(isinstance(node, ast.Raise) for node in own_nodes(routine.node))
    raises |= not all(call.returned for call in tried)
    result = _result(signatures, routine, [call.result for call in tried if call.returned], returned)
    if result == t.NONE and not changed:  # it must do something
        changed = tuple(key for key, type_ in taken.items() if t.is_mutable(type_))[:1]
    # Nothing is known of what its result shares with its arguments, or of when it raises.
    callee = Callee(name, types, result, raises, changed, lends=frozenset(taken), raises_late=raises and bool(changed))
    callee = replace(callee, changed_kinds=frozenset(part for key in changed for part in t.held_by(taken[key])))
    callee = replace(callee, linked=frozenset(product(taken, taken)))
    binders: list[ir.Binder] = []
    for key, type_ in taken.items():
        word = unused_name(lean_word(key), {*reserved_names(), *(binder.name for binder in binders)})
        binders.append(ir.Binder(word, t.lean_type(type_)))
    return Drafted(callee, [[ir.Def(name, tuple(binders), callee.lean_result, ir.Name("sorry"))]])


def _result(signatures: Signatures, routine: Routine, tried: list[Any], calls: list[ObservedCall]) -> Ty:
    if routine.makes:
        return signatures.record(routine.makes)
    # The tests may call it at other types than those that are chosen.
    for results in ([call.result for call in calls], tried):
        with suppress(RefusalError):
            found = signatures.chosen(routine.meaning.file, routine.node.returns, results)
            if found != t.UNKNOWN and all(t.common([found, signatures.type_of(result)]) for result in tried):
                return _writable(found)
    if routine.node.name in _FIXED_RESULTS:
        return _FIXED_RESULTS[routine.node.name]
    gives = (node for node in own_nodes(routine.node) if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom))
    return t.ANY if any(node.value for node in gives) else t.NONE


def _writable(type_: Ty) -> Ty:
    if type_.kind in ("?", "static"):
        return t.ANY
    plain = t.widened(type_, t.INT)
    return replace(plain, flavour="") if plain.flavour in (t.ITERATOR, t.UNORDERED) else plain


def _trials(signatures: Signatures, routine: Routine, types: Mapping[str, Ty]) -> Iterator[ObservedCall]:
    random = Random(0)
    for _ in range(0 if t.ANY in types.values() or routine.outer else _TRIALS):
        with suppress(NoSampleError, PythonError, TypeError):  # the last for an object as a key
            given = {name: sample(type_, random, signatures.population.of) for name, type_ in types.items()}
            outcome = signatures.trial(routine, given)
            if outcome and not WRONG_TYPE.intersection(outcome.raised):
                after = dict(zip(given, outcome.after, strict=False))
                yield ObservedCall(given, after, not outcome.raised, False, outcome.result, True)


def lone_obstacles(refusal: RefusalError) -> list[tuple[Routine, RefusalError]]:
    """The helpers of which each alone stands in the way, the innermost first, each with its own obstacle."""
    needs = {getattr(obstacle, "needed", None) for obstacle in (refusal, *refusal.others)}
    if len(needs) > 1 or not isinstance(refusal, MissingNeedError) or not isinstance(refusal.needed, Routine):
        return []
    return [*lone_obstacles(refusal.cause), (refusal.needed, refusal.cause)]
