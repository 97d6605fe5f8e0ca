"""Laws that an API of a given type might obey. Most will be false; testing tells which are not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from studio.lean.evidence import Signature, Type
from studio.task.tokens import tokenize_once

_SIZES = {"List": "length", "String": "length", "Array": "size", "ByteArray": "size"}
_CONTAINERS = ("List", "Array")
_NUMBERS = ("Nat", "Int")
SUCCESSES = {"Option": "some", "Except": ".ok"}
_LETTERS = {"List": ("xs", "ys", "zs"), "Array": ("xs", "ys", "zs"), "String": ("s", "t", "u"), "Nat": ("n", "m", "k")}
_NAT = Type("Nat", "Nat")


@dataclass(frozen=True)
class Function:
    name: str
    term: str  # how a spec refers to it
    signature: Signature

    @property
    def inputs(self) -> list[Type]:
        return [parameter.type for parameter in self.signature.inputs]

    @property
    def result(self) -> Type:
        return self.signature.result

    def of(self, *arguments: str) -> str:
        return self.signature.applied(self.term, [f"({term})" if " " in term else term for term in arguments])

    def holds(self, *arguments: str) -> str:
        return self.of(*arguments) + (" = true" if self.result.head == "Bool" else "")


@dataclass(frozen=True)
class Conjecture:
    name: str
    family: str
    description: str
    statement: str


@dataclass
class Call:
    """An API applied to a variable for each of its parameters."""

    api: Function
    variables: dict[str, Type] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.arguments = [self.fresh(given.type, given.name) for given in self.api.signature.inputs]
        self.text = self.api.of(*self.arguments)
        self.value = f"({self.text})"

    def fresh(self, kind: Type, wanted: str = "") -> str:
        letters = _LETTERS.get(kind.head or "", ("x", "y", "z"))
        names = (*filter(str.isidentifier, [wanted]), *letters)
        taken = {*self.variables, "impl"}
        name = next((option for option in names if option not in taken), None)
        name = name or next(made for number in count(1) if (made := f"{letters[0]}{number}") not in taken)
        self.variables[name] = kind
        return name

    def positions(self, kind: Type) -> list[tuple[int, str]]:
        return [(index, name) for index, name in enumerate(self.arguments) if self.variables[name] == kind]

    def with_argument(self, position: int, argument: str) -> str:
        return self.api.of(*self.arguments[:position], argument, *self.arguments[position + 1 :])

    def law(self, suffix: str, family: str, description: str, claim: str) -> Conjecture:
        words = {token.text.partition(".")[0] for token in tokenize_once(claim)}
        used = [name for name in self.variables if name in words]
        binders = " ".join(f"({name} : {self.variables[name].text})" for name in used)
        return Conjecture(f"{self.api.name}_{suffix}", family, description, f"∀ {binders}, {claim}" if used else claim)


def conjectures(api: Function, others: Sequence[Function], predicates: Sequence[Function]) -> list[Conjecture]:
    """`predicates` are the task's frozen definitions that give a truth value."""
    call = Call(api)
    tests = [test for test in (*others, *predicates) if test.result.head in ("Bool", "Prop") and len(test.inputs) == 1]
    found = [
        *_round_trips(call, others),
        *(law for other in others for law in _round_trips(Call(other), [api])),
        *_successes(Call(api), tests, others),
        *_algebra(call),
        *_invariants(call, tests),
        *_sizes(call),
        *_membership(call),
        *_through_others(call, others),
    ]
    return list({law.statement: law for law in reversed(found)}.values())[::-1]


def _applications(call: Call, other: Function, kind: Type, term: str) -> Iterator[str]:
    """`other` on a term, with the call's own variables for its other parameters."""
    for position, wanted in enumerate(other.inputs):
        spare = list(call.arguments)
        arguments = []
        for index, taken in enumerate(other.inputs) if wanted == kind else ():
            name = term if index == position else next((v for v in spare if call.variables[v] == taken), None)
            if name is None:
                break
            spare = [v for v in spare if v != name]
            arguments.append(name)
        if arguments and len(arguments) == len(other.inputs):
            yield other.of(*arguments)


def _round_trips(call: Call, others: Sequence[Function]) -> Iterator[Conjecture]:
    result = call.api.result
    for other in others:
        text = f"`{other.name}` gives back what `{call.api.name}` was given."
        for back in _applications(call, other, result, call.text):
            for _, name in call.positions(other.result):
                yield call.law(f"{other.name}_round_trip", "round trip", text, f"{back} = {name}")
            if success := SUCCESSES.get(other.result.head or ""):
                for _, name in call.positions(other.result.arguments[-1]):
                    yield call.law(f"{other.name}_round_trip", "round trip", text, f"{back} = {success} {name}")
        if success := SUCCESSES.get(result.head or ""):
            found = call.fresh(result.arguments[-1], "found")
            for back in _applications(call, other, result.arguments[-1], found):
                for _, name in call.positions(other.result):
                    claim = f"{call.text} = {success} {found} → {back} = {name}"
                    yield call.law(f"{other.name}_round_trip", "round trip", text, claim)


