"""That a reply answers what was asked, once, and does not contradict itself."""

import pytest

from service.database.faq import FaqEntry
from service.dialogue.commands import (
    Ask,
    Book,
    Browse,
    Browsing,
    Constrain,
    Near,
    ProseMatch,
    Seek,
    Signal,
    Sort,
    Unheld,
)
from service.schema import Anything, OpenAt
from tests.dialogue.talk import FRIDAY, ROUTE, give, want

WELCOME = FaqEntry("", "Are children welcome?", "Children are welcome everywhere.")
LOUD = ProseMatch("restaurant/forno rosso/1", "Casual, loud and welcoming to children.")
KIDS = Unheld("restaurant", "kid friendly", False, (WELCOME,), (LOUD,))


def test_a_wish_that_the_operator_answers_is_not_called_uncheckable(talk):
    moves = talk.say(want("restaurant", food="indian"), Unheld("restaurant", "kids", False, (WELCOME,)))
    assert "cannot_check" not in moves
    assert WELCOME.answer in talk.text


def test_an_answer_is_given_beside_a_rows_own_words_unless_it_names_the_row(talk):
    assert talk.say(Seek("restaurant"), KIDS) == "offer fits quote ask_book"
    naming = FaqEntry("", "Where is it loud?", "Try Forno Rosso.")
    assert "quote" not in talk.say(
        Seek("restaurant"), Unheld("restaurant", "loud", False, (naming,), (LOUD,))
    )


def test_an_earlier_wish_is_answered_for_the_first_row_that_does_not_fit_it(talk):
    talk.say(Seek("restaurant"), KIDS)
    talk.say(want("restaurant", area="north"))
    assert talk.say(want("restaurant", food="indian")) == "offer quote ask_book"
    assert "quote" not in talk.say(want("restaurant", food="british"))


def test_with_no_answer_it_is_said_why_a_wish_that_was_met_is_met_no_longer(talk):
    talk.say(Seek("restaurant"), Unheld("restaurant", "loud", False, fits=(LOUD,)))
    talk.say(want("restaurant", food="indian"))
    assert "“loud” this time, as I found that only in other listings." in talk.text


def test_which_of_those_is_answered_from_the_list(talk):
    talk.say(Seek("hotel"))
    fitting = [row for row in talk.rows("list") if row.facts.get("family_rooms") == ("yes",)]
    moves = talk.say(Constrain("hotel", "area", Anything()), want("hotel", family_rooms="yes"))
    assert moves == "list ask_pick"
    assert talk.rows("list") == fitting
    assert talk.text.count("with family rooms") == len(fitting)


def test_a_list_shows_more_than_what_its_rows_share(talk):
    talk.say(want("restaurant", food="italian", area="north"), Browse("restaurant", Browsing.LIST))
    talk.say(Ask("restaurant", "area"))
    assert "area" in talk.act("list").fields
    assert any(len({row.facts[key] for row in talk.rows("list")}) > 1 for key in talk.act("list").fields)


@pytest.mark.parametrize(
    "wish",
    [[Sort("restaurant", "main_course_price", False, is_relative=True)], want("restaurant", area="west")],
)
def test_a_name_that_is_complained_of_is_no_search(talk, wish):
    talk.say(want("restaurant", name="amber palace"))
    talk.say(want("restaurant", name="amber palace", food="indian"), wish)
    assert "Amber Palace" not in talk.text
    assert "name" not in talk.state.frame("restaurant").constraints


def test_the_cheapest_train_has_its_fare_though_the_route_came_later(talk):
    talk.say(Sort("train", "price", False))
    talk.say(ROUTE)
    assert "cheapest" in talk.text
    assert "costs £5.50" in talk.text


def test_a_day_whose_hours_were_asked_about_is_the_outings(talk):
    talk.say(want("attraction", name="kingpin lanes"), Ask("attraction", "openhours", OpenAt(FRIDAY)))
    talk.say(
        Book("restaurant"),
        want("restaurant", name="forno rosso"),
        give("restaurant", people="3", time="18:00"),
    )
    assert talk.pending.details["date"] == FRIDAY


def test_a_row_is_named_once(talk):
    talk.say(KIDS, Near("restaurant", "attraction/kingpin lanes/1"))
    assert talk.text.count("Forno Rosso") == 1
    assert "It is about 2.7 km from Kingpin Lanes in a straight line. Its listing says" in talk.text


@pytest.mark.parametrize(
    ("domain", "name", "fields", "text"),
    [
        ("hotel", "the bunkhouse", "breakfast", "The Bunkhouse does not have breakfast included."),
        ("hotel", "the bunkhouse", "pricerange price_per_night", "The Bunkhouse costs £60 a night."),
        ("attraction", "kingpin lanes", "indoors", "Kingpin Lanes is indoors."),
        (
            "restaurant",
            "bamboo basket",
            "main_course_price",
            "Bamboo Basket charges £10.50 for a main course.",
        ),
        ("restaurant", "ginger junk", "food", "Ginger Junk serves Asian food."),
    ],
)
def test_a_fact_is_said_as_a_person_would(talk, domain, name, fields, text):
    talk.say(want(domain, name=name))
    talk.say([Ask(domain, field) for field in fields.split()])
    assert talk.text.startswith(text)


def test_thanks_do_not_start_the_talk_afresh(talk):
    talk.say(want("attraction", name="the map room"))
    assert talk.say(Ask("attraction", "fee")).endswith("ask_more")
    assert talk.say(Signal.YES, Signal.THANK) == "welcome ask_more"
