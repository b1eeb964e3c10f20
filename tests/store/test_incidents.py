import asyncio
import dataclasses
import time

import pytest

from service.reasons import Reason
from service.store import redis_layout
from service.store.protocol import Retention
from service.store.records import Incident, SessionKey
from tests.store.commits import SESSION, next_commit, say


def incident_of(exchange, session=SESSION, number=1):
    return Incident(Reason.NOT_UNDERSTOOD, exchange.user, None, session.path, exchange, number, time.time())


async def miss(store, text, session=SESSION):
    commit = await next_commit(store, text, session)
    return dataclasses.replace(commit, incidents=(incident_of(commit.exchange, session),))


async def subjects(store, limit=10):
    return [incident.subject for incident in await store.incidents("acme", limit)]


async def test_incidents_are_written_with_their_turn_or_not_at_all(store):
    winner, loser = await miss(store, "winner"), await miss(store, "loser")
    assert await store.commit([winner, loser, winner]) == [True, False, True]
    assert await store.incidents("acme", 10) == list(winner.incidents)
    await store.commit([await miss(store, "later")])
    assert (await subjects(store), await subjects(store, limit=1)) == (["later", "winner"], ["later"])


async def test_an_incident_is_not_added_to_a_turn_that_has_gone(store):
    await say(store, "erased")
    (exchange,) = await store.exchanges(SESSION, range(1, 5))
    await store.delete(SESSION)
    assert not await store.add_incident(SESSION, incident_of(exchange))
    await say(store, "a new start")
    assert not await store.add_incident(SESSION, incident_of(exchange))
    assert await subjects(store) == []


async def test_incidents_last_exactly_as_long_as_their_session(connect):
    brief, lasting = await connect(Retention(1, 3600)), await connect()
    ended, rated = SessionKey("acme", "ended"), SessionKey("acme", "rated")
    await brief.commit([await miss(brief, "goes on"), await miss(brief, "ends", ended)])
    await say(lasting, "the next turn")
    await say(brief, "rated", rated)
    assert await lasting.add_incident(rated, incident_of(*await brief.exchanges(rated, range(1, 2)), rated))
    await asyncio.sleep(1.1)
    await say(lasting, "the same name", ended)
    assert await subjects(lasting) == ["goes on"]


async def test_replicas_settle_on_one_secret(connect):
    first, second = await connect(), await connect()
    secrets = await asyncio.gather(first.secret(b"one"), second.secret(b"two"))
    assert secrets in ([b"one"] * 2, [b"two"] * 2)


async def test_nothing_of_an_erased_incident_stays(store, request, tmp_path):
    session = SessionKey("acme", "ann@example.org")
    await store.commit([await miss(store, "my passport number", session)])
    await store.delete(session)
    if store.location.startswith("redis"):
        client = request.getfixturevalue("shared_redis").client
        remains = [key + b" ".join(client.zrange(key, 0, -1)) for key in client.scan_iter()]
    else:
        remains = [file.read_bytes() for file in tmp_path.rglob("store.db*")]
    assert remains
    assert not any(b"passport" in data or b"ann@" in data for data in remains)


@pytest.mark.parametrize("connect", ["redis"], indirect=True)
async def test_the_index_is_bounded_and_every_key_expires(store, shared_redis, monkeypatch):
    monkeypatch.setattr(redis_layout, "_REVIEW_SIZE", 3)
    for text in "abcde":
        await store.commit([await miss(store, text)])
    client = shared_redis.client
    assert await subjects(store) == list("edc")
    assert all(client.ttl(key) > 0 for key in client.scan_iter())
