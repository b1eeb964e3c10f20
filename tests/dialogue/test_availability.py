"""The agent looks before it offers."""

import pytest

from service.booking.places import Obstacle
from service.dialogue.commands import (
    Book,
    Browse,
    Browsing,
    Cancel,
    Change,
    Pick,
    Retract,
    Seek,
    Signal,
    Then,
    Vacancies,
)
from service.dialogue.state import History
from service.wording import TEMPLATES, Brief, Writer
from tests.booking.towns import small_town
from tests.dialogue.talk import FRIDAY, NOW, SATURDAY, Talk, give, table, want

SUNDAY, ON_FRIDAY = "2027-05-09", "on Friday 7 May 2027"


@pytest.fixture
def guest():
    """`guest(*commands)` is a new guest who has said them. All share the town's bookings."""
    bookings = {}

    def guest(*commands, **options):
        talk = Talk(options.pop("town", small_town()), bookings, **options)
        talk.say(*commands)
        return talk

    return guest


def text(talk):
    brief = Brief(TEMPLATES, talk.decision.plans, "", History(), NOW.date())
    return Writer({}, "cpu").word(talk.situation.town, [brief])[0].text


def offered(talk):
    return [" ".join(each.values()) for each in talk.act("ask_alternative").alternatives]


def is_booked(talk):
    return bool(talk.decision.written)


def olive(time, people="4", **details):
    return table("Olive", time=time, people=people, **details)


def room(date=FRIDAY, stay="1", **details):
    return [
        Book("hotel"),
        *want("hotel", name="The Lodge"),
        *give("hotel", people="2", date=date, stay=stay, **details),
    ]


def service(name="Haircut", time="10:00", **details):
    return [Book("service"), *want("service", name=name), *give("service", date=FRIDAY, time=time, **details)]


def stylist(talk):
    (booking,) = talk.decision.written
    return booking.details["stylist"]


@pytest.mark.parametrize(
    ("time", "people", "fits"),
    [
        ("19:30", "2", True),
        ("19:30", "3", False),
        ("18:01", "3", False),
        ("18:00", "6", True),
        ("20:30", "3", False),
    ],
)
def test_tables_overlap_in_time(guest, time, people, fits):
    guest(olive("19:30"))
    assert is_booked(guest(olive(time, people))) == fits


def test_only_those_who_are_there_together_add_up(guest):
    guest(olive("18:00")), guest(olive("19:30"))
    assert is_booked(guest(olive("19:00", "2")))


def test_a_booking_holds_its_place_past_midnight(guest):
    guest(table("Owl", time="23:30"))
    assert guest(table("Owl", date=SATURDAY, time="00:30")).act("no_room")
    assert guest(table("Owl", date=SATURDAY, time="01:00")).pending


def test_a_full_time_is_not_read_back_and_the_nearest_are_offered(guest):
    guest(olive("18:00"))
    talk = guest(olive("18:30"))
    assert text(talk) == (
        f"Sorry, Olive has no room for 4 people {ON_FRIDAY} at 18:30. "
        "Would you like it at 19:30, at 20:00 or at 20:30 instead?"
    )
    assert not talk.state.pending
    talk.say(give("restaurant", date=SATURDAY))
    assert talk.pending.details == {"people": "4", "date": SATURDAY, "time": "18:30"}


def test_with_no_time_left_that_day_the_nearest_days_are_offered(guest):
    guest(olive("18:30", date=SATURDAY)), guest(olive("20:00", date=SATURDAY))
    assert offered(guest(olive("19:00", date=SATURDAY))) == ["2027-05-06", FRIDAY, "2027-05-10"]


def test_with_no_hours_only_times_near_the_one_asked_for_are_offered(guest):
    guest(table("Nook", time="19:00"))
    assert offered(guest(table("Nook", time="19:00"))) == ["17:00", "17:30", "20:30"]
    talk = guest(want("restaurant", name="Nook"), Vacancies("restaurant"))
    assert "which times are free" in talk.act("cannot_check").texts


def test_a_booking_must_end_by_closing_time(guest):
    talk = guest(olive("20:31"))
    assert "closes too soon" in text(talk)
    assert offered(talk) == ["19:30", "20:00", "20:30"]


@pytest.mark.parametrize(("name", "largest"), [("Olive", 6), ("Fig", 4)])
def test_a_party_that_is_too_large_is_told_so_at_once(guest, name, largest):
    talk = guest(table(name, people="7", date=None, time=None))
    assert f"{name} takes bookings for up to {largest} people" in text(talk)
    assert talk.act("ask_detail").details == ("people",)


