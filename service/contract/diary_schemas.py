"""The bodies of the owner's requests about the diary, and of their answers."""

import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from service.contract.schemas import example

MAX_VENUES = 50

Time = Annotated[str, Field(pattern=r"^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$")]
Name = Annotated[str, Field(min_length=1, max_length=254)]
Details = Annotated[
    dict[str, Annotated[str, Field(max_length=500)]],
    Field(max_length=16, description="As a booking holds them, such as `date`, `time`, `people` and `note`."),
]
Force = Annotated[bool, Field(description="Takes it even if the time is full, closed or past.")]


class Scope(BaseModel):
    model_config = ConfigDict(extra="forbid")

    date: datetime.date
    domain: str | None = Field(
        default=None, description="By default, each that can be booked, and their staff."
    )
    name: Name | None = Field(None, description="A venue, or one of the staff. By default, all.")


class Closing(Scope):
    start: Time = Field("00:00", alias="from")
    end: Time = Field("24:00", alias="to")


class NewBooking(BaseModel):
    model_config = ConfigDict(extra="forbid") | example(
        domain="restaurant",
        name="Jade Lantern",
        details={"date": "2027-05-07", "time": "18:30", "people": "2"},
    )

    domain: str
    name: Name | None = Field(None, description="The venue. It may be left out if the domain has only one.")
    details: Details
    force: Force = False


class BookingChange(BaseModel):
    model_config = ConfigDict(extra="forbid") | example(details={"time": "20:00"})

    details: Details
    force: Force = False


class Closure(BaseModel):
    start: str = Field(alias="from")
    end: str = Field(alias="to")
    name: str | None = Field(description="Null if it is of the whole domain.")


class Slot(BaseModel):
    time: str | None = Field(description="Null for a night, or a whole day.")
    taken: int = Field(description="The most at any moment until the next time, in what the venue counts.")
    closed: bool
    free: bool = Field(description="Whether a booking for one could start then.")


class VenueAvailability(BaseModel):
    model_config = example(
        domain="restaurant",
        name="jade lantern",
        counts="bookings",
        capacity=40,
        closures=[],
        times=[{"time": "18:30", "taken": 1, "closed": False, "free": True}],
    )

    domain: str
    name: str
    counts: str = Field(description="`bookings`, `people` or `rooms`.")
    capacity: int | None = Field(description="Null if there is no limit.")
    closures: list[Closure]
    times: list[Slot] = Field(description="Those that are offered, and any other at which a booking starts.")


class Availability(BaseModel):
    date: datetime.date
    venues: list[VenueAvailability] = Field(description=f"Up to {MAX_VENUES}. The busy or closed come first.")
    truncated: bool = Field(description="Whether there are more. Ask for one by its `name`.")
