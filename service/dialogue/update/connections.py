"""Times that follow from another part of the outing: a taxi that meets a train, or is in time for dinner."""

from collections.abc import Iterator

from service.dialogue.carrying import setting
from service.dialogue.commands import Book, Command, Constrain, Give, Refer, Retract, Shift, WrongWeekday
from service.dialogue.heard import Commands
from service.dialogue.outing import TO_ALIGHT, TO_BOARD, Engagement, by_role, engagements
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.schema import Domain, Field, Role, Shape
from service.schema.calendar import DAY_MINUTES, clock, days_after, minutes
from service.schema.slots import ENDS, TIMES

# In minutes. Each result is read back, so the user can choose otherwise.
TO_GET_THERE, TO_VISIT = 30, 90


def related_time(
    refer: Refer, field: Field, says: Commands, state: State, situation: Situation
) -> Iterator[Command]:
    """The time, with the day and the place that go with it. Nothing, if it is simply the same time."""
    domain = situation.town.schema[refer.domain]
    timed = (e for e in engagements(state, situation) if not e.values.keys().isdisjoint(TIMES))
    other = next((e for e in timed if refer.source in (None, e.domain.key) and e.domain is not domain), None)
    if other is None or other.domain.shape is domain.shape:
        return
    shift = next((each.amount for each in says.of(Shift) if each.key == field.key), None)
    place = next(
        (each.value for each in says.of(Give) if domain.details[each.detail].role is Role.DESTINATION), None
    )
    is_bound_there = place is not None and place == other.name
    is_before = field.role is Role.ARRIVES or is_bound_there or (shift or 0) < 0
    if is_bound_there and shift is None:
        field = domain.detail_for(Role.ARRIVES) or field
    days, time = divmod(_moment(domain, other, is_before, has_offset=shift is not None), DAY_MINUTES)
    yield setting(domain, field, clock(time))

    implied = {Role.DATE: days_after(day, days)} if (day := other.values.get(Role.DATE)) else {}
    if domain.shape is Shape.SERVICE:
        end, stop = (Role.DESTINATION, Role.ORIGIN) if is_before else (Role.ORIGIN, Role.DESTINATION)
        implied |= {end: name} if (name := other.place(stop)) else {}
    told = {each.detail for each in says.of(Give)} | {each.field for each in says.of(Constrain)}
    told |= {each.key for each in says.of(Refer)}
    for role, value in implied.items():
        if (own := domain.detail_for(role) or domain.field_for(role)) and own.key not in told:
            yield setting(domain, own, value)


def in_time(commands: Commands, state: State, situation: Situation) -> Commands:
    """A new ride to a venue, for the very minute of the booking there, is to arrive then and not to leave."""
    schema = situation.town.schema
    for domain in (schema[key] for key in commands.domains if schema[key].shape is Shape.SERVICE):
        gives = {domain.details[each.detail].role: each for each in commands.about(domain.key).of(Give)}
        leaving, goal, arrives = (
            gives.get(Role.DEPARTS),
            gives.get(Role.DESTINATION),
            domain.detail_for(Role.ARRIVES),
        )
        if not (leaving and goal and arrives) or Role.ARRIVES in gives or state.draft(domain.key):
            continue
        for visit in (each for each in engagements(state, situation) if each.name == goal.value):
            told = {each.detail: each.value for each in commands.about(visit.domain.key).of(Give)}
            if (visit.values | by_role(visit.domain, told)).get(Role.TIME) == leaving.value:
                return commands.without(leaving).plus(setting(domain, arrives, leaving.value))
    return commands


def day_of_journey(domain: Domain, says: Commands, state: State, situation: Situation) -> Iterator[Command]:
    """One that is sought or ordered with no day is for the outing's only day, or comes in for its first."""
    day, told = domain.field_for(Role.DATE), {each.field for each in says.of(Constrain)}
    if (
        domain.shape is not Shape.TIMETABLE
        or not day
        or not (says.has(Book) or told & {*domain.keys(*ENDS)})
        or day.key in {*told, *state.frame(domain.key).constraints}
    ):
        return
    firm = (each for each in engagements(state, situation) if each.is_firm and each.domain is not domain)
    days = sorted({e for each in firm for e in (each.values.get(Role.DATE), each.last_day) if e})
    is_coming_in = told & {*domain.keys(*ENDS)} == {*domain.keys(Role.ORIGIN)}
    if days and (is_coming_in or len(days) == 1) and not says.has(WrongWeekday, Refer, Retract, Shift):
        yield setting(domain, day, days[0])


def _moment(domain: Domain, other: Engagement, is_before: bool, *, has_offset: bool) -> int:
    """With an offset of the user's own, there is no margin besides."""
    times = [minutes(other.values[role]) for role in TIMES if role in other.values]
    start, end = times[0], times[-1] + DAY_MINUTES * (times[-1] < times[0])
    is_ride = Shape.SERVICE in (domain.shape, other.domain.shape)
    if has_offset:
        return start if is_before else end
    if is_before:
        return start - (TO_BOARD * (other.domain.shape is Shape.TIMETABLE) if is_ride else TO_GET_THERE)
    if other.domain.shape is Shape.VENUES:
        return start + TO_VISIT
    return end + (TO_ALIGHT if is_ride else TO_GET_THERE)
