"""Two real servers on one real Redis: the ways in which similar systems have lost or doubled turns."""

import asyncio
import time
from contextlib import AsyncExitStack, suppress

import httpx
import pytest

from tests.api.calls import A_MONDAY, BOOK_A_TABLE, metric, problem, said, say
from tests.api.website import KEYS, OWNER, new_visitor
from tests.proxy import COMMIT, LOAD, Fault


@pytest.fixture(scope="module")
def servers(start_shared_server, shared_redis, proxy):
    """The first reaches Redis through the proxy."""
    return [start_shared_server("--store", url, env=A_MONDAY) for url in (proxy.url, shared_redis.url)]


@pytest.fixture
async def replicas(servers, redis_server):
    async with AsyncExitStack() as stack:
        clients = [httpx.AsyncClient(base_url=server.url, timeout=30) for server in servers]
        yield [await stack.enter_async_context(client) for client in clients]


async def test_a_conversation_continues_on_the_other_replica(replicas):
    one, two = replicas
    (venue,) = (await say(one, "Please recommend a chinese restaurant in the north")).json()["entities"][:1]
    answer = (await say(two, "and its phone number?")).json()
    assert (venue["food"], venue["area"]) == ("chinese", "north")
    assert answer["turn"] == 2
    assert venue["phone"] in answer["text"]


async def test_racing_clients_lose_and_double_nothing(replicas):
    async def race(client):
        texts = [f"a cheap hotel please ({client}, {number})" for number in range(15)]
        return [(text, await say(replicas[client % 2], text)) for text in texts]

    answers = [answer for answers in await asyncio.gather(*map(race, range(8))) for answer in answers]
    acknowledged = sorted((answer.json()["turn"], text) for text, answer in answers if answer.is_success)
    assert {answer.status_code for _, answer in answers} <= {200, 409}
    assert len(acknowledged) >= 0.9 * len(answers)
    assert list(enumerate(said(await replicas[0].get("/dialog/a1")), start=1)) == acknowledged


async def test_one_key_sent_to_both_replicas_at_once_books_once(replicas, redis_server):
    answers = await asyncio.gather(*(say(client, BOOK_A_TABLE, key="k") for client in replicas * 3))
    assert len({answer.content for answer in answers}) == 1
    assert (await replicas[1].get("/dialog/a1")).json()["bookings"] == [answers[0].json()["booking"]]
    assert len(redis_server.client.keys("concierge:booking:*")) == 1


@pytest.mark.parametrize("fault", [Fault.CUT_REPLY, Fault.HOLD_REPLY])
async def test_a_lost_reply_from_redis_leaves_one_turn_and_one_booking(replicas, proxy, redis_server, fault):
    proxy.inject(fault, COMMIT)
    booking = (await say(replicas[0], BOOK_A_TABLE)).json()["booking"]
    assert proxy.struck.is_set()
    assert said(await replicas[1].get("/dialog/a1")) == [BOOK_A_TABLE]
    assert redis_server.client.keys("concierge:booking:*") == [
        f"concierge:booking::{booking['reference']}".encode()
    ]


async def test_a_read_that_was_given_up_reaches_no_other_session(replicas, proxy):
    await say(replicas[0], "I need a hotel in the east", "first")
    proxy.inject(Fault.HOLD_REPLY, LOAD)
    await say(replicas[0], "a cheap one", "first")
    proxy.release()
    answer = (await say(replicas[0], "hello", "second")).json()
    assert proxy.struck.is_set()
    assert (answer["turn"], answer["state"]) == (1, {})


@pytest.mark.parametrize("outage", ["down", "hung", "full"])
async def test_an_outage_is_a_quick_503_and_then_the_history_is_whole(replicas, redis_server, outage):
    client = replicas[1]
    await say(client, "before")
    errors_before = metric(await client.get("/metrics"), "store_errors_total")
    with getattr(redis_server, outage)():
        started = time.monotonic()
        *turns, ready, alive = await asyncio.gather(
            *(say(client, "during", session) for session in ["a1"] * 4 + ["b2"]),
            client.get("/readyz"),
            client.get("/healthz"),
        )
        assert time.monotonic() - started < 2
    assert {problem(answer) for answer in (*turns, ready)} == {(503, "store-unavailable")}
    assert alive.status_code == 200

    assert (await client.get("/readyz")).status_code == 200
    await say(client, "after")
    assert said(await client.get("/dialog/a1")) == ["before", "after"]
    assert (await client.get("/dialog/b2")).status_code == 404
    assert metric(await client.get("/metrics"), "store_errors_total") == errors_before + 6


