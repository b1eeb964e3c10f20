"""What is added to a reading. The reading is given by hand, so no weights play a part."""

from datetime import datetime

import pytest
from tokenizers import Tokenizer

from service.dialogue.acts import Act, Move
from service.dialogue.commands import Ask, Book, Change, Constrain, Give, Pick, Seek, Signal, Sort, Which
from service.schema.constraints import exactly
from service.understanding.context import Context
from service.understanding.marks import Marker
from service.understanding.network import TOKENIZER
from service.understanding.plain import with_plain_meanings
from service.understanding.scene import Scene


@pytest.fixture(scope="module")
def added(tracker_bundle, sample_town):
    tokenizer, marker = Tokenizer.from_buffer(tracker_bundle.read(TOKENIZER)), Marker(sample_town)

    def run(text, *commands, **known):
        context = Context(datetime(2027, 5, 3, 9), **known)
        scene = Scene(sample_town, context, text, tokenizer.encode(text), marker.mark(text, context))
        return [each for each in with_plain_meanings(scene, commands) if each not in commands]

    return run


def test_the_next_train_is_todays_unless_there_is_a_day(added):
    assert added("next train to Ely", Seek("train")) == [Constrain("train", "day", exactly("2027-05-03"))]
    assert added("next train on Friday", Seek("train")) == []
    assert added("the next one", Seek("train"), constraints={"train": {"day": exactly("2027-05-07")}}) == []


@pytest.mark.parametrize("text", ["A taxi. Now.", "a taxi ASAP", "a cab right away please"])
def test_a_taxi_at_once_is_read_back(added, text):
    assert added(text, Book("taxi")) == [Give("taxi", "leaveat", "09:00"), Signal.UNSURE]


@pytest.mark.parametrize("text", ["Now I need a taxi", "just a taxi for now", "a taxi, but not right now"])
def test_other_nows(added, text):
    assert added(text, Book("taxi")) == []


def test_a_span_of_days_gives_both_the_date_and_the_nights(added):
    date, nights = Give("hotel", "date", "2027-05-21"), Give("hotel", "stay", "3")
    assert added("21st to 24th May", date) == [nights]
    assert added("from 21 May to 24 May", nights) == [date]
    assert added("move it from 21 May to 24 May", Change(Which()), date) == []


def test_a_word_of_a_listed_name_picks_it(added, sample_town):
    listed = [row for row in sample_town.rows("attraction") if "bicycle" in row.name or "fossil" in row.name]
    bicycle = next(row for row in listed if "bicycle" in row.name)
    assert added("And the bicycle one?", Signal.UNCLEAR, listed=listed) == [Pick("attraction", bicycle.key)]
    assert added("not the bicycle one", Signal.UNCLEAR, listed=listed) == []


def test_a_word_of_a_reading_that_was_asked_about_chooses_it(added):
    options = ("london kings cross", "london liverpool street")
    said = [Act(Move.ASK_MEANT, "train", fields=("destination",), texts=options)]
    chosen = Constrain("train", "destination", exactly(options[0]))
    assert added("the cross one", Signal.UNCLEAR, said=said) == [chosen]


def test_cheap_is_the_price_range_where_there_is_one(added):
    cheapest = Sort("hotel", "price_per_night", False)
    assert added("a cheap hotel", cheapest) == [Constrain("hotel", "pricerange", exactly("cheap"))]
    assert added("the cheapest hotel", cheapest) == []


def test_a_question_in_the_middle_of_a_booking_is_about_its_venue(added):
    wish = Constrain("hotel", "parking", exactly("yes"))
    assert added("is parking possible?", wish, filling="hotel") == [Ask("hotel", "parking")]
    assert added("is there one with parking?", wish, filling="hotel") == []


def test_a_word_of_one_reading_chooses_it(added):
    asked = Act(Move.ASK_MEANT, "attraction", fields=("name",), texts=("king's college", "kings hedges pool"))
    misread = Constrain("attraction", "type", exactly("college"))
    assert added("the college", misread, said=[asked]) == [
        Constrain("attraction", "name", exactly("king's college"))
    ]
