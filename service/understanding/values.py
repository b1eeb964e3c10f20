"""The commands that the decisions about one slot come to."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta

from service.dialogue import commands as c
from service.dialogue.acts import Move
from service.schema import (
    NO,
    YES,
    Anything,
    Between,
    Constraint,
    Kind,
    NoneOf,
    OneOf,
    OpenAt,
    Role,
    Value,
)
from service.schema.calendar import minutes
from service.schema.slots import EITHER_TIME, TIMES
from service.schema.usual import is_daytime
from service.understanding.bounds import bounded
from service.understanding.decisions import HALVES, SORTS, UNMARKED, USES, Decision, Verdict
from service.understanding.findings import Finding
from service.understanding.marks import (
    NIGHT_ENDS,
    Day,
    Fit,
    Period,
    Term,
    Time,
    choose_period,
    choose_time,
    typical_time,
)
from service.understanding.probes import Probe
from service.understanding.scene import Scene, overlap
from service.understanding.slots import Part, Slot

CONSTANTS: dict[Decision, Value] = {
    Verdict.WITH: YES,
    Verdict.WITHOUT: NO,
    Verdict.FREE: 0.0,
    Verdict.ONE: 1.0,
    Verdict.TWO: 2.0,
}
SIGNS: dict[Decision, int] = {Verdict.PLUS: 1, Verdict.MINUS: -1, Verdict.ONE_MORE: 1, Verdict.ONE_FEWER: -1}
SPELT_OUT = (Kind.NAME, Kind.CHOICE, Kind.PLACE, Kind.TEXT)  # any words can be a value of these

_STATION = re.compile(r" (?:train |rail |railway |bus )?station\b", re.IGNORECASE)
_EITHER = re.compile(r"\bor\b|/", re.IGNORECASE)  # without it, a journey has one start and one end
_SURE_OF_HALF = 0.8
_RELATED_MINUTES = 180


def slot_commands(scene: Scene, slot: Slot, found: Sequence[Finding]) -> Iterator[c.Command]:
    """`found` are the decisions taken of the slot and of its values, likeliest first."""
    domain, key = slot.domain.key, slot.field.key
    decisions = {each.decision for each in found}
    source = next((str(each.probe.values[0]) for each in found if each.decision is Verdict.SOURCE), None)
    uses = [each for each in found if each.decision in USES or each.decision in UNMARKED]
    if any(each.probe.mark for each in uses):  # a mark says more than the slot's own guess at its value
        uses = [each for each in uses if each.decision in (*USES, Verdict.WORDS, Verdict.NOT_WORDS)]
    if slot.part is Part.NEAR:
        if uses or decisions & {Verdict.REFER, Verdict.ASK}:
            row = str(_narrowed(scene, uses[0].probe)[0]) if uses else None
            yield c.Near(domain, row, None if row else source, Verdict.ASK in decisions)
        return

    uses = [_with_half(each, found) for each in uses]
    uses = bounded(scene, uses) if slot.part is Part.FIELD else uses
    shifts = [each for each in uses if each.decision in SIGNS]
    asked = [_subject(each) for each in found if each.decision is Verdict.WHETHER]
    stated: list[Finding] = []
    for each in uses:
        if isinstance(each.probe.mark, Day) and each.probe.mark.has_wrong_weekday:
            yield c.WrongWeekday(domain, each.probe.mark.date)
        elif each.decision is Verdict.WORDS and each.span and slot.field.kind not in SPELT_OUT:
            yield c.Unheld(domain, scene.words(each.span), is_question=False)
        elif len(options := _options(scene, slot, each)) > 1:
            yield c.Ambiguous(domain, key, options)
        elif each not in shifts:
            stated.append(each)

    wished = [each for each in stated if _subject(each) not in asked]
    is_end = slot.part is Part.FIELD and slot.field.kind is Kind.PLACE and not _EITHER.search(scene.text)
    if is_end and all(each.decision is Verdict.IS for each in wished):
        wished = wished[:1]
    if wished and slot.part is Part.DETAIL:
        given = list(dict.fromkeys(as_text(values(scene, slot, each)[0]) for each in wished))
        yield c.Give(domain, key, given[0])
        if len(given) > 1 or _is_half_guessed(scene, slot, wished[0]):
            yield c.Signal.UNSURE
        mark = wished[0].probe.mark
        if isinstance(mark, Day) and not slot.domain.detail_for(Role.NIGHTS):  # "Friday and Saturday"
            others = (each for each in scene.marks if isinstance(each, Day) and each.date != mark.date)
            spans = [(each.start, each.end) for each in others if mark.start < each.start < mark.end]
            yield from (c.Unheld(domain, scene.words(span), is_question=False) for span in spans[:1])
    elif wished:
        yield c.Constrain(domain, key, _constraint(scene, slot, wished))
    elif Verdict.REFER in decisions and len(uses) == len(shifts):
        yield c.Refer(domain, key, source)
    for each in shifts[:1]:
        yield c.Shift(
            domain, key, SIGNS[each.decision] * int(each.probe.values[0] if each.probe.values else 1)
        )
    if questioned := [each for each in stated if _subject(each) in asked]:
        yield c.Ask(domain, key, _constraint(scene, slot, questioned))
    elif Verdict.ASK in decisions:
        yield c.Ask(domain, key)
    for sort in decisions.intersection(SORTS):
        is_descending, is_relative = divmod(SORTS.index(sort), 2)
        yield c.Sort(domain, key, bool(is_descending), bool(is_relative))


def _is_half_guessed(scene: Scene, slot: Slot, finding: Finding) -> bool:
    """A venue's hours or custom settle "at 7" for a table. A ride may as well be at either."""
    mark = finding.probe.mark
    is_settled = any(isinstance(each, Period) and each.is_named for each in scene.marks)
    return (
        slot.field.role in EITHER_TIME
        and isinstance(mark, Time)
        and len(mark.readings) > 1
        and not is_settled
    )


