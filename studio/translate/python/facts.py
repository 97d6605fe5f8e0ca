"""What is known at a point of a function. A step that cannot fail is drafted without the means to."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

_MOST_FACTS = 80


@dataclass(frozen=True, order=True)
class Linear:
    """A sum. An atom is a path such as `x` or `self.top`, the length `#xs` of one, or a value `@n` that stays fixed."""

    terms: tuple[tuple[str, int], ...] = ()
    constant: int = 0

    def __add__(self, other: Linear | int) -> Linear:
        if isinstance(other, int):
            return Linear(self.terms, self.constant + other)
        sums = dict(self.terms)
        for name, factor in other.terms:
            sums[name] = sums.get(name, 0) + factor
        return Linear(tuple(sorted(item for item in sums.items() if item[1])), self.constant + other.constant)

    def __mul__(self, factor: int) -> Linear:
        return Linear(tuple((name, weight * factor) for name, weight in self.terms if factor), self.constant * factor)

    def __sub__(self, other: Linear | int) -> Linear:
        return self + other * -1

    @property
    def atoms(self) -> list[str]:
        return [name for name, _ in self.terms]

    def factor_of(self, name: str) -> int:
        return next((factor for other, factor in self.terms if other == name), 0)


def atom(name: str) -> Linear:
    return Linear(((name, 1),))


def magnitude(number: Linear | None) -> Linear | None:
    """That of a lone atom is an atom too, written as a length."""
    is_lone = number and number.terms and number == atom(number.atoms[0]) and number.atoms[0][0] != "#"
    return atom(f"#{number.atoms[0]}") if number and is_lone else None


def is_passing(name: str) -> bool:
    """Whether an atom lasts only for one statement."""
    return "@@" in name


@lru_cache(maxsize=4096)
def _variables(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"(?<![.@\w])\w+", text))


@dataclass(frozen=True)
class PathFacts:
    bounds: frozenset[Linear] = frozenset()  # none of these is negative
    claims: frozenset[str] = frozenset()  # such as `!x`, for a path that is not None

    def given(self, *facts: Linear | str) -> PathFacts:
        bounds = _tidied([*self.bounds, *(fact for fact in facts if isinstance(fact, Linear))])
        return PathFacts(bounds, self.claims | {fact for fact in facts if isinstance(fact, str)})

    def equating(self, first: Linear, second: Linear) -> PathFacts:
        sizes = [magnitude(first), magnitude(second)]
        is_used = any(bound.factor_of(size.atoms[0]) for size in sizes if size for bound in self.bounds)
        gaps = [first - second, *([sizes[0] - sizes[1]] if is_used and sizes[0] and sizes[1] else [])]
        return self.given(*gaps, *(gap * -1 for gap in gaps))

    def proves(self, fact: Linear | str) -> bool:
        return fact in self.claims if isinstance(fact, str) else fact in self.bounds or _follows(self.bounds, fact)

    def without_atoms(self, is_gone: Callable[[str], bool]) -> PathFacts:
        bounds = self.bounds
        for name in sorted({name for bound in bounds for name in bound.atoms if is_gone(name)}):
            bounds = _eliminated(bounds | ({atom(name)} if name[0] == "#" else set()), name)
        return PathFacts(bounds, self.claims)

    def forgetting(self, variable: str) -> PathFacts:
        kept = self.without_atoms(lambda name: variable in _variables(name))
        return PathFacts(kept.bounds, frozenset(claim for claim in self.claims if variable not in _variables(claim)))

    def merged(self, other: PathFacts, hoped: Iterable[Linear] = ()) -> PathFacts:
        """What holds whichever way was taken."""
        both = self.bounds | other.bounds
        weaker = (Linear(bound.terms) for bound in both if bound.constant < 0)
        bounds = (bound for bound in {*both, *weaker, *hoped} if self.proves(bound) and other.proves(bound))
        return PathFacts(_tidied(bounds), self.claims & other.claims)


def _tidied(bounds: Iterable[Linear]) -> frozenset[Linear]:
    strongest: dict[tuple[tuple[str, int], ...], int] = {}
    for bound in bounds:
        if bound.terms or bound.constant < 0:
            unit = math.gcd(*(factor for _, factor in bound.terms)) or 1
            terms, constant = tuple((name, factor // unit) for name, factor in bound.terms), bound.constant // unit
            strongest[terms] = min(constant, strongest.get(terms, constant))
    simplest = sorted(strongest, key=lambda terms: (len(terms), terms))[:_MOST_FACTS]
    return frozenset(Linear(terms, strongest[terms]) for terms in simplest)


def _eliminated(bounds: frozenset[Linear], name: str) -> frozenset[Linear]:
    """After Fourier and Motzkin."""
    factors = [(bound, bound.factor_of(name)) for bound in bounds]
    combined = [low * -down + high * up for low, up in factors if up > 0 for high, down in factors if down < 0]
    return _tidied([*(row for row, factor in factors if not factor), *combined])


@lru_cache(maxsize=8192)
def _follows(bounds: frozenset[Linear], goal: Linear) -> bool:
    if not goal.terms:
        return goal.constant >= 0
    names = set(goal.atoms)
    for _ in range(4):
        names |= {name for bound in bounds if names.intersection(bound.atoms) for name in bound.atoms}
    relevant = [bound for bound in bounds if names.issuperset(bound.atoms)]
    system = _tidied([*relevant, goal * -1 - 1, *(atom(name) for name in names if name[0] == "#")])
    for name in sorted(names, key=lambda name: (sum(name in bound.atoms for bound in relevant), name)):
        if any(not row.terms for row in system):
            break
        system = _eliminated(system, name)
    return any(not row.terms for row in system)
