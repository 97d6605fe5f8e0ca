"""Objects of the source's classes in states that calls really reach: from its tests, and from seeded sequences."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any

from studio.translate.python.inside.wire import IDENTITY, Instance, Other
from studio.translate.python.interpreter import CallOutcome, PythonError
from studio.translate.python.meanings import Meaning
from studio.translate.python.observing import Observer
from studio.translate.python.samples import NoSampleError, sample
from studio.translate.python.types import Ty
from studio.translate.python.typings import Typing, agree, plainest, typing_of
from studio.translate.refusal import RefusalError

TRIAL_LINES = 5_000
_MADE, _SEQUENCES, _LONGEST, _MOST_OBSERVED = 40, 16, 14, 60
_VARIED, _MOST_METHODS = 250, 40
_OPERATORS = ("__setitem__", "__getitem__", "__delitem__", "__iadd__", "__add__", "__mul__", "__or__", "__neg__")
TypesOf = Callable[[Meaning, Meaning | None], Mapping[str, Ty]]  # of a class's constructor, or of its method


def instances_in(value: Any) -> Iterator[Any]:
    """The objects in it, of any class."""
    if isinstance(value, Instance | Other):
        yield value
    if isinstance(value, Instance):
        yield from instances_in([part for _, part in value.fields])
    elif isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray):
        for part in (*value, *(value.values() if isinstance(value, dict) else ())):
            yield from instances_in(part)


def is_whole(value: Any) -> bool:
    """Whether the source can be given it again."""
    has_recipe = isinstance(value, Instance) and value.recipe is not None
    return has_recipe or not any(isinstance(part, Other) for part in instances_in(value))


def _names(instance: Instance) -> frozenset[str]:
    return frozenset(name for name, _ in instance.fields if not name.startswith(IDENTITY))


class Population:
    def __init__(self, observer: Observer, types_of: TypesOf, type_of: Callable[[Any], Ty]) -> None:
        self._observer, self._types_of, self._type_of = observer, types_of, type_of
        self._typings: dict[tuple[str, str], Typing] = {}
        self._objects: dict[tuple[str, str], dict[str, Instance]] = {}
        self._usual: dict[tuple[str, str], list[Instance]] = {}
        self._grown: set[Meaning] = set()
        self._partial: set[int] = set()
        self._methods: dict[Meaning, list[tuple[Meaning, Mapping[str, Ty]]]] = {}
        self._read: set[str] = set()
        self._tested: dict[tuple[str, str], list[Instance]] = {}

    def of(self, type_: Ty) -> Sequence[Instance]:
        """Those that the source can be given."""
        return [instance for instance in self.seen(type_) if id(instance) not in self._partial]

    def seen(self, type_: Ty) -> Sequence[Instance]:
        """Those that have the fields that most have."""
        assert type_.meaning
        class_, key = type_.meaning, (type_.meaning.file, type_.meaning.name)
        if class_ not in self._grown and class_.file:
            self._grown.add(class_)
            self._grow(class_)
        if key not in self._usual:
            objects = self._objects.get(key, {}).values()
            usual = [names for names, _ in Counter(map(_names, objects)).most_common(1)]
            self._usual[key] = [it for it in objects if _names(it) in usual and self.is_usual(it)]
        return self._usual[key]

    def is_usual(self, value: Any) -> bool:
        """A container's tests fill it with values of many types, and Lean's structure holds one."""
        if not isinstance(value, Instance):
            return True
        self._read_tests(value.file)
        key = (value.file, value.name)
        if key not in self._typings:
            self._typings[key] = plainest([typing_of(it, self._type_of) for it in self._tested.get(key, ())])
        return agree(self._typings[key], typing_of(value, self._type_of))

    def _read_tests(self, file: str) -> None:
        if file in self._read:
            return
        self._read.add(file)
        # While its own methods run, an object may be half changed.
        calls = [call for call in self._observer.calls_in(file) if call.returned and call.is_outermost]
        found = instances_in([[call.result, *call.after.values()] for call in calls])
        for instance in {repr(it): it for it in found if isinstance(it, Instance) and it.file == file}.values():
            self._tested.setdefault((file, instance.name), []).append(instance)

    def add(self, value: Any, history: tuple[str, ...] = ()) -> None:
        for found in (part for part in instances_in(value) if isinstance(part, Instance)):
            objects = self._objects.setdefault((found.file, found.name), {})
            if repr(found) not in objects or (found.recipe is not None and objects[repr(found)].recipe is None):
                objects[repr(found)] = replace(found, history=history) if found is value else found
                self._partial |= set() if is_whole(found) else {id(objects[repr(found)])}
                self._usual.pop((found.file, found.name), None)

    def _grow(self, class_: Meaning) -> None:
        self._read_tests(class_.file)
        tested = list(filter(self.is_usual, self._tested.get((class_.file, class_.name), ())))
        self.add(tested[:: len(tested) // _MOST_OBSERVED + 1])
        random = Random(0)
        for _ in range(2):  # the second time, it may hold its own kind
            with suppress(RefusalError):
                types = self._types_of(class_, None)
                for _ in range(_MADE // 2):
                    self._called(class_, types, {}, random)
        methods = self._methods[class_] = self._changing_methods(class_, random)
        for _ in range(_SEQUENCES if methods and self._starts(class_) else 0):
            current = random.choice(self._starts(class_))
            weights = [random.choice((1, 1, 5)) for _ in methods]
            for method, types in random.choices(methods, weights, k=_LONGEST):
                current = self._called(method, types, {next(iter(types)): current}, random) or current

    def vary(self, type_: Ty, draw: Callable[[Sequence[Ty], int], Sequence[Sequence[Any]]]) -> None:
        """Once, make more objects, with the arguments that `draw` gives for some types."""
        self.seen(type_)
        class_, random = type_.meaning, Random(1)
        if class_ is None or (methods := self._methods.pop(class_, None)) is None:
            return
        with suppress(RefusalError):
            methods.insert(0, (class_, self._types_of(class_, None)))
        for function, types in methods:
            for arguments in (
                draw(list(types.values()), _VARIED // (1 if function is class_ else len(methods))) if types else ()
            ):
                self._called(function, types, dict(zip(types, arguments, strict=True)), random)

    def _starts(self, class_: Meaning) -> list[Instance]:
        objects = [it for it in self._objects.get((class_.file, class_.name), {}).values() if is_whole(it)]
        objects = list(filter(self.is_usual, objects))
        return [it for it in objects if len(it.history) == 1] or objects

    def _changing_methods(self, class_: Meaning, random: Random) -> list[tuple[Meaning, Mapping[str, Ty]]]:
        names = self._observer.interpreter.ask("members", path=class_.path) if self._starts(class_) else ()
        found = []
        public = [name for name in names if not name.startswith("_") or name in _OPERATORS]
        own_first = sorted(public, key=lambda name: self._observer.member(class_, name).file != class_.file)
        for name in own_first[:_MOST_METHODS]:
            with suppress(RefusalError):
                method = self._observer.member(class_, name)
                types = self._types_of(class_, method)
                tried = (self._called(method, types, {}, random) for _ in range(8 if types else 0))
                found += [(method, types)] if any(list(tried)) else []
        return found

    def _called(self, function: Meaning, types: Mapping[str, Ty], fixed: Mapping[str, Any], random: Random) -> Any:
        """The object as the call left it, or the one that it gave, if that is a new state."""
        try:
            given = {
                name: fixed[name] if name in fixed else sample(type_, random, self.of) for name, type_ in types.items()
            }
            outcome = self._observer.interpreter.call(function.path, given, TRIAL_LINES) or CallOutcome()
        except (NoSampleError, PythonError, TypeError):
            return None
        arguments = list(given.values())
        before = arguments.pop(0) if function.kind != "class" else None
        if before is None and not is_whole(outcome.result):
            fields = outcome.result.fields if isinstance(outcome.result, Instance) else (("contents", outcome.result),)
            made = Instance(function.file, function.name, fields, recipe=tuple(given.items()))
            outcome = replace(outcome, result=made)
        for after in (*outcome.after[: before is not None], outcome.result):
            if isinstance(after, Instance) and after != before and (before is None or after.name == before.name):
                start = () if before is None else before.history or (repr(before),)
                made = replace(after, history=(*start, f"{function.path[-1]}({', '.join(map(repr, arguments))})"))
                self.add(made, made.history)
                return made if is_whole(made) and self.is_usual(made) else None
        return None
