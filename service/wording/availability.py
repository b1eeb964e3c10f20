"""Free times in words, and why a booking has no place."""

from collections.abc import Iterator, Mapping, Sequence

from service.database import Row, Town
from service.dialogue.acts import Act, Move
from service.schema import Domain, Field, Role
from service.schema.calendar import DATE_KEY, minutes
from service.schema.details import TIME
from service.wording import bookings, facts, values
from service.wording.phrase import Phrase, joined, literal, say, series, slot
from service.wording.topic import Topic, single

MOVES = (Move.FREE_TIMES, Move.NO_ROOM, Move.LEFT_OUT)

_REASONS = {
    "FULL": "{} has no room {}",
    "CLOSURE": "{} isn't taking bookings {}",
    "HOURS": "{} closes too soon for a booking {}",
}
_SHORTEST_RUN = 4  # of times that are said as a range


def room_topics(town: Town, domain: Domain, act: Act, rows: Sequence[Row]) -> Iterator[Topic]:
    if act.move is Move.FREE_TIMES:
        yield single("room", _free_times(town, domain, act, rows[0]))
    elif rows:
        yield single("room", _reason(town, domain, act, facts.name_of(town, domain, rows[0].name)))
    elif act.move is Move.LEFT_OUT:
        yield single("room", _for_occasion("those with no room", town, domain, act))
    else:
        words = "it has no room" if act.count == 1 else "none of them has room"
        yield single("room", _for_occasion(words, town, domain, act))


def _for_occasion(words: str, town: Town, domain: Domain, act: Act) -> Phrase:
    """A search of events may have no details to say."""
    return joined([literal(words), *bookings.details(town, domain, act.alternatives[0])])


def _when(town: Town, domain: Domain, details: Mapping[str, str]) -> Phrase:
    return joined(bookings.details(town, domain, details))


def _reason(town: Town, domain: Domain, act: Act, name: Phrase) -> Phrase:
    reason, count = act.texts[0], slot("count", str(act.count))
    if reason == "PARTY":
        return say("{} takes bookings for up to {} people", name, count)
    if reason == "SOON":
        return say("I found nothing free for {} within {} days", name, count)
    details = act.alternatives[0]
    if not (staff := domain.detail_for(Role.STAFF)):
        return say(_REASONS[reason], name, _when(town, domain, details))
    when = _when(town, domain, {key: value for key, value in details.items() if key != staff.key})
    if reason != "STAFF" and TIME.key in details:
        return say("I can't offer {} {}", name, when)
    if staff.key in details:
        return say("{} isn't free {}", values.stated(town, staff, details[staff.key]), when)
    return say("nobody is free {}", when)


def _free_times(town: Town, domain: Domain, act: Act, row: Row) -> Phrase:
    name, first = facts.name_of(town, domain, row.name), act.alternatives[0]
    if not act.texts:
        pattern = "I can offer {} {}" if domain.detail_for(Role.STAFF) else "{} has room {}"
        return say(pattern, name, _when(town, domain, first))
    staff = {key: value for key, value in first.items() if key not in (DATE_KEY, TIME.key)}
    subject = joined([name, *bookings.details(town, domain, staff)])
    day, field = values.day(town, first[DATE_KEY]), domain.details[TIME.key]
    times = _times(
        town, field, [each[TIME.key] for each in act.alternatives], row.limits.every if row.limits else 30
    )
    if act.texts[0] != "any":
        return say("the {} free time for {} is {} at {}", literal(act.texts[0]), subject, day, times)
    pattern = (
        "the only free time for {} on {} is {}"
        if len(act.alternatives) == 1
        else "the free times for {} on {} are {}"
    )
    return say(pattern, subject, day, times)


def _times(town: Town, field: Field, times: Sequence[str], step: int) -> Phrase:
    """As in "12:00 to 14:00, 18:30 and 19:00"."""
    runs: list[list[str]] = []
    for time in times:
        if runs and minutes(time) - minutes(runs[-1][-1]) <= step:
            runs[-1].append(time)
        else:
            runs.append([time])
    parts = []
    for run in runs:
        stated = [values.stated(town, field, time) for time in run]
        parts += [say("{} to {}", stated[0], stated[-1])] if len(run) >= _SHORTEST_RUN else stated
    return series(parts)
