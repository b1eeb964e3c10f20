import dataclasses
from datetime import timedelta

import pytest
from msgspec.structs import replace

from service.booking import lifecycle
from service.booking.record import Action
from service.database import Town
from service.dialogue.commands import (
    Ask,
    Book,
    Browse,
    Browsing,
    Cancel,
    Change,
    Constrain,
    Pick,
    Refer,
    Shift,
    Show,
    Signal,
    Sort,
    Which,
    WrongWeekday,
)
from service.schema import Between
from tests.dialogue.talk import (
    FRIDAY,
    NOW,
    OTHER_TABLE,
    ROOM,
    ROUTE,
    SATURDAY,
    Talk,
    give,
    sample_town,
    table,
    want,
)


@pytest.fixture
def two(booked):
    assert booked.say(OTHER_TABLE) == "done ask_more"
    return booked


@pytest.fixture
def seats(talk):
    talk.say(ROUTE, Constrain("train", "leaveat", Between(low="09:00")))
    assert talk.say(Book("train"), give("train", people="2")) == "done ask_more"
    return talk


def town_with(change):
    """The sample town with each row put through `change`, which may return None."""
    town = sample_town()
    rows = [row for key in town.schema for each in town.rows(key) if (row := change(each))]
    return Town.of([each for each in town.schema.values() if any(r.domain == each.key for r in rows)], rows)


@pytest.mark.parametrize(
    "which",
    [
        Which(name="forno rosso"),
        Which(date=FRIDAY),
        Which(time="06:00"),
        Which(position=0),
        Which(position=-2),
    ],
)
def test_a_booking_is_picked_out(two, which):
    assert two.say(Cancel(which)) == "read_back ask_consent"
    assert two.pending.name == "forno rosso"


@pytest.mark.parametrize(
    "which", [Which(name="dosa depot"), Which("hotel"), Which(position=2), Which(reference="AAAA2222")]
)
def test_words_that_fit_none_never_fall_back(two, which):
    assert two.say(Cancel(which)) == "no_booking ask_more"


def test_a_venue_beside_a_cancellation_picks_it_out(booked):
    assert booked.say(Cancel(), want("restaurant", name="jade lantern")) == "no_booking ask_more"


@pytest.mark.parametrize(
    "answer",
    [[Change(Which(position=0))], want("restaurant", name="forno rosso"), give("restaurant", date=FRIDAY)],
)
def test_words_that_fit_several_are_asked_about_and_the_change_is_kept(two, answer):
    assert two.say(Change(), give("restaurant", time="20:00")) == "status status ask_which"
    assert two.say(answer) == "read_back ask_consent"
    assert (two.pending.name, two.pending.details["time"]) == ("forno rosso", "20:00")


def test_what_is_changed_can_tell_the_bookings_apart(booked):
    booked.say(ROOM)
    booked.say(Change(), give("hotel", stay="3"))
    assert booked.pending.name == "milestone inn"


def test_a_change_given_in_another_domain_goes_to_the_booking(booked):
    booked.say(ROOM)
    booked.say(Change(Which("restaurant")), give("hotel", people="5"))
    assert (booked.pending.name, booked.pending.details["people"]) == ("forno rosso", "5")


def test_several_are_cancelled_by_one_yes(two):
    assert two.say(Cancel(Which(is_all=True))) == "read_back read_back ask_consent"
    assert two.say(Signal.YES) == "done done ask_more"
    assert two.standing == []


def test_all_are_shown_with_their_status(two):
    two.say(Cancel(Which(position=0)))
    two.say(Signal.YES)
    assert two.say(Show()) == "status status ask_more"
    assert [act.status for act in two.acts[:2]] == ["cancelled", "confirmed"]


def test_a_second_table_at_one_venue_is_a_second_booking(booked):
    booked.say(Book("restaurant"), give("restaurant", people="4", date=SATURDAY, time="20:00"))
    booked.say(Signal.YES)
    assert len(booked.standing) == 2


def test_the_same_order_again_books_nothing(booked):
    assert booked.say(table()) == "already_booked ask_more"
    assert len(booked.standing) == 1


