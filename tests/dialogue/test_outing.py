"""What carries from one booking to the next, and how their times relate."""

import pytest

from service.dialogue.commands import Book, Cancel, Change, Constrain, Refer, Shift, Show, Signal, Which
from service.schema import Between
from tests.dialogue.talk import FRIDAY, ROOM, ROUTE, SATURDAY, Talk, give, table, want

SUNDAY = "2027-05-09"
TAXI = Book("taxi")


@pytest.fixture
def seats(talk):
    """On the 09:03 from Ely, which arrives at 09:19."""
    talk.say(ROUTE, Constrain("train", "leaveat", Between(low="09:00")))
    assert talk.say(Book("train"), give("train", people="2")) == "done ask_more"
    return talk


@pytest.fixture
def stay(talk):
    assert talk.say(ROOM) == "done ask_more"
    return talk


def test_the_party_and_the_day_are_read_back_and_not_asked_again(stay):
    assert stay.say(table(people=None, date=None)) == "read_back ask_consent"
    assert stay.pending.details == {"people": "2", "date": FRIDAY, "time": "18:00"}


def test_a_second_of_a_kind_takes_the_party_but_asks_for_its_day(booked):
    assert booked.say(table("jade lantern", people=None, date=None)) == "ask_detail"
    assert booked.act("ask_detail").details == ("date",)


def test_what_was_carried_over_can_be_shifted(stay):
    stay.say(table(people=None, date=None))
    stay.say(Shift("restaurant", "people", 1))
    assert stay.pending.details["people"] == "3"


def test_a_bare_taxi_runs_from_the_stay_to_the_table_in_time_for_it(stay):
    stay.say(table(date=SATURDAY))
    stay.say(TAXI)
    assert stay.pending.details == {
        **{"departure": "milestone inn", "destination": "forno rosso"},
        **{"date": SATURDAY, "arriveby": "18:00"},
    }


def test_a_taxi_does_not_start_from_a_stay_that_is_over_by_then(stay):
    stay.say(table(date="2027-05-20"))
    assert stay.say(TAXI) == "ask_detail"
    assert stay.act("ask_detail").details == ("departure",)


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        (
            [Refer("taxi", "leaveat", "train"), *give("taxi", destination="home")],
            {"departure": "Cambridge station", "destination": "home", "leaveat": "09:24"},
        ),
        (
            [Refer("taxi", "arriveby", "train"), *give("taxi", departure="home")],
            {"departure": "home", "destination": "Ely station", "arriveby": "08:48"},
        ),
        (
            [
                Refer("taxi", "arriveby", "train"),
                Shift("taxi", "arriveby", -30),
                *give("taxi", departure="home"),
            ],
            {"departure": "home", "destination": "Ely station", "arriveby": "08:33"},
        ),
    ],
)
def test_a_taxi_meets_a_train_or_leaves_a_margin_before_it(seats, commands, expected):
    assert seats.say(TAXI, commands) == "read_back ask_consent"
    assert seats.pending.details == expected | {"date": FRIDAY}


def test_half_an_hour_before_dinner(booked):
    booked.say(
        TAXI, Refer("taxi", "arriveby"), Shift("taxi", "arriveby", -30), give("taxi", departure="home")
    )
    assert booked.pending.details.items() >= {"arriveby": "17:30", "destination": "forno rosso"}.items()


def test_the_way_back_from_a_stay_is_on_its_last_day(seats):
    seats.say(ROOM)
    seats.say(Book("train", is_return=True), Constrain("train", "leaveat", Between(low="17:00")))
    assert seats.pending.details.items() >= {"date": SUNDAY, "departure": "cambridge", "people": "2"}.items()


@pytest.mark.parametrize("change", [[Shift("restaurant", "date", 7)], give("restaurant", date="2027-05-14")])
def test_the_same_again_next_week(booked, change):
    booked.say(want("restaurant", food="thai"))
    assert booked.say(Book("restaurant", is_again=True), change) == "read_back ask_consent"
    assert (booked.pending.action, booked.pending.name) == ("make", "forno rosso")
    assert booked.pending.details == {"people": "2", "date": "2027-05-14", "time": "18:00"}


@pytest.mark.parametrize("later", [give("hotel", date=SATURDAY), [Shift("hotel", "date", 1)]])
def test_a_stay_that_starts_later_may_end_as_before(stay, later):
    stay.say(Change(), later, Refer("hotel", "stay"))
    assert stay.pending.details == {"people": "2", "date": SATURDAY, "stay": "1"}


def test_a_sum_beside_a_shift_is_not_added_to(booked):
    booked.say(Shift("restaurant", "people", 2), give("restaurant", people="4"))
    assert booked.pending.details["people"] == "4"


@pytest.mark.parametrize(
    ("order", "moves"),
    [
        (table("amber palace"), "clash read_back ask_consent"),
        (table("amber palace", time="20:00"), "done ask_more"),
        (ROOM, "done ask_more"),
    ],
)
def test_a_clash_is_told_and_read_back(booked, order, moves):
    assert booked.say(order) == moves


def test_a_stay_clashes_with_another_stay(stay):
    other = [*ROOM[:1], *want("hotel", name="the bunkhouse"), *give("hotel", people="2", stay="1")]
    assert stay.say(other, give("hotel", date=SATURDAY)).startswith("clash")
    assert stay.say(other, give("hotel", date=SUNDAY)).startswith("done")


def test_a_train_that_is_not_booked_is_only_the_reason_for_a_change(booked):
    booked.say(Change(Which("train")), Shift("restaurant", "time", 30))
    assert booked.pending.details["time"] == "18:30"


def test_a_reference_answers_an_order_that_found_no_booking(booked):
    later = Talk(bookings=booked.bookings)
    assert later.say(Cancel()) == "no_booking ask_more"
    assert later.say(Show(Which(reference=next(iter(booked.bookings))))) == "read_back ask_consent"
    later.say(Signal.YES)
    assert later.standing == []
