"""The details that tell who a booking is for, and their erasure."""

from collections.abc import Collection

from msgspec.structs import replace

from service.booking.record import Booking, Request
from service.schema import Domain, Role
from service.schema.details import NOTE

_PERSONAL = (Role.PERSON, Role.PHONE, Role.EMAIL)


def personal_keys(booking: Booking, domain: Domain | None) -> tuple[str, ...]:
    """A driver's phone is a field of its domain, not a detail, and so is not one of them."""
    details = domain.details.values() if domain else ()
    noted = [NOTE.key] if NOTE.key in booking.details | booking.latest.details else []
    return (*(field.key for field in details if field.role in _PERSONAL), *noted)


def is_email_address(text: str) -> bool:
    """Mail servers refuse one that begins with a hyphen, which a command could take for an option."""
    from email_validator import EmailNotValidError, validate_email  # here, as few towns ask for one

    try:
        validate_email(text, check_deliverability=False, test_environment=True)
    except EmailNotValidError:
        return False
    return not text.startswith("-")


def erased(booking: Booking, keys: Collection[str]) -> Booking:
    requests = (*booking.unsettled, *([booking.refusal.request] if booking.refusal else ()))
    all_details = (booking.details, *(request.details for request in requests))
    if not any(key in details for details in all_details for key in keys):
        return booking

    def without(details: dict[str, str]) -> dict[str, str]:
        return {key: value for key, value in details.items() if key not in keys}

    def cleaned(request: Request) -> Request:
        return replace(request, details=without(request.details))

    return replace(
        booking,
        details=without(booking.details),
        unsettled=tuple(map(cleaned, booking.unsettled)),
        refusal=booking.refusal and replace(booking.refusal, request=cleaned(booking.refusal.request)),
        revision=booking.revision + 1,
    )
