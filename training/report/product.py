"""The served agent: with the simulated user, and on recorded dialogues."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from training.report import published
from training.report.files import read_results
from training.report.markdown import command, table

_OPENING = """\
`templates` follows the policy's fixed rule, with no reply model. All models share the tracker.
[Evaluation](evaluation.md) defines the measures."""

_SIMULATED = {
    "tasks_finished": "Tasks finished, %",
    "replies": "Replies",
    "replies_with_false_fact": "With a false fact",
    "fallback_share": "Fallback, %",
    "booking_actions": "Booking actions",
    "unwanted_actions": "Unwanted",
}
_RECORDED = {
    "inform": "Inform",
    "success": "Success",
    "bleu": "BLEU",
    "combined": "Combined",
    "same_move": "Same next move, %",
    "joint_goal_accuracy": "Joint goal accuracy",
}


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
        "The simulated user",
        "Its goals are drawn from Cambridge's tables. The false facts and unwanted actions are\n"
        "[**tuned on test**](evaluation.md#false-facts).",
        _SIMULATED,
        "demanding",
    ),
    _Table(
        "towns",
        "Other towns",
        "No model was trained on [these towns](evaluation.md#other-towns).",
        {"town": "Town", **_SIMULATED},
        "demanding --db berkeley --db rome --db trafford --db bart",
    ),
    _Table(
        "recorded",
        "Recorded dialogues",
        "[Consent is taken as given](evaluation.md#recorded-dialogues) here.\n"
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
        rows = [(f"`{run['model']}`", *(run[key] for key in each.columns)) for run in runs]
        limit = runs[0].get("goals") or runs[0]["dialogues"]
        yield from (f"### {each.title}", each.text, table(("Model", *each.columns.values()), rows))
        yield command(
            f"concierge-train compare {each.arguments} --split {split} --limit {limit} "
            f"--output results/product/{each.file}.json"
        )
