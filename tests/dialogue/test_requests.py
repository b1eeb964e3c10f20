"""Messages that hold several requests."""

import pytest

from service.agent.summary import listed_constraints
from service.booking import lifecycle
from service.dialogue.commands import (
    Alarm,
    Ask,
    Book,
    Cancel,
    Change,
    Constrain,
    Seek,
    Show,
    Signal,
    Then,
    Total,
    Unheld,
    Vacancies,
    Which,
)
from service.schema import Between, NoneOf, OneOf
from tests.dialogue.talk import FRIDAY, OTHER_TABLE, ROOM, ROUTE, SATURDAY, Talk, give, table, want

FIRST, SECOND = ("forno rosso", "2", FRIDAY, "18:00"), ("jade lantern", "4", SATURDAY, "19:00")
MORNING = [*ROUTE, Constrain("train", "leaveat", Between(low="09:00"))]
WAY_BACK = [Book("train", is_return=True), Constrain("train", "leaveat", Between(low="18:00"))]


def pending(talk, *keys):
    return [(each.action, each.name, *(each.details[key] for key in keys)) for each in talk.state.pending]


def move(name, time):
    return [Change(Which(name=name)), *give("restaurant", time=time)]


@pytest.fixture
def both(talk):
    assert talk.say(table(), Then(), OTHER_TABLE) == "read_back read_back ask_consent"
    return talk


@pytest.fixture
def two(both):
    assert both.say(Signal.YES) == "done done ask_more"
    return both


def test_two_tables_are_made_by_one_yes(two):
    assert two.standing == [FIRST, SECOND]
    assert two.state.all_drafts == []


@pytest.mark.parametrize(
    "correction",
    [
        move("forno rosso", "20:00"),
        [Signal.NO, *want("restaurant", name="forno rosso"), *give("restaurant", time="20:00")],
        [Signal.YES, Then(), Change(Which(date=FRIDAY)), *give("restaurant", time="20:00")],
        [Change(Which(position=0)), *give("restaurant", time="20:00")],
    ],
)
def test_a_correction_goes_to_the_one_that_it_names(both, correction):
    assert both.say(correction) == "read_back read_back ask_consent"
    assert pending(both, "time") == [("make", "forno rosso", "20:00"), ("make", "jade lantern", "19:00")]
    both.say(Signal.YES)
    assert both.standing == [(*FIRST[:3], "20:00"), SECOND]


@pytest.mark.parametrize(("gone", "left"), [(FIRST, SECOND), (SECOND, FIRST)])
def test_one_of_two_is_called_off(both, gone, left):
    assert both.say(Cancel(Which(name=gone[0]))) == "dropped read_back ask_consent"
    both.say(Signal.YES)
    assert both.standing == [left]


@pytest.mark.parametrize("no", [Signal.NO, Signal.DECLINE, Signal.BYE, Seek("hotel"), Cancel()])
def test_a_no_drops_both(both, no):
    assert both.say(no).startswith("dropped")
    assert both.state.all_drafts == []


def test_a_yes_that_names_one_of_two_is_no_yes(both):
    both.say(Signal.YES, want("restaurant", name="forno rosso"))
    assert (both.standing, len(both.state.pending)) == ([], 2)


@pytest.mark.parametrize("is_first", [True, False])
def test_one_that_lacks_a_detail_gets_its_turn(talk, is_first):
    orders = [table(time=None), OTHER_TABLE][:: 1 if is_first else -1]
    assert talk.say(orders[0], Then(), orders[1]) == "read_back queued ask_consent"
    assert talk.say(Signal.YES) == "done ask_detail"
    assert [row.name for row in talk.rows("ask_detail")] == ["forno rosso"]
    talk.say(give("restaurant", time="18:00"))
    talk.say(Signal.YES)
    assert talk.standing == [SECOND, FIRST]


def test_what_both_lack_is_asked_once(talk):
    moves = talk.say(table(people=None), Then(), table("jade lantern", people=None, date=SATURDAY))
    assert moves == "queued ask_detail"
    talk.say(give("restaurant", people="3"))
    assert pending(talk, "people") == [("make", "forno rosso", "3"), ("make", "jade lantern", "3")]


@pytest.mark.parametrize(
    "message",
    [
        [*move("forno rosso", "20:00"), Then(), *move("jade lantern", "20:00")],
        [Change(Which(is_all=True)), *give("restaurant", time="20:00")],
    ],
)
def test_two_changes(two, message):
    assert two.say(message) == "read_back read_back ask_consent"
    two.say(Signal.YES)
    assert two.standing == [(*FIRST[:3], "20:00"), (*SECOND[:3], "20:00")]


