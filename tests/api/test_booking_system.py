"""Bookings that go to the operator's system, on each store."""

import asyncio
import json
import time
from email.utils import formatdate

import httpx
import pytest
from msgspec.structs import replace

from service.booking import webhook
from service.dialogue.commands import Change
from service.engine import outbox
from service.errors import ConciergeError
from service.settings import load_settings
from service.store import open_store, protocol, redis, redis_layout, sqlite_bookings
from tests.api.calls import converse, metric, said, say
from tests.api.fakes import ScriptedAgent
from tests.dialogue.talk import FRIDAY, give
from tests.processes import BOOKING_SECRET
from tests.store.commits import AN_HOUR

DETAILS = {"people": "2", "day": "friday", "date": FRIDAY, "time": "18:30"}


@pytest.fixture
def agent():
    phrases = {
        "at seven": give("restaurant", time="19:00"),
        "a later taxi": [Change(), *give("taxi", leaveat="22:00")],
    }
    return ScriptedAgent.of(phrases=phrases)


@pytest.fixture
def store_url(either_store_url):
    return either_store_url


@pytest.fixture
async def client(system, connect):
    return await connect(**system.settings)


@pytest.fixture
def _quick_retries(monkeypatch):
    monkeypatch.setattr(outbox, "_LOOK_SECONDS", 0.02)
    for module in (protocol, sqlite_bookings, redis, redis_layout):
        monkeypatch.setattr(module, "FIRST_WAIT_SECONDS", 0.1)


async def settled(client, reference):
    async with asyncio.timeout(20):
        while (booking := (await client.get(f"/bookings/{reference}")).json())["status"] == "requested":
            await asyncio.sleep(0.02)
    return booking


async def test_each_agreed_action_is_one_signed_call_and_the_reply_is_the_stored_one(client, system):
    system.answers(200, {"details": {"table": 12}})
    first = await say(client, "book", key="k")
    made = first.json()["booking"]
    assert (made["status"], made["details"]) == ("confirmed", DETAILS | {"table": "12"})
    assert system.calls[0][1] == {
        "type": "booking.make",
        "data": made | {"details": DETAILS, "status": "requested"},
    }
    assert (await say(client, "book", key="k")).content == first.content
    assert [line["text"] for line in (await client.get("/dialog/a1")).json()["turns"]] == [
        first.json()["text"]
    ]

    assert (await converse(client, "change"))["booking"] is None
    system.answers(200, {"details": {"table": 7}})
    changed = (await converse(client, "yes"))["booking"]
    assert changed["details"] == DETAILS | {"people": "3", "table": "7"}
    assert (await converse(client, "cancel", "yes"))["booking"]["status"] == "cancelled"
    assert system.types == ["booking.make", "booking.change", "booking.cancel"]
    assert len(system.calls) == 3

    scrape = await client.get("/metrics")
    assert metric(scrape, "booking_calls_total", result="accepted") == metric(scrape, "bookings_total") == 3


async def test_a_request_after_a_restore_has_an_id_of_its_own(client, system, store_url):
    reference = (await converse(client, "book"))["booking"]["reference"]
    store = await open_store(store_url, AN_HOUR)
    backup = await store.booking("", reference)
    await converse(client, "change", "yes")
    assert await store.write(replace(backup, base=(await store.booking("", reference)).base))
    await store.close()
    await converse(client, "cancel", "yes")
    assert system.types == ["booking.make", "booking.change", "booking.cancel"]


@pytest.mark.usefixtures("_quick_retries")
@pytest.mark.parametrize(
    ("header", "least_seconds"),
    [(lambda: "1", 1), (lambda: formatdate(time.time() + 2, usegmt=True), 0.9), (lambda: "soon", 0)],
)
async def test_a_retry_waits_as_long_as_the_system_asks(client, system, header, least_seconds):
    started = time.monotonic()
    system.answers(429, headers=f"Retry-After: {header()}\r\n")
    await converse(client, "book")
    await system.has_had(2)
    assert time.monotonic() - started >= least_seconds


@pytest.mark.parametrize("order", [1, -1])
async def test_either_of_two_secrets_verifies_a_call(connect, system, order):
    secrets = ",".join([BOOKING_SECRET, "whsec_" + "b3RoZXIh" * 4][::order])
    client = await connect(**system.settings | {"booking_secret": secrets})
    assert (await converse(client, "book"))["booking"]["status"] == "confirmed"


