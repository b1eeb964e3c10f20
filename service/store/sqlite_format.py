"""Tells our files from other programs', and sets ours up."""

import sqlite3
from importlib.resources import files

from service.store.codec import FORMAT_VERSION
from service.store.protocol import StoreUnavailableError

_APPLICATION_ID = int.from_bytes(b"Cncg")
_AUTO_VACUUM_FULL = 1

# Release 0.1.0 set no application id, so its files are known by their tables.
_UNMARKED_TABLES = {
    ("sessions", ("id", "owner", "name", "revision", "conversation", "expires")),
    ("turns", ("session", "turn", "exchange", "idempotency_key", "receipt")),
    ("bookings", ("owner", "reference", "booking", "expires")),
    ("probe", ("id", "written")),
}

# The records themselves are upgraded as they are read.
_FROM_FORMAT_1 = """
ALTER TABLE bookings ADD visitor TEXT NOT NULL DEFAULT '';
ALTER TABLE bookings ADD position TEXT NOT NULL DEFAULT '';
ALTER TABLE bookings ADD unsettled_since REAL;
ALTER TABLE bookings ADD due REAL;
UPDATE bookings SET position = ' ' || reference;
DROP TABLE IF EXISTS probe;
"""


def require_ours(db: sqlite3.Connection) -> None:
    """Raise unless the file is empty or a store that this release reads. Writes nothing."""
    with db:
        db.execute("BEGIN")
        (application,) = db.execute("PRAGMA application_id").fetchone()
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if application != _APPLICATION_ID and not (application == 0 and _is_unmarked_store(db, version)):
            raise StoreUnavailableError("it is another program's database. Name a new file instead")
    if version > FORMAT_VERSION:
        raise StoreUnavailableError(f"it has format {version}, and this release reads {FORMAT_VERSION}")


def prepare(db: sqlite3.Connection) -> None:
    schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
    is_of_format_1 = ("bookings", _columns(db, "bookings")) in _UNMARKED_TABLES
    with db:
        db.executescript(
            f"""
            PRAGMA auto_vacuum = FULL;
            PRAGMA journal_mode = WAL;
            PRAGMA foreign_keys = ON;
            PRAGMA secure_delete = ON;
            PRAGMA fullfsync = ON;  -- a plain sync on macOS stops at the drive's cache
            BEGIN IMMEDIATE;
            {_FROM_FORMAT_1 if is_of_format_1 else ""}
            {schema}
            PRAGMA application_id = {_APPLICATION_ID};
            PRAGMA user_version = {FORMAT_VERSION};
            """
        )


def make_shrinkable(db: sqlite3.Connection) -> None:
    """A file that was made without `auto_vacuum` takes it up only by being rewritten."""
    if db.execute("PRAGMA auto_vacuum").fetchone() != (_AUTO_VACUUM_FULL,):
        db.execute("VACUUM")


def _is_unmarked_store(db: sqlite3.Connection, version: int) -> bool:
    names = db.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')").fetchall()
    tables = {(name, _columns(db, name)) for (name,) in names}
    # The version was set last, so a first start that was cut short left only some of the tables.
    return tables <= _UNMARKED_TABLES if version == 0 else version == 1 and tables >= _UNMARKED_TABLES


def _columns(db: sqlite3.Connection, table: str) -> tuple[str, ...]:
    return tuple(name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,)))
