import os
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlmodel import SQLModel

from studio.analysis.options import CheckOptions
from studio.lean.job import Job
from studio.operations.audit import inbox
from studio.operations.validate.history import check_and_record, last_report, task_history
from studio.store import database
from studio.store.database import MIGRATIONS, REVISION, DatabaseError, database_file, open_database
from studio.task.reading import read_task
from tests.support import case, copy_case


def test_the_migrations_make_the_tables_that_the_code_expects():
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == REVISION
    with open_database() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), SQLModel.metadata) == []


def test_a_report_comes_back_whole():
    task = case("wrong-reference")
    check_and_record(task, Job(), CheckOptions(quick=True))
    report = check_and_record(task, Job(), CheckOptions())
    assert last_report(task.folder) == report
    assert [entry.action for entry in task_history(task.folder)] == ["check", "partial check"]


def test_a_damaged_database_is_left_alone_and_costs_no_check(caplog):
    database_file().write_bytes(b"not a database" * 100)
    assert check_and_record(case("sound-sort"), Job(), CheckOptions(quick=True)).ok
    assert "move the file aside" in caplog.text
    assert database_file().read_bytes() == b"not a database" * 100


def test_a_folder_whose_name_is_no_text_costs_no_check(tmp_path, caplog):
    folder = copy_case("wrong-reference", tmp_path / os.fsdecode(b"caf\xe9"))
    assert not check_and_record(read_task(folder), Job(), CheckOptions()).ok
    assert "caf\\udce9' is not UTF-8; rename it" in caplog.text


def test_a_full_disk_is_not_taken_for_damage():
    def fill():
        with database.connect() as connection:
            connection.execute("pragma max_page_count = 1")
            connection.execute("create table large as select zeroblob(1000000)")

    with pytest.raises(DatabaseError, match="free some space"):
        fill()


def test_a_database_from_a_newer_studio_is_refused():
    with open_database():
        pass
    with closing(sqlite3.connect(database_file())) as connection, connection:
        connection.execute("update alembic_version set version_num = '9999'")
    with pytest.raises(DatabaseError, match="newer studio"), open_database():
        pass


def test_a_database_from_before_the_inbox_keeps_its_history(monkeypatch):
    task = case("sound-sort")
    with monkeypatch.context() as earlier:
        earlier.setattr(database, "REVISION", "0001")
        report = check_and_record(task, Job(), CheckOptions(quick=True))
    assert inbox.entries(task.folder) == []
    assert last_report(task.folder) == report
