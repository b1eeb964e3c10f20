"""What a search is near, and for how long."""

from dataclasses import replace

import pytest

from service.database.landmarks import STATION
from service.dialogue.commands import Ask, Browse, Browsing, Compare, Constrain, Near, Sort, Then
from service.schema import NoneOf
from tests.dialogue.talk import sample_town, want

MAP_ROOM = "attraction/the map room/1"
CHEAPER = Sort("restaurant", "main_course_price", False, is_relative=True)


@pytest.mark.parametrize(
    "refinement",
    [
        [CHEAPER],
        [Constrain("restaurant", "pricerange", NoneOf(("expensive",)))],
        [*want("restaurant", pricerange="cheap"), Sort("restaurant", "main_course_price", False)],
        [Browse("restaurant", Browsing.MORE)],
    ],
)
def test_near_outlasts_a_refinement(talk, refinement):
    talk.say(Near("restaurant", MAP_ROOM), want("restaurant", food="british"))
    (first,) = talk.rows("offer")
    talk.say(refinement)
    town = sample_town()
    row, anchor = talk.rows("distance")
    others = [
        each for each in town.find("restaurant", talk.state.frame("restaurant").constraints) if each != first
    ]
    assert anchor.key == MAP_ROOM
    assert row == min(others, key=lambda each: town.distance(each, anchor))


@pytest.mark.parametrize(
    "newer", [Sort("restaurant", "main_course_price", False), want("restaurant", area="north")]
)
def test_another_order_or_an_area_takes_the_place_of_near(talk, newer):
    talk.say(Near("restaurant", MAP_ROOM))
    assert talk.say(newer) == "offer ask_book"


@pytest.mark.parametrize("joint", [[], [Then()]])
def test_near_a_row_that_the_same_message_finds(talk, joint):
    talk.say(want("attraction", name="fenland life museum"))
    talk.say(want("attraction", type="museum", area="south"), joint, Near("restaurant", source="attraction"))
    assert talk.rows("distance")[1] == talk.rows("offer")[0]
    assert talk.rows("offer")[0].facts["area"] == ("south",)


def test_near_the_station(talk):
    assert talk.say(Near("hotel", STATION)) == "offer distance ask_book"
    assert "the station is The Sidings Hotel." in talk.text
    assert "It is about 140 metres from the station" in talk.text


def test_a_station_with_no_position_is_admitted_and_is_no_other_place(talk):
    talk.move_to(replace(sample_town(), station=None))
    talk.say(want("restaurant", name="forno rosso"), want("hotel", name="milestone inn"))
    moves = talk.say(Near("hotel", STATION, is_question=True))
    assert "cannot_answer" in moves
    assert "distance" not in moves


def test_how_far_from_the_centre_is_asked_of_the_row_in_focus(talk):
    talk.say(Sort("hotel", "price_per_night", False))
    talk.say(Ask("hotel", "breakfast"), Near("hotel", is_question=True), want("hotel", area="centre"))
    assert talk.rows("inform")[0].name == "bramble end"
    assert "km from the centre" in talk.text


def test_how_far_apart_two_rows_are(talk):
    rows = (MAP_ROOM, "attraction/fenland life museum/1")
    talk.say(Compare("attraction", rows), Near("attraction", is_question=True))
    assert talk.act("distance").rows == rows