async def test_a_late_turn_takes_the_same_two_round_trips_and_bytes_as_an_early_one(replicas, redis_server):
    def traffic():
        info = redis_server.client.info("everything")
        return info["cmdstat_evalsha"]["calls"], info["total_net_input_bytes"], info["total_net_output_bytes"]

    async def traffic_of(turns):
        before = traffic()
        for number in turns:
            answer = await say(replicas[1], "I need a cheap hotel in the north", key=f"key-{number:03}")
            assert answer.json()["turn"] == number
        return [now - then for now, then in zip(traffic(), before, strict=True)]

    await say(replicas[1], "hello")
    await traffic_of(range(2, 20))
    early = await traffic_of(range(20, 40))
    await traffic_of(range(40, 500))
    late = await traffic_of(range(500, 520))
    assert early[0] == late[0] == 2 * 20
    assert late[1] < 1.3 * early[1]
    assert late[2] < 1.3 * early[2]


async def test_every_key_expires_and_deleting_a_session_leaves_only_its_booking(replicas, redis_server):
    def days_left():
        lifetimes = {
            key.split(b":")[1]: redis_server.client.ttl(key) for key in redis_server.client.scan_iter()
        }
        assert -1 not in lifetimes.values()
        return {
            kind: round(seconds / 86400)
            for kind, seconds in lifetimes.items()
            if kind not in (b"probe", b"rewritten")
        }

    await say(replicas[0], BOOK_A_TABLE, key="k")
    await replicas[0].get("/readyz")
    kept = 90 + 5  # from Monday morning to the end of Friday
    of_booking = {b"booking": kept, b"index": kept, b"diary": kept + 7}
    assert days_left() == {b"session": 1, b"links": kept, **of_booking}
    await replicas[1].delete("/dialog/a1")
    assert days_left() == of_booking


async def test_each_replica_s_scrape_counts_all_of_its_turns(replicas):
    async def counts():
        return [metric(await client.get("/metrics"), "turn_duration_seconds_count") for client in replicas]

    before = await counts()
    await asyncio.gather(*(say(replicas[number < 30], "hello", f"s{number}") for number in range(40)))
    assert await counts() == [before[0] + 10, before[1] + 30]


async def test_a_turn_accepted_before_sigterm_finishes_after_the_port_closes(
    start_server, redis_server, replicas
):
    server = start_server("--store", redis_server.url)
    async with httpx.AsyncClient(base_url=server.url, timeout=30) as client:
        body_may_end = asyncio.Event()

        async def slow_body():
            yield b'{"text": '
            await body_may_end.wait()
            yield b'"hello"}'

        headers = {"Content-Type": "application/json"}
        accepted = asyncio.create_task(client.post("/dialog/a1/turn", content=slow_body(), headers=headers))
        await say(client, "hello", "b2")
        server.process.terminate()
        with suppress(httpx.TransportError):
            while (await client.get("/healthz")).is_success:
                await asyncio.sleep(0.05)
        body_may_end.set()
        assert (await accepted).headers["connection"] == "close"
    assert await asyncio.to_thread(server.process.wait, 30) == 0
    assert said(await replicas[1].get("/dialog/a1")) == ["hello"]


async def test_forty_visitors_who_race_for_the_last_table_get_one_between_them(start_server, redis_server):
    keys = {f"CONCIERGE_{name.upper()}": value for name, value in KEYS.items()}
    servers = [start_server("--store", redis_server.url, env=A_MONDAY | keys) for _ in range(2)]
    async with AsyncExitStack() as stack:
        clients = [httpx.AsyncClient(base_url=server.url, timeout=60) for server in servers]
        clients = [await stack.enter_async_context(client) for client in clients]
        details = {"people": "2", "date": "2027-05-07", "time": "18:30"}
        table = {"domain": "restaurant", "name": "Jade Lantern", "details": details}
        for _ in range(39):
            (await clients[0].post("/bookings", json=table, headers=OWNER)).raise_for_status()
        visitors = [await new_visitor(clients[number % 2]) for number in range(40)]
        orders = (say(clients[n % 2], BOOK_A_TABLE, headers=visitor) for n, visitor in enumerate(visitors))
        answers = [answer.json() for answer in await asyncio.gather(*orders)]
    assert sum(bool(answer["booking"]) for answer in answers) == 1
    assert sum("no room" in answer["text"] for answer in answers) == 39
