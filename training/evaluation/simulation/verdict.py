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
    faults = [fault for exchange in user.exchanges for fault in exchange.faults]
    if faults or user.gave_up:
        return f"false fact: {faults[0].kind}" if faults else user.gave_up
    for task in user.goal:
        search = user.searches.get(task.domain.key)
        problem = _search_problem(user.session.agent.town, search) if search else None
        if problem := problem or _booking_problem(user, task):
            return f"{task.domain.key}: {problem}"
    return None


def wishes_lost(user: User) -> int:
    """Those that a reply belied with no word of it, and those that the row finally taken does not meet."""
    town, count = user.session.agent.town, 0
    for search in user.searches.values():
        row = search.row if search.is_settled else None
        unmet = {key for key, wish in search.task.wishes.items() if row and not fits(town, row, {key: wish})}
        count += len(search.lost) + len(unmet - {getattr(each, "field", None) for each in search.lost})
    return count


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
    order = user.orders.get(task.domain.key)
    standing = [
        each for each in user.session.bookings.values() if each.domain == task.domain.key and each.stands
    ]
    if order is None or order.action is Action.CANCEL:
        return "a booking stands" if standing else None
    if len(standing) != 1 or not order.is_met_by(standing[0].request(order.action)):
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
