"""The commands that the decisions about one slot come to."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from service.booking.record import Booking, Request
from service.database.landmarks import STATION, area_key
from service.dialogue import commands as c
from service.dialogue.acts import Move
from service.schema import (
    NO,
    YES,
    AllOf,
    Anything,
    Between,
    Constraint,
    Kind,
    NoneOf,
    OneOf,
    OpenAt,
    Role,
    Shape,
    Value,
)
from service.schema.calendar import DATE_KEY, minutes
from service.schema.slots import EITHER_TIME, TIMES
from service.schema.usual import is_daytime
from service.understanding.coverage import is_plain
from service.understanding.decisions import AM_PM, SORTS, UNMARKED, USES, Decision, Verdict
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
from service.understanding.marks.stations import is_home_station, station_named
from service.understanding.probes import Probe, as_text, settled
from service.understanding.slots import Slot, SlotSort
from service.understanding.thresholds import Threshold
from service.understanding.utterance import Utterance, overlap

CONSTANTS: dict[Decision, Value] = {
    Verdict.WITH: YES,
    Verdict.WITHOUT: NO,
    Verdict.FREE: 0.0,
    Verdict.ONE: 1.0,
    Verdict.TWO: 2.0,
}
STEPS: dict[Decision, int] = {
    Verdict.PLUS: 1,
    Verdict.MINUS: -1,
    Verdict.ONE_MORE: 1,
    Verdict.ONE_FEWER: -1,
    Verdict.WEEK_LATER: 7,
}
SPELT_OUT = (Kind.NAME, Kind.CHOICE, Kind.PLACE, Kind.TEXT)  # any words can be a value of these

_RELATED_MINUTES = 180


def slot_commands(
    utterance: Utterance, slot: Slot, found: Sequence[Finding], *, guests: int, than: str | None
) -> Iterator[c.Command]:
    """`found` are the decisions taken of the slot and of its values, likeliest first."""
    domain, key = slot.domain.key, slot.field.key
    decisions = {each.decision for each in found}
    source = next((str(each.probe.values[0]) for each in found if each.decision is Verdict.SOURCE), None)
    uses = [each for each in found if each.decision in USES or each.decision in UNMARKED]
    summed = [each for each in uses if each.decision is Verdict.GUESTS]
    uses = [each for each in uses if each not in summed]
    if summed and guests and (not uses or summed[0].chance > uses[0].chance):
        uses = [summed[0]._replace(probe=summed[0].probe._replace(values=(guests,)))]
    elif any(each.probe.mark for each in uses):  # a mark says more than the slot's own guess at its value
        uses = [each for each in uses if each.decision in (*USES, Verdict.WORDS, Verdict.NOT_WORDS)]
    if slot.sort is SlotSort.NEAR:
        if uses or decisions & {Verdict.REFER, Verdict.ASK}:
            row = str(_narrowed(utterance, uses[0].probe)[0]) if uses else None
            row = row or (None if source else _landmark(utterance, Verdict.ASK in decisions))
            yield c.Near(domain, row, None if row else source, Verdict.ASK in decisions)
        return
    uses = [_with_half(each, found) for each in uses]
    shifts = [each for each in uses if each.decision in STEPS]
    asked = [_subject(each) for each in found if each.decision is Verdict.WHETHER]
    stated: list[Finding] = []
    for each in uses:
        if problem := _problem(utterance, slot, each):
            yield problem
        elif each not in shifts:
            stated.append(each)
    wished = [each for each in stated if _subject(each) not in asked]
    if wished and slot.sort is SlotSort.DETAIL:
        yield from _given(utterance, slot, wished)
    elif wished:
        is_end = slot.field.kind is Kind.PLACE and all(each.decision is Verdict.IS for each in wished)
        constraint = _constraint(utterance, slot, wished[:1] if is_end else wished)
        if Verdict.ALL_OF in decisions and isinstance(constraint, OneOf) and len(wished) > 1:
            constraint = AllOf(constraint.values)
        yield c.Constrain(domain, key, constraint)
    elif Verdict.REFER in decisions and len(uses) == len(shifts):
        yield c.Refer(
            domain, key, source, is_end=slot.field.kind is Kind.DATE and Verdict.HIGHEST in decisions
        )
    elif Verdict.RETRACT in decisions and not uses:
        yield c.Retract(domain, key)
    for each in shifts[:1]:
        yield c.Shift(domain, key, STEPS[each.decision] * int(next(iter(each.probe.values), 1)))
    if questioned := [each for each in stated if _subject(each) in asked]:
        yield c.Ask(domain, key, _constraint(utterance, slot, questioned))
    elif Verdict.ASK in decisions:
        yield c.Ask(domain, key)
    is_sorted = slot.sort is SlotSort.FIELD and Verdict.REFER not in decisions
    for sort in decisions.intersection(SORTS if is_sorted else ()):
        is_descending, is_relative = divmod(SORTS.index(sort), 2)
        yield c.Sort(domain, key, bool(is_descending), bool(is_relative or than), than)


def _landmark(utterance: Utterance, is_question: bool) -> str | None:
    """The station and an area are no rows, so no probe points to them. A search has its own area."""
    terms = [each for each in utterance.own_marks if isinstance(each, Term)]
    if any(is_home_station(utterance.town, utterance.text, each) for each in terms):
        return STATION
    meanings = (each for term in terms if is_question and is_plain(utterance, term) for each in term.meanings)
    return next((area_key(str(each.value)) for each in meanings if utterance.role(each) is Role.AREA), None)


def _problem(utterance: Utterance, slot: Slot, use: Finding) -> c.Command | None:
    """What is said in place of a value that cannot be used as it is."""
    domain, mark = slot.domain.key, use.probe.mark
    if isinstance(mark, Day) and mark.has_wrong_weekday:
        return c.WrongWeekday(domain, mark.date)
    if use.decision is Verdict.WORDS and use.span and slot.field.kind not in SPELT_OUT:
        return c.Unheld(domain, utterance.words(use.span), is_question=False)
    options = _options(utterance, slot, use)
    return c.Ambiguous(domain, slot.field.key, options) if len(options) > 1 else None


def _given(utterance: Utterance, slot: Slot, found: Sequence[Finding]) -> Iterator[c.Command]:
    domain, key = slot.domain.key, slot.field.key
    if found[0].decision is Verdict.ANY:
        is_time = slot.field.role is Role.TIME
        yield c.Vacancies(domain) if is_time else c.Retract(domain, key)
        return
    given = list(dict.fromkeys(as_text(values(utterance, slot, each)[0]) for each in found))
    mark = found[0].probe.mark
    is_leaving = slot.field.role is Role.NIGHTS and isinstance(mark, Day) and not mark.nights
    is_only_day = sum(isinstance(each, Day) for each in utterance.marks) == 1
    is_as_before = is_leaving and is_only_day and given == [*map(as_text, settled(utterance, slot))]
    yield c.Refer(domain, key) if is_as_before else c.Give(domain, key, given[0])
    is_guess = found[0].decision is Verdict.GUESTS or (isinstance(mark, Day) and mark.is_doubtful)
    is_guess |= isinstance(mark, Term) and mark.fit in (Fit.PARTIAL, Fit.MISSPELT)
    if len(given) > 1 or is_guess or _is_half_guessed(utterance, slot, found[0]):
        yield c.Signal.UNSURE


def _is_half_guessed(utterance: Utterance, slot: Slot, finding: Finding) -> bool:
    """A venue's hours or custom settle "at 7" for a table. A ride may as well be at either."""
    mark = finding.probe.mark
    is_settled = any(isinstance(each, Period) and each.is_named for each in utterance.marks)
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
        if each.probe is use.probe and each.decision in AM_PM and each.chance > Threshold.CLEAR:
            reading = use.probe.values[AM_PM.index(each.decision)]
            is_figures = isinstance(use.probe.mark, Time) and use.probe.mark.is_figures
            if str(reading) < NIGHT_ENDS and not is_figures:
                return use  # MultiWOZ's travellers set out at three in the morning, and few others do
            return use._replace(probe=use.probe._replace(values=(reading,)))
    return use


