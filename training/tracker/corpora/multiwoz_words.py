"""The words of a MultiWOZ message that could be values, and those around them that say what they do."""

import re
from typing import NamedTuple

from service.text import tokenize
from training.data.lexicon import Lexicon
from training.data.spelling import NUMBER_WORDS, TIME_SLOTS
from training.tracker.example import Span

_CLOCK = re.compile(
    r"\b(\d\d?)(?:[:.;] ?(\d\d)(?: ?([ap])\.?m\b)?| ?([ap])\.?m\b|(?= o'?clock))"
    r"|\b([012]\d)([0-5]\d)\b|\b(noon)\b"
)
_NUMBER = re.compile(rf"(?<![\d:])\b(?:\d\d?|{'|'.join(NUMBER_WORDS)})\b(?![:.]\d| ?[ap]\.?m\b)")
UNITS = {
    "people": re.compile(r"[ -]*(?:\w+ )?(?:people|person|ticket|seat|guests|adult|of us|passenger)"),
    "stay": re.compile(r"[ -]*(?:night|day)"),
    "stars": re.compile(r"[ -]*star"),
}
LEADS = {
    "people": re.compile(r"(?:(?:table|reservation|book\w*|it|that) for|(?:party|group) of|will be) $"),
    "stay": re.compile(r"(?!)"),
    "stars": re.compile(r"(?:stars?|rating|rated)(?: of| is| at| should be)?(?: a)? $"),
}
ALONE = re.compile(r"\b(?:(?:just|only|for) (?:me|myself)|alone|an? (?:single )?(?:ticket|seat))\b")
AMENITIES = {"parking": re.compile(r"parking"), "internet": re.compile(r"internet|wi ?-? ?fi")}
NO_NEED = re.compile(r"(?:n'?t|\bnot|\bno) (?:\w+ )?(?:need|have to|care|matter|requir|necessary|important)")
ANY_NEGATION = re.compile(r"n't|\bnot?\b(?!,)|dont|without|matter|whether|\bif\b")
SHRUG = re.compile(
    r"^(?:(?:no|oh|well|not really)[,.]? )?(?:(?:it|that) (?:really )?does(?:n'?t| not) (?:really )?matter"
    r"|i (?:really )?do(?:n'?t| not) (?:really )?(?:care|mind|have a preference)|(?:i have )?no preference"
    r"|does(?:n'?t| not) matter|i'm not picky)(?: to me)?(?:[,.!]|$| as long| but)"
)
TOWARDS = re.compile(r"\b(?:to|from|into|leav\w+|depart\w*|of|arriv\w+ (?:in|at)) $")
REFERS_BACK = re.compile(
    r"same|\bthat (?:day|area)|group|party|\bus\b|as well|\btoo\b|everyone|in time|reservation|book\w+ time"
)
BETWEEN = re.compile(r"between|commute|\bboth\b|two (?:places|locations)|one to the other")
TRUE_HOTEL = re.compile(
    r"\bbe an? (?:actual )?hotel|type (?:of|is|should be) (?:a )?hotel(?! is| it)|hotel instead"
    r"|prefer a hotel|\b(?:not|than|instead of) an? guest|^(?:a )?hotel\b"
)
OTHER_BOUND = {"leaveat": re.compile(r"\b(?:by|before|than) $"), "arriveby": re.compile(r"\bafter $")}
AT_LEAST = re.compile(r"at least (?:a )?\w+[ -]star|stars?(?: rating)? or (?:more|higher|better|above)")
OR = re.compile(r",? or (?:(?:in|the|an?|maybe) )*")
PARAPHRASES = {
    "centre": re.compile(r"(?:middle|heart) of (?:the )?(?:town|city)|\bcentral(?:ly)?\b"),
    "cheap": re.compile(
        r"low[ -](?:priced?|cost)|on a (?:tight )?budget|break the bank|an arm and a leg|affordable"
    ),
    "moderate": re.compile(r"(?:mid|medium|average|reasonabl[ey])[ -](?:priced?|range)"),
    "expensive": re.compile(r"pricey|upscale|high[ -](?:end|priced)|splurge|fancy|fine dining"),
}
NOUNS = {
    "restaurant": re.compile(r"restaurant|dinner|lunch|\btable"),
    "hotel": re.compile(r"hotel|guest ?house|lodging"),
    "attraction": re.compile(
        r"attraction|museum|college|\bpark\b|club|theat|church|pool|cinema|gallery|boat"
    ),
    "train": re.compile(r"\btrain"),
}
# Words that may give a slot a value with no mention of one.
_TIME_HINT = (
    r"morning|afternoon|evening|night\b|o'clock|in time|any ?time|time (?:does|is)"
    r"|(?:at|by|after) \w+ ?(?:$|[.,])"
)
HINTS = {
    slot: re.compile(hint)
    for slot, hint in {
        "area": (
            r"same (?:area|part|side)|near|close|central|(?:area|location) (?:does|is)"
            r"|any (?:area|part)|anywhere"
        ),
        "pricerange": (
            r"same price|any price|price(?: range)? (?:does|is)|money|budget|pricey|afford|upscale"
            r"|fancy|high.end"
        ),
        "food": r"any (?:\w+ of )?(?:food|cuisine)|serv\w+ \w+ food",
        "day": r"same day|that day|today|tomorrow|tonight|weekend",
        "people": (
            r"same (?:group|number|people|party|amount)|myself|just me|wife|husband|friend|\bus\b"
            r"|a (?:ticket|seat)"
        ),
        "stay": r"a (?:week|night)|weekend",
        "fee": r"free",
        **dict.fromkeys(TIME_SLOTS, _TIME_HINT),
        **dict.fromkeys(
            ("departure", "destination"), r"between|(?:from|to|leave|at) (?:the|my|there)\b|london"
        ),
    }.items()
}


class Said(NamedTuple):
    """Words that could be a value."""

    kind: str
    values: tuple[str, ...]
    span: Span


def find_values(text: str, lexicon: Lexicon) -> list[Said]:
    """`text` is in lower case."""
    tokens, starts, position = tokenize(text), [], 0
    for token in tokens:
        starts.append(position := max(text.find(token, position), position))
        position += len(token)
    found, index = [], 0
    while index < len(tokens):
        end, phrase = lexicon.longest(tokens, index) or (index + 1, None)
        if phrase and phrase.slot:
            kind = "ordinary" if phrase.ordinary else phrase.slot
            found.append(Said(kind, (phrase.value,), (starts[index], starts[end - 1] + len(tokens[end - 1]))))
        index = end
    for match in _CLOCK.finditer(text):
        hour, minute = int(match[1] or match[5] or 12), match[2] or match[6] or "00"
        half = match[3] or match[4]
        hours = (
            [hour % 12 + 12 * (half == "p")] if half and hour <= 12 else [hour, hour + 12][: 1 + (hour < 12)]
        )
        found.append(Said("time", tuple(f"{each:02}:{minute}" for each in hours), match.span()))
    for match in _NUMBER.finditer(text):
        if not any(each.span[0] <= match.start() < each.span[1] for each in found):
            found.append(Said("number", (NUMBER_WORDS.get(match[0], match[0]),), match.span()))
    return sorted(found, key=lambda each: each.span)
