"""Makes the conversation that a line's scene describes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from random import Random

import msgspec

from service.dialogue.acts import Act, Move
from service.schema import Shape
from service.schema.constraints import exactly
from service.understanding.context import Context
from training.tracker.grammar.history import start, with_focus
from training.tracker.grammar.scenes import SCENES, offer
from training.tracker.grammar.scope import Scope, required
from training.tracker.grammar.towns import Setting
from training.tracker.written.needs import detail_key, field_ids
from training.tracker.written.notation import Label, NotationError, Step

_BUSY = 0.2
_GRAMMAR_SCENES = {
    "idle": "idle",
    "asked": "field_question",
    "told": "offer",
    "listed": "list",
    "pair": "list",
    "no-match": "no_match",
    "filling": "detail_question",
    "times": "refusal",
    "read-back": "make_read_back",
    "change-read-back": "change_read_back",
    "cancel-read-back": "cancel_read_back",
    "booked": "booking",
    "which": "which_question",
    "what-change": "change_question",
}


def field_keys(setting: Setting, domain: str, key: str) -> list[str]:
    """Of the domain's fields that a label's key stands for, the best first."""
    fields = setting.fields[domain]
    return [own for each in field_ids(key) for own, entry in fields.items() if entry.id == each]


def set_scene(rng: Random, setting: Setting, keys: Mapping[str, str], steps: Sequence[Step]) -> Scope:
    scope = start(rng, setting)
    for step in steps:
        if step.name != "opening" and not step.domain:
            raise NotationError(f"the step {step.name} needs a domain")
        scope = scope.within(keys[step.domain]) if step.domain else scope
        scope = scope._replace(context=_after(step, scope))
    return scope._replace(context=_busier(scope)) if steps[-1].domain else scope


def _busier(scope: Scope) -> Context:
    """A real reply may deal with something else first, and a list is remembered after one of it is picked."""
    context, key = scope.context, scope.domain.key
    if scope.rng.random() < _BUSY:
        moves = (Move.INFORM, Move.OFFER, *(Move.DONE, Move.DONE, Move.STATUS) * bool(context.bookings))
        context = replace(context, said=(Act(scope.one_of(moves)), *context.said))
    if scope.rng.random() < _BUSY and not context.listed and (row := context.focus.get(key)):
        others = [each for each in scope.town.rows(key)[:2] if each != row]
        context = replace(context, listed=scope.rng.sample([*others, row], len(others) + 1))
    return context


def _after(step: Step, scope: Scope) -> Context:
    domain, rng = scope.domain, scope.rng
    if step.name == "opening":
        context = SCENES["opening"][1](scope)
        is_one_business = len(scope.town.schema) == 1 and domain.shape is Shape.VENUES and rng.random() < 0.5
        return replace(with_focus(scope, context)[0], domain=domain.key) if is_one_business else context
    if step.name in ("idle", "told", "offered", "asked") and domain.shape is Shape.SERVICE:
        return replace(scope.context, domain=domain.key, said=(Act(Move.ASK_MORE),))
    if step.name == "offered":
        return offer((Move.ASK_BOOK if domain.details else Move.ASK_SUITS,), scope)
    if step.name not in _GRAMMAR_SCENES:
        raise NotationError(f"no step is called {step.name}")
    context = SCENES[_GRAMMAR_SCENES[step.name]][1](scope)
    return _ADJUSTMENTS.get(step.name, lambda *_: context)(step, scope, context)


def _asking(step: Step, scope: Scope, context: Context) -> Context:
    """For the fields or details that the step names."""
    domain = scope.domain
    details = [
        key for each in step.keys if (key := detail_key(Label("", each), domain.shape)) in domain.details
    ]
    fields = [key for each in step.keys for key in field_keys(scope.setting, domain.key, each)[:1]]
    if not step.keys:
        return context
    if details and (step.name == "filling" or not fields):
        question = Act(Move.ASK_DETAIL, domain.key, details=tuple(filter(None, details)))
        known = {
            key: value for key, value in context.details.get(domain.key, {}).items() if key not in details
        }
        context = replace(context, details={**context.details, domain.key: known}, filling=domain.key)
    else:
        move = Move.ASK_RELAX if step.name == "no-match" else Move.ASK_FIELD
        question = Act(move, domain.key, fields=tuple(required(fields)))
        wanted = dict(context.constraints.get(domain.key, {}))
        for key in fields:
            wanted.pop(key, None)
            if move is Move.ASK_RELAX and (values := scope.town.values(domain.key, key)):
                wanted[key] = exactly(scope.one_of(values))
        context = replace(context, constraints={**context.constraints, domain.key: wanted})
    context = replace(context, said=(*context.said[:-1], question))
    return _with_rows_shown(scope, context) if question.move is Move.ASK_FIELD else context


def _with_rows_shown(scope: Scope, context: Context) -> Context:
    """A question that narrows a search often follows some of its rows."""
    if scope.domain.shape is Shape.SERVICE or scope.rng.random() < 0.3:
        return context
    return replace(context, listed=scope.town.rows(scope.domain.key)[:3])


def _listed(step: Step, scope: Scope, context: Context) -> Context:
    key, rows = scope.domain.key, scope.town.rows(scope.domain.key)
    first = rows.index(context.listed[0])
    listed = rows[first : first + (2 if step.name == "pair" or scope.rng.random() < 0.15 else 3)]
    context = replace(context, listed=listed)
    if step.name == "listed":
        asks = scope.rng.random() < 0.15 and context.said[-1].move is Move.ASK_PICK
        question = msgspec.structs.replace(context.said[-1], move=Move.ASK_FIELD)
        return replace(context, said=(*context.said[:-1], question)) if asks else context
    row, ending = scope.one_of(listed), scope.one_of((Move.ASK_BOOK, Move.ASK_MORE))
    said = (Act(Move.INFORM, key, (row.key,)), Act(ending, key))
    return replace(context, focus={**context.focus, key: row}, said=said)


_ADJUSTMENTS: Mapping[str, Callable[[Step, Scope, Context], Context]] = {
    **dict.fromkeys(("asked", "no-match", "filling"), _asking),
    **dict.fromkeys(("listed", "pair"), _listed),
}
