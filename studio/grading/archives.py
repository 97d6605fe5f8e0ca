"""Recognise a submission or a run that is still packed, so that the message can say so."""

import re
from contextlib import suppress
from pathlib import Path

from studio.errors import InputError

# zip, gzip, bzip2, xz, zstd, 7z, rar and plain tar
_MAGIC = re.compile(rb"PK\x03\x04|\x1f\x8b|BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!|.{257}ustar[ \0]", re.S)


def is_archive(file: Path) -> bool:
    """Whether the file starts as an archive does, whatever its name."""
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                return bool(_MAGIC.match(stream.read(512)))
    return False


def archive_error(file: Path) -> InputError:
    return InputError("it is an archive; unpack it, and give the unpacked folder", str(file))
