"""Short runs of the commands that train the served models."""

from dataclasses import replace
from random import Random

import pytest
import torch
from typer.testing import CliRunner

from service.dialogue.acts import Act, Move, Plan
from service.inference.bundle import load_bundle
from service.inference.decoder import Query
from service.inference.hred_encoder import Prompt
from service.inference.vocabulary import START
from service.wording import Writer
from service.wording.usages import USAGES
from service.wording.writer import load_model
from tests.tiny_corpus import write_tiny_corpus
from tests.wording.town import brief, town_in
from training.cli import app
from training.data.corpus import load_corpus
from training.loop import load_best
from training.mdn import served
from training.mdn.learning import as_turns
from training.mtss.domain_teachers import Guidance
from training.wording.distillation import _aligned
from training.wording.examples import Source, Target
from training.wording.improvised import improvised
from training.wording.parity import parity
from training.wording.phrasebook import Phrasebook
from training.wording.preparation import prepare_examples


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wording")
    shared = ["--data", write_tiny_corpus(folder / "corpus", train=20), "--runs", folder, "--epochs", 1]
    for command, *options in (("hred", "--teachers", folder / "teachers"), ("mdn", "--hops", 2)):
        arguments = [command, *shared, *options, "--bundle", folder / command]
        CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return folder


@pytest.fixture(scope="module")
def examples(run):
    return prepare_examples(load_corpus(run / "corpus"), 1, run)


@pytest.fixture(scope="module")
def task(examples):
    return served.ServedTask(examples)


@pytest.fixture
def mdn(run, examples, task):
    return load_best(task.build_model(replace(served.SERVED, hops=2)), run / f"mdn-{examples.key}")


@pytest.mark.parametrize("model", ["hred", "mdn"])
def test_a_bundle_equals_its_network_and_even_a_poor_one_is_safe_to_serve(run, model):
    bundle = load_bundle(run / model)
    assert bundle.manifest.scores["parity"] >= 99.5
    plan = Plan((Act(Move.COUNT, "studio", count=2),))
    [wording] = Writer({model: bundle}, "cpu").word(town_in(), [brief(plan, model=model)])
    assert "2 pottery studios" in wording.text


def test_the_examples_hold_peoples_words_and_random_towns(examples):
    assert examples.sources().keys() == set(Source)
    assert {dialogue.id is None for dialogue in examples.train} == {True, False}


def test_parity_notices_other_weights(run, examples, task, mdn):
    with torch.no_grad():
        mdn.readout.weight.neg_()
    dialogues = examples.dev[:3]
    assert parity(load_model(load_bundle(run / "mdn"), "cpu"), dialogues, task.choices(mdn, dialogues)) < 0.5


@torch.no_grad()
def test_the_served_pointer_chooses_the_fact_that_pytorchs_does(run, examples, task, mdn):
    network = load_model(load_bundle(run / "mdn"), "cpu")
    cases = [(said, target) for said, turn in examples.dev[-1].histories() for target in turn.targets]
    decoder, _ = network.begin(
        [Prompt(said) for said, _ in cases],
        [Query(n, [], target.memory) for n, (_, target) in enumerate(cases)],
    )
    decoder.step([[START, *task.vocabulary.encode(next(target.cues())[1])] for _, target in cases])
    encoded, tag = task._examples(examples.dev[-1:]), task.vocabulary.encode(["[name]"])
    turns = as_turns(encoded, "cpu")
    reading, column = (
        mdn.read(turns._replace(brief=turns.brief[:, :1])),
        torch.ones(len(cases), 1, dtype=torch.long),
    )
    features, _ = mdn.follow(reading, column * START, reading.initial)
    pointers = mdn.point(features, column * tag[0], reading.tables, reading.relevance, reading.is_row)[:, 0]
    facts = [range(len(target.facts) + 1) for _, target in cases]
    chosen = [decoder.point(n, tag[0], facts[n]) for n in range(len(cases))]
    for scores, example, own, choice in zip(pointers, encoded, facts, chosen, strict=True):
        of_facts = scores[example.history_length :][: len(own)].tolist()
        # Rows of words that so short a run has not seen tie, and either will do.
        assert of_facts[choice] == pytest.approx(max(of_facts), abs=1e-5)
    assert len(set(chosen)) > 1


def test_a_teacher_guides_only_the_steps_at_which_both_write_the_same_word():
    tokens, spelt = (
        ["<inform>", "[name]", "is", "[area:with]", "too"],
        ["", "[name]", "is", "in the [area]", "too"],
    )
    steps = torch.arange(7)[:, None]
    aligned = _aligned(
        Target(tokens, spelt, "", [], [], [], []), Guidance(torch.zeros(1), steps, steps + 1.0)
    )
    assert aligned.probabilities.flatten().tolist() == [0, 0, 2, 0, 6, 0]


def test_improvised_turns_teach_every_usage():
    rng = Random(0)
    dialogues = improvised(400, "train", Phrasebook(rng), rng)
    cues = {
        cue
        for each in dialogues
        for turn in each.turns
        for target in turn.targets
        for cue in target.plan_cues.split()
    }
    assert {f"can:{usage}" for usage in USAGES} <= cues