def test_a_cancellation_and_a_change_outlast_a_question_and_a_correction(two):
    two.say(Cancel(Which(date=FRIDAY)), Then(), move("jade lantern", "20:00"))
    two.say(Ask("restaurant", "phone"))
    two.say(Signal.NO, give("restaurant", time="20:30"))
    assert pending(two, "time") == [("cancel", "forno rosso", "18:00"), ("change", "jade lantern", "20:30")]
    assert two.say(Signal.YES) == "done done ask_more"
    assert two.standing == [(*SECOND[:3], "20:30")]


@pytest.mark.parametrize("name", ["forno rosso", "jade lantern"])
def test_second_thoughts_after_a_yes_void_it_and_are_all_kept(two, name):
    two.say(move(name, "21:00"))
    two.say(Signal.YES, Then(), Cancel(Which(date=FRIDAY)), Then(), move("jade lantern", "20:00"))
    assert two.standing == [FIRST, SECOND]
    assert pending(two, "time") == [("cancel", "forno rosso", "18:00"), ("change", "jade lantern", "20:00")]


def test_a_yes_to_a_cancellation_gives_way_to_a_change_of_that_booking(booked):
    booked.say(Cancel())
    booked.say(Signal.YES, Then(), move("forno rosso", "20:00"))
    assert (booked.standing, pending(booked)) == ([FIRST], [("change", "forno rosso")])


class TestAfterAYes:
    @pytest.fixture
    def read_back(self, talk):
        assert talk.say(table(), Signal.UNSURE) == "read_back ask_consent"
        return talk

    @pytest.mark.parametrize(
        ("more", "moves"),
        [
            (OTHER_TABLE, "done read_back ask_consent"),
            (ROOM, "done read_back ask_consent"),
            ([Ask("restaurant", "phone")], "done inform ask_more"),
            ([Unheld("restaurant", "a dress code", True)], "done cannot_answer inform ask_more"),
            ([Vacancies("restaurant"), *give("restaurant", date=SATURDAY)], "done free_times ask_detail"),
            ([Book("restaurant")], "done ask_more"),
            ([Signal.THANK], "done ask_more"),
        ],
    )
    def test_another_request_takes_nothing_from_it(self, read_back, more, moves):
        assert read_back.say(Signal.YES, Then(), more) == moves
        assert read_back.standing == [FIRST]

    def test_a_question_about_another_venue_is_answered_for_that(self, read_back):
        read_back.say(Signal.YES, Then(), want("restaurant", name="jade lantern"), Ask("restaurant", "phone"))
        assert read_back.standing == [FIRST]
        assert [row.name for row in read_back.rows("inform")] == ["jade lantern"]

    def test_a_doubt_about_an_order_of_its_own_holds_back_only_that(self, read_back):
        assert read_back.say(Signal.YES, Then(), ROOM, Signal.UNSURE).endswith("read_back ask_consent")
        assert read_back.standing == [FIRST]

    @pytest.mark.parametrize(
        "more",
        [
            want("attraction", type="nightclub"),
            [Unheld("attraction", "any boat trips", True)],
            [Unheld("attraction", "punting", False)],
            [Show(Which("hotel"))],
            [Total()],
            [Ask("restaurant", "address")],
        ],
    )
    def test_nor_does_a_doubt_about_what_can_be_no_correction(self, read_back, more):
        read_back.say(Signal.YES, Then(), more, Signal.UNSURE)
        assert read_back.standing == [FIRST]

    @pytest.mark.parametrize(
        "more",
        [
            [Unheld(None, "can we make it eight", True)],
            [Unheld("restaurant", "can we make it eight", True)],
            [Ask("restaurant", "gluten_free")],
            [Ask("restaurant", "openhours")],
            [Change()],
            give("hotel", people="3"),
            [Seek("restaurant")],
        ],
    )
    def test_a_doubt_about_what_may_be_a_correction_or_a_condition_voids_it(self, read_back, more):
        read_back.say(Signal.YES, Then(), more, Signal.UNSURE)
        assert read_back.standing == []

    def test_a_doubtful_venue_may_be_where_a_taxi_should_go(self, talk):
        ride = give("taxi", departure="home", destination="work", leaveat="21:00")
        talk.say(Book("taxi"), ride, Signal.UNSURE)
        talk.say(Signal.YES, Then(), want("hotel", name="milestone inn"), Signal.UNSURE)
        assert talk.standing == []

    def test_a_new_search_follows_the_booking(self, read_back):
        read_back.say(Signal.YES, Then(), Seek("restaurant"), want("restaurant", food="thai"))
        assert read_back.standing == [FIRST]
        assert read_back.state.frame("restaurant").constraints == {"food": OneOf(("thai",))}

    @pytest.mark.parametrize(
        "more",
        [
            give("restaurant", people="3"),
            want("restaurant", name="jade lantern"),
            [Cancel()],
            [Unheld("restaurant", "by the window", False)],
            [*give("restaurant", people="3"), Signal.UNSURE],
            [Signal.UNSURE],
            [Signal.UNCLEAR],
        ],
    )
    def test_a_correction_or_a_doubt_voids_it(self, read_back, more):
        read_back.say(Signal.YES, Then(), more)
        assert read_back.standing == []


