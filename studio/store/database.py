"""Open the SQLite database, bringing its tables up to date."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, NullPool, create_engine, inspect
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session

from studio.errors import StudioError
from studio.folders import data_dir

REVISION = "0002"
MIGRATIONS = Path(__file__).with_name("migrations")


class DatabaseError(StudioError):
    pass


def database_file() -> Path:
    return data_dir() / "studio.db"


@contextmanager
def open_database() -> Iterator[Session]:
    """A session that commits when the block ends well."""
    file = database_file()
    engine = create_engine(URL.create("sqlite", database=str(file)), poolclass=NullPool, connect_args={"timeout": 30})
    try:
        with FileLock(file.with_suffix(".lock")), engine.begin() as connection:
            _migrate(connection, file)
        with Session(engine, expire_on_commit=False) as session, session.begin():
            yield session
    except (DBAPIError, OSError) as error:
        cause = error.orig if isinstance(error, DBAPIError) else error.strerror
        raise DatabaseError(f"{file}: {cause}; move the file aside to start a new history") from error


def _migrate(connection: Connection, file: Path) -> None:
    stamped = inspect(connection).has_table("alembic_version")
    found = connection.exec_driver_sql("select version_num from alembic_version").scalar() if stamped else None
    if found and found > REVISION:
        raise DatabaseError(f"{file} was written by a newer studio, and is left as it is")
    if found != REVISION:
        # Alembic is slow to import and rarely needed.
        from alembic import command, config

        # Without this, SQLite's driver commits each CREATE by itself, and a crash would leave half a migration.
        connection.exec_driver_sql("begin")
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, REVISION)
