import pytest

from service.dialogue.commands import Ask, Book, Browse, Browsing, Constrain
from service.schema import NoneOf, OpenAt
from tests.dialogue.talk import FRIDAY, give, want

ITALIAN_IN_THE_NORTH = want("restaurant", food="italian", area="north")
LIST = Browse("restaurant", Browsing.LIST)


def focus(talk):
    return talk.state.frame("restaurant").focus


def test_you_choose_picks_the_first_that_was_listed(talk):
    assert talk.say(ITALIAN_IN_THE_NORTH, LIST).endswith("list ask_pick")
    first = talk.state.listed[0]
    talk.say(Browse("restaurant", Browsing.RECOMMEND))
    assert focus(talk) == first


def test_to_rule_out_all_but_one_picks_it(talk):
    talk.say(ITALIAN_IN_THE_NORTH, LIST)
    *others, last = (talk.situation.row(key) for key in talk.state.listed)
    talk.say(Constrain("restaurant", "name", NoneOf(tuple(row.name for row in others))))
    assert focus(talk) == last.key


def test_a_wrong_detail_beside_a_name_is_put_right_and_is_no_search(talk):
    talk.say(want("restaurant", name="forno rosso", area="south"))
    assert "north" in talk.text
    assert "area" not in talk.state.frame("restaurant").constraints


def test_a_day_in_a_question_about_its_hours_is_no_search(talk):
    talk.say(want("attraction", name="the map room"))
    monday = Constrain("attraction", "openhours", OpenAt("2027-05-10"))
    assert talk.say(monday, Ask("attraction", "openhours")).startswith("closed")
    assert talk.rows("closed")[0].name == "the map room"


def test_the_museum_only_names_it(talk):
    talk.say(want("attraction", name="the map room"))
    talk.say(want("attraction", type="museum"), Ask("attraction", "fee"))
    assert talk.text.startswith("The Map Room has an entrance fee of £2.")


@pytest.mark.parametrize(
    ("when", "time"), [(OpenAt(FRIDAY, "12:30"), "12:30"), (OpenAt(FRIDAY, "13:00", "15:00"), None)]
)
def test_book_that_is_for_the_moment_just_asked_about_unless_it_was_vague(talk, when, time):
    talk.say(want("restaurant", name="le petit heron"), Ask("restaurant", "openhours", when))
    assert ("at lunchtime" in talk.text) == (time is None)
    moves = talk.say(Book("restaurant"), give("restaurant", people="2"))
    assert moves == ("read_back ask_consent" if time else "ask_detail")
    details = talk.state.frame("restaurant").details
    assert (details["date"], details.get("time")) == (FRIDAY, time)
