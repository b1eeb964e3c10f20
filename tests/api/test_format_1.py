"""What release 0.1.0 stored opens whole in each store, and goes on."""

import json

import pytest

from service.dialogue.commands import Ask
from tests.api.calls import converse, problem, say
from tests.api.fakes import ScriptedAgent
from tests.dialogue.talk import FRIDAY, SATURDAY, give
from tests.store.record_formats import FORMAT_1_SESSIONS, recorded, restore

KEPT = [name for name in FORMAT_1_SESSIONS if name != "gone"]


@pytest.fixture
def agent():
    phrases = {
        "on saturday": give("restaurant", date=SATURDAY),
        "its address": [Ask("hotel", "address")],
    }
    return ScriptedAgent.of(phrases=phrases)


@pytest.fixture
def old(either_store_url):
    return recorded(1)[either_store_url.partition(":")[0]]


@pytest.fixture
def days_old():
    return 0


@pytest.fixture
def store_url(either_store_url, old, days_old, request):
    return restore(old, either_store_url, request, seconds_left=(90 - days_old) * 24 * 60 * 60)


def booking_of(old, session):
    return old["sessions"][session]["bookings"][0]


def with_date(slots):
    dates = {"friday": FRIDAY, "saturday": SATURDAY, "monday": "2027-05-10"}
    return slots | ({"date": dates[slots["day"]]} if "day" in slots else {})


async def test_every_session_reads_as_it_did_before_and_after_a_new_turn(client, old):
    for name in KEPT:
        before = old["sessions"][name]
        now = (await client.get(f"/dialog/{name}")).json()
        assert {key: now[key] for key in before} == before
        assert now["pending"] is None

        assert (await converse(client, "hello", session=name))["turn"] == len(before["turns"]) + 1
        now = (await client.get(f"/dialog/{name}")).json()
        dated = {key: with_date(slots) for key, slots in before["state"].items()}
        assert (now["turns"][:-1], now["state"]) == (before["turns"], dated)
        assert now["bookings"] == before["bookings"]


async def test_every_booking_reads_and_is_listed_as_it_was_with_no_date(client, old):
    bookings = [b for name, each in old["sessions"].items() if name != "expired" for b in each["bookings"]]
    for booking in bookings:
        assert (await client.get(f"/bookings/{booking['reference']}")).json() == booking
    listed = (await client.get("/bookings")).json()["bookings"]
    assert listed == sorted(bookings, key=lambda booking: booking["reference"])
    assert (await client.get(f"/bookings?to={FRIDAY}")).json()["bookings"] == []
    assert problem(await client.get(f"/bookings/{bookings[0]['reference']}.ics")) == (406, "undated")


async def taken(client, name, day):
    (venue,) = (await client.get("/availability", params={"date": day, "name": name})).json()["venues"]
    return {slot["time"]: slot["taken"] for slot in venue["times"] if slot["taken"]}


@pytest.mark.parametrize(
    ("days_old", "held"), [(0, {"18:30": 2, "19:00": 2}), (2, {"18:30": 2, "19:00": 2}), (4, {})]
)
async def test_a_booking_holds_its_place_on_the_first_such_weekday_after_it_was_stored(connect, held):
    await connect()
    assert await taken(await connect(), "Jade Lantern", FRIDAY) == held


async def test_a_place_moves_with_its_booking_and_is_freed_with_it(client):
    await converse(client, "at eight", "yes", session="changing")
    await converse(client, "cancel", "yes", session="table")
    assert await taken(client, "Jade Lantern", FRIDAY) == {"20:00": 1, "20:30": 1}


async def test_a_receipt_is_replayed_on_both_routes(client, old):
    (text,), (answer,) = FORMAT_1_SESSIONS["table"], old["answers"]["table"]
    assert (await say(client, text, "table", key="key-0")).text == answer
    message = {"sender": "table", "message": text}
    replies = await client.post("/webhooks/rest/webhook", json=message, headers={"Idempotency-Key": "key-0"})
    assert replies.json() == [{"recipient_id": "table", "text": json.loads(answer)["text"]}]


@pytest.mark.parametrize("session", KEPT)
async def test_a_yes_finds_no_read_back_to_agree_to(client, old, session):
    assert (await converse(client, "yes", session=session))["booking"] is None
    assert (await client.get(f"/dialog/{session}")).json()["bookings"] == old["sessions"][session]["bookings"]


async def test_a_search_keeps_its_constraints_and_its_venue(client, old):
    answer = await converse(client, "its address", session="search")
    assert answer["entities"][0]["name"] == json.loads(old["answers"]["search"][-1])["entities"][0]["name"]
    assert {"field": "stars", "one_of": [4]} in answer["constraints"]["hotel"]


async def test_a_half_filled_booking_gets_its_date_from_a_read_back(client):
    pending = (await converse(client, "at eight", session="half"))["pending"]
    assert pending["details"] == {"people": "4", "day": "friday", "date": FRIDAY, "time": "20:00"}
    assert (await converse(client, "yes", session="half"))["booking"]["details"] == pending["details"]


async def test_an_offer_to_book_can_be_taken_up(client):
    await converse(client, "yes", session="offered")
    assert "?" in (answer := await converse(client, "at eight", session="offered"))["text"]
    assert answer["state"]["restaurant"] == {"name": "jade lantern", "time": "20:00"}


async def test_a_change_that_was_begun_is_finished_and_invents_no_date(client, old):
    before = booking_of(old, "changing")
    answer = await converse(client, "at eight", "yes", session="changing")
    assert answer["booking"] == before | {"details": before["details"] | {"time": "20:00"}}
    assert answer["entities"][0]["name"] == "jade lantern"


async def test_a_booking_takes_a_date_when_the_user_gives_one(client, old):
    moved = (await converse(client, "on saturday", "yes", session="changing"))["booking"]
    assert (moved["details"]["day"], moved["details"]["date"]) == ("saturday", SATURDAY)
    assert (await client.get("/bookings")).json()["bookings"][-1] == moved


@pytest.mark.parametrize("session", ["expired", "train", "taxi"])
async def test_a_session_s_booking_can_be_cancelled_even_if_its_record_has_expired(client, old, session):
    cancelled = (await converse(client, "cancel", "yes", session=session))["booking"]
    assert cancelled == booking_of(old, session) | {"status": "cancelled"}
    assert (await client.get(f"/bookings/{cancelled['reference']}")).json() == cancelled


@pytest.mark.parametrize("session", ["gone", "table", "train"])
async def test_a_new_session_changes_an_old_booking_by_its_reference(client, old, session):
    before = booking_of(old, session)
    changed = (await converse(client, f"change {before['reference']}", "yes", session="new"))["booking"]
    assert changed == before | {"details": before["details"] | {"people": "3"}}
    if session in KEPT:  # whose own copy is now out of date
        assert (await client.get(f"/dialog/{session}")).json()["bookings"] == [changed]
        assert (await converse(client, "cancel", session=session))["pending"]["details"] == changed["details"]


async def test_an_old_taxi_s_made_up_car_does_not_reach_a_booking_system(connect, system, old):
    client = await connect(**system.settings)
    cancelled = (await converse(client, "cancel", "yes", session="taxi"))["booking"]
    assert cancelled["reference"] == booking_of(old, "taxi")["reference"]
    for booking in (cancelled, system.calls[0][1]["data"]):
        assert booking["details"].keys() == {"departure", "destination", "leaveat"}
