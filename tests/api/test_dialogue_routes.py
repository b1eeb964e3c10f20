import asyncio
import threading
from unittest.mock import ANY

import pytest

from service.api.bodies import MAX_BODY_BYTES
from service.contract import diary_schemas, schemas
from tests.api.calls import metric, problem, said, say

JSON = {"Content-Type": "application/json"}
DETAILS = {"people": "2", "day": "friday", "date": "2027-05-07", "time": "18:30"}
ASKED = {
    "state": {"restaurant": {"name": "jade lantern", **DETAILS}},
    "constraints": {"restaurant": [{"field": "name", "one_of": ["jade lantern"]}]},
}


async def test_a_turn_has_the_contract_s_fields(client, agent):
    answer = (await say(client, "book")).json()
    booking = {
        "reference": answer["booking"]["reference"],
        "domain": "restaurant",
        "name": "jade lantern",
        "details": DETAILS,
        "status": "confirmed",
    }
    assert answer == {
        "session": "a1",
        "turn": 1,
        "model": "echo",
        "source": "model",
        "text": "You said book",
        "template": "you said [name]",
        "domain": "restaurant",
        **ASKED,
        "matches": 1,
        "entities": [agent.town.row("restaurant/jade lantern/1").record],
        "cards": [ANY],
        "booking": booking,
        "bookings": [booking],
        "stated": [],
        "pending": None,
        "pending_actions": [],
        "understood": True,
        "ignored": [],
        "suggestions": [],
        "handover": False,
    }


async def test_a_turn_says_what_it_could_not_do(client):
    assert (await say(client, "gibberish")).json()["understood"] is False
    assert (await say(client, "with a view")).json()["ignored"] == ["with a view"]
    assert (await say(client, "a person")).json()["handover"] is True


async def test_a_journey_s_day_has_its_date(client):
    journey = (await say(client, "find a train")).json()["state"]["train"]
    assert (journey["day"], journey["date"]) == ("friday", "2027-05-07")


async def test_a_session_is_read_and_deleted_and_its_booking_outlives_it(client):
    await say(client, "hello")
    booking = (await say(client, "book")).json()["booking"]
    assert (await client.get("/dialog/a1")).json() == {
        "session": "a1",
        "turns": [
            {"turn": 1, "user": "hello", "text": "You said hello"},
            {"turn": 2, "user": "book", "text": "You said book"},
        ],
        **ASKED,
        "pending": None,
        "pending_actions": [],
        "bookings": [booking],
    }
    deleted = await client.delete("/dialog/a1")
    assert (deleted.status_code, deleted.headers.get("content-type")) == (204, None)
    assert problem(await client.get("/dialog/a1")) == (404, "not-found")
    assert (await client.get(f"/bookings/{booking['reference'].lower()}")).json() == booking
    assert (await say(client, "hello")).json()["turn"] == 1


async def test_a_booking_is_read_as_last_changed(client):
    address = f"/bookings/{(await say(client, 'book')).json()['booking']['reference']}"
    await say(client, "change")
    assert (await client.get(address)).json()["details"] == DETAILS | {"people": "3"}
    await say(client, "cancel")
    assert (await client.get(address)).json()["status"] == "cancelled"
    assert problem(await client.get("/bookings/NOSUCH12")) == (404, "not-found")


async def test_a_reference_that_is_taken_is_drawn_again(client, monkeypatch):
    characters = iter("TAKEN123TAKEN123FREE1234")
    monkeypatch.setattr("secrets.choice", lambda alphabet: next(characters))
    answers = [await say(client, "book", session) for session in ("a1", "b2")]
    assert [answer.json()["booking"]["reference"] for answer in answers] == ["TAKEN123", "FREE1234"]


