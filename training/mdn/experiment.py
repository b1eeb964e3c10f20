"""One training run on a benchmark, chosen on dev and scored on dev and test."""

import platform
import re
from pathlib import Path

import torch

from training.curves import read_curves
from training.loop import LoopConfig, device_of, train
from training.mdn.benchmark_task import BenchmarkTask
from training.mdn.benchmarks import BenchmarkTurn
from training.mdn.config import MdnConfig
from training.mdn.metrics import score
from training.mdn.model import Mdn
from training.mdn.setting import Outcome

LOOP = LoopConfig(
    learning_rate=0.003,
    weight_decay=0.05,
    clip_norm=2.0,
    patience=100,  # dev scores are too noisy to stop on
    plateau_decay=0.8,
    averaging=0.995,
    monitor="bleu_plus_f1",
    maximise=True,
)
END_PENALTIES = (0.0, 1.0, 2.0, 3.0)  # on the end token's logit: greedy replies are shorter than people's


def run_experiment(
    task: BenchmarkTask, config: MdnConfig, loop: LoopConfig, folder: Path, device: str
) -> Outcome:
    benchmark = task.benchmark
    torch.manual_seed(loop.seed)
    model = task.build_model(config)
    train(model, task, loop, folder, device)

    def scores(split: list[BenchmarkTurn], end_penalty: float) -> dict[str, float]:
        exact = score(task.replies(model, split, end_penalty), split, benchmark.entity_types)
        return {name: round(value, 2) for name, value in exact.items()}

    dev = {penalty: scores(benchmark.dev, penalty) for penalty in END_PENALTIES}
    chosen = max(dev, key=lambda penalty: dev[penalty]["bleu"] + dev[penalty]["f1"])
    test = scores(benchmark.test, chosen)
    return Outcome(
        benchmark.fingerprint,
        config,
        loop.seed,
        chosen,
        dev[chosen],
        test,
        read_curves(folder),
        bf16=task.bf16,
        processor=_processor(model),
    )


def _processor(model: Mdn) -> str:
    """A seed repeats its scores only on the same kind of processor."""
    if device_of(model).type == "cuda":
        return torch.cuda.get_device_name()
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", listing.read_text("utf-8")) if listing.exists() else None
    return named[1] if named else platform.processor() or platform.machine()
