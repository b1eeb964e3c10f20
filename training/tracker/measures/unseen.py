"""Slot F1 on the four search services of SGD dev that training lacks, given their tables and schemas.

Each message is read in its recorded context, and scored on the values that it gives. The town has no aliases,
so "SF" must be read as San Francisco. A value that the context holds already is not counted against it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from service.dialogue.commands import Command, Constrain, Give
from service.schema import OneOf
from service.understanding.context import Context
from training.evaluation.reporting import percent
from training.tracker.corpora import sgd
from training.tracker.corpora.sgd_messages import meaning_of
from training.tracker.corpora.sgd_towns import Service
from training.tracker.measures.trial import Failure, Result, Trial

Value = Constrain | Give


def gold(exchange: sgd.LabelledTurn, services: Mapping[str, Service]) -> Iterator[set[Value]]:
    """Each value's right forms: the corpus's, and ours for "at least" or a value that no row has."""
    ours = [each for each in exchange.example.commands if isinstance(each, Value)]
    for frame in exchange.message.frames:
        for action in frame.of("INFORM", "SELECT"):
            meaning = action.slot and meaning_of(
                services[frame.service], action.slot, action.canonical_values[0]
            )
            if isinstance(meaning, Value):
                yield {_folded(each) for each in (meaning, *ours) if _key(each) == _key(meaning)}


def tally(
    expected: Sequence[set[Value]], commands: Sequence[Command], context: Context
) -> Counter[tuple[str, str]]:
    """By "hit", "miss" or "extra", and by each group that the value is in."""
    read = {_folded(each): each for each in commands if isinstance(each, Value)}
    outcomes = [("hit" if forms & read.keys() else "miss", next(iter(forms))) for forms in expected]
    outcomes += [
        ("extra", value)
        for value in read
        if not any(value in forms for forms in expected) and not _is_held(read[value], context)
    ]
    return Counter(
        (outcome, group)
        for outcome, value in outcomes
        for group in ("all", value.domain, "searched" if isinstance(value, Constrain) else "booked")
    )


def f1(counts: Counter[tuple[str, str]], group: str) -> float:
    hits = 2 * counts["hit", group]
    return percent(hits, hits + counts["miss", group] + counts["extra", group])


def measure(trial: Trial) -> Result:
    exchanges = (
        (exchange, services)
        for exchange, services in sgd.unseen_exchanges(trial.outside)
        if all(frame.service in services for frame in exchange.message.frames)
    )
    cases = list(islice(exchanges, trial.limit))
    town = cases[0][0].example.town
    reader, counts, failures = trial.tracker.reader(town), Counter[tuple[str, str]](), []
    for exchange, services in cases:
        text, context = exchange.example.text, exchange.example.context
        expected, commands = list(gold(exchange, services)), reader.read(text, context)
        counts += (counted := tally(expected, commands, context))
        if counted["miss", "all"] or counted["extra", "all"]:
            failures.append(Failure(text, str(expected), str(commands)))
    figures = {
        "messages": len(cases),
        "values": counts["hit", "all"] + counts["miss", "all"],
        "slot_f1": f1(counts, "all"),
    }
    groups = ("searched", "booked", *town.schema)
    return Result(figures | {f"{group}_f1": f1(counts, group) for group in groups}, failures)


def _key(value: Value) -> tuple[str, str]:
    return value.domain, value.field if isinstance(value, Constrain) else value.detail


def _folded(value: Value) -> Value:
    if isinstance(value, Constrain) and isinstance(value.constraint, OneOf):
        values = (each.casefold() if isinstance(each, str) else each for each in value.constraint.values)
        return Constrain(value.domain, value.field, OneOf(tuple(values)))
    return value


def _is_held(value: Value, context: Context) -> bool:
    if isinstance(value, Give):
        return context.details.get(value.domain, {}).get(value.detail) == value.value
    row = context.focus.get(value.domain)
    is_its_name = row is not None and value.constraint == OneOf((row.name,))
    return is_its_name or context.constraints.get(value.domain, {}).get(value.field) == value.constraint
