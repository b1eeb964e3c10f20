"""How much a reply shows, and which older wishes a new one outdates."""

import pytest

from service.dialogue.commands import (
    Ask,
    Book,
    Browse,
    Browsing,
    Compare,
    Constrain,
    Pick,
    ProseMatch,
    Seek,
    Signal,
    Sort,
    Then,
    Unheld,
)
from service.schema import Anything, Between, NoneOf, OneOf
from tests.dialogue.talk import FRIDAY, ROUTE, give, want

STAGES = Constrain("attraction", "type", OneOf(("theatre", "concerthall")))
TOO_LATE = [
    Constrain("train", "leaveat", Between("12:00", "18:00")),
    Constrain("train", "arriveby", Between(high="11:00")),
]


def test_few_matches_are_all_shown(talk):
    assert talk.say(want("attraction", type="museum", fee=0.0)) == "count list ask_pick"
    assert len(talk.rows("list")) == talk.act("count").count == 3


@pytest.mark.parametrize(("how", "count"), [(Browsing.LIST, 5), (Browsing.MORE, 4)])
def test_all_or_the_others_of_a_short_list_are_shown(talk, how, count):
    talk.say(STAGES)
    talk.say(Browse("attraction", how))
    assert len(talk.rows("list")) == count


def test_a_venue_that_is_named_after_a_list_is_described(talk):
    talk.say(STAGES, Browse("attraction", Browsing.LIST))
    talk.say(want("attraction", name="the harmonium rooms"))
    assert talk.act("inform").fields == ("description", "address", "openhours")


def test_each_field_that_is_compared_has_its_winner(talk):
    rows = ("restaurant/bamboo basket/1", "restaurant/pho sampan/1")
    sorts = [Sort("restaurant", "visitor_rating", True), Sort("restaurant", "main_course_price", False)]
    assert talk.say(Compare("restaurant", rows), sorts) == "list best best ask_pick"
    assert [act.rows for act in talk.acts[1:3]] == [rows[:1], rows[1:]]


def test_two_routes_are_compared(talk):
    ends = Constrain("train", "destination", OneOf(("london kings cross", "london liverpool street")))
    talk.say(ends, want("train", day=FRIDAY), Sort("train", "duration", False), Sort("train", "price", False))
    assert {"destination", "duration", "price"} <= {*talk.act("list").fields}
    winners = [talk.situation.row(act.rows[0]) for act in talk.acts if act.move == "best"]
    assert tuple(row.facts["destination"][0] for row in winners) == ends.constraint.values


def test_a_booking_takes_the_first_of_the_alternatives(talk):
    foods = Constrain("restaurant", "food", OneOf(("japanese", "korean")))
    talk.say(Book("restaurant"), foods, give("restaurant", people="3", date=FRIDAY, time="19:00"))
    assert talk.rows("offer")[0].facts["food"] == ("japanese",)


@pytest.mark.parametrize(
    ("newer", "left"),
    [
        (want("train", day=FRIDAY), set()),
        ([Constrain("train", "leaveat", Anything())], set()),
        (TOO_LATE[1:], {"arriveby"}),
    ],
)
def test_stale_times_give_way(talk, newer, left):
    assert talk.say(ROUTE, TOO_LATE).startswith("no_match")
    talk.say(newer)
    assert talk.act("count").wanted.keys() & {"leaveat", "arriveby"} == left


def test_a_time_outlasts_a_new_day_but_not_a_new_direction(talk):
    talk.say(ROUTE, TOO_LATE[0])
    talk.say(want("train", day="2027-05-08"))
    assert "leaveat" in talk.act("count").wanted
    talk.say(want("train", departure="cambridge", destination="ely"))
    assert "leaveat" not in talk.act("count").wanted


def test_a_time_outlasts_a_direction_that_was_only_wrong(talk):
    talk.say(ROUTE, TOO_LATE[0])
    talk.say(Signal.NO, want("train", departure="cambridge", destination="ely"))
    assert "leaveat" in talk.act("count").wanted


