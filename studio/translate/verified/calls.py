"""Names, calls, constructors and members."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from studio.sources.declarations import ItemKind
from studio.translate import ir
from studio.translate.parsing import ABSENT, Expr
from studio.translate.refusal import RefusalError
from studio.translate.verified import library, machine, places
from studio.translate.verified import sorts as s
from studio.translate.verified.binding import conjuncts
from studio.translate.verified.matching import constructor_word, field_word
from studio.translate.verified.numbers import coerced
from studio.translate.verified.scope import DEFAULT, EQUALITY, GHOST, LemmaCallError, Prototype, Scope, Typed
from studio.translate.verified.sorts import Sort
from studio.translate.verified.syntax import FRESH, ParameterSyntax, Symbol, TraitSyntax

Argument = Expr | Typed
_LANGUAGE_NAMES = {"seq": ("Vec", "Seq", "slice"), "u64": ("u64", "usize"), "Option": ("Option",)}
_BUILT_IN = {
    name: Sort(data.name, (s.UNIT,) * len(data.variables), data)
    for data in (s.OPTION, s.RESULT)
    for name in data.constructors
}


def _path(scope: Scope, node: Expr) -> tuple[list[str], list[Expr]] | None:
    """The names in `A.B<T>.c`, and the type arguments, unless it starts with a variable."""
    if node.op == "name":
        return None if node.text in scope.locals else ([node.text], [])
    inner = _path(scope, node.args[0]) if node.op in ("dot", "generic") else None
    return inner and (
        ([*inner[0], node.text], inner[1]) if node.op == "dot" else (inner[0], [*inner[1], *node.args[1:]])
    )


def reference(
    scope: Scope, node: Expr, given: Sequence[Expr] | None, site: Expr, expected: Sort | None = None
) -> Typed:
    """A name or a member. `given` is None where it is not called."""
    names, found = scope.world.names, _path(scope, node)
    if found:
        path, types = found[0], [scope.world.sort_of(field, scope) for field in found[1]]
        if len(path) == 1 and (own := _own_member(scope, path[0], given, site)):
            return own
        if len(path) == 2 and path[0] in scope.types:
            return _static(scope, scope.types[path[0]], path[1], given, site)
        meant = names.value_named(path, scope.item)
        if isinstance(meant, Symbol):
            return _function(scope, meant, given, site, types)
        if meant or path[-1] in _BUILT_IN:
            whole = scope.world.named_sort(meant[0], ()) if meant else _BUILT_IN[path[-1]]
            if expected and s.is_stated(expected) and s.carrier(expected).of is s.carrier(whole).of:
                types = list(s.carrier(expected).args)
            return _constructed(
                scope,
                _instance(scope, s.carrier(whole), site, types),
                meant[1] if meant else path[-1],
                given or (),
                site,
            )
        if len(path) > 1 and (owner := names.type_named(path[:-1], scope.item)):
            return _static(
                scope, _instance(scope, scope.world.named_sort(owner, ()), site, types), path[-1], given, site
            )
        if limit := _limit(path):
            return limit
        if names.is_rust and machine.has(path[-1]) and given and len(given) == 2 and path[0] not in ("Seq", "Set"):
            return machine.apply(scope, site, path[-1], [scope.typed(operand) for operand in given])
        is_in_module = path[0] == "vstd" and len(path) > 2 and path[-2].islower()
        if library.has(name := path[-1] if is_in_module else ".".join(path[-2:])):
            return library.apply(scope, site, name, given or (), types)
        if len(path) == 1:
            raise RefusalError(f"`{path[0]}` is not in the source, or cannot be translated yet")
    if node.op == "generic":
        return reference(scope, node.args[0], given, site)
    value = scope.locals[node.text] if node.op == "name" else None
    if value is GHOST:
        raise RefusalError(f"`{node.text}` is a ghost variable, which the draft leaves out")
    if value and isinstance(value.term, ir.Name):
        scope.reads.add(value.term.text)
    if node.op == "dot":
        return member(scope, replace(scope.typed(node.args[0]), place=node.args[0]), node.text, given, site)
    return _applied(scope, value or scope.typed(node), given)


def _limit(path: Sequence[str]) -> Typed | None:
    sort = s.WIDE.get(path[0]) or Sort(path[0].replace("size", "64"))
    if len(path) != 2 or not (limits := s.limits(sort) or s.wide_limits(sort)):
        return None
    low, high = limits
    value = {"MIN": low, "MAX": high, "BITS": (high - low).bit_length()}.get(path[1])
    return None if value is None else Typed(ir.Number(value), s.LITERAL)


def _own_member(scope: Scope, name: str, given: Sequence[Expr] | None, site: Expr) -> Typed | None:
    """Dafny lets `this.` be left out."""
    this = scope.locals.get("this") if scope.world.names.receiver == "this" else None
    if this and isinstance(data := s.carrier(this.sort).of, s.Data) and data.item:
        is_field = any(name in fields for fields in data.constructors.values())
        if (
            is_field
            or (name.endswith("?") and name[:-1] in data.constructors)
            or scope.world.names.members(data.item, name)
        ):
            return member(scope, this, name, given, site)
    return None


def _applied(scope: Scope, function: Typed, given: Sequence[Expr] | None) -> Typed:
    if given is None:
        return function
    sort = s.carrier(function.sort)
    if sort.name != "fn" or len(sort.args) != len(given) + 1:
        raise s.UnresolvedError if sort.name == "?" else RefusalError(f"a `{sort}` is called")
    terms = [coerced(scope, scope.typed(arg, wanted), wanted) for arg, wanted in zip(given, sort.args, strict=False)]
    return Typed(ir.applied(function.term, *terms or [ir.NOTHING]), sort.args[-1])


def _instance(scope: Scope, sort: Sort, site: Expr, types: Sequence[Sort]) -> Sort:
    return replace(
        sort, args=tuple(types[at] if at < len(types) else scope.unknown(site, str(at)) for at in range(len(sort.args)))
    )


def _ordered(names: Sequence[str], given: Sequence[Argument]) -> dict[str, Argument]:
    found = {arg.text: arg.args[0] for arg in given if isinstance(arg, Expr) and arg.op == "named"}
    plain = [arg for arg in given if isinstance(arg, Typed) or arg.op != "named"]
    if len(plain) > len(names) or not set(found) <= set(names):
        raise RefusalError("the arguments do not fit the declaration")
    return dict(zip(names, plain, strict=False)) | found


def _arguments(
    scope: Scope, given: Sequence[Argument], wanted: Sequence[Sort], declared: Sequence[Sort]
) -> list[ir.Term]:
    values = [
        arg if isinstance(arg, Typed) else scope.typed(arg, sort) for arg, sort in zip(given, wanted, strict=True)
    ]
    for value, sort in zip(values, wanted, strict=True):
        s.flow(value.sort, sort)
    terms = [coerced(scope, value, sort) for value, sort in zip(values, wanted, strict=True)]
    return [
        scope.anchored(term, sort) if s.variables_in(own) and not isinstance(term, ir.Lambda) else term
        for term, sort, own in zip(terms, wanted, declared, strict=True)
    ]


def _constructed(scope: Scope, sort: Sort, name: str, given: Sequence[Argument], site: Expr) -> Typed:
    assert isinstance(sort.of, s.Data)
    name = next(iter(sort.of.constructors)) if sort.of.is_structure else name
    fields, declared = s.fields_of(sort)[name], list(sort.of.constructors[name].values())
    found = _ordered(list(fields), given)
    if len(found) < len(fields):
        raise RefusalError(f"`{name}` is made without a value for each field")
    terms = _arguments(scope, [found[field] for field in fields], list(fields.values()), declared)
    if sort.of.is_structure and fields:
        return Typed(ir.Record(tuple(zip(map(field_word, fields), terms, strict=True))), sort)
    return Typed(ir.applied(f".{constructor_word(sort.of, name)}", *terms), sort)


def _static(scope: Scope, owner: Sort, name: str, given: Sequence[Argument] | None, site: Expr) -> Typed:
    kind = s.carrier(owner)
    if isinstance(kind.of, s.Data) and (name in kind.of.constructors or not name):
        return _constructed(scope, kind, name, given or (), site)
    for (variable, trait), record in scope.traits.items():
        if kind == s.variable(variable) and (
            found := [
                function for function in _trait(scope, trait).functions if function.declaration.short_name == name
            ]
        ):
            header = scope.world.header(found[0])
            wanted = [s.substituted(sort, {"Self": kind}) for sort in (*header.parameters, header.result)]
            terms = _arguments(
                scope,
                list(_ordered([parameter.name for parameter in header.syntax.parameters], given or ()).values()),
                wanted[:-1],
                wanted[:-1],
            )
            return Typed(ir.applied(ir.idiom(f"$0.{field_word(name)}", record), *terms), wanted[-1])
    if method := _method(scope, owner, name):
        return _function(scope, method, given, site, (), owner)
    raise RefusalError(f"`{name}` on a `{owner}` cannot be translated yet")


def _trait(scope: Scope, trait: Symbol) -> TraitSyntax:
    syntax = scope.world.names.syntax(trait)
    assert isinstance(syntax, TraitSyntax)
    return syntax


def _method(scope: Scope, owner: Sort, name: str) -> Symbol | None:
    """Of several, the one that is declared for this very type."""
    names, owner = scope.world.names, s.resolved(owner)
    item = owner.of.item if isinstance(owner.of, s.Data | s.Subset) else None
    owners: Sequence[Symbol | str] = [item] if item else _LANGUAGE_NAMES.get(owner.name, (owner.name,))
    found = [method for holder in owners for method in names.members(holder, name)]
    if len(found) > 1:
        found.sort(key=lambda method: -_likeness(scope.world.header(method), owner))
    return found[0] if found else _method(scope, s.base_of(owner), name) if isinstance(owner.of, s.Subset) else None


def _likeness(header: Prototype, owner: Sort) -> int:
    declared = header.parameters[0] if header.parameters else header.result
    return 2 if str(declared) == str(owner) else bool(s.variables_in(declared))


def member(scope: Scope, whole: Typed, name: str, given: Sequence[Expr] | None, site: Expr) -> Typed:
    kind = s.carrier(whole.sort)
    if kind.name == "?":
        raise s.UnresolvedError
    is_rust_call = given is not None and scope.world.names.receiver == "self"
    if kind.name == "tuple" and name.isdigit() and int(name) < len(kind.args):
        return _applied(scope, Typed(ir.projection(whole.term, int(name), len(kind.args)), kind.args[int(name)]), given)
    if isinstance(kind.of, s.Data) and (part := _part(scope, whole, name, is_rust_call)):
        return part if is_rust_call else _applied(scope, part, given)
    if kind.name == "fn" and name == "requires" and scope.in_premise:  # every Lean function is total
        return Typed(ir.TRUE, s.BOOL, True)
    if kind.name[0] == "'" and scope.traits:
        return _static(scope, kind, name, [whole, *(given or ())], site)
    if method := _method(scope, whole.sort, name):
        header = scope.world.header(method)
        has_receiver = bool(header.syntax.parameters) and header.syntax.parameters[0].name == scope.world.names.receiver
        is_value = given is None and not header.syntax.is_constant
        arguments: list[Typed | Expr] = [whole] if has_receiver else []
        if not header.syntax.is_constant:
            arguments += given or ()
        found = _function(scope, method, arguments, site, (), whole.sort, is_value=is_value)
        return _applied(scope, found, given) if header.syntax.is_constant else found
    if (
        name in ("view", "clone", "as_ref")
        and kind.name[0] != "'"
        and not (isinstance(kind.of, s.Data) and kind.of.item and name == "view")
    ):
        if name == "clone":
            require_derived(scope, kind, name)
        return replace(whole, sort=kind.args[0]) if kind.name == "ghost" and name == "view" else whole
    if is_rust_call and s.is_number(kind) and machine.has(name) and given and len(given) == 1:
        return machine.apply(scope, site, name, [whole, scope.typed(given[0])])
    if scope.is_machine_code and library.has(f"{name}!", kind):
        return places.changed_by_library(scope, whole, name, given or (), site)
    found = library.apply(scope, site, name, [whole, *(given or ())])
    is_size = name == "len" and scope.is_machine_code
    return Typed(ir.applied("UInt64.ofNat", found.term), Sort("u64")) if is_size else found


def require_derived(scope: Scope, sort: Sort, method: str) -> None:
    """Rust's `==` and `clone` run what the source has written for any type inside the value."""
    for part in s.parts(sort, set()) if scope.is_machine_code else ():
        if isinstance(part.of, s.Data) and part.of.item and scope.world.names.members(part.of.item, method):
            raise RefusalError(f"it runs the source's own `{method}` for `{part.name}` without naming it")


