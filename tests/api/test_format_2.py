"""What release 0.2.0 stored opens whole in each store, and goes on."""

import json

import pytest

from service.dialogue.commands import Ask, Change, Which
from tests.api.calls import converse, say
from tests.api.fakes import ScriptedAgent
from tests.store.record_formats import FORMAT_2_SESSIONS, OPERATOR_SESSIONS, recorded, restore

SESSIONS = [*FORMAT_2_SESSIONS, *OPERATOR_SESSIONS]


@pytest.fixture
def agent():
    phrases = {"its address": [Ask("hotel", "address")], "the second": [Change(Which(position=1))]}
    return ScriptedAgent.of(phrases=phrases)


@pytest.fixture
def old(either_store_url):
    return recorded(2)[either_store_url.partition(":")[0]]


@pytest.fixture
def store_url(either_store_url, old, request):
    return restore(old, either_store_url, request)


def holds(now, before):
    """An answer may have gained fields."""
    if isinstance(before, dict):
        return all(key in now and holds(now[key], value) for key, value in before.items())
    if isinstance(before, list):
        return len(now) == len(before) and all(map(holds, now, before))
    return now == before


def bookings_of(old, session):
    return old["sessions"][session]["bookings"]


async def test_every_session_reads_as_it_did_replays_its_answers_and_takes_a_turn(client, old):
    for name in SESSIONS:
        before = old["sessions"][name]
        assert holds((await client.get(f"/dialog/{name}")).json(), before), name
        assert (await say(client, before["turns"][0]["user"], name, "key-0")).text == old["answers"][name][0]

        assert (await converse(client, "hello", session=name))["turn"] == len(before["turns"]) + 1
        now = (await client.get(f"/dialog/{name}")).json()
        assert holds(now["turns"][:-1], before["turns"])
        assert holds(now["bookings"], before["bookings"])


async def test_every_booking_is_listed_and_every_incident_reviewed(client, old):
    listed = {each["reference"]: each for each in (await client.get("/bookings")).json()["bookings"]}
    before = {each["reference"]: each for name in SESSIONS for each in bookings_of(old, name)}
    assert listed.keys() == before.keys()
    assert holds(listed, before)
    assert holds((await client.get("/review")).json(), old["review"])


@pytest.mark.parametrize(
    ("session", "status"),
    [
        ("making", "confirmed"),
        ("changing", "confirmed"),
        ("cancelling", "cancelled"),
        ("replacing", "confirmed"),
    ],
)
async def test_a_yes_does_what_the_old_release_read_back(client, old, session, status):
    pending = old["sessions"][session]["pending"]
    booking = (await converse(client, "yes", session=session))["booking"]
    assert (booking["status"], booking["name"]) == (status, pending["name"])
    assert booking["details"] == pending["details"]


async def test_a_search_keeps_its_venue(client, old):
    answer = await converse(client, "its address", session="search")
    assert answer["entities"][0]["name"] == json.loads(old["answers"]["search"][-1])["entities"][0]["name"]


async def test_a_half_filled_booking_is_finished(client):
    details = (await converse(client, "at eight", "yes", session="half"))["booking"]["details"]
    assert (details["people"], details["day"], details["time"]) == ("4", "friday", "20:00")


async def test_a_change_that_fitted_two_bookings_goes_to_the_one_chosen(client, old):
    booking = (await converse(client, "the second", "yes", session="choosing"))["booking"]
    second = bookings_of(old, "choosing")[1]
    assert (booking["reference"], booking["details"]["people"]) == (second["reference"], "6")


async def test_the_time_that_was_offered_after_a_refusal_can_be_taken(client):
    booking = (await converse(client, "yes", "yes", session="refused"))["booking"]
    assert (booking["name"], booking["details"]["time"]) == ("forno rosso", "20:00")


@pytest.mark.parametrize("session", ["table", "room", "train", "taxi"])
async def test_a_booking_can_be_cancelled(client, old, session):
    cancelled = (await converse(client, "cancel", "yes", session=session))["booking"]
    assert holds(cancelled, bookings_of(old, session)[0] | {"status": "cancelled"})


async def test_a_request_in_flight_keeps_its_id(connect, system, old):
    await connect(**system.settings)
    await system.has_had(1)
    assert list(system.calls[0]) == old["unsettled_call"]


async def test_the_old_bookings_hold_their_places_once_however_many_replicas_start(connect, old):
    async def taken(name, day):
        (venue,) = (await client.get("/availability", params={"date": day, "name": name})).json()["venues"]
        return {slot["time"]: slot["taken"] for slot in venue["times"] if slot["taken"]}

    await connect()
    client = await connect()
    assert await taken("Jade Lantern", "2027-05-07") == {"18:30": 5, "19:00": 5}
    assert await taken("Forno Rosso", "2027-05-08") == {"19:00": 2, "19:30": 2}
    assert await taken("Milestone Inn", "2027-05-09") == {None: 1}
    await converse(client, "yes", session="changing")
    assert await taken("Jade Lantern", "2027-05-07") == {"18:30": 4, "19:00": 4, "20:00": 1, "20:30": 1}
