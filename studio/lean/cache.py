"""Results kept by content key. Anything here can be deleted at any time, and a damaged entry is a miss."""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import msgspec

from studio.folders import cache_dir

T = TypeVar("T")
_DAY = 24 * 3600
_KEEP_DAYS = 30


@dataclass(frozen=True)
class Cache:
    root: Path = field(default_factory=lambda: cache_dir() / "results")
    # Set this to start from nothing: only keys in it are read, and every write adds one.
    fresh_keys: set[str] | None = None

    def entry(self, key: str) -> Path:
        """The folder for a key's files."""
        return self.root / key[:2] / key[2:]

    def read(self, key: str, kind: type[T]) -> T | None:
        if self.fresh_keys is not None and key not in self.fresh_keys:
            return None
        file = self.entry(key).with_suffix(".json")
        with suppress(OSError, msgspec.DecodeError):
            checksum, _, data = file.read_bytes().partition(b"\n")
            if checksum == _checksum(key, data):
                os.utime(file)
                return msgspec.json.decode(data, type=kind)
        return None

    def write(self, key: str, value: object) -> None:
        """Store a value if the disk will take it."""
        with suppress(OSError, UnicodeEncodeError):
            data = msgspec.json.encode(value)
            _replace(self.entry(key).with_suffix(".json"), _checksum(key, data) + b"\n" + data)
        if self.fresh_keys is not None:
            self.fresh_keys.add(key)

    def store_files(self, key: str, folder: Path) -> dict[str, str]:
        """Move a folder's files into an entry. Returns their digests, for `has_files`."""
        for file in folder.iterdir():
            _replace(self.entry(key) / file.name, file)
        return {file.name: file_digest(file) for file in self.entry(key).glob("[!.]*")}

    def forget(self, key: str) -> None:
        _remove(self.entry(key).with_suffix(".json"))
        _remove(self.entry(key))

    def has_files(self, key: str, digests: dict[str, str]) -> bool:
        return all(file_digest(self.entry(key) / name) == digest for name, digest in digests.items())

    def prune(self) -> None:
        """At most once a day, drop what has not been read for a month, and drafts that a crash left."""
        stamp, now = self.root / "pruned", time.time()
        with suppress(OSError):
            if stamp.exists() and now - stamp.stat().st_mtime < _DAY:
                return
            stamp.touch()
            for path in self.root.glob("*/*"):
                record = path if path.name.startswith(".") else path.with_suffix(".json")
                age = now - (record if record.exists() else path).stat().st_mtime
                if age > (_KEEP_DAYS if record.suffix == ".json" and record.exists() else 1) * _DAY:
                    _remove(path)


def file_digest(file: Path) -> str:
    """Empty if the file cannot be read."""
    try:
        status = file.stat()
        return _digest_of_version(file, status.st_ino, status.st_size, status.st_ctime_ns)
    except OSError:
        return ""


@lru_cache(maxsize=4096)
def _digest_of_version(file: Path, *_version: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _checksum(key: str, data: bytes) -> bytes:
    return hashlib.sha256(key.encode() + data).hexdigest().encode()


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _replace(file: Path, content: bytes | Path) -> None:
    """Put bytes, or another file, in a file's place at one stroke. Whatever is in the way is damage, and goes."""
    for folder in file.parents[:2]:
        if folder.is_file():
            folder.unlink()
    if file.is_dir():
        _remove(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{os.urandom(8).hex()}")
    try:
        if isinstance(content, bytes):
            draft.write_bytes(content)
        else:
            shutil.move(content, draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
