"""Makes one reply of several parts. Only the last asks, so that an answer can mean only one thing."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from service.dialogue import commands as c
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.commands import WITHDRAWALS, Signal
from service.dialogue.policy import courtesy
from service.dialogue.policy.hints import hint
from service.dialogue.policy.unheld import plan_unheld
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
# To these, a bare "okay" would seem to say that they were seen to.
_REQUESTS = (c.Book, c.Change, c.Cancel, c.Give, c.Shift, c.Refer, c.Retract, c.Note, c.Ask, c.Sort, c.Total)


def compose(business: Sequence[Plan], update: Update, situation: Situation) -> tuple[Plan, ...]:
    business = [part for at, part in enumerate(business) if not _is_forestalling(part, business[at + 1 :])]
    last = min((part for part in reversed(business) if not _is_queued(part)), key=_rank, default=Plan())
    told = [without_question(part) for part in business if part is not last]
    if not any(last.endings) or (update.commands.has(Signal.BYE) and _rank(last) == len(_QUESTIONS)):
        last = replace(last, endings=(courtesy.closing(update, situation),))

    acts = [act for part in business for act in (*part.owed, *_certain(part))]
    queued = list(filter(_is_queued, told))
    told = [part for part in told if part not in queued]
    likely = [act for part in business for act in part.endings[0]]
    admissions = [*plan_unheld(update, acts, likely, situation), *queued]
    told, admissions = _with_quotations(told, admissions)
    if named := {act.rows for part in admissions for act in part.owed if act.rows}:
        # A row that they name need not be "found" as well.
        told, last = [_without_mention(part, named) for part in told], _without_mention(last, named)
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
        is_unmet = update.heard.has(*_REQUESTS) and not update.heard.has(*WITHDRAWALS)
        is_bare = last.endings[0][0].move is not Move.ASK_BOOK
        statements = [Plan((Act(Move.NOT_UNDERSTOOD if is_unmet and is_bare else Move.ACKNOWLEDGE),))]
    return _joined(statements, _with_hint(last, update, situation))


def _with_quotations(told: Sequence[Plan], admissions: Sequence[Plan]) -> tuple[list[Plan], list[Plan]]:
    """A row's own words follow the part that speaks of it, and not whatever the reply has gone on to."""
    parts, left = [], list(admissions)
    for part in told:
        rows = {act.rows for act in (*part.owed, *_certain(part))}
        own = [each for each in left if each.owed[0].move is Move.FITS and each.owed[0].rows in rows]
        parts += [_without_mention(part, {each.owed[0].rows for each in own}), *own]
        left = [each for each in left if each not in own]
    return parts, left


def _is_forestalling(plan: Plan, later: Sequence[Plan]) -> bool:
    """Whether it only offers a row that a later request of the message offers again."""
    offers = [act.rows for act in plan.owed if act.move is Move.OFFER and act.is_aside]
    acts = (act for each in later for act in (*each.owed, *each.endings[0]))
    return bool(offers) and any(act.move is Move.OFFER and act.rows in offers for act in acts)


def _certain(plan: Plan) -> list[Act]:
    """The acts that every ending has."""
    return [act for act in plan.endings[0] if all(act in ending for ending in plan.endings)]


def _without_mention(plan: Plan, named: set[tuple[str, ...]]) -> Plan:
    is_bare = [act.move is Move.INFORM and not act.fields and act.rows in named for act in plan.owed]
    return replace(
        plan, owed=tuple(act for act, is_idle in zip(plan.owed, is_bare, strict=True) if not is_idle)
    )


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
