"""The commands that measure the served agent."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer
from service.dialogue.agent import Agent

from service.errors import ConciergeError
from training.data.corpus import load_corpus
from training.data.delexicalise import Delexicaliser
from training.data.tables import Database
from training.evaluation import recorded
from training.evaluation.reporting import as_json, print_table, save
from training.evaluation.simulation.harvest import harvest
from training.evaluation.simulation.hearing import Listener
from training.evaluation.simulation.phrasebook import Phrasebook
from training.evaluation.simulation.renaming import rename_goal, rename_venues
from training.evaluation.simulation.run import converse, summarise, transcript
from training.evaluation.simulation.user import Town
from training.evaluation.states import slot_f1
from training.options import DataOption, JsonOption, OutputOption, SplitOption

ModelOption = Annotated[
    str | None, typer.Option(help="The reply model.", show_default="the service's default")
]
BundlesOption = Annotated[
    Path | None, typer.Option(help="A folder of bundles.", show_default="those shipped")
]
LimitOption = Annotated[int | None, typer.Option(min=1, help="Only the first so many dialogues.")]


def _load(database: Database, bundles: Path | None, model: str | None) -> tuple[Agent, str]:
    agent = Agent.load(database, bundles)
    if model is not None and model not in agent.models:
        raise ConciergeError(f"no model {model!r}: the bundles hold {', '.join(sorted(agent.models))}")
    return agent, model or agent.default_model


def _report(settings: dict[str, object], figures: dict[str, object], json: bool, output: Path | None) -> None:
    save(settings | figures, output)
    if json:
        print(as_json(settings | figures))
        return
    rows: list[tuple[str, object]] = []
    for name, figure in figures.items():
        details = figure if isinstance(figure, dict) else {}
        rows.append((name.replace("_", " "), sum(details.values()) if isinstance(figure, dict) else figure))
        rows += [(f"  {kind}", count) for kind, count in details.items()]
    print_table((f"{settings['model']} on {settings['split']}", ""), rows)


def simulate(
    data: DataOption,
    split: SplitOption = "dev",
    model: ModelOption = None,
    bundles: BundlesOption = None,
    limit: LimitOption = None,
    renamed: Annotated[bool, typer.Option("--renamed", help="Give every venue a new name first.")] = False,
    verify: Annotated[bool, typer.Option(help="Verify replies, and fall back on templates.")] = True,
    seed: Annotated[int, typer.Option(help="Chooses the phrasings and the new names.")] = 0,
    show_failures: Annotated[int, typer.Option(min=0, help="Print so many failed dialogues to stderr.")] = 0,
    json: JsonOption = False,
    output: OutputOption = None,
) -> None:
    """Have a simulated user pursue the split's goals with the agent, and judge what it is told."""
    corpus = load_corpus(data)
    dialogues = corpus.split(split)
    database, names = rename_venues(corpus.database, seed) if renamed else (corpus.database, {})
    agent, model = _load(database, bundles, model)
    town = Town(database, Phrasebook(harvest(dialogues, Delexicaliser(corpus.database))), Listener(database))
    goals = {dialogue.id: rename_goal(dialogue.goal, names) for dialogue in dialogues[:limit]}
    users = converse(replace(agent, verified=verify).respond, model, goals, town, seed)
    for user in [user for user in users if user.failure()][:show_failures]:
        typer.echo("\n".join(transcript(user)) + "\n", err=True)
    settings = {"model": model, "split": split, "renamed": renamed, "verified": verify, "seed": seed}
    _report({**settings, "corpus": corpus.fingerprint}, asdict(summarise(users)), json, output)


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
    agent, model = _load(corpus.database, bundles, model)
    save(recorded.predict(agent, model, corpus.split(split)[:limit]), file)


def replay(
    data: DataOption,
    split: SplitOption = "dev",
    model: ModelOption = None,
    bundles: BundlesOption = None,
    limit: LimitOption = None,
    json: JsonOption = False,
    output: OutputOption = None,
) -> None:
    """Measure slot F1 when people's messages are played against the agent's own replies."""
    corpus = load_corpus(data)
    agent, model = _load(corpus.database, bundles, model)
    dialogues = corpus.split(split)[:limit]
    states = [
        (outcome.conversation.state, turn.state)
        for _, turn, outcome in recorded.play(agent, model, dialogues)
    ]
    figures = {"dialogues": len(dialogues), "turns": len(states), "slot_f1": slot_f1(states)}
    _report({"model": model, "split": split, "corpus": corpus.fingerprint}, {**figures}, json, output)
