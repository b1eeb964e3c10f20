"""What some words can only mean, added where the network has passed over them."""

import re
from collections.abc import Iterator, Sequence

from service.dialogue.acts import Move
from service.schema import Domain, Kind, Role, Shape
from service.schema.constraints import exactly
from service.understanding import commands as c
from service.understanding.commands import Command, Signal
from service.understanding.marks import Day, Period, Term, Time
from service.understanding.scene import Scene

_MISSES = (Signal.UNCLEAR, Signal.REMARK, Signal.OFF_TOPIC, Signal.UNSURE)
_NEXT = re.compile(
    r"\bnext (?:available |direct |fast )?(?:train|bus|tram|ferry|coach|departure|service|one)", re.IGNORECASE
)
# A "now" that opens a sentence only changes the subject.
_AT_ONCE = re.compile(
    r"(?<!not )\b(?:asap\b|as soon as (?:possible|\w+ can)|(?:right|straight) ?(?:away|now)|immediately"
    r"|(?<!for )(?<!by )(?<!from )(?<!right )now(?=,? please|[.!?]|$))",
    re.IGNORECASE,
)
_SUPERLATIVE = re.compile(r"\w{2}est\b|\b(?:least|most|sort|order|top|possible|as \w+ as)\b", re.IGNORECASE)
_ELSEWHERE = re.compile(r"\b(?:\w+where|one|ones|other|another|else|instead|any|anything)\b", re.IGNORECASE)
_CONNECTION = re.compile(
    r"\b(?:my|our|the|their|his|her) (?:train|flight|plane|bus|coach|ferry) "
    r"(?:(?P<arrives>gets in|arrives|lands|comes in)|leaves|departs|goes) at ",
    re.IGNORECASE,
)
_TAKING = re.compile(
    r"\W*(?:i|we)(?:['\u2019]ll| will) (?:take|have|go with|go for) (?:it|(?:that|this)(?: one)?)"
    r"(?:,? (?:anyway|then|please|thanks))*\W*",
    re.IGNORECASE,
)
_OTHERS = re.compile(r"\bthe (?:other (?:two|three|[23]|ones)|others|rest)\b", re.IGNORECASE)
_INDEFINITE = re.compile(r"\ban? $")
_POINTING = frozenset(
    ("the", "one", "and", "what", "how", "about", "i", "mean", "meant", "please", "then", "ok")
)


def with_plain_meanings(scene: Scene, commands: Sequence[Command]) -> list[Command]:
    if reading := _reading_chosen(scene):
        return [reading]
    is_offered = any(act.move in (Move.ASK_BOOK, Move.ASK_SUITS) for act in scene.context.said)
    if is_offered and Signal.YES not in commands and _TAKING.fullmatch(scene.text):
        return [Signal.YES]
    is_missed = all(each in _MISSES for each in commands)
    added = [*_at_once(scene, commands, is_missed), *_day_of_moment(scene, commands)]
    added += [
        *_all_others(scene, commands),
        *_own_kind(scene, commands),
        *(_row_chosen(scene) if is_missed else ()),
    ]
    if added and is_missed:
        return added
    kept = (each for each in (*commands, *added) if not _is_day_given_up(scene, each, commands))
    return _with_whole_stay(scene, list(dict.fromkeys(_meant(scene, each) for each in kept)))


def _meant(scene: Scene, command: Command) -> Command:
    match command:
        case c.Sort(domain, key, is_relative=False) if not _SUPERLATIVE.search(scene.text):
            return _price_range(scene, scene.town.schema[domain], key) or command
        case c.Give(domain, key, value) if connection := _CONNECTION.search(scene.text):
            # A ride leaves when the train gets in, and must arrive before it goes.
            own, role = scene.town.schema[domain], Role.DEPARTS if connection["arrives"] else Role.ARRIVES
            is_only_time = sum(isinstance(mark, Time) for mark in scene.marks) == 1
            is_its_time = is_only_time and own.details[key].role in (Role.DEPARTS, Role.ARRIVES)
            return (
                c.Give(domain, end.key, value) if is_its_time and (end := own.detail_for(role)) else command
            )
        case c.Constrain(domain, key) if domain == scene.context.filling and scene.text.rstrip().endswith(
            "?"
        ):
            # "Can we sit outside?" is asked of the venue that is being booked.
            is_flag = scene.town.schema[domain].fields[key].kind is Kind.FLAG
            return c.Ask(domain, key) if is_flag and not _ELSEWHERE.search(scene.text) else command
    return command


def _price_range(scene: Scene, domain: Domain, sorted_by: str) -> Command | None:
    """Where there are price ranges as well as amounts, "cheap" is the range, and not the cheapest."""
    ranges = [key for key in domain.keys(Role.PRICE) if domain.fields[key].ranks]
    for term in scene.marks if domain.fields[sorted_by].role is Role.PRICE else ():
        for each in term.meanings if isinstance(term, Term) and not scene.is_negated(term.start) else ():
            if each.domain == domain.key and each.field in ranges and each.value is not None:
                return c.Constrain(domain.key, each.field, exactly(each.value))
    return None


