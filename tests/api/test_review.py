"""What the owner is shown of the agent's failures, in both stores."""

import asyncio

import pytest

from service.dialogue.commands import Signal, Unheld
from service.engine import review as reviewer
from tests.api.calls import converse, metric, problem, say
from tests.api.fakes import EchoAgent
from tests.api.website import OWNER, RIVAL, new_visitor, rate, through_rasa
from training.evaluation.consent import taken_as_given

LONG = "blah " * 390


@pytest.fixture
def store_url(either_store_url):
    return either_store_url


@pytest.fixture
def agent():
    phrases = {text: [Signal.UNCLEAR] for text in ("Gibberish?!", "eh", "???", "!!!", LONG)}
    phrases["two wishes"] = [Unheld("hotel", "With a VIEW", False), Unheld("hotel", "a sauna?", True)]
    return EchoAgent.of(phrases=phrases, consent=taken_as_given)


async def review(client, headers=OWNER, **query):
    response = await client.get("/review", params=query, headers=headers)
    assert response.status_code == 200, response.text
    return response.json()


async def counts(client, **query):
    groups = (await review(client, **query))["groups"]
    return [(group["count"], group["reason"], group["subject"]) for group in groups]


def conversation(group):
    return [exchange["user"] for exchange in group["examples"][0]["conversation"]]


async def test_each_kind_of_failure_is_grouped_and_counted_alike_in_the_metrics(publish):
    client = await publish()
    ann = await new_visitor(client)
    await converse(client, "hello", "chinese", "with a view", "gibberish", "book", headers=ann)
    await converse(client, "Gibberish?!", "two wishes", "a person", "no match", "hello", headers=OWNER)
    await through_rasa(client, "gibberish")
    await rate(client, 2, headers=ann)

    assert await counts(client) == [
        (3, "not_understood", "gibberish"),
        (2, "ignored", "With a VIEW"),
        (1, "thumbs_down", "chinese"),
        (1, "no_match", "food: martian"),
        (1, "handover", "a person"),
        (1, "ignored", "a sauna?"),
    ]
    totals, scrape = (await review(client))["totals"], await client.get("/metrics")
    assert totals == {"not_understood": 3, "ignored": 2, "no_match": 1, "handover": 1, "thumbs_down": 1}
    assert totals == {reason: metric(scrape, "review_turns_total", reason=reason) for reason in totals}
    assert metric(scrape, "no_match_turns_total", domain="restaurant") == 1
    assert not any(word in scrape.text.lower() for word in ("gibberish", "martian", "sauna"))
    assert (await review(client, RIVAL))["groups"] == []


async def test_the_third_miss_running_is_also_a_handover(publish):
    client = await publish()
    await converse(client, "???", "!!!", "eh", headers=OWNER)
    assert await counts(client, reason="handover") == [(1, "handover", "eh")]
    assert len(await counts(client, reason="not_understood")) == 3


async def test_a_group_shows_the_turns_around_its_latest_in_a_few_sessions(publish):
    client = await publish()
    for session in ("b", "c", "d"):
        await say(client, "gibberish", session, headers=OWNER)
    texts = ["gibberish", *"12345678", "gibberish", *"abc"]
    await converse(client, *texts, "a person", headers=OWNER)

    found = await review(client, examples=2, limit=1)
    (group,) = found["groups"]
    assert (found["total_groups"], group["count"], group["sessions"]) == (2, 5, 4)
    examples = [(each["session"], each["visitor"], each["turn"]) for each in group["examples"]]
    assert examples == [("a1", None, 10), ("d", None, 1)]
    assert conversation(group) == texts[3:12]
    for query in ({"limit": 101}, {"examples": 11}, {"reason": "any"}):
        assert problem(await client.get("/review", params=query, headers=OWNER)) == (422, "invalid-request")


async def test_only_the_latest_incidents_are_counted_and_long_texts_are_cut(publish, monkeypatch):
    monkeypatch.setattr(reviewer, "MAX_INCIDENTS", 2)
    client = await publish()
    await converse(client, "a person", LONG, headers=OWNER)
    assert not (await review(client))["truncated"]
    await say(client, LONG, headers=OWNER)
    found = await review(client)
    (group,) = found["groups"]
    assert (found["truncated"], group["count"], group["subject"]) == (True, 2, LONG[:300])
    assert conversation(group) == ["a person", LONG, LONG]


async def test_replays_and_races_between_replicas_record_a_turn_once(publish):
    replicas = [await publish(), await publish()]
    sends = [say(client, "no match", key=f"k{i}", headers=OWNER) for i in range(5) for client in replicas]
    assert all(response.is_success for response in await asyncio.gather(*sends))
    assert await counts(replicas[0]) == [(5, "no_match", "food: martian")]
    assert sum([metric(await each.get("/metrics"), "review_turns_total") for each in replicas]) == 5


async def test_a_thumbs_down_counts_once_and_can_be_taken_back(publish):
    client = await publish()
    await converse(client, "hello", "gibberish", headers=OWNER)
    assert [(await rate(client, turn)).status_code for turn in (1, 2, 2, 3)] == [204, 204, 204, 404]
    assert metric(await client.get("/metrics"), "review_turns_total", reason="thumbs_down") == 2
    await rate(client, 2, helpful=True)
    assert await counts(client) == [(1, "thumbs_down", "hello"), (1, "not_understood", "gibberish")]
    await rate(client, 1, helpful=None)
    assert await counts(client, reason="thumbs_down") == []
    for turn, helpful in ((0, False), (2**64, False), ("1", False), (1, "no")):
        assert problem(await rate(client, turn, helpful)) == (422, "invalid-request")


@pytest.mark.parametrize("review_ttl_seconds", [None, 3600])
async def test_erasing_a_session_erases_its_incidents(publish, review_ttl_seconds):
    client = await publish(review_ttl_seconds=review_ttl_seconds)
    ann = await new_visitor(client)
    await say(client, "a person", headers=OWNER)
    await say(client, "no match", headers=ann)
    await rate(client, 1, headers=ann)
    await client.delete("/dialog/a1", headers=ann)
    await say(client, "hello", headers=ann)
    assert await counts(client) == [(1, "handover", "a person")]


async def test_incidents_that_the_operator_keeps_show_their_own_turn_and_go_with_personal_details(publish):
    client = await publish(session_ttl_seconds=1, review_ttl_seconds=3600)
    reference = (await converse(client, "gibberish", "book", headers=OWNER))["booking"]["reference"]
    await converse(client, "hello", "a person", session="b2", headers=OWNER)
    await asyncio.sleep(1.1)
    await converse(client, "another", "user", session="b2", headers=OWNER)
    assert list(map(conversation, (await review(client))["groups"])) == [["a person"], ["gibberish"]]
    assert (await client.delete(f"/bookings/{reference}/personal-details", headers=OWNER)).is_success
    assert await counts(client) == [(1, "handover", "a person")]
