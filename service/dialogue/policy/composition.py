"""Makes one reply of several parts. Only the last asks, so that an answer can mean only one thing."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from service.dialogue.acts import Act, Move, Plan
from service.dialogue.commands import Signal
from service.dialogue.policy import courtesy
from service.dialogue.policy.hints import hint
from service.dialogue.situation import Situation
from service.dialogue.update import Update

# Most urgent first. A read-back is never left without its question.
_OF_BOOKINGS = (Move.ASK_CONSENT, Move.ASK_WHICH, Move.ASK_MEANT, Move.ASK_ALTERNATIVE, Move.ASK_CHANGE)
_QUESTIONS = (
    *_OF_BOOKINGS,
    Move.ASK_DETAIL,
    Move.ASK_RELAX,
    Move.ASK_FIELD,
    Move.ASK_PICK,
    Move.ASK_BOOK,
    Move.ASK_SUITS,
)


def compose(business: Sequence[Plan], update: Update, situation: Situation) -> tuple[Plan, ...]:
    last = min((part for part in reversed(business) if not _is_queued(part)), key=_rank, default=Plan())
    told = [without_question(part) for part in business if part is not last]
    if not any(last.endings) or (update.commands.has(Signal.BYE) and _rank(last) == len(_QUESTIONS)):
        last = replace(last, endings=(courtesy.closing(update, situation),))

    rows = {key for part in business for act in (*part.owed, *part.endings[0]) for key in act.rows[:1]}
    queued = list(filter(_is_queued, told))
    told = [part for part in told if part not in queued]
    admissions = [*courtesy.plan_admissions(update, rows, situation), *queued]
    if admissions and all(len(ending) < 2 and not (ending and ending[0].rows) for ending in last.endings):
        # They follow what is said of the row, and come before a bare question.
        told, last = [*told, Plan(last.owed)], replace(last, owed=())

    opening = Plan(tuple(courtesy.opening(update, situation, has_business=bool(business or admissions))))
    statements = [part for part in (opening, *told, *admissions) if part.owed or any(part.endings)]
    if (
        not statements
        and not last.owed
        and last.endings[0][0].move in (Move.ASK_MORE, Move.ASK_NEED, Move.ASK_BOOK)
    ):
        statements = [Plan((Act(Move.ACKNOWLEDGE),))]
    return _joined(statements, _with_hint(last, update, situation))


def _is_queued(plan: Plan) -> bool:
    return any(act.move is Move.QUEUED for act in plan.owed)


def _rank(plan: Plan) -> int:
    moves = {act.move for act in plan.endings[0]}
    return next((rank for rank, move in enumerate(_QUESTIONS) if move in moves), len(_QUESTIONS))


def as_aside(plan: Plan) -> Plan:
    """For a request that another in its domain has followed."""
    acts = (*plan.owed, *without_question(plan).endings[0])
    return Plan(tuple(msgspec.structs.replace(act, is_aside=True) for act in acts), matches=plan.matches)


def without_question(plan: Plan) -> Plan:
    """An ending that names a row is preferred, since a count with no question leads nowhere."""
    endings = [tuple(act for act in ending if not act.move.is_question) for ending in plan.endings]
    naming = [ending for ending in endings if any(act.rows for act in ending)]
    useful = naming or [ending for ending in endings if ending] or [()]
    return replace(
        plan, endings=tuple(each for index, each in enumerate(useful) if each not in useful[:index])
    )


def _with_hint(plan: Plan, update: Update, situation: Situation) -> Plan:
    """A question that was not understood, or that comes a third time, says what kind of answer it needs."""
    asked = update.before.question
    if not asked or not (update.before.repeats or update.commands.is_missed):
        return plan
    again = next((ending for ending in plan.endings if ending and ending[-1].is_like(asked)), None)
    is_hinted = any(each.move is Move.HINT for each in plan.owed)
    act = hint(again[-1], situation) if again and not is_hinted else None
    return replace(plan, endings=((*again[:-1], act, again[-1]),)) if again and act else plan


def _joined(statements: Sequence[Plan], last: Plan) -> tuple[Plan, ...]:
    """A last part that only ends the reply joins the one before it, and the two are worded together."""
    if not statements or last.owed or any(statements[-1].endings):
        return (*statements, last)
    *others, statement = statements
    is_other_domain = statement.domain and last.domain and statement.domain != last.domain
    moves = {act.move for ending in last.endings for act in ending}
    if is_other_domain or any(act.move in moves for act in statement.owed):
        return (*statements, last)
    return (*others, replace(last, owed=statement.owed))
