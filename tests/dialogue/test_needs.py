"""What a note says of the needs that a venue was chosen for, and how a note is put right."""

import pytest

from service.dialogue.commands import Book, Constrain, Note, Signal
from service.schema import Anything
from tests.dialogue.talk import FRIDAY, ROOM, give, table, want

WHEELCHAIR = want("restaurant", wheelchair="yes")


def ride(destination, time):
    return [Book("taxi"), *give("taxi", departure="home", destination=destination, leaveat=time, date=FRIDAY)]


@pytest.fixture
def with_dog(talk):
    talk.say(want("hotel", dogs="yes", parking="yes"))
    talk.say(Book("hotel"), want("hotel", name="teasel cottage"), ROOM[2:])
    return talk


def test_a_need_that_was_searched_by_is_read_back_and_a_mere_amenity_is_not(with_dog):
    assert (with_dog.standing, with_dog.pending.details["note"]) == ([], "bringing a dog")
    assert with_dog.say(Signal.YES) == "done ask_more"


@pytest.mark.parametrize("words", [Note(""), Constrain("hotel", "dogs", Anything())])
def test_it_can_be_taken_off_for_good(with_dog, words):
    with_dog.say(words)
    with_dog.say(give("hotel", people="1"))
    assert "note" not in with_dog.pending.details


def test_the_users_own_words_for_it_are_enough(talk):
    talk.say(table("the otter and oar"), WHEELCHAIR, Note("Dad uses a wheelchair"))
    assert talk.pending.details["note"] == "Dad uses a wheelchair"


def test_the_kind_of_bike_is_noted(talk):
    talk.say(want("bike_hire", bikes="electric"))
    details = give("bike_hire", people="2", date=FRIDAY, time="10:00")
    talk.say(Book("bike_hire"), want("bike_hire", name="Spoke and Sprocket"), details)
    assert talk.pending.details["note"] == "electric bikes"


def test_a_driver_hears_of_a_wheelchair_and_not_of_a_diet(talk):
    talk.say(table("the otter and oar"), WHEELCHAIR, want("restaurant", vegetarian="yes"))
    talk.say(Signal.YES)
    talk.say(ride("the otter and oar", "17:30"))
    assert talk.pending.details["note"] == "needs wheelchair access"


def test_the_next_ride_has_the_last_ones_note(talk):
    talk.say(ride("work", "08:00"), Note("a large car"))
    talk.say(Signal.YES)
    talk.say(ride("the hospital", "14:00"))
    assert talk.pending.details["note"] == "a large car"


@pytest.mark.parametrize("is_booked", [False, True])
@pytest.mark.parametrize(
    ("notes", "text"),
    [
        ([Note(""), Note("it is her birthday")], "it is her birthday"),
        ([Note("a highchair for the baby")], "a highchair for the baby"),
        ([Note("a cake")], "a highchair; a cake"),
    ],
)
def test_a_note_is_replaced_restated_or_added_to(talk, is_booked, notes, text):
    talk.say(table(), Note("a highchair"))
    if is_booked:
        talk.say(Signal.YES)
    talk.say(notes)
    assert talk.pending.details["note"] == text
