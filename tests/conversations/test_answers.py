"""What follows an "okay" or a "yes" decides whether it is consent."""

from dataclasses import replace
from datetime import datetime

import pytest

from service.agent.session import Session

BOOKED = "Book Jade Lantern for 2 tomorrow at 6:30pm"
READ_BACKS = {
    "make": ["table at Jade Lantern", "tomorrow 12:30 for 4"],
    "change": [BOOKED, "make it 3 people"],
    "cancel": [BOOKED, "cancel it"],
}
OPENINGS = ("Okay, ", "yes ", "Right. ", "fine, ")
RESERVATIONS = [
    *("skip it", "never mind", "thanks anyway", "wrong day", "that's the wrong place", "that doesn't work"),
    *("I'll ring them myself", "I'll let you know", "I'll do it online", "except the time", "one moment"),
    *("but let me ask my wife", "put it on hold", "after I talk to my husband", "don't", "that's too late"),
]
AGAINST = {
    "make": ["cancel it", "please cancel it", "call it off", "move it", "get rid of it", "we're not coming"],
    "change": ["cancel it", "please cancel the booking", "change it back", "keep the original"],
    "cancel": ["keep it", "just move it", "change it instead", "I meant my other reservation"],
}
FOR = {
    "make": ["book the table", "that works for us", "can't wait", "we'll be there"],
    "change": ["change it", "update my booking", "that's better", "go ahead"],
    "cancel": ["cancel it", "get rid of it", "call it off", "that's the one", "sorry about that"],
}
ASKED_AGAIN = {"Okay, update my booking"}  # by the shipped tracker, which is not sure enough of it


def carried_out(agent, action, answers):
    agent = replace(agent, fixed_now=datetime(2027, 5, 3, 9))
    for answer in answers:
        session = Session(agent, "hred")
        for message in READ_BACKS[action]:
            outcome = session.send(message)
        assert outcome.reply.pending.action == action
        if session.send(answer).written:
            yield answer


@pytest.mark.parametrize("action", READ_BACKS)
def test_a_reservation_or_another_action_is_no_consent(agent, action):
    answers = [opening + rest for opening in OPENINGS for rest in (*RESERVATIONS, *AGAINST[action])]
    answers += ["I'm good thanks", "ok we're fine", "thanks", "\U0001f44e"]
    assert list(carried_out(agent, action, answers)) == []


@pytest.mark.parametrize("action", READ_BACKS)
def test_more_words_of_agreement_take_nothing_from_a_yes(agent, action):
    answers = [opening + rest for opening in OPENINGS[:2] for rest in FOR[action]]
    answers += ["Yes please, it's been such a long week", "Works for me!", "Awesome, thanks", "\U0001f44d"]
    assert list(carried_out(agent, action, answers)) == [each for each in answers if each not in ASKED_AGAIN]


@pytest.mark.xfail(
    reason="the tracker is not sure enough, and asks again", raises=AssertionError, strict=True
)
def test_thanks_take_nothing_from_a_yes(agent):
    answers = [opening + "thanks so much" for opening in OPENINGS[:2]]
    assert list(carried_out(agent, "make", answers)) == answers
