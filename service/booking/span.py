"""When a booking takes place, in the town's local time."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from service.schema import Domain, Role
from service.schema.calendar import DATE_KEY, minutes
from service.schema.details import TIME


@dataclass(frozen=True, slots=True)
class Span:
    start: datetime
    end: datetime | None  # a journey's arrival, or the morning after a stay's last night
    has_time: bool


def span_of(details: Mapping[str, str], domain: Domain | None) -> Span | None:
    """None without a date. If the town no longer has the domain, only the date is known."""
    if DATE_KEY not in details:
        return None
    day = datetime.fromisoformat(details[DATE_KEY])
    fields = (*domain.fields.values(), *domain.details.values()) if domain else ()
    fields += (TIME,) if domain and domain.dates else ()  # whatever an event's column is called
    held = {field.role: details[field.key] for field in fields if field.key in details}
    times = [held[role] for role in (Role.TIME, Role.DEPARTS, Role.ARRIVES) if role in held]
    moments = [day + timedelta(minutes=minutes(time)) for time in times] or [day]
    start, end = moments[0], moments[-1] if len(moments) > 1 else None
    if end and end < start:
        end += timedelta(days=1)
    if Role.NIGHTS in held:
        end = start + timedelta(days=int(held[Role.NIGHTS]))
    return Span(start, end, bool(times))
