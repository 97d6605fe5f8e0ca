"""Find the types of parameters that nothing states, by calling the function with values of each likely type."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any

from studio.translate.python import types as t
from studio.translate.python.interpreter import CallOutcome, PythonError
from studio.translate.python.samples import NoSampleError, Objects, sample
from studio.translate.python.types import Ty

_INTS, _PAIR = t.list_of(t.INT), t.tuple_of([t.INT, t.INT])
_LIKELY = (
    *(t.INT, _INTS, t.STR, t.list_of(t.STR), t.list_of(_INTS), t.list_of(_PAIR), t.BYTES, Ty("set", (t.INT,))),
    *(Ty("dict", (t.INT, held)) for held in (t.INT, _INTS, Ty("set", (t.INT,)))),
    *(Ty("dict", (t.STR, t.INT)), t.list_of(t.tuple_of([t.INT] * 3))),
)
# Of two types that serve equally well, the name chooses.
_BY_NAME = {
    r"s\d?|(.*_)?line|.*(str|string|text|word|sentence|name|prefix|suffix|pattern|char|message|label|path)\d?": t.STR,
    r".*(words|strings|names|lines|tokens)": t.list_of(t.STR),
    r".*(matrix|grid|board)": t.list_of(_INTS),
    r"(is|has|use|with)_.*|flag|reverse|strict": t.BOOL,
}
WRONG_TYPE = {"TypeError", "AttributeError"}
_CALLS = 8
Trial = Callable[[Mapping[str, Any]], CallOutcome | None]
Types = dict[str, Ty]


@dataclass(frozen=True, order=True)
class _Score:
    is_accepted: bool = False  # some call returned, and at most a quarter met a wrong type
    lines: int = 0
    has_no_wrong_type: bool = False


def probed(
    stated: Mapping[str, Ty], trial: Trial, objects: Objects, classes: Sequence[Ty], *, is_hasty: bool
) -> list[Types]:
    """The ways to fill in what is unknown that the function accepts, the best first. In haste, few are tried."""
    options = {name: _options(name, type_, classes) for name, type_ in stated.items() if not t.is_known(type_)}
    scores: dict[tuple[Ty, ...], _Score] = {}

    def score(types: Types) -> _Score:
        key = tuple(types.values())
        scores[key] = scores.get(key) or _score(types, trial, objects)
        return scores[key]

    first = {**stated, **{name: own[0] for name, own in options.items()}}
    alike = [first | {name: type_ for name, own in options.items() if type_ in own} for type_ in _LIKELY[:3]]
    if is_hasty:
        return list(islice((types for types in (first, *alike) if score(types).is_accepted), 1))
    ends = []
    for best in [first, *alike] if options else ():
        for name, own in [*options.items()] * min(len(options), 2):
            best = max((best | {name: type_} for type_ in own), key=score)
        ends.append(best)
    ends.sort(key=score, reverse=True)
    others = sorted((dict(zip(stated, key, strict=True)) for key in scores), key=score, reverse=True)
    ranked = {tuple(types.values()): types for types in (*ends[:1], *others) if score(types).is_accepted}
    return [types for types in ranked.values() if score(types).lines == score(ends[0]).lines]


def _options(name: str, stated: Ty, classes: Sequence[Ty]) -> list[Ty]:
    if stated.kind == "optional":
        return [t.optional(type_) for type_ in _options(name, stated.item, classes)]
    named = [type_ for words, type_ in _BY_NAME.items() if re.fullmatch(words, name.lower())]
    named += [type_ for type_ in classes if str(type_).lower().endswith(name.lower()) and len(name) > 2]
    named += classes[:1] if name == "other" else []
    if stated == t.UNKNOWN:
        return list(dict.fromkeys([*named, *_LIKELY, *classes]))
    fitting = [
        t.join(stated, type_) for type_ in (*named, *_LIKELY) if type_.kind == stated.kind and _joins(stated, type_)
    ]
    return list(dict.fromkeys([*fitting, *(t.widened(stated, item) for item in (t.INT, t.STR, *classes))]))


def _joins(stated: Ty, type_: Ty) -> bool:
    return type_.flavour == stated.flavour and t.common([stated, type_]) is not None


def _score(types: Types, trial: Trial, objects: Objects) -> _Score:
    lines, returned, wrong = set[int](), 0, 0
    for seed in range(3 * _CALLS):
        if seed >= _CALLS and (returned or wrong):  # more are tried while it refuses each value
            break
        with suppress(NoSampleError, PythonError, TypeError):  # the last for an object as a key
            # Each parameter has its own seeds, so that two ways differ only where their types do.
            outcome = trial({name: sample(it, Random(f"{name}{seed}"), objects) for name, it in types.items()})
            if outcome:
                lines.update(outcome.reach["ran"])
                is_wrong = bool(WRONG_TYPE.intersection(outcome.raised)) or "NotImplemented" in repr(outcome.result)
                is_answer = not outcome.raised or outcome.raised[0] == "KeyError"  # as an empty container gives
                returned, wrong = returned + (is_answer and not is_wrong), wrong + is_wrong
        if wrong > _CALLS // 2:
            break
    return _Score(returned > 0 and wrong <= _CALLS // 4, len(lines), wrong == 0)
