import os
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.text import is_placeholder, tokenize
from tests.tiny_corpus import tiny_database, write_tiny_corpus
from training.data.corpus import load_corpus
from training.data.delexicalise import Delexicalised, Delexicaliser, Mention
from training.data.dialogue import Act, Turn
from training.evaluation.spans import Agreement, agreement

DELEXICALISER = Delexicaliser(tiny_database())

REPLIES = """
train | TR1234 leaves Ely at 9:05 and arrives in Cambridge by 5:30 pm. | [trainid] leaves [departure] at [leaveat] and arrives in [destination] by [arriveby] .
train | It arrives at 10:00, leaving at 09:00. | it arrives at [arriveby] , leaving at [leaveat] .
train | It takes 51 minutes and costs 10.10 GBP. | it takes [duration] and costs [price] .
train | I booked two tickets: ref 7KQ2M9XD. | i booked [people] tickets : ref [reference] .
train | Enjoy your stay in Cambridge. | enjoy your stay in cambridge .
hotel | I have 3 guest houses with 4 stars. | i have [count] [type] -s with [stars] stars .
hotel | Booked for 2 people and 3 nights from Friday. | booked for [people] people and [stay] nights from [day] .
hotel | Which one? Old Dovecote is moderately priced. | which one ? [name] is [pricerange] -ly priced .
hotel | Try the Milestone Inn hotel, with free parking. | try the [name] , with free parking .
hotel | The Old Dovecote's postcode is CB0 3AZ. | [name] 's postcode is [postcode] .
hotel | Skylark Motor Innn is at 96 Orchard Drove. | skylark motor innn is at [address] .
restaurant | Your table at 18:30 is held for 15 minutes. | your table at [time] is held for 15 minutes .
restaurant | No eastern European food in the city center. | no [food] food in the [area] .
attraction | It is free, but feel free to give 2 pounds. | it is [fee] , but feel free to give [fee] .
taxi | A red Skoda, on 07700 900123. | a [car] , on [phone] .
taxi | From Milestone Inn to the Bunkhouse. | from [departure] to [destination] .
general | Thank you for calling the TownInfo centre. | thank you for calling the towninfo centre .
"""  # noqa: E501


@pytest.mark.parametrize("line", REPLIES.strip().splitlines())
def test_each_value_gets_its_own_slot(line):
    domain, text, expected = line.split(" | ")
    assert " ".join(DELEXICALISER.reply(text, {}, domain).tokens) == expected


def test_mentions_hold_the_databases_spelling():
    reply = DELEXICALISER.reply("Try Old Dovecot in the center, for two nights.", {}, "hotel")
    assert reply.mentions == [
        Mention("name", "the old dovecote", ("old", "dovecot")),
        Mention("area", "centre", ("center",)),
        Mention("stay", "2", ("two",)),
    ]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(tokenize(REPLIES.replace("|", ""))) | st.text(max_size=4), max_size=20),
    st.sampled_from(["hotel", "train", "taxi", "attraction", None]),
)
def test_putting_the_surfaces_back_restores_the_text(words, domain):
    text = " ".join(words)
    reply = DELEXICALISER.reply(text, {}, domain)
    surfaces = iter(mention.surface for mention in reply.mentions)
    restored = [
        word
        for token in reply.tokens
        for word in (
            next(surfaces) if is_placeholder(token) else () if token in ("-s", "-ly", "'s") else [token]
        )
    ]
    assert restored == tokenize(text)


def test_neither_spans_nor_act_values_are_read(tmp_path):
    corpus = load_corpus(write_tiny_corpus(tmp_path, train=0, dev=5, test=0))
    for dialogue in corpus.dev:
        bare = tuple(
            msgspec.structs.replace(
                turn,
                system_spans=(),
                system_acts=tuple(Act(a.domain, a.intent, a.slot, "") for a in turn.system_acts),
            )
            for turn in dialogue.turns
        )
        replies = DELEXICALISER.dialogue(dialogue)
        assert any(reply.mentions for reply in replies)
        assert replies == DELEXICALISER.dialogue(msgspec.structs.replace(dialogue, turns=bare))


def test_agreement_needs_the_same_slot_and_the_same_words():
    marked = [("area", "centre of town"), ("count", "14"), ("leaveat", "09:00"), ("count", "many")]
    turn = Turn("", "", {}, {}, (), (), (), tuple(Act("train", "inform", *span) for span in marked), "train")
    found = [("area", "centre"), ("count", "4"), ("arriveby", "09:00")]
    reply = Delexicalised([], [Mention(slot, value, (value,)) for slot, value in found])
    assert agreement([(turn, reply)])["all"] == Agreement(precision=33.33, recall=25, placeholders=3, spans=4)


@pytest.mark.skipif("CONCIERGE_DATA" not in os.environ, reason="needs the corpus in CONCIERGE_DATA")
def test_precision_and_recall_on_the_dev_spans():
    corpus = load_corpus(Path(os.environ["CONCIERGE_DATA"]))
    delexicaliser = Delexicaliser(corpus.database)
    pairs = (
        pair for each in corpus.dev for pair in zip(each.turns, delexicaliser.dialogue(each), strict=True)
    )
    overall = agreement(pairs)["all"]
    assert min(overall.precision, overall.recall) >= 90