async def test_the_model_is_the_request_s_or_else_the_server_s(connect):
    client = await connect(model="other")
    assert (await say(client, "hi", model="echo")).json()["model"] == "echo"
    assert (await say(client, "hi")).json()["model"] == "other"
    assert (await client.get("/models")).json()["default"] == "other"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "Invalid JSON"),
        (b'{"text": "hi"', 400, "Invalid JSON"),
        (b'{"text": "\xff"}', 400, "Invalid JSON"),
        (b'{"text": "\\ud800"}', 400, "Invalid JSON"),
        (b'{"text": "hi", "x": ' + b"[" * 20_000, 400, "Invalid JSON"),
        (b'["hi"]', 422, "The body must be a JSON object."),
        (b"{}", 422, "The text is missing."),
        (b'{"text": 7}', 422, "The text must be a string."),
        (b'{"text": ""}', 422, "The text is empty."),
        (b'{"text": " \\n\\u200b\\u0000"}', 422, "The text is empty."),
        (b'{"text": "' + b"a" * 2001 + b'"}', 422, "The text is longer than 2000 characters."),
        (b'{"text": "hi", "model": "gpt"}', 422, "Unknown model 'gpt'. The models are: echo, other."),
        (b'{"text": "hi", "model": ""}', 422, "Unknown model"),
        (b" " * (MAX_BODY_BYTES + 1), 413, "65,536 bytes"),
    ],
    ids=lambda value: repr(value)[:32],
)
async def test_a_bad_body_is_refused_with_its_cause_and_nothing_is_stored(client, body, status, cause):
    response = await client.post("/dialog/a1/turn", content=body, headers=JSON)
    assert problem(response)[0] == status
    assert cause in response.json()["detail"]
    assert (await client.get("/dialog/a1")).status_code == 404


async def test_the_longest_message_fits_however_it_is_escaped(client):
    body = b'{"text": "' + b"\\ud840\\udc00" * 2000 + b'"}'
    assert (await client.post("/dialog/a1/turn", content=body, headers=JSON)).status_code == 200
    assert said(await client.get("/dialog/a1")) == ["\U00020000" * 2000]


async def test_an_endless_body_is_cut_off(client):
    async def endless():
        while True:
            yield b" " * 1024

    assert problem(await client.post("/dialog/a1/turn", content=endless(), headers=JSON))[0] == 413


async def test_a_post_that_any_web_page_could_send_is_refused(client):
    response = await client.post(
        "/dialog/a1/turn", content='{"text": "hi"}', headers={"Content-Type": "text/plain"}
    )
    assert problem(response) == (415, "unsupported-media-type")


@pytest.mark.parametrize("session", ["a" * 129, "a%20b", "a%0A", "caf%C3%A9", "a*", "%7Ba%7D"])
async def test_a_bad_session_id_is_refused_on_every_route(client, session):
    address = f"/dialog/{session}"
    for response in (
        await say(client, "hi", session),
        await client.get(address),
        await client.delete(address),
    ):
        assert problem(response) == (422, "invalid-request")


@pytest.mark.parametrize("session", ["a" * 128, "Az09._:@+-"])
async def test_any_good_session_id_works(client, session):
    assert (await say(client, "hi", session)).json()["session"] == session


async def test_the_router_s_own_errors_are_problems_too(client):
    assert problem(await client.get("/nowhere")) == (404, "not-found")
    response = await client.put("/dialog/a1")
    assert problem(response) == (405, "method-not-allowed")
    assert response.headers["allow"] == "DELETE, GET"


async def test_a_repeated_key_replays_the_first_answer_even_while_it_is_in_flight(client):
    first, twin = await asyncio.gather(say(client, "book", key="k"), say(client, "book", key="k"))
    await say(client, "later")
    respaced = await client.post(
        "/dialog/a1/turn",
        content='{ "model": null, "text": "book" }',
        headers={**JSON, "Idempotency-Key": "k"},
    )
    assert first.content == twin.content == respaced.content
    assert [answer.headers.get("idempotent-replayed") for answer in (first, twin)] == [None, "true"]
    assert said(await client.get("/dialog/a1")) == ["book", "later"]


