"""Each function at the types that it is called with. All is drafted without Lean, under names that hold a place."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from studio.lean.job import Job
from studio.sources.declarations import SourceItem
from studio.translate import ir
from studio.translate.python import types as t
from studio.translate.python import values as v
from studio.translate.python.facts import Linear
from studio.translate.python.fields import learn_field
from studio.translate.python.frame import Callee
from studio.translate.python.functions import drafted
from studio.translate.python.inside.wire import IDENTITY, Instance, decode
from studio.translate.python.meanings import Meaning, unmangled
from studio.translate.python.population import instances_in
from studio.translate.python.raising import LINEAGES
from studio.translate.python.routines import Routine
from studio.translate.python.signatures import Signatures
from studio.translate.python.skeletons import skeleton
from studio.translate.python.types import Ty
from studio.translate.python.values import Value
from studio.translate.python.variables import parameters_of
from studio.translate.refusal import MissingNeedError, RefusalError

_MOST_NESTED, _MOST_DRAFTS = 3, 300
Key = tuple[Routine, tuple[tuple[str, Ty], ...]]


@dataclass(frozen=True)
class Unit:
    """A function or a constant that Lean does not have yet."""

    key: Hashable
    wanted_name: str
    item: SourceItem | None
    versions: Sequence[Sequence[ir.Def]]
    may_need_fuel: bool = False
    callee: Callee | None = None
    obstacle: RefusalError | None = None  # of a skeleton


@dataclass
class _Open:
    routine: Routine
    callee: Callee | None = None
    is_called_back: bool = False  # or one that was open before it is


class Variants:
    def __init__(self, signatures: Signatures, job: Job, chosen: Callable[[Routine], Callee | None]) -> None:
        """`chosen` gives the draft that the task has of a function anyway."""
        self.observer, self.signatures, self._job, self._chosen = signatures.observer, signatures, job, chosen
        self.lineages: dict[str, Sequence[str]] = dict(LINEAGES)
        self.units: dict[str, Unit] = {}
        self._final: dict[Hashable, Callee | RefusalError] = {}  # what Lean has accepted or rejected
        self._on_fuel: set[Hashable] = set()
        self.left_open: dict[Routine, RefusalError] = {}  # helpers that are to get a skeleton, each with why
        self._tried: dict[Hashable, Callee | RefusalError] = {}
        self._open: list[_Open] = []
        self._count = self._allowed = 0

    def start_afresh(self) -> None:
        self._tried = {}
        self.allow_more()

    def allow_more(self) -> None:
        self._allowed = self._count + _MOST_DRAFTS

    @property
    def stamp(self) -> Hashable:
        """It changes whenever a class's fields do."""
        layouts = (type_.layout for type_ in self.signatures.records.values() if type_.layout)
        return tuple((layout.placeholder, *layout.changes) for layout in layouts if layout.changes)

    @contextmanager
    def apart(self) -> Iterator[None]:
        """For a draft that must stand alone, whatever is being drafted."""
        outer, self._open = self._open, []
        try:
            yield
        finally:
            self._open = outer

    def accept(self, placeholder: str) -> None:
        if (unit := self.units[placeholder]).callee:
            self._final[unit.key] = unit.callee

    def reject(self, placeholder: str, refusal: RefusalError) -> None:
        unit = self.units[placeholder]
        key = unit.key[0] if unit.callee and unit.callee.callers and isinstance(unit.key, tuple) else unit.key
        if unit.callee is None:
            raise refusal
        if unit.may_need_fuel:
            self._on_fuel.add(key)
        else:
            self._final[key] = refusal

    def is_open(self, callee: Callee) -> bool:
        return any(entry.callee and entry.callee.name == callee.name for entry in self._open)

    def callee(self, routine: Routine, given: Mapping[str, Ty]) -> Callee:
        same = [at for at, entry in enumerate(self._open) if entry.routine == routine]
        for at in reversed(same):
            if (callee := self._open[at].callee) and _takes(callee, given):
                for entry in self._open[at + 1 :]:
                    entry.is_called_back = True
                return callee
        if len(same) > _MOST_NESTED:
            raise RefusalError(f"`{routine.name}` calls itself at ever new types")
        if not same and (callee := self._chosen(routine)) and _takes(callee, given):
            return callee
        if routine in self.left_open:
            written = next((it.callee for it in self._skeletons_of(routine)), None)
            if written is None or _takes(written, given):
                usual = {name: self._usual(routine, name, given[name]) for name in given}
                return written or self.skeleton(routine, usual, self.left_open[routine])
        try:
            return self.variant(routine, {name: self._usual(routine, name, given[name]) for name in given})
        except RefusalError as error:
            raise MissingNeedError(unmangled(routine.name), error, routine) from error

    def _skeletons_of(self, routine: Routine) -> Iterator[Unit]:
        return (it for it in self.units.values() if it.obstacle and it.item == routine.item and it.key in self._final)

    def skeleton(self, routine: Routine, types: Mapping[str, Ty], obstacle: RefusalError) -> Callee:
        key = (routine, tuple(types.items()), "skeleton")
        found = self._final.get(key) or self._tried.get((key, self.stamp))
        if found is None:
            self._count += 1
            made = skeleton(self.signatures, routine, types, f"‹{self._count}›")
            found = self._tried[key, self.stamp] = made.callee
            self.units[found.name] = Unit(
                key, wanted_name(routine), routine.item, made.versions, False, found, obstacle
            )
        if isinstance(found, RefusalError):
            raise found
        return found

    def _usual(self, routine: Routine, name: str, given: Ty) -> Ty:
        """Where its annotation will do, all callers share one draft."""
        annotation = next((it.annotation for it in parameters_of(routine.node.args) if it.arg == name), None)
        with suppress(RefusalError):
            stated = self.signatures.annotated(routine.meaning.file, annotation)
            if t.is_known(stated) and t.accepts(stated, given) and stated.flavour == given.flavour:
                return stated
        return t.widened(given)

    def variant(self, routine: Routine, types: Mapping[str, Ty]) -> Callee:
        self._job.check_cancelled()
        key: Key = (routine, tuple(sorted(types.items(), key=lambda pair: pair[0])))
        alone, within = (key, self.stamp), (key, self.stamp, *(entry.callee for entry in self._open))
        found = self._final.get(key) or self._tried.get(alone) or self._tried.get(within)
        if found is None:
            found, is_called_back = self._drafted(key, routine, types)
            if self.stamp == alone[1]:
                self._tried[within if is_called_back else alone] = found
        if within in self._tried and self._open:
            self._open[-1].is_called_back = True
        if isinstance(found, RefusalError):
            raise found
        return found

    def _drafted(self, key: Key, routine: Routine, types: Mapping[str, Ty]) -> tuple[Callee | RefusalError, bool]:
        self._count += 1
        if self._count > self._allowed:
            return RefusalError("it calls too many functions that call each other"), False
        name, entry = f"‹{self._count}›", _Open(routine)
        self._open.append(entry)
        try:
            publish = lambda callee: setattr(entry, "callee", callee)  # noqa: E731
            made = drafted(self, routine, types, name, publish, on_fuel=key in self._on_fuel)
        except RefusalError as error:
            return error, entry.is_called_back
        finally:
            self._open.pop()
        own_key = (key, name) if made.callee.callers else key
        self.units[name] = Unit(
            own_key,
            wanted_name(routine),
            routine.item,
            made.versions,
            made.may_need_fuel,
            made.callee,
            self.left_open.get(routine),
        )
        return made.callee, entry.is_called_back

    def constant(self, meaning: Meaning, chosen: SourceItem | None = None) -> Value:
        try:
            value = decode(meaning.value)
        except TypeError:
            raise RefusalError(f"`{_written(meaning)}` has objects as keys") from None
        type_ = t.widened(self.signatures.type_of(value), t.INT)
        for instance in reversed([it for it in instances_in(value) if isinstance(it, Instance)]):
            for field, part in instance.fields:
                learn_field(self.signatures.type_of(instance), field, self.signatures.type_of(part))
        size = value if type_ == t.INT else len(value) if type_.kind in ("list", "str") else None
        fields = dict(value.fields) if isinstance(value, Instance) else {}
        identity = next((field.removeprefix(IDENTITY) for field in fields if field.startswith(IDENTITY)), "")
        found = Value(v.literal(value, type_), type_, None if size is None else Linear((), size), constant=identity)
        item = chosen or self.observer.constant_item(meaning)
        if not chosen and (t.is_erased(type_) or type_ == t.BOOL or not (item or len(repr(value)) > 40)):
            return found
        name = f"‹{meaning.key} {item and item.name} {hash(self.stamp)}›"
        definition = ir.Def(name, (), t.lean_type(type_), found.term)
        self.units[name] = Unit(item or meaning, _written(meaning), item, [[definition]])
        return replace(found, term=ir.Const(name))

    def constant_text(self, term: ir.Term) -> str | None:
        unit = self.units.get(term.name) if isinstance(term, ir.Const) else None
        term = unit.versions[0][-1].body if unit and not unit.callee else term
        return term.value if isinstance(term, ir.Text) else None


def _written(meaning: Meaning) -> str:
    return unmangled(meaning.path[-1].lstrip("^="))


def _takes(callee: Callee, given: Mapping[str, Ty]) -> bool:
    taken = {name: type_ for name, type_ in callee.parameters.items() if name not in callee.globals}
    return taken.keys() == given.keys() and all(
        t.accepts(its, given[name]) or (not t.is_known(its) and t.common([its, given[name]]))
        for name, its in taken.items()
    )


def wanted_name(routine: Routine) -> str:
    owner = (
        routine.makes.short_name
        if routine.makes
        else routine.meaning.name.rpartition(".")[0].removeprefix("namedtuple_")
    )
    return f"make_{owner}" if routine.makes or routine.node.name == "__new__" else routine.node.name