def values(utterance: Utterance, slot: Slot, finding: Finding) -> tuple[Value, ...]:
    if finding.decision is Verdict.ANY:
        return ()
    if finding.decision in CONSTANTS:
        return (CONSTANTS[finding.decision],)
    if finding.decision is Verdict.NOW:
        return (
            f"{utterance.context.now:%Y-%m-%d}"
            if slot.field.kind is Kind.DATE
            else f"{utterance.context.now:%H:%M}",
        )
    if isinstance(finding.probe.mark, Time):
        return (_time(utterance, slot, finding.probe.mark, finding.probe.values),)
    is_address = slot.sort is SlotSort.DETAIL and slot.field.kind is Kind.PLACE
    mark = finding.probe.mark
    if (
        is_address
        and isinstance(mark, Term)
        and (station := station_named(utterance.town, utterance.text, mark))
    ):
        return (station,)
    if finding.probe.values:
        return _narrowed(utterance, finding.probe)
    return (_as_listed(utterance, slot, utterance.words(finding.span)),) if finding.span else ()


def _as_listed(utterance: Utterance, slot: Slot, words: str) -> Value:
    """Words that were taken for a value which the town lacks may be one that it has after all."""
    known = utterance.town.values(slot.domain.key, slot.field.key) if slot.field.kind is Kind.CHOICE else ()
    return next((each for each in known if str(each).casefold() == words.casefold()), words)


