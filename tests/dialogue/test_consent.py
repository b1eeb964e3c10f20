import pytest

from service.dialogue.commands import (
    Ask,
    Book,
    Browse,
    Browsing,
    Cancel,
    Change,
    Constrain,
    Refer,
    Seek,
    Show,
    Signal,
    Unheld,
)
from service.schema import Between
from tests.dialogue.talk import FRIDAY, ROUTE, SATURDAY, Talk, give, table, want

DETAILS = give("restaurant", people="2", date=FRIDAY, time="18:00")
TABLE = ("forno rosso", "2", FRIDAY, "18:00")
RIDE = give("taxi", departure="forno rosso", destination="milestone inn", leaveat="21:00")


@pytest.fixture
def read_back(talk):
    assert talk.say(table(time=None)) == "ask_detail"
    assert talk.say(give("restaurant", time="18:00")) == "read_back ask_consent"
    return talk


def test_one_plain_order_books_at_once(booked):
    assert booked.standing == [TABLE]


def test_the_venue_may_be_the_one_just_offered(talk):
    talk.say(want("restaurant", food="italian", pricerange="cheap", area="north"))
    assert talk.say(Book("restaurant"), DETAILS) == "done ask_more"
    assert talk.standing == [TABLE]


def test_a_venue_that_the_agent_picks_is_read_back(talk):
    assert (
        talk.say(Book("restaurant"), want("restaurant", food="italian"), DETAILS)
        == "offer read_back ask_consent"
    )


def test_a_venue_from_earlier_in_the_talk_is_read_back(talk):
    talk.say(want("restaurant", name="forno rosso"))
    talk.say(want("hotel", name="milestone inn"))
    assert talk.say(Book("restaurant"), DETAILS) == "read_back ask_consent"


@pytest.mark.parametrize(
    "doubt",
    [
        Signal.UNSURE,
        Signal.NO,
        Unheld("restaurant", "a window seat", False),
        Ask("restaurant", "phone"),
        Seek("hotel"),
    ],
)
def test_an_order_with_anything_else_in_it_is_not_made_at_once(talk, doubt):
    talk.say(table(), doubt)
    assert talk.standing == []


def test_details_alone_book_nothing(talk):
    assert talk.say(table()[1:]) == "read_back ask_consent"


def test_a_detail_taken_from_elsewhere_is_read_back(booked):
    order = [Book("hotel"), *want("hotel", name="milestone inn"), *give("hotel", stay="2")]
    assert booked.say(order, Refer("hotel", "date"), Refer("hotel", "people")) == "read_back ask_consent"
    assert booked.pending.details == {"stay": "2", "date": FRIDAY, "people": "2"}


@pytest.mark.parametrize(
    "yes",
    [
        [Signal.YES],
        [Book("restaurant")],
        [Signal.YES, Show()],
        [Signal.YES, Signal.BYE],
        [Signal.YES, DETAILS[0]],
    ],
)
def test_a_yes_makes_what_was_read_back(read_back, yes):
    assert read_back.say(yes).startswith("done")
    assert read_back.standing == [TABLE]


def test_a_yes_may_go_on_to_something_else(read_back):
    assert read_back.say(Signal.YES, Seek("hotel")) == "done count list ask_field"


def test_a_yes_with_a_correction_is_read_back_again(read_back):
    assert read_back.say(Signal.YES, give("restaurant", people="3")) == "read_back ask_consent"
    assert (read_back.standing, read_back.pending.details["people"]) == ([], "3")


def test_a_yes_with_a_detail_that_was_put_in_another_domain_is_no_yes(read_back):
    read_back.say(Signal.YES, give("hotel", people="3"))
    assert read_back.standing == []


def test_a_yes_beside_a_question_books_and_answers(read_back):
    assert read_back.say(Signal.YES, Ask("restaurant", "phone")) == "done inform ask_more"


