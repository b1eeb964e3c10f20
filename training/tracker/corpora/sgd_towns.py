"""SGD's services as domains, made from what an operator would have: a table, its headings and a noun."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from service.database import Row
from service.schema import NO, YES, Domain, Field, Kind, Role, Shape, Value
from service.schema.calendar import clock, minutes, weekday
from service.schema.details import DATE, PEOPLE, RIDE, STAY, TIME
from training.tracker.corpora.sgd_files import Record, ServiceSchema, Slot


class Outline(NamedTuple):
    """What an operator writes in `town.toml`. Requests to services of one family can be mistaken."""

    family: str
    noun: str
    name: str = ""  # the slot that names a row
    booked: str = ""  # empty if it cannot be booked
    words: tuple[str, ...] = ()
    shape: Shape = Shape.VENUES


_BUS = Outline("travel", "bus", booked="ticket", shape=Shape.TIMETABLE)
_FLIGHT = Outline("travel", "flight", booked="ticket", shape=Shape.TIMETABLE)
_RIDE = Outline("travel", "taxi", booked="ride", words=("cab",), shape=Shape.SERVICE)
_CAR = Outline("travel", "rental car", "car_name", "car", ("car",))
_EVENT = Outline("leisure", "event", "event_name", "ticket", ("concert", "game"))
_SONG = Outline("leisure", "song", "song_name", words=("music",))
_RESTAURANT = Outline("eating", "restaurant", "restaurant_name", "table")
_HOTEL = Outline("lodging", "hotel", "hotel_name", "room")
OUTLINES: Mapping[str, Outline] = {
    **{"Buses_1": _BUS, "Buses_2": _BUS, "Flights_1": _FLIGHT, "Flights_2": _FLIGHT},
    **{"RideSharing_1": _RIDE, "RideSharing_2": _RIDE, "RentalCars_1": _CAR, "RentalCars_2": _CAR},
    **{"Events_1": _EVENT, "Events_2": _EVENT, "Music_1": _SONG, "Music_2": _SONG},
    **{"Restaurants_1": _RESTAURANT, "Hotels_1": _HOTEL, "Hotels_3": _HOTEL},
    "Hotels_2": Outline("lodging", "house", "address", "stay"),
    "Homes_1": Outline("lodging", "apartment", "property_name", "visit"),
    "Media_1": Outline("leisure", "film", "title", words=("movie",)),
    "Movies_1": Outline("leisure", "movie", "movie_name", "ticket"),
    "Travel_1": Outline("leisure", "attraction", "attraction_name"),
    "Services_1": Outline("care", "salon", "stylist_name", "appointment", ("stylist",)),
    "Services_2": Outline("care", "dentist", "dentist_name", "appointment"),
    "Services_3": Outline("care", "doctor", "doctor_name", "appointment"),
    # Only in the dev split.
    "Restaurants_2": _RESTAURANT,
    "Hotels_4": _HOTEL._replace(name="place_name"),
    "Services_4": Outline("care", "therapist", "therapist_name", "appointment"),
    "Movies_2": Outline("leisure", "movie", "title"),
}
UNSEEN = ("Restaurants_2", "Hotels_4", "Services_4", "Movies_2")

CHECK_OUT = "check_out_date"
_ROOMS = Field("rooms", Kind.NUMBER, "number of rooms", unit="{} rooms", limit=10, is_optional=True)
_DETAILS = {
    r"party_size|travelers|group_size|passengers|number_of_(seats|tickets|adults|riders)": PEOPLE,
    rf"number_of_days|stay_length|{CHECK_OUT}": STAY,
    r"number_of_rooms": _ROOMS,
    r"date|(check_in|appointment|visit|show|pickup)_date": DATE,
    r"(appointment|show|pickup)_time": TIME,
}
_JOURNEY = {
    r"from_location|origin(_city)?": (Kind.PLACE, Role.ORIGIN),
    r"to_location|destination(_city)?": (Kind.PLACE, Role.DESTINATION),
    r"(leaving|departure)_date": (Kind.DATE, Role.DATE),
    r"(leaving|departure|outbound_departure)_time": (Kind.TIME, Role.DEPARTS),
    r"outbound_arrival_time": (Kind.TIME, Role.ARRIVES),
}
_USUAL = {
    r".*address.*": (Kind.TEXT, Role.ADDRESS),
    r"phone_number": (Kind.TEXT, Role.PHONE),
    r".*rating": (Kind.NUMBER, Role.RATING),
    r"price_range": (Kind.CHOICE, Role.PRICE),
    r"(total_)?price(_per_night)?|(ride_)?fare|rent": (Kind.NUMBER, Role.PRICE),
    r"number_.*|transfers|year": (Kind.NUMBER, Role.OTHER),
    r".*(station|station_name|airport|time|duration)": (Kind.TEXT, Role.OTHER),
    r"(pickup_)?city(_of_event)?|location|area|destination|where_to": (Kind.CHOICE, Role.AREA),
    r"cuisine": (Kind.CHOICE, Role.STYLE),
    r"category|type": (Kind.CHOICE, Role.CATEGORY),
}
_UNHELD = re.compile(r"return_date|dropoff_date|inbound_.*|playback_device|shared_ride|ride_type")
_PREAMBLE = re.compile(
    r"^(?:(?:boolean )?flag |boolean )?(?:(?:indicat\w+|showing|denoting) )?(?:if "
    r"|whether (?:or not )?)?(?:the )?"
)
_ARRIVAL = Field("arrival_time", Kind.TIME, "arrival time", Role.ARRIVES)
_JOURNEY_MINUTES = 150  # for buses, whose arrival the corpus does not give
_FLAGS = {"True": YES, "False": NO}


@dataclass(frozen=True, slots=True)
class Service:
    """Each mapping is from the corpus's name for a slot."""

    domain: Domain
    fields: Mapping[str, Field]
    details: Mapping[str, Field]
    dropped: Collection[str]  # slots that the operator's table is taken to lack
    bookings: Collection[str]  # the intents that book
    name: str

    def value(self, slot: str, canonical: str) -> Value:
        kind = self.fields[slot].kind
        return (
            _FLAGS[canonical] if kind is Kind.FLAG else float(canonical) if kind is Kind.NUMBER else canonical
        )

    def row(self, record: Record) -> Row | None:
        facts = {
            field.key: (self.value(slot, record[slot]),)
            for slot, field in self.fields.items()
            if slot in record
        }
        if self.domain.shape is Shape.TIMETABLE:
            keys = {field.role: field.key for field in self.domain.fields.values()}
            if keys[Role.DEPARTS] not in facts:
                return None
            leaves, day = (str(facts[keys[role]][0]) for role in (Role.DEPARTS, Role.DATE))
            facts.setdefault(keys[Role.ARRIVES], (clock(minutes(leaves) + _JOURNEY_MINUTES),))
            facts[keys[Role.DATE]] = (weekday(day),)
            name = "/".join(str(facts[keys[role]][0]) for _, role in list(_JOURNEY.values())[:4])
        elif not (name := record.get(self.name, "")):
            return None
        return Row(self.domain.key, f"{self.domain.key}/{name}", name, record, facts)

    def rows(self, records: Sequence[Record]) -> list[Row]:
        return list({row.key: row for record in records if (row := self.row(record))}.values())


