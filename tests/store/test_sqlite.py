import asyncio
import dataclasses
import random
import re
import resource
import sqlite3
from contextlib import closing, contextmanager

import msgspec
import pytest

from service.store import open_store, sqlite
from service.store.protocol import Retention, StoreUnavailableError
from service.store.records import SessionKey
from service.store.sqlite_padding import PAGE_BYTES
from tests.store.commits import AN_HOUR, BOOKING, SESSION, next_commit, said, say


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.db"


@pytest.fixture
async def store(path):
    store = await open_store(f"sqlite:///{path}", AN_HOUR)
    yield store
    await store.close()


def bytes_on_disk(path):
    return b"".join(file.read_bytes() for file in path.parent.iterdir())


async def test_only_its_user_can_read_the_files(store, path):
    await say(store)
    assert {file.stat().st_mode & 0o777 for file in path.parent.iterdir()} == {0o600}


async def test_deleted_text_leaves_the_disk(store, path):
    await say(store, "my secret", key="key")
    assert b"my secret" in bytes_on_disk(path)
    await store.delete(SESSION)
    assert b"my secret" not in bytes_on_disk(path)


async def test_expired_records_leave_the_disk_of_an_idle_server(path, monkeypatch):
    monkeypatch.setattr(sqlite, "_SWEEP_INTERVAL_SECONDS", 0.05)
    store = await open_store(f"sqlite:///{path}", Retention(0.01, 0.01))
    await say(store, "my secret", bookings=[BOOKING])
    assert b"my secret" in bytes_on_disk(path)
    async with asyncio.timeout(10):
        while b"my secret" in bytes_on_disk(path):
            await asyncio.sleep(0.02)
    assert BOOKING.reference.encode() not in bytes_on_disk(path)
    await store.close()


async def test_it_waits_for_another_process_but_not_for_ever(store, path):
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreUnavailableError, match="locked"):
            await store.check()
        asyncio.get_running_loop().call_later(0.02, other.rollback)
        await say(store)
    assert await said(store) == ["hello"]


async def test_no_copy_of_deleted_text_stays_where_rows_have_moved_in_a_large_file(store, path):
    def names_on_disk():
        return set(re.findall(rb"<s\d+>", bytes_on_disk(path)))

    await say(store, "x" * 9 * 2**20)
    rng = random.Random(0)
    sessions = [SessionKey("acme", f"<s{number}>") for number in range(400)]
    for turn in range(10):
        batch = []
        for session in rng.sample(sessions, 250):
            # A session's rows change size, and so move between pages.
            text = session.name * rng.choice((1, 2, 5, 10, 20, 30, 200))
            commit = await next_commit(store, text, session, key=rng.choice((None, f"key-{turn}")))
            batch.append(
                dataclasses.replace(commit, state=msgspec.structs.replace(commit.state, domain=text))
            )
        assert all(await store.commit(batch))
    rng.shuffle(sessions)
    while sessions:
        assert names_on_disk() == {each.name.encode() for each in sessions}
        await store.delete(*sessions[:20])
        del sessions[:20]
    assert names_on_disk() == set()


async def test_a_deletion_fails_while_a_reader_keeps_the_text_and_ends_by_itself_afterwards(store, path):
    await say(store, "my secret")
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM turns").fetchall()
        with pytest.raises(StoreUnavailableError, match="stays on disk"):
            await store.delete(SESSION)
        assert await said(store) is None
        await say(store, session=SessionKey("acme", "b2"))
    async with asyncio.timeout(10):
        while b"my secret" in bytes_on_disk(path):
            await asyncio.sleep(0.02)
    await store.delete(SESSION)


@pytest.mark.parametrize("megabytes", [1, 10])
async def test_the_file_shrinks(store, path, megabytes):
    await say(store, "x" * 2**19 * megabytes, SessionKey("acme", "small"))
    await say(store, "x" * 2**19 * megabytes)
    await store.delete(SESSION)
    assert len(bytes_on_disk(path)) < 1.2 * 2**20 * megabytes


async def test_a_plain_turn_is_synced(store):
    store._db.execute("PRAGMA synchronous = NORMAL")
    await say(store)
    assert store._db.execute("PRAGMA synchronous").fetchone() == (2,)


async def test_a_checkpoint_and_a_write_never_overlap(store, path):
    other = await open_store(f"sqlite:///{path}", AN_HOUR)
    was_locked = []

    def try_the_lock(statement):
        if statement == "COMMIT" or "wal_checkpoint" in statement:
            try:
                other._file._lock.executescript("BEGIN IMMEDIATE; ROLLBACK")
                was_locked.append(False)
            except sqlite3.OperationalError:
                was_locked.append(True)

    store._db.set_trace_callback(try_the_lock)
    await say(store)
    await store.delete(SESSION)
    await other.close()
    assert len(was_locked) >= 3
    assert all(was_locked)


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def pages_limited_to(store, count):
    store._db.execute(f"PRAGMA max_page_count = {count}")
    yield
    store._db.execute("PRAGMA max_page_count = 1000000")


@pytest.mark.parametrize("limit", ["log", "file"])
async def test_a_full_store_is_unready_until_it_has_room(store, limit):
    async def fill():
        for _ in range(100):
            await say(store, "x" * 50_000)

    with files_limited_to(2**20) if limit == "log" else pages_limited_to(store, 400):
        with pytest.raises(StoreUnavailableError):
            await fill()
        for _ in range(3):
            with pytest.raises(StoreUnavailableError):
                await store.check()
    await store.check()
    await say(store)


@pytest.mark.parametrize("table", ["sessions", "turns", "bookings"])
async def test_a_damaged_file_is_unready(path, table):
    store = await open_store(f"sqlite:///{path}", AN_HOUR)
    await say(store, bookings=[BOOKING])
    (page,) = store._db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone()
    await store.close()
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE_BYTES)
        file.write(b"\xff" * PAGE_BYTES)
    store = await open_store(f"sqlite:///{path}", AN_HOUR)
    with pytest.raises(StoreUnavailableError, match="malformed"):
        await store.check()
    with pytest.raises(StoreUnavailableError, match="damaged"):
        await store.check()
    await store.close()


async def test_the_probe_leaves_nothing_behind(store):
    await say(store, bookings=[BOOKING])
    await store.check()
    for table in ("sessions", "turns", "bookings"):
        assert store._db.execute(f"SELECT count(*) FROM {table}").fetchone() == (1,)
