"""Whether a goal was reached, by the user's own wishes, the town's rows and the bookings that stand."""

from service.booking.record import Action
from service.database import Town
from service.schema import Role, Shape, Value
from service.schema.calendar import DATE_KEY
from service.schema.constraints import only_value
from training.evaluation.simulation.goal import Task, fits, held, matching
from training.evaluation.simulation.search import Search
from training.evaluation.simulation.user import User


def failure(user: User) -> str | None:
    """Why the task is not finished; None if it is. Being told a false fact fails it too."""
    faults = [fault for turn in user.turns for fault in turn.faults]
    if faults or user.gave_up:
        return f"false fact: {faults[0].kind}" if faults else user.gave_up
    for task in user.goal:
        search = user.searches.get(task.domain.key)
        problem = _search_problem(user.session.agent.town, search) if search else None
        if problem := problem or _booking_problem(user, task):
            return f"{task.domain.key}: {problem}"
    return None


def _search_problem(town: Town, search: Search) -> str | None:
    task, row = search.task, search.row
    if row is None or not fits(town, row, task.wishes):
        return "offer does not fit"
    if task.sort:
        field = task.domain.fields[task.sort.field]
        values = {
            value for each in matching(town, task.domain, task.wishes) for value in held(town, each, field)
        }
        ranked: list[Value] = [rank for rank in field.ranks if rank in values]
        ranked = ranked or sorted(values)
        if ranked[-1 if task.sort.is_descending else 0] not in held(town, row, field):
            return "offer is not the best"
    return None if search.answered >= set(task.questions) else "question unanswered"


def _booking_problem(user: User, task: Task) -> str | None:
    errand = user.errands.get(task.domain.key)
    standing = [
        each for each in user.session.bookings.values() if each.domain == task.domain.key and each.stands
    ]
    if errand is None or errand.action is Action.CANCEL:
        return "a booking stands" if standing else None
    if len(standing) != 1 or not errand.is_met_by(standing[0].request(errand.action)):
        return "wrong booking"
    booking, day = standing[0], task.domain.field_for(Role.DATE)
    search = user.searches.get(task.domain.key)
    if search and search.row and search.row.key != booking.row:
        return "wrong booking"
    if (
        task.domain.shape is Shape.TIMETABLE
        and day
        and booking.details[DATE_KEY] != only_value(task.wishes[day.key])
    ):
        return "wrong booking"
    return None if user.has_heard(booking.reference) else "reference not given"
