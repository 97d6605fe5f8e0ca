"""Which Verus a source was written for. Until June 2026, `Set` and `Map` were what `ISet` and `IMap` are now."""

import re
from dataclasses import dataclass
from itertools import pairwise

from studio.sources.scanning import Scanner
from studio.sources.verus import SYNTAX
from studio.translate.catalogue import Catalogue

_FINITE_SINCE = "2026-06-09"
_VSTD_DATE = re.compile(r"""\bvstd"?\s*(?:version\s*)?=[^\n]*?0\.0\.0-(\d{4}-\d\d-\d\d)""")
_NARROW_USIZE = re.compile(r"^\s*global\s+(size_of\s+usize|layout\s+usize\s+is\s+size)\s*==\s*4\b", re.MULTILINE)
_SINCE_THEN = {("ISet",), ("IMap",), ("to_iset",), ("Set", "range"), ("set_build",)}
# Today's `Map::new` starts with a set, and not with a closure.
_BEFORE = {("finite",), ("complement",), ("Set", "new"), ("Set", "full"), ("Map", "total"), ("Map", "new", "|")}


@dataclass(frozen=True)
class Edition:
    has_finite_sets: bool
    is_guessed: bool
    has_narrow_usize: bool = False


def edition_of(catalogue: Catalogue) -> Edition:
    """By the date of the `vstd` that Cargo is given, or else by the names that the source uses.

    With no sign of either, sets are finite: that may weaken a statement of an old source, but makes none false.
    """
    texts = [catalogue.text(path) for path in catalogue.readable if path.endswith(".rs")]
    is_narrow = any(map(_NARROW_USIZE.search, texts))
    for manifest in sorted(catalogue.root.rglob("Cargo.*")):
        if manifest.is_file() and (found := _VSTD_DATE.search(manifest.read_text("utf-8", "replace"))):
            return Edition(found[1] > _FINITE_SINCE, is_guessed=False, has_narrow_usize=is_narrow)
    used = {phrase for text in texts for phrase in _phrases(text)}
    return Edition(bool(used & _SINCE_THEN) or not used & _BEFORE, is_guessed=True, has_narrow_usize=is_narrow)


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = [token.text for token in Scanner(text, SYNTAX).tokens() if token.is_word or token.text == "|"]
    apart = zip(words, words[2:], strict=False)  # a type may stand between, as in `Set::<int>::new`
    return {*zip(words), *pairwise(words), *zip(words, words[1:], words[2:], strict=False), *apart}
