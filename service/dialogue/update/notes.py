"""Which booking a note is for, and what a booking keeps of all that was given before it had a kind."""

from msgspec.structs import replace

from service.dialogue.acts import Move
from service.dialogue.carrying import carried
from service.dialogue.commands import (
    REFUSALS,
    Ambiguous,
    Book,
    Change,
    Command,
    Constrain,
    Give,
    Note,
    Seek,
    Signal,
    Unheld,
    Which,
)
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.dialogue.update.needs import need_of
from service.schema import YES, Domain, Kind, Shape
from service.schema.constraints import exactly
from service.schema.details import NOTE

MAX_UNPLACED = 8


def resolve_notes(commands: Commands, state: State, situation: Situation) -> Commands:
    """Afterwards a note has its domain, or has a change beside it, or there is nothing yet that it is for."""
    commands = _with_wishes_as_notes(commands, state, situation)
    if (
        commands.has(Note)
        and commands.has(Signal.NEVER_MIND)
        and any(NOTE.key in e.details for e in state.pending)
    ):
        # It is the note that is called off: "forget that, just say a quiet table".
        commands = Commands((Note(""), *commands.without(Signal.NEVER_MIND, Note(""))))
    notes, others = commands.of(Note), commands.without(Note)
    if not notes or commands.has(Ambiguous):
        return commands
    asked = state.question.domain if state.question else None
    wished = (
        e.domain for e in others.of(Unheld) if not e.is_question and situation.is_bookable(e.domain or "")
    )
    candidates = (*(book.domain for book in others.of(Book)), *others.domains, *wished, asked, state.domain)
    domain = situation.town.schema.get(next(filter(None, candidates), ""))
    is_booked = bool(domain and state.frame(domain.key).is_booked and situation.standing(state, domain.key))
    is_idle = not domain or not (others.domains or state.draft(domain.key))
    if domain and is_idle and state.frame(domain.key).is_booked and not is_booked:
        domain = None  # what was last spoken of has been cancelled
    if not others.has(Change) and is_idle and (is_booked or not domain) and situation.standing(state):
        name = row.name if domain and (row := situation.row(state.frame(domain.key).focus)) else None
        return commands.plus(Change(Which(domain.key if domain else None, name)))
    if others.has(Change) or not domain:
        return commands
    if domain.details:
        return others.plus(*(replace(note, domain=domain.key) for note in notes))
    # Nothing will be booked that could carry it, so it is only a wish.
    is_searched = any(
        domain.fields[e.field].kind is Kind.FLAG for e in others.about(domain.key).of(Constrain)
    )
    return others.plus(*(Unheld(domain.key, e.words, False) for e in notes if e.words and not is_searched))


def _with_wishes_as_notes(commands: Commands, state: State, situation: Situation) -> Commands:
    """Once the venue is settled, what else is wanted of it can only be passed on: "twin beds", "helmets"."""
    if commands.orders or commands.has(Note, *REFUSALS):
        return commands
    for domain in (each for each in situation.town.schema.values() if each.details):
        says, frame = commands.about(domain.key), state.frame(domain.key)
        is_agreed = commands.has(Signal.YES) and any(each.domain == domain.key for each in state.pending)
        flags = [e for e in says.of(Constrain) if is_agreed and e.constraint == exactly(YES)]
        names = [each for each in says.of(Constrain) if domain.fields[each.field] is domain.name]
        is_ordered = state.draft(domain.key) or (says.has(Book) and (names or not frame.is_booked))
        is_settled = names or (frame.focus and not says.has(Seek)) or domain.shape is Shape.SERVICE
        if is_ordered and is_settled and not says.without(*flags, *names).searches:
            own = (each for each in commands.of(Unheld) if each.domain == domain.key and not each.is_question)
            wishes = [each for each in own if not any(names or fit.row == frame.focus for fit in each.fits)]
            unnoted = (e for e in flags if not need_of(domain, domain.fields[e.field], e.constraint))
            words = (*(each.words for each in wishes), *(domain.fields[each.field].label for each in unnoted))
            commands = commands.without(*wishes).plus(*map(Note, words))
    return commands


def with_promised(request: Commands, before: State, state: State) -> Commands:
    """After "not a taxi, the hotel", the hotel has the note that was promised and not yet read back."""
    is_begun = request.has(Book, Give) and not request.orders and not any(map(state.draft, request.domains))
    gone = (
        e for e in before.drafts if not (e.changes or e.is_among(state.all_drafts) or before.is_read_back(e))
    )
    promised = {text for act in before.said if act.move is Move.NOTED for text in act.texts}
    held = (part for each in gone for part in before.frame_of(each).details.get(NOTE.key, "").split("; "))
    return request.plus(*(Note(each) for each in held if is_begun and each in promised))


def noted(note: str, commands: Commands) -> str:
    """Words replace any part that they repeat in full. Any that make it too long are left out."""
    for words in (" ".join(each.words.split()) for each in commands.of(Note)):
        kept = "; ".join(
            each for each in note.split("; ") if f" {each} ".casefold() not in f" {words} ".casefold()
        )
        longer = f"{kept.rstrip('.')}; {words}" if kept and words else words
        if not (words and words.casefold() in note.casefold()) and len(longer) <= (NOTE.limit or 0):
            note = longer
    return note


def set_aside(commands: Commands, state: State) -> tuple[State, Commands]:
    """Keeps what is given while the agent has yet to learn what kind of booking it is for."""
    kinds = {key for each in commands.of(Ambiguous) if not each.domain for key in each.options}
    kept = [e for e in commands if isinstance(e, Give | Note) and (e.domain is None or e.domain in kinds)]
    return replace(state, unplaced=(*state.unplaced, *kept)[-MAX_UNPLACED:]), commands.without(*kept).plus(
        *(each for each in kept if isinstance(each, Note))
    )


def placed(domain: Domain, state: State, situation: Situation) -> Commands:
    """What was set aside, as far as it can be said of this domain."""
    schema = situation.town.schema
    moved: list[Command] = [
        carried(each, schema[each.domain], domain, ()) if each.domain and each.domain in schema else each
        for each in state.unplaced
    ]
    return Commands(
        e for e in moved if isinstance(e, Note) or (isinstance(e, Give) and e.domain == domain.key)
    )
