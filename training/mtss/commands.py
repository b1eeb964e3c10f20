"""The commands that train MTSS. They import PyTorch only once they run, so that other commands start fast."""

from pathlib import Path
from typing import Annotated

import typer

from service.errors import ConciergeError
from training.data.corpus import load_corpus
from training.evaluation.reporting import print_table, save
from training.mtss.dataset import prepare_dataset
from training.options import DataOption

# The most informative first. A student's name ends with its seed.
EXPERIMENTS = (
    *("hred-mtss-1", "teacher-universal", "teachers-individual", "hred-1", "seq2seq"),
    *("hred-mtss-2", "hred-2", "hred-text-1", "hred-policy-1", "hred-mtss-3", "hred-3"),
)

RunsOption = Annotated[Path, typer.Option(help="Where checkpoints are kept, and resumed from.")]
DeviceOption = Annotated[str, typer.Option(help="auto, cpu or cuda.")]


def mtss(
    data: DataOption,
    bundle: Annotated[Path, typer.Option(help="The bundle to write.")] = Path("runs/bundles/hred-paper"),
    runs: RunsOption = Path("runs/mtss"),
    seed: Annotated[int, typer.Option(min=0, help="The student's seed.")] = 1,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="Stop each model after this many at most.")
    ] = None,
    device: DeviceOption = "auto",
) -> None:
    """Train the teachers and the paper's student, then export and score it. Run it again to resume."""
    from training.mtss.experiments import Experiments
    from training.mtss.recipe import Recipe

    corpus = load_corpus(data)
    recipe = Recipe(prepare_dataset(corpus, runs), runs, device)
    if epochs:
        recipe = recipe.limited_to(epochs)
    scores = Experiments(corpus, recipe).score_bundle(recipe.bundle("hred-mtss", seed, bundle))
    print_table(
        ("split", "Inform", "Success", "BLEU"),
        ((name, s.inform, s.success, s.bleu) for name, s in scores.items()),
    )
    print(f"Wrote {bundle}")


def reproduce(
    data: DataOption,
    names: Annotated[
        list[str] | None, typer.Argument(help=f"By default, all of: {', '.join(EXPERIMENTS)}.")
    ] = None,
    runs: RunsOption = Path("runs/mtss"),
    results: Annotated[Path, typer.Option(help="Where each run's scores are saved.")] = Path("results/mtss"),
    device: DeviceOption = "auto",
) -> None:
    """Train and score the models of the MTSS paper's tables. Run it again to resume."""
    if unknown := [name for name in names or () if name not in EXPERIMENTS]:
        raise ConciergeError(f"There is no run called {unknown[0]!r}: choose from {', '.join(EXPERIMENTS)}.")
    from training.mtss.experiments import Experiments
    from training.mtss.recipe import Recipe

    corpus = load_corpus(data)
    experiments = Experiments(corpus, Recipe(prepare_dataset(corpus, runs), runs, device))
    save(experiments.turn_counts(), results / "turns.json")
    for name in names or EXPERIMENTS:
        outcome = experiments.run(name)
        save(outcome, results / f"{name}.json")
        for split, s in outcome.scores.items():
            print(f"{name}, {split}: Inform {s.inform:.1f}, Success {s.success:.1f}, BLEU {s.bleu:.1f}")
