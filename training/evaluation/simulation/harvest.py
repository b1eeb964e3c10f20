"""Turns people's messages into phrasings that can be filled with another goal's values.

A message is kept only if its labels account for all of it, so the simulated user means what it says.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from training.data.delexicalise import Delexicaliser
from training.data.dialogue import Act, Dialogue, Turn
from training.data.ontology import ATTRIBUTES, BOOKING_SLOTS, DONTCARE, SEARCH_SLOTS, State
from training.data.spelling import NUMBER_WORDS
from training.evaluation.simulation import cues
from training.evaluation.simulation.cues import AMENITIES, words

WHAT_WAS_ASKED = "asked"  # the slot of a bare "it doesn't matter"
RECOMMEND, FAREWELL = "recommend", "farewell"  # count as questions, so that they can be needed like one
ACCEPTS_OFFER = "accepts"  # the polarity of a bare "yes, please", which books only after an offer
IN_TIME = "in time"  # the slot of "in time for my reservation"
SAME = "same"  # the value of "the same day": whatever it was for the `{earlier}` domain

_YES = words(
    r"^(?:yes|yeah|yep|sure|ok|okay|please do)|sounds? \w+|^(?:great|perfect)"
    r"|(?:that|it)(?:'s| is| will| would|'ll| should)? (?:be )?(?:fine|great|perfect|good|works?|do)"
)
_BARE_YES = re.compile(
    r"(?!thank)(?:(?:yes|sure|please|do|that would be (?:great|perfect)|thanks|thank you)\W*)+", re.I
)
_NO = words(r"^(?:no|nope|nah|not)")
_INDIFFERENCE = words(
    r"matter|care|prefer[ae]nce|(?:not|n't) (?:\w+ )?(?:picky|particular|important|concerned)"
    r"|in mind|any \w+ (?:is|will)"
)
_TENTATIVE = words(r"(?:does|do|is|are|will) (?:it|that|this|they)|the one|which one")
_RECOMMEND = words(r"recommend\w*|suggest\w*|you (?:can )?(?:pick|choose)|favou?rite")
_CLOSING = words(r"(?:good ?)?bye|(?:that's|that is|that will be|that was) (?:all|it|everything)|all set")
_WANTS_BOOKING = words(r"book\w*|reserv\w*|table|rooms?|tickets?|seats?")
_ASKS_TO_BOOK = words(r"book|reserve|(?:make|like|need) (?:\w+ ){1,2}(?:booking|reservation)s?")
# These lean on a history that the simulated dialogue will not have, or take back what is being said.
_UNPORTABLE = words(
    r"same|another|other|else|those|these|them|both|two|either|first|second|last|earl\w+|late\w*"
    r"|\w+est(?<!west)(?<!suggest)(?<!guest)(?<!interest)(?<!request)|cheaper|near\w*|close|next|again"
    r"|instead of|rather than|yet|myself|alone|just me|husband|wife|cancel|never ?mind|[ap]\.?m"
    r"|morning|afternoon|evening|noon|tonight|tomorrow|today(?= at)|if (?:not|there|that|you can't)|or"
    r"|how many|list|\w+side|book (?:this|that|it)\.(?= )|church|gallery|pool|club"
    r"|free(?! (?:park|wi|int))|airport|london|lodge|mon|tues?|weds?|thur?s?|fri|sat|sun|for booking"
    r"|upscale|care where|(?:city|town) \{area\}|fancy|luxur\w+|pricey|high end|affordable"
)
_PROPER_NOUN = re.compile(
    r"(?<=[a-z}] )(?!Cambridge|Wi|Town|Taxi|Train)[A-Z][a-z]{2}|\} of (?!town|the city|[Cc]amb)"
)
_UNKNOWN_END = words(r"(?:to|from|leave|at) the (?!\{|booked|booking|reservation|locations)\w+")
_IN_TIME = words(r"(?:booked|booking) time|(?:my|that|the) reservation")
_PLACE = (
    r"(?:the|my|our) (?:hotel|guest ?house|restaurant|attraction|museum|college|park|theat[re]+|church"
    r"|(?:night ?)?club|pool|cinema)"
)
_JOURNEY_ENDS = {
    "departure": re.compile(rf"\b((?:from|leav\w+|depart\w*|up at) ){_PLACE}\b", re.I),
    "destination": re.compile(rf"\b((?:to|arriv\w+(?: at)?|reach) ){_PLACE}\b", re.I),
}
_SAMENESS = {
    "day": r"same day",
    "people": r"same (?:(?:group|number|amount) of people|people|group|party)",
    "area": r"same (?:area|part of town)",
    "pricerange": r"same price range",
}
_AS_EARLIER = re.compile(
    rf"({'|'.join(_SAMENESS.values())})( as (?:the|my) )"
    r"(?:hotel|restaurant|attraction|train)(?: booking| reservation)?"
)
_BETWEEN = re.compile(r"between (?:the |those |these )?(?:two|both)", re.I)
_LEAVING = r"leav|depart|from|pick|out of|after"
_ARRIVING = r"arriv|\bto (?:the )?$|into|reach|there|get to|destination|going|head"
_ROLE_CUE = re.compile(rf"(?P<leaving>{_LEAVING})|{_ARRIVING}", re.I)


@dataclass(frozen=True, slots=True)
class Meaning:
    domain: str | None  # None where the words would do for any
    blanks: frozenset[str]  # slots that take any value
    fixed: frozenset[tuple[str, str]]  # values that the words themselves state
    questions: frozenset[str]
    opens: bool  # the first message about its domain
    books: bool
    tentative: bool  # "does it have parking?", which states a wish only in passing
    polarity: str  # "yes" or "no" if it opens with one, else empty

    @property
    def slots(self) -> frozenset[str]:
        return self.blanks.union(slot for slot, _ in self.fixed)


@dataclass(frozen=True, slots=True)
class Phrasing:
    meaning: Meaning
    text: str  # with a `{slot}` for each blank
    written: Mapping[str, str]  # how the author wrote each blank; empty for "the hotel" in place of a name


def harvest(dialogues: Iterable[Dialogue], delexicaliser: Delexicaliser) -> Iterator[Phrasing]:
    for dialogue in dialogues:
        before: State = {}
        discussed: list[str] = []
        for turn in dialogue.turns:
            domains = {act.domain for act in turn.user_acts if act.domain in SEARCH_SLOTS}
            domain = min(domains, default=discussed[-1] if discussed else "")
            if len(domains) <= 1 and domain and not re.search(r"[{}]", turn.user):
                phrasing = _phrasing(turn, domain, before, opens=domain not in discussed)
                if phrasing and not _has_stray_value(phrasing.text, domain, delexicaliser):
                    yield phrasing
            before = turn.state
            discussed += [name for name in (*sorted(domains), turn.domain) if name in SEARCH_SLOTS]


def _phrasing(turn: Turn, domain: str, before: State, opens: bool) -> Phrasing | None:
    informs = {act.slot: act for act in turn.user_acts if act.intent == "inform" and act.slot}
    questions = {act.slot for act in turn.user_acts if act.intent == "request" and act.slot}
    text, written, fixed = turn.user, {}, {}
    if domain == "taxi":
        for slot, reference in _JOURNEY_ENDS.items():
            text, found = reference.subn(rf"\1{{{slot}}}", text)
            if found:
                written[slot] = ""
        informs = {slot: act for slot, act in informs.items() if _pattern(act).search(text)}
        if _IN_TIME.search(text):
            fixed[IN_TIME] = "yes"
    elif not _agrees_with_state(informs, domain, before, turn.state):
        return None

    for slot, act in informs.items():
        if act.value == DONTCARE:
            fixed[slot if slot in cues.SLOTS and cues.SLOTS[slot].search(text) else WHAT_WAS_ASKED] = DONTCARE
        elif slot in _SAMENESS and re.search(_SAMENESS[slot], text):
            fixed[slot] = SAME
            text = re.sub(_SAMENESS[slot], r"{{\g<0>}}", _AS_EARLIER.sub(r"\1\2{earlier}", text))
        elif slot in AMENITIES:
            fixed[slot] = act.value
        elif slot in written or not (match := _locate(act, text)):
            return None
        elif _is_swappable(act, domain, match[0]):
            written[slot] = match[0]
            text = _pattern(act).sub(f"{{{slot}}}", text)
        else:
            fixed[slot] = act.value
            text = _pattern(act).sub(r"{{\g<0>}}", text)

    meaning = _meaning(
        _BETWEEN.sub("", re.sub(r"\{\{.*?\}\}", "", text)), domain, written, fixed, questions, opens
    )
    return Phrasing(meaning, text, written) if meaning else None


def _pattern(act: Act) -> re.Pattern[str]:
    written = r"\s*".join(map(re.escape, act.text.split())) or "(?!)"
    return re.compile(rf"(?<![\w:{{]){written}(?:s|ly)?(?![\w}}]|:\d)", re.I)


def _locate(act: Act, text: str) -> re.Match[str] | None:
    """The value's one place in the text, if the words before it leave no doubt of its slot."""
    found = list(_pattern(act).finditer(text))
    return found[0] if len(found) == 1 and _role_is_plain(act.slot, text[: found[0].start()]) else None


