"""The corpora besides MultiWOZ, as examples."""

import os
from itertools import islice
from pathlib import Path
from random import Random

import pytest

from service.dialogue.acts import Move
from service.dialogue.commands import Ask, Book, Browse, Browsing, Constrain, Give, Seek, Signal, Unheld
from service.errors import ConciergeError
from service.schema.constraints import exactly
from training.data.corpus import load_corpus
from training.data.outside import load_outside
from training.tracker.corpora import SOURCES, clinc, faq, sgd, span_values
from training.tracker.corpora.contexts import NOW
from training.tracker.measures.reworded import rewordings

TURNS = [
    ("Somewhere to eat with live music.", "INFORM_INTENT|intent|Find", "INFORM|has_live_music|True"),
    ("Where?", "REQUEST|city"),
    ("Uzbek food in SF.", "INFORM|cuisine|Uzbek", "INFORM|city|SF|San Francisco"),
    ("Try Lotus.", "OFFER|restaurant_name|Lotus"),
    ("Any others?", "REQUEST_ALTS"),
    ("Only Lotus.", "OFFER|restaurant_name|Lotus"),
    ("Book it for tomorrow.", "INFORM_INTENT|intent|Reserve", "INFORM|date|tomorrow|2019-03-02"),
    ("Lotus for 2?", "CONFIRM|party_size|2"),
    ("Yes. Do they have music?", "AFFIRM", "REQUEST|has_live_music"),
    ("Done.", "NOTIFY_SUCCESS"),
]


def sgd_examples(sgd_of, monkeypatch, service="Restaurants_1", drops_field=0):
    monkeypatch.setattr(sgd, "_DROPS_FIELD", drops_field)
    monkeypatch.setattr(sgd, "_DROPS_SERVICE", 0)
    return list(sgd.examples(sgd_of("train", [service], TURNS), "train", Random(0)))


def test_an_sgd_dialogue_becomes_commands_in_context(sgd_of, monkeypatch):
    examples = sgd_examples(sgd_of, monkeypatch)
    assert [each.commands for each in examples] == [
        [Constrain("restaurant", "has_live_music", exactly("yes"))],
        [
            Constrain("restaurant", "cuisine", exactly("Uzbek")),
            Constrain("restaurant", "city", exactly("San Francisco")),
        ],
        [Browse("restaurant", Browsing.MORE)],
        [Book("restaurant"), Give("restaurant", "date", "2019-03-02")],
        [Signal.YES, Ask("restaurant", "has_live_music")],
    ]
    read_back, question = examples[-1].context.said
    assert (read_back.request.name, read_back.request.details) == (
        "Lotus",
        {"date": "2019-03-02", "people": "2"},
    )
    assert question.move is Move.ASK_CONSENT


def test_a_dropped_field_turns_wishes_and_questions_into_unheld_ones(sgd_of, monkeypatch):
    first, *_, last = sgd_examples(sgd_of, monkeypatch, drops_field=1)
    assert "has_live_music" not in first.town.schema["restaurant"].fields
    assert first.commands == [Seek("restaurant"), Unheld("restaurant", "live music", is_question=False)]
    assert last.commands == [Signal.YES, Unheld("restaurant", "Do they have music", is_question=True)]


def test_clincs_own_intents_are_kept_and_the_doubtful_left_out(corpus, outside_of):
    train = [
        ["tune my piano", "oos"],
        ["that is right", "yes"],
        ["cancel that", "cancel"],
        ["which way", "directions"],
    ]
    outside = outside_of({"clinc150/data_full.json": {"train": train, "oos_train": []}})
    examples = {each.text: each for each in clinc.examples(outside, corpus.town, "train", Random(0))}
    assert {text: each.commands for text, each in examples.items()} == {
        "tune my piano": [Signal.OFF_TOPIC],
        "that is right": [Signal.YES],
    }
    assert examples["that is right"].context.said[-1].move.is_question


@pytest.mark.parametrize(
    ("words", "readings"),
    [
        ("the 24th", ["2018-08-24"]),
        ("15th of March", ["2019-03-15"]),
        ("03/09/2018", ["2018-09-03"]),
        ("in twenty one days", ["2018-08-22"]),
        ("next Friday", ["2018-08-03", "2018-08-10"]),
        ("soon", []),
    ],
)
def test_what_a_date_can_mean(words, readings):
    assert span_values.dates(words, NOW.date()) == readings


def test_what_times_and_parties_can_mean():
    assert span_values.times("10:45", NOW, " PM please") == ["22:45"]
    assert span_values.times("quarter to six", NOW) == ["17:45", "05:45"]
    assert span_values.parties("one couple and 4 teenagers") == ["6"]
    assert span_values.parties("me and my team", has_names=True) == []


@pytest.fixture(scope="module")
def real():
    try:
        return load_corpus(Path(os.environ["CONCIERGE_DATA"])), load_outside()
    except (KeyError, ConciergeError):
        pytest.skip("needs the corpora")


@pytest.mark.parametrize("name", SOURCES)
def test_real_examples_fit_their_towns_and_texts(real, name):
    examples = list(islice(SOURCES[name](*real, "dev", Random(0)), 200))
    assert len(examples) > 50
    for example in examples:
        schema = example.town.schema
        assert example.commands
        assert all(
            0 <= start < end <= len(example.text) for each in example.spans.values() for start, end in each
        )
        for command in example.commands:
            match command:
                case Constrain(domain, key) | Ask(domain, str(key)):
                    assert key in schema[domain].fields
                case Give(domain, key):
                    assert key in schema[domain].details
                case Unheld(_, words):
                    assert words in example.text


def test_no_measured_venue_or_wording_is_trained_on(real):
    corpus, outside = real
    trained, measured = (faq.about_venues(outside, corpus.town, held_out=each) for each in (False, True))
    assert not {each.wording for each in trained} & {each.wording for each in measured}
    venues = {each.id.rpartition("/")[0] for each in trained}
    assert not venues & {each.venue for each in (*rewordings("dev"), *rewordings("test"))}