@pytest.mark.parametrize("order", [[Book("train")], []])
def test_a_journey_and_its_return(talk, order):
    moves = talk.say(order, MORNING, Then(), WAY_BACK)
    assert moves == "count offer count offer queued ask_detail"
    offered = [act.rows[0] for act in talk.acts if act.move == "offer"]
    assert talk.say(give("train", people="2")) == "read_back read_back ask_consent"
    talk.say(Signal.YES)
    assert [each.row for each in talk.bookings.values()] == offered
    assert [(each.details["departure"], each.details["people"]) for each in talk.bookings.values()] == [
        ("ely", "2"),
        ("cambridge", "2"),
    ]


def test_two_questions_are_each_answered_for_their_own_venue(talk):
    first = [*want("restaurant", name="forno rosso"), Ask("restaurant", "phone")]
    talk.say(first, Then(), want("restaurant", name="jade lantern"), Ask("restaurant", "address"))
    answers = [(talk.situation.row(act.rows[0]).name, act.fields) for act in talk.acts[:2]]
    assert answers == [("forno rosso", ("phone",)), ("jade lantern", ("address",))]
    assert talk.state.frame("restaurant").focus == talk.acts[1].rows[0]


def test_a_refusal_of_one_is_seen_to_before_the_next(talk):
    talk = Talk(has_operator=True)
    talk.say(table(), Then(), table("jade lantern", date=SATURDAY, time=None))
    talk.say(Signal.YES)
    refused = lifecycle.refuse(talk.decision.written[0], [{"time": "20:00"}])
    assert talk.answer(refused) == "refused queued ask_alternative"
    talk.say(Signal.YES)
    assert pending(talk, "time") == [("make", "forno rosso", "20:00")]
    assert talk.say(Signal.YES) == "requested ask_detail"


def test_the_same_order_twice_books_once(talk):
    talk.say(table(), Then(), table()[::-1])
    talk.say(Signal.YES)
    assert talk.standing == [FIRST]


def test_alternatives_across_fields_are_no_cross_product(talk):
    italian = want("restaurant", food="italian", pricerange="cheap", vegetarian="yes")
    chinese = want("restaurant", food="chinese", pricerange="expensive", vegetarian="yes")
    talk.say(italian, Then(is_alternative=True), chinese)
    town = talk.situation.town
    found = [town.find("restaurant", {each.field: each.constraint for each in e}) for e in (italian, chinese)]
    assert talk.act("count").count == sum(map(len, found))
    assert listed_constraints(talk.state, town.schema)["restaurant"] == [
        {"field": "vegetarian", "one_of": ["yes"]},
        {
            "either": [
                [{"field": "food", "one_of": ["italian"]}, {"field": "pricerange", "one_of": ["cheap"]}],
                [{"field": "food", "one_of": ["chinese"]}, {"field": "pricerange", "one_of": ["expensive"]}],
            ]
        },
    ]
    talk.say(want("restaurant", food="thai"))
    assert talk.state.frame("restaurant").either == ()


def test_alternatives_in_one_field_are_one_constraint(talk):
    talk.say(want("restaurant", food="thai"), Then(is_alternative=True), want("restaurant", food="indian"))
    assert talk.state.frame("restaurant").constraints == {"food": OneOf(("thai", "indian"))}


def test_a_possible_emergency_gets_the_pointer_and_the_message_is_still_seen_to(talk):
    assert talk.say(Alarm(), table()) == "emergency read_back ask_consent"


def test_a_new_party_is_for_both_that_were_read_back(talk):
    talk.say(Book("train"), MORNING, give("train", people="2"), Then(), WAY_BACK)
    assert talk.say(Signal.NO, give("train", people="3")).endswith("read_back read_back ask_consent")
    assert [each.details["people"] for each in talk.state.pending] == ["3", "3"]


@pytest.mark.parametrize("first", [want("hotel", area="north"), [Constrain("hotel", "name", NoneOf(("x",)))]])
def test_two_requests_that_come_to_one_offer_make_it_once(talk, first):
    moves = talk.say(first, Then(), want("hotel", area="north"), give("hotel", stay="2"))
    assert moves.split().count("offer") == 1
