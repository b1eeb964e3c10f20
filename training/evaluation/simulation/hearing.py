"""Reads a reply as a user would: from its text alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

from training.data.delexicalise import Delexicalised, Delexicaliser, Mention
from training.data.ontology import ATTRIBUTES, VENUE_DOMAINS, State
from training.data.tables import Database
from training.evaluation.simulation import cues
from training.evaluation.simulation.cues import AMENITIES, words


class Kind(Enum):
    STATEMENT = auto()
    QUESTION = auto()
    NO_MATCH = auto()
    NO_OTHER = auto()
    DONT_KNOW = auto()
    BOOKED = auto()
    ALREADY_BOOKED = auto()
    CANCELLED = auto()
    NOT_BOOKED = auto()


_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
_TAKEN_OUT = "\N{OBJECT REPLACEMENT CHARACTER}"
_NOT = r"(?:no|not|\w+n't|cannot|unable to|nothing)"
_KINDS = (
    (Kind.QUESTION, re.compile(r"\?$|^(?:please (?:tell|let|give)|i (?:just )?(?:will )?need to know)")),
    (
        Kind.NOT_BOOKED,
        words(rf"{_NOT} (?:\S+ ){{0,3}}(?:book|reserv)\w*|unsuccessful|can only (?:book|reserve)"),
    ),
    (Kind.CANCELLED, words(r"cancell?ed")),
    (Kind.ALREADY_BOOKED, words(r"already (?:have|booked|reserved)")),
    (
        Kind.BOOKED,
        words(
            r"booked|reserved|successful\w*|confirmed|all set|able to (?:book|reserve)|changed|updated"
            r"|(?:booking|reservation) (?:is |was |has been )?(?:made|complete\w*|set)|(?:have|i've) made"
        ),
    ),
    (Kind.NO_OTHER, words(rf"{_NOT} (?:\S+ ){{0,2}}(?:other|another|else)")),
)
_IGNORANCE = words(
    r"(?:i|we) (?:don't|do not) (?:know|have (?:the|an?|their|its|that|any information|information))"
    r"|no information|(?:not|isn't|aren't) (?:listed|known)"
)
_NO_MATCH = words(
    rf"there(?:'s| is| are| were)(?: {_NOT}| none)|there (?:isn't|aren't)"
    rf"|{_NOT} (?:\S+ ){{0,2}}(?:find|match\w*)"
    r"|(?:i|we) (?:have|found|see) (?:no|nothing)|(?:i|we) (?:don't|do not) (?:have|see)"
)
_PLURAL = words(
    r"there are|all|both|several|many|restaurants|hotels|attractions|trains|places|options|matches"
    r"|\[type\] -s|\[count\]"
)
_IS_HOTEL = re.compile(r"(?:\bis|it's|\[name\] ,) an? (?:(?!guest|\[type\])\S+ ){0,7}hotel\b")
_JOURNEY = re.compile(r"\b(?:from|to|leav\w+|up at|arriv\w+ at) (?:the )?\[name\]")
_PROPER_NOUN = re.compile(r"(?<= )(?!The\b|Cambridge\b)[A-Z][a-z]+")
_CODE = re.compile(r"\b(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8}\b")
_NO_WORD = re.compile(r"[\[<]|\S*\d\S*")
_CLAUSE = re.compile(r"\b(?:but|and it|however)\b|\band (?=has|does|offers)")

_LEAVE, _ARRIVE = r"leav\w+|depart\w*|pick\w* (?:you )?up", r"arriv\w+"
_WHEN = r"(?:time|when)"
_QUESTIONS = {
    **{slot: cues.SLOTS[slot] for slot in ("area", "pricerange", "food", "type", "stars", *AMENITIES)},
    "people": words(r"how many (?:people|tickets|seats|guests|\S+ (?:\S+ )?(?:in )?your party)|of people"),
    "stay": words(r"nights|days|how long"),
    "day": words(r"day|date"),
    "time": words(r"time"),
    "leaveat": words(rf"{_WHEN} (?:\S+ ){{0,8}}(?:{_LEAVE})(?! from)|departure (?:or arrival )?time"),
    "arriveby": words(rf"{_WHEN} (?:\S+ ){{0,8}}{_ARRIVE}|arrival (?:or departure )?time"),
    "departure": words(rf"from(?! \[)|where (?:\S+ ){{1,6}}(?:{_LEAVE})|departure(?! (?:or arrival )?time)"),
    "destination": words(r"destination|where (?:\S+ ){1,8}(?:go|going|head\w*|to (?:\?|and|on))|to \?"),
    "name": words(r"name|which (?:restaurant|hotel|attraction)"),
    "department": words(r"department"),
}
_ECHO = re.compile(
    r"(?:\[\w+\](?: -\w+)?|that|this) (?:area|part of town|price range|food|stars?|nights|day|time)"
)


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str  # tokens, with a placeholder for each value
    domain: str
    kind: Kind
    claims: tuple[Mention, ...]
    is_plural: bool  # it describes all the matches rather than one
    strays: tuple[str, ...]  # names, numbers and leaked placeholders that are no known value

    @property
    def reports_booking(self) -> bool:
        return self.kind in (Kind.BOOKED, Kind.ALREADY_BOOKED, Kind.CANCELLED)

    @property
    def questions(self) -> set[str]:
        """The slots that it asks the user for."""
        if self.kind is not Kind.QUESTION:
            return set()
        text = _ECHO.sub("", self.text)
        return {slot for slot, cue in _QUESTIONS.items() if cue.search(text)}

    @property
    def unknown(self) -> set[str]:
        """The attributes that it says the agent does not know."""
        return _attributes(self.text, self.domain) if self.kind is Kind.DONT_KNOW else set()


class Listener:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._delexicaliser = Delexicaliser(database)
        # These hold times and full stops that mean nothing by themselves, so they are taken out whole.
        self._free_texts = {
            value.rstrip("."): Mention(slot, value, ())
            for domain in VENUE_DOMAINS
            for slot in ("openhours", "address")
            for value in database.values(domain, slot)
            if slot == "openhours" or "." in value
        }
        longest_first = sorted(self._free_texts, key=len, reverse=True)
        self._free_text = words("|".join(map(re.escape, longest_first)) or "(?!)")

    def hear(self, text: str, state: State, domain: str) -> list[Sentence]:
        """`domain` is that of the reply's last sentence, unless that names its own."""
        whole = (self._free_texts[found.lower()] for found in self._free_text.findall(text))
        sentences: list[Sentence] = []
        for raw in _SENTENCE_END.split(self._free_text.sub(_TAKEN_OUT, text).strip()):
            previous = sentences[-1].domain if sentences and not raw.endswith("?") else domain
            own = self._domain_of(self._delexicaliser.reply(raw, {}, None), previous)
            reply = self._delexicaliser.reply(raw, state, own, _CODE.findall(raw.lower()))
            line = " ".join(reply.tokens)
            kind = _kind(line, own)
            claims = [*reply.mentions, *islice(whole, raw.count(_TAKEN_OUT))]
            if kind in (Kind.STATEMENT, Kind.BOOKED):
                claims += _claims_in_words(line)
            continues = line.startswith("they ") and any(earlier.is_plural for earlier in sentences[-1:])
            is_plural = continues or bool(_PLURAL.search(line))
            sentences.append(Sentence(line, own, kind, tuple(claims), is_plural, _strays(raw, reply)))
        return sentences

    def _domain_of(self, reply: Delexicalised, default: str) -> str:
        line = " ".join(reply.tokens)
        named = [domain for domain, cue in cues.DOMAINS.items() if cue.search(line)]
        if "[trainid]" in line:
            return "train"
        if "[car]" in line or (named[:1] == ["taxi"] and len(named) < 4):
            return "taxi"
        if default == "taxi" and _JOURNEY.search(line):
            return "taxi"
        for mention in reply.mentions:
            for domain in (*VENUE_DOMAINS, "police") if mention.slot == "name" else ():
                if self._database.find(domain, {"name": mention.value}):
                    return domain
        return named[0] if len(named) == 1 and "?" not in line and "enjoy" not in line else default


