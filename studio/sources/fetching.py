"""Take a copy of a source: a folder as it is, or a git repository at one commit."""

import hashlib
import os
import re
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from studio.errors import InputError, StudioError
from studio.lean import process
from studio.lean.job import Job
from studio.sources.inventory import MAX_SOURCE_FILES, READERS, walk_source
from studio.sources.licences import licence_files, licence_of
from studio.task.document import digest

MAX_SOURCE_BYTES = 2**30
_LARGEST_DATA_FILE = 2**20
_GIT_SECONDS = 1800
_URL = re.compile(r"[a-z][a-z+]*://|[\w.-]+@[\w.-]+:")
_GIT_SETTINGS = ("protocol.ext.allow=never", "core.fsmonitor=false", "core.hooksPath=/dev/null", "core.autocrlf=false")


@dataclass(frozen=True)
class Origin:
    location: str  # a folder, a file or a git URL
    commit: str = ""
    path: str = ""  # a folder inside it

    @property
    def is_url(self) -> bool:
        return bool(_URL.match(self.location))


@dataclass(frozen=True)
class Snapshot:
    folder: Path  # named for its content
    url: str | None
    commit: str | None
    path: str
    licence: str


def take_snapshot(origin: Origin, parent: Path, job: Job) -> Snapshot:
    """Into a new folder in `parent`. A failure leaves nothing there."""
    inner = PurePosixPath(origin.path or ".")
    if inner.is_absolute() or ".." in inner.parts:
        raise InputError(f"the path `{origin.path}` leads outside the source")
    if not origin.is_url and not Path(origin.location).exists():
        raise StudioError(f"{origin.location}: no such file or folder")
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=parent) as scratch:
        root, copy = Path(origin.location).absolute(), Path(scratch, "copy")
        if origin.is_url or origin.commit or ((root / "HEAD").is_file() and (root / "objects").is_dir()):
            url = _public(origin.location) if origin.is_url else _described(root, job)[0]
            within = "" if origin.is_url else _described(root, job)[2]
            if origin.is_url:
                top = origin
            else:
                top = replace(origin, location=str(root.resolve().joinpath(*[".."] * len(PurePosixPath(within).parts))))
            commit: str | None = _check_out(top, Path(scratch, "repository"), job)
            root = Path(scratch, "repository", within)
        else:
            url, commit, within = _described(root if root.is_dir() else root.parent, job)
        wanted = root / inner
        if not wanted.exists() or not wanted.resolve().is_relative_to(root.resolve()):
            raise InputError(f"there is no `{origin.path}` in it", _public(origin.location))
        name = _copy(wanted, copy, job)
        outer = wanted if wanted.is_dir() else wanted.parent
        above = [outer, *outer.parents[: len(inner.parts) + len(PurePosixPath(within).parts)]]
        for file in next(filter(None, map(licence_files, above)), []):
            shutil.copyfile(file, copy / file.name)
            name = digest(name, file.read_bytes())[:12]
        if not (parent / name).exists():
            copy.rename(parent / name)
    path = PurePosixPath(within, "" if root.is_dir() or origin.is_url or commit else root.name, inner).as_posix()
    return Snapshot(parent / name, url, commit, path, licence_of(parent / name))