def test_a_refused_change_does_not_capture_the_next_booking(booked):
    assert booked.say(Change(), give("restaurant", people="25")) == "out_of_range ask_detail"
    booked.say(OTHER_TABLE)
    assert [each[:2] for each in booked.standing] == [("forno rosso", "2"), ("jade lantern", "4")]


@pytest.mark.parametrize(
    ("detail", "amount", "value"), [("people", 1, "3"), ("time", 60, "19:00"), ("date", 7, "2027-05-14")]
)
def test_a_change_may_be_relative(booked, detail, amount, value):
    booked.say(Shift("restaurant", detail, amount))
    assert (booked.pending.action, booked.pending.details[detail]) == ("change", value)


def test_a_change_that_says_nothing_is_asked_about(booked):
    assert booked.say(Change()) == "status ask_change"
    assert booked.say(give("restaurant", time="19:00")) == "read_back ask_consent"


def test_the_old_booking_goes_only_after_its_replacement_is_made_and_on_a_yes_of_its_own(booked):
    moves = booked.say(Book("restaurant", is_instead=True), want("restaurant", food="chinese"))
    assert moves == "offer replacing read_back ask_consent"
    assert booked.pending.details == {"people": "2", "date": FRIDAY, "time": "18:00"}
    assert booked.say(Signal.YES) == "done read_back ask_consent"
    assert (len(booked.standing), booked.pending.name) == (2, "forno rosso")
    booked.say(Signal.YES)
    assert len(booked.standing) == 1


@pytest.mark.parametrize(("minutes", "reply"), [(3, "done ask_more"), (30, "past ask_detail")])
def test_a_taxi_for_now_waits_a_little_for_its_yes(talk, minutes, reply):
    now = talk.situation.now
    ride = give("taxi", departure="a", destination="b", date=f"{now:%Y-%m-%d}", leaveat=f"{now:%H:%M}")
    assert talk.say(ride) == "read_back ask_consent"
    talk.situation = dataclasses.replace(talk.situation, now=now + timedelta(minutes=minutes))
    assert talk.say(Signal.YES) == reply


def test_a_taxi_for_a_minute_ago_is_refused(talk):
    gone = talk.situation.now - timedelta(minutes=1)
    ride = give("taxi", departure="a", destination="b", date=f"{gone:%Y-%m-%d}", leaveat=f"{gone:%H:%M}")
    assert talk.say(ride) == "past ask_detail"


def test_a_taxi_back_is_a_second_booking(talk):
    talk.say(Book("taxi"), give("taxi", departure="a", destination="b", leaveat="10:00"))
    talk.say(Book("taxi", is_return=True), give("taxi", leaveat="13:00"))
    talk.say(Signal.YES)
    assert [(each.details["departure"], each.details["leaveat"]) for each in talk.bookings.values()] == [
        ("a", "10:00"),
        ("b", "13:00"),
    ]


def test_a_taxi_runs_between_the_venues_under_discussion(talk):
    talk.say(want("restaurant", name="forno rosso"))
    talk.say(want("hotel", name="milestone inn"))
    talk.say(
        Book("taxi"), Refer("taxi", "departure"), Refer("taxi", "destination"), give("taxi", leaveat="21:00")
    )
    assert (
        talk.pending.details.items() >= {"departure": "forno rosso", "destination": "milestone inn"}.items()
    )


def test_a_taxi_whose_ends_both_point_at_one_venue_runs_to_the_other(talk):
    talk.say(want("restaurant", name="forno rosso"))
    talk.say(want("hotel", name="milestone inn"))
    ends = [Refer("taxi", end, "hotel") for end in ("departure", "destination")]
    talk.say(Book("taxi"), ends, give("taxi", leaveat="21:00"))
    assert [talk.pending.details[end.key] for end in ends] == ["milestone inn", "forno rosso"]


@pytest.mark.parametrize(("given", "asked"), [("destination", "departure"), ("departure", "destination")])
def test_of_two_ends_that_are_the_same_the_older_is_asked_for_again(talk, given, asked):
    talk.say(Book("taxi"), give("taxi", leaveat="17:00", **{asked: "forno rosso"}))
    assert talk.say(give("taxi", **{given: "forno rosso"})) == "same_place ask_detail"
    assert talk.act("ask_detail").details == (asked,)


