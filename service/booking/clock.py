"""A booking's date and time as an instant, in a town whose clocks change.

A booking holds the time that the town's clocks show. In the hour that comes twice, it also holds which.
"""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from service.schema.calendar import DATE_KEY, minutes

OFFSET_KEY = "utc_offset"  # a detail such as "+01:00"

_YEARS = range(2, 9999)  # in which any time can be turned into UTC


def instant(local: datetime, zone: ZoneInfo) -> datetime:
    """Times in one zone are added and compared as the clocks show them, so this is in UTC."""
    return local.replace(tzinfo=zone).astimezone(UTC) if local.year in _YEARS else local.replace(tzinfo=UTC)


def later(local: datetime, length: timedelta, zone: ZoneInfo) -> datetime:
    """What the clocks show once so long has passed."""
    try:
        return (instant(local, zone) + length).astimezone(zone).replace(tzinfo=None)
    except OverflowError:
        return local


def exists(local: datetime, zone: ZoneInfo) -> bool:
    return local.year not in _YEARS or later(local, timedelta(0), zone) == local


def offset_of(local: datetime, zone: ZoneInfo) -> str:
    """Empty unless the time comes twice."""
    first, second = (instant(local.replace(fold=fold), zone) for fold in (0, 1))
    return local.replace(tzinfo=zone).isoformat()[-6:] if first < second else ""


def written(local: datetime, zone: ZoneInfo) -> str:
    """As a command gives a time: "19:30", or "01:30+00:00" if that alone would not say which."""
    return f"{local:%H:%M}{offset_of(local, zone)}"


def local_time(day: str, time: str, zone: ZoneInfo) -> datetime:
    """Of a time as it is written, which may be past 24:00."""
    midnight = datetime.fromisoformat(day)
    local = midnight + min(timedelta(minutes=minutes(time)), datetime.max - midnight)
    second = local.replace(fold=1)
    return second if time[5:] and time[5:] == offset_of(second, zone) else local


def time_of(details: Mapping[str, str], key: str, zone: ZoneInfo) -> datetime:
    return local_time(details[DATE_KEY], details[key] + details.get(OFFSET_KEY, ""), zone)
