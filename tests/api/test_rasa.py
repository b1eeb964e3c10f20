import pytest

from tests.api.calls import BOOK_A_TABLE, problem, said, say

WEBHOOK = "/webhooks/rest/webhook"


async def test_a_sender_that_is_a_session_id_names_its_session(client):
    response = await client.post(WEBHOOK, json={"sender": "u-1", "message": "hi", "metadata": {"page": "/"}})
    assert response.json() == [{"recipient_id": "u-1", "text": "You said hi"}]
    assert said(await client.get("/dialog/u-1")) == ["hi"]


async def test_suggestions_are_buttons(client):
    (reply,) = (await client.post(WEBHOOK, json={"sender": "u-1", "message": "suggest"})).json()
    assert reply["buttons"] == [{"title": "Yes", "payload": "Yes"}, {"title": "No", "payload": "No"}]


async def test_any_other_sender_gets_a_session_of_its_own(connect):
    client = await connect(max_turns=1)
    senders = ["Jo Smith", "Jo_Smith", "Jo/Smith", "张伟", "x" * 500, "x" * 501, 42]
    for sender in senders:
        response = await client.post(WEBHOOK, json={"sender": sender, "message": "hi"})
        assert response.json() == [{"recipient_id": str(sender), "text": "You said hi"}]
    for sender in senders:
        assert (
            problem(await client.post(WEBHOOK, json={"sender": sender, "message": "hi"}))[1] == "session-full"
        )


@pytest.mark.parametrize("sender", [{}, {"sender": None}, {"sender": ""}, {"sender": " "}, {"sender": True}])
async def test_a_missing_sender_is_refused(client, sender):
    response = await client.post(WEBHOOK, json={"message": "hi", **sender})
    assert problem(response) == (422, "invalid-request")
    assert response.json()["detail"].startswith("The sender")


async def test_the_key_may_be_a_query_parameter_on_this_route_alone(connect):
    client = await connect(api_keys="acme:secret")
    message = {"sender": "u-1", "message": "hi"}
    assert (await client.post(f"{WEBHOOK}?token=secret", json=message)).status_code == 200
    assert (await client.post(f"{WEBHOOK}?token=wrong", json=message)).status_code == 401
    assert (await client.get("/dialog/u-1?token=secret")).status_code == 401


async def test_a_widget_may_probe_the_channel_without_a_key(connect):
    client = await connect(api_keys="acme:secret")
    assert (await client.get("/webhooks/rest/")).json() == {"status": "ok"}


@pytest.mark.parametrize("command", ["/restart", "/start", "/session_start", ' /Restart{"page": "/"} '])
def test_a_restart_drops_a_half_filled_booking(live, command):
    def bookings_after(*messages):
        live.delete("/dialog/half")
        for message in messages:
            assert live.post(WEBHOOK, json={"sender": "half", "message": message}).json()[0]["text"]
        transcript = live.get("/dialog/half")
        assert said(transcript) == list(messages)
        return len(transcript.json()["bookings"])

    assert bookings_after("Book Jade Lantern for 4 on Friday", "7pm", "yes") == 1
    assert bookings_after("Book Jade Lantern for 4 on Friday", command, "7pm", "yes") == 0


def test_a_booking_outlives_a_restart_and_can_still_be_changed_and_cancelled(live):
    made = say(live, BOOK_A_TABLE).json()["booking"]
    restart = say(live, "/restart").json()
    assert (restart["turn"], restart["state"], restart["booking"]) == (2, {}, None)
    assert say(live, "7pm").json()["booking"] is None
    say(live, f"Change booking {made['reference']} to 8pm")
    changed = say(live, "yes").json()["booking"]
    assert changed == made | {"details": made["details"] | {"time": "20:00"}}
    say(live, "/restart")
    say(live, f"Cancel booking {made['reference']}")
    assert say(live, "yes").json()["booking"]["status"] == "cancelled"


@pytest.mark.parametrize(
    ("bare", "quoted"), [("k-1", '"k-1"'), ('a"b\\c', r'"a\"b\\c"'), ("k" * 255, f'"{"k" * 255}"')]
)
def test_a_retry_is_marked_as_a_replay_whether_or_not_its_key_is_quoted(live, bare, quoted):
    message = {"sender": bare, "message": BOOK_A_TABLE}
    first, again = (live.post(WEBHOOK, json=message, headers={"Idempotency-Key": k}) for k in (bare, quoted))
    assert again.json() == first.json()
    assert [answer.headers.get("idempotent-replayed") for answer in (first, again)] == [None, "true"]