def _time(utterance: Utterance, slot: Slot, time: Time, likely: Sequence[Value]) -> str:
    meanings = (each for mark in utterance.own_marks if isinstance(mark, Term) for each in mark.meanings)
    named = next((utterance.town.row(m.row) for m in meanings if m.row and m.domain == slot.domain.key), None)
    row = named or (utterance.context.focus.get(slot.domain.key) if slot.sort is SlotSort.DETAIL else None)
    day = next((mark.date for mark in utterance.own_marks if isinstance(mark, Day)), None)

    def is_open(reading: str) -> bool | None:
        if not row and slot.field.kind is Kind.HOURS:
            return _is_any_open(utterance, slot, OpenAt(day or f"{utterance.context.now:%Y-%m-%d}", reading))
        return utterance.town.is_open(row, OpenAt(day, reading)) if row and day else None

    near = _related_time(utterance, slot)
    is_related = near and any(
        abs(minutes(each) - minutes(near)) <= _RELATED_MINUTES for each in time.readings
    )
    by_day = is_daytime(slot.domain)
    near = str(likely[0]) if len(likely) == 1 and not (is_related or by_day) else near
    return choose_time(
        time, slot.field.role, utterance.own_marks, near=near, is_open=is_open, is_daytime=by_day
    )


def _is_any_open(utterance: Utterance, slot: Slot, when: OpenAt) -> bool:
    """Of the kind of venue that the request names, or else that is searched for: a nightclub "at 11"."""
    domain, kinds = slot.domain.key, slot.domain.keys(Role.CATEGORY)
    wanted = {
        key: each for key, each in utterance.context.constraints.get(domain, {}).items() if key in kinds
    }
    for mark in (each for each in utterance.own_marks if isinstance(each, Term)):
        own = (each for each in mark.meanings if each.domain == domain and each.field in kinds)
        wanted |= {each.field: OneOf((each.value,)) for each in own if each.field and each.value}
    return bool(wanted and utterance.town.find(domain, wanted | {slot.field.key: when}))


def period_of(utterance: Utterance, slot: Slot, period: Period) -> Between:
    return Between(
        *choose_period(period, slot.field.role, utterance.own_marks, near=_related_time(utterance, slot))
    )


def beyond(utterance: Utterance, slot: Slot, bound: float, sign: int) -> float:
    """The first number past a bound that is not itself included."""
    if bound % 1 == 0 and slot.field.role is not Role.PRICE and _is_whole(utterance, slot):
        return bound + sign
    known = (
        each for each in utterance.town.values(slot.domain.key, slot.field.key) if not isinstance(each, str)
    )
    return sign * min((sign * each for each in known if sign * each > sign * bound), default=sign * bound + 1)


def _is_whole(utterance: Utterance, slot: Slot) -> bool:
    known = utterance.town.values(slot.domain.key, slot.field.key)
    return all(isinstance(each, str) or each % 1 == 0 for each in known)


def _related_time(utterance: Utterance, slot: Slot) -> str | None:
    """The time that is being changed, or else one that was given in this domain, or the last read back."""
    context, domain = utterance.context, slot.domain
    keys = [each.key for each in (*domain.details.values(), *domain.fields.values()) if each.role in TIMES]
    for key in (slot.field.key, *keys):
        constraint = context.constraints.get(domain.key, {}).get(key)
        if isinstance(constraint, Between):
            return str(constraint.low or constraint.high)
        if given := context.details.get(domain.key, {}).get(key):
            return given
    held: list[Booking | Request] = [*context.bookings, *context.pending]
    for booking in sorted(held, key=lambda each: each.domain == domain.key)[::-1]:
        owner = utterance.town.schema.get(booking.domain)
        for detail in owner.details.values() if owner else ():
            if detail.role in TIMES and detail.key in booking.details:
                return booking.details[detail.key]
    return None


