"""What a request, and then the operator's answer to it, do to a booking. Each makes the next revision."""

from collections.abc import Iterable, Mapping
from secrets import token_hex

from msgspec.structs import replace

from service.booking.record import Action, Booking, Refusal, Request, Status


def submit(request: Request, booking: Booking | None) -> Booking:
    """`request` has its reference by now. There is no booking yet if it is to make one."""
    assert request.reference is not None
    booking = booking or Booking(
        request.reference, request.domain, request.name, request.details, row=request.row
    )
    unsettled = (*booking.unsettled, replace(request, nonce=token_hex(12)))
    return replace(booking, status="requested", unsettled=unsettled, revision=booking.revision + 1)


def accept(booking: Booking, added: Mapping[str, str]) -> Booking:
    """Settles the oldest request. `added` are the details that the operator supplies, such as a car."""
    request, *later = booking.unsettled
    status: Status = "cancelled" if request.action is Action.CANCEL else "confirmed"
    return replace(
        booking,
        name=request.name,
        row=request.row,
        details=request.details | dict(added),
        status="requested" if later else status,
        unsettled=tuple(replace(each, details=each.details | dict(added)) for each in later),
        refusal=None,
        revision=booking.revision + 1,
    )


def refuse(booking: Booking, alternatives: Iterable[dict[str, str]] = ()) -> Booking:
    """Settles the oldest request. If that was to make the booking, the later ones fall with it."""
    request, *later = booking.unsettled
    is_unmade = request.action is Action.MAKE
    if later and later[0].action is Action.CANCEL:  # it is of the booking as it stands, without this change
        later[0] = replace(later[0], name=booking.name, row=booking.row, details=booking.details)
    return replace(
        booking,
        status="refused" if is_unmade else "requested" if later else "confirmed",
        unsettled=() if is_unmade else tuple(later),
        refusal=Refusal(request, tuple(alternatives)),
        revision=booking.revision + 1,
    )


def record(request: Request, booking: Booking | None, added: Mapping[str, str]) -> Booking:
    """With no operator to ask, a request is submitted and accepted in one revision. `added` are made up."""
    settled = submitted = submit(request, booking)
    while settled.unsettled:
        settled = accept(settled, added)
    return replace(settled, revision=submitted.revision, invented=(*settled.invented, *added))


def without_inventions(booking: Booking) -> Booking:
    """Once there is an operator, a car and a phone number are its own or there are none."""
    details = {key: value for key, value in booking.details.items() if key not in booking.invented}
    return replace(booking, details=details, invented=())
