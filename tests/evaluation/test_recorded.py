"""Recorded dialogues, with a tracker whose readings are given."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from service.dialogue.acts import Act, Move
from service.dialogue.commands import Ask, Book, Constrain, Give, Seek, Show
from service.schema.constraints import exactly
from training.data.dialogue import Dialogue, Turn
from training.evaluation import recorded

ROOM = [Give("hotel", "people", "2"), Give("hotel", "date", "2030-01-04"), Give("hotel", "stay", "3")]
READINGS = {
    "hotel": [Seek("hotel")],
    "cheap": [Constrain("hotel", "pricerange", exactly("cheap"))],
    "inn": [Constrain("hotel", "name", exactly("milestone inn"))],
    "phone": [Ask("hotel", "phone")],
    "book": [Book("hotel"), *ROOM[:2]],
    "three nights": ROOM[2:],
    "one night": [Give("hotel", "stay", "1")],
    "reference": [Show()],
}


@pytest.fixture(scope="module")
def play(corpus, understanding_agent):
    reader = SimpleNamespace(read=lambda text, context: READINGS[text])
    agent = replace(understanding_agent, town=corpus.town, reader=reader)

    def run(*exchanges):
        turns = tuple(Turn(*texts, {}, {}, (), (), (), (), "general") for texts in exchanges)
        return list(recorded.play(agent, "templates", [Dialogue("a", {}, turns)], corpus.database))

    return run


def test_the_offer_is_read_from_the_recorded_reply(play):
    _, asked = play(("hotel", "Try Milestone Inn."), ("phone", ""))
    assert "01632960848" in asked.outcome.reply.text


def test_consent_is_taken_as_given_and_the_state_is_in_the_corpuss_slots(play):
    *_, booked = play(("inn", "It is in the west."), ("book", "How many nights?"), ("three nights", ""))
    assert "[reference]" in recorded.predictions([booked])["a"][0].response
    assert booked.state == {"hotel": {"name": "milestone inn", "people": "2", "day": "friday", "stay": "3"}}


def test_a_recorded_refusal_undoes_the_agents_booking(play):
    refusal = "Sorry, the booking was unsuccessful. Would you like a shorter stay?"
    *_, shown = play(
        ("inn", ""), ("book", ""), ("three nights", refusal), ("one night", ""), ("reference", "")
    )
    assert [act.request.details["stay"] for act in shown.outcome.reply.acts if act.request] == ["1"]


def test_the_next_move_is_whether_to_offer_and_what_kind_of_question_to_ask(play):
    assert recorded.next_move([Act(Move.COUNT), Act(Move.OFFER), Act(Move.ASK_BOOK)]) == (True, Move.ASK_BOOK)
    played = play(("cheap", "What area would you like?")) + play(
        ("cheap", "Try Milestone Inn. Shall I book it?")
    )
    assert recorded.agreement(played) == (50, 2)
