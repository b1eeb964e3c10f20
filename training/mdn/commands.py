"""The commands that train MDN. They import PyTorch only once they run, so that other commands start fast."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from service.errors import ConciergeError
from training.curves import read_curves
from training.data.corpus import load_corpus
from training.evaluation.reporting import save
from training.mdn.benchmarks import BenchmarkName, load_benchmark, with_scarce_domain
from training.mdn.config import Fusion, MdnConfig
from training.mdn.setting import EPOCHS, Setting
from training.options import DataOption, DeviceOption, EpochsOption, RunsOption
from training.report.mdn import setting_table
from training.wording.commands import RUNS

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
    seeds: Annotated[
        list[int] | None, typer.Option("--seed", min=0, help="A run for each seed given; by default 1.")
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="By default 28 on SMD and 16 on the subset.")
    ] = None,
    scarce: Annotated[str, typer.Option(help="Keep a tenth of this domain's training dialogues.")] = "",
    bf16: Annotated[bool, typer.Option("--bf16", help="Train in bfloat16, if the processor has it.")] = False,
    runs: RunsOption = Path("runs/mdn"),
    results: Annotated[Path, typer.Option(help="Where each run's scores are saved.")] = Path("results/mdn"),
    device: DeviceOption = "auto",
) -> None:
    """Train and score MDN and its ablations on one of its paper's benchmarks. Run it again to resume."""
    from training.mdn.benchmark_task import BenchmarkTask
    from training.mdn.experiment import LOOP, run_experiment
    from training.mdn.subset_task import SubsetTask

    whole = load_benchmark(data, benchmark)
    setting = Setting(hops, epochs or EPOCHS[benchmark], scarce)
    # Nothing in an epoch depends on how many follow, so a longer run goes on from a shorter one's folder.
    shared = setting._replace(epochs=EPOCHS[benchmark])
    for seed in seeds or [1]:
        kept = with_scarce_domain(whole, scarce, seed) if scarce else whole
        task = (SubsetTask if benchmark == BenchmarkName.MULTIWOZ else BenchmarkTask)(kept, bf16=bf16)
        loop = replace(
            LOOP, seed=seed, max_epochs=setting.epochs, patience=max(LOOP.patience, setting.epochs)
        )
        for fusion in fusions or Fusion:
            folder = runs / (shared.name(benchmark, fusion, seed) + "-bf16" * bf16)
            if (done := _epochs_done(folder)) > setting.epochs:
                raise ConciergeError(f"{folder} has had {done} epochs: ask for as many, or use other --runs.")
            outcome = run_experiment(task, MdnConfig(fusion, hops), loop, folder, device)
            outcome = msgspec.structs.replace(outcome, scarce=scarce)
            save(outcome, results / f"{setting.name(benchmark, fusion, seed)}.json")
    print(setting_table(benchmark, setting, results))


def _epochs_done(folder: Path) -> int:
    return read_curves(folder)[-1].epoch if (folder / "checkpoint.pt").exists() else 0
