"""What carries from one booking to the next, and how their times relate."""

import pytest

from service.dialogue.commands import (
    Ask,
    Book,
    Browse,
    Browsing,
    Cancel,
    Change,
    Constrain,
    Note,
    ProseMatch,
    Refer,
    Seek,
    Shift,
    Show,
    Signal,
    Sort,
    Then,
    Total,
    Unheld,
    Which,
)
from service.schema import Between, OpenAt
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


def test_all_bookings_move_by_a_day_once_even_if_the_agent_had_to_ask_which(seats):
    seats.say(ROOM)
    seats.say(table(date=SATURDAY))
    assert seats.say(Change(), give("hotel", date=SATURDAY), Shift("hotel", "date", 1)).endswith("ask_which")
    seats.say(Change(Which(is_all=True)))
    assert [each.details["date"] for each in seats.state.pending] == [SATURDAY, SATURDAY, SUNDAY]


def test_a_day_and_the_shift_that_leads_to_it_are_one_move(booked):
    booked.say(Change(), give("restaurant", date=SATURDAY), Shift("restaurant", "date", 1))
    assert booked.pending.details["date"] == SATURDAY


@pytest.mark.parametrize(("day", "action"), [({}, "change"), ({"date": SATURDAY}, "make")])
def test_a_booked_venue_with_a_new_time_is_a_change_unless_it_is_for_another_day(booked, day, action):
    booked.say(want("restaurant", name="forno rosso"), give("restaurant", time="20:30", **day))
    assert (booked.pending.action, booked.pending.details["time"]) == (action, "20:30")


class TestARideToATable:
    @pytest.fixture
    def ride(self, booked):
        booked.say(TAXI, give("taxi", departure="home", destination="forno rosso"))
        assert booked.say(Signal.YES) == "done ask_more"
        return booked

    @pytest.mark.parametrize(
        ("change", "moved"),
        [({"time": "19:30"}, (FRIDAY, "19:30")), ({"date": SATURDAY}, (SATURDAY, "18:00"))],
    )
    def test_it_is_offered_to_move_with_the_table(self, ride, change, moved):
        ride.say(Change(Which("restaurant")), give("restaurant", **change))
        assert ride.say(Signal.YES) == "done read_back ask_consent"
        assert ride.say(Signal.YES) == "done ask_more"
        taxi = ride.act("done").request
        assert (taxi.action, taxi.details["date"], taxi.details["arriveby"]) == ("change", *moved)

    def test_it_stays_if_the_user_says_no(self, ride):
        ride.say(Change(Which("restaurant")), give("restaurant", time="19:30"))
        ride.say(Signal.YES)
        assert ride.say(Signal.NO) == "dropped status ask_more"
        assert ride.act("status").request.details["arriveby"] == "18:00"

    def test_it_is_left_alone_if_the_table_has_not_moved(self, ride):
        ride.say(Change(Which("restaurant")), give("restaurant", people="3"))
        assert ride.say(Signal.YES) == "done ask_more"

    def test_both_are_shifted_once(self, ride):
        ride.say(Change(Which(is_all=True)), Shift("taxi", "leaveat", 60))
        assert ride.say(Signal.YES) == "done done ask_more"
        assert all("19:00" in each for each in ride.standing)

    @pytest.mark.parametrize(
        "order", [[Book("taxi", is_again=True)], [TAXI, Refer("taxi", "arriveby", "taxi")]]
    )
    def test_a_second_can_be_just_like_it(self, ride, order):
        assert ride.say(order) == "read_back ask_consent"
        ride.say(Signal.YES)
        assert len(ride.standing) == 3


@pytest.mark.parametrize(("time", "day"), [("22:15", FRIDAY), ("09:30", "2027-05-03")])
def test_a_ride_is_on_the_day_of_the_outing_unless_its_time_is_about_to_come(booked, time, day):
    booked.say(TAXI, give("taxi", departure="home", destination="work", leaveat=time), Signal.UNSURE)
    assert booked.pending.details["date"] == day


def test_a_ride_to_the_station_is_in_time_for_the_train_that_is_ordered_with_it(talk):
    train = [Book("train"), *ROUTE, Constrain("train", "leaveat", Between(low="09:00"))]
    talk.say(
        train,
        give("train", people="1"),
        Then(),
        TAXI,
        give("taxi", departure="home", destination="Ely station"),
    )
    assert talk.state.pending[1].details.items() >= {"date": FRIDAY, "arriveby": "08:48"}.items()
    assert talk.say(Signal.YES) == "done done ask_more"


def test_a_shift_with_no_time_to_move_counts_from_the_last_journey(seats):
    seats.say(table(time=None))
    seats.say(Shift("restaurant", "time", 180))
    assert seats.pending.details["time"] == "12:19"


