"""A release's files as one archive, and the checksums that cover both."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Mapping
from pathlib import PurePosixPath

from studio.errors import InputError
from studio.release.index import sha256

SUMS = "SHA256SUMS"
ARCHIVE_SUFFIX = ".tar.gz"
FIXED_TIME = 946684800  # 2000-01-01, late enough for zip files
MAX_RELEASE_BYTES = 2**31
MAX_RELEASE_FILES = 200_000


def checksums(files: Mapping[str, bytes]) -> bytes:
    """List the files' hashes as `sha256sum` writes them."""
    lines = (f"{sha256(data)}  {path}\n" for path, data in sorted(files.items()))
    return "".join(lines).encode("utf-8", "surrogateescape")


def packed(top: str, files: Mapping[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with gzip.GzipFile(fileobj=stream, mode="wb", mtime=0) as zipped, tarfile.open(fileobj=zipped, mode="w") as archive:
        for path, data in sorted(files.items()):
            member = tarfile.TarInfo(f"{top}/{path}")
            member.size, member.mtime = len(data), FIXED_TIME
            archive.addfile(member, io.BytesIO(data))
    return stream.getvalue()


def unpacked(name: str, data: bytes) -> dict[str, bytes]:
    """Unpack an archive into memory, without its top folder. Only plain files that stay inside it are taken."""
    files: dict[str, bytes] = {}
    total = 0
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as zipped, tarfile.open(fileobj=zipped, mode="r|") as archive:
            for count, member in enumerate(archive):
                total, path = total + member.size, PurePosixPath(member.name)
                if total > MAX_RELEASE_BYTES or count > MAX_RELEASE_FILES:
                    raise InputError(
                        f"a release may hold {MAX_RELEASE_FILES:,} files and {MAX_RELEASE_BYTES >> 30} GB", name
                    )
                inner = "/".join(path.parts[1:])
                if (
                    path.is_absolute()
                    or ".." in path.parts
                    or inner in files
                    or not (member.isdir() or (member.isfile() and inner))
                ):
                    raise InputError(f"`{member.name}` is a link, is there twice, or leads outside the archive", name)
                if content := archive.extractfile(member):
                    files[inner] = content.read()
            zipped.read(2**20)  # only at its end is the checksum read
    except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"the archive is damaged: {error}", name) from error
    return files
