"""What "near the hotel" and "how far is it?" are measured from."""

from collections.abc import Iterator

from msgspec.structs import replace

from service.database import Row
from service.dialogue.carrying import setting
from service.dialogue.commands import Command, Near, Refer, Seek, Unheld
from service.dialogue.comparison import compared
from service.dialogue.heard import Commands
from service.dialogue.search import look_up
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.dialogue.update.frames import update_frame
from service.schema import Domain, Role, Shape

_SAMPLED_ROWS = 100


def resolve_near(near: Near, commands: Commands, state: State, situation: Situation) -> list[Command]:
    """With no positions to go by, the same area is the best that can be done, and the reply admits it."""
    town, domain, says = situation.town, situation.town.schema[near.domain], commands.about(near.domain)
    frame, pair = state.frame(domain.key), compared(domain, says, state, situation)
    key = near.row
    if near.is_question and not (key or near.source):
        key = pair[1].key if len(pair) == 2 else frame.order.near if frame.order else None
    anchor = town.place(key) if key else next(_in_view(near, commands, state, situation), None)
    if near.is_question:
        is_between_two = anchor and (pair or (near.row and says.searches) or anchor.key != frame.focus)
        unknown = Unheld(None, "the distance", is_question=True)
        return [replace(near, row=anchor.key) if anchor and is_between_two else unknown]
    if anchor and anchor.position and any(row.position for row in town.rows(domain.key)[:_SAMPLED_ROWS]):
        return [replace(near, row=anchor.key)]
    area = anchor.value(town.schema[anchor.domain].field_for(Role.AREA)) if isinstance(anchor, Row) else None
    field = domain.field_for(Role.AREA)
    search = setting(domain, field, area) if area and field else Seek(domain.key)
    return [search, Unheld(domain.key, "nearby", is_question=False)]


def sources(command: Refer | Near, state: State, situation: Situation) -> list[Domain]:
    """Most recently discussed first, though the command's own comes last unless it has just been booked."""
    keys = [command.source] if command.source else list(reversed(state.frames))
    keys.sort(key=lambda key: key == command.domain and not state.frame(key).is_booked)
    return [situation.town.schema[key] for key in keys if key in situation.town.schema]


def _in_view(near: Near, commands: Commands, state: State, situation: Situation) -> Iterator[Row]:
    """The venues in focus, and those that this reply is about to offer."""
    beside = [key for key in commands.domains if key != near.domain and near.source in (None, key)]
    domains = [*(situation.town.schema[key] for key in beside), *sources(near, state, situation)]
    for domain in (each for each in domains if each.shape is Shape.VENUES):
        frame = state.frame(domain.key)
        if domain.key in beside:
            frame = update_frame(domain, commands.without(Near), state, situation)
        if row := situation.row(frame.focus):
            yield row
        elif domain.key != near.domain and (frame.order or frame.constraints or frame.wishes):
            search = look_up(domain, frame, situation)
            listed = [row for row in map(situation.row, state.listed) if row and row.domain == domain.key]
            is_undecided = (
                len(listed) > 1 and all(row in search.matches for row in listed) and not frame.order
            )
            yield from () if is_undecided else search.matches[:1]