def _kind(line: str, domain: str) -> Kind:
    for kind, cue in _KINDS:
        if cue.search(line):
            return kind
    if _IGNORANCE.search(line) and (_attributes(line, domain) or re.search("information|know|answer", line)):
        return Kind.DONT_KNOW
    return Kind.NO_MATCH if _NO_MATCH.search(line) else Kind.STATEMENT


def _strays(raw: str, reply: Delexicalised) -> tuple[str, ...]:
    capitalised = {word.lower() for word in _PROPER_NOUN.findall(raw)}
    capitalised -= {word for mention in reply.mentions for word in mention.surface}
    return tuple(token for token in reply.tokens if token in capitalised or _NO_WORD.fullmatch(token))


def _attributes(line: str, domain: str) -> set[str]:
    line = _ECHO.sub("", line)
    return {slot for slot in ATTRIBUTES[domain] if slot in cues.SLOTS and cues.SLOTS[slot].search(line)}


def _claims_in_words(line: str) -> Iterator[Mention]:
    if _IS_HOTEL.search(line):
        yield Mention("type", "hotel", ("hotel",))
    for clause in _CLAUSE.split(line):
        for slot in AMENITIES:
            if found := cues.SLOTS[slot].search(clause):
                denied = cues.NEGATION.search(re.sub(r"^no ,", "", clause[: found.start()]))
                denied = denied or re.match(r" (?:is not|isn't)", clause[found.end() :])
                yield Mention(slot, "no" if denied else "yes", (found[0],))
