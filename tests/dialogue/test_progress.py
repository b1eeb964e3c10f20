"""A reply moves the conversation on: it takes a yes, and does not say again what it has just said."""

import pytest

from service.dialogue.commands import Ask, Browse, Browsing, Near, Seek, Signal, Sort, Then
from tests.dialogue.talk import FRIDAY, Talk, give, table, want


def test_a_yes_holds_beside_details_for_something_else(talk):
    talk.say(table(), Signal.UNSURE)
    assert talk.say(Signal.YES, Then(), give("bike_hire", people="4", date=FRIDAY)).startswith("done")
    assert talk.standing == [("forno rosso", "2", FRIDAY, "18:00")]


def test_a_no_to_a_booking_that_asked_nothing_is_an_objection():
    talk = Talk()
    assert talk.say(table(), choose=lambda endings: endings[-1]) == "done"
    assert talk.say(Signal.NO) == "status ask_change"


@pytest.mark.parametrize(
    ("again", "opening"),
    [
        ([Seek("hotel")], "ask_field"),
        ([Seek("hotel"), Signal.UNSURE], "not_understood ask_need"),
        ([Sort("hotel", "price_per_night", False)], "no_more"),
    ],
)
def test_a_search_that_changes_nothing_gets_another_reply(talk, again, opening):
    talk.say(Sort("hotel", "price_per_night", False))
    assert talk.say(again).startswith(opening)


def test_a_museum_is_said_to_be_more_than_a_museum(talk):
    talk.say(want("attraction", type="museum"))
    talk.say(want("attraction", type="museum"))
    assert "description" in talk.act("inform").fields


def test_near_a_venue_that_the_same_message_finds(talk):
    talk.say(Sort("restaurant", "visitor_rating", True), Then(), Near("hotel"))
    assert "nearest one to The Otter and Oar" in talk.text


def test_a_list_holds_what_is_known_and_the_phone_is_for_what_is_not(talk):
    talk.say(want("attraction", area="west"), Browse("attraction", Browsing.LIST))
    assert talk.say(Ask("attraction", "openhours")) == "list unknown inform ask_pick"
    assert talk.rows("inform") == talk.rows("unknown")
    assert "(1) Plover Street Baths, open from 07:00" in talk.text
