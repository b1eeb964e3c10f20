"""Makes one reply of several parts. Only the last asks, so that an answer can mean only one thing."""

from collections.abc import Sequence
from dataclasses import replace

from service.dialogue import courtesy
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.situation import Situation
from service.dialogue.update import Update
from service.understanding.commands import Signal

# The question that matters most comes first here. A read-back is never left without its question.
_URGENCY = (
    *(
        Move.ASK_CONSENT,
        Move.ASK_WHICH,
        Move.ASK_MEANT,
        Move.ASK_ALTERNATIVE,
        Move.ASK_CHANGE,
        Move.ASK_DETAIL,
    ),
    *(Move.ASK_RELAX, Move.ASK_FIELD, Move.ASK_PICK, Move.ASK_BOOK, Move.ASK_SUITS),
)


def compose(business: Sequence[Plan], update: Update, situation: Situation) -> tuple[Plan, ...]:
    parts = _with_one_read_back(business)
    asking = min(reversed(parts), key=_rank, default=None)
    if asking is None or (_rank(asking) == len(_URGENCY) and update.commands.has(Signal.BYE)):
        asking = None
    told = [_without_question(part) for part in parts if part is not asking]
    last = (
        asking
        if asking and any(asking.endings)
        else Plan(asking.owed if asking else (), courtesy.closing(update))
    )

    rows = {key for part in parts for act in (*part.owed, *part.endings[0]) for key in act.rows[:1]}
    admissions = list(courtesy.admissions(update, rows, situation))
    if admissions and all(act.move.is_question for end in last.endings for act in end):
        told, last = (
            [*told, Plan(last.owed, matches=last.matches)],
            Plan(endings=last.endings, matches=last.matches),
        )

    opening = courtesy.opening(update, situation, has_business=bool(parts or admissions))
    if not (opening or admissions or last.owed or any(part.owed or any(part.endings) for part in told)):
        opening = _acknowledgement(last, update)
    plans = [Plan(opening), *told, *admissions, _with_hint(last, update, situation)]
    return _joined([plan for plan in plans if plan.owed or any(plan.endings)])


def _rank(plan: Plan) -> int:
    moves = {act.move for act in plan.endings[0]}
    return next((rank for rank, move in enumerate(_URGENCY) if move in moves), len(_URGENCY))


def _with_one_read_back(parts: Sequence[Plan]) -> list[Plan]:
    """One yes is for one kind of action: the last that is to be read back. The others wait their turn."""
    read_back = [act.request for part in parts for act in part.owed if act.move is Move.READ_BACK]
    return [
        part
        for part in parts
        if not any(
            act.move is Move.READ_BACK
            and act.request
            and read_back[-1]
            and act.request.action != read_back[-1].action
            for act in part.owed
        )
    ]


def _without_question(plan: Plan) -> Plan:
    """An ending that names a row is preferred, since a bare count with no question leads nowhere."""
    endings = [tuple(act for act in ending if not act.move.is_question) for ending in plan.endings]
    useful = [ending for ending in endings if any(act.rows for act in ending)] or [
        each for each in endings if each
    ]
    distinct = [ending for index, ending in enumerate(useful) if ending not in useful[:index]]
    return replace(plan, endings=tuple(distinct) or ((),))


def _acknowledgement(last: Plan, update: Update) -> tuple[Act, ...]:
    is_bare_question = all(
        act.move in (Move.ASK_MORE, Move.ASK_NEED, Move.ASK_BOOK) for act in last.endings[0]
    )
    return (Act(Move.ACKNOWLEDGE),) if is_bare_question else ()


def _with_hint(plan: Plan, update: Update, situation: Situation) -> Plan:
    """A question that was not understood, or that comes a third time, says what kind of answer it needs."""
    asked, before = update.before.question, update.before
    again = [ending for ending in plan.endings if asked and ending and ending[-1].is_like(asked)]
    if not asked or not again or not (before.repeats or update.commands.is_missed):
        return plan
    hint = courtesy.hint(asked, situation)
    return replace(plan, endings=((*again[0][:-1], hint, again[0][-1]),)) if hint else plan


def _joined(plans: list[Plan]) -> tuple[Plan, ...]:
    """A last part that only ends the reply joins the one before it, and the two are worded together."""
    if len(plans) < 2 or plans[-1].owed or any(plans[-2].endings):
        return tuple(plans)
    *others, statement, ending = plans
    moves = {act.move for acts in ending.endings for act in acts}
    if any(act.move in moves for act in statement.owed) or {statement.domain, ending.domain} - {
        None,
        ending.domain or statement.domain,
    }:
        return tuple(plans)
    matches = statement.matches if ending.matches is None else ending.matches
    return (*others, Plan(statement.owed, ending.endings, matches))
