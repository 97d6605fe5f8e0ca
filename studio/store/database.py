"""Open the SQLite database, bringing its tables up to date."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from studio.errors import StudioError
from studio.folders import data_dir

if TYPE_CHECKING:
    from sqlalchemy import Engine
    from sqlmodel import Session

REVISION = "0002"
MIGRATIONS = Path(__file__).with_name("migrations")
_WAIT_SECONDS = 30
_NAME_SHOWN = 200
_FULL, _DAMAGED = "free some space on that disk", "move the file aside to start a new history"
_REMEDIES = {
    "SQLITE_FULL": _FULL,
    "SQLITE_IOERR": _FULL + ", or check it for faults",
    "SQLITE_BUSY": "another studio is using it; try again",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
    "SQLITE_ERROR": _DAMAGED,
}


class DatabaseError(StudioError):
    pass


def database_file() -> Path:
    return data_dir() / "studio.db"


@contextmanager
def connect() -> Iterator[sqlite3.Connection]:
    """A plain connection that commits when the block ends well. It spares a re-check the import of SQLModel."""
    file = database_file()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file, timeout=_WAIT_SECONDS)) as connection, connection:
            is_stamped = connection.execute("select 1 from sqlite_master where name = 'alembic_version'").fetchall()
            found = connection.execute("select version_num from alembic_version").fetchall() if is_stamped else []
            if found > [(REVISION,)]:
                raise DatabaseError(f"{file} was written by a newer studio, and is left as it is")
            if found != [(REVISION,)]:
                _migrate(file)
            yield connection
    except Exception as error:
        cause = getattr(error, "orig", error)  # SQLAlchemy wraps the driver's errors
        if isinstance(cause, UnicodeEncodeError):
            name = ascii(cause.object[: cause.end][-_NAME_SHOWN:])
            raise DatabaseError(f"{file}: {name} is not UTF-8; rename it, or use a UTF-8 locale") from error
        if not isinstance(cause, sqlite3.Error | OSError):
            raise
        raise DatabaseError(f"{file}: {getattr(cause, 'strerror', cause)}; {_remedy(cause)}") from error


@contextmanager
def open_database() -> Iterator["Session"]:
    """A session that commits when the block ends well."""
    from sqlmodel import Session

    with connect(), Session(_engine(database_file()), expire_on_commit=False) as session, session.begin():
        yield session


def _remedy(cause: sqlite3.Error | OSError) -> str:
    if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT):
        return _FULL
    kind = "_".join(getattr(cause, "sqlite_errorname", "").split("_")[:2])
    return _REMEDIES.get(kind, "see that its folder is writable and has room, or set STUDIO_DATA_DIR")


def _engine(file: Path) -> "Engine":
    from sqlalchemy import URL, NullPool, create_engine

    url = URL.create("sqlite", database=str(file))
    return create_engine(url, poolclass=NullPool, connect_args={"timeout": _WAIT_SECONDS})


def _migrate(file: Path) -> None:
    from alembic import command, config
    from filelock import FileLock

    with FileLock(file.with_suffix(".lock")), _engine(file).begin() as connection:
        # Without this, SQLite's driver commits each CREATE by itself, and a crash would leave half a migration.
        connection.exec_driver_sql("begin")
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, REVISION)
