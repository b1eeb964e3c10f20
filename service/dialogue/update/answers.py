"""An answer means whatever the last reply's question makes it mean."""

from collections.abc import Collection

from msgspec.structs import replace

from service.dialogue import commands as c
from service.dialogue.acts import Act, Move
from service.dialogue.carrying import carried, setting
from service.dialogue.commands import Browsing, Command, Signal
from service.dialogue.heard import Commands
from service.dialogue.state import State
from service.schema import YES, Anything, Domain, Kind, OneOf, Schema
from service.schema.slots import slot


def resolve_answer(commands: Commands, state: State, schema: Schema, named: Collection[str] = ()) -> Commands:
    """Adds the commands that an answer stands for. A yes to a read-back is left to the rule of consent.

    Details in the `named` domains are surely meant for those.
    """
    if commands.has(Signal.DECLINE) and not commands.has(c.Book, c.Change):
        return commands.without(c.Give, c.Shift, c.Retract)  # "don't change it to Saturday"
    match state.said:
        case [Act(Move.DONE, request=done)] if done and commands.without(Signal.UNSURE) == (Signal.NO,):
            return commands.plus(c.Change(c.Which(reference=done.reference)))  # nothing was asked: it objects
    if state.question and state.has_asked(Move.ASK_DETAIL, Move.ASK_CONSENT) and not state.awaits_cancelling:
        is_at_home = any(key in commands.domains for key in (*named, *(e.domain for e in state.pending)))
        others = (replace(state.question, domain=each.domain) for each in reversed(state.pending))
        aimed = (_aimed_at(each, commands, schema) for each in (state.question, *others))
        commands = commands if is_at_home else next((each for each in aimed if each != commands), commands)
    if state.question and state.has_asked(Move.ASK_MEANT):
        commands = _with_any_reading(state.question, commands, schema)
    is_yes = commands.has(Signal.YES) and not commands.without(Signal.YES, Signal.THANK, Signal.UNSURE)
    if is_yes and state.domain and not state.pending and any(act.move is Move.DROPPED for act in state.said):
        frame = state.frame(state.domain)
        if frame.details and not frame.is_booked:  # it comes too late for its read-back, and so gets another
            return Commands((c.Book(state.domain), Signal.UNSURE))
    question = state.question or next(
        (act for act in state.said if act.move in (Move.OFFER, Move.INFORM)), None
    )
    if not question or commands.orders or commands.has(Signal.YES) == commands.has(Signal.NO):
        return commands
    domain = schema.get(question.domain or "")
    says = commands.about(domain.key) if domain else commands
    mends = (c.Book, c.Give, c.Shift, c.Refer, c.Retract)
    read_back = [commands.about(request.domain) for request in state.pending]
    if any(each.searches or each.has(*mends) for each in (says, *read_back)):
        return commands  # "no, a cheaper one" says what it means
    if commands.has(c.Note) and state.pending:
        return commands
    is_bare = not (commands.domains or commands.asks or commands.has(Signal.BYE, Signal.NEVER_MIND))
    if commands.has(Signal.NO):
        return commands.plus(*_no(question, domain, commands, is_bare))
    if domain and question.move is Move.ASK_BOOK and not commands.asks and not commands.has(Signal.BYE):
        return Commands((c.Book(domain.key), *commands))
    return commands.plus(*_yes(question, domain, state)) if domain and is_bare else commands


def _with_any_reading(question: Act, commands: Commands, schema: Schema) -> Commands:
    """To "this or that?", "I don't mind" and "whichever is cheaper" mean either, and not any at all."""
    domain, says = schema.get(question.domain or ""), commands.about(question.domain or "")
    for key in (each for each in question.fields if domain and each in domain.fields.keys() - domain.details):
        told = [each for each in says.of(c.Constrain) if each.field == key]
        if all(e.constraint == Anything() for e in told) and (told or says.has(c.Sort, c.Browse)):
            either = c.Constrain(question.domain or "", key, OneOf(question.texts))
            return Commands((either, *commands.without(*told)))
    return commands


def _aimed_at(question: Act, commands: Commands, schema: Schema) -> Commands:
    """Bare details, or a bare venue where a place was asked for, belong to the booking that asked."""
    target = schema.get(question.domain or "")
    if not target or len(commands.domains) != 1 or commands.orders or commands.asks:
        return commands
    source, says = schema[commands.domains[0]], commands.about(commands.domains[0])
    places = [
        key for key in question.details if key in target.details and target.details[key].kind is Kind.PLACE
    ]
    match says:
        case [c.Constrain(_, key, OneOf([name]))] if places and source.fields[key] is source.name:
            return commands.without(*says).plus(c.Give(target.key, places[0], str(name)))
    aimed = [carried(each, source, target, question.details) for each in says]
    is_answer = (
        source is not target and not says.without(c.Give, c.Shift, c.Retract) and Signal.UNSURE not in aimed
    )
    return commands.without(*says).plus(*aimed) if is_answer else commands


def _yes(question: Act, domain: Domain, state: State) -> list[Command]:
    fields = [domain.fields[key] for key in question.fields if key in domain.fields]
    match question.move:
        case Move.ASK_SUITS | Move.OFFER | Move.INFORM if focus := state.frame(domain.key).focus:
            return [c.Pick(domain.key, focus)]
        case Move.ASK_PICK:
            return [c.Browse(domain.key, Browsing.RECOMMEND)]
        case Move.ASK_RELAX if fields:
            return [c.Constrain(domain.key, fields[0].key, Anything())]
        case Move.ASK_FIELD if fields and all(field.kind is Kind.FLAG for field in fields):
            return [setting(domain, field, YES) for field in fields]
        case Move.ASK_MEANT if fields and len(question.texts) == 1:
            return [setting(domain, fields[0], question.texts[0])]
        case Move.ASK_ALTERNATIVE if len(question.alternatives) == 1:
            offered = question.alternatives[0].items()
            return [setting(domain, field, value) for key, value in offered if (field := slot(domain, key))]
    return []


def _no(question: Act, domain: Domain | None, commands: Commands, is_bare: bool) -> list[Command]:
    match question.move:
        case Move.ASK_BOOK | Move.ASK_CONSENT | Move.ASK_DETAIL | Move.ASK_ALTERNATIVE:
            return [Signal.DECLINE]
        case Move.ASK_WHICH | Move.ASK_CHANGE:
            return [Signal.NEVER_MIND]
        case Move.ASK_SUITS | Move.ASK_PICK | Move.OFFER if domain and is_bare:
            return [] if commands.has(Signal.THANK) else [c.Browse(domain.key, Browsing.MORE)]
        case Move.ASK_FIELD if domain and is_bare:
            return [c.Browse(domain.key, Browsing.RECOMMEND)]
        case Move.ASK_MORE | Move.ASK_NEED if not commands.without(Signal.NO, Signal.THANK, Signal.REMARK):
            return [Signal.BYE]
    return []