def _successes(call: Call, tests: Sequence[Function], others: Sequence[Function]) -> Iterator[Conjecture]:
    """When an API that can fail does not, and what it then gives."""
    result = call.api.result
    if not (success := SUCCESSES.get(result.head or "")):
        return
    succeeds = f"{call.value}.{'isSome' if result.head == 'Option' else 'isOk'}"
    for test in tests:
        for _, name in call.positions(test.inputs[0]):
            label, holds = test.name.rpartition(".")[2], test.holds(name)
            text = f"It succeeds just when `{name}` meets `{test.name}`."
            yield call.law(f"iff_{label}", "failure", text, f"{succeeds} ↔ {holds}")
            yield call.law(f"of_{label}", "failure", text.replace(" just ", " "), f"{holds} → {succeeds}")
    for other in (it for it in others if it.inputs == call.api.inputs and it.result.head == result.head):
        theirs = succeeds.replace(call.text, other.of(*call.arguments))
        yield call.law(
            f"iff_{other.name}", "failure", f"It succeeds when `{other.name}` does.", f"{succeeds} ↔ {theirs}"
        )
    found = call.fresh(result.arguments[-1], "found")
    given = f"{call.text} = {success} {found}"
    for test in (test for test in tests if test.inputs == [result.arguments[-1]]):
        label, holds = test.name.rpartition(".")[2], test.holds(found)
        yield call.law(label, "invariant", f"What it gives meets `{test.name}`.", f"{given} → {holds}")
        for _, name in call.positions(test.inputs[0]) if test.inputs[0].head == "List" else ():
            text = f"It gives the prefix of `{name}` that meets `{test.name}`."
            yield call.law(f"prefix_{label}", "invariant", text, f"{given} ↔ {found} <+: {name} ∧ {holds}")


def _algebra(call: Call) -> Iterator[Conjecture]:
    same = call.positions(call.api.result)
    for index, name in same:
        twice = call.with_argument(index, call.text)
        yield call.law("idempotent", "idempotence", "Doing it again changes nothing.", f"{twice} = {call.text}")
        yield call.law("involutive", "round trip", "Doing it twice gives the input back.", f"{twice} = {name}")
    if len(call.arguments) == 2 and len(set(call.api.inputs)) == 1:
        first, second = call.arguments
        of = call.api.of
        yield call.law(
            "comm", "invariant", "The order of the arguments does not matter.", f"{call.text} = {of(second, first)}"
        )
        if same:
            third = call.fresh(call.api.result)
            yield call.law(
                "assoc", "invariant", "It is associative.", f"{of(call.text, third)} = {of(first, of(second, third))}"
            )
            yield call.law(
                "self", "idempotence", "On two equal arguments it gives that.", f"{of(first, first)} = {first}"
            )


def _invariants(call: Call, tests: Sequence[Function]) -> Iterator[Conjecture]:
    result = call.api.result
    for test in (test for test in tests if test.inputs == [result]):
        label = test.name.rpartition(".")[2]
        yield call.law(label, "invariant", f"The result meets `{test.name}`.", test.holds(call.text))
        for _, name in call.positions(result):
            claim = f"{test.holds(name)} → {test.holds(call.text)}"
            yield call.law(f"keeps_{label}", "invariant", f"It keeps `{test.name}` true.", claim)
    if result.head == "List":
        yield call.law("nodup", "invariant", "The result has no duplicates.", f"{call.value}.Nodup")
        if result.arguments[0].head in _NUMBERS:
            ordered = f"{call.value}.Pairwise (· ≤ ·)"
            yield call.law("sorted", "invariant", "The result is in ascending order.", ordered)
            for _, name in call.positions(result):
                claim = f"{name}.Pairwise (· ≤ ·) → {ordered}"
                yield call.law("keeps_sorted", "invariant", "It keeps a list in ascending order.", claim)
    for index, name in call.positions(result) if result.head in _NUMBERS else ():
        yield call.law(f"ge_{name}", "invariant", f"The result is at least `{name}`.", f"{name} ≤ {call.text}")
        yield call.law(f"le_{name}", "invariant", f"The result is at most `{name}`.", f"{call.text} ≤ {name}")
        larger = call.fresh(result)
        claim = f"{name} ≤ {larger} → {call.text} ≤ {call.with_argument(index, larger)}"
        yield call.law("monotone", "invariant", f"The result grows with `{name}`.", claim)


