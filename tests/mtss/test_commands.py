import json

import pytest
from typer.testing import CliRunner

from service.errors import ConciergeError
from service.inference.bundle import load_bundle
from tests.mtss.students import student_from_bundle
from training.cli import app
from training.data.corpus import load_corpus
from training.mtss.dataset import with_last_reply
from training.mtss.experiments import Experiments
from training.mtss.recipe import Recipe


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def test_one_command_trains_exports_and_scores_and_then_has_nothing_left_to_train(corpus_folder, tmp_path):
    command = ("mtss", "--data", corpus_folder, "--runs", tmp_path, "--bundle", tmp_path / "b", "--epochs", 1)
    assert "hred-mtss-1, epoch 1" in run(*command)
    first = load_bundle(tmp_path / "b")
    assert first.manifest.config["student"]["policy_weight"] == 0.005
    assert {"dev_loss", "parity", "test_success_gold_state"} <= first.manifest.scores.keys()
    assert "epoch" not in run(*command)
    assert load_bundle(tmp_path / "b") == first


def test_a_student_is_scored_both_plain_and_balanced(corpus_folder, dataset, tmp_path):
    recipe = Recipe(dataset, tmp_path, "cpu").limited_to(1)
    outcome = Experiments(load_corpus(corpus_folder), recipe).run("hred-2")
    assert outcome.scores.keys() == outcome.balanced.keys() == {"dev", "test"}
    assert outcome.original.keys() == outcome.balanced_original.keys() == {"dev", "test"}
    plain, balanced = (
        student_from_bundle(load_bundle(tmp_path / "hred-2" / name)).state_dict()
        for name in ("plain", "balanced")
    )
    assert [name for name in plain if not plain[name].equal(balanced[name])] == ["decoder.output.bias"]


def test_the_chosen_student_has_its_own_teachers_and_weights(corpus_folder, dataset, tmp_path):
    recipe = Recipe(dataset, tmp_path, "cpu").limited_to(1)
    Experiments(load_corpus(corpus_folder), recipe).run("hred-t0.5-p0.05-last-reply-1")
    assert {path.name for path in tmp_path.iterdir()} == {"last-reply", "hred-t0.5-p0.05-last-reply-1"}
    bundle = load_bundle(tmp_path / "hred-t0.5-p0.05-last-reply-1" / "plain")
    assert bundle.manifest.config["student"]["text_weight"] == 0.5


def test_a_teacher_with_the_last_reply_never_reads_the_reply_that_it_must_write(dataset):
    first, second = dataset.turns("dev")[:2]
    assert [turn.message for turn in with_last_reply(dataset).turns("dev")[:2]] == [
        ["<user>", *first.message],
        [*first.reply, "<user>", *second.message],
    ]


def test_a_bundle_is_scored_both_ways_and_left_as_it_was(corpus_folder, trained, runs, tmp_path):
    folder, output = trained[2].folder, tmp_path / "scores.json"
    before = load_bundle(folder)
    run("score-paper", "--data", corpus_folder, "--runs", runs, "--bundle", folder, "--output", output)
    scores = json.loads(output.read_text())["scores"]
    assert scores["standard"].keys() == scores["original"].keys() == {"dev", "test"}
    assert load_bundle(folder) == before


def test_an_unknown_run_is_refused(corpus_folder):
    with pytest.raises(ConciergeError, match="no run called 'hred-9'"):
        run("reproduce", "hred-9", "--data", corpus_folder)