def _narrowed(utterance: Utterance, probe: Probe) -> tuple[Value, ...]:
    """Of the things that some words could name, those under discussion, if any are."""
    if len(probe.values) == 1 or not probe.slot or probe.slot.field.kind is Kind.CHOICE:
        return probe.values
    context = utterance.context
    for known in (
        [text for act in context.said if act.move is Move.ASK_MEANT for text in act.texts],
        [each for row in context.listed for each in (row.name, row.key)],
        [each for row in context.focus.values() for each in (row.name, row.key)],
        [each for booking in context.bookings for each in (booking.name, booking.row)],
    ):
        if fitting := tuple(value for value in probe.values if value in known):
            return fitting
    return probe.values


def _options(utterance: Utterance, slot: Slot, finding: Finding) -> tuple[str, ...]:
    """What the user must choose between. A word for several values of a choice means them all."""
    mark = finding.probe.mark
    if not isinstance(mark, Term) or finding.decision is Verdict.NOT:
        return ()
    if slot.field.kind is Kind.CHOICE and mark.fit in (Fit.EXACT, Fit.ALIAS):
        return ()
    return tuple(map(str, _narrowed(utterance, finding.probe)))


def _constraint(utterance: Utterance, slot: Slot, found: Sequence[Finding]) -> Constraint:
    if slot.field.kind is Kind.HOURS and found[0].decision is not Verdict.ANY:
        return _open_at(utterance, slot, found)
    wanted: list[Value] = []
    unwanted: list[Value] = []
    low = high = None
    for each in sorted(found, key=lambda each: each.span or (0, 0)):
        given = values(utterance, slot, each)
        if isinstance(each.probe.mark, Period):
            period = period_of(utterance, slot, each.probe.mark)
            if not each.probe.mark.is_named or len(found) == 1:
                return period
            continue
        if isinstance(day := each.probe.mark, Day) and day.nights and slot.domain.shape is Shape.VENUES:
            last = date.fromisoformat(day.date) + timedelta(day.nights - day.is_weekend)
            return Between(day.date, last.isoformat())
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
                low = beyond(utterance, slot, bound, 1)
            case Verdict.BELOW, (float() | int() as bound,):
                high = beyond(utterance, slot, bound, -1)
            case _:
                wanted += given
    if low is not None or high is not None:
        return Between(low, high)
    if wanted:
        return OneOf(tuple(dict.fromkeys(wanted)))
    return NoneOf(tuple(dict.fromkeys(unwanted))) if unwanted else Anything()


def _is_deadline(slot: Slot, finding: Finding) -> bool:
    return slot.field.role is Role.ARRIVES and finding.decision is not Verdict.FROM


def _open_at(utterance: Utterance, slot: Slot, found: Sequence[Finding]) -> OpenAt:
    now, marks = utterance.context.now, [each.probe.mark for each in found]
    is_timed = any(isinstance(mark, Time | Period) for mark in marks)  # and so is of the message's day
    day = next(
        (mark for mark in (*marks, *(utterance.marks if is_timed else ())) if isinstance(mark, Day)), None
    )
    times = [str(values(utterance, slot, each)[0]) for each in found if isinstance(each.probe.mark, Time)]
    if day:  # "midnight tonight" is one phrase, whichever half of it was taken
        joined = (mark for mark in utterance.marks if overlap((mark.start, mark.end), (day.start, day.end)))
        times += [choose_time(mark, slot.field.role) for mark in joined if isinstance(mark, Time)]
        marks += [
            mark for mark in utterance.marks if day.start <= mark.start <= day.end + 1
        ]  # "Sunday evening"
    periods = [] if times else [mark for mark in marks if isinstance(mark, Period)]
    times += [typical_time(mark, utterance.marks) for mark in periods]
    until = periods[0].high.readings[0] if periods and periods[0].is_named else None
    time = times[0] if times else None if any(marks) else f"{now:%H:%M}"
    planned = _day_of_outing(utterance, slot) if is_timed else None
    on = date.fromisoformat(planned) if planned else now.date()
    is_coming_night = (
        time is not None and time < NIGHT_ENDS and (on > now.date() or f"{now:%H:%M}" >= NIGHT_ENDS)
    )
    return OpenAt(day.date if day else (on + timedelta(is_coming_night)).isoformat(), time, until)


def _day_of_outing(utterance: Utterance, slot: Slot) -> str | None:
    """The day that is held for this domain, or else for the one that was discussed last."""
    context = utterance.context
    for key in (slot.domain.key, *reversed(list(context.constraints))):
        held = (each.date for each in context.constraints.get(key, {}).values() if isinstance(each, OpenAt))
        for day in (*held, context.details.get(key, {}).get(DATE_KEY, "")):
            if day[:1].isdecimal() and day >= f"{context.now:%Y-%m-%d}":
                return day
    return None
