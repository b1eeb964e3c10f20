"""Tells our files from other programs', and sets ours up."""

import sqlite3
from importlib.resources import files

from service.store.codec import FORMAT_VERSION
from service.store.protocol import StoreUnavailableError
from service.store.records import digest_of
from service.store.sqlite_padding import PAGE_BYTES, padded

_APPLICATION_ID = int.from_bytes(b"Cncg")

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
_UPCOMING_COLUMN = "ALTER TABLE bookings ADD upcoming_until REAL NOT NULL DEFAULT 0;"
_FROM_FORMAT_2 = """
PRAGMA defer_foreign_keys = ON;
UPDATE sessions SET name = digest(name), conversation = padded(conversation, 0);
UPDATE turns SET exchange = padded(exchange, ifnull(length(idempotency_key), 0) + ifnull(length(receipt), 0));
UPDATE bookings SET booking = padded(booking, 0);
UPDATE reviews SET name = digest(name);
UPDATE incidents SET name = digest(name), incident = padded(incident, 0);
INSERT INTO uncounted VALUES (1);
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
    columns, (version,) = _columns(db, "bookings"), db.execute("PRAGMA user_version").fetchone()
    db.create_function("digest", 1, digest_of)
    db.create_function("padded", 2, padded)
    db.executescript(
        """
        PRAGMA foreign_keys = ON;
        PRAGMA secure_delete = ON;
        PRAGMA fullfsync = ON;  -- a plain sync on macOS stops at the drive's cache
        """
    )
    if version < FORMAT_VERSION:
        # Only a rewrite changes the size of pages, and only with no log. That also keeps older processes out.
        db.executescript(f"PRAGMA journal_mode = DELETE; PRAGMA page_size = {PAGE_BYTES};")
        db.executescript("PRAGMA auto_vacuum = FULL; VACUUM;")
    with db:
        db.executescript(
            f"""
            BEGIN IMMEDIATE;
            {_FROM_FORMAT_1 if ("bookings", columns) in _UNMARKED_TABLES else ""}
            {_UPCOMING_COLUMN if columns and "upcoming_until" not in columns else ""}
            {schema}
            {_FROM_FORMAT_2 if version < FORMAT_VERSION else ""}
            PRAGMA application_id = {_APPLICATION_ID};
            PRAGMA user_version = {FORMAT_VERSION};
            """
        )
    if db.execute("PRAGMA journal_mode").fetchone() != ("wal",):
        db.executescript(
            "VACUUM; PRAGMA journal_mode = WAL;"
        )  # drops what is left of the text before padding


def _is_unmarked_store(db: sqlite3.Connection, version: int) -> bool:
    names = db.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')").fetchall()
    tables = {(name, _columns(db, name)) for (name,) in names}
    # The version was set last, so a first start that was cut short left only some of the tables.
    return tables <= _UNMARKED_TABLES if version == 0 else version == 1 and tables >= _UNMARKED_TABLES


def _columns(db: sqlite3.Connection, table: str) -> tuple[str, ...]:
    return tuple(name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,)))