@pytest.mark.parametrize("start", [[], [Signal.YES, Signal.UNSURE], [Book("restaurant")]])
def test_a_question_gets_its_answer_and_the_read_back_again(read_back, start):
    assert read_back.say(start, Ask("restaurant", "phone")) == "inform read_back ask_consent"
    assert read_back.standing == []
    read_back.say(Signal.YES)
    assert read_back.standing == [TABLE]


@pytest.mark.parametrize(
    "other",
    [Signal.NO, Signal.THANK, Signal.REMARK, Signal.NEVER_MIND, Cancel(), Seek("hotel")],
)
def test_anything_else_drops_it_and_the_reply_says_so(read_back, other):
    assert "dropped" in read_back.say(other)
    read_back.say(Signal.YES)
    assert read_back.standing == []


def test_asking_for_another_venue_moves_the_read_back_to_it(read_back):
    assert read_back.say(Browse("restaurant", Browsing.MORE)) == "offer read_back ask_consent"
    assert read_back.pending.name != "forno rosso"


def test_a_yes_to_shall_i_book_it_only_begins_the_booking(talk):
    assert talk.say(want("restaurant", name="forno rosso")) == "inform ask_book"
    assert talk.say(Signal.YES, Ask("restaurant", "gluten_free")).endswith("ask_book")
    assert talk.say(Signal.YES) == "ask_detail"


@pytest.mark.parametrize("order", [[Cancel()], [Change(), *give("restaurant", date=SATURDAY)]])
def test_every_change_and_cancellation_needs_a_yes(booked, order):
    assert booked.say(order) == "read_back ask_consent"
    assert booked.say(Ask("restaurant", "address")) == "inform read_back ask_consent"
    assert booked.standing == [TABLE]
    assert booked.say(Signal.YES) == "done ask_more"
    assert booked.standing != [TABLE]


@pytest.mark.parametrize("order", [[Cancel()], [Change(), *give("restaurant", date=SATURDAY)]])
@pytest.mark.parametrize(
    "other", [Signal.NO, Signal.DECLINE, Signal.THANK, Signal.START_OVER, Signal.EMERGENCY]
)
def test_a_change_or_cancellation_is_dropped_too(booked, order, other):
    booked.say(order)
    booked.say(other)
    booked.say(Signal.YES)
    assert booked.standing == [TABLE]


def test_a_yes_does_not_undo_another_sessions_change(booked):
    other = Talk(bookings=booked.bookings)
    other.state = booked.state
    booked.say(Change(), give("restaurant", people="5"))
    other.say(Change(), give("restaurant", time="20:00"))
    other.say(Signal.YES)
    assert booked.say(Signal.YES) == "read_back ask_consent"
    booked.say(Signal.YES)
    assert booked.standing == [("forno rosso", "5", FRIDAY, "20:00")]


def test_a_range_of_times_books_no_seats(talk):
    assert talk.say(ROUTE, Constrain("train", "leaveat", Between("09:00", "11:00"))).startswith("count offer")
    assert talk.standing == []


def test_a_taxi_for_today_is_booked_at_once(talk):
    assert talk.say(Book("taxi"), RIDE) == "done ask_more"
    assert talk.act("done").request.details.keys() >= {"car", "phone", "date"}


def test_a_question_about_a_taxi_keeps_it_from_being_booked_at_once(talk):
    assert talk.say(Book("taxi"), RIDE, Ask("taxi", "car")) == "read_back ask_consent"


def test_a_taxi_takes_its_date_from_a_booking_at_one_end_and_reads_it_back(booked):
    assert booked.say(Book("taxi"), RIDE) == "read_back ask_consent"
    assert booked.pending.details["date"] == FRIDAY


def test_a_wish_about_something_else_takes_nothing_from_a_yes(read_back):
    read_back.say(Signal.YES, Seek("hotel"), Unheld("hotel", "romantic", False))
    assert read_back.standing == [TABLE]