def test_a_place_that_goes_before_the_yes_is_told_of(guest):
    talk = guest(olive(None))
    talk.say(give("restaurant", time="18:00"))
    guest(olive("18:00"))
    assert talk.say(Signal.YES) == "no_room ask_alternative"


def test_a_change_or_a_cancellation_frees_what_it_held(guest):
    first = guest(olive("18:00"))
    first.say(Change(), give("restaurant", time="18:30", people="6"))
    first.say(Signal.YES)
    assert is_booked(first)
    assert not is_booked(guest(olive("18:00", "1")))
    first.say(Cancel()), first.say(Signal.YES)
    assert is_booked(guest(olive("18:00", "6")))


def test_an_overfull_booking_can_still_be_made_smaller(guest):
    talk = guest(olive("18:00", "6"))
    talk.move_to(small_town(**{"Greek,6": "Greek,2"}))
    talk.say(Change(), give("restaurant", people="5"))
    assert talk.pending.details["people"] == "5"


def test_a_place_at_one_branch_is_none_at_another(guest):
    town = small_town(**{"Fig,Greek": "Olive,Thai"})
    greek, thai = (Pick("restaurant", row.key) for row in town.named("restaurant", "Olive"))
    for branch in (thai, greek):
        talk = guest(branch, olive("18:00"), town=town)
        talk.say(Signal.YES)
    assert len({each.row for each in talk.bookings.values()}) == 2
    own = next(each for each in talk.bookings.values() if each.row == greek.row)
    places = talk.situation.places(town.schema["restaurant"], own)
    assert places.obstacle(town.row(thai.row), own.details) is Obstacle.FULL


@pytest.mark.parametrize("edits", [{}, {'with = "stylist"': ""}])
def test_a_booking_is_for_a_service_and_not_at_it(guest, edits):
    assert "booking for Haircut" in text(guest(service(), town=small_town(**edits)))


def test_the_same_order_again_is_not_told_that_it_is_full(guest):
    talk = guest(olive("18:00"))
    assert talk.say(olive("18:00")).startswith("already_booked")


def test_rooms_are_counted_by_night(guest):
    guest(room(stay="2", rooms="2"))
    assert not is_booked(guest(room("2027-05-06", stay="2")))
    assert not is_booked(guest(room(SATURDAY)))
    assert is_booked(guest(room(SUNDAY, rooms="2")))
    assert is_booked(guest(room("2027-05-06")))


def test_a_search_for_a_time_leaves_out_full_venues_and_says_so(guest):
    greek = [*want("restaurant", food="Greek"), *give("restaurant", date=FRIDAY, time="19:00", people="3")]
    guest(olive("19:00"))
    talk = guest(greek, Browse("restaurant", Browsing.LIST))
    assert {row for act in talk.acts for row in act.rows} == {small_town().named("restaurant", "fig")[0].key}
    assert f"left out those with no room for 3 people {ON_FRIDAY} at 19:00" in text(talk)

    guest(table("Fig", time="19:00"))
    talk = guest(greek)
    assert "none of them has room" in text(talk)
    assert not any(act.rows for act in talk.acts)


def test_free_times_are_listed_and_one_can_be_taken(guest):
    guest(olive("18:00"))
    talk = guest(
        want("restaurant", name="Olive"), Vacancies("restaurant"), give("restaurant", date=FRIDAY, people="3")
    )
    assert f"The free times for Olive {ON_FRIDAY} are 19:30, 20:00 and 20:30." in text(talk)
    talk.say(give("restaurant", date=SATURDAY))
    assert "on Saturday 8 May 2027 are 18:00 to 20:30." in text(talk)
    talk.say(give("restaurant", time="18:00"))
    assert talk.pending.details == {"people": "3", "date": SATURDAY, "time": "18:00"}


def test_a_question_about_times_sets_a_read_back_aside(guest):
    talk = guest(olive(None))
    talk.say(give("restaurant", time="18:00"))
    assert talk.say(Vacancies("restaurant"), Signal.YES) == "free_times ask_detail"
    assert not talk.say(Signal.YES).startswith("done")


def test_a_question_about_one_time_is_answered_and_books_nothing(guest):
    talk = guest(Vacancies("restaurant"), olive("19:00"))
    assert f"Olive has room for 4 people {ON_FRIDAY} at 19:00." in text(talk)
    assert talk.state.pending


def test_a_day_with_nothing_free_leads_to_the_next_that_has(guest):
    guest(olive("18:30", "6", date=SATURDAY)), guest(olive("20:00", "6", date=SATURDAY))
    latest = Vacancies("restaurant", "latest")
    talk = guest(want("restaurant", name="Olive"), latest, give("restaurant", date=SATURDAY))
    assert "Olive has no room on Saturday 8 May 2027" in text(talk)
    assert "The latest free time for Olive is Monday 10 May 2027 at 20:30." in text(talk)


