"""What a reply owes about bookings: outcomes, a draft's next step, and those that the user picks out."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from service.booking.record import Action, Booking, Refusal, Request
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.commands import Book, Cancel, Change, Give, Show, Which, WrongWeekday
from service.dialogue.policy.availability import plan_room
from service.dialogue.policy.domain_turn import DomainTurn
from service.dialogue.policy.proposal import Proposal, propose
from service.dialogue.search import route
from service.dialogue.situation import Situation
from service.dialogue.state import Draft
from service.dialogue.update.selection import Selection
from service.schema import Role, Shape
from service.schema.calendar import DATE_KEY
from service.schema.constraints import only_value
from service.schema.details import NOTE
from service.schema.slots import TIMES

MAX_STATED = 10
MAX_ALTERNATIVES = 3
DETAILS_AT_A_TIME = 3

_STATING = (Move.STATUS, Move.ALREADY_BOOKED)


def stated(move: Move, booking: Booking) -> Act:
    """The booking as it now is."""
    return Act(move, booking.domain, request=booking.request(Action.MAKE), status=booking.status)


def as_untold(plan: Plan) -> Plan:
    """Whatever says that a booking stands, or that something was done to it, admits that nobody knows."""

    def marked(act: Act) -> Act:
        is_claim = act.move is Move.DONE or (act.move in _STATING and act.status == "confirmed")
        return replace(act, is_untold=True) if is_claim else act

    return Plan(tuple(map(marked, plan.owed)), plan.endings, plan.matches)


def plan_outcome(request: Request, booking: Booking, situation: Situation) -> Plan:
    """Of a request that the user agreed to, now or in an earlier turn."""
    if booking.unsettled:
        return Plan.telling(Act(Move.REQUESTED, request.domain, request=request))
    fell_with_it = booking.status == "refused" and request.action is Action.CHANGE
    if booking.refusal and (booking.refusal.request.revision == request.revision or fell_with_it):
        return _plan_refusal(booking.refusal, situation)
    status = "cancelled" if request.action is Action.CANCEL else "confirmed"
    if booking.status != status or not request.details.items() <= booking.details.items():
        return Plan.telling(stated(Move.STATUS, booking))  # others have acted on it since
    return Plan.telling(Act(Move.DONE, request.domain, request=replace(request, details=booking.details)))


def _plan_refusal(refusal: Refusal, situation: Situation) -> Plan:
    request = refusal.request
    refused = Act(Move.REFUSED, request.domain, request=request)
    if request.action is Action.CANCEL or not situation.is_bookable(request.domain):
        return Plan.telling(refused)
    if alternatives := tuple(sorted(refusal.alternatives[:MAX_ALTERNATIVES], key=_in_order)):
        return Plan.asking(refused, Act(Move.ASK_ALTERNATIVE, request.domain, alternatives=alternatives))
    held = [
        each for each in situation.town.schema[request.domain].details.values() if each.key in request.details
    ]
    when = tuple(field.key for role in (*TIMES, Role.DATE) for field in held if field.role is role)[:1]
    question = Act(Move.ASK_DETAIL, request.domain, details=when)
    return Plan.asking(refused, question) if when else Plan.telling(refused)


def _in_order(alternative: Mapping[str, str]) -> list[tuple[str, str]]:
    """So that "the later one" is the last."""
    return sorted(alternative.items())


def plan_read_back(
    to_cancel: Sequence[Request], ready: Sequence[Proposal], situation: Situation
) -> Iterator[Plan]:
    """One question follows all that a yes would do."""
    going = {each.reference for each in (*to_cancel, *(proposal.request for proposal in ready))}
    for proposal in ready:
        if replaced := situation.booking(proposal.request.replaces):
            yield Plan((stated(Move.REPLACING, replaced),))
        if proposal.clash and proposal.clash.reference not in going:
            yield Plan((stated(Move.CLASH, proposal.clash),))
        yield from (Plan((each,)) for each in proposal.caveats)
    requests = [*to_cancel, *(proposal.request for proposal in ready)]
    for ahead, each in enumerate(requests):
        yield Plan((Act(Move.READ_BACK, each.domain, request=each, count=ahead or None),))
    yield from (Plan.asking(Act(Move.ASK_CONSENT, each.domain)) for each in requests[-1:])


def plan_queued(draft: Draft, turn: DomainTurn, ahead: int) -> Plan:
    """That its venue is closed is said now, since the rest of the outing may hang on it."""
    booking, row = turn.situation.booking(draft.changes), turn.situation.row(draft.row or turn.frame.focus)
    is_named = row and not turn.is_journey
    given = {key: value for key, value in (_ends(turn) | turn.frame.details).items() if key != NOTE.key}
    request = Request(Action.MAKE, draft.domain, row.name if row and is_named else None, given)
    request = booking.request(Action.CHANGE) if booking else request
    objection = proposal.objection if (proposal := propose(draft, turn)) else None
    closed = (
        [replace(objection.act, is_aside=True)] if objection and objection.act.move is Move.CLOSED else []
    )
    return Plan((*closed, turn.act(Move.QUEUED, request=request, count=ahead, is_aside=True)))


def with_subject(plan: Plan, turn: DomainTurn) -> Plan:
    """After talk of something else, a question about a journey or a ride says that it is about that."""

    def named(act: Act) -> Act:
        is_bare = act.move in (Move.ASK_DETAIL, Move.ASK_FIELD) and act.domain == turn.key and not act.rows
        if not is_bare or turn.domain.shape is Shape.VENUES:
            return act
        ends = {key: place for key, place in _ends(turn).items() if key not in act.fields}
        return replace(act, request=Request(Action.MAKE, turn.key, None, ends))

    return Plan(plan.owed, tuple(tuple(map(named, each)) for each in plan.endings), plan.matches)


def _ends(turn: DomainTurn) -> dict[str, str]:
    ends = route(turn.domain, turn.frame.constraints, turn.situation.town)
    return {key: str(place) for key, each in ends.items() if (place := only_value(each))}


def plan_proposal(proposal: Proposal, turn: DomainTurn) -> Iterator[Plan]:
    draft, twin = proposal.draft, proposal.twin
    if proposal.hindrance:
        yield proposal.hindrance
    elif turn.says.has(WrongWeekday) and DATE_KEY in turn.domain.details:
        yield Plan.asking(_ask([DATE_KEY], proposal, turn))
    elif proposal.objection:
        yield Plan.asking(proposal.objection.act, _ask([proposal.objection.detail], proposal, turn))
    elif plan := plan_room(proposal, turn):
        yield plan
    elif twin and draft.changes and not any(draft.details.values()):
        yield Plan.asking(stated(Move.STATUS, twin), turn.act(Move.ASK_CHANGE))
    elif twin:
        yield Plan.telling(stated(Move.ALREADY_BOOKED, twin))
    else:
        if replaced := turn.situation.booking(draft.replaces):
            yield Plan((stated(Move.REPLACING, replaced),))
        yield _plan_details(proposal, turn) if proposal.missing else Plan.asking(turn.act(Move.ASK_CHANGE))


def _plan_details(proposal: Proposal, turn: DomainTurn) -> Plan:
    """The model asks for all that is missing, or only for the first; of a ride, for the first pair."""
    missing, details, row = proposal.missing, turn.domain.details, proposal.request.row
    alike = tuple(key for key in missing if details[key].kind is details[missing[0]].kind)
    groups = (missing[:DETAILS_AT_A_TIME], alike if turn.domain.shape is Shape.SERVICE else missing[:1])
    endings = tuple((_ask(group, proposal, turn),) for group in dict.fromkeys(groups))
    # A bare "book it", of a venue that is booked, may be an echo or a wish for another.
    booked = [each for each in turn.situation.standing(turn.update.state) if row and each.row == row]
    is_echo = booked and turn.says.has(Book) and not turn.says.has(Give)
    return Plan((stated(Move.ALREADY_BOOKED, booked[-1]),) if is_echo else (), endings)


def _ask(details: Sequence[str], proposal: Proposal, turn: DomainTurn) -> Act:
    """The question names its venue when the booking begins, and after talk of something else."""
    row, update = turn.situation.row(proposal.request.row), turn.update
    is_plain = update.before.draft(turn.key) and turn.frame_before.focus == turn.frame.focus
    is_offered_now = turn.frame.focus is None
    has_strayed = update.commands.domains != [turn.key] or (not is_plain and turn.says.searches)
    is_one_of_several = len(update.state.all_drafts) > 1 and len(update.before.all_drafts) < 2
    rows = [row] if row and ((has_strayed and not is_offered_now) or is_one_of_several) else []
    return turn.act(Move.ASK_DETAIL, *rows, details=tuple(details))


def plan_selection(selection: Selection, situation: Situation) -> Iterator[Plan]:
    """All but the bookings that are to be read back, and the one that a draft is to change."""
    order, bookings = selection.order, selection.bookings
    if not bookings:
        yield Plan.telling(_no_booking(order.which, situation))
        return
    is_stuck = isinstance(order, Change) and not situation.is_bookable(bookings[0].domain)
    is_shown = isinstance(order, Show) or selection.is_ambiguous or is_stuck
    told = [booking for booking in bookings if is_shown or not booking.stands]
    shown = told if len(told) <= MAX_STATED else sorted(told, key=lambda each: not each.stands)[:MAX_STATED]
    yield from (Plan.telling(_standing(booking)) for booking in shown)
    if unlisted := sum(each.stands for each in told) - sum(each.stands for each in shown):
        yield Plan.telling(Act(Move.MORE_BOOKINGS, count=unlisted))
    if selection.is_ambiguous:
        yield Plan.asking(
            Act(Move.ASK_WHICH, texts=(Action.CANCEL if isinstance(order, Cancel) else Action.CHANGE,))
        )
    elif is_stuck:
        yield Plan.telling(Act(Move.NOT_BOOKABLE, bookings[0].domain))


def _standing(booking: Booking) -> Act:
    """While a cancellation is unanswered, "not yet confirmed" must be said of that and not of the booking."""
    if booking.unsettled and booking.unsettled[-1].action is Action.CANCEL:
        return Act(Move.REQUESTED, booking.domain, request=booking.unsettled[-1])
    return stated(Move.STATUS, booking)


def _no_booking(which: Which, situation: Situation) -> Act:
    if which.reference and not situation.may_quote:
        return Act(Move.TOO_MANY_GUESSES)
    domain = situation.town.schema.get(which.domain or "")
    position = None if which.position is None else f"number {abs(which.position + (which.position >= 0))}"
    named = (which.reference, which.name, which.date, which.time, position, domain.noun if domain else None)
    return Act(Move.NO_BOOKING, texts=tuple(text for text in named if text)[:1])