@pytest.mark.parametrize("secret", ["whsec_AAAA", "whsec_" + "A" * 31, f"{BOOKING_SECRET},whsec_AAAA"])
def test_a_short_secret_is_refused(secret):
    with pytest.raises(ConciergeError, match="24 to 64 bytes"):
        load_settings(booking_url="http://127.0.0.1/", booking_secret=secret)


async def test_a_refusal_s_alternative_can_be_taken(client, system):
    system.answers(409, {"alternatives": [{"time": "20:00"}]})
    refused = await converse(client, "book")
    assert (refused["booking"]["status"], refused["pending"]) == ("refused", None)
    assert refused["booking"]["reference"] not in refused["text"]
    assert "20:00" in refused["text"]

    system.answers(204)
    assert (await converse(client, "yes"))["pending"]["details"] == DETAILS | {"time": "20:00"}
    assert (await converse(client, "yes"))["booking"]["status"] == "confirmed"
    scrape = await client.get("/metrics")
    assert metric(scrape, "booking_calls_total", result="refused") == metric(scrape, "bookings_total") == 1


@pytest.mark.parametrize("order", ["change", "cancel"])
async def test_a_refused_order_leaves_the_booking_as_it_was(client, system, order):
    made = (await converse(client, "book"))["booking"]
    system.answers(409)
    booking = (await converse(client, order, "yes"))["booking"]
    assert (booking.pop("refused")["action"], booking) == (order, made)


async def test_a_taxi_s_car_is_the_operator_s_or_none(client, system):
    assert "car" not in (await converse(client, "book a taxi"))["booking"]["details"]
    system.answers(200, {"details": {"car": "Blue <b>[name]</b> {0}", "leaveat": "03:00"}})
    answer = await converse(client, "book a taxi", session="b2")
    details = answer["booking"]["details"]
    assert (details["car"], details["leaveat"], "phone" in details) == (
        "Blue <b>[name]</b> {0}",
        "21:00",
        False,
    )
    assert details["car"] in answer["text"]


@pytest.mark.parametrize("is_cancelled", [False, True])
async def test_a_car_that_was_made_up_is_neither_sent_nor_shown(client, connect, system, is_cancelled):
    made = (await converse(await connect(), "book a taxi"))["booking"]
    path = f"/bookings/{made['reference']}"
    answers = [await client.get(each) for each in (path, f"{path}.ics", "/bookings", "/dialog/a1")]
    shown = [
        *(each.text for each in answers[:3]),
        answers[3].json()["bookings"],
        await converse(client, "show"),
    ]
    if is_cancelled:
        shown.append((await client.post(f"{path}/cancel")).text)
    else:
        system.answers(200, {"details": {"car": "Tuk-tuk"}})
        shown += [await converse(client, text) for text in ("a later taxi", "yes")]
        assert (await client.get(path)).json()["details"]["car"] == "Tuk-tuk"
    assert len(system.calls) == 1
    for key in ("car", "phone"):
        assert made["details"][key] not in str([shown, system.calls]).lower()


@pytest.mark.parametrize("failure", ["error", "redirect", "page", "huge", "silence"])
async def test_anything_else_leaves_it_requested(client, system, failure, monkeypatch):
    answers = {
        "error": (500,),
        "redirect": (307, b"", f"Location: {system.url}/elsewhere\r\n"),
        "page": (200, b"<html>Please sign in</html>"),
        "huge": (200, b"{}" + b" " * webhook.MAX_ANSWER_BYTES),
    }
    if failure == "silence":
        monkeypatch.setattr(webhook, "CALL_SECONDS", 0.3)
        system.may_answer.clear()
    else:
        system.answers(*answers[failure])
    first = await say(client, "book", key="k")
    booking = first.json()["booking"]
    assert (booking["status"], len(system.calls)) == ("requested", 1)
    assert [request["action"] for request in booking["unsettled"]["requests"]] == ["make"]
    assert (await client.get("/bookings?status=requested")).json()["bookings"] == [booking]
    started = time.monotonic()
    assert (await say(client, "book", key="k")).content == first.content
    assert time.monotonic() - started < 2


@pytest.mark.usefixtures("_quick_retries")
@pytest.mark.parametrize(("status", "outcome"), [(200, "confirmed"), (409, "refused")])
async def test_it_is_retried_under_one_id_and_the_next_turn_tells_once(client, system, status, outcome):
    system.answers(503)
    reference = (await converse(client, "book"))["booking"]["reference"]
    await system.has_had(3)
    assert metric(await client.get("/metrics"), "unsettled_bookings") == 1
    assert metric(await client.get("/metrics"), "oldest_unsettled_seconds") > 0.1
    assert (await converse(client, "hello"))["booking"] is None

    system.answers(status)
    booking = await settled(client, reference)
    assert booking["status"] == outcome
    assert all(call == system.calls[0] for call in system.calls)
    assert (await converse(client, "hello"))["booking"] == booking
    assert (await converse(client, "hello"))["booking"] is None


