"""The role, name and module that an item has until the curator says otherwise."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from studio.sources.declarations import Declaration, Kind
from studio.task.links import TODO, Link, Role
from studio.task.scaffold import is_device_name
from studio.translate.catalogue import Catalogue, language_of
from studio.translate.quoting import comment_text, lean_word

_PREDICATE = re.compile(
    r"\bpredicate\b|\bProp\b|\bspec\b.*\bfn\b.*-> *\(?(\w+ *: *)?bool\b|^(\w+ )*(instance|Instance|abbrev)\b"
)


def default_roles(catalogue: Catalogue, items: Sequence[Declaration]) -> dict[Declaration, Role]:
    """A solver must not be free to rewrite the words in which specs are put: predicates, and what contracts rest on."""
    in_contracts = {
        used
        for each in catalogue.inventory.declarations
        if each.kind is Kind.CONTRACT
        for used in catalogue.inventory.depends_on[each]
        if f"{used.name}.contract" != each.name and _is_ghost(used)
    }

    def role(item: Declaration) -> Role:
        if item.kind is not Kind.FUNCTION:
            return {Kind.LEMMA: Role.SPEC, Kind.CONTRACT: Role.SPEC, Kind.TEST: Role.TEST}.get(item.kind, Role.HELPER)
        is_vocabulary = language_of(item.file) != "python" and (
            item in in_contracts or _PREDICATE.search(item.signature)
        )
        return Role.HELPER if is_vocabulary else Role.API

    return {item: role(item) for item in items}


def _is_ghost(item: Declaration) -> bool:
    return bool(re.search(r"\b(ghost|spec)\b", item.signature.partition(item.short_name)[0]))


def usual_name(item: Declaration) -> str:
    if item.kind not in (Kind.LEMMA, Kind.CONTRACT):
        return lean_word(item.short_name, capital=item.kind is Kind.TYPE)
    own = item.name.removesuffix(".contract").rpartition(".")[2]
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", lean_word(own)).lower()
    return "spec_" + re.sub(r"^(lemma|spec)_(?=.)", "", words)


def module_name(file: str) -> str:
    path = PurePosixPath(file)
    stem = path.parent.name if path.stem in ("__init__", "mod") and path.parent.name else path.stem
    name = lean_word(stem.rstrip("_"), capital=True)
    return f"{name}Module" if is_device_name(name) or name == "Joint" else name


def todo_line(link: Link) -> str:
    return f"{TODO} {comment_text(link.key)} — {comment_text(link.refusal)}\n"
