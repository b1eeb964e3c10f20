"""A search that finds nothing goes on to what there is."""

from service.dialogue.commands import Book, Constrain, Pick, Signal
from service.schema import Between, OpenAt
from tests.dialogue.talk import FRIDAY, SATURDAY, give, sample_town, want

CLUBS = want("attraction", type="nightclub")


def test_tonight_is_any_time_of_the_evening(talk):
    assert talk.say(
        CLUBS, Constrain("attraction", "openhours", OpenAt(SATURDAY, "19:00", "23:59"))
    ).startswith("count")
    assert "open on Saturday 8 May 2027 in the evening" in talk.text


def test_the_hour_is_the_first_thing_to_give_up(talk):
    moves = talk.say(CLUBS, Constrain("attraction", "openhours", OpenAt(SATURDAY, "11:00")))
    assert moves == "no_match count list ask_relax"
    assert talk.act("count").wanted["openhours"] == OpenAt(SATURDAY)
    assert "open from 22:00 to 03:00, Thursday to Saturday" in talk.text


def test_a_limit_that_none_meets_gets_the_closest_first_and_one_can_be_picked(talk):
    talk.say(Constrain("hotel", "price_per_night", Between(high=10.0)))
    first, second, _ = talk.rows("list")
    assert first.facts["price_per_night"] == (min(sample_town().values("hotel", "price_per_night")),)
    assert talk.say(Pick("hotel", second.key)).endswith("ask_book")
    assert talk.state.frame("hotel").focus == second.key


def test_a_need_is_kept_while_a_taste_can_go(talk):
    talk.say(want("restaurant", food="vegetarian", pricerange="expensive", wheelchair="yes"))
    assert "wheelchair" in talk.act("count").wanted


def test_the_only_near_miss_is_offered_and_can_be_booked(talk):
    assert talk.say(want("restaurant", food="seafood", area="east", pricerange="cheap")).startswith(
        "no_match count offer"
    )
    (row,) = talk.rows("offer")
    talk.say(Signal.UNSURE, Book("restaurant"), give("restaurant", people="2", date=FRIDAY, time="19:00"))
    assert talk.pending.row == row.key


def test_with_nothing_else_to_go_by_no_row_is_picked_at_random(talk):
    assert talk.say(want("restaurant", food="martian")) == "no_match ask_relax"