def _part(scope: Scope, whole: Typed, name: str, is_rust_call: bool) -> Typed | None:
    """A field, or the test for a constructor."""
    kind = s.carrier(whole.sort)
    assert isinstance(kind.of, s.Data)
    constructors, term = s.fields_of(kind), scope.anchored(whole.term, kind)
    for constructor, fields in constructors.items():
        if name == (f"is_{constructor}" if is_rust_call else f"{constructor}?"):
            test = ir.idiom(f"$0 matches .{constructor_word(kind.of, constructor)}{' ..' if fields else ''}", term)
            return Typed(ir.Name("true") if len(constructors) == 1 else test, s.BOOL)
        for key, sort in fields.items():
            prefixes = ("arrow_", "get_") if is_rust_call else ("",)
            qualified = [f"{prefix}{constructor}_{key}" for prefix in prefixes]
            if name in (f"arrow_{key}" if is_rust_call else key, *qualified):
                if kind.of.is_structure:
                    return Typed(ir.idiom(f"$0.{field_word(key)}", term), sort)
                scope.need(DEFAULT, sort)
                if kind.of is s.OPTION or kind.of is s.RESULT:
                    getter: ir.Term = ir.Name(
                        "Option.get!" if kind.of is s.OPTION else f"Source.Result.get{constructor}"
                    )
                else:
                    getter = scope.world.accessor(kind, key, constructor if name in qualified else "")
                return Typed(ir.applied(getter, term), sort)
    return None


