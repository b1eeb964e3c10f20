import json
import os
import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from service.errors import ConciergeError
from training.cli import app
from training.loop import LoopConfig
from training.mdn.benchmark_task import BenchmarkTask, copy_values, memory
from training.mdn.benchmarks import BenchmarkName, load_benchmark, with_scarce_domain
from training.mdn.config import MdnConfig
from training.mdn.experiment import run_experiment
from training.mdn.metrics import entity_f1
from training.report.mdn import mdn_section

needs_corpora = pytest.mark.skipif("CONCIERGE_DATA" not in os.environ, reason="needs the corpora")

SMD = BenchmarkName.SMD
ENTITIES = {
    "date": ["monday", "next week"],
    "temperature": ["40f"],
    "poi": [{"address": "1 Mill Lane", "poi": "Mill_Cafe", "type": "tea place"}],
}
WEATHER = """#weather#
0 today monday
0 ely monday low 40f
1 is it cold in ely ?\tely has 40f on monday , less next_week\t['ely', '40f', 'monday', 'next_week']
2 thanks # bye\tyou are welcome\t[]
"""


def errand(rng):
    """Model-written. The street is new each time, so only copying can get it right."""
    streets = {name: f"{rng.randrange(10**6)}_lane" for name in ("cafe", "bank")}
    name = rng.choice(list(streets))
    rows = "".join(f"0 {place} address {street}\n" for place, street in streets.items())
    return (
        f"#navigate#\n{rows}1 where is the {name}\tyou will find it at {streets[name]}\t['{streets[name]}']\n"
    )


@pytest.fixture
def folder(tmp_path):
    rng, folder = random.Random(0), tmp_path / "benchmarks" / "data" / "KVR"
    folder.mkdir(parents=True)
    for split, count in (("train", 127), ("dev", 8), ("test", 8)):
        (folder / f"{split}.txt").write_text("\n".join([WEATHER, *(errand(rng) for _ in range(count))]))
    (folder / "kvret_entities.json").write_text(json.dumps(ENTITIES))
    return folder


def test_each_exchange_is_an_example_with_the_recorded_history(folder):
    benchmark = load_benchmark(folder, SMD)
    first, second, third = benchmark.dev[:3]
    assert first.knowledge == (("monday", "today"), ("40f", "low", "monday", "ely"))
    assert second.history == (first.history[0], first.response, ("thanks", "#", "bye"))
    assert (second.domain, second.entities) == ("weather", frozenset())
    assert (third.domain, len(third.history), len(third.knowledge)) == ("navigate", 1, 2)
    assert benchmark.entity_types.keys() == {
        "monday",
        "next_week",
        "40f",
        "1_mill_lane",
        "mill_cafe",
        "tea_place",
    }


def test_a_zip_in_a_folder_of_corpora_loads_like_the_folder(folder, tmp_path):
    shutil.make_archive(tmp_path / "corpora" / "benchmarks", "zip", tmp_path / "benchmarks")
    assert load_benchmark(tmp_path / "corpora", SMD) == load_benchmark(folder, SMD)


