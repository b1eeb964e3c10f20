"""The words by which the corpus's wizards show what a sentence does. They match delexicalised tokens."""

import re
from collections.abc import Collection

from service.dialogue.acts import Move

NEGATIVE = re.compile(r"n't|\b(?:no|not|none|nothing|cannot|unable|unavailable|unsuccessful|fully)\b")
REFUSAL = re.compile(r"book|reserv|availab|unsuccess|table|room|accommodate|vacanc|opening|able to")
NO_PROBLEM = re.compile(r"\b(?:no|not a) problem|no worries")
BOOKED = re.compile(
    r"success|\b(?:booked|reserved|confirmed)\b|all set|(?:made|completed?) (?:your|the|a|that)|complete"
)
NO_MATCH = re.compile(
    r"\b(?:are|is|there's|have|has|found|find|see|showing|show|be) (?:\w+ )?(?:no|none|nothing)\b"
    r"|(?:n't|\bnot|unable|cannot)(?: \w+){0,3} (?:any|anything|find|finding|have|see|seeing|locate|match)"
    r"|\bno (?:\S+ ){0,3}(?:match|result|restaurant|hotel|train)|^(?:\w+ , )?(?:nothing|none)\b"
)
UNKNOWN = re.compile(
    r"(?:n't|\bnot|\bno)(?: \w+){0,4} (?:information|info|listed|know|sure|provided)\b|unknown"
    r"|(?:n't|\bnot) (?:have|see) (?:the|their|an?) (?:entrance|admission|price|phone|fee|hours)"
)
AMENITY_OF_IT = re.compile(r"\b(?:it|they) (?:does|do|has|have)\w*'?t?\b.*(?:parking|internet|wifi)")
MANY = re.compile(
    r"\b(?:are|have|found|has) (?:\w+ )?(?:many|several|lots|a lot|plenty|a few|a number|a couple|numerous"
    r"|multiple|quite a)"
)
ALL_OF_THEM = re.compile(r"\b(?:all|both|each)\b(?! you)")

ANYTHING_ELSE = re.compile(
    r"any ?thing (?:else|more|further)(?! (?:you're|you are) looking)|(?:what|how) else"
    r"|any other info|(?:be|that) all\b"
    r"|(?:further|more|other|additional) (?:assist|help|question|thing|need)|assist(?:ance)? (?:you )?further"
    r"|(?:help|assist)\b.*something else|something else (?:i|that i) (?:can|could|may)"
)
HOW_CAN_I_HELP = re.compile(r"(?:how|what) (?:can|may) i (?:help|assist|do)")
OFFERS_BOOKING = re.compile(
    r"^(?!(?:\w+ , )?(?:and |for |on )?(?:how|what|when|which|where)\b).*"
    r"(?:\bbook|\breserv|tickets?\b|\bseats?\b|a table|a room)"
)
SOMETHING_ELSE = re.compile(r"different|another|other|else|instead|change|\btry\b")
WHICH = re.compile(r"which|either|any of|one of|prefer")
SUITS = re.compile(
    r"\b(?:work|suit|sound|ok|okay|alright|acceptable|interest|try|do \?|good|meet)|like (?:that|this|it)"
    r"|(?:how|what) about"
)
PREFERENCE = re.compile(r"prefer|narrow|specific|particular|in mind|criteria|looking for")

COURTESIES = {
    Move.WELCOME: re.compile(
        r"(?:you're|you are|your) (?:\w+ )?welcome|pleasure|(?<!be )(?:glad|happy) (?:to|i|we|that)|any ?time"
    ),
    Move.FAREWELL: re.compile(
        r"bye\b|enjoy|have an? (?:\w+ ){1,4}(?:day|trip|stay|time|night|evening|visit)|take care"
        r"|thanks?(?: you)?(?: \w+)? for (?:using|calling|contacting|choosing)|safe (?:trip|travel)"
    ),
    Move.GREET: re.compile(r"^(?:hello|hi|good (?:morning|afternoon|evening))\b"),
    Move.ACKNOWLEDGE: re.compile(
        r"^(?:ok|okay|sure(?: thing)?|certainly|great|alright|all right|absolutely|of course|no problem"
        r"|excellent|wonderful|perfect)(?: [.!])?$"
    ),
}

