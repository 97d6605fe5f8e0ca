"""A mismatch over a sequence of calls, in Lean."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from studio.translate.bridge.model import Model
from studio.translate.bridge.plans import Call, picks_in
from studio.translate.bridge.running import Run
from studio.translate.python.comparing import Mismatch
from studio.translate.python.shapes import as_argument
from studio.translate.quoting import lean_word

# A proof is no pattern. A literal is matched only so that its text is left alone.
_LITERAL_OR_PROOF = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])')|(?<=[ ⟨])by [a-z_ +]+(?=[,⟩ )])""")


def mismatch_of(model: Model, run: Run) -> Mismatch:
    """Its last call is the one that differs."""
    names = _state_names(model, run)
    calls = [_call_text(model, call, names) for call in run.plan]
    bound = [f"let {_binding(model, run, at, names)} := {text}" for at, text in enumerate(calls[:-1])]
    shape, source = model.apis[run.plan[-1].api].shapes.result, run.source[-1]
    if "value" in source:
        expected = pattern = _text(model, source["value"], shape, lambda *_: "_")
    elif "raised" in source:
        expected = f"raises {source['raised']}"
        pattern = {"optional": "none", "except": ".error _"}.get(model.kind(shape), "")
    else:
        expected, pattern = f"{source['misfit']}, which is no value of the Lean type", ""
    has_pattern = pattern and not any(model.kind(part) in ("map", "set") for part in model.within([shape]))
    test = f"{calls[-1]} matches {_LITERAL_OR_PROOF.sub(lambda found: found[1] or '_', pattern)}"
    # A pattern that may fail needs a way out.
    steps = [line + " | return false" * _may_fail(model, call) for line, call in zip(bound, run.plan, strict=False)]
    guard = "\n  ".join(["#guard Id.run do", *steps, f"return {test}"]) if steps else f"#guard {test}"
    lean = "a state" if shape in model.states else _text(model, run.lean[-1], shape, lambda *_: "_")
    return Mismatch("; ".join([*bound, calls[-1]]), expected, lean, guard if has_pattern else "", (*bound, calls[-1]))


_StateNames = dict[tuple[int, int, int], str]  # by step, shape and position


def _state_names(model: Model, run: Run) -> _StateNames:
    used = {(pick["step"], shape, pick["position"]) for call in run.plan for pick, shape in picks_in(model, call)}
    counts, names = Counter[str](), {}
    for key in sorted(used):
        word = lean_word(model.states[key[1]].split()[0].rpartition(".")[2])
        counts[word] += 1
        names[key] = f"{word}{counts[word]}"
    return names


def _call_text(model: Model, call: Call, names: _StateNames) -> str:
    api = model.apis[call.api]
    arguments = (
        _text(model, value, shape, lambda pick, its: names[pick["step"], its, pick["position"]])
        for value, shape in zip(call.arguments, api.shapes.parameters, strict=True)
    )
    types = (f"({name} := Int)" for name in api.shapes.type_parameters)
    return " ".join([api.lean, *types, *map(as_argument, arguments)])


def _binding(model: Model, run: Run, step: int, names: _StateNames) -> str:
    seen = Counter[int]()

    def name(_: Any, shape: int) -> str:
        seen[shape] += 1
        return names.get((step, shape, seen[shape] - 1), "_")

    result = model.apis[run.plan[step].api].shapes.result
    return _text(model, run.source[step]["value"], result, name, only_states=True)


def _may_fail(model: Model, call: Call) -> bool:
    holders = (shape for shape in model.within([model.apis[call.api].shapes.result]) if model.states_in([shape]))
    return any(model.kind(shape) not in ("state", "pair", "record") for shape in holders)


def _text(model: Model, value: Any, shape: int, state: Callable[[Any, int], str], *, only_states: bool = False) -> str:
    def special(part: Any, its: int) -> str | None:
        if its in model.states:
            return state(part, its)
        return "_" if only_states and not model.states_in([its]) else None

    return model.shapes.text(value, shape, special)
