"""What an operator does to Redis: failovers, access rules, memory limits and persistence."""

import asyncio
import json
from contextlib import AsyncExitStack, closing, suppress
from pathlib import Path

import httpx
import pytest

from service.engine import risks
from service.store import open_store
from service.store.protocol import Risk, StoreUnavailableError
from service.store.records import Caller, SessionKey
from tests.processes import wait_until
from tests.proxy import FaultyProxy
from tests.store.commits import AN_HOUR, BOOKING, SESSION, said, say
from tests.store.record_formats import recorded, restore

SAFE = ("--appendfsync", "always")


@pytest.fixture
async def connect():
    async with AsyncExitStack() as stores:

        async def connect(url):
            store = await open_store(url, AN_HOUR)
            stores.push_async_callback(store.close)
            return store

        yield connect


def url_with_rules(redis, rules):
    redis.client.execute_command(
        "ACL", "SETUSER", "app", "reset", "on", ">word", "~*", "+@all", *rules.split()
    )
    return redis.url.replace("//", "//app:word@")


async def test_the_first_calls_after_a_failover_succeed(start_redis, connect):
    old = start_redis("--repl-diskless-sync-delay", "0")
    new = start_redis("--replicaof", "127.0.0.1", str(old.port))
    with closing(FaultyProxy(old.port)) as address:
        store = await connect(address.url)
        await say(store, "before")
        await asyncio.gather(*(store.check() for _ in range(8)))
        wait_until(lambda: old.client.info("replication").get("slave0", {}).get("state") == "online")
        old.client.execute_command("FAILOVER")
        wait_until(lambda: old.client.info("replication")["master_failover_state"] == "no-failover")
        assert (old.client.role()[0], new.client.role()[0]) == (b"slave", b"master")
        address._redis_port = new.port  # connections that are open stay with the old one

        async with asyncio.timeout(5):
            await say(store, "after", bookings=[BOOKING])
            await asyncio.gather(*(store.check() for _ in range(8)))
            assert await said(store) == ["before", "after"]
            await store.delete(SESSION)


@pytest.mark.parametrize(
    "rules",
    [
        "-@scripting",
        "-hmget",
        "-hset",
        "-pexpire",
        "-time",
        "-set",
        "-get",
        "-zadd",
        "-zrem",
        "-incrby",
        "resetkeys ~concierge:session:*",
    ],
)
async def test_an_access_rule_that_stops_a_turn_stops_the_probe(redis_server, connect, rules):
    store = await connect(url_with_rules(redis_server, rules))
    with pytest.raises(StoreUnavailableError):
        await store.check()
    assert redis_server.client.keys() == []
    with pytest.raises(StoreUnavailableError):
        await say(store, bookings=[BOOKING])
    url_with_rules(redis_server, "")
    await store.check()


async def test_a_redis_that_has_filled_up_is_unready_until_it_has_room(start_redis, connect):
    redis = start_redis("--maxmemory", "3mb")
    store = await connect(redis.url)

    async def fill():
        for _ in range(500):
            await say(store, "x" * 20_000)

    with pytest.raises(StoreUnavailableError, match="maxmemory"):
        await fill()
    for _ in range(3):
        with pytest.raises(StoreUnavailableError, match="maxmemory"):
            await store.check()
    redis.client.flushall()
    await store.check()
    await say(store)


async def test_a_full_redis_still_lists_all_its_bookings(redis_server, connect, request):
    old = recorded(1)["redis"]
    store = await connect(restore(old, redis_server.url, request))
    await say(store, session=SessionKey("", "new"), bookings=[BOOKING])
    with redis_server.full():
        listed = await store.bookings(Caller(""), "", 50)
    assert len(listed) == len(redis_server.client.keys("concierge:booking:*")) > 1


async def test_a_distant_redis_with_a_password_serves_from_the_first_call(start_redis, connect):
    with closing(FaultyProxy(start_redis("--requirepass", "word").port, round_trip_seconds=0.15)) as distant:
        store = await connect(distant.url.replace("//", "//:word@") + "/1")
        await asyncio.gather(say(store, bookings=[BOOKING]), store.check(), store.claim(1))
        assert await said(store) == ["hello"]


async def test_erased_text_leaves_the_append_only_file(start_redis, connect):
    redis = start_redis(*SAFE, "--rdbcompression", "no")
    folder, store = Path(redis.client.config_get("dir")["dir"]), await connect(redis.url)

    def is_on_disk():
        with suppress(FileNotFoundError):
            return any(b"my secret" in each.read_bytes() for each in folder.rglob("*") if each.is_file())
        return True

    await say(store, "my secret")
    await store.delete(SESSION)
    assert is_on_disk()
    await store.assess()
    wait_until(lambda: not is_on_disk(), 10)


@pytest.mark.parametrize(
    ("options", "rules", "expected"),
    [
        (SAFE, "", set()),
        (("--appendonly", "no"), "", {Risk.NO_LOG}),
        ((), "", {Risk.UNSYNCED}),
        ((*SAFE, "--no-appendfsync-on-rewrite", "yes"), "", {Risk.UNSYNCED}),
        ((*SAFE, "--maxmemory-policy", "volatile-lru"), "", set()),
        ((*SAFE, "--maxmemory-policy", "volatile-lru", "--maxmemory", "1gb"), "", {Risk.EVICTION}),
        (("--appendonly", "no"), "-config", {Risk.NO_LOG, Risk.UNKNOWN}),
        (SAFE, "-@dangerous", {Risk.UNKNOWN}),
    ],
)
async def test_risks_are_read_from_the_settings(start_redis, connect, options, rules, expected):
    store = await connect(url_with_rules(start_redis(*options), rules))
    await store.assess()
    assert store.risks == expected


async def test_a_risk_of_a_redis_that_starts_late_is_logged_once(start_redis, connect, monkeypatch, capsys):
    monkeypatch.setattr(risks, "_INTERVAL_SECONDS", 0.02)
    redis = start_redis("--appendonly", "no")
    redis.kill()
    store = await connect(redis.url)
    async with risks.watching_risks(store), asyncio.timeout(10):
        redis.start()
        while not store.risks:
            await asyncio.sleep(0.02)
        await asyncio.sleep(0.1)
    assert [json.loads(line)["risk"] for line in capsys.readouterr().err.splitlines()] == ["no_log"]


def test_a_server_on_a_stock_redis_says_so_in_its_log_and_metrics(start_redis, start_server):
    server = start_server("--store", start_redis("--appendonly", "no").url)
    scrape = httpx.get(f"{server.url}/metrics").text
    assert 'concierge_store_risk{risk="no_log"} 1.0' in scrape
    assert 'concierge_store_risk{risk="eviction"} 0.0' in scrape
    assert Risk.NO_LOG.value in server.log
