"""Places are counted exactly, over replicas and owners, in each store."""

import asyncio
import random
from collections import Counter

import pytest

from service.dialogue.commands import Change
from service.engine.live import LiveAgent
from tests.api.calls import bearer, converse, problem
from tests.api.fakes import ScriptedAgent
from tests.booking.towns import small_town
from tests.dialogue.talk import FRIDAY, SATURDAY, give, table
from tests.dialogue.test_availability import service

TIMES = ("18:00", "18:45", "19:30", "20:15")
PHRASES = {
    "fig": table("Fig", people="4", time="19:00"),
    "fig for one": table("Fig", people="1", time="19:00"),
    "haircut": service(),
    "later": [Change(), *give("restaurant", time="20:30")],
    "one more": [Change(), *give("restaurant", people="2")],
    **{f"olive {time} {n}": table("Olive", people=n, time=time) for time in TIMES for n in "123"},
    **{f"to {time}": [Change(), *give("restaurant", time=time)] for time in TIMES},
}


@pytest.fixture
def agent():
    return ScriptedAgent.of(small_town(), PHRASES)


@pytest.fixture
def store_url(either_store_url):
    return either_store_url


async def taken(client, name="Fig", date=FRIDAY, **options):
    (venue,) = (await client.get("/availability", params={"date": date, "name": name}, **options)).json()[
        "venues"
    ]
    return {slot["time"]: slot["taken"] for slot in venue["times"] if slot["taken"]}


def add(client, name="Fig", domain="restaurant", key=None, force=False, **details):
    details = (
        {"date": FRIDAY, "time": "19:00"} | ({"people": "4"} if domain == "restaurant" else {}) | details
    )
    body = {"domain": domain, "name": name, "details": details, "force": force}
    return client.post("/bookings", json=body, headers={"Idempotency-Key": key} if key else {})


@pytest.mark.parametrize(("phrase", "places"), [("fig", 1), ("fig for one", 4), ("haircut", 2)])
async def test_forty_who_race_on_two_replicas_get_just_the_places_that_there_are(connect, phrase, places):
    replicas = [await connect(), await connect()]
    answers = await asyncio.gather(*(converse(replicas[n % 2], phrase, session=f"v{n}") for n in range(40)))
    assert sum(bool(each["booking"]) for each in answers) == places
    assert all("instead?" in each["text"] for each in answers if not each["booking"])
    assert len((await replicas[0].get("/bookings")).json()["bookings"]) == places


async def test_random_bookings_changes_and_cancellations_leave_the_count_exact(connect):
    replicas, rng = [await connect(), await connect()], random.Random(0)

    async def guest(name):
        for _ in range(3):
            orders = [
                f"olive {rng.choice(TIMES)} {rng.choice('123')}",
                rng.choice([f"to {rng.choice(TIMES)}", "cancel"]),
            ]
            await converse(rng.choice(replicas), *orders, "yes", session=name)

    await asyncio.gather(*(guest(f"g{n}") for n in range(12)))
    standing = (await replicas[0].get("/bookings?status=confirmed")).json()["bookings"]
    seated = Counter()
    for details in (each["details"] for each in standing):
        start = TIMES.index(details["time"])
        seated.update(dict.fromkeys(TIMES[start : start + 2], int(details["people"])))
    assert 0 < max(seated.values()) <= 6
    counted = await taken(replicas[1], "Olive")
    assert {time: counted[time] for time in ("18:00", "19:30") if time in counted} == {
        time: seated[time] for time in ("18:00", "19:30") if seated[time]
    }
    for each in standing:
        await replicas[0].post(f"/bookings/{each['reference']}/cancel")
    assert await taken(replicas[1], "Olive") == {}


async def test_owners_share_the_places(connect):
    client = await connect(api_keys="acme:first-secret-key,rival:second-secret-key")
    assert (await converse(client, "fig", headers=bearer("first-secret-key")))["booking"]
    assert not (await converse(client, "fig", headers=bearer("second-secret-key")))["booking"]


async def test_a_request_holds_its_place_until_it_is_refused(connect, system):
    client = await connect(**system.settings)
    system.answers(409)
    await converse(client, "fig", session="refused")
    assert await taken(client) == {}
    system.answers(503)
    assert (await converse(client, "fig for one"))["booking"]["status"] == "requested"
    assert not (await converse(client, "fig", session="b2"))["booking"]
    await converse(client, "one more", "yes", "later", "yes")
    assert await taken(client) == {"19:00": 2, "19:30": 2, "20:00": 2, "20:30": 2, "21:00": 2, "21:30": 2}


async def test_the_owner_adds_a_booking_once_and_moves_it(client):
    made = (await add(client, "fig", key="k")).json()
    assert (made["name"], made["status"]) == ("Fig", "confirmed")
    assert (await add(client, "fig", key="k")).json() == made
    assert problem(await add(client, "fig", key="k", date=SATURDAY)) == (422, "key-reused")
    assert problem(await add(client, people="1")) == (409, "no-place")
    assert await taken(client) == {"19:00": 4, "19:30": 4, "20:00": 4}

    path = f"/bookings/{made['reference']}/change"
    assert problem(await client.post(path, json={"details": {"time": "21:00"}})) == (409, "no-place")
    moved = (await client.post(path, json={"details": {"date": SATURDAY}})).json()
    assert (moved["details"]["day"], await taken(client)) == ("saturday", {})
    assert (await add(client, date=SATURDAY, force=True)).status_code == 200
    assert (await taken(client, date=SATURDAY))["19:00"] == 8


