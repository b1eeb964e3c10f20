"""Makes a new state from a message's commands."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from service.dialogue.acts import Move
from service.dialogue.commands import Book, Command, Seek, Show, Signal
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.dialogue.update.anaphora import resolve_anaphora
from service.dialogue.update.answers import resolve_answer
from service.dialogue.update.changes import take_selections
from service.dialogue.update.drafts import drop_drafts, update_draft
from service.dialogue.update.frames import update_frame
from service.dialogue.update.orders import resolve_orders
from service.dialogue.update.selection import Selection, select
from service.dialogue.update.shifts import resolve_shifts
from service.dialogue.update.sorts import resolve_sorts


@dataclass(frozen=True, slots=True)
class Update:
    before: State
    state: State  # has taken in the message; `said` is still the last reply
    heard: Commands  # as the tracker read them
    commands: Commands  # with all that they point to or imply spelt out
    selections: tuple[Selection, ...]
    lost: tuple[str, ...]  # the domains whose row in focus the town no longer has

    def says_yes_to(self, move: Move) -> bool:
        return self.before.has_asked(move) and self.heard.has(Signal.YES)


def update(before: State, heard: Sequence[Command], situation: Situation) -> Update:
    schema = situation.town.schema
    commands = Commands([Signal.EMERGENCY] if Signal.EMERGENCY in heard else heard)
    state = _next_turn(before, commands, situation)

    commands = resolve_answer(commands, state, schema)
    commands = resolve_sorts(commands, state, situation)
    commands = resolve_anaphora(commands, state, situation)
    commands = resolve_orders(commands, state, situation)
    selections = tuple(
        select(each, commands, state, situation) for each in commands.orders + commands.of(Show)
    )

    state = drop_drafts(state, commands)
    state, commands = take_selections(selections, state, commands, situation)
    commands = resolve_shifts(commands, state, situation)
    lost = tuple(key for key in schema if _is_lost(key, state, commands, situation))
    for key in lost:
        name = schema[key].name
        frame = replace(state.frame(key).without(name.key if name else ""), focus=None, is_booked=False)
        state = state.without_draft(key).turned_to(key, frame)
        commands = commands.without(*commands.about(key).of(Book)).plus(Seek(key))

    for domain in (schema[key] for key in commands.domains):
        focus = state.frame(domain.key).focus
        frame = update_frame(domain, commands.about(domain.key), state, situation)
        state = update_draft(domain, commands, state.turned_to(domain.key, frame), focus, situation)
    if len(orders := commands.of(Book)) > 1 and (first := state.draft(orders[0].domain)):
        state = state.with_draft(first)  # they are seen to in the order given
    return Update(before, state, Commands(heard), commands, selections, lost)


def _next_turn(state: State, commands: Commands, situation: Situation) -> State:
    if commands.has(Signal.START_OVER):
        state = State(state.turn, references=state.references, awaited=state.awaited, history=state.history)
    possible = (draft for draft in state.drafts if situation.is_bookable(draft.domain))
    drafts = tuple(draft for draft in possible if not draft.changes or situation.booking(draft.changes))
    misses = state.misses + 1 if commands.is_missed else 0
    return replace(state, turn=state.turn + 1, drafts=drafts, misses=misses)


def _is_lost(domain: str, state: State, commands: Commands, situation: Situation) -> bool:
    """Whether "it" is a row that has gone. No other may take its place unannounced."""
    draft, says = state.draft(domain), commands.about(domain)
    if not (draft or says) or says.searches or (draft and draft.changes):
        return False
    key = (draft and draft.row) or state.frame(domain).focus
    return key is not None and situation.row(key) is None
