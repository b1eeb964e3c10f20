"""The simulated user's goals, drawn from any town's tables."""

from dataclasses import dataclass, replace
from datetime import date
from random import Random

from service.database import Town
from service.dialogue.commands import Give, Sort
from service.schema import Domain, Field, Kind, Role, Shape
from service.schema.calendar import clock
from training.evaluation.simulation import drawn_wishes
from training.evaluation.simulation.goal import Goal, Task, matching
from training.evaluation.simulation.phrasings import Phrasings

_ASKED_OF_JOURNEYS = (Role.PRICE, Role.DURATION, Role.ARRIVES)
_MOST_TELLING = 12  # a map's tags trail off into some that one row has


@dataclass(frozen=True, slots=True)
class GoalDrawer:
    town: Town
    today: date
    phrasings: Phrasings
    rng: Random

    def goal(self) -> Goal:
        """One to three domains, with any ride last."""
        venues = [domain for domain in self.town.schema.values() if self._has_choice(domain)]
        domains = self.rng.sample(venues, min(len(venues), self.rng.choice((1, 1, 2))))
        tasks = [self._task(domain) for domain in domains]
        rides = [domain for domain in self.town.schema.values() if domain.shape is Shape.SERVICE]
        if rides and any(domain.shape is Shape.VENUES for domain in venues) and self._chance(0.2):
            tasks.append(self._ride(self.rng.choice(rides), domains))
        return tuple(tasks)

    def _chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def _has_choice(self, domain: Domain) -> bool:
        """Nobody shops around for a police station, or for a hospital's department."""
        is_searched = any(
            field.is_searchable and field is not domain.name for field in domain.fields.values()
        )
        return is_searched and len(self.town.rows(domain.key)) > 1

    def _task(self, domain: Domain) -> Task:
        town, rng = self.town, self.rng
        books = bool(domain.details) and self._chance(0.7)
        if domain.shape is Shape.TIMETABLE:
            wishes = drawn_wishes.journey_wishes(town, domain, self.today, rng)
        else:
            wishes = drawn_wishes.venue_wishes(town, domain, None if books else self.today, rng)
        task = Task(domain, wishes)
        if domain.name and domain.name.key not in wishes:
            task = self._browsing(task)
        unheld = [
            self.phrasings.unheld(domain, is_question, rng)
            for is_question in (False, True)
            if self._chance(0.2) and (is_question or not (domain.name and domain.name.key in wishes))
        ]
        askable = [key for key in self._askable(domain) if key not in task.wishes]
        questions = rng.sample(askable, min(len(askable), rng.randint(0 if books else 1, 2)))
        task = replace(task, questions=tuple(questions), unheld=tuple(unheld))
        return self._booking(task, [domain.details[key] for key in domain.required]) if books else task

    def _askable(self, domain: Domain) -> list[str]:
        if domain.shape is Shape.TIMETABLE:
            return [field.key for field in domain.fields.values() if field.role in _ASKED_OF_JOURNEYS]
        fields = [field for field in domain.fields.values() if field is not domain.name]
        contacts = [field for field in fields if field.kind is Kind.TEXT and field.role is not Role.OTHER]
        return [field.key for field in dict.fromkeys([*fields[:_MOST_TELLING], *contacts])]

    def _browsing(self, task: Task) -> Task:
        """The user may want the best of the matches or the second offer, or begin with what cannot be had."""
        domain, wishes = task.domain, dict(task.wishes)
        rows, roles = matching(self.town, domain, wishes), [field.role for field in domain.fields.values()]
        sorts = [
            Sort(domain.key, field.key, field.role is Role.RATING)
            for field in domain.fields.values()
            if field.role in (Role.PRICE, Role.RATING) and field.is_ordered and roles.count(field.role) == 1
            if field.key not in wishes and len({row.facts.get(field.key) for row in rows} - {None}) > 1
        ]
        if self._chance(0.2) and (departs := domain.field_for(Role.DEPARTS)):
            route = {key: wish for key, wish in wishes.items() if domain.fields[key].kind is not Kind.TIME}
            return replace(task, wishes=route, sort=Sort(domain.key, departs.key, self._chance(0.5)))
        if self._chance(0.2) and sorts:
            return replace(task, sort=self.rng.choice(sorts))
        if self._chance(0.2) and len(rows) > 1:
            return replace(task, wants_another=True)
        first_try = drawn_wishes.unmet(self.town, domain, wishes, self.rng) if self._chance(0.3) else {}
        return replace(task, first_try=first_try)

    def _ride(self, domain: Domain, earlier: list[Domain]) -> Task:
        ends = [field.key for field in domain.details.values() if field.kind is Kind.PLACE]
        visited = [each.key for each in earlier if each.shape is Shape.VENUES]
        others = [
            each
            for each in self.town.schema.values()
            if each.shape is Shape.VENUES and self._has_choice(each) and each.key not in visited
        ]
        named = {
            key: drawn_wishes.some_name(self.town, source, self.rng).name
            for key, source in zip(ends[len(visited) :], self.rng.sample(others, len(others)), strict=False)
        }
        task = Task(domain, details=named, ends=dict(zip(ends, visited, strict=False)))
        times = [field for field in domain.details.values() if field.kind is Kind.TIME]
        dates = [field for field in domain.details.values() if field.kind is Kind.DATE and self._chance(0.5)]
        return self._booking(task, [self.rng.choice(times), *dates])

    def _booking(self, task: Task, fields: list[Field]) -> Task:
        details = {field.key: self._detail(field) for field in fields}
        task = replace(task, details={**task.details, **details}, checks=self._chance(0.1))
        change = self._other_detail(task, self.rng.choice(fields)) if self._chance(0.35) else None
        return replace(task, change=change, cancels=self._chance(0.25))

    def _other_detail(self, task: Task, field: Field) -> Give:
        while (value := self._detail(field)) == task.details[field.key]:
            pass
        return Give(task.domain.key, field.key, value)

    def _detail(self, field: Field) -> str:
        if field.kind is Kind.DATE:
            return drawn_wishes.some_day(self.today, self.rng)
        if field.kind is Kind.TIME:
            return clock(self.rng.randrange(12 * 60, 21 * 60, self.rng.choice((60, 30, 15))))
        if field.kind is Kind.NUMBER:
            return str(min(self.rng.choice((1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8)), field.limit or 8))
        return self.phrasings.pick(f"own.{field.role}", self.rng)
