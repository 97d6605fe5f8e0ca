"""Results kept by content key. Anything here can be deleted at any time."""

import json
import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from studio.folders import cache_dir

_DAY = 24 * 3600
_KEEP_DAYS = 30


@dataclass(frozen=True)
class Cache:
    root: Path = field(default_factory=lambda: cache_dir() / "results")
    # Set this to start from nothing: only keys in it are read, and every write adds one.
    fresh_keys: set[str] | None = None

    def entry(self, key: str) -> Path:
        return self.root / key[:2] / key[2:40]

    def read(self, key: str) -> Any:
        """None when nothing usable is stored."""
        if self.fresh_keys is not None and key not in self.fresh_keys:
            return None
        file = self.entry(key).with_suffix(".json")
        try:
            value = json.loads(file.read_bytes())
            os.utime(file)
        except (OSError, ValueError):
            return None
        return value

    def write(self, key: str, value: Any) -> None:
        file = self.entry(key).with_suffix(".json")
        draft = file.with_suffix(f".{os.urandom(4).hex()}")
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps(value), "utf-8")
            draft.replace(file)
        if self.fresh_keys is not None:
            self.fresh_keys.add(key)

    def prune(self) -> None:
        """At most once a day, drop what has not been read for a month."""
        stamp = self.root / "pruned"
        with suppress(OSError):
            if stamp.exists() and time.time() - stamp.stat().st_mtime < _DAY:
                return
            stamp.touch()
            for file in self.root.glob("*/*.json"):
                if time.time() - file.stat().st_mtime > _KEEP_DAYS * _DAY:
                    file.unlink()
                    shutil.rmtree(file.with_suffix(""), ignore_errors=True)
