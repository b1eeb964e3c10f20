"""The command that measures a tracker."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from service.inference.bundle import SHIPPED_BUNDLES, load_bundle
from service.understanding.tracker import Tracker
from training.data.corpus import load_corpus
from training.data.outside import OutsideOption, load_outside
from training.evaluation.reporting import print_table, save
from training.options import DataOption, SplitOption
from training.tracker.measures import dates, details, off_topic, reworded, unanswerable, unseen
from training.tracker.measures.trial import Result, Trial


class Measure(StrEnum):
    OFF_TOPIC = "off-topic"
    UNANSWERABLE = "unanswerable"
    DETAILS = "details"
    DATES = "dates"
    UNSEEN = "unseen"
    FAQ = "faq"


MEASURES: Mapping[Measure, Callable[[Trial], Result]] = {
    Measure.OFF_TOPIC: off_topic.measure,
    Measure.UNANSWERABLE: unanswerable.measure,
    Measure.DETAILS: details.measure,
    Measure.DATES: lambda trial: Result(dates.measure(trial.outside)),
    Measure.UNSEEN: unseen.measure,
    Measure.FAQ: reworded.measure,
}


def measure_tracker(
    data: DataOption,
    names: Annotated[list[Measure] | None, typer.Argument(help="By default, all.")] = None,
    outside: OutsideOption = None,
    bundle: Annotated[Path, typer.Option(help="The tracker's folder.")] = SHIPPED_BUNDLES / "tracker",
    split: SplitOption = "dev",
    limit: Annotated[int | None, typer.Option(min=1, help="Try so many cases, and save nothing.")] = None,
    failures: Annotated[int, typer.Option(min=0, help="List up to so many of each measure's.")] = 0,
    results: Annotated[Path, typer.Option(help="Where the figures are saved.")] = Path("results/tracker"),
) -> None:
    """Measure understanding on data kept out of training. Only faq has a test split."""
    tracker = Tracker(load_bundle(bundle), "cpu")
    trial = Trial(tracker, load_corpus(data), load_outside(outside, data), split, limit)
    for name in names or Measure:
        result = MEASURES[name](trial)
        print_table((name, ""), result.figures.items())
        for failure in result.failures[:failures]:
            print(f"{failure.text}\n  expected {failure.expected}\n  got      {failure.got}")
        print()
        if limit is None:
            save(
                result.figures, results / (f"{name}-{split}.json" if name is Measure.FAQ else f"{name}.json")
            )
