"""The questions that the network is asked about a message.

It is asked twice. First about the message and each domain; then, for the domains that may be meant, about
each slot, each value that a slot could take, and each listed row. So a large town costs little more than a
small one, and all probes of one sort share their weights, whichever field they are about.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from service.booking.record import Booking
from service.database import Row, Town
from service.dialogue.acts import Move
from service.dialogue.commands import Browsing, Signal
from service.schema import Domain, Kind, OneOf, Value
from service.understanding.candidates import CHOSEN, Candidate, candidates
from service.understanding.decisions import PICKS_BOOKING, UNHELD, VACANCIES, Verdict, bit, bits
from service.understanding.features import PROBE
from service.understanding.marks import Day, Mark, Money, Number, Period, Position, Reference, Term, Time
from service.understanding.slots import DomainSlots, Key, Slot, SlotSort
from service.understanding.utterance import Utterance

MOST_PROBES = 128  # a value that is left without one is unread, and leaves doubt

_NO_KEYS: tuple[Key, Key, Key] = ((), (), ())
_WHICH = bits(PICKS_BOOKING)
_OF_REQUEST = bits(
    [
        *(*Signal, Verdict.CHANGE, Verdict.CANCEL, Verdict.SHOW, Verdict.ALL),
        *(Verdict.NOTE, Verdict.NO_NOTE, Verdict.TOTAL, Verdict.ALTERNATIVE),
    ]
)
_OF_DOMAIN = _WHICH | bits(
    [
        *(Verdict.RAISED, Verdict.EITHER, Verdict.SEEK, Verdict.DESCRIBE, Verdict.COMPARE),
        *(Verdict.BOOK, Verdict.INSTEAD, Verdict.RETURN, Verdict.AGAIN, Verdict.OTHER, *VACANCIES, *Browsing),
    ]
)
_OF_ROW = bits([Verdict.PICKED, Verdict.COMPARED])


class Probe(NamedTuple):
    flags: int
    decisions: int  # that are open to it
    keys: tuple[Key, Key, Key] = _NO_KEYS
    links: tuple[int, int, int, int] = (0, 0, 0, 0)  # sets of tokens, as in `LINKS`
    domain: str | None = None
    slot: Slot | None = None
    mark: Mark | None = None
    values: tuple[Value, ...] = ()  # or a row's key, or the domain that a slot refers to


REST = Probe(PROBE("about:rest"), bits(UNHELD))  # whatever no field holds


def first_probes(utterance: Utterance, topics: Mapping[str, DomainSlots]) -> list[Probe]:
    probes = [Probe(PROBE("about:message") | _request_flags(utterance), _OF_REQUEST)]
    for key, topic in topics.items():
        fields = 0
        for (domain, field), tokens in utterance.named.items():
            fields |= tokens if domain == key and field else 0
        links = (0, fields, utterance.named[key, None], utterance.valued[key, None])
        flags = PROBE("about:domain", field_named=fields) | _domain_flags(utterance, topic.domain)
        probes.append(Probe(flags, _OF_DOMAIN, topic.keys, links, key))
    return probes


def second_probes(
    utterance: Utterance,
    topics: Mapping[str, DomainSlots],
    slots: Mapping[str, Sequence[Slot]],
    *,
    has_order: bool,
) -> list[Probe]:
    """`slots` are by domain. `has_order` is whether the message may be about a booking that stands."""

    def probes() -> Iterator[Probe]:
        yield REST
        if has_order:
            yield from _booking_probes(utterance)
        for key, own in slots.items():
            flags = _domain_flags(utterance, topics[key].domain)
            yield from _row_probes(utterance, topics[key], flags)
            for slot in own:
                yield from _slot_probes(utterance, topics, slot, flags)

    return list(islice(probes(), MOST_PROBES))


def settled(utterance: Utterance, slot: Slot) -> Sequence[Value]:
    """The values that the slot has already."""
    domain, key = slot.domain.key, slot.field.key
    if slot.sort is SlotSort.DETAIL:
        given = utterance.context.details.get(domain, {}).get(key)
        return () if given is None else (float(given) if given.isdecimal() else given,)
    constraint = utterance.context.constraints.get(domain, {}).get(key)
    return constraint.values if isinstance(constraint, OneOf) else ()


def _request_flags(utterance: Utterance) -> int:
    start, end = utterance.request
    return PROBE(later_request=start, several_requests=end - start < len(utterance.text))


def _domain_flags(utterance: Utterance, domain: Domain) -> int:
    context, key = utterance.context, domain.key
    return _request_flags(utterance) | PROBE(
        f"shape:{domain.shape}",
        follows=key in utterance.follows,
        bookable=domain.details,
        current=context.domain == key,
        filling=context.filling == key,
        searched=context.constraints.get(key) or context.details.get(key),
        has_focus=key in context.focus,
        has_list=any(row.domain == key for row in context.listed),
        has_booking=any(booking.domain == key for booking in context.bookings),
        replied=any(act.domain == key for act in context.said),
        only_domain=len(utterance.town.schema) == 1,
        domain_named=utterance.named[key, None],
        domain_valued=utterance.valued[key, None],
    )


def _slot_probes(
    utterance: Utterance, topics: Mapping[str, DomainSlots], slot: Slot, flags: int
) -> Iterator[Probe]:
    domain, key = slot.domain.key, slot.field.key
    found = candidates(utterance, slot)
    insides = [utterance.token_set(each.mark.start, each.mark.end) for each in found]
    valued = 0
    for inside in insides:
        valued |= inside & utterance.request_tokens
    named = utterance.named[domain, key]
    flags |= slot.flags | _slot_flags(utterance, slot) | PROBE(field_named=named, field_valued=valued)
    links = (named, utterance.named[domain, None], valued)
    yield Probe(flags | PROBE("about:slot"), slot.decisions, slot.keys, (0, *links), domain, slot)

    for each, inside in zip(found, insides, strict=True):
        own = flags | _mark_flags(utterance, each.mark) | _value_flags(utterance, slot, each.values)
        own |= PROBE("about:mark") | _number_flags(slot, each)
        yield Probe(own, each.decisions, slot.keys, (inside, *links), domain, slot, each.mark, each.values)
    offered = _offered(utterance, slot)
    for index, value in enumerate(offered):
        own, inside = _place_in_list(utterance, index, len(offered), None)
        own |= flags | PROBE("about:option", "of_list")
        yield Probe(own, bit(Verdict.IS), slot.keys, (inside, *links), domain, slot, None, (value,))
    for value, value_key in slot.options:
        if not any(value in each.values for each in found):
            own = flags | PROBE("about:option") | _value_flags(utterance, slot, (value,))
            keys = (slot.keys[0], value_key, slot.keys[2])
            yield Probe(own, CHOSEN, keys, (0, *links), domain, slot, None, (value,))
    if slot.decisions & bit(Verdict.REFER):
        yield from _source_probes(utterance, topics, slot, flags, links)


def _offered(utterance: Utterance, slot: Slot) -> Sequence[str]:
    """The values that the last reply gave the user to choose from."""
    key = slot.field.key
    for act in utterance.context.said:
        if (
            act.domain == slot.domain.key
            and act.move is Move.ASK_ALTERNATIVE
            and slot.sort is SlotSort.DETAIL
        ):
            return [each[key] for each in act.alternatives if key in each]
        if act.domain == slot.domain.key and act.move is Move.ASK_MEANT and key in act.fields:
            return act.texts
    return ()


def _source_probes(
    utterance: Utterance,
    topics: Mapping[str, DomainSlots],
    slot: Slot,
    flags: int,
    links: tuple[int, int, int],
) -> Iterator[Probe]:
    """For the domains that the message names, and, for a place, for any that has a row to go to."""
    context, domain = utterance.context, slot.domain.key
    is_place = slot.field.kind is Kind.PLACE
    for source, topic in topics.items():
        named = utterance.named[source, None]
        is_booked = any(booking.domain == source for booking in context.bookings)
        has_row = source in context.focus or is_booked
        is_known = has_row or source in context.constraints or source in context.details
        is_known |= source in utterance.follows
        if source != domain and (
            named or is_booked or source in utterance.follows or (is_place and is_known)
        ):
            is_last = source == next(reversed(list(context.focus)), None)
            own = PROBE("about:source", source_named=named, source_known=is_known, source_last=is_last)
            keys = (slot.keys[0], topic.keys[0], slot.keys[2])
            yield Probe(
                flags | own, bit(Verdict.SOURCE), keys, (named, *links), domain, slot, None, (source,)
            )


def _slot_flags(utterance: Utterance, slot: Slot) -> int:
    context, domain, key = utterance.context, slot.domain.key, slot.field.key
    is_detail = slot.sort is SlotSort.DETAIL
    flags = PROBE(is_set=key in (context.details if is_detail else context.constraints).get(domain, ()))
    for act in context.said:
        spoken = act.details if is_detail else act.fields
        if act.domain == domain and key in spoken:
            is_asked = act.move.is_question
            flags |= PROBE(asked=is_asked, asked_first=is_asked and spoken[0] == key, stated=not is_asked)
    return flags


def _mark_flags(utterance: Utterance, mark: Mark) -> int:
    start, end = mark.start, mark.end
    others = [each for each in utterance.marks if (each.start, each.end) != (start, end)]
    flags = PROBE(
        f"mark:{type(mark).__name__}",
        nested=any(each.start <= start and end <= each.end for each in others),
        nests=any(start <= each.start and each.end <= end for each in others),
        whole_message=utterance.words((start, end)) == utterance.words(utterance.request),
        elsewhere=not utterance.is_own(mark),
        has_nights=isinstance(mark, Day) and mark.nights,
    )
    return flags | PROBE(f"fit:{mark.fit}") if isinstance(mark, Term) else flags


def _value_flags(utterance: Utterance, slot: Slot, values: tuple[Value, ...]) -> int:
    context, key, ranks = utterance.context, slot.field.key, slot.field.ranks

    def is_of(rows: Iterable[Row]) -> bool:
        return any(value in (row.name, row.key, *row.facts.get(key, ())) for row in rows for value in values)

    return PROBE(
        several=len(values) > 1,
        unchanged=any(value in values for value in settled(utterance, slot)),
        of_focus=is_of(context.focus.values()),
        of_list=is_of(context.listed),
        of_booking=_is_booked(utterance, values),
        lowest=values[0] in ranks[:1],
        middle=values[0] in ranks[1:-1],
        highest=values[0] in ranks[-1:],
    )


def _number_flags(slot: Slot, candidate: Candidate) -> int:
    number = candidate.values[0]
    if isinstance(number, str):
        return 0
    low, high = slot.extent
    return PROBE(
        in_range=low <= number <= high,
        zero=number == 0,
        one=number == 1,
        small=number <= 5,
        large=number > 24,
        fraction=number % 1,
    )


def _is_booked(utterance: Utterance, values: Iterable[Value]) -> bool:
    return any(goes_by(utterance.town, each, values) for each in utterance.context.bookings)


def goes_by(town: Town, booking: Booking, values: Iterable[Value]) -> bool:
    """Whether any of the values is the booking's, or its venue's: "the Italian", "the one for four"."""
    row = town.row(booking.row) if booking.row else None
    facts = (value for each in row.facts.values() for value in each if isinstance(value, str)) if row else ()
    own = {booking.name, booking.reference, *booking.details.values(), *facts}
    return any(as_text(value) in own for value in values)


def as_text(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def _row_probes(utterance: Utterance, topic: DomainSlots, flags: int) -> Iterator[Probe]:
    listed, domain = utterance.context.listed, topic.domain.key
    for index, row in enumerate(listed):
        if row.domain != domain:
            continue
        own, inside = _place_in_list(utterance, index, len(listed), row)
        own |= PROBE("about:row", of_focus=utterance.context.focus.get(domain) == row)
        links = (inside, 0, utterance.named[domain, None], utterance.valued[domain, None])
        yield Probe(flags | own, _OF_ROW, ((), (), topic.keys[0]), links, domain, values=(row.key,))


def _place_in_list(utterance: Utterance, index: int, count: int, row: Row | None) -> tuple[int, int]:
    """Its flags, and the tokens that single it out."""
    flags, inside = PROBE(f"index:{min(index, 3)}", last=index == count - 1), 0
    for mark in utterance.own_marks:
        is_counted = isinstance(mark, Position) and (index in mark.indexes or index - count in mark.indexes)
        if how := "by_position" if is_counted else row and _singles_out(mark, row):
            flags, inside = flags | PROBE(str(how)), inside | utterance.token_set(mark.start, mark.end)
    return flags, inside


def _singles_out(mark: Mark, row: Row) -> str | None:
    match mark:
        case Time(readings=readings) if any(values[0] in readings for values in row.facts.values()):
            return "by_time"
        case Term(meanings=meanings) if any(each.row == row.key for each in meanings):
            return "by_name"
        case Term(meanings=meanings) if any(m.value in row.facts.get(m.field or "", ()) for m in meanings):
            return "by_value"
        case Money(amount=value) | Number(value=value) if any(value in each for each in row.facts.values()):
            return "by_value"
    return None


def _booking_probes(utterance: Utterance) -> Iterator[Probe]:
    """One for each mark that could pick out a booking, and one for a name that the town lacks."""
    yield Probe(PROBE("about:booking"), _WHICH)
    marks = utterance.own_marks
    if not any(isinstance(mark, Position) for mark in marks):  # "the earlier one", "my latest"
        yield Probe(PROBE("about:booking", "index:0"), _WHICH, values=(0,))
        yield Probe(PROBE("about:booking", "last"), _WHICH, values=(-1,))
    for mark in marks:
        values: tuple[Value, ...] = ()
        match mark:
            case Term(meanings=meanings):
                values = tuple(dict.fromkeys(each.value for each in meanings if each.value is not None))
            case Period():
                values = (mark.low.readings[0], mark.high.readings[0])
            case Day(date=value) | Reference(text=value) | Number(value=value):
                values = (value,)
            case Time(readings=values) | Position(indexes=values):
                pass
        if values:
            is_name = isinstance(mark, Term) and any(each.row for each in mark.meanings)
            flags = PROBE("about:booking", of_booking=_is_booked(utterance, values), by_name=is_name)
            flags |= _mark_flags(utterance, mark)
            yield Probe(
                flags,
                _WHICH,
                links=(utterance.token_set(mark.start, mark.end), 0, 0, 0),
                mark=mark,
                values=values,
            )
