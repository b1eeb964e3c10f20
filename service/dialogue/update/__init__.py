"""Makes a new state from a message's commands."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from msgspec.structs import replace

from service.dialogue.acts import Move
from service.dialogue.commands import Ambiguous, Book, Cancel, Command, Seek, Show, Signal, Total, Unheld
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import Draft, State
from service.dialogue.update.anaphora import resolve_anaphora
from service.dialogue.update.answers import resolve_answer
from service.dialogue.update.business import at_business, resolve_business
from service.dialogue.update.changes import take_selections
from service.dialogue.update.contacts import resolve_contact
from service.dialogue.update.descriptions import resolve_descriptions
from service.dialogue.update.drafts import drop_drafts, update_draft
from service.dialogue.update.frames import is_a_search, update_frame, with_total, with_wishes
from service.dialogue.update.needs import without_needs
from service.dialogue.update.notes import resolve_notes, set_aside, with_promised
from service.dialogue.update.orders import resolve_orders
from service.dialogue.update.prices import resolve_prices
from service.dialogue.update.requests import make_room, split
from service.dialogue.update.returns import with_returns
from service.dialogue.update.selection import Selection, select
from service.dialogue.update.shifts import resolve_shifts
from service.dialogue.update.sorts import resolve_sorts
from service.dialogue.update.vacancies import resolve_vacancies, with_vacancies
from service.schema import Shape


@dataclass(frozen=True, slots=True)
class Update:
    """Of a whole message, or of one of its requests."""

    before: State
    state: State  # has taken in the message; `said` is still the last reply
    heard: Commands  # as the tracker read them
    commands: Commands  # with all that they point to or imply spelt out
    selections: tuple[Selection, ...]
    lost: tuple[str, ...]  # the domains whose row in focus the town no longer has
    parts: tuple["Update", ...] = ()  # of a message: one for each request

    def says_yes_to(self, move: Move) -> bool:
        return self.before.has_asked(move) and self.heard.has(Signal.YES)

    def about(self, draft: Draft) -> "Update":
        """As a draft sees the message: with its own frame, and the last request that was about it."""
        own = (
            part
            for part in reversed(self.parts)
            if draft.domain in part.commands.domains and draft.is_same(part.state.draft(draft.domain))
        )
        others = dataclasses.replace(self, commands=self.commands.without(*self.commands.about(draft.domain)))
        as_it_stands = next(filter(draft.is_same, self.state.all_drafts), draft)
        return dataclasses.replace(next(own, others), state=self.state.resuming(as_it_stands))


def update(before: State, heard: Sequence[Command], situation: Situation) -> Update:
    is_emergency = Signal.EMERGENCY in heard
    message = (
        Commands([Signal.EMERGENCY]) if is_emergency else resolve_contact(Commands(heard), before, situation)
    )
    state = _next_turn(before, message, situation)
    said = state.said
    parts: list[Update] = []
    settled: list[Draft] = []
    # A message that goes through several things, at a read-back, has told them apart.
    booked = {each.domain for each in situation.standing(state) if state.pending and message.domains[1:]}
    for request in split(message, state, situation):
        if parts:  # only the first can answer the last reply, and a question is answered once
            told = tuple(act for act in said if not act.move.is_question and act.move is not Move.READ_BACK)
            frames = {key: replace(frame, questions=()) for key, frame in state.frames.items()}
            state = replace(state, said=told, frames=frames).queuing(settled)
            request = with_promised(request, before, state)
        part = _take(
            request,
            state if parts else before,
            make_room(request, state, settled, situation),
            situation,
            booked,
        )
        domains = [*part.commands.domains, *(each.domain for each in state.pending if Signal.YES in request)]
        settled += (draft for draft in part.state.drafts if draft.domain in domains)
        parts.append(part)
        state = part.state
    commands = Commands(each for part in parts for each in part.commands)
    undecided = [part.state.choosing for part in parts[:-1] if part.state.is_choosing and part.selections]
    if undecided and not any(part.selections for part in parts[-1:]):
        state = replace(state, choosing=undecided[-1])  # a later request is no answer to "which booking?"
    if len({(each.domain, each.place) for each in settled}) + commands.has(Cancel) + bool(undecided) > 1:
        state = state.queuing(settled)
    if commands.has(Ambiguous):  # what was read back waits while the agent asks what was meant
        state = state.queuing([each for each in state.all_drafts if before.is_read_back(each)])
        state = _with_unclear_draft(state, parts)
    state = without_needs(state, before, commands, situation)
    state = with_returns(state, before, situation)
    selections = tuple(each for part in parts for each in part.selections)
    lost = tuple(key for part in parts for key in part.lost)
    return Update(
        before, replace(state, said=said), Commands(heard), commands, selections, lost, tuple(parts)
    )


def _with_unclear_draft(state: State, parts: Sequence[Update]) -> State:
    """The answer to "this or that?" is for the request that raised it, and not for a later one."""
    unclear = (part.state.draft(e.domain or "") for part in parts for e in part.commands.of(Ambiguous))
    meant = next(unclear, None)
    return reduce(State.resuming, (each for each in state.parked if each.is_same(meant)), state)


def _take(heard: Commands, before: State, state: State, situation: Situation, named: set[str]) -> Update:
    schema = situation.town.schema
    commands = resolve_answer(resolve_prices(heard, state, situation), state, schema, named)
    commands = resolve_business(commands, situation.town)
    commands = resolve_vacancies(commands, state, situation)
    commands = resolve_descriptions(commands, state, situation)
    commands = resolve_sorts(commands, state, situation)
    commands = resolve_anaphora(commands, state, situation)
    commands = resolve_orders(commands, state, situation)
    commands = resolve_notes(commands, state, situation)
    selections = tuple(
        select(each, commands, state, situation) for each in commands.orders + commands.of(Show)
    )

    state = drop_drafts(state, commands, selections)
    state, commands = take_selections(selections, state, commands, situation)
    state, commands = set_aside(commands, state)
    commands = resolve_shifts(commands, state, situation)
    commands = commands.plus(*(Seek(key) for key in _implied_searches(commands, state, situation)))
    lost = tuple(key for key in schema if _is_lost(key, state, commands, situation))
    for key in lost:
        name = schema[key].name
        frame = replace(state.frame(key).without(name.key if name else ""), focus=None, is_booked=False)
        state = state.without_draft(key).turned_to(key, frame)
        commands = commands.without(*commands.about(key).of(Book)).plus(Seek(key))

    for domain in (schema[key] for key in commands.domains):
        frame = update_frame(domain, commands, state, situation)
        frame = with_total(domain, with_wishes(domain, frame, commands, state, situation), commands)
        state = update_draft(domain, commands, state.turned_to(domain.key, frame), state, situation)
    return Update(before, with_vacancies(state, commands, situation), heard, commands, selections, lost)


def _next_turn(state: State, commands: Commands, situation: Situation) -> State:
    if commands.has(Signal.START_OVER):
        state = State(state.turn, references=state.references, awaited=state.awaited, history=state.history)
    state = at_business(state.forgetting(situation.is_to_come), situation.town).keeping(
        lambda draft: (
            situation.is_bookable(draft.domain) and (not draft.changes or situation.booking(draft.changes))
        )
    )
    return replace(state, turn=state.turn + 1, misses=state.misses + 1 if commands.is_missed else 0)


def _implied_searches(commands: Commands, state: State, situation: Situation) -> list[str]:
    """A wish that rows fit, or a total where no row is yet in view, needs a search to answer it."""
    keys = [each.domain for each in commands.of(Unheld) if each.fits and is_a_search(each, state, situation)]
    unseen = [each.domain for each in commands.of(Unheld) if each.fits and not each.answers]
    unseen += [each.domain for each in commands.of(Total) if not situation.standing(state, each.domain)]
    keys += [key for key in unseen if key and not state.frame(key).focus and not state.draft(key)]
    venues = (key for key in keys if key and situation.town.schema[key].shape is not Shape.SERVICE)
    return [key for key in venues if key not in commands.domains]


def _is_lost(domain: str, state: State, commands: Commands, situation: Situation) -> bool:
    """Whether "it" is a row that has gone. No other may take its place unannounced."""
    draft, says = state.draft(domain), commands.about(domain)
    if not (draft or says) or says.searches or (draft and draft.changes):
        return False
    key = (draft and draft.row) or state.frame(domain).focus
    return key is not None and situation.row(key) is None
