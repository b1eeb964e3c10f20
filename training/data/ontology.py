"""The domains and slots in which MultiWOZ is labelled, and the placeholders of its replies."""

from collections.abc import Mapping

State = dict[str, dict[str, str]]
"""Domain -> slot -> value. Values are spelt as in the database, and times as HH:MM."""

DONTCARE = "dontcare"

DOMAINS = ("restaurant", "hotel", "attraction", "train", "taxi", "hospital", "police")
VENUE_DOMAINS = ("restaurant", "hotel", "attraction")

SEARCH_SLOTS: Mapping[str, tuple[str, ...]] = {
    "restaurant": ("food", "pricerange", "area", "name"),
    "hotel": ("type", "pricerange", "area", "stars", "parking", "internet", "name"),
    "attraction": ("type", "area", "name"),
    "train": ("departure", "destination", "day", "leaveat", "arriveby"),
    "taxi": ("departure", "destination", "leaveat", "arriveby"),
    "hospital": ("department",),
    "police": (),
}

BOOKING_SLOTS: Mapping[str, tuple[str, ...]] = {
    "restaurant": ("people", "day", "time"),
    "hotel": ("people", "day", "stay"),
    "train": ("people",),
    "taxi": (),
}

_CONTACT = ("address", "phone", "postcode")

# What a user can ask about. A row may lack any of them, and then the agent says that it does not know.
ATTRIBUTES: Mapping[str, tuple[str, ...]] = {
    "restaurant": ("name", "food", "pricerange", "area", *_CONTACT, "openhours", "reference"),
    "hotel": ("name", "type", "pricerange", "area", "stars", "parking", "internet", *_CONTACT, "reference"),
    "attraction": ("name", "type", "pricerange", "area", "fee", "openhours", *_CONTACT),
    "train": ("trainid", "leaveat", "arriveby", "duration", "price", "reference"),
    "taxi": ("car", "phone", "reference"),
    "hospital": _CONTACT,
    "police": ("name", *_CONTACT),
}

# A reply holds `[slot]` wherever it states one of these. Units are part of the value: "51 minutes".
PLACEHOLDER_SLOTS = (
    *("name", "type", "food", "area", "pricerange", "stars", "fee", "openhours", "department", *_CONTACT),
    *("trainid", "departure", "destination", "leaveat", "arriveby", "duration", "price"),
    *("count", "day", "time", "people", "stay", "reference", "car"),
)
