"""What a booking can ask for."""

from collections.abc import Mapping

from service.schema.field import Field, Kind, Role

DATE = Field("date", Kind.DATE, "date", Role.DATE, ("day",))
TIME = Field("time", Kind.TIME, "time", Role.TIME)
PEOPLE = Field(
    "people", Kind.NUMBER, "number of people", Role.PARTY, ("guests", "party"), unit="{} people", limit=20
)
STAY = Field("stay", Kind.NUMBER, "number of nights", Role.NIGHTS, ("nights",), unit="{} nights", limit=30)
ROOMS = Field(
    "rooms",
    Kind.NUMBER,
    "number of rooms",
    Role.ROOMS,
    ("rooms",),
    unit="{} rooms",
    limit=10,
    is_optional=True,
)
PERSON = Field("person", Kind.TEXT, "name", Role.PERSON)
PHONE = Field("phone", Kind.TEXT, "phone number", Role.PHONE, ("phone", "mobile", "contact number"))
EMAIL = Field("email", Kind.TEXT, "email address", Role.EMAIL, ("email",))
# Any booking may have one, and so it is none of a domain's details. Its limit is in characters.
NOTE = Field("note", Kind.TEXT, "note", Role.NOTE, limit=500, is_optional=True)

DETAILS: Mapping[str, Field] = {each.key: each for each in (DATE, TIME, PEOPLE, STAY, PERSON, PHONE, EMAIL)}

# A ride is booked between two places, to leave or to arrive at a time.
RIDE: Mapping[str, Field] = {
    each.key: each
    for each in (
        Field("departure", Kind.PLACE, "pick-up point", Role.ORIGIN, ("from", "pick up", "departure")),
        Field("destination", Kind.PLACE, "destination", Role.DESTINATION, ("to", "drop off")),
        Field("leaveat", Kind.TIME, "departure time", Role.DEPARTS, ("leave", "pick-up time")),
        Field("arriveby", Kind.TIME, "arrival time", Role.ARRIVES, ("arrive",)),
        Field("date", Kind.DATE, "date", Role.DATE, ("day",), is_optional=True),
    )
}
