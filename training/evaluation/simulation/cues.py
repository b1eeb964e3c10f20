"""The English by which the simulator knows what a person's message is about."""

import re

AMENITIES = ("parking", "internet")


def words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w\[{{])(?:{pattern})(?![\w\]}}])", re.I)


DOMAINS = {
    "taxi": words(r"taxis?|cab|car|driver"),
    "train": words(r"trains?(?! station)|tickets?|seats?"),
    "restaurant": words(r"rest[au]+r\w+|table|food|cuisine|eat|dine|dining|dinner|lunch|serv(?:es?|ing)"),
    "hotel": words(r"hotels?|guest ?houses?|rooms?|nights?(?! ?club)|stay|staying|lodging|accomm?odations?"),
    "attraction": words(r"attractions?|places? to (?:go|visit)|things? to do|entrance|admission"),
    "hospital": words(r"hospital|department"),
    "police": words(r"police"),
}

# How people name a slot.
SLOTS = {
    "phone": words(r"(?:tele)?phone|contact (?:number|info\w*)|their number"),
    "address": words(r"add?ress?"),
    "postcode": words(r"post(?:al)? ?code|zip(?: ?code)?"),
    "fee": words(r"fees?|admission|entrance|charge|get in"),
    "openhours": words(r"hours|open"),
    "price": words(r"price|costs?|how much|fare"),
    "duration": words(r"travel time|how long|duration|length"),
    "trainid": words(r"id|train number"),
    "leaveat": words(r"departure time|time of departure|(?:what time|when) (?:\S+ ){0,4}(?:leave|depart)s?"),
    "arriveby": words(r"arrival time|time of arrival|(?:what time|when) (?:\S+ ){0,4}arrives?"),
    "reference": words(r"ref\w*nce|confirmation|booking number"),
    "car": words(r"car type|(?:type|kind|make) of (?:the )?(?:car|vehicle)"),
    "area": words(r"area|(?:part|side) of (?:town|the city)|location"),
    "pricerange": words(r"price(?: ?range)?|cost|budget"),
    "food": words(r"food|cuisine"),
    "type": words(
        r"(?<!food )(?<!car )(?:type|kind)(?! of (?:food|cuisine|car))|hotel or (?:a )?guest ?house"
    ),
    "stars": words(r"stars?|rating"),
    "parking": words(r"parking"),
    "internet": words(r"internet|wi-?fi"),
}

NEGATION = words(r"no|not|\w+n't|dont|cannot|without|unable|neither|nor|none|nothing|lacks")