async def test_the_owner_changes_and_removes_a_note(client):
    path = f"/bookings/{(await add(client)).json()['reference']}/change"
    for note in ("Nut allergy", ""):
        assert (await client.post(path, json={"details": {"note": note}})).json()["details"].get(
            "note", ""
        ) == note


async def edited(connect, **replacements):
    return await connect(live=LiveAgent(ScriptedAgent.of(small_town(**replacements), PHRASES)))


async def test_a_venue_whose_row_has_another_key_is_not_overbooked_by_a_change(client, connect):
    reference = (await converse(client, "fig for one"))["booking"]["reference"]
    await add(client, time="20:30")
    client = await edited(connect, **{"name,food": "name,address"})
    assert "has no room" in (await converse(client, "later"))["text"]
    moved = await client.post(f"/bookings/{reference}/change", json={"details": {"time": "20:30"}})
    assert problem(moved) == (409, "no-place")


async def test_a_booking_with_someone_who_has_been_renamed_still_needs_someone(client, connect):
    await add(client, "Haircut", "service", time="09:00")
    client = await edited(connect, **{"Jo,": "Joanna,"})
    assert problem(await add(client, "Haircut", "service", time="09:00")) == (409, "no-place")
    assert (await add(client, "Haircut", "service", time="09:45")).status_code == 200


async def test_a_venue_that_is_renamed_as_the_manual_says_keeps_its_bookings(client, connect):
    await add(client)
    renaming = 'fields.name = { spellings = { Fig = "Fig & Vine" }, aliases = { Fig = ["Fig & Vine"] } }'
    table = "[domains.restaurant.availability]"
    client = await edited(connect, **{table: f"[domains.restaurant]\n{renaming}\n{table}"})
    assert "Fig & Vine has no room" in (await converse(client, "fig"))["text"]


async def test_the_owner_s_booking_goes_to_the_booking_system(connect, system):
    client = await connect(**system.settings)
    made = (await add(client)).json()
    await client.post(f"/bookings/{made['reference']}/change", json={"details": {"people": "2"}})
    assert (made["status"], system.types) == ("confirmed", ["booking.make", "booking.change"])


@pytest.mark.parametrize(
    "wrong",
    [
        {"name": "Nowhere"},
        {"domain": "stylist", "name": "Jo"},
        {"date": "2020-01-01"},
        {"time": "7pm"},
        {"people": "0"},
        {"people": ""},
        {"colour": "red"},
        {"domain": "service", "name": "Haircut", "stylist": "Nobody"},
    ],
)
async def test_an_impossible_booking_is_refused(client, wrong):
    assert problem(await add(client, **wrong)) == (422, "invalid-request")


async def test_a_closed_time_takes_no_booking_until_it_is_opened(client):
    assert (await client.post("/closures", json={"date": FRIDAY})).status_code == 204
    assert "isn't taking bookings" in (await converse(client, "fig"))["text"]
    await client.delete("/closures", params={"date": FRIDAY, "from": "18:00", "to": "20:00"})
    (venue,) = (await client.get(f"/availability?date={FRIDAY}&name=fig")).json()["venues"]
    assert [(each["from"], each["to"]) for each in venue["closures"]] == [
        ("00:00", "18:00"),
        ("20:00", "24:00"),
    ]
    assert [slot["time"] for slot in venue["times"] if slot["free"]] == ["18:00", "18:30"]
    assert problem(await add(client)) == (409, "no-place")
    await client.delete("/closures", params={"date": FRIDAY})
    assert (await converse(client, "fig", session="b2"))["booking"]


async def test_one_of_the_staff_has_a_day_off(client):
    await client.post("/closures", json={"date": FRIDAY, "name": "jo"})
    made = (await add(client, "Haircut", "service", time="10:00")).json()
    assert (made["details"]["stylist"], await taken(client, "Sam")) == ("Sam", {"10:00": 1, "10:30": 1})
    assert not (await converse(client, "haircut"))["booking"]
    venues = (await client.get(f"/availability?date={FRIDAY}")).json()["venues"]
    assert {each["name"] for each in venues[:3]} == {"Haircut", "Jo", "Sam"}


async def test_the_owner_sells_and_sees_an_event_s_places(client):
    made = (await add(client, "Quiz", "event", time="15:00", people="3")).json()
    assert (made["details"]["date"], made["details"]["time"]) == (FRIDAY, "15:00")
    assert problem(await add(client, "Quiz", "event", time="15:00", people="1")) == (409, "no-place")
    assert problem(await add(client, "Quiz", "event", date=SATURDAY, people="1")) == (422, "invalid-request")
    venues = (await client.get(f"/availability?date={FRIDAY}&domain=event")).json()["venues"]
    assert [venue["times"][0]["taken"] for venue in venues] == [0, 3]
    assert (await client.get(f"/availability?date={SATURDAY}&domain=event")).json()["venues"] == []
