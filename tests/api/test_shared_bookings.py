"""Bookings as records of their own, through two replicas on each store."""

import asyncio

import pytest

from tests.api.calls import bearer, converse, say
from tests.api.fakes import ScriptedAgent


@pytest.fixture
def agent():
    return ScriptedAgent.of()


@pytest.fixture
def store_url(either_store_url):
    return either_store_url


async def book(client, **options):
    return (await converse(client, "book", **options))["booking"]["reference"]


async def knows(client, reference, session, **options):
    return bool((await converse(client, f"cancel {reference}", session=session, **options))["pending"])


async def test_a_change_is_pending_until_the_yes(client):
    made = (await converse(client, "book"))["booking"]
    asked = await converse(client, "change")
    details = made["details"] | {"people": "3"}
    assert (asked["booking"], asked["bookings"]) == (None, [])
    assert asked["pending"] == {
        "action": "change",
        "domain": "restaurant",
        "name": "jade lantern",
        "details": details,
        "reference": made["reference"],
    }
    assert (await client.get("/dialog/a1")).json()["pending"] == asked["pending"]
    agreed = await converse(client, "yes")
    assert (agreed["pending"], agreed["booking"]) == (None, made | {"details": details})


async def test_two_sessions_that_change_one_booking_lose_no_update_and_both_show_it(connect):
    one, two = await connect(), await connect()
    reference = await book(one)
    await converse(one, "change")
    await converse(two, f"move {reference.lower()}", session="b2")
    answers = await asyncio.gather(say(one, "yes"), say(two, "yes", "b2"))
    (loser,) = (answer.json() for answer in answers if answer.json()["pending"])
    assert loser["booking"] is None

    booking = (await converse(one, "yes", session=loser["session"]))["booking"]
    assert (booking["details"]["people"], booking["details"]["time"]) == ("3", "20:00")
    for session in ("a1", "b2"):
        assert (await two.get(f"/dialog/{session}")).json()["bookings"] == [booking]


async def test_a_reference_works_after_its_session_has_gone_and_only_for_its_owner(connect):
    client = await connect(api_keys="acme:ours,rival:theirs")
    reference = await book(client, headers=bearer("ours"))
    await client.delete("/dialog/a1", headers=bearer("ours"))
    assert not await knows(client, reference, "b2", headers=bearer("theirs"))
    assert await knows(client, reference, "b2", headers=bearer("ours"))
    cancelled = await converse(client, "yes", session="b2", headers=bearer("ours"))
    assert cancelled["booking"]["status"] == "cancelled"


async def test_wrong_guesses_are_limited_across_sessions_and_replicas(connect):
    one, two = [await connect(api_keys="acme:ours,rival:theirs", max_guesses=2) for _ in range(2)]
    ours, theirs = {"headers": bearer("ours")}, {"headers": bearer("theirs")}
    reference, rival_s = await book(one, **ours), await book(one, **theirs)
    await converse(one, "hello Studio54", "hello Studio55", session="not-a-guess", **ours)
    assert not await knows(one, "WRONG222", "s1", **ours)
    assert await knows(two, reference, "s2", **ours)
    assert not await knows(two, "WRONG333", "s3", **ours)

    right, wrong = [
        await converse(one, f"show {each}", session=each, **ours) for each in (reference, "WRONG444")
    ]
    assert right["text"] == wrong["text"]
    assert await knows(one, reference, "a1", **ours)  # a session keeps its own
    assert await knows(one, rival_s, "s4", **theirs)