def test_a_missing_benchmark_is_named(folder):
    with pytest.raises(ConciergeError, match=r"expected a folder MULTIWOZ2\.1"):
        load_benchmark(folder, BenchmarkName.MULTIWOZ)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"#weather#\n1 hello\thi\n", "dev.txt, line 2"),
        (b"#weather#\n1 hello\thi\t[unquoted]\n", "dev.txt, line 2"),
        (b"#weather#\n1 hello\thi\t[3]\n", "dev.txt, line 2"),
        (b"", "a split has no exchanges"),
        (b"\xff", "cannot read"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(folder, content, cause):
    (folder / "dev.txt").write_bytes(content)
    with pytest.raises(ConciergeError, match=cause):
        load_benchmark(folder, SMD)


def test_a_sketch_tags_what_can_be_copied_and_spells_out_the_rest(folder):
    task = BenchmarkTask(load_benchmark(folder, SMD))
    weather, _, navigate = task.benchmark.dev[:3]
    assert task.sketch(weather) == ["@entity", "has", "@temperature", "on", "@date", ",", "less", "next_week"]
    assert task.sketch(navigate)[-1] == "@address"


def test_memory_holds_the_history_then_the_knowledge_then_the_null_row(folder):
    rows = memory(load_benchmark(folder, SMD).dev[1])
    assert rows[1] == ("is", "$user", "$ago1", "$word1")
    assert rows[8] == ("ely", "$system", "$ago1", "$word1")
    assert rows[-4] == ("bye", "$user", "$ago0", "$word3")
    assert rows[-2][:4] == ("40f", "low", "monday", "ely")
    assert rows[-1] == ("$null",)


def test_a_row_is_marked_where_the_history_holds_its_tokens(folder):
    first, second = load_benchmark(folder, SMD).dev[:2]
    assert memory(first)[-3:-1] == [("monday", "today"), ("40f", "low", "monday", "ely", "$just_said3/4")]
    later = replace(second, history=(*second.history, ("ok",), ("low",)))
    assert memory(later)[-2][4:] == ("$said0/4", "$just_said1/4", "$said2/4", "$said3/4")


def test_a_tag_copies_the_likeliest_value_of_its_type_over_all_its_rows_and_only_once():
    heads, tags = ["40f", "60f", "40f", "ely"], {"40f": "@temperature", "60f": "@temperature", "ely": "@city"}
    pointer = np.tile([0.1, 0.15, 0.1, 0.3, 0.35], (3, 1))  # the last row is the null row
    assert copy_values(["@temperature", "to", "@temperature"], pointer, heads, tags) == ["40f", "to", "60f"]
    assert copy_values(["@date"], pointer, heads, tags) == ["ely"]


def test_no_label_reaches_a_reply(folder):
    task = BenchmarkTask(load_benchmark(folder, SMD))
    torch.manual_seed(0)
    model, dev = task.build_model(MdnConfig(size=8, encoder_size=8)).eval(), task.benchmark.dev
    blind = [replace(exchange, domain="", response=(), entities=frozenset()) for exchange in dev]
    assert task.replies(model, blind) == task.replies(model, dev)


def test_the_network_learns_to_copy_values_that_it_has_never_seen(folder, tmp_path):
    task = BenchmarkTask(load_benchmark(folder, SMD))
    loop = LoopConfig(
        learning_rate=0.02,
        max_epochs=16,
        patience=16,
        plateau_decay=1,
        averaging=0,
        monitor="f1",
        maximise=True,
    )
    config = MdnConfig(size=24, encoder_size=8, dropout=0, word_dropout=0)
    outcome = run_experiment(task, config, loop, tmp_path / "run", "cpu")
    assert not any(token.endswith("_lane") for token in task.vocabulary.tokens)
    assert outcome.test["navigate_f1"] == 100


def test_one_command_trains_the_three_networks_and_prints_their_table(folder, tmp_path):
    results = tmp_path / "results"
    assert list(mdn_section(results)) == []
    places = ["--data", str(folder), "--runs", str(tmp_path / "runs"), "--results", str(results)]
    run = CliRunner().invoke(app, ["reproduce-mdn", "smd", "--epochs", "1", "--hops", "2", *places])
    assert run.exit_code == 0, run.exception
    test = json.loads((results / "smd-grouped-hops2-epochs1-seed1.json").read_text())["test"]
    assert f"| Here: MDN | 1 | {test['bleu']:.1f} | {test['f1']:.1f} |" in run.output
    assert (run.output.count("| Here: "), run.output.count("| Paper: ")) == (3, 5)
    assert list(mdn_section(results))[3] in run.output


def test_a_result_records_its_setting_and_a_longer_run_goes_on_from_a_shorter(folder, tmp_path):
    def run(epochs):
        options = f"--fusion none --scarce navigate --bf16 --seed 2 --epochs {epochs}"
        places = ["--data", str(folder), "--runs", str(tmp_path / "runs"), "--results", str(tmp_path)]
        return CliRunner().invoke(app, ["reproduce-mdn", "smd", *options.split(), *places])

    assert "epoch 1" in run(1).output
    longer = run(2).output
    assert ("epoch 1" in longer, "epoch 2" in longer) == (False, True)
    saved = json.loads((tmp_path / "smd-none-hops3-epochs2-scarce-navigate-seed2.json").read_text())
    assert (saved["scarce"], saved["bf16"]) == ("navigate", True)
    assert saved["processor"]
    assert "has had 2 epochs" in str(run(1).exception)


def test_a_scarce_domain_keeps_a_tenth_of_its_training_dialogues_and_all_else(folder):
    whole = load_benchmark(folder, SMD)
    scarce = with_scarce_domain(whole, "navigate", 1)
    assert [turn.domain for turn in scarce.train] == ["weather"] * 2 + ["navigate"] * 13
    assert (scarce.dev, scarce.test) == (whole.dev, whole.test)
    assert scarce == with_scarce_domain(whole, "navigate", 1) != with_scarce_domain(whole, "navigate", 2)
    with pytest.raises(ConciergeError, match="choose from navigate, weather"):
        with_scarce_domain(whole, "hotel", 1)


def test_bfloat16_gives_nearly_the_same_gradient(folder):
    benchmark, gradients = load_benchmark(folder, SMD), []
    for task in (BenchmarkTask(benchmark), BenchmarkTask(benchmark, bf16=True)):
        torch.manual_seed(0)
        model = task.build_model(MdnConfig(size=16, encoder_size=16)).eval()
        task.loss(model, task.batches(random.Random(0))[0]).backward()
        gradients.append(torch.cat([weight.grad.flatten() for weight in model.parameters()]))
    exact, rounded = gradients
    assert 0 < (exact - rounded).norm() / exact.norm() < 0.05


@needs_corpora
def test_the_subsets_entity_list_costs_even_the_human_replies():
    benchmark = load_benchmark(Path(os.environ["CONCIERGE_DATA"]), BenchmarkName.MULTIWOZ)
    human = [exchange.response for exchange in benchmark.dev]
    assert entity_f1(human, benchmark.dev, benchmark.entity_types) == pytest.approx(76.6, abs=0.05)


@needs_corpora
@pytest.mark.parametrize(
    ("name", "dialogues", "turns", "without_entities"),
    [(SMD, [2421, 302, 304], 807, 353), (BenchmarkName.MULTIWOZ, [1839, 117, 141], 711, 270)],
)
def test_the_benchmarks_have_their_published_sizes(name, dialogues, turns, without_entities):
    """Four of SMD's 2,425 training dialogues have no exchange."""
    benchmark = load_benchmark(Path(os.environ["CONCIERGE_DATA"]), name)
    splits = (benchmark.train, benchmark.dev, benchmark.test)
    assert [len({exchange.dialogue for exchange in split}) for split in splits] == dialogues
    assert (len(benchmark.test), sum(not e.entities for e in benchmark.test)) == (turns, without_entities)
