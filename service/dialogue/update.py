"""Makes a new state from a message's commands."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from service.booking.record import Action
from service.dialogue.acts import Move
from service.dialogue.amendments import aim_at, amendments, open_change, resolve_shifts
from service.dialogue.anaphora import resolve
from service.dialogue.answers import spell_out
from service.dialogue.drafts import drop_drafts, update_draft
from service.dialogue.frames import update_frame
from service.dialogue.heard import Commands
from service.dialogue.orders import settle
from service.dialogue.selection import Selection, select
from service.dialogue.situation import Situation
from service.dialogue.state import Choosing, State
from service.schema import Schema, Shape
from service.understanding.commands import Book, Cancel, Change, Command, Seek, Show, Signal, Sort, Unheld


@dataclass(frozen=True, slots=True)
class Update:
    before: State
    state: State  # has taken in the message; `said` is still the last reply
    heard: Commands  # as the tracker read them
    commands: Commands  # with all that they point to or imply spelt out
    selections: tuple[Selection, ...]
    lost: tuple[str, ...]  # the domains whose row in focus the town no longer has

    def with_state(self, state: State) -> "Update":
        return Update(self.before, state, self.heard, self.commands, self.selections, self.lost)

    def has_said_yes_to(self, move: Move) -> bool:
        question = self.before.question
        return question is not None and question.move is move and self.heard.has(Signal.YES)


def update(state: State, heard: Sequence[Command], situation: Situation) -> Update:
    before, schema = state, situation.town.schema
    commands = Commands([Signal.EMERGENCY] if Signal.EMERGENCY in heard else heard)
    if commands.has(Signal.START_OVER):
        state = State(state.turn, references=state.references, awaited=state.awaited, history=state.history)
    state = replace(
        state,
        turn=state.turn + 1,
        misses=state.misses + 1 if commands.is_missed else 0,
        drafts=tuple(
            draft for draft in state.drafts if draft.domain in schema and schema[draft.domain].details
        ),
    )

    commands = spell_out(_admit_unordered(commands, schema), state, schema)
    commands = settle(resolve(commands, state, situation), state, situation)
    orders = [command for command in commands if isinstance(command, Change | Cancel | Show)]
    selections = tuple(select(order, commands, state, situation) for order in orders)
    state, commands = _take_orders(drop_drafts(state, commands), commands, selections, situation)
    commands = resolve_shifts(commands, state, situation)

    lost = _lost(state, commands, situation)
    for key in lost:
        state, commands = (
            _let_go(state, key, schema),
            commands.without(*commands.about(key).of(Book)).plus(Seek(key)),
        )
    for domain in (schema[key] for key in commands.domains):
        frame, says = state.frame(domain.key), commands.about(domain.key)
        searched = frame if domain.shape is Shape.SERVICE else update_frame(domain, says, state, situation)
        state = update_draft(state.turned_to(domain.key, searched), domain, commands, frame, situation)
    return Update(before, state, Commands(heard), commands, selections, lost)


def _lost(state: State, commands: Commands, situation: Situation) -> tuple[str, ...]:
    """Where "it" is a row that has gone, no other takes its place unannounced."""
    lost = []
    for domain in dict.fromkeys((*commands.domains, *(draft.domain for draft in state.drafts))):
        draft = state.draft(domain)
        key = (draft.row if draft else None) or state.frame(domain).focus
        if (
            key
            and not situation.row(key)
            and not commands.about(domain).searches
            and not (draft and draft.changes)
        ):
            lost.append(domain)
    return tuple(lost)


def _let_go(state: State, domain: str, schema: Schema) -> State:
    name = schema[domain].name
    constraints = {
        key: each for key, each in state.frame(domain).constraints.items() if not name or key != name.key
    }
    return state.without_draft(domain).with_frame(domain, constraints=constraints, focus=None)


def _admit_unordered(commands: Commands, schema: Schema) -> Commands:
    for sort in commands.of(Sort):
        field = schema[sort.domain].fields[sort.field]
        if not field.is_ordered:
            unheld = Unheld(sort.domain, field.label, is_question=False)
            commands = commands.without(sort).plus(Seek(sort.domain), unheld)
    return commands


def _take_orders(
    state: State, commands: Commands, selections: Sequence[Selection], situation: Situation
) -> tuple[State, Commands]:
    """A change that fits one booking opens a draft. The details of one that does not are not applied."""
    schema = situation.town.schema
    state = state.with_references(each.reference for selection in selections for each in selection.bookings)
    if selections or not (commands.is_missed or commands.has(Signal.REPEAT)):
        state = replace(state, choosing=None)
    for selection in selections:
        is_change = isinstance(selection.order, Change)
        wished = amendments(commands) if is_change else ()
        booking = selection.bookings[0] if len(selection.bookings) == 1 else None
        if selection.is_ambiguous:
            references = tuple(each.reference for each in selection.bookings)
            action = Action.CHANGE if is_change else Action.CANCEL
            state = replace(state, choosing=Choosing(action, references, wished))
        if (
            is_change
            and booking
            and booking.stands
            and booking.domain in schema
            and schema[booking.domain].details
        ):
            return open_change(state, booking, situation), aim_at(booking, commands, schema)
        commands = commands.without(*wished)
    for selection in selections:
        # "Cancel the hotel" raises no search for one.
        kinds = {selection.order.which.domain, *(booking.domain for booking in selection.bookings)}
        commands = commands.without(*(Seek(kind) for kind in kinds if kind))
    return state, commands
