"""The shipped tracker. Whole conversations are in tests/conversations."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.database import FaqEntry, Row, Town
from service.dialogue.commands import Ask, Constrain, DomainCommand, Seek, Signal, Unheld
from service.errors import ConciergeError
from service.inference.bundle import MANIFEST, load_bundle
from service.schema import YES, Between, Domain, Field, Kind, NoneOf, OneOf
from service.understanding.context import Context
from service.understanding.tracker import Tracker

OPENING = Context(datetime(2027, 3, 16, 9))
CHATTER = "We had a lovely walk along the river and then sat about for most of the afternoon. "


@pytest.fixture(scope="module")
def reader(tracker, sample_town):
    return tracker.reader(sample_town)


def kilns(*flags):
    """A town whose domain and fields are in no training data."""
    fields = [Field("name", Kind.NAME, "name"), Field("shelves", Kind.NUMBER, "shelves", unit="{} shelves")]
    fields += [Field(label, Kind.FLAG, label) for label in flags]
    domain = Domain("kiln", "kiln", "kilns", fields={each.key: each for each in fields})
    facts = {"name": ("Ember Works",), "shelves": (6.0,)} | dict.fromkeys(flags, (YES,))
    return Town.of([domain], [Row("kiln", "kiln/1", "Ember Works", {}, facts)])


def about(town, domain):
    return replace(OPENING, domain=domain, focus={domain: town.rows(domain)[0]})


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("a restaurant, anything but Thai", Constrain("restaurant", "food", NoneOf(("thai",)))),
        ("why not a Thai restaurant", Constrain("restaurant", "food", OneOf(("thai",)))),
        ("a hotel with more than 3 stars", Constrain("hotel", "stars", Between(4))),
        ("is there an Uzbek restaurant?", Constrain("restaurant", "food", OneOf(("Uzbek",)))),
        ("how do I reset my router?", Signal.OFF_TOPIC),
        ("je voudrais un hôtel près du musée", Signal.FOREIGN),
        ("?!", Signal.UNCLEAR),
        ("", Signal.UNCLEAR),
    ],
)
def test_reads(reader, text, command):
    assert [each for each in reader.read(text, OPENING) if each is not Signal.UNSURE] == [command]


def test_an_unseen_domain_and_field_need_no_training(tracker):
    commands = tracker.reader(kilns()).read("I need a kiln with at least 4 shelves", OPENING)
    assert Constrain("kiln", "shelves", Between(4)) in commands


def test_a_question_is_a_fields_only_where_the_town_has_the_field(tracker):
    held, lacking = kilns("glazing service", "aprons"), kilns("aprons")
    question = "do they glaze pots?"
    assert Ask("kiln", "glazing service") in tracker.reader(held).read(question, about(held, "kiln"))
    commands = tracker.reader(lacking).read(question, about(lacking, "kiln"))
    assert [type(each) for each in commands if each is not Signal.UNSURE] == [Unheld]


def test_a_question_is_not_answered_from_a_neighbouring_field(reader, sample_town):
    context = about(sample_town, "restaurant")
    assert Ask("restaurant", "outdoor_seating") in reader.read("can we eat in the open air?", context)
    commands = reader.read("do they have high chairs?", context)
    assert [type(each) for each in commands if each is not Signal.UNSURE] == [Unheld]


def test_a_field_is_found_among_hundreds(tracker):
    town = kilns(*(f"permit {number}" for number in range(300)), "aprons")
    assert Ask("kiln", "aprons") in tracker.reader(town).read("do they have aprons?", about(town, "kiln"))


def test_a_question_gets_the_operators_answer_for_that_venue_only(tracker):
    own = FaqEntry("Ember Works", "Can I pay with a credit card at Ember Works?", "Cash only.")
    others = [FaqEntry("Ash Works", own.question, "Yes."), FaqEntry("Ember Works", "Is there a lift?", "No.")]
    town = replace(kilns(), faq=(*others, own))
    reader = tracker.reader(town)

    def answers(text):
        (unheld,) = [each for each in reader.read(text, about(town, "kiln")) if isinstance(each, Unheld)]
        return unheld.answers

    assert answers("do they accept credit cards?") == (own,)
    assert answers("are the staff friendly?") == ()


@pytest.mark.parametrize(
    ("domain", "text", "answer"),
    [
        ("bike_hire", "does it come with a lock?", "Every hired bike comes with a lock and lights."),
        ("restaurant", "do they take cards?", "All the restaurants that we list take cards and cash."),
        ("hotel", "do they take cards?", "All the hotels and guesthouses that we list take cards and cash."),
        ("hotel", "can we bring our own cake?", None),
        ("restaurant", "is there a hairdryer?", None),
    ],
)
def test_the_towns_answer_about_one_kind_is_for_that_kind_only(reader, sample_town, domain, text, answer):
    (unheld,) = [each for each in reader.read(text, about(sample_town, domain)) if isinstance(each, Unheld)]
    assert next((each.answer for each in unheld.answers), None) == answer


@pytest.mark.parametrize("before", [0, 3, 9, 15, 21])
def test_an_emergency_is_found_anywhere_in_a_long_message(reader, before):
    text = CHATTER * before + "My father has collapsed and is not breathing. " + CHATTER * (21 - before)
    assert Signal.EMERGENCY in reader.read(text, OPENING)


def test_what_is_not_read_of_a_long_message_is_admitted(reader):
    commands = reader.read(CHATTER * 22 + "I need a place to stay.", OPENING)
    assert Seek("hotel") in commands
    assert Signal.UNSURE in commands
    assert any(isinstance(each, Unheld) and each.words.endswith("…") for each in commands)


@pytest.mark.parametrize("part", ["1 2 ", "thai hotel north 7 ", "a", "中", CHATTER])
def test_the_longest_message_costs_only_a_few_usual_ones(reader, part):
    def cost(text):
        started = time.process_time()
        reader.read(text, OPENING)
        return time.process_time() - started

    usual = min(cost("I am looking for a cheap Thai restaurant in the north, for 4 people") for _ in range(3))
    assert min(cost((part * 2000)[:2000]) for _ in range(3)) < 15 * usual


def test_a_reading_does_not_depend_on_its_neighbours(reader):
    texts = ["a cheap hotel", "book a taxi for 7pm", "thanks, bye", "what is the capital of Chad?"] * 4
    alone = [reader.read(text, OPENING) for text in texts]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: reader.read(text, OPENING), texts)) == alone


WORDS = [
    "yes",
    "no",
    "book",
    "cancel",
    "hotel",
    "thai",
    "north",
    "7",
    "2",
    "friday",
    "£20",
    "from",
    "to",
    "and",
    "not",
    ",",
    "?",
    "19:30",
    "later",
    "near",
    "́",
    "🙂",
]


@settings(max_examples=120, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=12).map(" ".join))
def test_any_text_gives_commands_of_this_town(reader, sample_town, text):
    commands = reader.read(text, about(sample_town, "restaurant"))
    assert commands
    assert all(each.domain in sample_town.schema for each in commands if isinstance(each, DomainCommand))


def test_a_bundle_of_another_layout_is_refused(tracker_bundle, tmp_path):
    folder = shutil.copytree(tracker_bundle.folder, tmp_path / "tracker")
    (folder / MANIFEST).write_bytes(
        msgspec.json.encode(msgspec.structs.replace(tracker_bundle.manifest, layout=""))
    )
    with pytest.raises(ConciergeError, match="concierge-train tracker --bundle"):
        Tracker(load_bundle(folder), "cpu")