_FIELDS = {
    "food": r"\bfood\b|cuisine",
    "area": r"\barea|(?:part|side|section) of|location(?! are)",
    "pricerange": r"price|budget",
    "type": r"(?:type|kind|sort)s? of (?:attr|hotel|place|acc|lodg|thing|enter|activ)|\[type\]|type\b(?! of)",
    "stars": r"\bstars?\b|rating",
    "parking": r"parking",
    "internet": r"internet|wi ?-? ?fi",
    "department": r"department",
    "fee": r"\bfee|admission|entrance",
    "openhours": r"\bhours",
    "phone": r"phone",
    "departure": r"where\b[^,]*?(?:\bfrom|depart|leav)|from where|depart\w* (?:site|loc|stat|city|point|from)"
    r"|pick\w* ?(?:you )?up (?:from|loc)|where\b[^,]*?pick",
    "destination": r"destination|where (?:(?!from|leav|depart|pick)\S+ ){0,6}(?:go|going|head|travel|arriv)"
    r"(?!\w* from)|(?:going|heading|travel+ing) to \?|dropped",
    "day": r"(?<!of )(?<!\[)\b(?:day|date)\b",
    "leaveat": (
        r"(?:time|when)\b(?:(?!arriv)[^,])*?(?:leav|depart|pick|travel)"
        r"|(?:depart|leav)\w* (?:\w+ \w+ )?time"
    ),
    "arriveby": r"(?:time|when)\b[^,]*?arriv|arriv\w+ (?:\w+ \w+ )?time",
}
_DETAILS = {
    **{key: _FIELDS[key] for key in ("departure", "destination", "leaveat", "arriveby")},
    "people": r"how many(?! (?:nights|days))|number of (?:people|guests|tickets)|(?:size of|in) your party",
    "stay": r"how (?:many (?:nights|days)|long)|(?:number of|many) (?:nights|days)|shorte|length of",
    "date": r"(?<!of )(?<!\[)\b(?:day|date)\b|\bwhen\b",
    "time": r"(?<!this )(?<!\[)\btime\b",
}
_FIELD_CUES = {key: re.compile(cue) for key, cue in _FIELDS.items()}
_DETAIL_CUES = {key: re.compile(cue) for key, cue in _DETAILS.items()}
_OPENS_QUESTION = re.compile(
    r"(?:^|(?<=, )|(?<=- )|(?<=; ))(?:(?:and|so|but|okay|ok) )?(?:(?:for|on|at|in|from|to) )?"
    r"(?:(?:would|do|does|did|can|could|may|shall|should|will|is|are) (?:you|i|there|that|this|it"
    r"|we|any|either)"
    r"|what|which (?!is|has|are|serves|offers|leaves|arrives|will|departs)|where|when|how)\b"
)
_REQUESTS = re.compile(
    r"(?:please|just) (?:tell|specify|provide|give me)"
    r"|i(?:'ll| will)? (?:just |also )?need (?:to know|a|the|your)\b"
)


def split_question(text: str) -> tuple[str, str]:
    """The part of a sentence that states, and the part that asks. Either may be empty."""
    if opening := _OPENS_QUESTION.search(text) or _REQUESTS.search(text):
        return text[: opening.start()], text[opening.start() :]
    return ("", text) if text.endswith("?") else (text, "")


def fields_in(text: str, keys: Collection[str]) -> tuple[str, ...]:
    return tuple(key for key, cue in _FIELD_CUES.items() if key in keys and cue.search(text))


def details_in(text: str, keys: Collection[str]) -> tuple[str, ...]:
    return tuple(key for key, cue in _DETAIL_CUES.items() if key in keys and cue.search(text))


def amenities_in(text: str, keys: Collection[str]) -> tuple[str, ...]:
    """These have no placeholder."""
    return fields_in(text, [key for key in ("parking", "internet") if key in keys])
