"""The rule of consent. Nothing else decides that a booking is made, changed or cancelled."""

from collections.abc import Callable, Sequence

from service.booking.record import Action, Request
from service.dialogue import commands as c
from service.dialogue.commands import Book, Cancel, Change, Give, Signal
from service.dialogue.heard import is_idle
from service.dialogue.policy.domain_turn import DomainTurn
from service.dialogue.policy.proposal import Proposal, ready_proposals
from service.dialogue.situation import Situation
from service.dialogue.update import Update
from service.schema import Kind, Schema, Shape
from service.schema.constraints import exactly

Consent = Callable[[Update, Situation], tuple[Request, ...]]

_INDIRECT = (c.Shift, c.Sort, c.Near, c.Browse, c.WrongWeekday, c.Retract)


def agreed(update: Update, situation: Situation) -> tuple[Request, ...]:
    """What was read back, if this message says yes to just that; or a new booking that it plainly orders."""
    ready = ready_proposals(update.state.all_drafts, update, situation)
    # Worked out afresh, so that a correction, or another session's change, voids the read-back.
    pending, wanted = update.before.pending, (*cancellations(update), *(each.request for each in ready))
    if pending and all(each in wanted for each in pending) and _says_yes(update, situation.town.schema):
        return pending
    turns = ((each, DomainTurn(each.draft.domain, update, situation)) for each in ready)
    return tuple(each.request for each, turn in turns if _is_plain_order(each, turn))


def cancellations(update: Update) -> tuple[Request, ...]:
    """Those that the message orders, and that are to be read back. One may give way to a later change."""
    plain = [each for each in update.selections if isinstance(each.order, Cancel) and not each.is_ambiguous]
    bookings = {booking.reference: booking for each in plain for booking in each.bookings if booking.stands}
    changed = {draft.changes for draft in update.state.all_drafts}
    return tuple(each.request(Action.CANCEL) for key, each in bookings.items() if key not in changed)


def _says_yes(update: Update, schema: Schema) -> bool:
    """A question, or a request of its own, takes nothing from a yes. A doubt anywhere else does."""
    answer, pending = update.parts[0], update.before.pending
    excused = sum(e.heard.count(Signal.UNSURE) for e in update.parts[1:] if _is_apart(e, pending, schema))
    heard = (
        update.heard.without(Signal.UNSURE) if excused == update.heard.count(Signal.UNSURE) else update.heard
    )
    if heard.has(*c.DOUBTS) or answer.commands.has(*c.DOUBTS):
        return False
    if not (answer.heard.has(Signal.YES) or _repeats_order(update)):
        return False
    if any(
        each.is_ambiguous or not each.bookings for each in answer.selections if each.order in answer.heard
    ):
        return False
    if any(each not in pending for each in cancellations(answer)):
        return False
    if answer.commands.has(Change) and all(each.action is not Action.CHANGE for each in pending):
        return False
    if len(pending) > 1 and answer.heard.searches and not answer.heard.asks:
        return False  # "yes, Kitsune" may be a yes to that alone
    amended = {each.domain for each in pending if each.action is not Action.CANCEL}
    return not any(_may_correct(part, amended, is_answer=part is answer) for part in update.parts)


def _is_apart(part: Update, pending: Sequence[Request], schema: Schema) -> bool:
    """Whether a later request is surely one of its own, however its details were meant."""
    heard, kinds = part.heard.without(Signal), {each.domain for each in pending}
    if heard.has(Book):
        return True  # it is read back in its turn
    if heard.orders:
        others = {booking.reference for each in part.selections for booking in each.bookings}
        return (
            bool(others) and others.isdisjoint(each.reference for each in pending) and Change() not in heard
        )
    of_unknown_kind = (each for each in heard.of(c.Ambiguous) if not each.domain)  # it holds no detail
    rest = heard.without(c.Show, c.Total, *of_unknown_kind, *(e for e in heard if is_idle(e, schema)))
    about = {*rest.domains, *(each.domain for each in rest.of(c.Unheld))}
    names = (
        e for e in rest.of(c.Constrain) if schema[e.domain].fields[e.field].kind in (Kind.NAME, Kind.PLACE)
    )
    may_be_an_end = any(names) and any(schema[key].shape is Shape.SERVICE for key in kinds)
    is_other_topic = (rest.searches or rest.asks or rest.has(c.Seek, c.Unheld)) and not may_be_an_end
    return not rest or (is_other_topic and about.isdisjoint({None, *kinds}))


