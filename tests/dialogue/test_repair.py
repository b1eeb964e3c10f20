"""Notes, and details that are taken back."""

import pytest

from service.booking.personal import erased, personal_keys
from service.dialogue.commands import (
    Ambiguous,
    Book,
    Cancel,
    Change,
    Constrain,
    Note,
    Retract,
    Seek,
    Signal,
    Then,
    Which,
)
from service.schema import Between
from tests.dialogue.talk import FRIDAY, OTHER_TABLE, ROOM, ROUTE, SATURDAY, give, table, want

NUTS = Note("a severe nut allergy")


@pytest.fixture
def read_back(talk):
    assert talk.say(table(), Signal.UNSURE) == "read_back ask_consent"
    return talk


def notes(talk):
    return [each.details.get("note") for each in talk.bookings.values()]


@pytest.mark.parametrize("joint", [[], [Then()]])
def test_a_note_beside_an_order_is_read_back(talk, joint):
    assert talk.say(table(), joint, NUTS) == "read_back ask_consent"
    talk.say(Signal.YES)
    assert notes(talk) == [NUTS.words]


@pytest.mark.parametrize("opening", [[], [Signal.YES], [Signal.NO], [Signal.YES, Then()], [Change()]])
def test_a_note_at_a_read_back_is_read_back_with_it(read_back, opening):
    assert read_back.say(opening, NUTS) == "read_back ask_consent"
    assert (read_back.standing, read_back.pending.details["note"]) == ([], NUTS.words)


@pytest.mark.parametrize("order", [[], [Change()], [Change(Which("restaurant"))]])
def test_a_note_after_a_booking_is_a_change_that_can_be_added_to_and_removed(booked, order):
    for note, held in ((NUTS, NUTS.words), (Note("a pram"), f"{NUTS.words}; a pram"), (Note(""), None)):
        assert booked.say(order, note) == "read_back ask_consent"
        booked.say(Signal.YES)
        assert notes(booked) == [held]


def test_a_note_waits_while_the_agent_asks_which_booking(booked):
    booked.say(OTHER_TABLE)
    assert booked.say(Change(), NUTS) == "status status ask_which"
    booked.say(want("restaurant", name="forno rosso"))
    booked.say(Signal.YES)
    assert notes(booked) == [NUTS.words, None]


def test_a_need_from_the_search_goes_into_the_read_back_and_no_further(talk):
    assert "noted" in talk.say(want("restaurant", wheelchair="yes"), Note("a wheelchair"))
    assert talk.say(table()).endswith("read_back ask_consent")
    talk.say(Signal.YES)
    talk.say(OTHER_TABLE)
    assert notes(talk) == ["a wheelchair", None]


def test_a_need_that_comes_before_any_search_is_kept(talk):
    assert talk.say(NUTS) == "noted ask_need"
    talk.say(table())
    assert talk.pending.details["note"] == NUTS.words


def test_a_note_for_what_cannot_be_booked_is_admitted(talk):
    assert "cannot_check" in talk.say(want("attraction", type="museum"), Note("my son hates crowds"))


def test_a_note_that_would_be_too_long_is_refused_and_no_yes(read_back):
    read_back.say(Note("a" * 490))
    assert read_back.say(Signal.YES, NUTS) == "long_note read_back ask_consent"
    assert (read_back.standing, len(read_back.pending.details["note"])) == ([], 490)


def test_a_note_is_erased_with_the_other_personal_details(read_back):
    read_back.say(NUTS)
    read_back.say(Signal.YES)
    (booking,) = read_back.bookings.values()
    keys = personal_keys(booking, read_back.situation.town.schema["restaurant"])
    assert erased(booking, keys).details.keys() == {"people", "date", "time"}


def test_details_wait_for_the_kind_of_place_to_be_chosen(talk):
    unsure = Ambiguous(None, None, ("hotel", "restaurant"))
    assert talk.say(unsure, give("hotel", people="6", date=SATURDAY)) == "ask_meant"
    talk.say(Seek("restaurant"))
    assert talk.state.frame("restaurant").details == {"people": "6", "date": SATURDAY}
    assert "hotel" not in talk.state.frames


@pytest.mark.parametrize("opening", [[], [Signal.NO], [Change()], [Signal.YES], [Signal.NO, Then()]])
def test_a_wrong_day_is_asked_for_again_and_the_rest_is_kept(read_back, opening):
    assert read_back.say(opening, Retract("restaurant", "date")) == "ask_detail"
    assert read_back.act("ask_detail").details == ("date",)
    read_back.say(give("restaurant", date=SATURDAY))
    assert read_back.pending.details == {"people": "2", "date": SATURDAY, "time": "18:00"}


def test_a_detail_can_be_mended_after_a_no(read_back):
    assert read_back.say(Signal.NO) == "dropped ask_more"
    assert read_back.say(Retract("restaurant", "time")) == "ask_detail"


def test_a_detail_that_was_carried_over_is_asked_for_once_it_is_called_wrong(booked):
    booked.say(ROOM[:2], give("hotel", stay="2"))
    assert booked.say(Retract("hotel", "people")) == "ask_detail"


@pytest.mark.parametrize("order", [[], [Change()]])
def test_a_wrong_time_on_a_booking_is_a_change(booked, order):
    assert booked.say(order, Retract("restaurant", "time")) == "ask_detail"
    booked.say(give("restaurant", time="20:00"))
    booked.say(Signal.YES)
    assert booked.standing == [("forno rosso", "2", FRIDAY, "20:00")]


def test_an_optional_detail_is_just_cleared(talk):
    talk.say(ROOM, give("hotel", rooms="2"))
    assert talk.say(Retract("hotel", "rooms")) == "read_back ask_consent"
    assert "rooms" not in talk.pending.details


def test_the_wrong_day_for_a_train_is_asked_for(talk):
    talk.say(
        Book("train"), ROUTE, Constrain("train", "leaveat", Between(low="09:00")), give("train", people="2")
    )
    assert talk.say(Retract("train", "day")) == "ask_field"
    talk.say(want("train", day=SATURDAY))
    assert talk.pending.details.items() >= {"date": SATURDAY, "people": "2"}.items()


def test_no_with_another_venue_moves_the_read_back_to_it(read_back):
    assert read_back.say(Signal.NO, want("restaurant", name="jade lantern")).endswith("read_back ask_consent")
    assert (read_back.pending.name, read_back.pending.details["time"]) == ("jade lantern", "18:00")


def test_a_wish_to_change_what_was_read_back_asks_what(read_back):
    assert read_back.say(Change()) == "ask_change"
    assert read_back.say(give("restaurant", people="3")) == "read_back ask_consent"


def test_the_way_back_keeps_the_note(talk):
    talk.say(
        Book("taxi"), give("taxi", departure="a", destination="b", leaveat="10:00"), Note("a wheelchair")
    )
    talk.say(Signal.YES, Then(), Book("taxi", is_return=True), give("taxi", leaveat="15:00"))
    assert talk.pending.details.items() >= {"departure": "b", "note": "a wheelchair"}.items()


def test_a_note_after_a_cancellation_is_for_what_still_stands(booked):
    booked.say(ROOM)
    booked.say(Cancel(Which("restaurant")))
    booked.say(Signal.YES)
    booked.say(NUTS)
    assert (booked.pending.action, booked.pending.name) == ("change", "milestone inn")
