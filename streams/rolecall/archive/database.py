"""Opening an archive's SQLite file, bringing its schema up to date, and transactions."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rolecall.errors import RolecallError

APPLICATION_ID = int.from_bytes(b"role")
VERSION = 1
PATIENCE = 120  # seconds to wait for another writer


class ArchiveError(RolecallError):
    """An archive cannot be opened, read or written, or lacks what was asked for."""


def digest(text: str) -> str:
    """Stands for a name, an id or a path where the thing itself should not be kept or shown."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


class Database:
    """A connection, for use by one thread at a time. All use is inside `reading` or `writing`."""

    def __init__(self, path: Path, create: bool) -> None:
        self.path = path
        if not create and not path.exists():
            raise ArchiveError(f"there is no archive {path}: make one with rolecall replay FILE --archive {path}")
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        with self.explaining_errors():
            self.connection = _connect(f"{path.resolve().as_uri()}?{_access(path)}")
            try:
                self._bring_up_to_date(create)
            except BaseException:
                self.connection.close()
                raise

    def reading(self) -> Any:
        """A context in which all queries see one state of the archive, whatever is written meanwhile."""
        return self._transaction("BEGIN")

    def writing(self) -> Any:
        """A context whose changes are all made, or none."""
        return self._transaction("BEGIN IMMEDIATE")

    def rows(self, sql: str, parameters: Any = ()) -> list[Any]:
        with self.explaining_errors():
            return self.connection.execute(sql, parameters).fetchall()

    def column(self, sql: str, parameters: Any = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, parameters)]

    def value(self, sql: str, parameters: Any = ()) -> Any:
        return next(iter(self.column(sql, parameters)), None)

    def run(self, sql: str, parameters: Any = ()) -> None:
        self.rows(sql, parameters)

    def insert(self, table: str, columns: str, rows: list[Any]) -> None:
        marks = ", ".join("?" * (columns.count(",") + 1))
        self.connection.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", rows)

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError:
            raise ArchiveError("a name, id or programme was given that is not valid text") from None
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.IntegrityError | sqlite3.ProgrammingError):
                raise
            raise ArchiveError(f"cannot use the archive {self.path}: {error}") from None

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        if self.connection.in_transaction:
            yield
            return
        with self.explaining_errors(), self.connection:
            self.connection.execute(begin)
            yield

    def _bring_up_to_date(self, create: bool) -> None:
        version = self._version()
        if version == 0 and not create:
            # Its first writer has yet to set it up, or was killed first. A reader leaves it alone.
            self.connection.close()
            self.connection = _connect(":memory:")
        if version < VERSION:
            self.run("PRAGMA journal_mode = WAL")
            with self.writing():
                for number in range(self._version() + 1, VERSION + 1):
                    # One statement at a time, since `executescript` would commit.
                    for statement in Path(__file__).with_name(f"schema-{number}.sql").read_text().split(";\n"):
                        self.run(statement)
                self.run(f"PRAGMA application_id = {APPLICATION_ID}")
                self.run(f"PRAGMA user_version = {VERSION}")
        self.run("PRAGMA foreign_keys = ON")
        self.run("PRAGMA secure_delete = FAST")
        # With a write-ahead log, a power cut may then undo the last transactions, but damages nothing.
        self.run("PRAGMA synchronous = NORMAL")

    def _version(self) -> int:
        with self.reading():
            if not self.value("SELECT count(*) FROM sqlite_master"):
                return 0
            if self.value("PRAGMA application_id") != APPLICATION_ID:
                raise ArchiveError(f"{self.path} is some other program's database, and not an archive")
            version: int = self.value("PRAGMA user_version")
        if version > VERSION:
            raise ArchiveError(f"{self.path} is an archive of version {version}, which needs a newer rolecall")
        return version


def _connect(address: str) -> sqlite3.Connection:
    return sqlite3.connect(address, uri=True, timeout=PATIENCE, isolation_level=None, check_same_thread=False)


def _access(path: Path) -> str:
    """A reader makes the log's files beside the archive. On read-only storage it cannot, and nobody is writing."""
    is_frozen = not os.access(path.resolve().parent, os.W_OK) and not os.access(path, os.W_OK)
    return "mode=ro&immutable=1" if is_frozen and path.exists() and not Path(f"{path}-wal").exists() else "mode=rwc"