def test_two_orders_in_one_request_are_read_back_together(talk):
    assert talk.say(table(), ROOM) == "read_back read_back ask_consent"
    talk.say(Signal.YES)
    assert len(talk.standing) == 2


def test_a_question_about_a_taxi_that_is_being_ordered_does_not_deny_it(talk):
    talk.say(Book("taxi"), give("taxi", leaveat="17:00"))
    assert talk.say(Ask("taxi", "car")) == "ask_detail"


def test_an_order_for_one_of_a_list_is_read_back(talk):
    talk.say(want("restaurant", food="italian"), Browse("restaurant", Browsing.LIST))
    first = talk.rows("list")[0]
    talk.say(table()[:1], give("restaurant", people="2", date=FRIDAY, time="18:00"))
    assert (talk.pending.row, talk.standing) == (first.key, [])


def test_a_venue_is_chosen_before_all_the_details_are_read_back(talk):
    details = give("restaurant", people="2", date=FRIDAY, time="18:00")
    assert talk.say(want("restaurant", food="italian"), details) == "offer ask_book"
    assert talk.say(Signal.YES) == "read_back ask_consent"
    assert not talk.standing


def test_the_train_that_is_picked_is_the_one_read_back(talk):
    talk.say(ROUTE, Browse("train", Browsing.LIST))
    second = talk.rows("list")[1]
    talk.say(Pick("train", second.key), give("train", people="2"))
    assert talk.pending.row == second.key


@pytest.mark.parametrize(
    "change",
    [[Sort("train", "leaveat", True, True)], [Shift("train", "leaveat", 60)], want("train", day=SATURDAY)],
)
def test_seats_move_to_another_train_under_the_same_reference(seats, change):
    (before,) = seats.bookings.values()
    assert seats.say(Change(), change).endswith("read_back ask_consent")
    seats.say(Signal.YES)
    (after,) = seats.bookings.values()
    assert (after.reference, after.details["people"]) == (before.reference, "2")
    assert (after.details["date"], after.details["leaveat"]) > (
        before.details["date"],
        before.details["leaveat"],
    )


@pytest.mark.parametrize(
    "aside", [want("hotel", name="milestone inn"), want("restaurant", name="dosa depot")]
)
def test_a_half_filled_booking_survives_a_question(talk, aside):
    talk.say(table(time=None))
    assert talk.say(aside, Ask(aside[0].domain, "postcode")) == "inform ask_detail"
    assert [row.name for row in talk.rows("ask_detail")] == ["forno rosso"]
    talk.say(give("restaurant", time="19:00"))
    assert talk.pending.name == "forno rosso"


def test_a_bare_detail_answers_the_booking_that_asked_for_it(talk):
    talk.say(table(people=None))
    talk.say(want("hotel", name="milestone inn"), Ask("hotel", "postcode"))
    talk.say(give("hotel", people="3"))
    assert (talk.pending.name, talk.pending.details["people"]) == ("forno rosso", "3")


def test_a_bare_venue_answers_a_question_for_a_place(talk):
    talk.say(Book("taxi"), give("taxi", destination="forno rosso", leaveat="21:00"))
    talk.say(want("hotel", name="milestone inn"))
    assert talk.pending.details["departure"] == "milestone inn"


@pytest.mark.parametrize("ending", [Signal.NEVER_MIND, Signal.START_OVER, Cancel()])
def test_a_half_filled_booking_is_dropped(talk, ending):
    talk.say(table(time=None))
    talk.say(ending)
    talk.say(give("restaurant", time="19:00"))
    assert talk.state.pending == ()


@pytest.mark.parametrize(
    ("details", "move", "asked"),
    [
        ({"people": "0"}, "out_of_range", "people"),
        ({"date": "2027-05-02"}, "past", "date"),
        ({"date": "2027-05-03", "time": "08:00"}, "past", "time"),
        ({"time": "04:00"}, "closed", "time"),
    ],
)
def test_an_impossible_detail_is_refused_with_the_reason(talk, details, move, asked):
    assert talk.say(table("jade lantern", **details)) == f"{move} ask_detail"
    assert talk.act("ask_detail").details == (asked,)
    assert asked not in talk.state.frame("restaurant").details


