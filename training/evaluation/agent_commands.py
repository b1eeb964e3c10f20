"""The commands that measure the served agent."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from service.agent.agent import Agent
from service.database import load_town
from service.errors import ConciergeError
from training.data.corpus import Corpus, Split, load_corpus
from training.evaluation import recorded
from training.evaluation.models import COMPARED, SERVED
from training.evaluation.reporting import as_json, print_table, save
from training.evaluation.simulation.run import (
    Crowd,
    converse,
    demanding_users,
    summarise,
    transcript,
)
from training.evaluation.simulation.verdict import failure
from training.evaluation.standard import Evaluator
from training.options import DataOption, JsonOption, OutputOption, SplitOption

DRAWN_GOALS = 500

ModelOption = Annotated[
    str | None, typer.Option(help=f"One of {', '.join(COMPARED)}.", show_default="the service's default")
]
BundlesOption = Annotated[
    Path | None, typer.Option(help="A folder of bundles.", show_default="those shipped")
]
LimitOption = Annotated[int | None, typer.Option(min=1, help="Only the first so many dialogues or goals.")]
SeedOption = Annotated[int, typer.Option(help="Chooses the goals and their phrasings.")]
CorpusOption = Annotated[
    Path | None, typer.Option("--data", envvar="CONCIERGE_DATA", help="The corpus; not needed with --db.")
]
_DB_HELP = "A town for the simulated user, as `concierge serve` takes it."


def _report(
    settings: dict[str, object], figures: Mapping[str, object], json: bool, output: Path | None
) -> None:
    result = {**settings, **figures}
    save(result, output)
    if json:
        print(as_json(result))
        return
    rows: list[tuple[str, object]] = []
    for name, figure in figures.items():
        details = figure if isinstance(figure, dict) else {}
        rows.append((name.replace("_", " "), sum(details.values()) if isinstance(figure, dict) else figure))
        rows += [(f"  {kind}", count) for kind, count in details.items()]
    print_table((f"{settings['model']} on {settings['split']}", ""), rows)


def _corpus(data: Path | None) -> Corpus:
    if data is None:
        raise ConciergeError("this needs the corpus: give --data, or set CONCIERGE_DATA")
    return load_corpus(data)


def _demanding(db: str | None, data: Path | None, split: Split, limit: int | None, seed: int) -> Crowd:
    return demanding_users(load_town(db) if db else _corpus(data).town, split, limit or DRAWN_GOALS, seed)


def simulate(
    data: CorpusOption = None,
    db: Annotated[str | None, typer.Option(help=_DB_HELP, show_default="the corpus's")] = None,
    split: SplitOption = "dev",
    model: ModelOption = None,
    bundles: BundlesOption = None,
    limit: LimitOption = None,
    understood: Annotated[
        bool,
        typer.Option(
            "--understood", help="Hand the agent each message's meaning, in place of the tracker's."
        ),
    ] = False,
    seed: SeedOption = 0,
    show_failures: Annotated[int, typer.Option(min=0, help="Print so many failed dialogues to stderr.")] = 0,
    json: JsonOption = False,
    output: OutputOption = None,
) -> None:
    """Have simulated users pursue their goals with the agent, and judge what they are told."""
    crowd = _demanding(db, data, split, limit, seed)
    agent = Agent.load(crowd.town, bundles)
    users = converse(agent, model := model or agent.default_model, crowd, understood)
    for failed in list(filter(failure, users))[:show_failures]:
        typer.echo("\n".join(transcript(failed)) + "\n", err=True)
    settings = {"model": model, "town": crowd.town.name, "split": split, "seed": seed}
    _report(settings | {"understood": understood}, asdict(summarise(users)), json, output)


def predict(
    file: Annotated[Path, typer.Argument(help="Where to write the predictions.")],
    data: DataOption,
    split: SplitOption = "test",
    model: ModelOption = None,
    bundles: BundlesOption = None,
    limit: LimitOption = None,
) -> None:
    """Write the agent's replies and states for the recorded dialogues, in the format that `score` reads."""
    corpus = load_corpus(data)
    agent = Agent.load(corpus.town, bundles)
    played = recorded.play(agent, model or agent.default_model, corpus.split(split)[:limit], corpus.database)
    save(recorded.predictions(list(played)), file)


def compare(
    table: Annotated[Literal["demanding", "recorded"], typer.Argument(help="The measure.")],
    data: CorpusOption = None,
    db: Annotated[list[str] | None, typer.Option(help=f"{_DB_HELP} May be repeated.")] = None,
    split: SplitOption = "dev",
    bundles: BundlesOption = None,
    limit: LimitOption = None,
    seed: SeedOption = 0,
    output: OutputOption = None,
) -> None:
    """Measure the templates alone, `hred` and `mdn`, side by side."""
    if db and table != "demanding":
        raise ConciergeError("--db is for the table `demanding`")
    if table == "recorded":
        runs = list(_recorded_runs(_corpus(data), split, bundles, limit))
    else:
        runs = list(
            _simulated_runs([_demanding(each, data, split, limit, seed) for each in db or [""]], bundles)
        )
    save({"split": split, "seed": seed, "runs": runs}, output)
    names = [name for name, figure in runs[0].items() if not isinstance(figure, dict)]
    for _, group in groupby(runs, key=lambda run: run.get("town")):
        of_town = list(group)
        rows = [(name.replace("_", " "), *(run[name] for run in of_town)) for name in names]
        print_table(rows[0], rows[1:])


def _simulated_runs(crowds: Sequence[Crowd], bundles: Path | None) -> Iterator[dict[str, Any]]:
    for crowd in crowds:
        agent = Agent.load(crowd.town, bundles)
        for model in SERVED:
            yield {"model": model, "town": crowd.town.name} | asdict(summarise(converse(agent, model, crowd)))


def _recorded_runs(
    corpus: Corpus, split: Split, bundles: Path | None, limit: int | None
) -> Iterator[dict[str, Any]]:
    agent, dialogues = Agent.load(corpus.town, bundles), corpus.split(split)[:limit]
    evaluator = Evaluator(dialogues, corpus.database)
    for model in COMPARED:
        played = list(recorded.play(agent, model, dialogues, corpus.database))
        scores, (agreement, choices) = (
            asdict(evaluator.score(recorded.predictions(played))),
            recorded.agreement(played),
        )
        names = ("dialogues", "turns", "inform", "success", "bleu", "combined", "joint_goal_accuracy")
        yield {
            "model": model,
            **{name: scores[name] for name in names},
            "same_move": agreement,
            "choices": choices,
        }