def test_a_stay_lasts_from_the_way_there_to_the_way_back(seats):
    seats.say(
        Book("train", is_return=True),
        want("train", day=SUNDAY),
        Constrain("train", "leaveat", Between(low="17:00")),
    )
    seats.say(Signal.YES)
    seats.say(ROOM[:2])
    assert seats.pending.details == {"people": "2", "date": FRIDAY, "stay": "2"}


def test_a_large_party_is_asked_how_many_rooms(talk):
    assert talk.say(ROOM, give("hotel", people="8")) == "ask_detail"
    assert "many rooms do you need?" in talk.text
    talk.say(give("hotel", rooms="4"))
    assert talk.act("read_back").costs[0].amount == 360


@pytest.mark.parametrize("fits", [(), (ProseMatch("hotel/the bunkhouse/1", "It provides bed linen."),)])
def test_a_wish_beside_the_order_for_a_settled_venue_is_a_note(talk, fits):
    talk.say(want("hotel", area="west", pricerange="cheap"), Browse("hotel", Browsing.RECOMMEND))
    talk.say(ROOM[0], ROOM[2:], Unheld("hotel", "twin beds", False, fits=fits))
    assert (talk.pending.name, talk.pending.details["note"]) == ("milestone inn", "twin beds")


def test_a_wish_beside_a_search_is_no_note(talk):
    talk.say(ROOM[0], ROOM[2:], want("hotel", area="west"), Unheld("hotel", "lively", False))
    assert "note" not in talk.pending.details
    assert talk.act("cannot_check").texts == ("lively",)


def test_a_flag_beside_a_yes_is_read_back_as_a_note(talk):
    talk.say(ROOM, Signal.UNSURE)
    talk.say(Signal.YES, want("hotel", parking="yes"))
    assert (talk.standing, talk.pending.details["note"]) == ([], "parking")


class TestARideFromTheStation:
    @pytest.fixture
    def ride(self, talk):
        ends = give("taxi", departure="Cambridge station", destination="milestone inn")
        assert talk.say(TAXI, ends, give("taxi", leaveat="18:15")) == "done ask_more"
        return talk

    def order(self, time):
        return [TAXI, *give("taxi", departure="station", destination="milestone inn", leaveat=time)]

    def test_another_at_about_that_time_is_offered_in_its_place(self, ride):
        assert ride.say(self.order("18:45")) == "replacing read_back ask_consent"
        assert ride.say(Signal.YES) == "done read_back ask_consent"
        ride.say(Signal.YES)
        assert ["18:45" in each for each in ride.standing] == [True]

    def test_another_hours_later_is_one_of_its_own(self, ride):
        assert ride.say(self.order("22:00")) == "done ask_more"

    def test_a_late_train_that_is_not_booked_moves_it(self, ride):
        ride.say(Change(Which("train")), Constrain("train", "leaveat", Between(low="18:45")))
        assert (ride.pending.action, ride.pending.details["leaveat"]) == ("change", "18:45")

    def test_a_note_beside_its_reference_changes_it(self, ride):
        ride.say(Show(Which(reference=next(iter(ride.bookings)))), TAXI, Note("a large car"))
        assert (ride.pending.action, ride.pending.details["note"]) == ("change", "a large car")

    def test_a_change_that_may_be_to_it_is_asked_about_before_the_next_order(self, ride):
        ride.say(table())
        back = [Book("taxi", is_return=True), *give("taxi", leaveat="20:30")]
        assert ride.say(Change(), Note("a large car"), Then(), back).endswith("queued ask_which")
        ride.say(Change(Which("taxi")))
        assert (ride.pending.action, ride.pending.details["note"]) == ("change", "a large car")
        ride.say(Signal.YES)
        assert (ride.pending.action, ride.pending.details["leaveat"]) == ("make", "20:30")


def test_a_new_time_beside_a_total_is_meant_and_voids_the_yes(talk):
    talk.say(table(), Signal.UNSURE)
    talk.say(Signal.YES, Then(), give("restaurant", people="2", time="19:30"), Total("restaurant"))
    assert (talk.standing, talk.pending.details["time"]) == ([], "19:30")


def test_a_yes_to_an_offer_and_the_order_that_follows_it_are_one_booking(stay):
    stay.say(want("restaurant", food="thai"), Browse("restaurant", Browsing.RECOMMEND))
    assert stay.state.has_asked("ask_book")
    stay.say(Signal.YES, Then(), give("restaurant", time="20:00"), Book("restaurant"))
    assert (len(stay.state.all_drafts), stay.pending.details["time"]) == (1, "20:00")


def test_a_yes_counts_after_a_reply_that_dropped_one_booking_and_read_back_the_other(talk):
    talk.say(table(), Then(), TAXI, give("taxi", departure="home", destination="work", leaveat="14:00"))
    assert talk.say(Cancel(Which("restaurant"))) == "dropped read_back ask_consent"
    assert talk.say(Signal.YES) == "done ask_more"


