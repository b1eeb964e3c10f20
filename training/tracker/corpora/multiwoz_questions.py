"""What a MultiWOZ message asks. The training split does not say, so words and the user's goal must."""

import re
from collections.abc import Collection, Sequence

from service.dialogue.commands import Ask, Unheld
from service.schema import Kind
from service.schema.constraints import exactly
from training.data.dialogue import Turn
from training.data.ontology import ATTRIBUTES
from training.tracker.corpora import cues
from training.tracker.corpora.cues import CLAUSE
from training.tracker.corpora.labels import Labels
from training.tracker.corpora.multiwoz_slots import Slot
from training.tracker.corpora.multiwoz_words import Said
from training.tracker.example import Span

_OF_IT = (
    r"(?:^|[.?!,] *|and |but )(?:is|are|does|do|will) "
    rf"(?:it|that|this|they|the \w+(?= (?:have|offer|include)))\b{CLAUSE}"
)
_PRICE = r"(?<!moderate )(?<!cheap )(?<!expensive )(?<!about )\bprices?\b(?! ?range)"
_WHEN = r"(?:what time|when)\b(?! (?:i|you|we)\b)[^.?!,]*"
_WIFI = r"(?:internet|wi ?-? ?fi)"
_WHETHER = rf"(?:(?:if|whether) (?:it|they) {CLAUSE}|is (?:there |the )?(?:free )?)"


def _compiled(patterns: dict[str, str]) -> dict[str, re.Pattern[str]]:
    return {slot: re.compile(pattern) for slot, pattern in patterns.items()}


# Words that ask for an attribute wherever they stand.
_REQUESTS = _compiled(
    {
        "phone": r"phone|contact (?:num|info|detail|#)|(?:their|its) number(?! of)",
        "postcode": r"post(?:al)? ?code|zip",
        "address": r"\bad+res|where(?: exactly)?(?: is|'s| are| it is| it's| they are)\b",
        "fee": rf"entr[ae]nce|admission|entry|\bfees?\b|how much|\bcosts?\b|{_PRICE}|charge|is it free",
        "price": rf"{_PRICE}|\bcosts?\b|how much(?! time)|\bfare|\bfee\b",
        "duration": r"(?:travel\w*|journey|trip|ride|total) time|duration|how long|length of|time of travel",
        "trainid": r"train(?:'s)? ?(?:id|number)|\bid\b",
        "car": r"(?:car|vehicle)(?:'s)? type|(?:type|kind|make|model) of (?:the )?(?:car|vehicle)|what car",
        "openhours": rf"\bhours\b|(?:when|time) {CLAUSE}\b(?:open|close)\b",
        "leaveat": rf"{_WHEN}\b(?:leave|depart)",
        "arriveby": rf"{_WHEN}\b(?:arriv|get (?:in|there|to))",
        "area": r"(?:what|which) (?:area|part of|side of)",
        "pricerange": r"what(?:'s| is)? (?:the |their |its )?price range|how expensive",
        "type": r"what (?:type|kind|sort) of (?:attraction|hotel|place) (?:is|it)",
        "parking": rf"{_WHETHER}parking",
        "internet": rf"{_WHETHER}{_WIFI}",
        "food": r"what (?:type|kind|sort) of (?:food|cuisine)|what (?:food|cuisine)",
        "stars": r"how many stars|what(?:'s| is)? (?:the |their |its )?(?:star|rating)",
        "name": r"what(?:'s| is) (?:it called|the name|its name)",
    }
)
# Words that ask for it only if the goal says that the user is after it.
_MENTIONS = _compiled(
    {
        "leaveat": r"(?:depart\w*|leav\w+) (?:and \w+ )?time|time of departure",
        "arriveby": r"arriv\w+ (?:and \w+ )?time|time of arrival",
        "area": r"(?<!same )(?<!any )(?<!in the )\barea\b",
        "pricerange": r"price|how much",
        "type": r"\btype\b",
        "food": r"(?:food|cuisine) type|(?:type|kind) of (?:food|cuisine)",
        "stars": r"\bstars?\b|rating",
        "parking": r"parking",
        "internet": _WIFI,
        "phone": r"the number(?! of)",
        "name": r"\bname\b",
    }
)
# Questions about the venue in focus, which the corpus records as constraints.
_CHECKS = _compiled(
    {
        "parking": rf"{_OF_IT}parking",
        "internet": rf"{_OF_IT}{_WIFI}",
        "area": rf"{_OF_IT}\bin the (?:\w+ )?(?:north|south|east|west|cent)",
        "pricerange": rf"{_OF_IT}(?:cheap|moderate|expensive)",
        "stars": rf"{_OF_IT}\bstars?\b",
        "type": r"\bis (?:it|that|this) an? (?:guest ?house|hotel|museum|college)",
    }
)
_MAY_ASK = re.compile(r"\?|know|tell|give|\bget\b|what|info|need the")
_ABOUT_IT = re.compile(
    r"(?:tell me|more info\w*|more details?|know) (?:\w+ ){0,3}(?:about|on) (?:it|that|them|this)\b"
)


def label_questions(
    labels: Labels, domain: str, part: Span, said: Sequence[Said], turn: Turn, wanted: Collection[str]
) -> set[Slot]:
    """For the part of the message that is about a domain. Returns the slots that it only asks about."""
    text, fields = cues.lowered(labels.text)[: part[1]], labels.town.schema[domain].fields
    answered = {act.slot for act in turn.system_acts if act.intent != "request"}
    requested = {act.slot for act in turn.user_acts if (act.domain, act.intent) == (domain, "request")}
    asked = set()
    for slot in (slot for slot in ATTRIBUTES[domain] if slot != "reference"):
        check, request, mention = (
            table[slot].search(text, part[0]) if slot in table else None
            for table in (_CHECKS, _REQUESTS, _MENTIONS)
        )
        values = [each for each in said if each.kind == slot or (slot, each.kind) == ("stars", "number")]
        if check and domain in labels.context.focus and slot in fields:
            asked.add((domain, slot))
            if len(values) == 1 and fields[slot].kind is Kind.CHOICE:
                labels.add(Ask(domain, slot, exactly(values[0].values[0])), values[0].span)
            else:
                labels.add(Ask(domain, slot), at=check.end())
        elif slot in _MENTIONS and cues.INDIFFERENT.search(text) and slot not in wanted:
            continue
        elif found := request or (mention if slot in wanted and not values else None):
            if slot in fields:
                labels.add(Ask(domain, slot), at=found.start())
                asked |= set() if values or slot in ("leaveat", "arriveby", "name") else {(domain, slot)}
            else:
                start, end = cues.sentence_around(text, found.start())
                labels.add(Unheld(domain, labels.text[start:end], is_question=True), (start, end))
        elif slot in requested and slot in fields and not values:
            labels.add(Ask(domain, slot))
        elif not values and _MAY_ASK.search(text) and (mention or (slot in wanted and slot in answered)):
            labels.doubt(Ask)
    if (found := _ABOUT_IT.search(text, part[0])) and not labels.has(Ask):
        labels.add(Ask(domain), at=found.start())
    return asked
