"""Settles which moment a booking's date and time stand for."""

from datetime import datetime, timedelta

from service.booking.clock import OFFSET_KEY, instant, local_time, offset_of
from service.dialogue.policy.domain_turn import DomainTurn
from service.schema.calendar import DATE_KEY, DAY_MINUTES, NIGHT_ENDS, minutes
from service.schema.slots import TIMES

LATEST_TIME = "24:59"


def time_key(details: dict[str, str], turn: DomainTurn) -> str | None:
    """Of the time that the user gives. A journey's are the timetable's."""
    return next(
        (key for key, field in turn.domain.details.items() if field.role in TIMES and key in details), None
    )


def is_in_the_night(details: dict[str, str], turn: DomainTurn) -> bool:
    """People differ on which day such a time belongs to, so its date is always read back."""
    key = time_key(details, turn)
    return key is not None and minutes(details[key]) % DAY_MINUTES < minutes(NIGHT_ENDS)


def settled(details: dict[str, str], turn: DomainTurn) -> dict[str, str]:
    """As the clocks show it: "24:00" on Friday is "00:00" on Saturday."""
    key = time_key(details, turn)
    if not key or DATE_KEY not in details or details[key] > LATEST_TIME:
        return details
    local = _first_to_come(details[DATE_KEY], details[key], turn)
    shown = {DATE_KEY: local.date().isoformat(), key: f"{local:%H:%M}"}
    offset = offset_of(local, turn.situation.town.timezone)
    kept = {name: value for name, value in details.items() if name != OFFSET_KEY}
    return kept | shown | ({OFFSET_KEY: offset} if offset else {})


def next_date(details: dict[str, str], turn: DomainTurn) -> str:
    """The next day on which a ride's time comes."""
    today, key = turn.earliest.date(), time_key(details, turn)
    is_past = key is not None and has_passed(_first_to_come(today.isoformat(), details[key], turn), turn)
    return (today + timedelta(is_past)).isoformat()


def has_passed(local: datetime, turn: DomainTurn) -> bool:
    zone = turn.situation.town.timezone
    return instant(local, zone) < instant(turn.earliest.replace(second=0, microsecond=0), zone)


def _first_to_come(day: str, time: str, turn: DomainTurn) -> datetime:
    """Of a time that comes twice, unless it says which."""
    zone = turn.situation.town.timezone
    local = local_time(day, time, zone)
    return (
        local.replace(fold=1)
        if not time[5:] and offset_of(local, zone) and has_passed(local, turn)
        else local
    )
