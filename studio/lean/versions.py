"""All that the studio does because Lean 4.29 to 4.33 differ. `Compatibility.lean` is the same for the worker."""

import re

from studio.task.scaffold import is_device_name

WHILE_LOOP = "Lean.Loop.forIn"
_WHILE_HAS_LEMMA = (4, 31, 0)
_FLOATS_HAVE_MODEL = (4, 33, 0)
_DEVICE_NAMES_REFUSED = (4, 33, 0)
_KERNEL_MENDED = (4, 33, 1)


def _is_before(version: str, release: tuple[int, int, int]) -> bool:
    """A release candidate counts as its release, and a nightly as the newest."""
    found = re.match(r"(\d+)\.(\d+)\.(\d+)", version)
    return found is not None and tuple(map(int, found.groups())) < release


def refuses_module_name(version: str, part: str) -> bool:
    return is_device_name(part) and not _is_before(version, _DEVICE_NAMES_REFUSED)


def is_opaque_in(version: str, name: str) -> bool:
    """For `while` or a primitive of floats: whether that Lean offers no way to reason about it."""
    return _is_before(version, _WHILE_HAS_LEMMA if name == WHILE_LOOP else _FLOATS_HAVE_MODEL)


def kernel_warning(version: str) -> str | None:
    if not _is_before(version, _KERNEL_MENDED):
        return None
    mended = ".".join(map(str, _KERNEL_MENDED))
    return f"the kernel of Lean {version} has soundness faults that {mended} mends; a crafted proof could pass"
