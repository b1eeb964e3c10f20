"""The served agent: with the simulated user, and on recorded dialogues."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from service.wording import TEMPLATES
from training.evaluation.models import WITHOUT_TEXT
from training.report import published
from training.report.files import read_results
from training.report.markdown import command, table

_OPENING = """\
Each table has the templates alone, which follow the policy's fixed rule with no reply model, and `hred` with
a full stop in place of each message, beside `hred` and `mdn`. All four share the tracker.
[Evaluation](evaluation.md) defines the measures. The false facts and unwanted actions are
[**tuned on test**](evaluation.md#false-facts)."""

_SIMULATED = {
    "goals": "Goals",
    "tasks_finished": "Tasks finished, %",
    "turns_to_finish": "Turns to finish",
    "replies": "Replies",
    "replies_with_false_fact": "With a false fact",
    "fallback_share": "Fallback, %",
    "booking_actions": "Booking actions",
    "unwanted_actions": "Unwanted",
    "wishes_lost": "Wishes lost, %",
}
_RECORDED = {
    "dialogues": "Dialogues",
    "inform": "Inform",
    "success": "Success",
    "bleu": "BLEU",
    "combined": "Combined",
    "same_move": "Same next move, %",
    "joint_goal_accuracy": "Joint goal accuracy",
}
_FINE = ("turns_to_finish", "wishes_lost", "fallback_share")


@dataclass(frozen=True, slots=True)
class _Table:
    file: str
    title: str
    text: str
    columns: Mapping[str, str]
    arguments: str


def _listed(figures: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {figure:.1f}" for name, figure in figures.items())


_TABLES = (
    _Table(
        "demanding",
        "The demanding user",
        "It excludes, gives alternatives, ranges and dates, wants what no table holds, interrupts,\n"
        "and changes and cancels its bookings. Its goals are drawn from Cambridge's tables.",
        _SIMULATED,
        "demanding",
    ),
    _Table(
        "towns",
        "Other towns",
        "The demanding user, with goals drawn from [real towns' files](evaluation.md#other-towns) that\n"
        "no model was trained on.",
        {"town": "Town", **_SIMULATED},
        "demanding --db berkeley --db rome --db trafford --db bart",
    ),
    _Table(
        "recorded",
        "Recorded dialogues",
        "The agent answers each recorded message from its own state, with consent taken as given, and\n"
        "then the human reply takes the place of its own.\n"
        f"Published combined scores are {_listed(published.COMBINED_SCORES)},\n"
        f"and joint goal accuracies {_listed(published.JOINT_GOAL_ACCURACIES)}.",
        _RECORDED,
        "recorded",
    ),
)


def product_section(results: Path) -> Iterator[str]:
    files = read_results(results / "product", "*.json", dict[str, Any])
    if files:
        yield from ("## The product", _OPENING)
    for each in (each for each in _TABLES if each.file in files):
        split, runs = files[each.file]["split"], files[each.file]["runs"]
        rows = [(_title(run["model"]), *(_figure(key, run[key]) for key in each.columns)) for run in runs]
        limit = runs[0].get("goals") or runs[0]["dialogues"]
        yield from (f"### {each.title}", each.text, table(("Model", *each.columns.values()), rows))
        yield command(
            f"concierge-train compare {each.arguments} --split {split} --limit {limit} "
            f"--output results/product/{each.file}.json"
        )


def _figure(key: str, figure: object) -> object:
    return f"{figure:.2f}" if key in _FINE else figure


def _title(model: str) -> str:
    if model == TEMPLATES:
        return "Templates alone"
    return f"`{model.removesuffix(WITHOUT_TEXT)}`" + " without its text" * model.endswith(WITHOUT_TEXT)
