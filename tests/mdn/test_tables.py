from training.curves import Epoch
from training.evaluation.reporting import save
from training.mdn.benchmarks import BenchmarkName
from training.mdn.config import Fusion, MdnConfig
from training.mdn.setting import Outcome
from training.report.mdn import mdn_section


def record(folder, fusion, scores, epochs=28, **setting):
    """A run for each of the test F1 `scores`."""
    for seed, f1 in enumerate(scores, 1):
        test = {"bleu": 17.0, "f1": f1, "navigate_bleu": 9.0, "navigate_f1": f1 - 10}
        curves = [Epoch(epochs, 1.0, {}, 0.1, 1.0)]
        on_dev = {"bleu": 17.0, "f1": 60.0}
        outcome = Outcome("data", MdnConfig(fusion), seed, 0, on_dev, test, curves, **setting)
        save(outcome, folder / f"{outcome.setting.name(BenchmarkName.SMD, fusion, seed)}.json")
    return "\n".join(mdn_section(folder))


def test_nothing_is_claimed_from_one_run(tmp_path):
    page = record(tmp_path, Fusion.GROUPED, [63.0])
    assert "| Here: MDN | 1 | 17.0 | 63.0 | 53.0 |  |  |" in page
    assert "Nothing is claimed" in page
    assert "Against" not in page


def test_seeds_give_a_mean_a_spread_and_a_verdict_on_each_rival_with_enough_of_them(tmp_path):
    record(tmp_path, Fusion.NONE, [57.0, 59.0, 61.0])
    record(tmp_path, Fusion.UNGROUPED, [40.0])
    page = record(tmp_path, Fusion.GROUPED, [59.0, 60.0, 61.0])
    assert "| Here: MDN | 3 | 17.0 ± 0.0 | 60.0 ± 1.0 |" in page
    assert "paper's MDN, MDN has +1.0 BLEU (every run is above) and -1.2 F1 (every run is below)." in page
    assert "+1.0 F1 (within the seeds' range)" in page
    assert "Against ungrouped" not in page


def test_a_scarce_domain_is_scored_alone_and_apart_from_the_runs_with_all_the_data(tmp_path):
    record(tmp_path, Fusion.GROUPED, [60.0])
    record(tmp_path, Fusion.NONE, [30.0, 31.0, 32.0], scarce="navigate")
    page = record(tmp_path, Fusion.GROUPED, [40.0, 42.0, 44.0], scarce="navigate")
    assert "| MDN | 3 | 9.0 ± 0.0 | 32.0 ± 2.0 |\n" in page
    assert "| no domain encoders | 3 | 9.0 ± 0.0 | 21.0 ± 1.0 |\n" in page
    assert "+11.0 F1 (every run is above)" in page
    assert "| Here: MDN | 1 | 17.0 | 60.0 |" in page
    assert "reproduce-mdn smd --scarce navigate --fusion grouped --fusion none --seed 1 " in page
