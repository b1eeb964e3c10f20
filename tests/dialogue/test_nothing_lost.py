"""A request that comes beside a yes or a read-back gets its reply, and takes nothing from either."""

import pytest

from service.dialogue.commands import Ambiguous, Book, Change, Constrain, Show, Signal, Sort, Then, Which
from service.dialogue.state import MAX_REMINDERS
from service.schema import Anything, Between, OneOf
from tests.dialogue.talk import FRIDAY, ROOM, ROUTE, SATURDAY, give, table, want

WHICH_KIND = Ambiguous(None, None, ("hotel", "train"))
LONDON = ("london kings cross", "london liverpool street")
FROM_ELY = [*want("train", departure="ely"), Constrain("train", "arriveby", Between(high="17:00"))]


@pytest.fixture
def read_back(talk):
    assert talk.say(table()[1:]).endswith("read_back ask_consent")
    return talk


def test_a_yes_counts_before_a_request_of_an_unknown_kind(read_back):
    assert read_back.say(Signal.YES, Then(), WHICH_KIND, Signal.UNSURE) == "done ask_meant"


def test_but_not_if_that_gives_a_detail(read_back):
    read_back.say(Signal.YES, Then(), WHICH_KIND, give("hotel", people="3"), Signal.UNSURE)
    assert read_back.standing == []


def test_a_read_back_waits_while_the_agent_asks_what_was_meant(read_back):
    assert read_back.say(WHICH_KIND) == "queued ask_meant"
    assert read_back.say(Signal.YES).endswith("read_back ask_consent")
    assert read_back.standing == []


@pytest.mark.parametrize("aside", [want("attraction", type="nightclub"), Signal.UNCLEAR])
def test_a_read_back_outlasts_an_aside_but_not_for_ever(read_back, aside):
    for _ in range(MAX_REMINDERS):
        assert read_back.say(aside).endswith("read_back ask_consent")
    assert "dropped" in read_back.say(aside)
    read_back.say(Signal.YES)
    assert read_back.standing == []


def test_a_journey_that_is_sought_is_on_the_outings_day(read_back):
    assert read_back.say(Signal.YES, Then(), FROM_ELY).startswith("done count offer")
    assert read_back.act("count").wanted["day"] == OneOf((FRIDAY,))


def test_a_journey_that_lacks_its_day_waits_for_the_read_back(talk):
    assert talk.say(ROOM, Then(), want("train", destination="ely")).endswith("queued ask_consent")
    assert talk.say(Signal.YES) == "done ask_field"


def test_a_yes_spends_the_way_there_and_not_the_way_back(read_back):
    read_back.say(Signal.YES)
    read_back.say(Book("train"), ROUTE, FROM_ELY)
    read_back.say(
        Signal.YES, Then(), Book("train", is_return=True), Constrain("train", "leaveat", Between("21:00"))
    )
    assert read_back.pending.details["destination"] == "ely"


def test_a_journey_onward_takes_nothing_from_the_one_that_got_a_yes(read_back):
    read_back.say(Signal.YES)
    read_back.say(Book("train"), ROUTE, FROM_ELY)
    onward = want("train", departure="cambridge", destination="ely")
    assert read_back.say(Signal.YES, Then(), onward).startswith("done count")
    assert read_back.act("done").request.details["departure"] == "ely"


def test_a_summary_beside_the_first_yes_does_not_deny_the_booking(read_back):
    assert "no_booking" not in read_back.say(Signal.YES, Then(), Show())


def test_a_summary_beside_a_yes_shows_the_other_bookings(booked):
    booked.say(ROOM[1:])
    assert booked.say(Signal.YES, Then(), Show(Which(is_all=True))) == "done status ask_more"


@pytest.mark.parametrize(
    "answer", [Constrain("train", "destination", Anything()), Sort("train", "price", False)]
)
def test_either_of_two_stations_will_do(talk, answer):
    talk.say(Ambiguous("train", "destination", LONDON), want("train", day=FRIDAY))
    talk.say(answer)
    assert talk.state.frame("train").constraints["destination"] == OneOf(LONDON)
    assert any(act.rows for act in talk.acts)


@pytest.mark.parametrize("again", [table(), [Book("restaurant"), *give("restaurant", time="18:00")]])
def test_an_order_that_is_restated_is_no_second_one(read_back, again):
    assert read_back.say(give("restaurant", people="2"), Then(), again).endswith("read_back ask_consent")
    assert len(read_back.state.all_drafts) == 1


def test_of_several_things_a_booked_ones_time_is_its_own(booked):
    booked.say(ROOM[1:])
    booked.say(Signal.YES)
    booked.say(Book("train"), ROUTE, FROM_ELY)
    booked.say(give("restaurant", time="19:00"), Then(), Change(Which("hotel")), give("hotel", date=SATURDAY))
    assert [e.details["time"] for e in booked.state.pending if e.domain == "restaurant"] == ["19:00"]


def test_what_is_booked_already_holds_up_no_other_order(booked):
    assert booked.say(table(), Then(), ROOM[:-1]).endswith("already_booked ask_detail")
    assert booked.say(ROOM[-1]) == "read_back ask_consent"
    assert booked.pending.domain == "hotel"


def test_which_station_is_asked_of_the_way_there_and_settles_the_way_back(talk):
    there = [Ambiguous("train", "departure", LONDON), *want("train", day=FRIDAY), FROM_ELY[-1]]
    back = [Book("train", is_return=True), Constrain("train", "leaveat", Between("20:00"))]
    talk.say(there, give("train", people="2"), Then(), back)
    talk.say(want("train", departure=LONDON[0]))
    routes = [(each.details["departure"], each.details["leaveat"] < "17:00") for each in talk.state.pending]
    assert routes == [(LONDON[0], True), ("cambridge", False)]
