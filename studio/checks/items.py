"""Each API and spec as the curator reads and reviews it."""

from dataclasses import dataclass, field

from studio.lean.evidence import Signature


@dataclass(frozen=True)
class Item:
    kind: str  # api or spec
    name: str
    lean_name: str
    file: str
    line: int
    description: str
    basis: str  # changes with its description, and with its meaning
    apis: tuple[str, ...] = ()  # those that a spec speaks of
    statement: str = ""
    hints: tuple[str, ...] = ()
    signature: Signature | None = field(default=None, hash=False)
    meaning: str = ""  # a digest of it, elaborated, and of all that it rests on
    signature_meaning: str = ""
    # For each of the three digests above, the weak hash that stood for it in format 1.
    weak_hashes: dict[str, str] = field(default_factory=dict, hash=False)
