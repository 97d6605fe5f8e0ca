"""What Vero's own loader and validator need of a manifest, beyond what the studio needs to open it."""

from collections.abc import Iterator
from typing import NamedTuple

from studio.task.manifest import Manifest, Pointer

_MODULE_KEYS: dict[str, object] = {"impl": None, "spec": None, "apis": []}


class Gap(NamedTuple):
    pointer: Pointer
    filling: object  # a value that Vero can read, and that means the same
    message: str
    stops_loading: bool = True


def gaps(manifest: Manifest) -> Iterator[Gap]:
    data = manifest.source.value
    if data.get("trusted_axioms", []) is None:
        yield Gap(("trusted_axioms",), [], "Vero's loader fails on `null` here")
    for module in manifest.modules:
        entry = data["packages"][module.pointer[1]]["modules"][module.pointer[3]]
        for key, value in _MODULE_KEYS.items():
            if key not in entry:
                yield Gap((*module.pointer, key), value, f"Vero's validator asks for `{key}`", stops_loading=False)
        for api, written in zip(module.apis, entry.get("apis", ()), strict=True):
            if "sig" not in written:
                yield Gap((*api.pointer, "sig"), None, f"Vero's loader fails on `{api.name}`, which has no `sig`")