def _copy(source: Path, copy: Path, job: Job) -> str:
    root = source if source.is_dir() else source.parent
    files = sorted(walk_source(root, lambda _: None, job)) if source.is_dir() else [source.name]
    if not any(PurePosixPath(path).suffix in READERS for path in files):
        raise InputError(f"it has no source files ({', '.join(READERS)})", source.name)
    # A package keeps its name, by which its own files import it.
    prefix = root.resolve().name if source.is_dir() and "__init__.py" in files else ""
    content, total = hashlib.sha256(), 0
    for done, name in enumerate(files):
        if done % 50 == 0:
            job.report("Copying the source", done, len(files))
        file, target = root / name, copy / prefix / name
        if file.name.startswith(".") or not file.is_file() or not file.resolve().is_relative_to(root.resolve()):
            continue
        size = file.stat().st_size
        if file.suffix in READERS or size <= _LARGEST_DATA_FILE:
            total += size
            if total > MAX_SOURCE_BYTES or len(files) > 4 * MAX_SOURCE_FILES:
                raise InputError(
                    f"it has over {MAX_SOURCE_BYTES >> 20} MB or {4 * MAX_SOURCE_FILES:,} files; name a folder in it"
                )
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data := file.read_bytes())
            content.update(os.fsencode(name) + hashlib.sha256(data).digest())
    copy.mkdir(exist_ok=True)
    return content.hexdigest()[:12]


def run_git(folder: Path, job: Job, *arguments: str, index: Path | None = None) -> tuple[str | None, str]:
    """Its output if it succeeds, and its complaint."""
    lines: list[str] = []
    settings = [part for setting in _GIT_SETTINGS for part in ("-c", setting)]
    env = {
        name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    }
    env |= {"GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
    env |= {"GIT_INDEX_FILE": str(index)} if index else {}
    outcome = process.run(
        ["git", *settings, *arguments], job=job, seconds=_GIT_SECONDS, on_line=lines.append, env=env, cwd=folder
    )
    complaint = next((line for line in outcome.errors.splitlines() if line.startswith("fatal: ")), outcome.errors)
    return "\n".join(lines) if outcome.ok else None, _public(complaint.removeprefix("fatal: ") or outcome.ending.value)


def _check_out(origin: Origin, folder: Path, job: Job) -> str:
    if not shutil.which("git"):
        raise StudioError("git is not installed, so only a folder can be imported")
    wanted, shown = origin.commit or "HEAD", _public(origin.location)
    if not re.fullmatch(r"\w[\w./+-]*", wanted):
        raise InputError(f"`{wanted}` is not a commit, tag or branch", shown)
    url = origin.location if origin.is_url else str(Path(origin.location).absolute())
    folder.mkdir()
    job.report(f"Fetching {shown}")
    run_git(folder, job, "init", "--quiet")
    found = "FETCH_HEAD"
    if run_git(folder, job, "fetch", "--quiet", "--depth=1", "--", url, wanted)[0] is None:
        # A short hash can be found only in the whole history.
        fetched, complaint = run_git(
            folder, job, "fetch", "--quiet", "--tags", "--", url, "+refs/heads/*:refs/remotes/source/*"
        )
        if fetched is None:
            raise StudioError(f"{shown} cannot be fetched: {complaint}")
        found = wanted
    commit, _ = run_git(folder, job, "rev-parse", "--verify", "--quiet", f"{found}^{{commit}}")
    if not commit:
        raise StudioError(f"{shown} has no commit `{wanted}`")
    done, complaint = run_git(folder, job, "checkout", "--quiet", "--detach", commit)
    if done is None:
        raise StudioError(f"{shown}: {complaint}")
    return commit


def _described(folder: Path, job: Job) -> tuple[str | None, str | None, str]:
    """The URL, commit and path of a folder that git tracks. It has no commit while it has changes."""
    if not shutil.which("git") or not run_git(folder, job, "ls-tree", "--name-only", "HEAD")[0]:
        return None, None, ""
    url = run_git(folder, job, "config", "remote.origin.url")[0] or ""
    is_clean = run_git(folder, job, "status", "--porcelain", ".")[0] == ""
    commit = run_git(folder, job, "rev-parse", "HEAD")[0] if is_clean else None
    return (
        _public(url) if _URL.match(url) else None,
        commit,
        run_git(folder, job, "rev-parse", "--show-prefix")[0] or "",
    )


def _public(text: str) -> str:
    """Without the password or token that a URL may hold."""
    return re.sub(r"(https?://)[^/\s]*@|(://)[^/\s:]*:[^/\s]*@", r"\1\2", text)
