"""An SGD user's acts as commands."""

import re
from datetime import date

from service.dialogue.acts import Move
from service.dialogue.commands import (
    Ask,
    Book,
    Browse,
    Browsing,
    Command,
    Constrain,
    Give,
    Refer,
    Signal,
    Unheld,
)
from service.schema import Anything, Between, Constraint, Kind, Role, Shape
from service.schema.constraints import exactly
from training.data.spelling import NUMBER_WORDS
from training.tracker.corpora import cues
from training.tracker.corpora.labels import Labels
from training.tracker.corpora.sgd_files import Action, Frame
from training.tracker.corpora.sgd_towns import CHECK_OUT, Service
from training.tracker.example import Span

# The corpus marks no span for a flag or a question. These find the words, and so say what may be dropped.
_PETS = r"(?:(?:allows?|accepts?|welcomes?) )?(?:pets?|dogs?|cats?|animals)\b(?:[ -](?:friendly|allowed))?"
PHRASES = {
    slot: re.compile(phrase)
    for slot, phrase in {
        "serves_alcohol": r"(?:serves? )?(?:alcohol\w*|liquor|booze|drinks|beer|wine|a bar)",
        "has_live_music": r"live \w+|music",
        "has_wifi": r"(?:free )?(?:wi[ -]?fi|internet)",
        "has_laundry_service": r"laundry(?: services?)?",
        "pets_welcome": _PETS,
        "pets_allowed": _PETS,
        "furnished": r"(?:fully )?furnished|furniture",
        "is_unisex": r"uni-?sex|men and women",
        "offers_cosmetic_services": r"cosmetic(?: (?:services?|\w+ry|work|procedures))?",
        "free_entry": r"free (?:entry|entrance|admission)|no (?:\w+ )?fee|\bfree\b",
        "good_for_kids": r"(?:good for )?(?:kids?|child\w*|family)\b(?:[ -]friendly)?",
        "refundable": r"refund\w*",
        "is_redeye": r"red[ -]?eye",
        "subtitles": r"subtitle\w*",
        "phone_number": r"phone|number|contact|\bcall",
        "average_rating": r"rat(?:ed|ing)|review",
        "price_per_night": r"price|cost|how much",
        "transfers": r"transfer",
        "genre": r"genre|(?:kind|type) of",
    }.items()
}
_WORD_OF = {number: word for word, number in NUMBER_WORDS.items()}
_ORDERS = re.compile(
    r"book|reserv|ticket|appointment|schedule|visit|\bbuy|purchase|\brent|table|\bcab\b|taxi|ride"
)
_AT_LEAST = re.compile(r"at least|minimum|or (?:more|higher|better|above|greater)")
_OTHER_BOUND = re.compile(r"\b(?:over|above|than|under|below|around|about|most|before|by)\b")
_OTHERS = re.compile(r"other|\belse|different|\bmore\b|alternat")
_THERE = re.compile(r"\bthere\b(?! (?:is|are))|to (?:the|that|this|my) \w+")
_CLAUSE = re.compile(r"(?:(?!,? and |, )[^.?!])+")


class UnusableTurnError(Exception):
    """The turn does something that has no command, or whose words cannot be found."""


def meaning_of(service: Service, slot: str, canonical: str) -> Command | None:
    """What giving this value comes to, if the domain holds the slot."""
    key = service.domain.key
    if slot in service.details:
        is_plain = canonical != "dontcare" and slot != CHECK_OUT
        return Give(key, service.details[slot].key, canonical) if is_plain else None
    if slot not in service.fields:
        return None
    field = service.fields[slot]
    wish: Constraint = Anything() if canonical == "dontcare" else exactly(service.value(slot, canonical))
    if field.kind is Kind.TIME and canonical != "dontcare":
        wish = Between(low=canonical) if field.role is Role.DEPARTS else Between(high=canonical)
    return Constrain(key, field.key, wish)