def updated(scope: Scope, node: Expr) -> Typed:
    whole = scope.typed(node.args[0])
    kind = s.carrier(whole.sort)
    if not (isinstance(kind.of, s.Data) and kind.of.is_structure):
        if kind.name == "?":
            raise s.UnresolvedError
        raise RefusalError(f"a `{kind}` is updated, and has several constructors")
    (fields,) = s.fields_of(kind).values()
    changes = _ordered(list(fields), node.args[1:])
    wanted = [fields[change] for change in changes]
    terms = _arguments(scope, list(changes.values()), wanted, wanted)
    return Typed(
        ir.Record(tuple(zip(map(field_word, changes), terms, strict=True)), scope.anchored(whole.term, kind)), kind
    )


def _function(
    scope: Scope,
    item: Symbol,
    given: Sequence[Argument] | None,
    site: Expr,
    types: Sequence[Sort],
    owner: Sort | None = None,
    *,
    is_value: bool = False,
) -> Typed:
    if item.declaration.kind is ItemKind.LEMMA:
        raise LemmaCallError
    callee = scope.callee(item)
    syntax = callee.syntax
    if syntax.is_constant and given and not syntax.parameters:
        return _applied(scope, _function(scope, item, (), site, types), [arg for arg in given if isinstance(arg, Expr)])
    values = {name: scope.unknown(site, f"'{name}") for name in syntax.variables}
    takes_all = syntax.receiver is not ABSENT and not owner
    variables = syntax.variables if takes_all else syntax.variables[len(syntax.variables) - len(types) :]
    values |= dict(zip(variables, types, strict=False))
    if owner and syntax.receiver is not ABSENT and not syntax.parameters:
        s.flow(owner, s.substituted(callee.result, values))
    wanted, names = (
        [s.substituted(sort, values) for sort in callee.parameters],
        [formal.name for formal in syntax.parameters],
    )
    found = _ordered(names, given or ())
    with scope.nested(keeps_names=scope.steps is not None):
        is_value |= given is None and not syntax.is_constant
        left = [(name, sort) for name, sort in zip(names, wanted, strict=True) if name not in found and is_value]
        found |= {name: Typed(scope.bind(f"{name}'", sort), sort) for name, sort in left}
        for parameter in (formal for formal in syntax.parameters if formal.name not in found):
            if (
                parameter.default is ABSENT
                or (parameter.default.names and item.declaration.file != scope.item.declaration.file)
                or parameter.default.names & set(names)
            ):
                raise RefusalError(f"`{item.declaration.name}` is called without its `{parameter.name}`")
            found[parameter.name] = parameter.default
        arguments = [_unborrowed(found[formal.name], formal) for formal in syntax.parameters]
        terms = _arguments(scope, arguments, wanted, callee.parameters)
    result = called(scope, callee, values, terms, site)
    if syntax.changed:
        result = places.after_call(scope, callee, arguments, result)
    if not is_value:
        return replace(result, is_fresh=_gives_fresh_array(callee))
    binders = tuple(
        ir.Ascribed(term, scope.lean_type(sort))
        for term, (_, sort) in zip(terms[len(terms) - len(left) :], left, strict=True)
    )
    return Typed(
        ir.Lambda(binders or (ir.NOTHING,), scope.as_bool(result)),
        Sort("fn", (*(sort for _, sort in left), result.sort)),
    )


