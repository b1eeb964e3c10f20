"""The command that trains the tracker. It imports PyTorch only once it runs."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from training.data.corpus import load_corpus
from training.data.outside import OutsideOption, load_outside
from training.options import DataOption

# Batches come in thousands of shapes, and a kernel is compiled for each. By default only 1,024 are kept.
_KERNEL_CACHES = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "4096", "LRU_CACHE_CAPACITY": "4096"}


def tracker(
    data: DataOption,
    outside: OutsideOption = None,
    bundle: Annotated[Path, typer.Option(help="The bundle to write.")] = Path("runs/bundles/tracker"),
    run: Annotated[Path, typer.Option(help="Where checkpoints are kept, and resumed from.")] = Path(
        "runs/tracker"
    ),
    seed: Annotated[int, typer.Option(min=0, help="Seeds the weights and the examples.")] = 1,
    rounds: Annotated[int | None, typer.Option(min=1, help="Of fresh examples, in all.")] = None,
    start: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="An earlier run's checkpoint to go on from."),
    ] = None,
) -> None:
    """Train the tracker, and export it. Run it again to resume."""
    os.environ.update(_KERNEL_CACHES | os.environ)
    from training.tracker.learning import LearningConfig
    from training.tracker.recipe import train_tracker

    config = LearningConfig(seed)
    config = replace(config, rounds=rounds or config.rounds)
    train_tracker(load_corpus(data), load_outside(outside, data), config, run, bundle, start)
    print(f"Wrote {bundle}. `concierge-train measure-tracker --bundle {bundle}` measures it.")
