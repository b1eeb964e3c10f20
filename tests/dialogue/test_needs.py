"""What a note says of the needs that a venue was chosen for, and how a note is put right."""

import pytest

from service.dialogue.commands import (
    Book,
    Browse,
    Browsing,
    Constrain,
    Note,
    Show,
    Signal,
    Then,
    Total,
    Unheld,
)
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


def test_the_kind_of_room_is_noted(talk):
    talk.say(want("hotel", twin_rooms="yes"))
    talk.say(ROOM)
    assert talk.pending.details["note"] == "twin room"


def test_a_note_goes_with_the_wish_beside_it(talk):
    talk.say(
        want("hotel", area="west"), Then(), Note("a nut allergy"), Unheld("restaurant", "romantic", False)
    )
    talk.say(table())
    assert talk.pending.details["note"] == "a nut allergy"


def test_a_promised_note_goes_to_the_booking_that_was_meant(talk):
    assert "noted" in talk.say(Book("taxi"), Note("a VAT receipt"))
    talk.say(Signal.DECLINE, Then(), ROOM)
    assert talk.pending.details["note"] == "a VAT receipt"


def test_a_question_about_bookings_tells_of_a_note_that_waits(talk):
    talk.say(want("hotel", area="west"), Note("a cot"))
    talk.say(Show())
    assert talk.act("noted").texts == ("a cot",)


def test_never_mind_beside_a_note_calls_off_the_old_note_alone(talk):
    talk.say(table(), Note("champagne"))
    assert talk.say(Signal.NEVER_MIND, Note("a quiet table")) == "read_back ask_consent"
    assert talk.pending.details["note"] == "a quiet table"


@pytest.mark.parametrize("objection", [Note(""), Constrain("restaurant", "wheelchair", Anything())])
def test_a_disowned_need_leaves_every_note_and_does_not_come_back(talk, objection):
    talk.say(table("the otter and oar"), WHEELCHAIR, Then(), ride("the otter and oar", "17:30"))
    assert ["note" in each.details for each in talk.state.pending] == [True, True]
    talk.say(objection)
    assert ["note" in each.details for each in talk.state.pending] == [False, False]
    talk.say(Signal.YES, Then(), ride("work", "22:00"))
    assert "note" not in talk.pending.details


def test_a_party_that_may_not_fit_a_taxi_is_told_so_and_so_is_the_driver(talk):
    talk.say(table(people="6"))
    assert talk.say(ride("forno rosso", "17:30")) == "cannot_check read_back ask_consent"
    assert talk.pending.details["note"] == "party of 6"


@pytest.mark.parametrize("asked", [Total("hotel"), [Book("hotel"), *give("hotel", rooms="1")]])
def test_one_room_for_a_large_party_is_not_priced_or_booked_without_a_word(talk, asked):
    talk.say(want("hotel", name="milestone inn"), give("hotel", people="8", date=FRIDAY, stay="2"), asked)
    assert talk.act("cannot_check").texts == ("a large party in one room",)
    assert "a head" not in talk.text
    assert talk.standing == []


def test_each_of_a_list_has_its_total(talk):
    search = want("hotel", area="centre", family_rooms="yes")
    talk.say(search, give("hotel", stay="2"), Browse("hotel", Browsing.LIST), Total("hotel"))
    assert tuple(cost.row for act in talk.acts for cost in act.costs) == talk.act("list").rows


def test_to_reword_one_note_takes_no_need_off_another(talk):
    talk.say(table("the otter and oar"), WHEELCHAIR, Then(), ride("the otter and oar", "17:30"))
    talk.say(Note(""), Note("a car with a ramp"))
    assert [e.details["note"] for e in talk.state.pending] == ["needs wheelchair access", "a car with a ramp"]
