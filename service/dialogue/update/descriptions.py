"""Wishes that describe a row in view, and so are no new search: "the one with parking"."""

from service.database import Row
from service.database.landmarks import area_key, area_of
from service.dialogue.acts import Move
from service.dialogue.commands import (
    Ask,
    Book,
    Browse,
    Browsing,
    Command,
    Compare,
    Constrain,
    Either,
    Near,
    Pick,
    Signal,
    Sort,
)
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.schema import Anything, Domain, Kind, NoneOf, OpenAt, Role, Shape
from service.schema.constraints import only_value


def resolve_descriptions(commands: Commands, state: State, situation: Situation) -> Commands:
    for domain in (situation.town.schema[key] for key in commands.domains):
        says = commands.about(domain.key)
        if domain.shape is Shape.VENUES and domain.name and not (commands.orders or says.has(Either)):
            commands = _with_listed_row(domain, commands, state, situation)
            commands = _with_named_row(domain, commands, state, situation)
            commands = _with_row_in_focus(domain, commands, state, situation)
    return commands


def _with_listed_row(domain: Domain, commands: Commands, state: State, situation: Situation) -> Commands:
    """After "which one?", wishes that just one row meets pick it, and "you choose" picks the first."""
    says, wishes = commands.about(domain.key), commands.about(domain.key).of(Constrain)
    if not state.has_asked(Move.ASK_PICK, about=domain.key) or says.has(Pick, Compare) or says.reorders:
        return commands
    listed = [row for key in state.listed if (row := situation.row(key)) and row.domain == domain.key]
    fitting = [row for row in listed if all(_meets(row, each, situation) for each in wishes)]
    is_ruling_out = all(isinstance(each.constraint, NoneOf) for each in wishes)
    is_browsing = says.browsing - {Browsing.RECOMMEND} and not (is_ruling_out and wishes)
    is_picked = len(fitting) == 1 if wishes else Browsing.RECOMMEND in says.browsing
    if is_browsing or not (fitting and is_picked) or any(each.constraint == Anything() for each in wishes):
        return commands
    return commands.without(*says.of(Browse)).plus(Pick(domain.key, fitting[0].key))


def _with_named_row(domain: Domain, commands: Commands, state: State, situation: Situation) -> Commands:
    """Of "the Chandlery, in the north", which is in the south, the reply says where it is.

    But to name the row in focus while asking for what it is not is only to complain of it.
    """
    says, wishes = commands.about(domain.key), commands.about(domain.key).of(Constrain)
    names = [e for e in wishes if domain.fields[e.field] is domain.name and only_value(e.constraint)]
    rows = situation.town.find(domain.key, {names[0].field: names[0].constraint}) if names else []
    if len(rows) != 1:
        return commands
    unmet = [each for each in wishes if not _meets(rows[0], each, situation)]
    wants_another = Browsing.MORE in says.browsing or any(each.is_relative for each in says.of(Sort))
    wants_another |= not says.has(Ask) and any(
        domain.fields[e.field].kind not in (Kind.FLAG, Kind.HOURS) for e in unmet
    )
    if wants_another and rows[0].key == state.frame(domain.key).focus and not says.has(Book, Compare, Pick):
        return commands.without(names[0])
    asks = (Ask(domain.key, each.field, each.constraint) for each in unmet)
    return commands.without(*unmet).plus(*asks, Signal.UNSURE) if unmet else commands


def _with_row_in_focus(domain: Domain, commands: Commands, state: State, situation: Situation) -> Commands:
    """In a question about it, "on Tuesday" and "from the centre" are part of the question, and no search."""
    says, row = commands.about(domain.key), situation.row(state.frame(domain.key).focus)
    if not (row and commands.asks) or says.has(Browse, Pick, Compare) or says.reorders:
        return commands
    how_far = [each for each in says.of(Near) if not each.row or area_of(each.row)]
    rest, meant = commands, list[Command]()
    for wish in says.of(Constrain):
        field, value = domain.fields[wish.field], only_value(wish.constraint)
        if isinstance(wish.constraint, OpenAt) and Ask(domain.key, field.key) in says:
            rest = rest.without(wish, Ask(domain.key, field.key))
            meant.append(Ask(domain.key, field.key, wish.constraint))
        elif field.role is Role.AREA and value and how_far:
            rest = rest.without(wish, how_far[0])
            meant.append(Near(domain.key, area_key(str(value)), is_question=True))
        elif not _meets(row, wish, situation):
            return commands  # it is about another row
    return rest.plus(*meant)


def _meets(row: Row, wish: Constrain, situation: Situation) -> bool:
    return row in situation.town.find(row.domain, {wish.field: wish.constraint})