def make_service(
    schema: ServiceSchema, wording: ServiceSchema, *, is_described: bool = True, dropped: Collection[str] = ()
) -> Service:
    """`wording` supplies the headings and their descriptions. It may be the schema itself."""
    outline = OUTLINES[schema.service_name]
    fields, details = {}, {}
    for slot, worded in zip(schema.slots, wording.slots, strict=True):
        if detail := _detail(slot.name, outline):
            details[slot.name] = detail
        elif slot.name not in dropped and not _UNHELD.fullmatch(slot.name):
            fields[slot.name] = _field(slot, worded, outline, is_described)
    listed = sorted(fields.values(), key=lambda field: field.kind is not Kind.NAME)
    if outline.shape is Shape.TIMETABLE and all(field.role is not Role.ARRIVES for field in listed):
        listed.append(_ARRIVAL)
    asked = {
        **(RIDE if outline.shape is Shape.SERVICE else {}),
        **{each.key: each for each in details.values()},
    }
    domain = Domain(
        outline.noun.replace(" ", "_"),
        outline.noun,
        outline.noun + ("es" if outline.noun.endswith("s") else "s"),
        outline.shape,
        outline.words,
        {field.key: field for field in listed},
        asked,
        outline.booked or "booking",
    )
    bookings = {intent.name for intent in schema.intents if intent.is_transactional}
    return Service(domain, fields, details, dropped, bookings, outline.name)


def _detail(slot: str, outline: Outline) -> Field | None:
    if outline.shape is Shape.SERVICE and slot == "destination":
        return RIDE[slot]
    if slot == "time" and outline is _RESTAURANT:  # An event's time is a fact about it.
        return TIME
    return next((detail for names, detail in _DETAILS.items() if re.fullmatch(names, slot)), None)


def _field(slot: Slot, worded: Slot, outline: Outline, is_described: bool) -> Field:
    known = {**(_JOURNEY if outline.shape is Shape.TIMETABLE else {}), **_USUAL}
    kind, role = next(
        (found for names, found in known.items() if re.fullmatch(names, slot.name)), (Kind.CHOICE, Role.OTHER)
    )
    if slot.name == outline.name:
        kind = Kind.NAME
    elif set(slot.possible_values) == _FLAGS.keys():
        kind, role = Kind.FLAG, Role.OTHER
    elif outline.shape is Shape.SERVICE:
        kind = Kind.TEXT
    label = re.sub(r"^(?:has|is|offers) ", "", worded.name.lower().replace("_", " "))
    words = (_PREAMBLE.sub("", worded.description.lower()).rstrip(".?"),) if is_described else ()
    field = Field(worded.name, kind, label, role, words)
    if role is Role.PRICE:
        return (
            replace(field, ranks=slot.possible_values) if kind is Kind.CHOICE else replace(field, unit="${}")
        )
    return field