def test_another_goes_back_to_the_rest_of_a_list_that_was_shown_whole(talk):
    talk.say(want("attraction", type="museum", fee=0.0))
    first, *rest = talk.rows("list")
    talk.say(Pick("attraction", first.key))
    talk.say(Browse("attraction", Browsing.MORE))
    assert talk.rows("list") == rest


def test_free_outdates_cheap(talk):
    talk.say(want("attraction", type="museum", pricerange="cheap"))
    talk.say(want("attraction", fee=0.0))
    assert talk.act("count").count == 3


@pytest.mark.parametrize("is_question", [False, True])
def test_a_sight_of_another_kind_is_offered_if_only_that_fits(talk, is_question):
    talk.say(want("attraction", type="nightclub"))
    punts = ProseMatch("attraction/dabchick punts/1", "Go punting along the river.")
    talk.say(
        [Seek("attraction")] * (not is_question), Unheld("attraction", "punting", is_question, fits=(punts,))
    )
    assert talk.act("offer").rows == talk.act("fits").rows == (punts.row,)


def test_the_bound_of_a_cheaper_one_is_never_read_out(talk):
    talk.say(want("restaurant", name="quill and partridge"))
    assert talk.say(Sort("restaurant", "main_course_price", False, is_relative=True)) == "offer ask_book"
    assert "count" not in talk.say(want("restaurant", food="indian"))
    assert "count" in talk.say(Constrain("restaurant", "main_course_price", Between(high=10.0)))


@pytest.mark.parametrize(
    ("wishes", "words"),
    [
        ([Constrain("hotel", "pricerange", NoneOf(("expensive",)))], "cheap or moderately priced hotels"),
        (want("restaurant", food="gastropub"), " gastropubs."),
        (want("bike_hire", bikes="electric"), "bike hire shops with electric bikes"),
        (want("hotel", breakfast="yes"), " breakfast included."),
    ],
)
def test_a_search_is_said_as_a_person_would(talk, wishes, words):
    talk.say(wishes, Browse(wishes[0].domain, Browsing.COUNT))
    assert words in talk.text


def test_what_a_row_lacks_is_not_volunteered_and_an_answer_has_no_amenities(talk):
    talk.say(Sort("hotel", "price_per_night", False))
    (row,), extras = talk.rows("offer"), talk.decision.plans[0].owed[0].extras
    assert ("no",) in row.facts.values()
    assert ("no",) not in [row.facts[key] for key in extras]
    talk.say(Ask("hotel", "address"))
    assert ("yes",) not in [row.facts[key] for key in talk.decision.plans[0].owed[0].extras]


def test_a_search_that_the_message_goes_on_to_narrow_is_answered_once(talk):
    assert talk.say(Seek("restaurant"), Then(), want("restaurant", food="italian")) == "offer ask_book"


def test_a_rows_own_words_come_before_the_next_search(talk):
    quiet = Unheld("hotel", "quiet", False, fits=(ProseMatch("hotel/bramble end/1", "Very quiet at night."),))
    moves = talk.say(Seek("hotel"), quiet, Then(), Seek("restaurant"))
    assert moves == "offer fits count list ask_field"


def test_a_wish_is_not_admitted_twice_running(talk):
    soup = Unheld("restaurant", "soup", False, fits=(ProseMatch("restaurant/pho sampan/1", "Noodle soup."),))
    talk.say(Seek("restaurant"), soup)
    assert "cannot_check" in talk.say(want("restaurant", food="british"))
    assert "cannot_check" not in talk.say(want("restaurant", food="indian"))


def test_a_refinement_with_details_does_not_begin_to_book_the_row_that_still_fits(talk):
    talk.say(want("hotel", parking="yes"))
    details = give("hotel", people="2", date=FRIDAY, stay="2")
    assert talk.say(want("hotel", lift="yes"), details) == "inform ask_book"


def test_to_compare_the_best_with_none_in_view_lists_the_best(talk):
    talk.say(Compare("hotel"), Sort("hotel", "stars", True), Ask("hotel", "price_per_night"))
    assert {row.facts["stars"] for row in talk.rows("list")} == {(5,)}
    assert talk.act("list").fields == ("price_per_night", "stars")
