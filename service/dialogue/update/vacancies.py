"""What a question about free times does: it opens a draft, which lists them until the user names one."""

from collections.abc import Iterator

from msgspec.structs import replace

from service.dialogue import commands as c
from service.dialogue.commands import Command, Vacancies
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.schema import Role, Shape
from service.schema.details import STAY, TIME


def resolve_vacancies(commands: Commands, state: State, situation: Situation) -> Commands:
    for asked in commands.of(Vacancies):
        commands = commands.plus(*_implied(asked, commands, state, situation))
    return commands


def with_vacancies(state: State, commands: Commands, situation: Situation) -> State:
    """`state` has the drafts as the message leaves them."""
    drafts = []
    for draft in state.drafts:
        says, domain = commands.about(draft.domain), situation.town.schema[draft.domain]
        is_timed = (
            TIME.key in domain.details and domain.shape is Shape.VENUES and STAY.key not in domain.details
        )
        is_open = is_timed and not any(give.detail == TIME.key for give in says.of(c.Give))
        wants = next((each.wants for each in says.of(Vacancies)), draft.vacancies)
        drafts.append(replace(draft, vacancies=wants if is_open else None))
    return replace(state, drafts=tuple(drafts))


def _implied(asked: Vacancies, commands: Commands, state: State, situation: Situation) -> Iterator[Command]:
    domain, says, frame = (
        situation.town.schema[asked.domain],
        commands.about(asked.domain),
        state.frame(asked.domain),
    )
    if domain.shape is Shape.TIMETABLE:
        is_last, departs = asked.wants == "latest", domain.keys(Role.DEPARTS)[0]
        yield (
            c.Browse(domain.key, c.Browsing.LIST)
            if asked.wants == "any"
            else c.Sort(domain.key, departs, is_last)
        )
    elif not domain.details:
        yield c.Ask(domain.key, domain.hours.key) if domain.hours else c.Book(domain.key)
    elif not (state.draft(domain.key) or commands.orders or says.has(c.Book)):
        booked = [each for each in situation.standing(state, domain.key) if each.row == frame.focus]
        is_about_booking = booked and frame.is_booked and not says.without(Vacancies, c.Seek)
        yield c.Change(c.Which(reference=booked[-1].reference)) if is_about_booking else c.Book(domain.key)