def test_the_times_that_are_asked_for_after_a_booking_are_for_moving_it(guest):
    talk = guest(olive("18:00"))
    talk.say(Vacancies("restaurant"))
    assert f"{ON_FRIDAY} are 18:00 to 20:30." in text(talk)
    talk.say(give("restaurant", time="19:00"))
    assert (talk.pending.action, talk.pending.details["time"]) == ("change", "19:00")


def test_the_earliest_slot_waits_for_the_service_and_is_taken_with_a_yes(guest):
    talk = guest(Vacancies("service", "earliest"), give("service", stylist="Sam"))
    talk.say(want("service", name="Colour"))
    assert "The earliest free time for Colour with Sam is Thursday 6 May 2027 at 10:00." in text(talk)
    talk.say(Signal.YES)
    assert talk.pending.details == {"date": "2027-05-06", "time": "10:00", "stylist": "Sam"}


def test_whoever_is_free_is_taken_within_their_hours(guest):
    assert [stylist(guest(service("Colour"))), stylist(guest(service(time="11:00")))] == ["Jo", "Sam"]
    talk = guest(service(time="11:15"))
    assert f"nobody is free {ON_FRIDAY} at 11:15" in text(talk)
    assert stylist(guest(service(time="11:45"))) == "Sam"
    assert not is_booked(guest(service(time="13:30")))


def test_a_named_person_who_is_busy_leads_to_other_times_or_to_anyone(guest):
    guest(service(stylist="Jo"))
    talk = guest(service(stylist="Jo"))
    assert f"Jo isn't free {ON_FRIDAY} at 10:00" in text(talk)
    assert offered(talk) == ["09:00", "11:00", "Sam"]
    talk.say(Retract("service", "stylist"))
    assert talk.pending.details["stylist"] == "Sam"
    talk.say(Signal.YES)
    assert stylist(talk) == "Sam"


def test_a_yes_never_books_another_person_than_was_read_back(guest):
    talk = guest(service()[:-1])
    talk.say(give("service", time="10:00"))
    guest(service(stylist=talk.pending.details["stylist"]))
    talk.say(Signal.YES)
    assert (is_booked(talk), talk.pending.details["stylist"]) == (False, "Sam")


def test_a_booking_from_before_there_was_staff_needs_someone(guest):
    guest(service(), town=small_town(**{'with = "stylist"': ""}))
    assert is_booked(guest(service(stylist="Sam")))
    assert not is_booked(guest(service()))


def test_a_visitor_at_the_limit_is_told_so(guest):
    assert guest(olive("18:00"), allowance=0).act("booking_limit")
    assert is_booked(guest(olive("18:00"), allowance=1))


def test_two_that_are_ordered_together_do_not_share_one_place(guest):
    talk = guest(service(), Then(), service("Colour"))
    assert [each.details["stylist"] for each in talk.state.pending] == ["Jo", "Sam"]
    talk.say(Signal.YES)
    assert len(talk.decision.written) == 2

    talk = guest(olive("18:00"), Then(), olive("18:30"))
    assert talk.pending.details["time"] == "18:00"
    assert talk.say(Signal.YES) == "done no_room ask_alternative"
    assert len(guest(table("Fig"), Then(), room(), allowance=1).state.pending) == 1


def test_a_search_leaves_out_the_events_that_are_sold_out(guest):
    def buy(people, showing):
        talk = guest(Book("event"), Pick("event", showing.key), give("event", people=people))
        assert talk.say(Signal.YES).startswith("done")

    first, second = small_town().rows("event")
    buy("3", first)
    talk = guest(Seek("event"))
    assert talk.text.startswith("I've left out those with no room. ")
    assert talk.rows("offer") == [second]
    buy("2", second)
    assert guest(Seek("event")).rows("offer") == [second]
    assert "none of them has room for 2 people." in guest(Seek("event"), give("event", people="2")).text
    buy("1", second)
    assert "none of them has room." in guest(Seek("event")).text


def test_each_event_has_places_of_its_own(guest):
    def tickets(people, showing=0):
        row = small_town().rows("event")[showing]
        talk = guest(Book("event"), Pick("event", row.key), give("event", people=people))
        if talk.state.pending:
            talk.say(Signal.YES)
        return talk

    assert is_booked(tickets("2"))
    talk = tickets("2")
    assert f"Quiz has no room for 2 people {ON_FRIDAY}. Would you like it for 1 person instead?" in text(talk)
    talk.say(Signal.YES), talk.say(Signal.YES)
    assert is_booked(talk)
    assert tickets("1").act("no_room")
    assert is_booked(tickets("3", showing=1))
