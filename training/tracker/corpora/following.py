"""The context of a recorded dialogue, as its labels give it. People did what the policy would not."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from service.booking.record import Booking
from service.database import Town
from service.database.row import Row
from service.dialogue.acts import Act, Move
from service.dialogue.commands import Book, Command, Constrain, Give, Pick, Signal
from service.schema import OneOf, OpenAt, Shape
from service.schema.constraints import meets
from service.understanding.context import Context


def after_message(context: Context, commands: Iterable[Command], town: Town) -> Context:
    for command in commands:
        if domain := getattr(command, "domain", None):
            context = replace(context, domain=domain)
        match command:
            case Constrain():
                context = _constrained(context, command, town)
            case Give(domain, detail, value):
                details = {**context.details, domain: {**context.details.get(domain, {}), detail: value}}
                context = replace(context, details=details, filling=domain)
            case Book(domain):
                context = replace(context, filling=domain)
            case Pick(domain, key):
                context = replace(context, focus=_focused(context.focus, domain, town.row(key)))
            case Signal.DECLINE:
                context = replace(context, filling=None)
    return context


def after_reply(context: Context, acts: Sequence[Act], town: Town) -> Context:
    context = replace(context, said=tuple(acts))
    for act in acts:
        if not act.domain:
            continue
        context = replace(context, domain=act.domain)
        rows = [row for key in act.rows if (row := town.row(key))]
        if act.move in (Move.OFFER, Move.INFORM) and rows:
            listed = context.listed if rows[0] in context.listed else ()
            context = replace(context, focus=_focused(context.focus, act.domain, rows[0]), listed=listed)
        elif act.move is Move.LIST:
            context = replace(context, focus=_focused(context.focus, act.domain, None), listed=rows)
        elif act.move in (Move.ASK_DETAIL, Move.READ_BACK):
            context = replace(context, filling=act.domain)
        elif act.move is Move.DONE and (made := act.request):
            reference = made.reference or f"BOOKED{len(context.bookings):02}"
            booking = Booking(reference, made.domain, made.name, made.details, row=made.row, revision=1)
            row = town.row(made.row) if made.row else None
            focus = _focused(context.focus, act.domain, row)
            context = replace(context, bookings=(*context.bookings, booking), filling=None, focus=focus)
    return context


def _focused(focus: Mapping[str, Row], domain: str, row: Row | None) -> dict[str, Row]:
    return {key: each for key, each in focus.items() if key != domain} | ({domain: row} if row else {})


def _constrained(context: Context, command: Constrain, town: Town) -> Context:
    """A name brings its row into focus, and a wish that the row in focus fails takes it out."""
    domain, wish = town.schema[command.domain], command.constraint
    wishes = {**context.constraints.get(domain.key, {}), command.field: wish}
    name = domain.name.key if domain.name else ""
    row = context.focus.get(domain.key)
    if command.field == name and isinstance(wish, OneOf) and domain.shape is Shape.VENUES:
        row = next(iter(town.find(domain.key, {name: wish})), None)
    elif (
        row
        and wish != context.constraints.get(domain.key, {}).get(command.field)
        and not isinstance(wish, OpenAt)
        and not meets(row.facts.get(command.field, ()), wish)
    ):
        row = None
        wishes.pop(name, None)
    constraints = {**context.constraints, domain.key: wishes}
    return replace(context, constraints=constraints, focus=_focused(context.focus, domain.key, row))
