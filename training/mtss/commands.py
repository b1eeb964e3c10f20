"""The commands that train MTSS. They import PyTorch only once they run, so that other commands start fast."""

from pathlib import Path
from typing import Annotated

import typer

from service.errors import ConciergeError
from service.inference.bundle import SHIPPED_BUNDLES, load_bundle
from training.data.corpus import load_corpus
from training.evaluation.reporting import print_table, save
from training.mtss.dataset import prepare_dataset
from training.mtss.outcome import BundleOutcome, Scored
from training.mtss.runs import RUNS
from training.options import DataOption, DeviceOption, EpochsOption, OutputOption, RunsOption


def mtss(
    data: DataOption,
    bundle: Annotated[Path, typer.Option(help="The bundle to write.")] = Path("runs/bundles/hred-paper"),
    runs: RunsOption = Path("runs/mtss"),
    seed: Annotated[int, typer.Option(min=0, help="The student's seed.")] = 1,
    epochs: EpochsOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Train the teachers and the paper's student, then export and score it. Run it again to resume."""
    from training.mtss.experiments import Experiments
    from training.mtss.recipe import Recipe

    corpus = load_corpus(data)
    recipe = Recipe(prepare_dataset(corpus, runs), runs, device)
    if epochs:
        recipe = recipe.limited_to(epochs)
    _print_scores(Experiments(corpus, recipe).score_bundle(recipe.bundle("hred-mtss", seed, bundle)))
    print(f"Wrote {bundle}")


def reproduce(
    data: DataOption,
    names: Annotated[list[str] | None, typer.Argument(help=f"By default, all of: {', '.join(RUNS)}.")] = None,
    runs: RunsOption = Path("runs/mtss"),
    results: Annotated[Path, typer.Option(help="Where each run's scores are saved.")] = Path("results/mtss"),
    device: DeviceOption = "auto",
) -> None:
    """Train and score the models of the MTSS paper's tables. Run it again to resume."""
    if unknown := [name for name in names or () if name not in RUNS]:
        raise ConciergeError(f"There is no run called {unknown[0]!r}: choose from {', '.join(RUNS)}.")
    from training.mtss.experiments import Experiments
    from training.mtss.recipe import Recipe

    corpus = load_corpus(data)
    experiments = Experiments(corpus, Recipe(prepare_dataset(corpus, runs), runs, device))
    save(experiments.turn_counts(), results / "turns.json")
    for run in names or RUNS:
        outcome = experiments.run(run)
        save(outcome, results / f"{run}.json")
        for split, s in outcome.scores.items():
            print(f"{run}, {split}: Inform {s.inform:.1f}, Success {s.success:.1f}, BLEU {s.bleu:.1f}")


def score_paper(
    data: DataOption,
    bundle: Annotated[
        Path | None, typer.Option(help="The student's bundle; by default the shipped hred-paper.")
    ] = None,
    runs: Annotated[Path, typer.Option(help="Where the labelled corpus is kept.")] = Path("runs/mtss"),
    output: OutputOption = None,
) -> None:
    """Score a bundle of the paper's student on dev and test, by the standardised method and the paper's."""
    from training.mtss.scoring import Scorer

    student, corpus = load_bundle(bundle or SHIPPED_BUNDLES / "hred-paper"), load_corpus(data)
    scored = Scorer(corpus, prepare_dataset(corpus, runs)).score_bundle(student)
    save(BundleOutcome(corpus.fingerprint, student.fingerprint, scored), output)
    _print_scores(scored)


def _print_scores(scored: Scored) -> None:
    rows = [(split, "standardised", s.inform, s.success, s.bleu) for split, s in scored.standard.items()]
    rows += [(split, "the paper's", s.inform, s.success, s.bleu) for split, s in scored.original.items()]
    print_table(("split", "method", "Inform", "Success", "BLEU"), rows)
