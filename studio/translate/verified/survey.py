"""A trial reading of each function's body, before any Lean is written: what it calls, and all that is in its way."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from studio.translate.cycles import component
from studio.translate.drafts import Drafts
from studio.translate.parsing import ABSENT
from studio.translate.refusal import RefusalError
from studio.translate.verified.definitions import written_body
from studio.translate.verified.scope import Prototype, Scope
from studio.translate.verified.syntax import FunctionSyntax, Names, Symbol

Opener = Callable[[Symbol, FunctionSyntax], tuple[Scope, Prototype]]
_MOST_OBSTACLES = 6


@dataclass
class Reading:
    callees: list[Symbol] = field(default_factory=list)
    obstacle: RefusalError | None = None  # the first, which holds the others


class Survey:
    def __init__(self, drafts: Drafts, names: Names, opened: Opener) -> None:
        self._drafts, self._names, self._opened = drafts, names, opened

    def of(self, item: Symbol) -> Reading:
        """A function with an obstacle calls nothing, since its draft will have no body."""
        try:
            return self._drafts.once(item.declaration, lambda: self._read(item), variant=(Reading, item.context))
        except RefusalError:  # its draft will meet the same refusal
            return Reading()

    def group_of(self, item: Symbol, is_member: Callable[[Symbol], bool] = lambda _: True) -> list[Symbol]:
        """The functions that it and they call each other through, in the source's order."""
        found = component(item, lambda caller: filter(is_member, self.of(caller).callees))
        return sorted(found, key=lambda member: (member.declaration.file, member.declaration.span))

    def _read(self, item: Symbol) -> Reading:
        syntax, reading = self._names.syntax(item), Reading()
        if not isinstance(syntax, FunctionSyntax) or syntax.body is ABSENT:
            return reading
        scope, own = self._trial(item, syntax, reading)
        try:
            written_body(scope, own)
        except RefusalError as error:
            error.others = self._obstacles_after(error, *self._trial(item, syntax, Reading()))
            return Reading(obstacle=error)
        return reading

    def _trial(self, item: Symbol, syntax: FunctionSyntax, reading: Reading) -> tuple[Scope, Prototype]:
        scope, own = self._opened(item, syntax.as_function)

        def header(callee: Symbol) -> Prototype:
            with suppress(RefusalError):
                found = scope.world.header(callee)
                # A constant's type may come from its value.
                if found.syntax.body is not ABSENT and found.output_count and not found.syntax.is_constant:
                    reading.callees += [] if callee in reading.callees else [callee]
                    return found
            return scope.world.signature(callee)

        scope.signature = header
        return scope, own

    def _obstacles_after(self, first: RefusalError, scope: Scope, own: Prototype) -> list[RefusalError]:
        scope.obstacles = met = list[RefusalError]()
        with suppress(RefusalError, AssertionError, LookupError, ValueError):  # the reading goes on with unknown types
            written_body(scope, own)
        by_reason = {error.reason: error for error in reversed(met) if "`?" not in error.reason}
        by_reason.pop(first.reason, None)
        return sorted(by_reason.values(), key=lambda error: error.line or 0)[: _MOST_OBSTACLES - 1]
