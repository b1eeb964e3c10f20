"""Restaurants-8k's held-out tenth: how often a date, a time and a party come out with the right value.

The corpus marks words, and `span_values` says what they can mean. A message about an earlier booking counts
too, so the figures for new bookings alone stand beside the whole.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from service.dialogue.commands import Cancel, Change, Command, Give, Show, WrongWeekday
from training.evaluation.reporting import percent
from training.tracker.corpora import restaurants8k
from training.tracker.measures.trial import Failure, Result, Trial

_DETAILS = ("date", "time", "people")


def values_read(commands: Sequence[Command], detail: str) -> set[str]:
    """As given for a booking, or else as picking one out."""
    given = {each.value for each in commands if isinstance(each, Give) and each.detail == detail}
    return given or set(_named(commands, detail))


def _named(commands: Sequence[Command], detail: str) -> Iterator[str]:
    for command in commands:
        if isinstance(command, Change | Cancel | Show) and (value := getattr(command.which, detail, None)):
            yield value
        elif isinstance(command, WrongWeekday) and detail == "date":  # The corpus does not give the year.
            yield command.date


def measure(trial: Trial) -> Result:
    town = restaurants8k.taking_names(trial.corpus.town)
    reader, row = trial.tracker.reader(town), town.rows(restaurants8k.DOMAIN)[0]
    cases = trial.sample(restaurants8k.messages(trial.outside, held_out=True))
    asked, right, failures = Counter[str](), Counter[str](), []
    unclear = invented = 0
    for message in cases:
        commands = reader.read(message.text, message.context(town, row))
        is_new = not restaurants8k.ABOUT_A_BOOKING.search(message.text.lower())
        for detail in _DETAILS:
            read = values_read(commands, detail)
            readings = message.readings(detail) if detail in message.spans else []
            if detail in message.spans and not readings:
                unclear += 1
                continue
            is_right = (len(read) == 1 and read <= set(readings)) if readings else not read
            invented += not readings and not is_right
            for name in (detail, f"{detail}_in_new_bookings")[: 1 + is_new] if readings else ():
                asked[name] += 1
                right[name] += is_right
            if not is_right:
                failures.append(Failure(message.text, f"{detail}: {readings}", str(commands)))
    figures: dict[str, float] = {"messages": len(cases)}
    for detail in _DETAILS:
        figures[f"{detail}_spans"] = asked[detail]
        figures |= {name: percent(right[name], asked[name]) for name in (detail, f"{detail}_in_new_bookings")}
    return Result(figures | {"unclear_spans": unclear, "unmarked_values_read": invented}, failures)
