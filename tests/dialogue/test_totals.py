import pytest

from service.database import load_town
from service.dialogue.commands import (
    Ask,
    Book,
    Browse,
    Browsing,
    Compare,
    Constrain,
    Shift,
    Signal,
    Then,
    Total,
)
from service.schema import Between, Domain, Field, Kind, Role
from service.schema.details import PEOPLE, STAY
from service.schema.prices import Basis, basis_of
from tests.dialogue.talk import FRIDAY, ROOM, ROUTE, Talk, give, table, want

MERIDIAN = want("hotel", name="the grand meridian")


@pytest.mark.parametrize(
    ("supposed", "text"),
    [
        ({"stay": "2"}, "The Grand Meridian comes to £290 (2 nights at £145 a night)."),
        ({"stay": "3", "rooms": "2"}, "comes to £870 (2 rooms for 3 nights at £145 a night)."),
        ({"stay": "1", "people": "5"}, "comes to £145 (1 room for 1 night at £145 a night)."),
        ({}, "The Grand Meridian costs £145 a night."),
    ],
)
def test_a_total_shows_its_working_and_begins_no_booking(talk, supposed, text):
    talk.say(Total("hotel"), MERIDIAN, give("hotel", **supposed))
    assert text in talk.text
    assert (talk.state.drafts, talk.state.frame("hotel").details) == ((), supposed)


def test_a_read_back_has_its_total_and_its_day_of_leaving(talk):
    talk.say(ROOM, give("hotel", rooms="2"), Signal.UNSURE)
    assert (
        "book 2 rooms at Milestone Inn for 2 people on Friday 7 May 2027 for 2 nights "
        "until Sunday 9 May 2027, which comes to £180 (2 rooms for 2 nights at £45 a night)."
    ) in talk.text


def test_a_supposed_night_more_changes_nothing(talk):
    talk.say(ROOM)
    assert talk.say(Total("hotel"), Shift("hotel", "stay", 1)) == "total ask_more"
    assert talk.act("total").costs[0].amount == 135


def test_a_trip_is_summed_and_what_has_no_price_is_said(talk):
    talk.say(ROOM)
    talk.say(table())
    talk.say(ROUTE, Constrain("train", "leaveat", Between(low="09:00")))
    talk.say(Book("train"), give("train", people="2"))
    talk.say(Book("taxi"), give("taxi", departure="home", destination="work", leaveat="08:00", date=FRIDAY))
    assert talk.say(Total()) == "total no_total ask_more"
    assert "that makes roughly £120 in all, or roughly £60 a head." in talk.text
    assert "I don't have a total for your taxi." in talk.text


def test_a_price_that_may_be_for_each_is_said_to_be_so(tmp_path):
    (tmp_path / "tours.csv").write_text("name,price per day\nFen Walks,£26\nRiver Days,£30\n")
    (tmp_path / "town.toml").write_text('[domains.tour]\nbooking = ["date", "people"]\n')
    talk = Talk(load_town(tmp_path))
    talk.say(Total("tour", 2 * 24 * 60), want("tour", name="Fen Walks"))
    assert "£52 (2 days at £26 a day). I don't know whether that is for each person" in talk.text


def test_a_main_course_makes_only_an_estimate(talk):
    talk.say(table("chez odile"), Signal.UNSURE)
    assert talk.act("read_back").costs == ()
    talk.say(Total("restaurant"), give("restaurant", people="14"))
    assert "roughly £378 (14 people at £27 each), going by its main course price" in talk.text
    assert talk.pending.details["people"] == "2"


@pytest.mark.parametrize("field", ["price_per_night", "pricerange"])
def test_a_price_that_is_asked_for_so_many_nights_is_a_total_and_they_are_not_asked_again(talk, field):
    assert talk.say(Ask("hotel", field), MERIDIAN, give("hotel", stay="3")) == "total ask_book"
    assert talk.act("total").costs[0].amount == 435
    talk.say(Book("hotel"), give("hotel", people="2", date=FRIDAY))
    assert talk.pending.details["stay"] == "3"


def test_rows_that_are_compared_each_get_their_total(talk):
    rows = ("hotel/bramble end/1", "hotel/damson court hotel/1")
    talk.say(Compare("hotel", rows), Total("hotel"), give("hotel", stay="3"))
    assert [act.costs[0].amount for act in talk.acts if act.move == "total"] == [120, 720]


