"""How many bookings a venue can take, and for how long each holds its place."""

from dataclasses import dataclass
from typing import Literal

import msgspec

from service.schema.calendar import DAY_MINUTES

Counted = Literal["bookings", "people", "rooms"]

MAX_MINUTES = 7 * DAY_MINUTES


class Limits(msgspec.Struct, frozen=True, gc=False):
    """One row's."""

    capacity: int | None = None  # at one time, or on one night
    minutes: int = 60
    every: int = 30  # the minutes between the times that are offered
    largest_party: int | None = None


@dataclass(frozen=True, slots=True)
class Availability:
    """One domain's."""

    counts: Counted
    longest_minutes: int  # of its rows
