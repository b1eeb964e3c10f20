"""A town whose only venue is the operator's own."""

import pytest

from service.agent.context import context
from service.agent.suggestions import suggest
from service.database import load_town
from service.dialogue.commands import Ask, Book, Browse, Browsing, Seek, Signal, Unheld
from service.schema import OpenAt
from tests.dialogue.talk import FRIDAY, Talk, give, sample_town, want

LUIGIS = "name,food,address,phone,hours,vegan\nLuigi's,Italian,1 High St,555 0100,Mo-Su 12:00-22:00,yes\n"


@pytest.fixture
def talk(tmp_path):
    (tmp_path / "restaurants.csv").write_text(LUIGIS)
    (tmp_path / "town.toml").write_text('locale = "en_US"\ntimezone = "America/New_York"')
    return Talk(load_town(str(tmp_path)))


@pytest.mark.parametrize(
    ("commands", "text"),
    [
        ([Ask("restaurant", "hours")], "Our opening hours are Monday to Sunday 12:00 PM to 10:00 PM."),
        ([Ask("restaurant", "address")], "We are at 1 High St. Would you like to book a table?"),
        (
            [Ask("restaurant", "hours", OpenAt(FRIDAY, "23:00"))],
            "We are closed on Friday, May 7, 2027 at 11:00 PM.",
        ),
        (want("restaurant", vegan="yes"), "We have vegan food."),
        (want("restaurant", food="thai"), "We serve Italian food."),
        ([Browse("restaurant", Browsing.RECOMMEND)], "We serve Italian food"),
        ([Seek("restaurant")], "We serve Italian food"),
        (
            [Unheld(None, "corkage", True)],
            "I don't have an answer for “corkage”. Our phone number is 555 0100.",
        ),
    ],
)
def test_it_speaks_as_the_business_from_the_first_message(talk, commands, text):
    assert not {"offer", "count", "no_match"} & {*talk.say(commands).split()}
    assert text in talk.text


def test_a_table_for_two_begins_a_booking(talk):
    assert talk.say(give("restaurant", people="2")) == "ask_detail"


def test_a_whole_order_needs_no_name(talk):
    assert talk.say(Book("restaurant"), give("restaurant", people="2", date=FRIDAY, time="19:00")).startswith(
        "done"
    )


def test_it_stays_in_focus(talk):
    assert context(talk.state, talk.situation).focus["restaurant"].name == "Luigi's"
    talk.say(want("restaurant", name="Mario's"))
    talk.say(Signal.START_OVER)
    assert talk.say(Ask("restaurant", "phone")).startswith("inform")
    assert suggest(talk.state, talk.situation)[0] == "Book a table"


def test_one_of_a_kind_among_other_venues_is_no_business(tmp_path):
    (tmp_path / "restaurants.csv").write_text(LUIGIS)
    (tmp_path / "hotels.csv").write_text("name,address\nThe Inn,2 High St\n")
    assert load_town(str(tmp_path)).business is sample_town().business is None
