"""Ways to search and to browse that the words make plain."""

import re
from collections.abc import Iterator, Sequence

from service.dialogue import commands as c
from service.dialogue.acts import Move
from service.dialogue.commands import Command, Signal
from service.schema import YES, Anything, Domain, Kind, OneOf, Role, Shape, Value
from service.schema.constraints import exactly
from service.schema.nouns import singularise
from service.understanding.marks import Fit, Term
from service.understanding.scene import Scene

_SUPERLATIVE = re.compile(r"\w{2}est\b|\b(?:least|most|sort|order|top|possible|as \w+ as)\b", re.IGNORECASE)
_ELSEWHERE = re.compile(r"\b(?:\w+where|one|ones|other|another|else|instead|any|anything)\b", re.IGNORECASE)
_ANOTHER = re.compile(r"\b(?:another|different|else)\b", re.IGNORECASE)
_OTHERS = re.compile(r"\bthe (?:other (?:two|three|[23]|ones)|others|rest)\b", re.IGNORECASE)
_NEAREST = re.compile(r"\b(?:nearest|closest)\b", re.IGNORECASE)
_NEARBY = re.compile(
    r"\b(?:near ?by|close by|(?:near|close to|a?round) (?:it|there)|walking distance(?! of| from| to))\b",
    re.IGNORECASE,
)
_FAR = re.compile(
    r"(?<!not )(?<!too )(?<!how )(?<!n't )\b(?:far|away|furthest|farthest) from [^,.;?!]+", re.I
)
_ONE_THAT = re.compile(r"(?<!the )\b(?:one|somewhere|anywhere) (?:that|which)\b", re.IGNORECASE)
_ASKED_OF_IT = re.compile(r"\b(?:do|does|is|are|has|can|will) (?:it|they|this|that|we|i)\b", re.IGNORECASE)
_EITHER = re.compile(r"\bor\b", re.IGNORECASE)
_UNDECIDED = re.compile(r"\b(?:not|n['\u2019]t|no) .{0,30}\bin mind\b", re.IGNORECASE)
_INDEFINITE = re.compile(r"\ban? (?:proper |real |normal |regular )?$")
_END_OF_DAY = re.compile(
    r"\W*(?:and |what about |how about )?the (?:(?P<last>last|latest)|first|earliest) (?P<noun>\w+)\W*",
    re.IGNORECASE,
)


