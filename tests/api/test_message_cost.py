"""No message that the server takes costs or stores much more than an ordinary one."""

import time

import pytest

from service.agent.turn import Message
from service.contract.schemas import MAX_MESSAGE_CHARACTERS, MAX_MESSAGE_TOKENS, TurnRequest
from service.dialogue.state import State
from service.engine.live import LiveAgent
from service.settings import Settings
from service.store.codec import encode
from tests.api.calls import BOOK_A_TABLE, problem, say

UNITS = [
    "⑽",
    "\ufdfa",
    "㌀",
    "½",
    "!",
    "1 ",
    "1,",
    "1.1 ",
    "at 5 to 6 ",
    "not north ",
    "jade lantern ",
    "hotle ",
    "a",
]


@pytest.fixture(scope="module")
def real_agent():
    return LiveAgent.load(Settings(device="cpu")).agent


def longest_accepted(unit):
    for count in range(MAX_MESSAGE_CHARACTERS // len(unit), 0, -10):
        try:
            return TurnRequest(text=unit * count).text
        except ValueError:
            continue
    raise AssertionError("no length is accepted")


def turn(agent, text):
    """Its processor time, and the bytes of the state that it leaves."""
    started = time.thread_time()
    (outcome,) = agent.respond([Message(State(), text, agent.default_model)])
    return time.thread_time() - started, len(encode(outcome.state))


@pytest.mark.parametrize("unit", UNITS)
def test_the_longest_message_of_each_kind_costs_under_ten_turns(real_agent, unit):
    text = longest_accepted(unit)
    rounds = [(turn(real_agent, BOOK_A_TABLE), turn(real_agent, text)) for _ in range(5)]
    (usual_seconds, usual_bytes), (seconds, stored) = map(min, zip(*rounds, strict=True))
    assert seconds < 10 * usual_seconds
    assert stored < usual_bytes + 4 * len(text.encode())


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("⑽" * 2000, "is longer than 2000 characters once its symbols are spelt out."),
        ("⑽" * 151, "has more than 600 words and marks, counting a number as two."),
        ("!" * (MAX_MESSAGE_TOKENS + 1), "has more than 600 words and marks, counting a number as two."),
    ],
    ids=["characters", "spelt out", "marks"],
)
def test_both_routes_refuse_what_would_cost_more(live, text, complaint):
    webhook = live.post("/webhooks/rest/webhook", json={"sender": "a1", "message": text})
    for response in (say(live, text), webhook):
        assert problem(response) == (422, "invalid-request")
        assert response.json()["detail"].endswith(complaint)


def test_english_of_the_full_length_is_taken(live):
    assert say(live, ((BOOK_A_TABLE + " ") * 40)[:MAX_MESSAGE_CHARACTERS]).status_code == 200
