"""The command that trains `hred`. It imports PyTorch only once it runs, so that other commands start fast."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from training.data.corpus import load_corpus
from training.evaluation.reporting import save
from training.mtss.dataset import prepare_dataset
from training.options import DataOption, DeviceOption, EpochsOption, OutputOption, RunsOption

RUNS = Path("runs/wording")


def hred(
    data: DataOption,
    bundle: Annotated[Path, typer.Option(help="The bundle to write.")] = Path("runs/bundles/hred"),
    runs: RunsOption = RUNS,
    teachers: Annotated[Path, typer.Option(help="The teachers' runs; trained if absent.")] = Path(
        "runs/mtss"
    ),
    seed: Annotated[int, typer.Option(min=0, help="Seeds the examples and the student.")] = 1,
    epochs: EpochsOption = None,
    device: DeviceOption = "auto",
    output: OutputOption = None,
) -> None:
    """Train and export the served student, `hred`. Run it again to resume."""
    from training.mtss.recipe import Recipe
    from training.wording.distillation import LOOP, SERVED, train_hred
    from training.wording.preparation import prepare_examples

    corpus = load_corpus(data)
    examples = prepare_examples(corpus, seed, runs)
    print("Acts' words:", ", ".join(f"{count:,} {source}" for source, count in examples.sources().items()))
    recipe = Recipe(prepare_dataset(corpus, teachers), teachers, device)
    guides = (recipe.limited_to(epochs) if epochs else recipe).teachers
    loop = replace(LOOP, seed=seed, max_epochs=epochs or LOOP.max_epochs)
    trained = train_hred(examples, guides, SERVED, loop, runs / f"hred-{examples.key}", bundle, device)
    if output:
        save({"targets": examples.sources(), "scores": trained.manifest.scores}, output)
    print(f"Wrote {bundle}")