def _agrees_with_state(informs: Mapping[str, Act], domain: str, before: State, after: State) -> bool:
    """Acts and states were labelled apart, so where they agree both are probably right."""
    stated = {(domain, slot, act.value) for slot, act in informs.items()}
    held, had = (
        {(d, *pair) for d, slots in state.items() for pair in slots.items()} for state in (after, before)
    )
    # A state often takes up the venue that the wizard has just named.
    return stated <= held and all(slot == "name" for _, slot, _ in held - had - stated)


def _role_is_plain(slot: str, before: str) -> bool:
    """Whether the words before a time or a place say which end of the journey it is."""
    if slot not in ("departure", "destination", "leaveat", "arriveby"):
        return True
    found = list(_ROLE_CUE.finditer(before))
    if slot in ("leaveat", "arriveby"):
        found = [cue for cue in found if cue[0].lower() not in ("from", "going", "head")]
        if before.endswith("before " if slot == "leaveat" else "after "):
            return False
    return bool(found) and bool(found[-1]["leaving"]) == (slot in ("departure", "leaveat"))


def _is_swappable(act: Act, domain: str, written: str) -> bool:
    """Inflected or paraphrased values stay as they are, and so does "hotel", which also names the domain."""
    if (domain, act.slot) == ("hotel", "type"):
        return False
    is_place = act.slot in ("name", "departure", "destination")
    return is_place or act.value in (written.lower(), written.zfill(5), NUMBER_WORDS.get(written.lower()))