def _repeats_order(update: Update) -> bool:
    heard, pending = update.heard, update.before.pending
    if len(update.parts) > 1 or update.commands.asks or heard.has(Signal.OFF_TOPIC):
        return False
    if update.before.awaits_cancelling:
        return heard.has(Cancel)
    return all(each.action is Action.MAKE and heard.about(each.domain).has(Book) for each in pending)


def _may_correct(part: Update, amended: set[str], *, is_answer: bool) -> bool:
    """A direct correction has already altered a request. These may be meant as one, and have not."""
    heard, commands = part.heard, part.commands
    begun = {key for key in heard.domains if heard.about(key).has(Book, c.Seek, c.Constrain)}
    begun = begun - amended if is_answer else begun
    wished = {each.domain for each in commands.of(c.Unheld) if not each.is_question} - begun
    if wished if is_answer or not amended else wished & {None, *amended}:
        return True
    if any(is_answer or each.domain in amended for each in commands.of(c.Ambiguous)):
        return True
    if commands.has(c.Note) and not (begun or part.selections):
        return True
    is_elsewhere = part.selections or (amended and amended.isdisjoint(heard.domains))
    if heard.has(c.Total, c.Vacancies) or (is_elsewhere and not is_answer):
        return False
    for domain in heard.domains:
        says = heard.about(domain)
        if domain in amended and (is_answer or not says.has(c.Seek, Book)):
            may_correct = says.has(*_INDIRECT) and not says.asks
        else:
            may_correct = says.has(Give, c.Shift, c.Refer, c.WrongWeekday) and not says.has(
                c.Seek, c.Near, Book
            )
        if may_correct:
            return True
    return False


def _is_plain_order(proposal: Proposal, turn: DomainTurn) -> bool:
    """One message orders a new booking, gives all its details itself, and holds nothing else."""
    request, heard = proposal.request, turn.update.heard
    if request.action is not Action.MAKE or request.replaces or proposal.is_inferred or proposal.clash:
        return False
    if proposal.caveats:
        return False
    if heard.of(Book) != [Book(turn.key)] or heard.domains != [turn.key] or proposal.draft.is_queued:
        return False
    if (
        heard.orders
        or heard.has(c.Ask, c.Refer, c.Note, c.Then, *_INDIRECT)
        or turn.update.commands.has_doubt
    ):
        return False
    if {(give.detail, give.value) for give in heard.of(Give)} != turn.frame.details.items():
        return False
    return turn.domain.shape is Shape.SERVICE or _is_named(request, turn) or _is_just_offered(request, turn)


def _is_named(request: Request, turn: DomainTurn) -> bool:
    """By its place in a list, or by a name that no other row has. The only venue needs no naming."""
    heard, name = turn.update.heard, turn.domain.name
    business = turn.situation.town.business
    if c.Pick(turn.key, request.row or "") in heard or (business and business.key == request.row):
        return True
    if turn.is_journey or not name or not request.name:
        return False
    named = exactly(request.name)
    said = [each.constraint for each in heard.of(c.Constrain) if each.field == name.key]
    return said == [named] and len(turn.situation.town.find(turn.key, {name.key: named})) == 1


def _is_just_offered(request: Request, turn: DomainTurn) -> bool:
    """The last reply spoke of this row and no other, and read nothing back."""
    before = turn.update.before
    is_still_in_focus = turn.frame_before.focus == turn.frame.focus == request.row
    return before.rows_said == {request.row} and is_still_in_focus and not before.pending