async def test_a_key_belongs_to_one_request_of_one_session(client):
    await say(client, "hello", key="k")
    assert problem(await say(client, "goodbye", key="k")) == (422, "key-reused")
    assert problem(await say(client, "hello", key="k", model="other")) == (422, "key-reused")
    assert problem(await say(client, "hello", key="k" * 256)) == (422, "invalid-request")
    assert (await say(client, "goodbye", "b2", key="k")).status_code == 200


async def test_a_full_session_refuses_new_turns_and_still_replays(connect):
    client = await connect(max_turns=2)
    await say(client, "one")
    await say(client, "two", key="k")
    assert problem(await say(client, "three")) == (409, "session-full")
    assert (await say(client, "two", key="k")).json()["turn"] == 2


@pytest.mark.parametrize("poison", ["break this turn", "break the schema"])
async def test_one_bad_turn_fails_alone_and_changes_nothing(client, agent, poison):
    texts = ["before", poison, "after"]
    answers = await asyncio.gather(*(say(client, text, f"s{place}") for place, text in enumerate(texts)))
    assert agent.batches[0] == texts
    assert [answer.status_code for answer in answers] == [200, 500, 200]
    assert problem(answers[1]) == (500, "internal-error")
    assert (await client.get("/dialog/s1")).status_code == 404


async def test_probes_and_refusals_do_not_wait_for_a_running_batch(connect, agent, monkeypatch):
    running, may_finish, respond = threading.Event(), threading.Event(), agent.respond

    def respond_slowly(messages):
        running.set()
        assert may_finish.wait(10)
        return respond(messages)

    monkeypatch.setattr(type(agent), "respond", staticmethod(respond_slowly))
    client = await connect(max_queue=8)
    accepted = asyncio.gather(*(say(client, "hi", f"s{place}") for place in range(8)))
    await asyncio.to_thread(running.wait)

    refused = await say(client, "hi", "late")
    assert problem(refused) == (503, "overloaded")
    assert refused.headers["retry-after"] == "1"
    assert (await client.get("/readyz")).status_code == 200
    assert metric(await client.get("/metrics"), "queue_depth") == 8

    may_finish.set()
    assert [answer.status_code for answer in await accepted] == [200] * 8
    assert (await say(client, "hi", "late")).json()["turn"] == 1


async def test_a_turn_that_always_loses_its_race_ends_in_409(client, monkeypatch):
    async def refuse(self, commits):
        return [False] * len(commits)

    monkeypatch.setattr("service.store.sqlite.SqliteStore.commit", refuse)
    monkeypatch.setattr("service.engine.batching._LONGEST_BACKOFF_SECONDS", 0.001)
    assert problem(await say(client, "hi")) == (409, "session-busy")


async def test_a_message_is_taken_only_after_the_turn_that_it_names(client):
    first = await say(client, "hello", key="k1", after=0)
    assert problem(await say(client, "book", after=0)) == (412, "overtaken")
    assert (await say(client, "hello", key="k1", after=0)).json() == first.json()
    assert (await say(client, "chinese", after=1)).json()["turn"] == 2


async def test_the_document_has_a_turn_s_headers_and_examples_that_fit(client):
    document = (await client.get("/openapi.json")).json()
    responses = document["paths"]["/dialog/{session}/turn"]["post"]["responses"]
    _, replay = [await say(client, "hello", key="k") for _ in range(2)]
    assert [name in replay.headers for name in responses["200"]["headers"]] == [True, True]
    assert "Retry-After" in responses["429"]["headers"]
    for model in (schemas.Booking, schemas.Exchange, schemas.RasaReply, diary_schemas.VenueAvailability):
        (example,) = document["components"]["schemas"][model.__name__]["examples"]
        assert model(**example).model_dump() == example
