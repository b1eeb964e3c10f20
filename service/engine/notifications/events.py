"""Which notifications a write calls for."""

import time

from msgspec.structs import replace

from service.agent.turn import Outcome
from service.booking.audience import Audience
from service.booking.record import Action, Booking
from service.dialogue.acts import Move
from service.dialogue.commands import Signal
from service.schema.details import EMAIL
from service.store.codec import as_stored
from service.store.records import Entry, Handover, Notification, SessionKey


def of_booking(entry: Entry, audience: Audience) -> tuple[Notification, ...]:
    """Once a request has taken effect, which with a booking system is when that accepts it."""
    booking, is_notified = entry.booking, audience.includes(entry.owner)
    is_mailed = audience.has_guests and EMAIL.key in booking.details
    if not (is_notified or is_mailed):
        return ()
    before = as_stored(entry)
    if not (action := _what_happened(before.booking if before else None, booking)):
        return ()
    # Personal details are read when it is sent, so that none outlive their erasure here.
    details = {key: value for key, value in booking.details.items() if key not in entry.personal}
    done = replace(booking.request(action), name=booking.name, row=booking.row, details=details)
    wanted = ((False, is_notified), (True, is_mailed))
    return tuple(
        Notification(entry.owner, done, time.time(), is_mail) for is_mail, is_due in wanted if is_due
    )


def of_turn(outcome: Outcome, session: SessionKey) -> tuple[Notification, ...]:
    is_passed_on = any(act.move is Move.PASSED_ON for act in outcome.reply.acts)
    if not (is_passed_on and outcome.update.commands.has(Signal.PERSON)):  # it may only be repeated
        return ()
    return (Notification(session.owner, Handover(session.path, outcome.state.turn), time.time()),)


def _what_happened(before: Booking | None, after: Booking) -> Action | None:
    if not _was_accepted(after) or (before and before.status == "cancelled"):
        return None
    if after.status == "cancelled":
        return Action.CANCEL
    if not (before and _was_accepted(before)):
        return Action.MAKE
    keys = (before.details.keys() | after.details.keys()) - set(before.invented)
    is_same = before.name == after.name and all(before.details.get(k) == after.details.get(k) for k in keys)
    return None if is_same else Action.CHANGE


def _was_accepted(booking: Booking) -> bool:
    return booking.status != "refused" and all(each.action is not Action.MAKE for each in booking.unsettled)
