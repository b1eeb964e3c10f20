"""The commands that train MDN. They import PyTorch only once they run, so that other commands start fast."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from training.data.corpus import load_corpus
from training.evaluation.reporting import save
from training.mdn.benchmarks import BenchmarkName, load_benchmark
from training.mdn.config import Fusion, MdnConfig
from training.mdn.tables import benchmark_table, run_name
from training.mtss.commands import DeviceOption, RunsOption
from training.options import DataOption
from training.wording.commands import RUNS

EpochsOption = Annotated[int | None, typer.Option(min=1, help="Stop each model after this many at most.")]
HopsOption = Annotated[int, typer.Option(min=1, max=12, help="The memory's hops.")]
SeedOption = Annotated[int, typer.Option(min=0, help="Seeds the weights and the batches.")]


def mdn(
    data: DataOption,
    bundle: Annotated[Path, typer.Option(help="The bundle to write.")] = Path("runs/bundles/mdn"),
    runs: RunsOption = RUNS,
    hops: HopsOption = MdnConfig.hops,
    seed: SeedOption = 1,
    epochs: EpochsOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Train and export the served MDN, on the same examples as `hred`. Run it again to resume."""
    from training.mdn.served import LOOP, SERVED, train_served
    from training.wording.preparation import prepare_examples

    examples = prepare_examples(load_corpus(data), seed, runs)
    loop = replace(LOOP, seed=seed, max_epochs=epochs or LOOP.max_epochs)
    train_served(examples, replace(SERVED, hops=hops), loop, runs / f"mdn-{examples.key}", bundle, device)
    print(f"Wrote {bundle}")


def reproduce_mdn(
    benchmark: Annotated[BenchmarkName, typer.Argument(help="The table to reproduce.")],
    data: DataOption,
    fusions: Annotated[
        list[Fusion] | None, typer.Option("--fusion", help="Train only these networks; by default all three.")
    ] = None,
    hops: HopsOption = MdnConfig.hops,
    seed: SeedOption = 1,
    epochs: EpochsOption = None,
    runs: RunsOption = Path("runs/mdn"),
    results: Annotated[Path, typer.Option(help="Where each run's scores are saved.")] = Path("results/mdn"),
    device: DeviceOption = "auto",
) -> None:
    """Train and score MDN and its ablations on one of its paper's benchmarks. Run it again to resume."""
    from training.mdn.benchmark_task import BenchmarkTask
    from training.mdn.experiment import LOOP, run_experiment
    from training.mdn.subset_task import SubsetTask

    task = (SubsetTask if benchmark == BenchmarkName.MULTIWOZ else BenchmarkTask)(
        load_benchmark(data, benchmark)
    )
    loop = replace(LOOP, seed=seed, max_epochs=epochs or task.epochs)
    for fusion in fusions or Fusion:
        config = MdnConfig(fusion, hops)
        name = run_name(benchmark, config, seed)
        save(run_experiment(task, config, loop, runs / name, device), results / f"{name}.json")
    print(benchmark_table(benchmark, results))
