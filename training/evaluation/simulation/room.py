"""Whether what a sentence says of room is so: the free times, or that there are none."""

import re
from collections.abc import Iterator, Mapping

from service.booking.diary import Diary, holds_of
from service.booking.places import Places
from service.booking.record import Booking
from service.database import Row, Town
from service.schema import Domain, Role
from service.schema.calendar import DATE_KEY, clock, minutes
from service.schema.details import TIME
from training.evaluation.simulation.mentions import Sentence, comparable

# "Free" is a value wherever a price can be nothing.
_FREE = re.compile(r"(?:free|@) times? for|has room (?:for|on|in)|i can offer")
_FULL = re.compile(
    r"no room|none of them has room|(?:isn't|nobody is|nothing) (?:free|@) (?:on|for)|closes too soon"
    r"|isn't taking bookings|i can't offer|takes bookings for up to"
)
_UNITS = {"pe": Role.PARTY, "ni": Role.NIGHTS, "ro": Role.ROOMS}  # by how each word begins


def is_about_room(sentence: Sentence) -> bool:
    return bool(_FREE.search(sentence.words) or _FULL.search(sentence.words))


def places_left(town: Town, domain: Domain, bookings: Mapping[str, Booking]) -> Places:
    holds = (hold for each in bookings.values() for hold in holds_of(each, town.schema[each.domain]))
    return Places(town, domain, Diary().moved((), tuple(holds)))


def is_true(sentence: Sentence, town: Town, row: Row, bookings: Mapping[str, Booking]) -> bool:
    domain = town.schema[row.domain]
    places, details = places_left(town, domain, bookings), dict(_details(sentence, domain))
    values = {each.value for mention in sentence.mentions for each in mention.readings}
    if comparable(row.name) not in values and not places.staff:
        return False
    if "up to" in sentence.words:
        return places.largest_party(row) in values
    occasions = [details | {TIME.key: time} for time in _times(sentence, places.step(row))]
    if _FULL.search(sentence.words):
        # A whole day may be full for a party that the sentence does not give.
        is_vague = DATE_KEY not in details or (places.is_timed and not occasions) or domain.dates
        return bool(is_vague) or all(places.obstacle(row, each) for each in occasions or [details])
    return DATE_KEY in details and not any(places.obstacle(row, each) for each in occasions or [details])


def _details(sentence: Sentence, domain: Domain) -> Iterator[tuple[str, str]]:
    for mention in (each for each in sentence.mentions if not each.before.endswith(" until")):
        counted = domain.detail_for(_UNITS[mention.after[:2]]) if mention.after[:2] in _UNITS else None
        if counted and mention.text.isdecimal():
            yield counted.key, mention.text
        for reading in mention.readings:
            if re.fullmatch(r"\d{4}-\d\d-\d\d", str(reading.value)):
                yield DATE_KEY, str(reading.value)
            elif reading.value and reading.domain in domain.details:  # one of the staff
                yield str(reading.domain), mention.text


def _times(sentence: Sentence, step: int) -> list[str]:
    """A range stands for each step of it."""
    times: list[int] = []
    for mention in (each for each in sentence.mentions if re.fullmatch(r"\d\d:\d\d", each.text)):
        time = minutes(mention.text)
        times += [*range(times[-1], time, step), time] if times and mention.before.endswith(" to") else [time]
    return list(map(clock, times))
