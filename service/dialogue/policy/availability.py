"""What a reply owes about room: that there is none, which times are free, and which are nearest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from service.booking.clock import exists, local_time
from service.booking.diary import dates
from service.booking.places import Obstacle, Places, venue_of
from service.database import Row
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.commands import Vacancies
from service.dialogue.policy.domain_turn import DomainTurn
from service.dialogue.policy.proposal import Proposal
from service.dialogue.policy.times import has_passed
from service.dialogue.room import when_wanted
from service.schema import Role
from service.schema.calendar import DATE_KEY, DAY_MINUTES, NIGHT_ENDS, clock, minutes
from service.schema.details import PEOPLE, TIME

MAX_ALTERNATIVES = 3
DAYS_AHEAD = 28  # in which a free time is looked for

_UNKNOWN_HOURS_MINUTES = 120  # either side of the time asked for, which is all that is known to be likely
_FREE_TIMES = "which times are free"


def plan_room(proposal: Proposal, turn: DomainTurn) -> Plan | None:
    """In place of the draft's next step, if that cannot be taken or the user asks what is free."""
    if not proposal.is_held_up:
        return None
    if proposal.is_over_limit:
        return Plan.telling(turn.act(Move.BOOKING_LIMIT))
    if not (row := venue_of(turn.situation.town, proposal.request)):
        return None
    venue = _Venue(row, proposal, turn)
    if proposal.obstacle is Obstacle.PARTY:
        refusal = turn.act(
            Move.NO_ROOM, row, texts=(Obstacle.PARTY.name,), count=venue.places.largest_party(row)
        )
        return Plan.asking(refusal, venue.ask(Role.PARTY))
    if proposal.draft.vacancies:
        return venue.plan_free_times(proposal.draft.vacancies)
    return venue.plan_alternatives(proposal.obstacle) if proposal.obstacle else None


def plan_confirmation(proposal: Proposal, turn: DomainTurn) -> Iterator[Plan]:
    """The answer to "do you have anything at seven?", before the draft goes on."""
    row, when = turn.situation.row(proposal.request.row), when_wanted(turn.domain, proposal.request.details)
    is_free = not (proposal.objection or proposal.twin or proposal.is_held_up)
    if row and when and is_free and turn.domain.availability and turn.says.has(Vacancies):
        yield Plan((turn.act(Move.FREE_TIMES, row, alternatives=(when,)),))


