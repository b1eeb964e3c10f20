"""Targets, learning and export, from random weights and the shipped tokenizer: nothing is downloaded."""

import shutil
from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer

from service.dialogue.commands import Ask, Signal
from service.inference.bundle import SHIPPED_BUNDLES, load_bundle
from service.inference.runtime import open_session
from service.understanding.decisions import Verdict, bit
from service.understanding.network import LAYOUT, TOKENIZER
from tests.tracker.agreement import agrees
from training.export import write_bundle
from training.tracker.ceiling import perfect_reading
from training.tracker.export import graphs
from training.tracker.grammar import generate
from training.tracker.learning import Learner, LearningConfig
from training.tracker.model import KEYS, TrackerModel
from training.tracker.restoring import restored
from training.tracker.samples import bucket, collate, keys_in, label, sample_of
from training.tracker.subjects import Subject


@pytest.fixture(scope="module")
def tokenizer():
    return Tokenizer.from_buffer(load_bundle(SHIPPED_BUNDLES / "tracker").read(TOKENIZER))


@pytest.fixture(scope="module")
def labelled(tokenizer):
    pairs = ((example, label(example, tokenizer, Random(0))) for example in generate(600, seed=1))
    return [(example, each) for example, each in pairs if each]


@pytest.fixture(scope="module")
def samples(labelled):
    return [sample_of(each) for _, each in labelled]


def test_the_targets_decode_to_the_examples_commands(labelled):
    assert sum(agrees(example, perfect_reading(each)) for example, each in labelled) > 0.98 * len(labelled)


def test_a_reading_that_lacks_or_adds_a_command_does_not_agree(labelled):
    example = next(example for example, _ in labelled if list(example.commands) == [Signal.YES])
    assert not agrees(example, [Signal.UNCLEAR])
    assert not agrees(example, [Signal.YES, Signal.BYE])
    assert agrees(replace(example, unlabelled=frozenset({Signal.BYE})), [Signal.YES, Signal.BYE])


def test_what_a_source_does_not_label_teaches_nothing(labelled, tokenizer):
    example = next(
        e
        for e, _ in labelled
        if [(type(c), bool(getattr(c, "field", 0))) for c in e.commands] == [(Ask, True)]
    )

    def asked(example):
        targets = label(example, tokenizer, Random(0)).targets
        return [
            bool(chosen & bit(Verdict.ASK))
            for chosen, is_open in zip(targets.chosen, targets.open, strict=True)
            if is_open & bit(Verdict.ASK)
        ]

    assert False in asked(example)
    assert asked(replace(example, unlabelled=frozenset({Ask}))) == [True]


def test_a_batch_holds_one_length(samples):
    assert all(len({len(each.ids) for each in batch}) == 1 for batch in bucket(samples, 200, Random(0)))


def test_padding_changes_no_decision(samples):
    torch.manual_seed(0)
    model = TrackerModel().eval()
    alike = sorted((each for each in samples if len(each.ids) == 8), key=lambda each: len(each.second))
    rows = {key: row for row, key in enumerate(dict.fromkeys([(), *keys_in(alike)]))}
    vectors = torch.randn(len(rows), 384) / 20
    vectors[0] = 0

    def outputs(group):
        batch = collate(group, rows)
        meanings, _, states, context, _ = model(batch.ids, batch.marks, batch.situation)
        probes = batch.second
        logits, _, tags = model.probes(
            meanings, states, context, batch.request, probes.flags, vectors[probes.keys], probes.links
        )
        return logits[0, : len(group[0].second)], tags[0]

    with torch.no_grad():
        torch.testing.assert_close(outputs(alike[:1]), outputs([alike[0], alike[-1]]), atol=1e-4, rtol=0)


def test_a_killed_run_goes_on_to_the_same_weights(samples, tokenizer, tmp_path):
    config = LearningConfig(rounds=2, batch_tokens=60, batches_per_step=1)
    few = [each for each in samples if len(each.ids) == 6][:16]

    def learner(name):
        torch.manual_seed(0)
        return Learner(TrackerModel(), config, tokenizer, tmp_path / name)

    whole = learner("whole")
    rounds = whole.learn(lambda rng: few)
    losses = [next(rounds)]
    shutil.copytree(tmp_path / "whole", tmp_path / "killed")  # all that a kill would leave
    losses += rounds
    resumed = learner("killed")
    assert list(resumed.learn(lambda rng: few)) == losses[1:]
    assert losses[1] < losses[0]
    torch.testing.assert_close(resumed.average.state_dict(), whole.average.state_dict())


def test_the_graphs_match_the_model_at_other_sizes(samples):
    torch.manual_seed(0)
    model = TrackerModel().eval()
    sessions = {
        name: open_session(graph.SerializeToString(), "cpu")
        for name, graph in graphs(model, Subject()).items()
    }
    for sample in (
        min(samples, key=lambda each: len(each.ids)),
        max(samples, key=lambda each: len(each.ids)),
    ):
        batch = collate([sample], dict.fromkeys([(), *keys_in([sample])], 0))
        text = {"ids": batch.ids, "marks": batch.marks, "situation": batch.situation}
        probes = batch.second
        with torch.no_grad():
            meanings, sentence, states, context, _ = model(**text)
            keys = torch.randn(1, probes.flags.shape[1], KEYS, 384) / 20
            asked = {"meanings": meanings, "states": states, "context": context, "request": batch.request}
            asked |= {"flags": probes.flags, "keys": keys, "links": probes.links}
            logits, _, tags = model.probes(**asked)
        encoded = sessions["encoder"].run(None, {name: each.numpy() for name, each in text.items()})
        asked["open"] = torch.eye(logits.shape[-1])[0].expand_as(logits).contiguous()
        chances, _, tagged = sessions["probes"].run(
            None, {name: each.numpy() for name, each in asked.items()}
        )
        assert (encoded[1] @ sentence.numpy().T).item() > 0.995
        np.testing.assert_allclose(chances[..., 0], logits[..., 0].sigmoid(), rtol=0.1)
        np.testing.assert_allclose(tagged, tags.sigmoid(), atol=0.03)


def test_a_bundle_gives_back_the_weights_that_made_it(tmp_path):
    model = restored(load_bundle(SHIPPED_BUNDLES / "tracker"))
    parts = {"vocabularies": {}, "config": {}, "seed": 0, "data_fingerprint": "", "scores": {}}
    bundle = write_bundle(
        tmp_path / "again", architecture="tracker", graphs=graphs(model, None), layout=LAYOUT, **parts
    )
    torch.testing.assert_close(restored(bundle).state_dict(), model.state_dict(), atol=1e-4, rtol=0)
