"""The commands that measure the shipped agent, on a tiny corpus."""

import json

import pytest
from typer.testing import CliRunner

from service.errors import ConciergeError
from training.cli import app
from training.evaluation.models import COMPARED, SERVED
from training.report.commands import report


@pytest.fixture
def run(data):
    def run(*arguments):
        return (
            CliRunner()
            .invoke(app, [*map(str, arguments), "--data", str(data)], catch_exceptions=False)
            .stdout
        )

    return run


def test_predictions_can_be_scored(run, tmp_path):
    run("predict", tmp_path / "file.json", "--limit", 8)
    scores = json.loads(run("score", tmp_path / "file.json", "--json"))
    assert (scores["states"], scores["coverage"]) == ("predicted", 80)
    assert scores["success"] >= 50
    assert scores["joint_goal_accuracy"] > 0


def test_the_commands_report_as_json(run, tmp_path):
    result = json.loads(run("simulate", "--limit", 5, "--json", "--output", tmp_path / "report.json"))
    assert result == json.loads((tmp_path / "report.json").read_text())
    assert (result["goals"], result["replies_with_false_fact"]) == (5, 0)


def test_options_that_cannot_be_met_are_refused(run):
    with pytest.raises(ConciergeError, match="no model 'gpt'"):
        run("simulate", "--model", "gpt", "--limit", 1)
    with pytest.raises(ConciergeError, match="--db is for"):
        run("compare", "recorded", "--db", "sample")


@pytest.mark.parametrize(("table", "models"), [("demanding", SERVED), ("recorded", COMPARED)])
def test_each_model_is_compared_and_the_page_is_written_from_the_file(run, tmp_path, table, models):
    file = tmp_path / "product" / f"{table}.json"
    run("compare", table, "--limit", 2, "--output", file)
    assert tuple(each["model"] for each in json.loads(file.read_text())["runs"]) == models
    report(tmp_path, tmp_path / "results.md")
    assert f"compare {table} --split dev --limit 2 " in (tmp_path / "results.md").read_text("utf-8")