def _meaning(
    rest: str,
    domain: str,
    blanks: Mapping[str, str],
    fixed: Mapping[str, str],
    questions: set[str],
    opens: bool,
) -> Meaning | None:
    """`rest` is the message less its values."""
    slots = {*blanks, *fixed}
    named = {name for name, cue in cues.DOMAINS.items() if cue.search(rest)}
    if fixed.get("type") in ("hotel", "guesthouse") or slots & {"food", "type"}:
        named.add(domain)
    if not slots <= {*SEARCH_SLOTS[domain], *BOOKING_SLOTS.get(domain, ()), WHAT_WAS_ASKED, IN_TIME}:
        return None
    if (
        named - {domain}
        or _UNPORTABLE.search(rest)
        or not _words_match_labels(rest, domain, slots, fixed, questions)
    ):
        return None
    books = bool(_WANTS_BOOKING.search(rest))
    if books and not slots and not opens and not _ASKS_TO_BOOK.search(rest):
        if "reference" not in questions:
            return None  # "do I pick up the tickets there?"
        books = False
    if _CLOSING.search(rest):
        if slots or questions or books or named or "?" in rest:
            return None
        questions, opens = {FAREWELL}, False
    elif _RECOMMEND.search(rest) and not opens:
        questions = questions | {RECOMMEND}
    if opens and not named and "name" not in slots:
        return None
    polarity = "no" if _NO.search(rest) else "yes" if _YES.search(rest) else ""
    if _BARE_YES.fullmatch(rest) and not slots:
        books, polarity = True, ACCEPTS_OFFER
    elif not (slots or questions or books):
        return None
    suits_any_domain = not named and not opens and slots <= {"area", "pricerange", "name", WHAT_WAS_ASKED}
    return Meaning(
        None if suits_any_domain else domain,
        frozenset(blanks),
        frozenset(fixed.items()),
        frozenset(questions),
        opens,
        books,
        bool(slots and _TENTATIVE.search(rest)),
        polarity,
    )


def _words_match_labels(
    rest: str, domain: str, slots: set[str], fixed: Mapping[str, str], questions: set[str]
) -> bool:
    spoken_of = {slot for slot in ATTRIBUTES[domain] if slot in cues.SLOTS and cues.SLOTS[slot].search(rest)}
    if "fee" in questions:
        spoken_of.discard("pricerange")
    if not questions | (slots & set(AMENITIES)) <= spoken_of <= questions | slots or questions & slots:
        return False
    if WHAT_WAS_ASKED in slots and any(cue.search(rest) for cue in cues.SLOTS.values()):
        return False
    if bool(_INDIFFERENCE.search(rest)) != (DONTCARE in fixed.values()):
        return False
    is_negative = bool(cues.NEGATION.search(re.sub(r"^no\b", "", rest, flags=re.I)))
    return DONTCARE in fixed.values() or is_negative == ("no" in fixed.values())


def _has_stray_value(text: str, domain: str, delexicaliser: Delexicaliser) -> bool:
    rest = re.sub(r"\{+.*?\}+", "it", text)
    if (
        re.search(r"\d", rest)
        or _PROPER_NOUN.search(text)
        or (domain == "taxi" and _UNKNOWN_END.search(text))
    ):
        return True
    return any(delexicaliser.reply(rest, {}, reading).mentions for reading in {domain, "attraction"})