def test_a_weekday_that_does_not_fit_its_date_is_refused(talk):
    assert talk.say(table(date=None), WrongWeekday("restaurant", FRIDAY)) == "wrong_weekday ask_detail"


def test_a_reference_works_in_a_later_session(booked):
    later = Talk(bookings=booked.bookings)
    assert later.say(Cancel()) == "no_booking ask_more"
    later.say(Cancel(Which(reference=next(iter(booked.bookings)))))
    later.say(Signal.YES)
    booked.say(Show())
    assert booked.act("status").status == "cancelled"


def test_guesses_at_references_are_limited():
    assert Talk(may_quote=False).say(Show(Which(reference="AAAA2222"))) == "too_many_guesses ask_more"


def test_no_other_venue_is_booked_in_place_of_one_that_is_gone(talk):
    talk.say(want("restaurant", food="italian", area="north", pricerange="cheap"))
    (offered,) = talk.rows("offer")
    talk.move_to(town_with(lambda row: None if row == offered else row))
    assert talk.say(Book("restaurant"), give("restaurant", people="2", date=FRIDAY, time="18:00")).startswith(
        "gone"
    )
    assert (talk.standing, talk.state.pending) == ([], ())


def test_a_retimed_train_is_not_booked_twice(seats):
    seats.move_to(town_with(lambda row: replace(row, key=row.key + "'")))
    seats.say(ROUTE, Constrain("train", "leaveat", Between(low="09:00")))
    assert seats.say(Book("train"), give("train", people="2")) == "already_booked ask_more"


def test_a_booking_can_be_cancelled_after_its_domain_is_gone(talk):
    talk.say(ROOM)
    talk.move_to(town_with(lambda row: None if row.domain == "hotel" else row))
    talk.say(Cancel())
    talk.say(Signal.YES)
    assert talk.standing == []


def test_an_old_booking_is_changed_and_given_no_date(booked):
    (old,) = booked.bookings.values()
    booked.bookings[old.reference] = replace(old, details={"people": "2", "day": "friday", "time": "18:00"})
    booked.say(Change(Which(date=FRIDAY)), give("restaurant", people="3"))
    assert booked.pending.details == {"people": "3", "day": "friday", "time": "18:00"}
    booked.say(give("restaurant", date=SATURDAY))
    assert booked.pending.details == {"people": "3", "date": SATURDAY, "time": "18:00"}


def test_bookings_of_two_kinds_are_changed_together(booked):
    booked.say(ROOM)
    booked.say(Change(Which(is_all=True)), Shift("restaurant", "people", 1))
    booked.say(Signal.YES)
    assert [each.details["people"] for each in booked.bookings.values()] == ["3", "3"]


def test_a_cancellation_that_is_taken_back_for_a_change_is_the_change(booked):
    booked.say(Cancel(), Change(), give("restaurant", date=SATURDAY))
    assert booked.pending.action == "change"


def test_a_cancellation_that_is_dropped_says_that_the_booking_stands(booked):
    booked.say(Cancel())
    assert booked.say(Signal.NO) == "dropped status ask_more"


def test_calling_off_a_second_booking_says_that_the_first_stands(booked):
    booked.say(table("jade lantern", time=None))
    assert booked.say(Cancel(Which("restaurant"))) == "dropped status ask_more"


def test_a_second_booking_may_be_the_same_as_before(booked):
    booked.say(Book("restaurant"), give("restaurant", date=SATURDAY))
    booked.say(Refer("restaurant", "people"), Refer("restaurant", "time"))
    assert booked.pending.details == {"date": SATURDAY, "people": "2", "time": "18:00"}