def label_frame(labels: Labels, service: Service, frame: Frame, known: set[str]) -> None:
    """`known` are the slots that the service's state held before this message."""
    text, key = cues.lowered(labels.text), service.domain.key
    for action in sorted(frame.of("INFORM", "SELECT"), key=lambda action: action.slot == CHECK_OUT):
        if action.slot:
            _inform(labels, service, frame, action)
    for action in frame.of("REQUEST"):
        _request(labels, service, action.slot, is_alone=len(frame.of("REQUEST")) == 1)
    for slot in frame.state.slot_values.keys() - known - {action.slot for action in frame.actions}:
        if not frame.of("SELECT", "AFFIRM", "NEGATE"):
            _carried(labels, service, slot)
    if frame.of("REQUEST_ALTS"):
        labels.doubt(Signal.NO)
        if (found := _OTHERS.search(text)) or not frame.of("INFORM"):
            labels.add(Browse(key, Browsing.MORE), at=found.start() if found else 0)
    intents = {action.canonical_values[0] for action in frame.of("INFORM_INTENT")}
    if intents & set(service.bookings) or frame.of("AFFIRM_INTENT"):
        order = _ORDERS.search(text) if intents else cues.BOOKS.search(text)
        if not service.domain.details:
            raise UnusableTurnError
        labels.add(Book(key), at=order.start()) if order else labels.doubt(Book)
    elif cues.BOOKS.search(text) and not frame.of("AFFIRM"):
        labels.doubt(Book)
    _signals(labels, frame)
    if intents:
        labels.seek(key)


def _signals(labels: Labels, frame: Frame) -> None:
    text = cues.lowered(labels.text)
    is_alone = len(frame.actions) == 1
    if frame.of("AFFIRM", "AFFIRM_INTENT") or any(not action.slot for action in frame.of("SELECT")):
        is_plain = cues.YES.search(text) or frame.of("AFFIRM")
        is_all = is_alone and "?" not in text and not labels.has(Book) and len(text.split()) < 8
        is_all &= all(act.move is not Move.INFORM for act in labels.context.said[-1:])
        labels.add(Signal.YES, at=0) if is_plain or is_all else labels.doubt(Signal.YES)
    if frame.of("NEGATE", "NEGATE_INTENT"):
        labels.add(Signal.NO, at=0) if cues.NO.search(text) else labels.doubt(Signal.NO)
    if frame.of("NEGATE_INTENT"):
        refusal = cues.NOT_NOW.search(text)
        labels.add(Signal.DECLINE, at=refusal.start()) if refusal else labels.doubt(Signal.DECLINE)
    is_closing = frame.of("THANK_YOU", "NEGATE", "SELECT") and not frame.of(
        "INFORM", "REQUEST", "INFORM_INTENT"
    )
    if frame.of("GOODBYE") or is_closing:
        bye = cues.BYE.search(text)
        labels.add(Signal.BYE, at=bye.start()) if bye else labels.doubt(Signal.BYE)
    if frame.of("THANK_YOU"):
        labels.doubt(Signal.THANK)


def _span(text: str, frame: Frame, action: Action) -> Span | None:
    for marked in frame.slots:
        if marked.slot == action.slot:
            return marked.start, marked.exclusive_end
    value = action.values[0].lower()
    if action.slot in PHRASES and value in ("true", "false"):
        found = list(PHRASES[action.slot].finditer(text))[:1]
    else:
        spelt = re.finditer(rf"(?<![:\d])\b(?:{re.escape(value)}|{_WORD_OF.get(value, '(?!)')})\b(?!:)", text)
        found = [
            each
            for each in spelt
            if not any(mark.start <= each.start() < mark.exclusive_end for mark in frame.slots)
        ]
    return found[0].span() if len(found) == 1 else None