def _gives_fresh_array(callee: Prototype) -> bool:
    """Whether its one result that holds an array is an array that it says it has made."""
    results = places.unpacked(Typed(ir.WILDCARD, callee.result), callee.output_count or 1)
    holders = [result.sort for result in results[: len(callee.syntax.real_results)] if s.holds_array(result.sort)]
    claims = (claim for clause in callee.syntax.ensures for claim in conjuncts(clause))
    return len(holders) == 1 and s.carrier(holders[0]).is_array and any(FRESH in claim.args for claim in claims)


def _unborrowed(argument: Argument, formal: ParameterSyntax) -> Argument:
    return (
        argument.args[0] if formal.is_changed and isinstance(argument, Expr) and argument.op == "borrow" else argument
    )


def called(scope: Scope, callee: Prototype, values: Mapping[str, Sort], terms: Sequence[ir.Term], site: Expr) -> Typed:
    for kind, name in list(callee.needs):
        scope.need(kind, values[name])
    scope.is_classical |= callee.is_classical and not callee.is_prop
    if callee is scope.own:
        scope.recursions.append(terms)
    shown = {name for parameter in callee.parameters for name in s.variables_in(parameter)}
    hidden = [
        ir.idiom(f"({s.type_variable(name)} := @0)", ir.TypeTerm(scope.lean_type(values[name])))
        for name in callee.syntax.variables
        if name not in shown
    ]
    records = [_record(scope, trait, values[name], site) for name, trait in callee.traits] if scope.is_final else []
    term = ir.applied(ir.Const(callee.name), *hidden, *records, *terms)
    for kind, name in sorted(callee.needs):
        if kind == EQUALITY and not s.has_equality(values[name]):
            scope.is_classical = True
            type_ = ir.TypeTerm(scope.lean_type(values[name]))
            term = ir.idiom("let _ := Classical.typeDecidableEq $0; @1", type_, term)
    return Typed(
        term,
        s.substituted(callee.result, values),
        callee.is_prop,
        not callee.is_prop,
    )


def _record(scope: Scope, trait: Symbol, sort: Sort, site: Expr) -> ir.Term:
    """A type's own functions for those of a trait."""
    if own := scope.traits.get((s.carrier(sort).name[1:], trait)):
        return own
    fields = []
    for function in _trait(scope, trait).functions:
        name = function.declaration.short_name
        if (method := _method(scope, sort, name)) is None or scope.world.header(method).syntax.variables:
            raise RefusalError(f"`{name}` on a `{sort}` cannot be translated yet")
        value = _function(scope, method, None, site, ()).term
        fields.append(
            (
                field_word(name),
                value.body if isinstance(value, ir.Lambda) and value.patterns == (ir.NOTHING,) else value,
            )
        )
    return ir.Ascribed(ir.Record(tuple(fields)), ir.LeanType(scope.world.trait_name(trait), (s.lean_type(sort),)))