@dataclass(frozen=True)
class _Venue:
    row: Row
    proposal: Proposal
    turn: DomainTurn

    @cached_property
    def places(self) -> Places:
        situation = self.turn.situation
        return situation.places(self.turn.domain, situation.booking(self.proposal.draft.changes))

    @property
    def details(self) -> dict[str, str]:
        return self.proposal.request.details

    @property
    def time_key(self) -> str | None:
        return TIME.key if self.places.is_timed else None

    def ask(self, role: Role) -> Act:
        """An event's date is no detail, and is searched by."""
        if detail := self.turn.domain.detail_for(role):
            return self.turn.act(Move.ASK_DETAIL, details=(detail.key,))
        return self.turn.act(Move.ASK_FIELD, fields=tuple(self.turn.domain.keys(role)))

    def plan_free_times(self, wants: str) -> Plan:
        """On the day asked for or else, as the reply then says, on the next that has any."""
        turn, asked = self.turn, self.details.get(DATE_KEY)
        days = dates(asked or self._today, 0, 0 if turn.domain.dates else DAYS_AHEAD)
        if self.places.starts(self.row, days[0]) is None or (
            turn.situation.has_operator and not self.row.limits
        ):
            return Plan.asking(turn.act(Move.CANNOT_CHECK, texts=(_FREE_TIMES,)), self.ask(Role.TIME))
        day, times = self._first_free_day(days)
        owed = [self._refusal(Obstacle.FULL, self._when(asked))] if asked and day != asked else []
        if not (day and self.time_key):
            nothing = turn.act(Move.NO_ROOM, self.row, texts=("SOON",), count=DAYS_AHEAD)
            return Plan.asking(*owed if turn.domain.dates else [nothing], self.ask(Role.DATE))
        shown = {"earliest": times[:1], "latest": times[-1:]}.get(wants, times)
        offers = tuple(self._when(day) | {self.time_key: time} for time in shown)
        listing = turn.act(Move.FREE_TIMES, self.row, alternatives=offers, texts=(wants,))
        taking = turn.act(Move.ASK_ALTERNATIVE, alternatives=({self.time_key: shown[0]},), texts=(wants,))
        return Plan.asking(*owed, listing, taking if len(shown) == 1 else self.ask(Role.TIME))

    def plan_alternatives(self, obstacle: Obstacle) -> Plan:
        when = when_wanted(self.turn.domain, self.details) or self._when(self.details[DATE_KEY])
        others = [*self._nearest_times(), *self._other_staff()]
        if self.turn.domain.dates and not others:
            return self._plan_event(self._refusal(obstacle, when))
        others = others or self._nearest_days()
        question = self.turn.act(Move.ASK_ALTERNATIVE, alternatives=tuple(others))
        return Plan.asking(self._refusal(obstacle, when), question if others else self.ask(Role.DATE))

    def _plan_event(self, refusal: Act) -> Plan:
        """It cannot be moved, but there may be places for fewer."""
        party = int(self.details.get(PEOPLE.key, 1))
        fewer = ({PEOPLE.key: str(size)} for size in range(party - 1, 0, -1))
        if most := next(filter(self._is_free, fewer), None):
            return Plan.asking(refusal, self.turn.act(Move.ASK_ALTERNATIVE, alternatives=(most,)))
        is_run = any(len(self.row.facts.get(key, ())) > 1 for key in self.turn.domain.keys(Role.DATE))
        return Plan.asking(refusal, self.ask(Role.DATE)) if is_run else Plan.telling(refusal)

    @property
    def _today(self) -> str:
        return self.turn.situation.now.date().isoformat()

    def _when(self, day: str) -> dict[str, str]:
        staff = self.places.staff.key if self.places.staff else ""
        return {DATE_KEY: day} | ({staff: self.details[staff]} if staff in self.details else {})

    def _refusal(self, obstacle: Obstacle, when: dict[str, str]) -> Act:
        return self.turn.act(Move.NO_ROOM, self.row, texts=(obstacle.name,), alternatives=(when,))

    def _is_free(self, differing: dict[str, str]) -> bool:
        details = self.details | differing
        time = details.get(self.time_key or "", "24:00")
        return self._is_to_come(details[DATE_KEY], time) and not self.places.obstacle(self.row, details)

    def _is_to_come(self, day: str, time: str) -> bool:
        zone = self.turn.situation.town.timezone
        if day > self._today and time >= NIGHT_ENDS:
            return True
        local = local_time(day, time, zone)
        return exists(local, zone) and not has_passed(local, self.turn)

    def _free(self, day: str, starts: list[int]) -> Iterator[str]:
        times = map(clock, self.places.free(self.row, self.details, day, starts))
        return (time for time in times if self._is_to_come(day, time))

    def _first_free_day(self, days: Sequence[str]) -> tuple[str | None, list[str]]:
        """The diary is read a few days at a time, since the first mostly has room."""
        for some in (days[:1], days[1:7], days[7:]):
            starts = {day: self.places.starts(self.row, day) or [] for day in some}
            self.places.diary.require(
                e for day in some for e in self.places.days_for(self.row, day, starts[day])
            )
            for day in some:
                if times := list(self._free(day, starts[day])):
                    return day, times
        return None, []

    def _nearest_times(self) -> list[dict[str, str]]:
        if not self.time_key or self.time_key not in self.details:
            return []
        day, asked = self.details[DATE_KEY], minutes(self.details[self.time_key])
        if (starts := self.places.starts(self.row, day)) is None:
            step = self.places.step(self.row)
            near = range(-(_UNKNOWN_HOURS_MINUTES // step) * step, _UNKNOWN_HOURS_MINUTES + 1, step)
            starts = [asked + offset for offset in near if 0 <= asked + offset < DAY_MINUTES]
        nearest = self._free(day, sorted(starts, key=lambda start: abs(start - asked)))
        return [{self.time_key: time} for time in sorted(islice(nearest, MAX_ALTERNATIVES))]

    def _other_staff(self) -> list[dict[str, str]]:
        if not (staff := self.places.staff) or staff.key not in self.details:
            return []
        unnamed = {key: value for key, value in self.details.items() if key != staff.key}
        other = {staff.key: name} if (name := self.places.staffed(self.row, unnamed).get(staff.key)) else {}
        return [other] if other and self._is_free(other) else []

    def _nearest_days(self) -> list[dict[str, str]]:
        """At the same time, in the week on either side."""
        asked = self.details[DATE_KEY]
        days = [day for gap in range(1, 8) for day in (*dates(asked, gap, gap), *dates(asked, -gap, -gap))]
        days = [day for day in days if day >= self._today]
        self.places.diary.require(
            each
            for day in days
            for each in self.places.days_to_read(self.row, self.details | {DATE_KEY: day})
        )
        free = (day for day in days if self._is_free({DATE_KEY: day}))
        return [{DATE_KEY: day} for day in sorted(islice(free, MAX_ALTERNATIVES))]
