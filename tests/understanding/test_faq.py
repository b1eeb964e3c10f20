"""Which of the operator's answers is given to words that no field holds."""

from dataclasses import replace
from datetime import datetime

import pytest

from service.database import FaqEntry
from service.dialogue.commands import Give, Unheld
from service.understanding.context import Context
from service.understanding.faq import Faq, answered
from service.understanding.marks import Marker
from service.understanding.utterance import Utterance

TOILETS = FaqEntry("", "Where are the public toilets?", "There are public toilets in the market.")
DOGS = FaqEntry("", "Can I take a dog on the train?", "Dogs travel free.")
DRESS = FaqEntry("", "Is there a dress code at the restaurant?", "Most have no dress code.")
JACKETS = FaqEntry("chez odile", "What is the dress code in the evening?", "Please wear a jacket.")
MUSEUM, ODILE = ("attraction", "fenland life museum"), ("restaurant", "chez odile")


@pytest.fixture(scope="module")
def first_answer(tracker, sample_town):
    town, network = replace(sample_town, faq=(TOILETS, DOGS, DRESS, JACKETS)), tracker._network
    faq, marker = Faq(town, network.embed_entry), Marker(town)

    def first(venue, text, words=None, others=()):
        (row,) = town.named(*venue)
        context = Context(datetime(2027, 5, 3), row.domain, focus={row.domain: row})
        said = Utterance(town, context, text, network.tokenizer.encode(text), marker.mark(text, context))
        unheld, *_ = answered(said, [Unheld(row.domain, words or text, True), *others], faq, network.subject)
        return next(iter(unheld.answers), None)

    return first


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("where are the public toilets", TOILETS),
        ("does the museum have public toilets", None),
        ("does that attraction have public toilets", None),
    ],
)
def test_the_towns_facilities_are_not_a_venues(first_answer, text, answer):
    assert first_answer(MUSEUM, text) == answer


@pytest.mark.parametrize(
    ("words", "answer"), [("can we take a dog", None), ("take a dog on the train", DOGS)]
)
def test_a_domain_counts_only_in_the_questions_own_words(first_answer, words, answer):
    text = f"Just the ticket, for two, and {words}"
    assert first_answer(ODILE, text, words, [Give("restaurant", "people", "2")]) == answer


def test_a_venues_own_answer_comes_before_the_one_for_its_kind(first_answer):
    assert first_answer(ODILE, "is there a dress code") == JACKETS
    assert first_answer(("restaurant", "forno rosso"), "is there a dress code") == DRESS