@pytest.mark.parametrize(("limit", "nightly"), [(600.0, 100), (150.0, 150)])
def test_a_budget_beyond_any_nightly_price_is_for_the_whole_stay(talk, limit, nightly):
    talk.say(give("hotel", stay="3", rooms="2"), Constrain("hotel", "price_per_night", Between(high=limit)))
    assert talk.act("count").wanted == {"price_per_night": Between(high=nightly)}


def test_a_question_about_the_price_range_gets_the_amount_too(talk):
    talk.say(want("attraction", name="the bicycle museum"), Ask("attraction", "pricerange"))
    assert talk.act("inform").fields == ("pricerange", "fee")


def test_with_no_row_in_view_it_waits_for_one(talk):
    talk.say(Total("hotel"), give("hotel", stay="2"))
    assert "price_per_night" in talk.act("list").fields


@pytest.mark.parametrize(
    ("label", "details", "basis"),
    [
        ("price per night", (PEOPLE, STAY), Basis("night", False)),
        ("price per person per night", (PEOPLE, STAY), Basis("night", True)),
        ("price", (PEOPLE, STAY), None),
        ("hourly rate", (PEOPLE,), Basis("hour", None)),
        ("price per boat", (PEOPLE,), Basis(None, False)),
        ("price", (PEOPLE,), Basis(None, None)),
        ("entrance fee", (), Basis(None, True)),
        ("child ticket price", (), None),
        ("deposit per day", (), None),
    ],
)
def test_what_a_heading_says_a_price_is_for(label, details, basis):
    domain = Domain("place", "place", "places", details={each.key: each for each in details})
    assert basis_of(domain, Field("price", Kind.NUMBER, label, Role.PRICE)) == basis


def test_each_rider_has_a_bike_for_the_day_and_it_counts_towards_the_trip(talk):
    talk.say(ROOM)
    bikes = want("bike_hire", name="Freewheel Cycles") + give("bike_hire", people="4", time="10:00")
    talk.say(Book("bike_hire"), bikes)
    assert "book 4 bikes at Freewheel Cycles on Friday" in talk.text
    talk.say(Signal.YES, Then(), Total("bike_hire"))
    assert "£44 (4 bikes for 1 day at £11 a day each); that makes £134 in all" in talk.text


def test_a_sight_that_was_chosen_counts_towards_the_trip_and_one_that_was_only_offered_does_not(booked):
    booked.say(want("attraction", type="swimmingpool"), Browse("attraction", Browsing.RECOMMEND))
    booked.say(Total())
    assert [cost.amount for cost in booked.act("total").costs] == [19]
    booked.say(want("attraction", name="the bicycle museum"))
    booked.say(Total())
    assert "that makes roughly £23 in all, or roughly £11.50 a head" in booked.text


def test_two_totals_in_one_message_are_added_up_once(booked):
    museum = want("attraction", name="the bicycle museum")
    moves = booked.say(museum, Total("attraction"), Then(), Total("restaurant"))
    assert (moves.count("total"), len(booked.act("total").costs)) == (1, 2)


@pytest.mark.parametrize("parting", [[], [Then()]])
def test_the_price_of_a_return_is_that_of_both_ways(talk, parting):
    talk.say(ROUTE, Constrain("train", "leaveat", Between(low="09:00")))
    talk.say(Ask("train", "price"), parting, Book("train", is_return=True))
    assert [cost.amount for cost in talk.act("total").costs] == [5.5, 5.5]
    assert talk.standing == []


def test_a_price_is_not_said_again_beside_its_total(talk):
    talk.say(ROOM, Ask("hotel", "price_per_night"), Total("hotel"))
    assert (talk.text.count("£45 a night"), talk.text.count("£90")) == (1, 1)


def test_a_sum_for_parties_of_two_sizes_is_not_shared_out(talk):
    talk.say(ROOM)
    talk.say(table(people="4"))
    talk.say(Total())
    assert talk.text.count("in all.") == 1


def test_the_fare_of_a_train_that_is_being_ordered_leaves_out_the_rest_of_the_trip(booked):
    booked.say(ROUTE, Constrain("train", "leaveat", Between(low="09:00")))
    booked.say(Book("train"), Ask("train", "price"))
    assert [cost.amount for cost in booked.act("total").costs] == [11]
