"""The command that scores the blind sets."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Annotated

import typer

from service.agent.agent import Agent
from service.errors import ConciergeError
from service.wording import TEMPLATES
from training.evaluation.agent_commands import BundlesOption
from training.evaluation.blind.cases import read_set
from training.evaluation.blind.scoring import Figures, Result, Share, play, summarise
from training.evaluation.models import with_model
from training.evaluation.reporting import print_table, save
from training.options import OutputOption

OPEN_SET = "dev"


def blind(
    sets: Annotated[
        list[str], typer.Argument(help="Any of test, star, consent, emergency and the dev sets.")
    ],
    bundles: BundlesOption = None,
    model: Annotated[str, typer.Option(help="The reply model.")] = TEMPLATES,
    kind: Annotated[str | None, typer.Option(help="Only the cases of this kind.")] = None,
    failures: Annotated[bool, typer.Option("--failures", help=f"Print {OPEN_SET}'s failed cases.")] = False,
    output: OutputOption = None,
) -> None:
    """Give the agent one message in each situation of a blind set, and judge the outcome."""
    if failures and not all(name.startswith(OPEN_SET) for name in sets):
        raise ConciergeError(
            f"--failures is for the {OPEN_SET} sets alone: a set whose failures are read is not blind"
        )
    cases = {name: [case for case in read_set(name) if kind in (None, case.kind)] for name in sets}
    first = next((case for own in cases.values() for case in own), None)
    if first is None:
        raise ConciergeError(f"no case is of the kind {kind!r}")
    agent, asked_for = with_model(Agent.load(first.town, bundles), model)
    figures = {}
    for name, own in cases.items():
        results = list(play(own, agent, asked_for))
        for result in (each for each in results if failures and each.verdict.faults):
            print(_account(result))
        figures[name] = summarise(results)
        print_table((name, "count", "of", "%"), _rows(figures[name]))
    save({"model": model, "kind": kind, "sets": figures}, output)


def _rows(figures: Figures) -> Iterator[tuple[str, int, int, float]]:
    for field in fields(figures):
        figure: Share | dict[str, Share] = getattr(figures, field.name)
        named = {field.name.replace("_", " "): figure} if isinstance(figure, Share) else figure
        indent = "" if isinstance(figure, Share) else "  "
        yield from (
            (indent + name, each.count, each.of, each.percent) for name, each in named.items() if each.of
        )


def _account(result: Result) -> str:
    case, outcome = result.case, result.turn.outcome
    heard = (each if isinstance(each, str) else repr(each) for each in outcome.update.heard)
    return (
        f"{case.place} {case.kind}: {', '.join(result.verdict.faults)}\n"
        f"  situation  {case.situation}\n"
        f"  message    {case.message}\n"
        f"  expected   {case.outcome}\n"
        f"  read as    {', '.join(heard)}\n"
        f"  reply      {outcome.reply.text}\n"
    )
