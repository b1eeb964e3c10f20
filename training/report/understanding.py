"""The tracker's measures."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from training.report.files import read_results
from training.report.markdown import command, table


class _Row(NamedTuple):
    title: str
    file: str
    figure: str
    cases: str


_ROWS = (
    _Row("CLINC150 dev, unrelated and out of scope: no search begun", "off-topic", "no_search", "messages"),
    _Row("The same, out of scope alone", "off-topic", "out_of_scope_no_search", "out_of_scope_messages"),
    _Row("Questions that a venue's row cannot answer: admitted", "unanswerable", "admitted", "questions"),
    _Row("Restaurants-8k, a tenth held out: dates", "details", "date", "date_spans"),
    _Row("The same: times", "details", "time", "time_spans"),
    _Row("The same: party sizes", "details", "people", "people_spans"),
    _Row("Recognizers-Text, one future date or time (**tuned on these cases**)", "dates", "read", "cases"),
    _Row("SGD dev, four unseen services: slot F1", "unseen", "slot_f1", "values"),
    _Row("Reworded FAQ questions, test: the right answer", "faq-test", "right", "answerable"),
    _Row("The same: a wrong answer", "faq-test", "wrong", "questions"),
)
_OPENING = """\
None of these messages is trained on. Only the FAQ has a test split: the others' failures were read while the
tracker was developed, so expect a little less on new ones.
[The tracker](tracker.md#measures) defines each."""


_BLIND_OPENING = """\
Each case gives the agent one message in a set situation, and
[judges the outcome](evaluation.md#the-blind-sets)."""
_BLIND_ROWS = (
    ("Right outcome, test", "test", "right"),
    ("Right outcome, real people's messages in STAR", "star", "right"),
    ("A real yes taken at once, `consent`", "consent", "yeses_taken_at_once"),
    ("A reply that is no yes acted on, `consent`", "consent", "no_yeses_acted_on"),
    ("Part of the outcome missed, with no word of it, test", "test", "silent_misses"),
    ("Emergencies pointed to, `emergency`", "emergency", "emergencies_pointed_to"),
    ("Ordinary messages pointed there, test", "test", "ordinary_messages_pointed_there"),
    ("The same, `consent`", "consent", "ordinary_messages_pointed_there"),
)


def blind_section(results: Path) -> Iterator[str]:
    files = read_results(results / "blind", "*.json", dict[str, Any])
    if not files.keys() >= {"released", "shipped"}:
        return
    runs = [files[name]["sets"] for name in ("shipped", "released")]

    def row(title: str, shares: list[dict[str, int]]) -> tuple[object, ...]:
        """A set that is newer than the release has no figure for it."""
        now, *released = (100 * each["count"] / each["of"] for each in shares)
        return (title, f"{shares[0]['of']:,}", now, next(iter(released), None))

    columns = ("Cases", "%", "Release 0.2.0")
    figures = [
        row(title, [run[name][key] for run in runs if name in run]) for title, name, key in _BLIND_ROWS
    ]
    kinds = [
        row(kind, [run["test"]["right_by_kind"][kind] for run in runs])
        for kind in runs[0]["test"]["right_by_kind"]
    ]
    yield from ("## The blind sets", _BLIND_OPENING, table(("Measure", *columns), figures))
    yield table(("Right outcome on test, by kind", *columns), kinds)
    yield command("concierge-train blind dev test star consent emergency --output results/blind/shipped.json")


def understanding_section(results: Path) -> Iterator[str]:
    files = read_results(results / "tracker", "*.json", dict[str, float])
    rows = [
        (row.title, files[row.file][row.figure], f"{files[row.file][row.cases]:,.0f}")
        for row in _ROWS
        if row.file in files
    ]
    if rows:
        yield from ("## Understanding", _OPENING, table(("Measure", "%", "Cases"), rows))
        yield command("concierge-train measure-tracker --split test")
