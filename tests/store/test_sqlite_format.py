"""Which files are ours."""

import asyncio
import sqlite3
from contextlib import closing

import msgspec
import pytest

from service.errors import ConciergeError
from service.store import open_store
from service.store.records import SessionKey
from service.store.sqlite_padding import PAGE_BYTES
from tests.store.commits import AN_HOUR, BOOKING, kept, said, say
from tests.store.record_formats import recorded, restore

SESSIONS = """
CREATE TABLE sessions (id INTEGER PRIMARY KEY, owner TEXT NOT NULL, name TEXT NOT NULL,
    revision BLOB NOT NULL, conversation BLOB NOT NULL, expires REAL NOT NULL, UNIQUE (owner, name));
"""
RECORD = msgspec.msgpack.encode(BOOKING)
RELEASE_0_1_0 = f"""
PRAGMA journal_mode = WAL;
{SESSIONS}
CREATE TABLE turns (session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, turn INTEGER NOT NULL,
    exchange BLOB NOT NULL, idempotency_key TEXT, receipt BLOB, PRIMARY KEY (session, turn));
CREATE TABLE bookings (owner TEXT NOT NULL, reference TEXT NOT NULL, booking BLOB NOT NULL,
    expires REAL NOT NULL, PRIMARY KEY (owner, reference));
CREATE TABLE probe (id INTEGER PRIMARY KEY, written REAL NOT NULL);
INSERT INTO bookings VALUES ('acme', '{BOOKING.reference}', x'01{RECORD.hex()}', 1e12);
PRAGMA user_version = 1;
"""
THEIR_BOOKINGS = "CREATE TABLE bookings (guest, expires); INSERT INTO bookings VALUES ('ann', 1);"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.db"


def run(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


@pytest.mark.parametrize(
    "script",
    [
        THEIR_BOOKINGS,
        f"{THEIR_BOOKINGS} PRAGMA user_version = 1;",
        f"{THEIR_BOOKINGS} {SESSIONS} PRAGMA user_version = 1; PRAGMA journal_mode = WAL;",
        "CREATE TABLE recipes (name)",
        "PRAGMA application_id = 7",
        "PRAGMA user_version = 7",
    ],
)
async def test_another_programs_database_is_refused_and_left_alone(path, script):
    run(path, script)
    before = path.read_bytes(), path.stat().st_mtime_ns
    with pytest.raises(ConciergeError, match="another program's database"):
        await open_store(f"sqlite:///{path}", AN_HOUR)
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert list(path.parent.iterdir()) == [path]


async def test_a_file_of_another_kind_is_refused_and_left_alone(path):
    path.write_text("A shopping list.\n" * 100)
    with pytest.raises(ConciergeError, match="not a database"):
        await open_store(f"sqlite:///{path}", AN_HOUR)
    assert path.read_text() == "A shopping list.\n" * 100


async def test_a_file_of_a_newer_format_is_refused(path):
    await (await open_store(f"sqlite:///{path}", AN_HOUR)).close()
    run(path, "PRAGMA user_version = 99")
    with pytest.raises(ConciergeError, match="format 99"):
        await open_store(f"sqlite:///{path}", AN_HOUR)


@pytest.mark.parametrize("addition", ["", "ANALYZE; CREATE TABLE backup_position (frame);"])
async def test_a_file_of_the_first_release_opens_whole_and_learns_to_shrink(path, addition):
    run(path, RELEASE_0_1_0 + addition)
    store = await open_store(f"sqlite:///{path}", AN_HOUR)
    assert store._db.execute("PRAGMA auto_vacuum").fetchone() == (1,)
    assert await kept(store) == BOOKING
    await store.check()
    await store.close()


async def test_a_first_start_that_was_cut_short_is_finished(path):
    run(path, SESSIONS)
    store = await open_store(f"sqlite:///{path}", AN_HOUR)
    await say(store)
    assert await said(store) == ["hello"]
    await store.close()


async def test_what_the_second_release_stored_can_be_erased_from_the_disk(path, request):
    url = restore(recorded(2)["sqlite"], f"sqlite:///{path}", request)
    stores = await asyncio.gather(open_store(url, AN_HOUR), open_store(url, AN_HOUR))
    assert b"flibber" in path.read_bytes()
    await stores[0].delete(SessionKey("", "missed"))
    assert b"flibber" not in b"".join(file.read_bytes() for file in path.parent.iterdir())
    assert stores[1]._db.execute("PRAGMA page_size").fetchone() == (PAGE_BYTES,)
    for store in stores:
        await store.close()


async def test_a_file_that_an_older_process_has_open_is_not_upgraded_under_it(path):
    run(path, RELEASE_0_1_0)
    with closing(sqlite3.connect(path)) as older:
        older.execute("SELECT * FROM bookings").fetchall()
        with pytest.raises(ConciergeError, match="Stop every other program"):
            await open_store(f"sqlite:///{path}", AN_HOUR)
        assert older.execute("PRAGMA user_version").fetchone() == (1,)
