from msgspec.structs import replace

from service.booking import lifecycle
from service.booking.record import Action, Booking

BOOKED = Booking("AB23CD45", "restaurant", "forno rosso", {"people": "2", "time": "18:00"}, revision=1)


def test_a_cancellation_behind_a_refused_change_is_of_the_booking_as_it_stands():
    change = replace(BOOKED.request(Action.CHANGE), details={"people": "2", "time": "20:00"})
    changing = lifecycle.submit(change, BOOKED)
    refused = lifecycle.refuse(lifecycle.submit(changing.request(Action.CANCEL), changing))
    assert refused.unsettled[0].details == BOOKED.details
    cancelled = lifecycle.accept(refused, {})
    assert (cancelled.status, cancelled.details) == ("cancelled", BOOKED.details)
