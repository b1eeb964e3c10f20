"""Who hears of bookings, besides a booking system."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Audience:
    owners: frozenset[str | None] = frozenset()  # that have an address to notify. None stands for all
    has_guests: bool = False  # those who gave an email address get a confirmation

    def includes(self, owner: str) -> bool:
        return not self.owners.isdisjoint((owner, None))


NOBODY = Audience()
