"""The committed `hred-paper` bundle."""

import os
from pathlib import Path

import pytest

from service.inference.bundle import SHIPPED_BUNDLES, load_bundle
from service.inference.hred import HredGenerator
from service.inference.hred_encoder import Prompt
from service.text import tokenize
from tests.mtss.students import student_from_bundle
from training.data.corpus import load_corpus
from training.data.delexicalise import Delexicaliser
from training.mtss.distillation import StudentTask, StudentTurn
from training.mtss.export import PARITY_TURNS, parity
from training.mtss.student import StudentConfig


@pytest.fixture(scope="module")
def bundle():
    return load_bundle(SHIPPED_BUNDLES / "hred-paper")


@pytest.fixture(scope="module")
def generator(bundle):
    return HredGenerator(bundle, "auto")


def prompt(*utterances):
    return Prompt(utterances)


@pytest.mark.parametrize(("words", "slot"), [("phone number", "[phone]"), ("postcode", "[postcode]")])
def test_it_answers_a_follow_up(generator, words, slot):
    history = tokenize("I want Thai food in the centre."), ["how", "about", "[name]", "?"]
    [hypothesis] = generator.greedy([prompt(*history, tokenize(f"What is its {words}?"))])
    assert slot in hypothesis.tokens


def test_it_offers_distinct_alternatives_and_always_the_same(generator):
    opening = prompt(tokenize("I need a cheap restaurant."))
    alternatives = generator.alternatives(opening)
    assert len(alternatives) == len({tuple(hypothesis.tokens) for hypothesis in alternatives}) >= 8
    assert generator.alternatives(opening) == alternatives


@pytest.mark.skipif(not os.environ.get("CONCIERGE_DATA"), reason="CONCIERGE_DATA is not set")
def test_it_writes_what_pytorch_writes_on_dev(bundle, generator):
    corpus = load_corpus(Path(os.environ["CONCIERGE_DATA"]))
    delexicaliser = Delexicaliser(corpus.database)
    dev = [
        [
            StudentTurn(tokenize(turn.user), reply.tokens, reply.tokens)
            for turn, reply in zip(dialogue.turns, delexicaliser.dialogue(dialogue), strict=True)
        ]
        for dialogue in corpus.dev[:80]
    ]
    task = StudentTask(StudentConfig(), bundle.vocabulary("input"), bundle.vocabulary("output"), [], dev)
    assert sum(map(len, dev)) >= PARITY_TURNS
    assert parity(student_from_bundle(bundle), task, generator) >= 0.995