def test_a_ride_for_the_very_minute_of_the_table_arrives_then_unless_the_user_insists(booked):
    booked.say(TAXI, give("taxi", departure="home", destination="forno rosso", leaveat="18:00"))
    assert (booked.pending.details.get("leaveat"), booked.pending.details["arriveby"]) == (None, "18:00")
    booked.say(Signal.NO, give("taxi", leaveat="18:00"))
    assert booked.pending.details["leaveat"] == "18:00"


@pytest.mark.parametrize(
    ("given", "end"),
    [
        ({"departure": "Cambridge station", "arriveby": "17:45"}, "destination"),
        ({"destination": "Cambridge station", "leaveat": "19:30"}, "departure"),
    ],
)
def test_a_ride_just_before_a_table_goes_there_and_one_soon_after_leaves_from_there(booked, given, end):
    booked.say(TAXI, give("taxi", **given))
    assert booked.pending.details == given | {end: "forno rosso", "date": FRIDAY}


def test_the_booked_restaurant_is_known_after_starting_over(booked):
    booked.say(Signal.START_OVER)
    booked.say(
        TAXI, Refer("taxi", "departure", "restaurant"), give("taxi", destination="home", leaveat="23:30")
    )
    assert booked.pending.details["departure"] == "forno rosso"


def test_an_order_is_for_the_time_at_which_the_venue_was_just_said_to_be_open(talk):
    talk.say(want("restaurant", name="forno rosso"), Ask("restaurant", "openhours", OpenAt(FRIDAY, "18:30")))
    talk.say(Book("restaurant"), give("restaurant", people="2"))
    assert talk.pending.details == {"people": "2", "date": FRIDAY, "time": "18:30"}


def test_a_train_to_where_the_last_one_left_from_is_the_way_back(talk):
    talk.say(
        want("train", departure="norwich", day=FRIDAY), Constrain("train", "leaveat", Between(low="10:00"))
    )
    talk.say(want("train", destination="norwich", day=SATURDAY), Sort("train", "leaveat", True))
    assert "from Cambridge to Norwich on Saturday" in talk.text


def test_the_train_too_orders_the_one_on_offer(talk):
    talk.say(ROUTE, Constrain("train", "leaveat", Between(low="09:00")))
    talk.say(ROOM, Signal.UNSURE)
    assert talk.say(Signal.YES, Then(), Seek("train")).startswith("done")
    assert talk.pending.details.items() >= {"leaveat": "09:03", "people": "2"}.items()


def test_what_is_queued_and_what_is_asked_about_are_called_as_a_person_would(talk):
    talk.say(ROUTE, Constrain("train", "leaveat", Between(low="09:00")))
    talk.say(Book("train"), Then(), Book("bike_hire"), want("bike_hire", name="Freewheel Cycles"))
    assert "see to your bike hire at Freewheel Cycles." in talk.text
    assert "For your journey on TR" in talk.text


def test_a_bike_shop_asks_how_many_bikes(talk):
    talk.say(Book("bike_hire"), want("bike_hire", name="Freewheel Cycles"), give("bike_hire", date=FRIDAY))
    assert "how many bikes do you need?" in talk.text


def test_a_new_day_for_the_taxis_that_are_read_back_with_a_table_is_the_tables_too(talk):
    there = [TAXI, *give("taxi", departure="home", destination="forno rosso")]
    talk.say(table(), Then(), there, Then(), Book("taxi", is_return=True), give("taxi", leaveat="22:30"))
    talk.say(Signal.NO, give("taxi", date=SATURDAY))
    assert [each.details["date"] for each in talk.state.pending] == [SATURDAY] * 3
    assert talk.say(Signal.YES) == "done done done ask_more"


@pytest.mark.parametrize("outing", [table(), ROOM])
def test_a_train_in_is_ordered_for_the_day_on_which_the_outing_begins(talk, outing):
    talk.say(outing)
    talk.say(
        Book("train"), want("train", departure="ely"), Constrain("train", "arriveby", Between(high="10:00"))
    )
    assert talk.pending.details["date"] == FRIDAY


def test_a_bare_detail_goes_to_whichever_booking_of_the_read_back_has_it(talk):
    talk.say(ROOM, Then(), TAXI, give("taxi", departure="home", destination="work", leaveat="14:00"))
    talk.say(give("restaurant", people="1"))
    assert [each.details.get("people") for each in talk.state.pending] == ["1", None]


def test_two_changes_to_one_booking_are_one_read_back(booked):
    change = Change(Which("restaurant"))
    moves = booked.say(change, give("restaurant", people="3"), Then(), change, Note("a highchair"))
    assert moves == "read_back ask_consent"
    assert booked.pending.details.items() >= {"people": "3", "note": "a highchair"}.items()


def test_that_a_queued_venue_is_closed_is_said_before_the_yes(talk):
    bikes = [Book("bike_hire"), *want("bike_hire", name="Freewheel Cycles"), *give("bike_hire", date=SUNDAY)]
    assert talk.say(bikes, Then(), table(date=SUNDAY)) == "read_back closed queued ask_consent"
