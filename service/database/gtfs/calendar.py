"""Which services run on which dates."""

from collections import defaultdict
from datetime import date

import numpy as np
from numpy.typing import NDArray

from service.database.gtfs.feed import Feed
from service.errors import ConciergeError
from service.schema.calendar import WEEKDAYS

_ADDED, _REMOVED = "1", "2"


class Calendar:
    def __init__(self, feed: Feed) -> None:
        self.services: dict[str, int] = {}
        self._periods: list[tuple[int, date, date, list[bool]]] = []
        self._exceptions: dict[date, dict[int, bool]] = defaultdict(dict)
        if "calendar" in feed:
            with feed.rows("calendar", ("service_id", "start_date", "end_date", *WEEKDAYS)) as rows:
                for service, start, end, *days in rows:
                    week = [day.strip() == "1" for day in days]
                    self._periods.append((self._number(service), _date(start), _date(end), week))
        if "calendar_dates" in feed:
            with feed.rows("calendar_dates", ("service_id", "date", "exception_type")) as rows:
                for service, day, kind in rows:
                    if kind.strip() not in (_ADDED, _REMOVED):
                        raise ValueError(f'column "exception_type": expected 1 or 2, found "{kind}"')
                    self._exceptions[_date(day)][self._number(service)] = kind.strip() == _ADDED

        dates = [day for _, start, end, week in self._periods if any(week) for day in (start, end)]
        dates += [day for day, changes in self._exceptions.items() if any(changes.values())]
        if not dates:
            raise ConciergeError(
                f"{feed.path}: neither calendar.txt nor calendar_dates.txt has a day of service"
            )
        self.first, self.last = min(dates), max(dates)
        if "feed_info" in feed:  # Its publisher vouches for these dates only.
            with feed.rows("feed_info", (), ("feed_start_date", "feed_end_date")) as rows:
                for start, end in rows:
                    self.first = max(self.first, _date(start)) if start else self.first
                    self.last = min(self.last, _date(end)) if end else self.last

    def running(self, day: str) -> NDArray[np.bool_]:
        """For each service, whether it runs on a date, on a day of most weeks, or with "", ever."""
        runs = np.full(len(self.services), not day)
        if day in WEEKDAYS:
            runs[[service for service, _, _, week in self._periods if week[WEEKDAYS.index(day)]]] = True
        elif day and self.first <= (when := date.fromisoformat(day)) <= self.last:
            for service, start, end, week in self._periods:
                runs[service] |= week[when.weekday()] and start <= when <= end
            changes = self._exceptions.get(when, {})
            runs[list(changes)] = list(changes.values())
        return runs

    def _number(self, service: str) -> int:
        return self.services.setdefault(service, len(self.services))


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise ValueError(f'expected a date such as 20250131, found "{text}"') from None