def _inform(labels: Labels, service: Service, frame: Frame, action: Action) -> None:
    text, key, slot = cues.lowered(labels.text), service.domain.key, action.slot
    span, canonical = _span(text, frame, action), action.canonical_values[0]
    spans = [span] if span else []
    command = meaning_of(service, slot, canonical)
    if slot in service.dropped and span and canonical not in ("dontcare", "False"):
        labels.add(Unheld(key, labels.text[slice(*span)], is_question=False), span)
    elif slot == CHECK_OUT:
        labels.add(Give(key, service.details[slot].key, _nights(labels, key, canonical)), *spans)
    elif command is None and service.domain.shape is Shape.SERVICE:
        labels.doubt(Unheld)
    elif command is None:
        raise UnusableTurnError
    elif isinstance(command, Give) and service.details[slot].kind is Kind.PLACE:
        labels.add(Give(key, command.detail, action.values[0]), *spans)
    elif isinstance(command, Constrain) and canonical != "dontcare":
        labels.add(_as_worded(labels, service, action, command), *spans)
    else:
        labels.add(command, *spans)


def _as_worded(labels: Labels, service: Service, action: Action, command: Constrain) -> Constrain:
    text, field = cues.lowered(labels.text), service.fields[action.slot]
    value = service.value(action.slot, action.canonical_values[0])
    if field.kind is Kind.NUMBER and _AT_LEAST.search(text):
        return Constrain(command.domain, field.key, Between(value))
    is_bound = field.kind in (Kind.NUMBER, Kind.TIME) and _OTHER_BOUND.search(text)
    # "False" is as often "I don't need it" as "it must not be".
    if is_bound or action.values[0] == "False" or field.kind is Kind.TEXT:
        labels.doubt((command.domain, field.key))
    if value in ("Music", "Sports") and str(value).lower()[:5] not in text:  # It follows from the genre.
        labels.doubt((command.domain, field.key))
    is_listed = field.kind in (Kind.NAME, Kind.CHOICE, Kind.PLACE)
    if is_listed and value not in labels.town.values(command.domain, field.key):
        if action.values[0].lower() not in text:
            raise UnusableTurnError
        return Constrain(command.domain, field.key, exactly(action.values[0]))
    return command


def _nights(labels: Labels, domain: str, check_out: str) -> str:
    given = [each.value for each in labels.commands if isinstance(each, Give) and each.detail == "date"]
    check_in = given[0] if given else labels.context.details.get(domain, {}).get("date")
    if not check_in or check_in >= check_out:
        raise UnusableTurnError
    return str((date.fromisoformat(check_out) - date.fromisoformat(check_in)).days)


def _request(labels: Labels, service: Service, slot: str, is_alone: bool) -> None:
    text, key = cues.lowered(labels.text), service.domain.key
    found = PHRASES[slot].search(text) if slot in PHRASES else None
    if slot in service.fields:
        labels.add(Ask(key, service.fields[slot].key), at=found.start() if found else None)
    elif slot in service.dropped and found:
        start, end = cues.sentence_around(text, found.start())
        if not is_alone:
            start, end = next(each.span() for each in _CLAUSE.finditer(text) if each.end() > found.start())
            start += len(text[start:end]) - len(re.sub(r"^\W*(?:and )?", "", text[start:end]))
        labels.add(Unheld(key, labels.text[start:end], is_question=True), (start, end))
    else:
        raise UnusableTurnError


def _carried(labels: Labels, service: Service, slot: str) -> None:
    """The state took a value from another service, whether or not the message pointed to it."""
    key, field = service.domain.key, service.details.get(slot) or service.fields.get(slot)
    there = _THERE.search(cues.lowered(labels.text))
    if field and service.domain.shape is Shape.SERVICE and field.role is Role.DESTINATION and there:
        named = [each for each in labels.context.focus if labels.town.schema[each].noun in there[0]]
        labels.add(Refer(key, field.key, next(iter(named), None)), at=there.start())
    elif field and re.search(r"there|same|that|then|near|those|this", labels.text):
        labels.doubt((key, field.key))