def _sizes(call: Call) -> Iterator[Conjecture]:
    result = call.api.result
    sizes = [f"{name}.{_SIZES[head]}" for name in call.arguments if (head := call.variables[name].head or "") in _SIZES]
    if result.head in _SIZES:
        measured, subject = f"{call.value}.{_SIZES[result.head]}", "The size of the result"
        sizes += [name for _, name in call.positions(_NAT)]
    elif result == _NAT:
        measured, subject = call.text, "The result"
    else:
        return
    for size in [*sizes, *([" + ".join(sizes)] if len(sizes) > 1 else [])]:
        yield call.law("size", "size", f"{subject} is `{size}`.", f"{measured} = {size}")
        yield call.law("size_succ", "size", f"{subject} is one more than `{size}`.", f"{measured} = {size} + 1")
        yield call.law("size_le", "size", f"{subject} is at most `{size}`.", f"{measured} ≤ {size}")
        yield call.law("size_ge", "size", f"{subject} is at least `{size}`.", f"{size} ≤ {measured}")


def _membership(call: Call) -> Iterator[Conjecture]:
    result = call.api.result
    for source in (name for name in call.arguments if call.variables[name].head in _CONTAINERS):
        kind = call.variables[source].arguments[0]
        given = [name for _, name in call.positions(kind)]
        item = call.fresh(kind, "item")
        before, after = f"{item} ∈ {source}", f"{item} ∈ {call.text}"
        laws = []
        if result.head in _CONTAINERS and result.arguments[0] == kind:
            laws += [
                ("perm", f"The result is a rearrangement of `{source}`.", f"{call.value}.Perm {source}"),
                ("mem", f"The result has the same items as `{source}`.", f"{after} ↔ {before}"),
                ("keeps_items", f"No item of `{source}` is lost.", f"{before} → {after}"),
                ("adds_nothing", f"Every item of the result is in `{source}`.", f"{after} → {before}"),
                *(("adds", f"It adds `{value}`.", f"{after} ↔ {item} = {value} ∨ {before}") for value in given),
                *(("removes", f"It removes `{value}`.", f"{after} ↔ {item} ≠ {value} ∧ {before}") for value in given),
            ]
        found = f"{call.text} = some {item}" if result.head == "Option" and result.arguments[0] == kind else None
        if found:
            laws += [("mem", f"What it finds is in `{source}`.", f"{found} → {before}")]
            laws += [("none", "It finds nothing only when there is nothing.", f"{call.text} = none ↔ {source} = ∅")]
        if result == kind:
            laws += [("mem", f"The result is in `{source}`.", f"{source} ≠ ∅ → {call.text} ∈ {source}")]
        if result == kind and kind.head in _NUMBERS:
            laws += [("upper", "No item is above the result.", f"{before} → {item} ≤ {call.text}")]
            laws += [("lower", "No item is below the result.", f"{before} → {call.text} ≤ {item}")]
        if result.head == "Bool":
            laws += [("iff_mem", "It tests membership.", f"{call.text} = true ↔ {value} ∈ {source}") for value in given]
        yield from (call.law(suffix, "membership", text, claim) for suffix, text, claim in laws)


def _through_others(call: Call, others: Sequence[Function]) -> Iterator[Conjecture]:
    api, family = call.api, "other APIs"
    for index, name in enumerate(call.arguments):
        kind = call.variables[name]
        if kind.head in _SIZES and (join := "++" if api.result.head in _SIZES else "+" * (api.result.head in _NUMBERS)):
            more = call.fresh(kind)
            whole = call.with_argument(index, f"{name} ++ {more}")
            claim = f"{whole} = {call.text} {join} {call.with_argument(index, more)}"
            yield call.law("append", "invariant", "The parts of an input are dealt with one by one.", claim)
    for other in others:
        for after in _applications(call, other, api.result, call.text):
            if other.result.head == "Bool":
                for truth in ("true", "false"):
                    yield call.law(
                        f"then_{other.name}", family, f"Afterwards `{other.name}` is {truth}.", f"{after} = {truth}"
                    )
            for _, name in call.positions(api.result):
                before = after.replace(call.value, name)
                yield call.law(
                    f"keeps_{other.name}", family, f"It leaves `{other.name}` as it was.", f"{after} = {before}"
                )
                if other.result.head in _NUMBERS:
                    yield call.law(
                        f"{other.name}_succ", family, f"It adds one to `{other.name}`.", f"{after} = {before} + 1"
                    )
    for outer in (other for other in others if other.result == api.result):
        if outer.inputs == api.inputs:
            yield call.law(
                f"eq_{outer.name}",
                family,
                f"It agrees with `{outer.name}`.",
                f"{call.text} = {outer.of(*call.arguments)}",
            )
        for inner in others:
            for name in call.arguments:
                for first in _applications(call, inner, call.variables[name], name):
                    for both in _applications(call, outer, inner.result, first):
                        text = f"It is `{inner.name}`, then `{outer.name}`."
                        yield call.law(f"eq_{outer.name}_{inner.name}", family, text, f"{call.text} = {both}")