@pytest.mark.usefixtures("_quick_retries")
@pytest.mark.parametrize("order", ["move", "cancel"])
async def test_a_late_refusal_is_told_though_an_order_waited_behind_it(client, system, order):
    system.answers(500)
    reference = (await converse(client, "book", order, "yes"))["booking"]["reference"]
    system.answers(409, {"alternatives": [{"time": "21:00"}]})
    refused = await settled(client, reference)
    told = await converse(client, "hello")
    assert (told["bookings"], "21:00" in told["text"]) == ([refused], order == "move")
    after = await converse(client, "yes")
    assert after["bookings"] == []
    assert (after["pending"] and after["pending"]["details"]["time"]) == (
        "21:00" if order == "move" else None
    )


@pytest.mark.usefixtures("_quick_retries")
async def test_a_late_outcome_that_was_overtaken_is_in_the_turn_s_bookings(client, system):
    system.answers(500)
    reference = (await converse(client, "book"))["booking"]["reference"]
    await client.post(f"/bookings/{reference}/cancel")
    system.answers(200)
    cancelled = await settled(client, reference)
    assert (await converse(client, "hello"))["bookings"] == [cancelled]


@pytest.mark.usefixtures("_quick_retries")
async def test_a_booking_s_actions_arrive_in_order_from_any_replica(client, connect, system):
    other = await connect(**system.settings)
    system.answers(503)
    reference = (await converse(client, "book"))["booking"]["reference"]
    await converse(other, "change", "yes")
    await other.post(f"/bookings/{reference}/cancel")
    assert system.types == ["booking.make"]

    system.answers(200)
    booking = await settled(other, reference)
    assert (booking["status"], booking["details"]["people"]) == ("cancelled", "3")
    assert system.types == ["booking.make", "booking.change", "booking.cancel"]


async def test_a_slow_call_delays_nobody_but_a_retry_of_its_own_request(client, connect, system):
    other = await connect(**system.settings)
    system.may_answer.clear()
    first = asyncio.create_task(say(client, "book", key="k"))
    await system.has_had(1)
    twin = asyncio.create_task(say(other, "book", key="k"))
    assert (await converse(client, "hello", "chinese", session="b2"))["turn"] == 2
    assert not first.done()
    assert not twin.done()

    system.may_answer.set()
    assert (await first).content == (await twin).content
    assert (first.result().json()["booking"]["status"], len(system.calls)) == ("confirmed", 1)


async def test_a_session_that_has_moved_on_keeps_its_reply_and_hears_next(client, system):
    system.may_answer.clear()
    first = asyncio.create_task(converse(client, "book"))
    await system.has_had(1)
    await converse(client, "chinese")
    system.may_answer.set()
    assert (await first)["booking"]["status"] == "requested"
    transcript = await client.get("/dialog/a1")
    assert said(transcript) == ["book", "chinese"]
    assert transcript.json()["turns"][0]["text"] == first.result()["text"]
    assert (await converse(client, "hello"))["booking"]["status"] == "confirmed"


async def test_a_turn_that_is_computed_twice_calls_once(client, connect, system):
    other = await connect(**system.settings)
    await converse(client, "book", "change")
    await asyncio.gather(say(client, "yes"), say(other, "yes"), say(other, "yes"))
    assert len(system.calls) == 2


async def test_twenty_visitors_who_race_for_the_last_table_get_one_booking(connect, start_example_system):
    example = start_example_system(capacity=2)
    replicas = [await connect(**example.settings) for _ in range(2)]
    await converse(replicas[0], "book", session="early")
    answers = await asyncio.gather(*(converse(replicas[n % 2], "book", session=f"v{n}") for n in range(20)))
    statuses = [(await settled(replicas[0], answer["booking"]["reference"]))["status"] for answer in answers]
    assert sorted(statuses) == ["confirmed"] + ["refused"] * 19
    assert example.query("SELECT count(*) FROM bookings") == [(2,)]

    loser = answers[statuses.index("refused")]["session"]
    moved = await converse(replicas[1], "at seven", "yes", session=loser)
    assert (moved["booking"]["status"], moved["booking"]["details"]["time"]) == ("confirmed", "19:00")
    unsigned = {"type": "booking.cancel", "data": moved["booking"]}
    assert httpx.post(example.settings["booking_url"], content=json.dumps(unsigned)).status_code == 401
