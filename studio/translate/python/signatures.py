"""The types of a function's parameters: the curator's, or else the annotations', the tests', and those it accepts."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from studio.errors import InputError
from studio.sources.declarations import ItemKind, SourceItem
from studio.translate.python import types as t
from studio.translate.python.annotations import annotated_type, type_of
from studio.translate.python.fields import declared_fields, seed_fields
from studio.translate.python.inside.wire import Instance, decode
from studio.translate.python.interpreter import CallOutcome
from studio.translate.python.meanings import Meaning
from studio.translate.python.observing import Observer
from studio.translate.python.population import TRIAL_LINES, Population
from studio.translate.python.probing import Types, probed
from studio.translate.python.routines import Routine, constructor_of, routine_of
from studio.translate.python.types import Ty
from studio.translate.python.variables import defaults_of, parameters_of
from studio.translate.refusal import RefusalError

_MOST_CLASSES, _MOST_PROBED = 6, 3


def parse_correction(text: str) -> list[ast.expr]:
    """Such as `int, list[str]`: a type for each parameter or field, with `_` for one that is right already."""
    try:
        tree = ast.parse(f"({text.partition('->')[0].strip().removeprefix('(').removesuffix(')')},)", mode="eval").body
    except (SyntaxError, ValueError):
        tree = None
    if not isinstance(tree, ast.Tuple):
        raise InputError(f"`{text}` is not a list of types, such as `int, list[str]`")
    return tree.elts


class Signatures:
    def __init__(self, observer: Observer, corrections: Mapping[str, str]) -> None:
        self.observer, self._corrections = observer, corrections
        self.population = Population(observer, self._likely, self.type_of)
        self.records: dict[Meaning, Ty] = {}
        self._expanding: set[SourceItem] = set()

    def record(self, class_: Meaning) -> Ty:
        if class_ not in self.records:
            layout = t.Layout(class_, f"‹{class_.key}›", partial(seed_fields, self))
            self.records[class_] = Ty("record", meaning=class_, layout=layout)
        return self.records[class_]

    def annotated(self, file: str, node: ast.expr | None) -> Ty:
        return annotated_type(node, partial(self._named, file))

    def type_of(self, value: Any) -> Ty:
        return type_of(value, self._of_instance)

    def default_of(self, routine: Routine, name: str) -> Ty:
        with suppress(ValueError, RefusalError):
            return self.type_of(ast.literal_eval(defaults_of(routine.node.args)[name]))
        meaning = self.observer.member(routine.meaning, f"={name}")
        with suppress(RefusalError, TypeError):
            return self.type_of(decode(meaning.value)) if meaning.kind == "value" else t.static(meaning)
        return t.static(meaning)

    def candidates(self, routine: Routine, owner: Meaning | None, *, is_hasty: bool = False) -> Iterator[Types]:
        """The likeliest first. A parameter that one leaves out stays at its default. `owner` is a method's class."""
        is_borrowed = is_hasty and owner is not None and owner.file != routine.meaning.file
        stated, refusal = self.stated(routine, owner, with_tests=not is_borrowed)
        defaults = {name: self.default_of(routine, name) for name in defaults_of(routine.node.args) if name in stated}
        needless = {name for name, its in defaults.items() if t.is_erased(its) and not self._is_corrected(routine)}
        # A None or a marker that nothing overrides is the usual way to call it.
        unshown = {name for name in needless if not t.is_known(stated[name]) or stated[name] == t.NONE}
        untested, own_refusal = self.stated(routine, owner, with_tests=False)
        ways = [_without(stated, unshown), _without(stated, needless), _without(stated, {*defaults})]
        found: list[Types] = []
        # Some functions work only once a None is overridden.
        overridden = {name: _present(its) if defaults.get(name) == t.NONE else its for name, its in stated.items()}
        overridden = _without(overridden, {name for name in needless if defaults[name] != t.NONE})
        plain = [_without(untested, needless), _without(untested, {*defaults})]
        for way in [*ways, *plain, overridden]:
            is_refused = way.keys() & (own_refusal if way in plain else refusal).keys()
            for types in () if is_refused else self._completed(routine, way, is_hasty):
                if types not in found:
                    found.append(types)
                    yield types
        if not found:
            unknown = next((name for name, its in ways[-1].items() if not t.is_known(its)), "")
            cause = f"nothing shows the type of `{unknown}`; give its types"
            raise next(iter(refusal.values()), RefusalError(cause)).at(routine.node.lineno)

    def _completed(self, routine: Routine, stated: Types, is_hasty: bool) -> list[Types]:
        if all(map(t.is_known, stated.values())):
            return [stated]
        trial = partial(self.trial, routine)
        classes = self._classes_near(routine, stated)
        found = probed(stated, trial, self.population.of, classes, is_hasty=is_hasty)[:_MOST_PROBED]
        # What starts as an empty collection may get its type from the body.
        return found or ([stated] if t.UNKNOWN not in stated.values() else [])

    def trial(self, routine: Routine, given: Mapping[str, Any]) -> CallOutcome | None:
        return self.observer.interpreter.call(call_path(routine), given, TRIAL_LINES)

    def _classes_near(self, routine: Routine, stated: Types) -> list[Ty]:
        """Its own first."""
        own = [*(type_ for type_ in stated.values() if type_.layout), *map(self.record, filter(None, [routine.makes]))]
        items = self.observer.catalogue.in_file.get(routine.meaning.file, ())
        shunned = {"BaseException", *map(str, own)}  # a subclass of its own adds nothing
        meanings = (self.observer.meaning_of(item) for item in items if item.kind is ItemKind.TYPE)
        classes = [self.record(it) for it in meanings if it.kind == "class" and not shunned.intersection(it.lineage)]
        return list(dict.fromkeys([*own, *classes]))[:_MOST_CLASSES]

    def _likely(self, class_: Meaning, method: Meaning | None) -> Types:
        routine = routine_of(self.observer, method) if method else constructor_of(self.observer, class_)
        return next(self.candidates(routine, class_, is_hasty=method is not None))

    def stated(
        self, routine: Routine, owner: Meaning | None, *, with_tests: bool = True
    ) -> tuple[Types, dict[str, RefusalError]]:
        """What nothing shows stays unknown. So does what Lean cannot hold, and the reason comes with it."""
        node, given = routine.node, parameters_of(routine.node.args)
        found, refusals = {}, {}
        if owner and given and (routine.meaning.binding != "static" or node.name == "__new__"):
            this = given.pop(0).arg
            is_method = not (routine.makes or routine.meaning.binding or node.name == "__new__")
            found = {this: self.record(owner)} if is_method else {}
        calls = self.observer.calls_of(routine.item) if routine.item and with_tests else []
        calls = [call for call in calls if call.returned and all(map(self.population.is_usual, call.after.values()))]
        for this in found:  # an inherited method may be tested on other classes too
            own = [call for call in calls if getattr(call.before.get(this), "name", "") == str(found[this])]
            calls = own or calls
        for parameter, correction in zip(given, self.corrected(routine.item, len(given)), strict=True):
            name, annotation = parameter.arg, parameter.annotation or self._field_annotation(routine, parameter.arg)
            if parameter is node.args.vararg:
                written = f"tuple[{ast.unparse(annotation) if annotation else '_'}, ...]"
                annotation = ast.parse(written, mode="eval").body
            default = self.default_of(routine, name) if name in defaults_of(node.args) else t.UNKNOWN
            found[name] = t.UNKNOWN
            try:
                samples = [call.before[name] for call in calls if name in call.before]
                found[name] = correction or self.chosen(routine.meaning.file, annotation, samples, default)
            except RefusalError as error:
                refusals[name] = error
            for call in calls if not t.is_known(found[name]) else ():  # a collection that starts empty
                with suppress(RefusalError, KeyError):
                    found[name] = t.join(found[name], self.type_of(call.after[name]))
        return found, refusals

    def _field_annotation(self, routine: Routine, name: str) -> ast.expr | None:
        """For a constructor that was generated, as a dataclass's is."""
        item = self.observer.item_of(routine.makes) if routine.makes and routine.meaning.text else None
        node = self.observer.node_of(item) if item else None
        return declared_fields(node).get(name) if isinstance(node, ast.ClassDef) else None

    def _is_corrected(self, routine: Routine) -> bool:
        return routine.item is not None and self.observer.catalogue.keys[routine.item] in self._corrections

    def corrected(self, item: SourceItem | None, count: int) -> list[Ty | None]:
        text = self._corrections.get(self.observer.catalogue.keys[item]) if item else None
        if not (item and text):
            return [None] * count
        written = parse_correction(text)
        if len(written) != count:
            raise RefusalError(f"{len(written)} types are given for it, and it needs {count}", item.line)
        return [None if ast.unparse(hint) == "_" else self.annotated(item.file, hint) for hint in written]

    def chosen(self, file: str, annotation: ast.expr | None, samples: Sequence[Any], default: Ty = t.UNKNOWN) -> Ty:
        """An annotation stands unless no call fits it. Tests often pass wrong types on purpose."""
        stated, seen, refusal = self.annotated(file, annotation), [], None
        for sample in samples:
            try:
                seen.append(self.type_of(sample))
            except RefusalError as error:
                refusal = error
        seen += [default] if default.kind not in ("?", "static") else []
        shown = [value for value in seen if value != t.NONE]
        fitting = [value for value in seen if t.common([stated, value]) is not None]
        if t.is_known(stated) and (not shown or any(t.fits(value, stated) for value in shown)):
            return t.optional(stated) if t.NONE in seen else stated
        if refusal and not shown:
            raise refusal
        base, seen = (stated, fitting) if {*fitting} - {t.NONE} and not stated.flavour else (t.UNKNOWN, seen)
        groups = [_gathered(base, [first, *seen]) for first in dict.fromkeys(seen)] or [(0, stated)]
        return max(groups, key=lambda group: (t.is_known(group[1]), group[0]))[1]

    def _named(self, file: str, name: str) -> Ty:
        if file not in self.observer.catalogue.in_file:
            return t.UNKNOWN
        item, meaning = self.observer.item_named(file, name), self.observer.meaning(file, *name.split("."))
        if meaning.kind == "missing" and not item:  # it may be imported only for type checkers
            named = [it for it in self.observer.catalogue.keys if it.kind is ItemKind.TYPE and it.name == name]
            meaning = self.observer.meaning_of(named[0]) if len(named) == 1 else meaning
        if meaning.kind == "class" and meaning.file:
            return t.UNKNOWN if {"Protocol", "Enum"}.intersection(meaning.lineage) else self.record(meaning)
        node = self.observer.node_of(item) if item else None
        if item and isinstance(node, ast.Assign | ast.AnnAssign) and item not in self._expanding:
            self._expanding.add(item)
            try:
                return self.annotated(item.file, node.value)
            finally:
                self._expanding.remove(item)
        return t.UNKNOWN

    def _of_instance(self, instance: Instance) -> Ty:
        class_ = self.observer.class_of(instance)
        if class_.kind != "class":
            raise RefusalError(f"the class `{instance.name}` is made at run time")
        return self.record(class_)


def call_path(routine: Routine) -> tuple[str, ...]:
    """Of what is called to run it."""
    path = routine.meaning.path
    return routine.makes.path if routine.makes else path[:-1] if routine.node.name == "__new__" else path


def _without(types: Types, names: set[str]) -> Types:
    return {name: type_ for name, type_ in types.items() if name not in names}


def _present(type_: Ty) -> Ty:
    return type_.item if type_.kind == "optional" else t.UNKNOWN if type_ == t.NONE else type_


def _gathered(base: Ty, seen: Sequence[Ty]) -> tuple[int, Ty]:
    count = 0
    for value in seen:
        if (wider := t.common([base, value])) is not None:
            base, count = wider, count + 1
    return count, base
