"""The role, name and module that an item has until the curator says otherwise."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from studio.sources.declarations import ItemKind, SourceItem
from studio.task.links import TODO, Link, Role
from studio.task.scaffold import is_device_name
from studio.translate.catalogue import Catalogue, language_of
from studio.translate.quoting import comment_text, lean_word

_PREDICATE = re.compile(
    r"\bpredicate\b|\bProp\b|\bspec\b.*\bfn\b.*-> *\(?(\w+ *: *)?bool\b|^(\w+ )*(instance|Instance|abbrev)\b"
)

_BY_KIND = {ItemKind.LEMMA: Role.SPEC, ItemKind.CONTRACT: Role.SPEC, ItemKind.TEST: Role.TEST}


def default_roles(catalogue: Catalogue, items: Sequence[SourceItem]) -> dict[SourceItem, Role]:
    """A solver must not be free to rewrite the words in which specs are put: predicates, and what contracts rest on."""
    in_contracts = {
        used
        for item in catalogue.inventory.declarations
        if item.kind is ItemKind.CONTRACT
        for used in catalogue.inventory.depends_on[item]
        if f"{used.name}.contract" != item.name and _is_ghost(used)
    }

    def role(item: SourceItem) -> Role:
        if item.kind is not ItemKind.FUNCTION:
            return _BY_KIND.get(item.kind, Role.HELPER)
        is_vocabulary = language_of(item.file) != "python" and (
            item in in_contracts or _PREDICATE.search(item.signature)
        )
        return Role.HELPER if is_vocabulary else Role.API

    return {item: role(item) for item in items}


def _is_ghost(item: SourceItem) -> bool:
    return bool(re.search(r"\b(ghost|spec)\b", item.signature.partition(item.short_name)[0]))


def usual_name(item: SourceItem) -> str:
    if item.kind not in (ItemKind.LEMMA, ItemKind.CONTRACT):
        return lean_word(item.short_name, capital=item.kind is ItemKind.TYPE)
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
