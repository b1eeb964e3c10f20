"""Journeys and rides as parts of an outing: what goes unsaid, the way back, and the choice of a day."""

import pytest

from service.dialogue.commands import Ask, Book, Cancel, Constrain, Refer, Signal, Sort, Then
from service.schema import Between, OneOf, OpenAt
from tests.dialogue.talk import FRIDAY, ROOM, ROUTE, SATURDAY, give, table, want

BACK, TAXI = Book("train", is_return=True), Book("taxi")
LONDON = want("train", destination="london kings cross")
EITHER_DAY = Constrain("train", "day", OneOf((FRIDAY, SATURDAY)))


def after(time):
    return Constrain("train", "leaveat", Between(low=time))


def legs(talk):
    return [(each.details["departure"], each.details["destination"]) for each in talk.state.pending]


@pytest.mark.parametrize(
    ("end", "route"), [("departure", "from Ely to Cambridge"), ("destination", "from Cambridge to Ely")]
)
def test_the_only_possible_other_end_is_said_and_not_asked(talk, end, route):
    talk.say(want("train", day=FRIDAY, **{end: "ely"}), after("09:00"))
    assert route in talk.text


def test_a_return_with_one_end_has_two_legs_however_often_it_is_said(talk):
    party = give("train", people="3")
    talk.say(
        want("train", destination="ely", day=FRIDAY),
        after("09:00"),
        BACK,
        Then(),
        after("17:00"),
        party,
        BACK,
    )
    assert legs(talk) == [("cambridge", "ely"), ("ely", "cambridge")]
    assert talk.say(Signal.YES, Then(), ROUTE, after("17:00"), BACK) == "done done ask_more"


def test_the_way_back_learns_its_end_from_the_way_there(talk):
    party = give("train", people="2")
    talk.say(
        want("train", destination="cambridge", day=FRIDAY),
        after("09:00"),
        party,
        Then(),
        after("17:00"),
        BACK,
    )
    assert "For your journey to Cambridge, where" in talk.text
    talk.say(want("train", departure="ely"))
    assert legs(talk) == [("ely", "cambridge"), ("cambridge", "ely")]


def test_what_waits_is_named_once_and_again_in_its_question(talk):
    talk.say(table(), Then(), ROUTE, give("train", people="2"), Then(), Book("hotel"), Then(), BACK)
    assert (talk.text.count("Once this is settled"), talk.text.count("Then I'll see to")) == (1, 2)
    assert "queued" not in talk.say(Signal.YES)
    assert "For your journey from Ely to Cambridge, what time" in talk.text


@pytest.mark.parametrize(("venue", "name"), [(table(), "forno rosso"), (ROOM, "milestone inn")])
def test_a_taxi_ordered_beside_a_booking_goes_there(talk, venue, name):
    talk.say(venue, Then(), TAXI, give("taxi", departure="home", leaveat="17:00"))
    assert talk.state.pending[-1].details.items() >= {"destination": name, "date": FRIDAY}.items()


def test_a_taxi_on_the_first_day_of_a_stay_meets_the_train(talk):
    talk.say(ROUTE, after("09:00"))
    talk.say(ROOM)
    talk.say(TAXI)
    ends = {"departure": "Cambridge station", "destination": "milestone inn"}
    assert talk.pending.details == ends | {"date": FRIDAY, "leaveat": "09:24"}


@pytest.mark.parametrize("again", [Book("taxi", is_instead=True), Refer("taxi", "leaveat")])
def test_a_ride_in_place_of_a_cancelled_one_keeps_the_rest(talk, again):
    ride = {"departure": "home", "destination": "work", "date": FRIDAY, "leaveat": "15:00"}
    talk.say(TAXI, give("taxi", **ride))
    talk.say(Cancel())
    talk.say(Signal.YES)
    talk.say(again, give("taxi", destination="school"))
    assert talk.pending.details == ride | {"destination": "school"}


@pytest.mark.parametrize(("time", "day"), [("23:30", FRIDAY), ("02:00", SATURDAY)])
def test_a_ride_home_is_on_the_night_of_the_outing(talk, time, day):
    talk.say(want("attraction", type="nightclub"), Constrain("attraction", "openhours", OpenAt(FRIDAY, None)))
    talk.say(want("attraction", name="velvet moth"))
    talk.say(TAXI, Refer("taxi", "departure", "attraction"), give("taxi", destination="home", leaveat=time))
    assert talk.pending.details["date"] == day


def test_an_order_outlasts_the_questions_about_the_route(talk):
    talk.say(Sort("train", "leaveat", True))
    talk.say(LONDON, want("train", day=FRIDAY), after("18:00"))
    assert "23:15" in talk.text


def test_the_cheaper_of_two_days_is_taken(talk):
    talk.say(LONDON, EITHER_DAY, Sort("train", "price", False))
    assert "on Saturday 8 May" in talk.text
    assert talk.act("offer").order.field == "price"


def test_a_fare_is_given_for_each_day(talk):
    talk.say(LONDON, EITHER_DAY, Ask("train", "price"))
    assert all(each in talk.text for each in ("Friday", "£26", "Saturday", "£20.80"))
