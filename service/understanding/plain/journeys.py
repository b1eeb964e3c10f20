"""Journeys that the words tie to another: the way back, or a ride to catch a train."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import astuple

from service.dialogue import commands as c
from service.dialogue.carrying import setting
from service.dialogue.commands import Command, Signal
from service.schema import Between, Domain, Role, Shape
from service.schema.calendar import DATE_KEY, clock, minutes
from service.schema.slots import ENDS, TIMES
from service.understanding.marks import Time, choose_time
from service.understanding.scene import Scene

_BACK = re.compile(
    r"\b(?:one|another|taxi|cab|ride|lift|train|bus|tickets?) back\b|\btrain home\b", re.IGNORECASE
)
_OTHER_WAY = re.compile(r"\b(?:other way|(?:other|opposite|wrong) direction|wrong way round)\b", re.I)
_CATCHING = re.compile(r"\b(?:catch|make|in time for) (?:that|the|my|our) (?P<noun>\w+)", re.IGNORECASE)
_VEHICLE = "(?:train|flight|plane|bus|coach|ferry)"
_CONNECTION = re.compile(
    rf"\b(?:(?:my|our|the|their|his|her) {_VEHICLE}|flight)"
    r"(?: (?P<arrives>gets in|arrives|lands|comes in)| leaves| departs| goes| is|['\u2019]?s) at "
    rf"|\b(?:for|catch) (?:an?|my|our) \d[\w:.]*(?: [ap]m)? {_VEHICLE}",
    re.IGNORECASE,
)
_ON_BOARD = re.compile(r"\b(?:flight|plane)\b", re.IGNORECASE)


def with_journeys(scene: Scene, commands: Sequence[Command]) -> list[Command]:
    commands = [_after_offered(scene, _connected(scene, each)) for each in commands]
    commands = [_of_what_is_booked(scene, each, commands) for each in commands]
    commands = [_in_time(scene, each) for each in commands if not _is_too_late(scene, each, commands)]
    return _turned_round(scene, commands) or [
        *commands,
        *_way_back(scene, commands),
        *_to_catch(scene, commands),
        *_by_its_time(scene, commands),
        *_there(scene, commands),
    ]


def journeys_sought(scene: Scene, commands: Sequence[Command]) -> Iterator[tuple[Domain, set[Role]]]:
    """Each timetable that the message searches, with the roles of the fields that it searches by."""
    wishes = [each for each in commands if isinstance(each, c.Constrain)]
    for domain in (scene.town.schema[key] for key in dict.fromkeys(each.domain for each in wishes)):
        if domain.shape is Shape.TIMETABLE:
            yield domain, {domain.fields[each.field].role for each in wishes if each.domain == domain.key}


def _turned_round(scene: Scene, commands: Sequence[Command]) -> list[Command] | None:
    """ "No, the other way" swaps the ends of the journey that is being sought."""
    domain = scene.town.schema.get(scene.context.domain or "")
    if not (domain and _OTHER_WAY.search(scene.text)) or any(isinstance(e, c.Book) for e in commands):
        return None
    keys, wanted = domain.keys(*ENDS), scene.context.constraints.get(domain.key, {})
    if len(keys) != len(ENDS) or not wanted.keys() >= set(keys):
        return None
    kept = (
        e for e in commands if isinstance(e, c.Give) or (isinstance(e, c.Constrain) and e.field not in keys)
    )
    swapped = (c.Constrain(domain.key, a, wanted[b]) for a, b in zip(keys, reversed(keys), strict=True))
    return [*swapped, *kept, Signal.UNSURE]


def _connected(scene: Scene, command: Command) -> Command:
    """A ride leaves when "my train gets in", and must arrive before "my flight leaves"."""
    if not isinstance(command, c.Give | c.Constrain) or not (connection := _CONNECTION.search(scene.text)):
        return command
    domain, role = scene.town.schema[command.domain], Role.DEPARTS if connection["arrives"] else Role.ARRIVES
    if len({mark.readings for mark in scene.marks if isinstance(mark, Time)}) != 1:
        return command
    match command:
        case c.Give(_, key, time) if domain.details[key].role in (Role.DEPARTS, Role.ARRIVES):
            end = domain.detail_for(role)
        # Of a train, "my train leaves at nine" is the search itself.
        case c.Constrain(_, _, Between(str(time), None)) if _ON_BOARD.search(connection[0]):
            end = domain.field_for(role)
        case _:
            return command
    return setting(domain, end, time) if end else command


def _after_offered(scene: Scene, command: Command) -> Command:
    """Once the 7:15 has been offered, "after 7:15" is neither that one nor the evening's."""
    if not (isinstance(command, c.Constrain) and isinstance(bounds := command.constraint, Between)):
        return command
    field = scene.town.schema[command.domain].fields[command.field]
    rows = filter(None, map(scene.town.row, scene.context.offered if field.role is Role.DEPARTS else ()))
    offered = {row.value(field) for row in rows}
    for time in (mark for mark in scene.marks if isinstance(mark, Time) and bounds.low in mark.readings):
        if scene.clause_before(time.start).endswith("after ") and (passed := offered & {*time.readings}):
            later = clock(minutes(str(passed.pop())) + 1)
            return c.Constrain(command.domain, field.key, Between(later, bounds.high))
    return command