class TestWithAnOperator:
    @pytest.fixture
    def sent(self):
        talk = Talk(has_operator=True)
        assert talk.say(table()) == "requested ask_more"
        return talk, talk.decision.written[0]

    def test_booked_is_said_once_it_is_accepted(self, sent):
        talk, booking = sent
        assert talk.answer(lifecycle.accept(booking, {"table": "7"})) == "done ask_more"
        assert talk.state.awaited == ()

    def test_a_late_outcome_is_heard_once_on_the_next_turn(self, sent):
        talk, booking = sent
        assert talk.say(Signal.THANK) == "welcome ask_more"
        talk.bookings[booking.reference] = lifecycle.accept(booking, {})
        assert talk.say(Signal.THANK).startswith("done")
        assert talk.say(Signal.THANK) == "welcome ask_more"

    def test_an_outcome_is_not_told_twice_to_one_who_asks_for_it(self, sent):
        talk, booking = sent
        talk.bookings[booking.reference] = lifecycle.accept(booking, {})
        assert talk.say(Show()) == "done ask_more"

    def test_an_unanswered_cancellation_is_told_as_that(self, sent):
        talk, booking = sent
        talk.answer(lifecycle.accept(booking, {}))
        talk.say(Cancel())
        talk.say(Signal.YES)
        talk.say(Show())
        assert talk.act("requested").request.action == "cancel"

    def test_what_the_operator_did_not_give_is_admitted(self):
        talk = Talk(has_operator=True)
        talk.say(Book("taxi"), give("taxi", departure="a", destination="b", leaveat="10:00"))
        talk.answer(lifecycle.accept(talk.decision.written[0], {"car": "green Skoda"}))
        assert talk.say(Ask("taxi", "car")) == "status ask_more"
        assert talk.say(Ask("taxi", "phone")) == "status cannot_answer ask_more"
        assert talk.act("cannot_answer").texts == ("the contact number",)

    def test_alternatives_come_in_order(self, sent):
        talk, booking = sent
        talk.answer(lifecycle.refuse(booking, [{"time": "20:00"}, {"time": "17:00"}]))
        assert [each["time"] for each in talk.act("ask_alternative").alternatives] == ["17:00", "20:00"]

    def test_an_alternative_can_be_taken(self, sent):
        talk, booking = sent
        assert talk.answer(lifecycle.refuse(booking, [{"time": "20:00"}])) == "refused ask_alternative"
        assert talk.say(Signal.YES) == "read_back ask_consent"
        assert (talk.pending.action, talk.pending.details["time"]) == ("make", "20:00")

    def test_a_refused_change_leaves_the_booking_as_it_was(self, sent):
        talk, booking = sent
        talk.answer(lifecycle.accept(booking, {}))
        talk.say(Change(), give("restaurant", time="19:00", people="3"))
        talk.say(Signal.YES)
        talk.answer(lifecycle.refuse(talk.decision.written[0], [{"time": "20:00"}, {"time": "21:00"}]))
        assert talk.standing == [("forno rosso", "2", FRIDAY, "18:00")]
        talk.say(give("restaurant", time="21:00"))
        assert talk.pending.details == {"people": "3", "date": FRIDAY, "time": "21:00"}


@pytest.fixture
def busy():
    talk = Talk()
    for day in range(61):
        talk.say(table(date=(NOW.date() + timedelta(day + 1)).isoformat()))
    return talk


def test_however_many_bookings_stand_none_is_doubled_or_left_out(busy):
    assert busy.say(table(date="2027-05-04")).startswith("already_booked")
    busy.say(Show())
    assert sum(act.move == "status" for act in busy.acts) + busy.act("more_bookings").count == 61
    busy.say(Cancel(Which(is_all=True)))
    busy.say(Signal.YES)
    assert busy.standing == []
    busy.say(Signal.THANK)
    assert len(busy.state.references) == 50


@pytest.mark.parametrize("order", [[Cancel()], [Change(), *give("restaurant", people="3")]])
def test_a_yes_to_what_has_been_cancelled_meanwhile_is_told_just_that(order):
    talk = Talk()
    talk.say(table())
    talk.say(order)
    (booking,) = talk.bookings.values()
    talk.bookings[booking.reference] = lifecycle.record(booking.request(Action.CANCEL), booking, {})
    assert talk.say(Signal.YES) == "status ask_more"
    assert talk.act("status").status == "cancelled"
