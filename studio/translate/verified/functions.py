"""The half of a drafter that deals in functions: alone, with those that call them back, or as skeletons."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from studio.task.links import Role
from studio.translate import ir
from studio.translate.drafts import Drafts
from studio.translate.parsing import ABSENT
from studio.translate.quoting import lean_word
from studio.translate.refusal import MissingNeedError, RefusalError
from studio.translate.verified import definitions, mutual
from studio.translate.verified.scope import Prototype
from studio.translate.verified.survey import Opener, Survey
from studio.translate.verified.syntax import FunctionSyntax, Names, Symbol


class _CycleError(Exception):
    """It is no refusal of the items between the two ends, since the outer one may yet be drafted without them."""

    def __init__(self, item: Symbol, caller: Symbol) -> None:
        self.item = item
        self.reason = f"it and `{caller.declaration.name}` are defined by each other"


def with_remarks(doc: str, *remarks: str) -> str:
    """They come first, since only the start of a doc is written."""
    return " ".join(filter(None, (*remarks, doc)))


class Functions:
    def __init__(self, drafts: Drafts, names: Names, opened: Opener, name_of: Callable[[Symbol, str], str]) -> None:
        self._drafts, self._names, self._opened, self._name_of = drafts, names, opened, name_of
        self._compiler, self._survey = drafts.compiler, Survey(drafts, names, opened)
        self._skeletons: dict[Symbol, Prototype] = {}
        self._open: list[Symbol] = []

    def syntax(self, item: Symbol) -> FunctionSyntax:
        syntax = self._names.syntax(item)
        if not isinstance(syntax, FunctionSyntax):
            raise RefusalError(f"`{item.declaration.name}` is not a function")
        return syntax

    def signature(self, item: Symbol) -> Prototype:
        """That of its draft, or of its skeleton."""
        if item in self._open:
            raise _CycleError(item, self._open[-1])
        self._open.append(item)
        try:
            return self._drafts.once(item.declaration, lambda: self._draft(item), variant=item.context)
        except RefusalError:
            if item not in self._skeletons:
                raise
            return self._skeletons[item]
        finally:
            self._open.pop()

    def define(
        self,
        item: Symbol,
        syntax: FunctionSyntax,
        name: str,
        remark: str = "",
        peers: Mapping[Symbol, Prototype] | None = None,
        role: Role = Role.HELPER,
    ) -> Prototype:
        scope, own = self._opened(item, syntax)
        own.name, scope.peers = name, peers or {}
        self._compiler.add_first(definitions.versions(scope, own, self._doc(own, remark), role), item.declaration, role)
        return own

    def _doc(self, own: Prototype, remark: str = "") -> str:
        item = own.item
        return with_remarks(item.declaration.doc, self._names.remark(item), remark, definitions.outputs_remark(own))

    def _role(self, item: Symbol) -> Role:
        return self._drafts.role_of(item.declaration) if item.context is None else Role.HELPER

    def _name(self, item: Symbol) -> str:
        return self._name_of(item, lean_word(item.declaration.short_name))

    def _draft(self, item: Symbol) -> Prototype:
        syntax = self.syntax(item)
        if syntax.body is ABSENT:
            raise RefusalError("it has no body, and an axiom would not be faithful")
        if not syntax.real_results and not syntax.changed:
            raise RefusalError("it returns nothing and changes no argument, so there is nothing to compute")
        if syntax.changed:
            self._drafts.note(item.declaration, changed_arguments=tuple(syntax.changed))
        try:
            return self._with_body(item, syntax)
        except _CycleError as cycle:
            if cycle.item != item:
                raise
            refusal = RefusalError(cycle.reason)
        except RefusalError as error:
            refusal = error
        if item.context is None and not syntax.is_constant:
            with suppress(RefusalError, _CycleError):
                self._write_skeleton(item, syntax, refusal)
        raise refusal

    def _write_skeleton(self, item: Symbol, syntax: FunctionSyntax, refusal: RefusalError) -> None:
        scope, own = self._opened(item, syntax)
        own.name = self._name(item)
        binders = definitions.bind_parameters(scope, own)
        skeleton = definitions.as_definition(scope, own, binders, ir.Name("sorry"), self._doc(own))
        self._compiler.add(skeleton, item.declaration, self._role(item))
        self._drafts.skeletons[own.name], self._skeletons[item] = refusal, own

    def _with_body(self, item: Symbol, syntax: FunctionSyntax) -> Prototype:
        # Specs are better put in terms of the function of a `function … by method`, so only an API takes the method.
        if syntax.definition is ABSENT or self._role(item) is not Role.API:
            return self._function(item)
        try:
            return self.define(item, syntax, self._name(item), role=Role.API)
        except (RefusalError, _CycleError) as error:
            if isinstance(error, _CycleError) and error.item != item:
                raise
            own = self._function(item, f"This is the source's function, and not its `by method`: {error.reason}.")
        self._drafts.note(item.declaration, assumed=("its `by method` computes its function",))
        return own

    def _function(self, item: Symbol, remark: str = "") -> Prototype:
        reading, role, syntax = self._survey.of(item), self._role(item), self.syntax(item).as_function
        if reading.obstacle:
            raise reading.obstacle
        # A helper reaches an API by the API's name, as a spec must, so only other helpers are in its group.
        group = self._survey.group_of(item, lambda other: role is not Role.HELPER or self._role(other) is role)
        if len(group) == 1:
            try:
                return self.define(item, syntax, self._name(item), remark, role=role)
            except RefusalError as error:
                if item not in reading.callees or isinstance(error, MissingNeedError):
                    raise
        if role is Role.HELPER:
            return self._together(item, group, are_copies=False)[item]
        # A slot cannot be inside a `mutual`, so the API's own body calls copies that a solver does not see.
        copies = self._together(item, group, are_copies=True)
        return self.define(item, syntax, self._name(item), remark, copies, role)

    def _together(self, user: Symbol, group: Sequence[Symbol], *, are_copies: bool) -> dict[Symbol, Prototype]:
        def draft() -> dict[Symbol, Prototype]:
            members = []
            for item in group:
                scope, own = self._opened(item, self.syntax(item).as_function)
                copy = f"{lean_word(item.declaration.short_name)}Rec"
                own.name = self._compiler.fresh_name(copy) if are_copies else self._name(item)
                members.append(mutual.Member(scope, own, "" if are_copies else self._doc(own)))
            self._compiler.add_first_together(mutual.versions(members))
            return {member.own.item: member.own for member in members}

        try:
            return self._drafts.once(group[0].declaration, draft, variant=(tuple(group), are_copies))
        except MissingNeedError as error:
            others = [item.declaration.name for item in group if item != user]
            calls = f"it and `{others[0]}` call each other" if others else "it calls itself"
            raise RefusalError(f"{calls}, and {error.cause.reason}") from None