def _with_whole_stay(scene: Scene, commands: list[Command]) -> list[Command]:
    """From one day to another is a date and a number of nights, whichever of them was taken."""
    days = [mark for mark in scene.marks if isinstance(mark, Day)]
    # "The weekend" has no ends, and a change from one day to another is a move.
    stay = next((a for a in days if a.nights and any(a.start < b.start < a.end for b in days)), None)
    if not stay or stay.has_wrong_weekday or any(isinstance(each, c.Change) for each in commands):
        return commands
    for domain in scene.town.schema.values():
        day, length = domain.detail_for(Role.DATE), domain.detail_for(Role.NIGHTS)
        if not (day and length):
            continue
        both = {day.key: stay.date, length.key: str(stay.nights)}
        own = [each for each in commands if isinstance(each, c.Give) and each.domain == domain.key]
        given = [each for each in own if each.detail in both]
        if len(given) == 1 and both.pop(given[0].detail) == given[0].value:
            at = commands.index(given[0])
            return [*commands[:at], c.Give(domain.key, *both.popitem()), *commands[at:]]
    return commands


def _at_once(scene: Scene, commands: Sequence[Command], is_missed: bool) -> Iterator[Command]:
    """ "The next train" is today's, and a taxi "as soon as possible" leaves now."""
    context, urgent = scene.context, _AT_ONCE.search(scene.text)
    others = (
        mark
        for mark in scene.marks
        if not (urgent and urgent.start() < mark.end and mark.start < urgent.end())
    )
    kinds = {type(mark) for mark in others}
    if Day in kinds or not (urgent or _NEXT.search(scene.text)):
        return
    own = [each for each in commands if isinstance(each, c.Seek | c.Constrain | c.Give | c.Book)]
    asking = [act.domain for act in context.said if act.move in (Move.ASK_DETAIL, Move.ASK_FIELD)]
    given = {
        each.detail if isinstance(each, c.Give) else each.field
        for each in own
        if isinstance(each, c.Give | c.Constrain)
    }
    for key in dict.fromkeys(asking if is_missed else (each.domain for each in own)):
        if not (domain := scene.town.schema.get(key or "")):
            continue
        if domain.shape is Shape.TIMETABLE and (day := domain.field_for(Role.DATE)):
            # In a search that has its day, the next train is the one after.
            if day.key not in {*given, *context.constraints.get(domain.key, ())}:
                yield c.Constrain(domain.key, day.key, exactly(f"{context.now:%Y-%m-%d}"))
        elif domain.shape is Shape.SERVICE and urgent and kinds.isdisjoint((Time, Period)):
            ends = [domain.detail_for(role) for role in (Role.DEPARTS, Role.ARRIVES)]
            timed = {*given, *context.details.get(domain.key, ())}
            if ends[0] and not any(end and end.key in timed for end in ends):
                yield c.Give(domain.key, ends[0].key, f"{context.now:%H:%M}")
                yield Signal.UNSURE  # so that it is read back


def _day_of_moment(scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
    """ "In four hours" is a date as well as a time."""
    days = {(mark.start, mark.end): mark.date for mark in scene.marks if isinstance(mark, Day)}
    gives = [each for each in commands if isinstance(each, c.Give)]
    for time in (mark for mark in scene.marks if isinstance(mark, Time) and (mark.start, mark.end) in days):
        for give in (each for each in gives if each.value in time.readings):
            day = scene.town.schema[give.domain].detail_for(Role.DATE)
            if day and not day.is_optional and all(each.detail != day.key for each in gives):
                yield c.Give(give.domain, day.key, days[time.start, time.end])


def _all_others(scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
    for each in commands if _OTHERS.search(scene.text) else ():
        if isinstance(each, c.Browse) and each.how is c.Browsing.MORE:
            yield c.Browse(each.domain, c.Browsing.LIST)


def _is_day_given_up(scene: Scene, command: Command, commands: Sequence[Command]) -> bool:
    """ "I can't make Monday" gives no new date, so the agent must ask for one."""
    if not isinstance(command, c.Give) or not any(isinstance(each, c.Change) for each in commands):
        return False
    is_booked = any(command.value in each.details.values() for each in scene.context.bookings)
    days = (mark for mark in scene.marks if isinstance(mark, Day) and mark.date == command.value)
    return is_booked and any(scene.is_negated(day.start) for day in days)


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


def _reading_chosen(scene: Scene) -> Command | None:
    """After "do you mean King's College or Kings Hedges Pool?", a message of just one's words is that one."""
    words = set(_words(scene.text)) - _POINTING
    for act in scene.context.said:
        if words and act.move is Move.ASK_MEANT and act.domain and act.fields:
            named = [option for option in act.texts if words.issubset(_words(option))]
            if len(named) == 1 and act.fields[0] in scene.town.schema[act.domain].fields:
                return c.Constrain(act.domain, act.fields[0], exactly(named[0]))
            if len(named) == 1:
                return c.Give(act.domain, act.fields[0], named[0])
    return None


def _row_chosen(scene: Scene) -> Iterator[Command]:
    """A message that does nothing but name one of the rows that were listed."""
    for term in scene.marks:
        rest = _words(f"{scene.text[: term.start]} {scene.text[term.end :]}")
        if isinstance(term, Term) and _POINTING.issuperset(rest):
            rows = {each.row for each in term.meanings}
            if len(listed := [row for row in scene.context.listed if row.key in rows]) == 1:
                yield c.Pick(listed[0].domain, listed[0].key)
                return


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
