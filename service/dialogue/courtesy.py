"""What a reply owes besides searches and bookings: greetings, admissions, and help when it is stuck."""

from collections.abc import Iterator

from service.database import FaqEntry
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.situation import Situation
from service.dialogue.update import Update
from service.schema import Kind
from service.understanding.commands import Ambiguous, Signal, Unheld

MISSES_BEFORE_HANDOVER = 3
MAX_EXAMPLES = 3

_MISSES = {
    Signal.FOREIGN: Move.ENGLISH_ONLY,
    Signal.OFF_TOPIC: Move.OFF_TOPIC,
    Signal.UNCLEAR: Move.NOT_UNDERSTOOD,
}


def opening(update: Update, situation: Situation, has_business: bool) -> tuple[Act, ...]:
    """What comes before the business of a reply, or in its place."""
    commands, contact = update.commands, situation.town.contact
    acts = [Act(move) for signal, move in _MISSES.items() if commands.has(signal)][:1]
    if commands.has(Signal.GREET) and not acts and not has_business:
        acts.append(Act(Move.GREET))
    if commands.has(Signal.THANK) and not acts and not has_business:
        acts.append(Act(Move.WELCOME))
    if commands.has(Signal.START_OVER):
        acts.append(Act(Move.STARTED_OVER))
    if commands.has(Signal.PERSON) or update.state.misses >= MISSES_BEFORE_HANDOVER:
        acts.append(Act(Move.HANDOVER, texts=(contact,) if contact else ()))
    is_lost = commands.is_missed and not commands.has(Signal.FOREIGN) and not has_business
    if (
        commands.has(Signal.HELP)
        or is_lost
        or (commands.has(Signal.GREET) and update.before.turn == 0 and not has_business)
    ):
        acts.append(Act(Move.SCOPE))
    return tuple(acts)


def closing(update: Update) -> tuple[tuple[Act, ...], ...]:
    """For a reply with nothing of its own to ask."""
    commands = update.commands
    if commands.has(Signal.BYE):
        return ((Act(Move.FAREWELL),),)
    is_opening = commands.has(Signal.GREET, Signal.HELP, Signal.START_OVER) or commands.is_missed
    if is_opening or update.has_said_yes_to(Move.ASK_MORE) or not (update.state.frames or commands.asks):
        return ((Act(Move.ASK_NEED),),)
    return ((Act(Move.ASK_MORE),),)


def admissions(update: Update, rows: set[str], situation: Situation) -> Iterator[Plan]:
    """For each wish and question that no field holds. `rows` are those that the reply is about."""
    wishes, questions, answers = [], [], []
    for unheld in update.commands.of(Unheld):
        if entry := _answer(unheld, update, rows, situation):
            answers.append(entry.answer)
        if not unheld.is_question:
            wishes.append(unheld.words)
        elif not entry:
            questions.append(unheld.words)
    for move, texts in ((Move.CANNOT_CHECK, wishes), (Move.CANNOT_ANSWER, questions)):
        if texts:
            yield Plan((Act(move, texts=tuple(dict.fromkeys(texts))),))
    yield from (Plan((Act(Move.QUOTE, texts=(answer,)),)) for answer in dict.fromkeys(answers))


def _answer(unheld: Unheld, update: Update, rows: set[str], situation: Situation) -> FaqEntry | None:
    domain = unheld.domain or update.state.domain or ""
    is_new_search = update.commands.about(domain).searches
    keys = rows if rows or is_new_search else {update.state.frame(domain).focus or ""}
    names = {"", *(row.name for key in keys if len(keys) == 1 and (row := situation.row(key)))}
    return next((entry for entry in unheld.answers if entry.name in names), None)


def clarification(update: Update) -> Iterator[Plan]:
    for each in update.commands.of(Ambiguous)[:1]:
        fields = (each.field,) if each.field else ()
        yield Plan(endings=((Act(Move.ASK_MEANT, each.domain, fields=fields, texts=each.options),),))


def hint(question: Act, situation: Situation) -> Act | None:
    """What kind of answer a question needs."""
    domain = situation.town.schema.get(question.domain or "")
    if domain is None or question.move not in (Move.ASK_DETAIL, Move.ASK_FIELD, Move.ASK_RELAX):
        return None
    if question.details:
        return Act(Move.HINT, domain.key, details=question.details[:1])
    field = domain.fields.get((*question.fields, *question.extras)[0])
    if field is None:
        return None
    has_examples = field.kind in (Kind.CHOICE, Kind.PLACE, Kind.NAME)
    examples = situation.town.values(domain.key, field.key)[:MAX_EXAMPLES] if has_examples else ()
    return Act(Move.HINT, domain.key, fields=(field.key,), texts=tuple(map(str, examples)))
