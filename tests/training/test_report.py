import pytest

from service.errors import ConciergeError
from training.curves import Epoch
from training.data.domains import TURN_DOMAINS
from training.evaluation.original import OriginalScores
from training.evaluation.reporting import save
from training.evaluation.standard import DomainScores, Scores
from training.mtss.outcome import BundleOutcome, Outcome, Scored
from training.report.commands import report


def scores(success):
    domains = dict.fromkeys(TURN_DOMAINS, DomainScores(90.0, success, 15.0, None, 1, 1))
    return Scores(
        80.0, success, 18.0, 58 + success / 2, 50.0, None, "gold", "estimated", 9, 9, 100, 100, domains
    )


def page_for(folder, successes):
    curves = [Epoch(number, 1.0, {"loss": 3.0 - number}, 0.1, 1.0) for number in range(3)]
    for name, success in successes.items():
        balanced = {"test": scores(success + 3)} if name.startswith("hred") else {}
        save(Outcome("corpus", {"test": scores(success)}, curves, balanced), folder / "mtss" / f"{name}.json")
    report(folder, folder / "results.md")
    return (folder / "results.md").read_text("utf-8")


def test_seeds_are_averaged_and_set_beside_the_paper(tmp_path):
    page = page_for(tmp_path, {"hred-mtss-1": 60.0, "hred-mtss-2": 64.0, "seq2seq": 40.0})
    assert "| HRED-MTSS | 2 | 80.0 / 62.0 / 18.0 | 89.0 ± 1.4 |  | 77.5 / 64.9 / 18.7 |" in page
    assert "| HRED-MTSS | 90.0 / 62.0 |" in page
    assert "| HRED-MTSS | 2 | 80.0 / 65.0 / 18.0 |" in page.partition("With balanced decoding")[2]
    assert "seq2seq" in (tmp_path / "training-curves.svg").read_text("utf-8")


def test_the_papers_method_stands_beside_the_paper_and_says_how_many_runs_have_it(tmp_path):
    original = {"test": OriginalScores(75.0, 61.0, 19.0)}
    save(Outcome("corpus", {"test": scores(64.0)}, [], original=original), tmp_path / "mtss/hred-mtss-2.json")
    shipped = BundleOutcome("corpus", "bundle", Scored({"test": scores(66.0)}, original))
    save(shipped, tmp_path / "mtss/shipped.json")
    page = page_for(tmp_path, {"hred-mtss-1": 60.0})
    assert "| 75.0 / 61.0 / 19.0 (1 of the runs) | 77.5 / 64.9 / 18.7 |" in page
    assert "| test | 80.0 / 66.0 / 18.0 | 75.0 / 61.0 / 19.0 | 77.5 / 64.9 / 18.7 |" in page


def test_what_has_not_been_run_has_no_figure(tmp_path):
    page = page_for(tmp_path, {"seq2seq": 40.0})
    assert "| HRED |  |  |  |  | 70.7 / 60.9 / 17.5 |" in page
    assert "Not yet run: `hred-mtss-1`," in page
    assert "## The product" not in page


@pytest.mark.parametrize(
    ("distilled", "verdict"),
    [
        ((70.0, 72.0), "cannot be told"),
        ((70.0, 72.0, 71.0), "They help"),
        ((50.0, 52.0, 51.0), "harm"),
        ((61.0, 70.0, 71.0), "overlap"),
    ],
)
def test_the_verdict_on_distillation_follows_the_figures(tmp_path, distilled, verdict):
    runs = {f"hred-mtss-{seed}": success for seed, success in enumerate(distilled, 1)}
    assert verdict in page_for(tmp_path, {"hred-1": 60.0, "hred-2": 62.0, "hred-3": 61.0, **runs})


def test_the_products_models_stand_side_by_side_with_their_command(tmp_path):
    figures = {"inform": 80.0, "success": 60.0, "bleu": 18.0, "combined": 88.0, "same_move": 41.26}
    runs = [
        {"model": model, "dialogues": 9, "joint_goal_accuracy": None, **figures}
        for model in ("templates", "hred-without-text", "mdn")
    ]
    save({"split": "test", "runs": runs}, tmp_path / "product" / "recorded.json")
    page = page_for(tmp_path, {})
    for run in runs:
        assert f"| `{run['model']}` | 80.0 | 60.0 | 18.0 | 88.0 | 41.3 |  |" in page
    assert "compare recorded --split test --limit 9 " in page
    assert "The simulated user" not in page


def test_no_results_or_a_broken_one_is_an_error(tmp_path):
    with pytest.raises(ConciergeError, match="no results"):
        page_for(tmp_path, {})
    (tmp_path / "calibration.json").write_text("{")
    with pytest.raises(ConciergeError, match=r"calibration\.json"):
        page_for(tmp_path, {})
