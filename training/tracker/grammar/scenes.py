"""Points in a conversation. The messages that may follow a scene are the rule `after_<scene>`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from service.booking.record import Action
from service.dialogue.acts import Act, Move
from service.schema import Constraint, Kind, OpenAt, Role, Shape
from service.understanding.context import Context
from training.tracker.grammar.history import (
    random_detail,
    searched_fields,
    with_booking,
    with_details,
    with_focus,
    with_past,
    with_request,
    without_focus,
)
from training.tracker.grammar.scope import Scope, required

_FAILURES = (Move.NOT_UNDERSTOOD, Move.OFF_TOPIC, Move.ENGLISH_ONLY)


def _said(context: Context, *acts: Act | None) -> Context:
    return replace(context, said=tuple(act for act in acts if act))


def _maybe(scope: Scope, chance: float, move: Move) -> Act | None:
    return Act(move) if scope.rng.random() < chance else None


def _opening(scope: Scope) -> Context:
    if scope.rng.random() < 0.7:
        return scope.context
    move = scope.one_of((Move.GREET, Move.GREET, Move.STARTED_OVER, Move.SCOPE, *_FAILURES))
    return _said(scope.context, Act(move), Act(Move.SCOPE) if move in _FAILURES else None, Act(Move.ASK_NEED))


def _idle(scope: Scope) -> Context:
    context = with_focus(scope, with_past(scope))[0]
    move = scope.one_of(
        (
            Move.WELCOME,
            Move.ACKNOWLEDGE,
            Move.DROPPED,
            Move.CANNOT_ANSWER,
            Move.QUOTE,
            Move.NO_BOOKING,
            *_FAILURES,
        )
    )
    return _said(context, Act(move), _maybe(scope, 0.8, Move.ASK_MORE))


def _field_question(scope: Scope) -> Context:
    context, _, wanted = with_focus(scope, with_past(scope))
    key, fields = scope.domain.key, searched_fields(scope.domain)
    if scope.domain.shape is Shape.VENUES:
        fields = [each for each in fields if each.kind is Kind.CHOICE or scope.rng.random() < 0.3]
    elif scope.rng.random() < 0.3:
        fields = [*fields, required(scope.domain.field_for(Role.ARRIVES))]
    asked = tuple(
        each.key for each in scope.rng.sample(fields, min(len(required(fields)), scope.one_of((1, 1, 1, 2))))
    )
    wanted = {field: each for field, each in wanted.items() if field not in asked}
    context = replace(without_focus(scope, context), constraints={**context.constraints, key: wanted})
    count = Act(Move.COUNT, key, wanted=wanted, count=scope.rng.randint(4, 40))
    return _said(context, count if scope.rng.random() < 0.7 else None, Act(Move.ASK_FIELD, key, fields=asked))


def offer(endings: tuple[Move | None, ...], scope: Scope) -> Context:
    context, row, wanted = with_focus(scope, with_past(scope))
    if scope.rng.random() < 0.2:  # a list is remembered after one of it is picked
        others = [each for each in scope.town.rows(row.domain)[:2] if each != row]
        context = replace(context, listed=[*others, row])
    key, ending = scope.domain.key, scope.one_of(endings)
    required(scope.domain.details or ending is not Move.ASK_BOOK)
    move = scope.one_of((Move.OFFER, Move.OFFER, Move.OFFER, Move.INFORM, Move.INFORM, Move.UNKNOWN))
    fields = tuple(
        scope.rng.sample(
            list(scope.domain.fields)[1:], min(len(scope.domain.fields) - 1, scope.rng.randint(0, 2))
        )
    )
    count = (
        Act(Move.COUNT, key, wanted=wanted, count=scope.rng.randint(1, 20))
        if move is Move.OFFER and scope.rng.random() < 0.6
        else None
    )
    return _said(context, count, Act(move, key, (row.key,), fields), Act(ending, key) if ending else None)


def _hours(scope: Scope) -> Context:
    context, row, _ = with_focus(scope, with_past(scope))
    field = scope.one_of([each for each in scope.domain.fields.values() if each.kind is Kind.HOURS])
    wanted: dict[str, Constraint] = {field.key: OpenAt(f"{context.now:%Y-%m-%d}")}
    move = scope.one_of((Move.OPEN, Move.CLOSED))
    answer = Act(move, scope.domain.key, (row.key,), (field.key,), wanted=wanted)
    return _said(context, answer, _maybe(scope, 0.6, Move.ASK_MORE))


def _list(scope: Scope) -> Context:
    context, _, wanted = with_focus(scope, with_past(scope))
    key, rows = scope.domain.key, scope.town.rows(scope.domain.key)
    first = 3 * scope.rng.randrange(required(len(rows) // 3))
    listed = [rows[first + index] for index in range(scope.one_of((2, 3, 3)))]
    context = replace(without_focus(scope, context), listed=listed)
    count = (
        Act(Move.COUNT, key, wanted=wanted, count=scope.rng.randint(3, 20))
        if scope.rng.random() < 0.6
        else None
    )
    ending = Act(Move.ASK_PICK, key) if scope.rng.random() < 0.8 else None
    return _said(context, count, Act(Move.LIST, key, tuple(row.key for row in listed)), ending)


def _no_match(scope: Scope) -> Context:
    context, _, wanted = with_focus(scope, with_past(scope))
    key = scope.domain.key
    relaxed = tuple(required(wanted))[-scope.rng.randint(1, 2) :]
    return _said(
        without_focus(scope, context),
        Act(Move.NO_MATCH, key, wanted=wanted),
        Act(Move.ASK_RELAX, key, fields=relaxed),
    )


def _detail_question(scope: Scope) -> Context:
    context, request = with_request(scope, with_past(scope))
    key = scope.domain.key
    keys = [each.key for each in scope.domain.details.values() if not each.is_optional]
    first = scope.rng.randrange(len(keys))
    asked = tuple(keys[first : first + scope.one_of((1, 1, 1, 2, 3))])
    known = {
        each: value
        for each, value in request.details.items()
        if each not in asked and (each in keys[:first] or scope.rng.random() < 0.4)
    }
    before = _maybe(
        scope,
        0.15,
        scope.one_of(
            (Move.NOT_UNDERSTOOD, Move.OUT_OF_RANGE, Move.PAST, Move.CANNOT_ANSWER, Move.HINT, Move.INFORM)
        ),
    )
    return _said(
        replace(with_details(scope, context, known), filling=key),
        before,
        Act(Move.ASK_DETAIL, key, details=asked),
    )


def _read_back(action: Action, scope: Scope) -> Context:
    if action is Action.MAKE:
        context, request = with_request(scope, with_past(scope))
        context = with_details(scope, context, request.details)
    else:
        context = with_booking(scope, with_past(scope))
        request = context.bookings[-1].request(action)
    key = scope.domain.key
    context = replace(context, filling=None if action is Action.CANCEL else key)
    before = _maybe(
        scope, 0.1, scope.one_of((Move.CANNOT_ANSWER, Move.CANNOT_CHECK, Move.INFORM, Move.REPLACING))
    )
    return _said(context, before, Act(Move.READ_BACK, key, request=request), Act(Move.ASK_CONSENT, key))


def _done(scope: Scope) -> Context:
    context = with_booking(scope, with_past(scope, bookings=scope.one_of((0, 0, 1, 2))))
    move = scope.one_of((Move.DONE,) * 6 + (Move.STATUS, Move.REQUESTED))
    request = context.bookings[-1].request(scope.one_of((Action.MAKE,) * 5 + (Action.CHANGE,)))
    told = Act(move, scope.domain.key, request=request) if scope.rng.random() < 0.85 else Act(Move.WELCOME)
    return _said(context, told, _maybe(scope, 0.7, Move.ASK_MORE))


def _which_question(scope: Scope) -> Context:
    context = with_booking(scope, with_past(scope, bookings=scope.rng.randint(1, 2)))
    action = scope.one_of((Action.CANCEL, Action.CHANGE))
    stated = [
        Act(Move.STATUS, each.domain, request=each.request(action), status=each.status)
        for each in context.bookings
    ]
    return _said(context, *stated, Act(Move.ASK_WHICH, texts=(action,)))


def _change_question(scope: Scope) -> Context:
    context = replace(with_booking(scope, with_past(scope)), filling=scope.domain.key)
    return _said(context, Act(Move.ASK_CHANGE, scope.domain.key))


def _meant_question(scope: Scope) -> Context:
    context, key = with_past(scope), scope.domain.key
    if scope.rng.random() < 0.3:
        keys = list(scope.town.schema)
        required(len(keys) > 1)
        return _said(context, Act(Move.ASK_MEANT, texts=tuple(scope.rng.sample(keys, 2))))
    field = scope.one_of(
        [each for each in scope.domain.fields.values() if each.kind in (Kind.NAME, Kind.PLACE, Kind.CHOICE)]
    )
    values = [str(each) for each in scope.town.values(key, field.key)]
    required(len(values) > 2 and not field.ranks)
    required(field.kind is not Kind.NAME or scope.domain.shape is Shape.VENUES)
    texts = tuple(scope.rng.sample(values, scope.rng.randint(1, 3)))
    return _said(context, Act(Move.ASK_MEANT, key, fields=(field.key,), texts=texts))


def _refusal(scope: Scope) -> Context:
    context, request = with_request(scope, with_past(scope))
    key = scope.domain.key
    field = required(scope.domain.detail_for(Role.TIME) or scope.domain.detail_for(Role.DATE))
    options = tuple(
        {field.key: each}
        for each in sorted({random_detail(scope, field) for _ in range(scope.rng.randint(1, 3))})
    )
    context = replace(with_details(scope, context, request.details), filling=key)
    return _said(
        context, Act(Move.REFUSED, key, request=request), Act(Move.ASK_ALTERNATIVE, key, alternatives=options)
    )


SCENES: dict[str, tuple[int, Callable[[Scope], Context]]] = {
    "opening": (44, _opening),
    "idle": (12, _idle),
    "field_question": (16, _field_question),
    "offer": (22, partial(offer, (Move.ASK_MORE, None))),
    "proposal": (20, partial(offer, (Move.ASK_BOOK, Move.ASK_BOOK, Move.ASK_SUITS))),
    "hours": (5, _hours),
    "list": (13, _list),
    "no_match": (7, _no_match),
    "detail_question": (20, _detail_question),
    "make_read_back": (13, partial(_read_back, Action.MAKE)),
    "change_read_back": (5, partial(_read_back, Action.CHANGE)),
    "cancel_read_back": (6, partial(_read_back, Action.CANCEL)),
    "booking": (34, _done),
    "which_question": (4, _which_question),
    "change_question": (3, _change_question),
    "meant_question": (2, _meant_question),
    "refusal": (4, _refusal),
}
"""Each with its weight."""
