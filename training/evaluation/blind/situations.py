"""Brings a session to a case's situation by commands, so that the tracker reads none of the way there."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from service.agent.agent import Agent
from service.agent.session import Session
from service.agent.turn import Outcome
from service.booking.record import Action
from service.database import Row, Town
from service.dialogue import commands as c
from service.dialogue.acts import Act, Move
from service.dialogue.commands import Command, Signal
from service.dialogue.remember import remember
from service.errors import ConciergeError
from service.schema import Constraint, Domain, Order, Role, Shape
from service.schema.constraints import exactly
from service.wording import TEMPLATES
from training.evaluation.blind.cases import read_clauses
from training.evaluation.blind.clauses import Clause, field_named

NOW = datetime(2027, 3, 10, 11, 0)
_LISTED_JOURNEYS = 3


def set_up(situation: str, agent: Agent) -> Session:
    session = Session(agent, TEMPLATES)
    for step in read_clauses(situation, agent.town):
        _take(step, session)
    return session


def _take(step: Clause, session: Session) -> None:
    if len(step.words) != (step.verb in ("asked", "filling")):
        raise ConciergeError(f"`{step.verb}` cannot take {list(step.words)}")
    match step.verb:
        case "fresh":
            pass
        case "asked":
            _force(session, _search(step, session), _question(step))
        case "offered" | "listed":
            _force(session, _search(step, session), *_offer(step, session.agent.town))
        case "nomatch":
            _expect(_search(step, session), Move.NO_MATCH)
        case "filling":
            _force(session, _expect(_order(step, session), Move.ASK_DETAIL, Move.ASK_FIELD), _question(step))
        case "readback":
            _expect(_order(step, session), Move.READ_BACK)
        case "booked":
            _expect(_order(step, session), Move.READ_BACK)
            _expect(session.send("", [Signal.YES]), Move.DONE)
        case "readback-change":
            _expect(session.send("", [c.Change(_booking(step, session)), *_told(step)]), Move.READ_BACK)
        case "readback-cancel":
            _expect(session.send("", [c.Cancel(_booking(step, session))]), Move.READ_BACK)
        case _:
            raise ConciergeError(f"no step `{step.verb}`")


def _told(step: Clause) -> list[Command]:
    domain = step.subject.key
    wishes = (c.Constrain(domain, key, wish) for key, wish in step.wishes.items())
    return [*wishes, *(c.Give(domain, key, value) for key, value in step.details.items())]


def _begin(step: Clause, session: Session) -> None:
    """A step's wishes replace the earlier ones. With none, those stand, but for the venue's name."""
    domain = step.subject
    earlier = session.state.frame(domain.key).without(domain.name.key if domain.name else "").constraints
    session.state = session.state.with_frame(
        domain.key, constraints={} if step.wishes else earlier, focus=None
    )


def _search(step: Clause, session: Session) -> Outcome:
    _begin(step, session)
    return session.send("", [c.Seek(step.subject.key), *_told(step), Signal.UNSURE])


def _order(step: Clause, session: Session) -> Outcome:
    """`UNSURE` keeps a complete order from being booked at once."""
    _begin(step, session)
    domain, naming = step.subject, list[Command]()
    if domain.shape is Shape.VENUES and domain.name:
        naming = [c.Constrain(domain.key, domain.name.key, exactly(row.name)) for row in step.rows]
    elif domain.shape is Shape.TIMETABLE:
        naming = [c.Pick(domain.key, _rows(step, session.agent.town)[0].key)]
    return session.send("", [c.Book(domain.key), *_told(step), *naming, Signal.UNSURE])


def _rows(step: Clause, town: Town) -> Sequence[Row]:
    domain = step.subject
    fitting = _fitting(domain, step.wishes, town)
    rows = step.rows or (fitting[:_LISTED_JOURNEYS] if domain.shape is Shape.TIMETABLE else ())
    if not rows or not set(rows) <= set(fitting):
        raise ConciergeError(f"`{step.verb}` needs rows that meet its wishes")
    return rows


def _fitting(domain: Domain, wishes: Mapping[str, Constraint], town: Town) -> list[Row]:
    departs = domain.field_for(Role.DEPARTS)
    return list(town.find(domain.key, wishes, Order(departs.key) if departs else None))


def _offer(step: Clause, town: Town) -> tuple[Act, Act]:
    domain, rows = step.subject, tuple(row.key for row in _rows(step, town))
    times = tuple(domain.keys(Role.DEPARTS, Role.ARRIVES))
    if step.verb == "listed":
        return Act(Move.LIST, domain.key, rows, times), Act(Move.ASK_PICK, domain.key)
    question = Move.ASK_BOOK if domain.details else Move.ASK_SUITS
    return Act(Move.OFFER, domain.key, rows[:1], times or tuple(step.wishes)), Act(question, domain.key)


def _question(step: Clause) -> Act:
    domain, (key,) = step.subject, step.words
    if key in domain.details and key not in step.details:
        return Act(Move.ASK_DETAIL, domain.key, details=(key,))
    if asked := field_named(domain, key):
        return Act(Move.ASK_FIELD, domain.key, fields=(asked.key,))
    raise ConciergeError(f"{domain.key} cannot be asked for `{key}`")


def _booking(step: Clause, session: Session) -> c.Which:
    wanted = step.details.items() if step.verb.endswith(Action.CANCEL) else {}.items()
    for booking in reversed(session.bookings.values()):
        if step.is_about(booking.domain, booking.row) and wanted <= booking.details.items():
            return c.Which(reference=booking.reference)
    raise ConciergeError(f"`{step.verb}` follows no such booking")


def _force(session: Session, outcome: Outcome, *acts: Act) -> None:
    """The acts take the place of the agent's own reply."""
    session.state = remember(outcome.update.state, acts, session.agent.town)


def _expect(outcome: Outcome, *moves: Move) -> Outcome:
    made = {act.move for act in outcome.reply.acts}
    if made.isdisjoint(moves) or made & {Move.CLOSED, Move.PAST, Move.OUT_OF_RANGE, Move.SAME_PLACE}:
        raise ConciergeError(f"the situation cannot be set up: {outcome.reply.text}")
    return outcome
