"""The commands that train the tracker. They import PyTorch only once they run."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from service.inference.bundle import load_bundle, load_bundles
from training.data.corpus import load_corpus
from training.data.outside import OutsideOption, load_outside
from training.options import DataOption

# Batches come in thousands of shapes, and a kernel is compiled for each. By default only 1,024 are kept.
_KERNEL_CACHES = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "4096", "LRU_CACHE_CAPACITY": "4096"}
_BUNDLE = Path("runs/bundles/tracker")
_BundleOption = Annotated[Path, typer.Option(help="The bundle to write.")]
_DeviceOption = Annotated[str, typer.Option(help="As PyTorch names it, such as cuda.")]


def tracker(
    data: DataOption,
    outside: OutsideOption = None,
    bundle: _BundleOption = _BUNDLE,
    run: Annotated[Path, typer.Option(help="Where checkpoints are kept, and resumed from.")] = Path(
        "runs/tracker"
    ),
    seed: Annotated[int, typer.Option(min=0, help="Seeds the weights and the examples.")] = 1,
    rounds: Annotated[int | None, typer.Option(min=1, help="Of fresh examples, in all.")] = None,
    part: Annotated[
        float,
        typer.Option(min=0.01, max=1, help="Learn only this share of the written lines, as much sooner."),
    ] = 1,
    device: _DeviceOption = "cpu",
) -> None:
    """Train the tracker, and export it. Run it again to resume."""
    os.environ.update(_KERNEL_CACHES | os.environ)
    from training.tracker.learning import LearningConfig
    from training.tracker.recipe import train_tracker

    config = LearningConfig(seed, rounds or round(LearningConfig.rounds * part), part)
    train_tracker(load_corpus(data), load_outside(outside, data), config, run, bundle, device)
    print(f"Wrote {bundle}. `concierge-train blind dev --bundles {bundle.parent}` measures it.")


def teach(
    lines: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="A folder of written lines.")],
    start: Annotated[
        Path | None, typer.Option(help="The bundle to go on from; the shipped one by default.")
    ] = None,
    bundle: _BundleOption = _BUNDLE,
    rounds: Annotated[int | None, typer.Option(min=1, help="Of 4,000 examples each.")] = None,
    device: _DeviceOption = "cpu",
) -> None:
    """Go on training a tracker for a few minutes, so that it learns some new lines."""
    os.environ.update(_KERNEL_CACHES | os.environ)
    from training.tracker.recipe import TEACHING, teach_tracker

    earlier = load_bundle(start) if start else load_bundles(None)["tracker"]
    teach_tracker(earlier, lines, replace(TEACHING, rounds=rounds or TEACHING.rounds), bundle, device)
    print(f"Wrote {bundle}. `concierge serve --bundles {bundle.parent}` serves it.")
