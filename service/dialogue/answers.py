"""A yes or a no means whatever the last reply's question makes it mean."""

from service.dialogue.acts import Act, Move
from service.dialogue.heard import Commands
from service.dialogue.slots import setting, slot
from service.dialogue.state import State
from service.schema import YES, Anything, Domain, Kind, Schema
from service.understanding.commands import (
    Ask,
    Book,
    Browse,
    Browsing,
    Cancel,
    Change,
    Command,
    Constrain,
    Give,
    Pick,
    Refer,
    Seek,
    Shift,
    Signal,
)


def spell_out(commands: Commands, state: State, schema: Schema) -> Commands:
    """Adds the commands that an answer stands for. A yes to a read-back is left to the rule of consent."""
    if commands.has(Signal.DECLINE) and not commands.has(Book, Change):
        return commands.without(Give, Shift)  # "don't change it to Saturday"
    if commands.has(Signal.YES) == commands.has(Signal.NO) or commands.has(Cancel, Change):
        return commands
    question = state.question or next((act for act in state.said if act.move is Move.OFFER), None)
    if question is None:
        return commands
    domain = schema.get(question.domain or "")
    says = commands.about(domain.key) if domain else commands
    if says.searches or says.has(Book, Give, Shift, Refer):
        return commands  # "no, a cheaper one" says what it means
    if commands.has(Signal.NO):
        return Commands((*_no(question, commands), *commands))
    if domain is None or commands.has(Signal.BYE, Signal.NEVER_MIND):
        return commands
    return Commands((*_yes(question, domain, commands, state), *commands))


def _yes(question: Act, domain: Domain, commands: Commands, state: State) -> list[Command]:
    fields = [domain.fields[key] for key in question.fields if key in domain.fields]
    focus = state.frame(domain.key).focus
    is_bare = not commands.domains and not commands.asks
    match question.move:
        case Move.ASK_BOOK if not commands.asks:
            return [Book(domain.key)]
        case Move.ASK_SUITS | Move.OFFER if focus and is_bare:
            return [Pick(domain.key, focus)]
        case Move.ASK_PICK if is_bare:
            return [Browse(domain.key, Browsing.RECOMMEND)]
        case Move.ASK_RELAX if fields and is_bare:
            return [Constrain(domain.key, fields[0].key, Anything())]
        case Move.ASK_FIELD if fields and all(field.kind is Kind.FLAG for field in fields):
            return [setting(domain, field, YES) for field in fields]
        case Move.ASK_MEANT if fields and len(question.texts) == 1:
            return [setting(domain, fields[0], question.texts[0])]
        case Move.ASK_ALTERNATIVE if len(question.alternatives) == 1:
            offered = question.alternatives[0].items()
            return [setting(domain, field, value) for key, value in offered if (field := slot(domain, key))]
        case Move.ASK_ALTERNATIVE | Move.ASK_DETAIL if is_bare:
            return [Seek(domain.key)]
    return []


def _no(question: Act, commands: Commands) -> list[Command]:
    domain = question.domain or ""
    is_bare = not commands.domains and not commands.asks and not commands.has(Signal.BYE)
    match question.move:
        case Move.ASK_BOOK | Move.ASK_CONSENT | Move.ASK_DETAIL | Move.ASK_ALTERNATIVE:
            return [Signal.DECLINE]
        case Move.ASK_WHICH | Move.ASK_CHANGE:
            return [Signal.NEVER_MIND]
        case Move.ASK_SUITS | Move.ASK_PICK | Move.OFFER if is_bare and not commands.has(Signal.THANK):
            return [Browse(domain, Browsing.MORE)]
        case Move.ASK_FIELD if is_bare or commands.about(domain).has(Ask):
            return [Browse(domain, Browsing.RECOMMEND)]
        case Move.ASK_MORE | Move.ASK_NEED if commands.without(Signal.NO, Signal.THANK, Signal.REMARK) == ():
            return [Signal.BYE]
    return []