def implied(scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
    for implies in (_nearest, _nearby, _all_others, _which_ones, _own_kind, _by_phrase):
        yield from implies(scene, commands)


def meant(scene: Scene, command: Command) -> list[Command]:
    context, text = scene.context, scene.text
    match command:
        case c.Sort(domain, key, is_relative=False) if not _SUPERLATIVE.search(text):
            return [_price_range(scene, scene.town.schema[domain], key) or command]
        case c.Browse(domain, c.Browsing.LIST) if _asks_for_values(scene, domain):
            return [c.Seek(domain)]
        case c.Browse(domain, c.Browsing.RECOMMEND) if domain in context.focus and _ANOTHER.search(text):
            return [c.Browse(domain, c.Browsing.MORE)]
        case c.Near(domain, is_question=False) if (far := _FAR.search(text)) and not scene.is_negated(
            far.start()
        ):
            return [c.Seek(domain), c.Unheld(domain, far[0], is_question=False)]
        case c.Constrain(domain, key, Anything()) if _UNDECIDED.search(text):
            # Said of a field that has its value, it takes nothing back.
            is_asked = any(key in act.fields and act.move.is_question for act in context.said)
            return [
                c.Seek(domain) if key in context.constraints.get(domain, ()) and not is_asked else command
            ]
        case c.Ask(domain, str(key), None) if _ONE_THAT.search(text) and not _ASKED_OF_IT.search(text):
            field = scene.town.schema[domain].fields.get(key)
            if field and field.kind is Kind.FLAG and not scene.is_negated(len(text)):
                return [c.Constrain(domain, key, exactly(YES))]  # "one that is open and does food"
        case c.Constrain(domain, key) if domain == context.filling and text.rstrip().endswith("?"):
            # "Can we sit outside?" is asked of the venue that is being booked.
            is_flag = scene.town.schema[domain].fields[key].kind is Kind.FLAG
            return [c.Ask(domain, key) if is_flag and not _ELSEWHERE.search(text) else command]
        case c.Constrain(_, _, OneOf(values)) if not _EITHER.search(text) or len(values) != 2:
            return _as_flags(scene, command, values)
    return [command]


def _as_flags(scene: Scene, wish: c.Constrain, values: Sequence[Value]) -> list[Command]:
    """ "Vegetarian" is the flag of that name, which asks less, unless it is "a vegetarian restaurant"."""
    domain, text = scene.town.schema[wish.domain], scene.text.lower()
    flags = (each for each in domain.fields.values() if each.kind is Kind.FLAG)
    named = {
        v: f.key
        for f in flags
        for v in values
        if f.label in (v, f"{v} food") and f"{v} {domain.noun}" not in text
    }
    if not named or domain.fields[wish.field].role is not Role.STYLE:
        return [wish]
    others = tuple(value for value in values if value not in named)
    is_held = scene.context.constraints.get(domain.key, {}).get(wish.field) == wish.constraint
    left = [c.Constrain(domain.key, wish.field, OneOf(others) if others else Anything())]
    return [
        *(left if others or is_held else ()),
        *(c.Constrain(domain.key, k, exactly(YES)) for k in named.values()),
    ]


def _asks_for_values(scene: Scene, domain: str) -> bool:
    """As "what types are there?" does, where "what museums are there?" asks for rows."""
    terms = (each for each in scene.marks if isinstance(each, Term))
    opening = (each for each in terms if scene.clause_before(each.start) in ("what ", "which "))
    labels = (m for term in opening for m in term.meanings if m.domain == domain and m.value is None)
    return domain not in scene.context.focus and any(scene.kind(each) is Kind.CHOICE for each in labels)


def _price_range(scene: Scene, domain: Domain, sorted_by: str) -> Command | None:
    """Where there are price ranges as well as amounts, "cheap" is the range, and not the cheapest."""
    ranges = [key for key in domain.keys(Role.PRICE) if domain.fields[key].ranks][:1]
    whole = (mark for mark in scene.marks if isinstance(mark, Term) and mark.fit in (Fit.EXACT, Fit.ALIAS))
    terms = (each for each in whole if not scene.is_negated(each.start))
    meanings = [m for term in terms for m in term.meanings if m.domain == domain.key and m.field in ranges]
    said = tuple(dict.fromkeys(each.value for each in meanings if each.value is not None))
    is_by_price = domain.fields[sorted_by].role is Role.PRICE
    return c.Constrain(domain.key, ranges[0], OneOf(said)) if is_by_price and said else None


def _nearest(scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
    """ "The nearest hotel" is to whatever was last spoken of."""
    nearest = _NEAREST.search(scene.text)
    if nearest and scene.context.focus and not any(isinstance(each, c.Near | c.Unheld) for each in commands):
        for term in (
            each for each in scene.marks if isinstance(each, Term) and each.start == nearest.end() + 1
        ):
            own = (scene.town.schema[each.domain] for each in term.meanings if each.field is None)
            yield from (c.Near(domain.key) for domain in own if domain.shape is Shape.VENUES)


def _nearby(scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
    """Likewise "a park nearby". With nothing to be near, that is admitted later."""
    words = _NEARBY.search(scene.text)
    if not words or any(isinstance(each, c.Near) or _holds(each, words[0]) for each in commands):
        return
    for key in {each.domain for each in commands if isinstance(each, c.Seek | c.Constrain)}:
        is_venue = scene.town.schema[key].shape is Shape.VENUES
        if is_venue and not scene.is_negated(words.start()):
            yield c.Near(key)


def _holds(command: Command, words: str) -> bool:
    return isinstance(command, c.Unheld) and words in command.words


def _all_others(scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
    for each in commands if _OTHERS.search(scene.text) else ():
        if isinstance(each, c.Browse) and each.how in (c.Browsing.MORE, c.Browsing.LIST):
            yield from (c.Browse(each.domain, c.Browsing.MORE), c.Browse(each.domain, c.Browsing.LIST))


def _which_ones(scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
    """ "Which pubs have a garden?" asks for all of them, and one would seem to be the only one."""
    searched = {each.domain for each in commands if isinstance(each, c.Constrain)}
    if any(isinstance(each, c.Browse | c.Sort | c.Near | c.Compare | c.Book) for each in commands):
        return
    for term in (mark for mark in scene.marks if isinstance(mark, Term)):
        words = scene.words((term.start, term.end)).lower()
        if scene.clause_before(term.start) == "which " and singularise(words) != words:
            venues = (key for key in searched if scene.town.schema[key].shape is Shape.VENUES)
            yield from (c.Browse(key, c.Browsing.LIST) for key in venues)


def _own_kind(scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
    """To ask for "a hotel" and no more, during a search for guesthouses, is to ask for that type."""
    key = scene.context.domain or ""
    if any(
        each not in (c.Seek(key), Signal.UNCLEAR, Signal.UNSURE, Signal.YES, Signal.NO) for each in commands
    ):
        return
    searched = scene.context.constraints.get(key, {})
    for term in (mark for mark in scene.marks if isinstance(mark, Term)):
        for each in term.meanings if _INDEFINITE.search(scene.clause_before(term.start)) else ():
            is_own = each.domain == key and each.value == (noun := scene.town.schema[key].noun)
            if is_own and each.field and each.field in searched and not scene.is_negated(term.start):
                yield c.Constrain(key, each.field, exactly(noun))


def _by_phrase(scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
    """A whole phrase for a domain, such as "there to do", raises it whatever the weather or the company."""
    wishes = [each for each in commands if isinstance(each, c.Unheld) and not each.is_question]
    if any(each not in (Signal.OFF_TOPIC, Signal.UNCLEAR, Signal.UNSURE, *wishes) for each in commands):
        return
    for term in (mark for mark in scene.marks if isinstance(mark, Term) and len(mark.meanings) == 1):
        domain, words = scene.town.schema[term.meanings[0].domain], scene.words((term.start, term.end))
        if len(words.split()) > 2 and words.lower() in domain.words:
            yield c.Seek(domain.key)
            if not wishes and (rest := scene.words((term.end, len(scene.text)))):
                yield c.Unheld(domain.key, rest, is_question=False)


def first_or_last(scene: Scene) -> Command | None:
    """ "The last train" is of the day, unless there is a list to be the last of."""
    domain, end = scene.town.schema.get(scene.context.domain or ""), _END_OF_DAY.fullmatch(scene.text)
    if not (end and domain and domain.shape is Shape.TIMETABLE) or len(scene.context.listed) > 1:
        return None
    if any(act.move is Move.ASK_WHICH for act in scene.context.said):
        return None
    departs, is_its_noun = domain.field_for(Role.DEPARTS), end["noun"].lower() in (domain.noun, "one")
    return c.Sort(domain.key, departs.key, bool(end["last"])) if departs and is_its_noun else None