def _subject(finding: Finding) -> object:
    return finding.probe.mark or finding.probe.values


def _with_half(use: Finding, found: Sequence[Finding]) -> Finding:
    """Keeps only the reading of a time that the network is sure of: a dentist's "at 9" is not a bar's."""
    for each in found:
        if each.probe is use.probe and each.decision in HALVES and each.chance > _SURE_OF_HALF:
            reading = use.probe.values[HALVES.index(each.decision)]
            is_figures = isinstance(use.probe.mark, Time) and use.probe.mark.is_figures
            if str(reading) < NIGHT_ENDS and not is_figures:
                return use  # MultiWOZ's travellers set out at three in the morning, and few others do
            return use._replace(probe=use.probe._replace(values=(reading,)))
    return use


def as_text(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def values(scene: Scene, slot: Slot, finding: Finding) -> tuple[Value, ...]:
    if finding.decision in CONSTANTS:
        return (CONSTANTS[finding.decision],)
    if finding.decision is Verdict.NOW:
        return (
            f"{scene.context.now:%Y-%m-%d}" if slot.field.kind is Kind.DATE else f"{scene.context.now:%H:%M}",
        )
    if isinstance(finding.probe.mark, Time):
        return (_time(scene, slot, finding.probe.mark, finding.probe.values),)
    if station := _station(scene, slot, finding):
        return (station,)
    if finding.probe.values:
        return _narrowed(scene, finding.probe)
    return (_as_listed(scene, slot, scene.words(finding.span)),) if finding.span else ()


def _as_listed(scene: Scene, slot: Slot, words: str) -> Value:
    """Words that were taken for a value which the town lacks may be one that it has after all."""
    known = scene.town.values(slot.domain.key, slot.field.key) if slot.field.kind is Kind.CHOICE else ()
    return next((each for each in known if str(each).casefold() == words.casefold()), words)


def _station(scene: Scene, slot: Slot, finding: Finding) -> str | None:
    """A train leaves from "Ely", but a driver must be told "Ely station"."""
    mark = finding.probe.mark
    if slot.part is not Part.DETAIL or not isinstance(mark, Term):
        return None
    stop = next((each for each in mark.meanings if each.value and scene.kind(each) is Kind.PLACE), None)
    is_said = scene.words((mark.start, mark.end)).lower().endswith("station") or _STATION.match(
        scene.text, mark.end
    )
    if not (stop and is_said) or "station" in str(stop.value).lower():
        return None
    field = scene.town.schema[stop.domain].fields[stop.field or ""]
    return f"{field.spellings.get(str(stop.value), stop.value)} station"


def _time(scene: Scene, slot: Slot, time: Time, likely: Sequence[Value]) -> str:
    meanings = (each for mark in scene.marks if isinstance(mark, Term) for each in mark.meanings)
    named = next((scene.town.row(m.row) for m in meanings if m.row and m.domain == slot.domain.key), None)
    row = named or (scene.context.focus.get(slot.domain.key) if slot.part is Part.DETAIL else None)
    day = next((mark.date for mark in scene.marks if isinstance(mark, Day)), None)

    def is_open(reading: str) -> bool | None:
        return scene.town.is_open(row, OpenAt(day, reading)) if row and day else None

    near = _related_time(scene, slot)
    is_related = near and any(
        abs(minutes(each) - minutes(near)) <= _RELATED_MINUTES for each in time.readings
    )
    by_day = is_daytime(slot.domain)
    near = str(likely[0]) if len(likely) == 1 and not (is_related or by_day) else near
    return choose_time(time, slot.field.role, scene.marks, near=near, is_open=is_open, is_daytime=by_day)


def period_of(scene: Scene, slot: Slot, period: Period) -> Between:
    return Between(*choose_period(period, slot.field.role, scene.marks, near=_related_time(scene, slot)))


def beyond(scene: Scene, slot: Slot, bound: float, sign: int) -> float:
    """The first number past a bound that is not itself included."""
    if bound % 1 == 0 and slot.field.role is not Role.PRICE and _is_whole(scene, slot):
        return bound + sign
    known = (each for each in scene.town.values(slot.domain.key, slot.field.key) if not isinstance(each, str))
    return sign * min((sign * each for each in known if sign * each > sign * bound), default=sign * bound + 1)


def _is_whole(scene: Scene, slot: Slot) -> bool:
    known = scene.town.values(slot.domain.key, slot.field.key)
    return all(isinstance(each, str) or each % 1 == 0 for each in known)


def _related_time(scene: Scene, slot: Slot) -> str | None:
    """The time that is being changed, or else one that was given in this domain, or the last booked."""
    context, domain = scene.context, slot.domain
    keys = [each.key for each in (*domain.details.values(), *domain.fields.values()) if each.role in TIMES]
    for key in (slot.field.key, *keys):
        constraint = context.constraints.get(domain.key, {}).get(key)
        if isinstance(constraint, Between):
            return str(constraint.low or constraint.high)
        if given := context.details.get(domain.key, {}).get(key):
            return given
    for booking in sorted(context.bookings, key=lambda each: each.domain == domain.key)[::-1]:
        owner = scene.town.schema.get(booking.domain)
        for detail in owner.details.values() if owner else ():
            if detail.role in TIMES and detail.key in booking.details:
                return booking.details[detail.key]
    return None


def _narrowed(scene: Scene, probe: Probe) -> tuple[Value, ...]:
    """Of the things that some words could name, those under discussion, if any are."""
    if len(probe.values) == 1 or not probe.slot or probe.slot.field.kind is Kind.CHOICE:
        return probe.values
    context = scene.context
    for known in (
        [text for act in context.said if act.move is Move.ASK_MEANT for text in act.texts],
        [each for row in context.listed for each in (row.name, row.key)],
        [each for row in context.focus.values() for each in (row.name, row.key)],
        [each for booking in context.bookings for each in (booking.name, booking.row)],
    ):
        if fitting := tuple(value for value in probe.values if value in known):
            return fitting
    return probe.values


def _options(scene: Scene, slot: Slot, finding: Finding) -> tuple[str, ...]:
    """What the user must choose between. A word for several values of a choice means them all."""
    mark = finding.probe.mark
    if not isinstance(mark, Term) or finding.decision is Verdict.NOT:
        return ()
    if slot.field.kind is Kind.CHOICE and mark.fit in (Fit.EXACT, Fit.ALIAS):
        return ()
    return tuple(map(str, _narrowed(scene, finding.probe)))


def _constraint(scene: Scene, slot: Slot, found: Sequence[Finding]) -> Constraint:
    if slot.field.kind is Kind.HOURS and found[0].decision is not Verdict.ANY:
        return _open_at(scene, slot, found)
    wanted: list[Value] = []
    unwanted: list[Value] = []
    low = high = None
    for each in sorted(found, key=lambda each: each.span or (0, 0)):
        given = values(scene, slot, each)
        if isinstance(each.probe.mark, Period):
            period = period_of(scene, slot, each.probe.mark)
            if not each.probe.mark.is_named or len(found) == 1:
                return period
            continue
        match each.decision, given:
            case Verdict.NOT | Verdict.NOT_WORDS, _:
                unwanted += given
            case Verdict.FROM | Verdict.IS | Verdict.NOW, _ if (
                slot.field.kind is Kind.TIME and not _is_deadline(slot, each)
            ):
                low = given[0]
            case Verdict.IS | Verdict.NOW, _ if slot.field.kind is Kind.TIME:
                high = given[0]
            case Verdict.FROM, _:
                low = given[0]
            case Verdict.UP_TO, _:
                high = given[0]
            case Verdict.ABOVE, (float() | int() as bound,):
                low = beyond(scene, slot, bound, 1)
            case Verdict.BELOW, (float() | int() as bound,):
                high = beyond(scene, slot, bound, -1)
            case _:
                wanted += given
    if low is not None or high is not None:
        return Between(low, high)
    if wanted:
        return OneOf(tuple(dict.fromkeys(wanted)))
    return NoneOf(tuple(dict.fromkeys(unwanted))) if unwanted else Anything()


def _is_deadline(slot: Slot, finding: Finding) -> bool:
    return slot.field.role is Role.ARRIVES and finding.decision is not Verdict.FROM


def _open_at(scene: Scene, slot: Slot, found: Sequence[Finding]) -> OpenAt:
    now, marks = scene.context.now, [each.probe.mark for each in found]
    is_timed = any(isinstance(mark, Time | Period) for mark in marks)  # and so is of the message's day
    day = next((mark for mark in (*marks, *(scene.marks if is_timed else ())) if isinstance(mark, Day)), None)
    times = [str(values(scene, slot, each)[0]) for each in found if isinstance(each.probe.mark, Time)]
    if day:  # "midnight tonight" is one phrase, whichever half of it was taken
        joined = (mark for mark in scene.marks if overlap((mark.start, mark.end), (day.start, day.end)))
        times += [choose_time(mark, slot.field.role) for mark in joined if isinstance(mark, Time)]
        marks += [mark for mark in scene.marks if day.start <= mark.start <= day.end + 1]  # "Sunday evening"
    times += [typical_time(mark, scene.marks) for mark in marks if isinstance(mark, Period)]
    time = times[0] if times else None if any(marks) else f"{now:%H:%M}"
    is_coming_night = time is not None and time < NIGHT_ENDS <= f"{now:%H:%M}"
    return OpenAt(day.date if day else (now.date() + timedelta(is_coming_night)).isoformat(), time)
