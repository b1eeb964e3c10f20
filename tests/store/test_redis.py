import asyncio
import time

import pytest
from msgspec.structs import replace

from service.errors import ConciergeError
from service.store import open_store
from service.store.codec import UnreadableRecordError
from service.store.protocol import StoreUnavailableError
from service.store.records import Lookup, SessionKey
from service.store.redis import RedisStore
from tests.processes import wait_until
from tests.proxy import COMMIT, LOAD, Fault
from tests.store.commits import AN_HOUR, BOOKING, SESSION, entry_of, next_commit, said, say


@pytest.fixture
async def store(redis_server, proxy):
    store = await open_store(proxy.url, AN_HOUR)
    await say(store, "first")
    yield store
    await store.close()


@pytest.mark.parametrize("fault", [Fault.CUT_REPLY, Fault.HOLD_REPLY])
async def test_a_commit_whose_reply_is_lost_is_written_once_and_reported_as_written(store, proxy, fault):
    proxy.inject(fault, COMMIT)
    await say(store, "second", bookings=[BOOKING])
    assert proxy.struck.is_set()
    assert await said(store) == ["first", "second"]


async def test_a_commit_that_arrives_after_we_gave_up_is_not_written(store, proxy, redis_server):
    def scripts_run():
        return redis_server.client.info("commandstats")["cmdstat_evalsha"]["calls"]

    commit = await next_commit(store, "late")
    before = scripts_run()
    proxy.inject(Fault.HOLD_COMMANDS, COMMIT)
    with pytest.raises(StoreUnavailableError):
        await store.commit([commit])
    proxy.release()
    wait_until(lambda: scripts_run() > before)
    assert await said(store) == ["first"]


async def test_commits_succeed_though_the_clocks_disagree(redis_server, monkeypatch):
    with monkeypatch.context() as slow_clock:
        slow_clock.setattr(time, "time", lambda: 0.0)
        store = RedisStore(redis_server.url, AN_HOUR)
    await say(store)
    assert await said(store) == ["hello"]
    await store.close()


async def test_a_cancelled_read_does_not_hand_its_reply_to_the_next(store, proxy):
    proxy.inject(Fault.HOLD_REPLY, LOAD)
    read = asyncio.create_task(store.load([Lookup(SESSION)]))
    await asyncio.to_thread(proxy.struck.wait)
    read.cancel()
    proxy.release()
    (snapshot,) = await store.load([Lookup(SessionKey("rival", "b2"))])
    assert snapshot.state.turn == 0


async def test_a_damaged_record_is_reported(store, redis_server):
    redis_server.client.hset("concierge:session:acme:a1", "conversation", b"\x01\xc1")
    (snapshot,) = await store.load([Lookup(SESSION)])
    assert isinstance(snapshot, UnreadableRecordError)


@pytest.mark.parametrize(
    "address",
    [
        ":hunter2/x@host",
        ":1?hunter2@host",
        ":hunter2@host:port",
        ":hunter2@host/first",
        ":hunter2@host?colour=red",
    ],
)
def test_a_malformed_url_is_refused_without_being_quoted(address):
    with pytest.raises(ConciergeError, match="malformed") as refusal:
        RedisStore(f"redis://{address}", AN_HOUR)
    assert "hunter2" not in str(refusal.value)


async def test_the_index_does_not_keep_the_positions_of_expired_bookings(store, redis_server):
    for number in range(20):
        await store.write(entry_of(replace(BOOKING, reference=f"GONE{number:04}"), kept_from=1.0))
        await asyncio.sleep(0.003)
    assert redis_server.client.zcard("concierge:index:acme:") <= 1