def _is_too_late(scene: Scene, command: Command, commands: Sequence[Command]) -> bool:
    """A ride cannot leave after it must arrive, so that time is the connection's."""
    if not (isinstance(command, c.Give) and _CONNECTION.search(scene.text)):
        return False
    details = scene.town.schema[command.domain].details
    own = {details[e.detail].role: e.value for e in commands if isinstance(e, c.Give) and e.detail in details}
    return details[command.detail].role is Role.DEPARTS and command.value >= own.get(Role.ARRIVES, "99")


def _in_time(scene: Scene, command: Command) -> Command:
    """A ride "in time for the train" must arrive when that leaves."""
    if not (isinstance(command, c.Refer) and command.source and _CATCHING.search(scene.text)):
        return command
    end = scene.town.schema[command.domain].details.get(command.key)
    departs, row = (
        scene.town.schema[command.source].field_for(Role.DEPARTS),
        scene.context.focus.get(command.source),
    )
    time = row.value(departs) if row and end and end.role is Role.ARRIVES else None
    return c.Give(command.domain, command.key, str(time)) if time else command


def _there(scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
    """ "A taxi there" goes to the venue that was last spoken of."""
    for order in (each for each in commands if isinstance(each, c.Book) and scene.context.focus):
        domain = scene.town.schema[order.domain]
        end = domain.detail_for(Role.DESTINATION)
        is_given = any(isinstance(e, c.Give | c.Refer) and end and end.key in astuple(e) for e in commands)
        if end and not is_given and f"{domain.noun} there" in scene.text.lower():
            yield c.Refer(domain.key, end.key)


def _of_what_is_booked(scene: Scene, command: Command, commands: Sequence[Command]) -> Command:
    """In "my train is late, push it back", with no train booked, the train is only the reason."""
    if not (isinstance(command, c.Change) and command.which.domain and command.which.is_vague):
        return command
    booked = {each.domain for each in scene.context.bookings}
    altered = {each.domain for each in commands if isinstance(each, c.Give | c.Shift)}
    is_reason = command.which.domain not in booked and len(altered) == 1 and altered <= booked
    return c.Change(c.Which(altered.pop())) if is_reason else command


def _way_back(scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
    """ "One back to the station" is a second ride, and no change to the first."""
    if not _BACK.search(scene.text) or any(isinstance(e, c.Book | c.Change | c.Cancel) for e in commands):
        return
    booked = {each.domain for each in scene.context.bookings} - {scene.context.filling}
    for key in booked & {each.domain for each in commands if isinstance(each, c.Give)}:
        if scene.town.schema[key].shape is Shape.SERVICE:
            yield c.Book(key, is_return=True)
    for domain, roles in journeys_sought(scene, commands):
        if domain.key in booked and roles.isdisjoint(ENDS):
            yield c.Book(domain.key, is_return=True)


def _by_its_time(scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
    """A journey goes by when it leaves: "the 7:15 from Ely"."""
    times = [mark for mark in scene.marks if isinstance(mark, Time) and mark.is_figures]
    if len(times) != 1 or scene.clause_before(times[0].start).split()[-1:] != ["the"]:
        return
    for domain, roles in journeys_sought(scene, commands):
        departs = domain.field_for(Role.DEPARTS)
        if departs and roles.isdisjoint(TIMES) and not scene.is_negated(times[0].start):
            yield setting(domain, departs, choose_time(times[0], Role.DEPARTS, scene.marks))


def _to_catch(scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
    """A ride "to catch that train" is on its day, and to its station."""
    words, schema = _CATCHING.search(scene.text), scene.town.schema
    journeys = [
        (booking, domain)
        for booking in (scene.context.bookings if words else ())
        if (domain := schema.get(booking.domain)) and domain.shape is Shape.TIMETABLE
    ]
    if not words or len(journeys) != 1 or words["noun"].lower() != journeys[0][1].noun:
        return
    (booking, timetable), given = journeys[0], [each for each in commands if isinstance(each, c.Give)]
    origin = timetable.field_for(Role.ORIGIN)
    stop = booking.details.get(origin.key, "") if origin else ""
    station = origin.spellings.get(stop, stop) if origin else ""
    implied = {
        Role.DATE: booking.details.get(DATE_KEY),
        Role.DESTINATION: station if "station" in station.lower() else station and f"{station} station",
    }
    for key in {each.domain for each in commands if isinstance(each, c.Give | c.Book | c.Seek)}:
        for role, value in implied.items() if schema[key].shape is Shape.SERVICE else ():
            detail = schema[key].detail_for(role)
            if detail and value and all(each.detail != detail.key for each in given):
                yield from (c.Give(key, detail.key, value), Signal.UNSURE)
