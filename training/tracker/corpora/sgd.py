"""The Schema-Guided Dialogue corpus as examples, a few dialogues to a town."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from random import Random
from typing import NamedTuple

import msgspec

from service.booking.record import Action, Request
from service.database import Row, Town
from service.dialogue.acts import Act, Move
from service.dialogue.commands import Cancel, Change, Show, Signal, Unheld
from service.understanding.context import Context
from training.data.outside import Outside
from training.tracker.corpora import cues, sgd_files
from training.tracker.corpora.following import after_message, after_reply
from training.tracker.corpora.labels import Labels
from training.tracker.corpora.sgd_files import NOW, Dialogue, Frame, Record, ServiceSchema, Utterance
from training.tracker.corpora.sgd_messages import (
    PHRASES,
    UnusableTurnError,
    label_frame,
    meaning_of,
)
from training.tracker.corpora.sgd_towns import OUTLINES, UNSEEN, Service, make_service
from training.tracker.example import Example

_TOWN_DIALOGUES = 8
_ROUNDS = 8  # A file holds few services, so each visit takes only this part of it.
_DROPS_FIELD = 0.25
_DROPS_SERVICE = 0.12
_DESCRIBED = 0.5  # Many operators give their columns no words.
_NEIGHBOUR_ROWS = 10


class LabelledTurn(NamedTuple):
    message: Utterance
    example: Example
    is_usable: bool  # to train on


def examples(outside: Outside, split: str, random: Random) -> Iterator[Example]:
    towns = _TownMaker(sgd_files.schemas(outside, split), random)
    files = sgd_files.dialogue_files(outside, split)
    for visit in random.sample(range(_ROUNDS), _ROUNDS):
        for name in random.sample(files, len(files)):
            encoded = outside.read(name, list[msgspec.Raw])
            for start in range(visit * _TOWN_DIALOGUES, len(encoded), _ROUNDS * _TOWN_DIALOGUES):
                batch = [
                    msgspec.json.decode(each, type=Dialogue) for each in encoded[start:][:_TOWN_DIALOGUES]
                ]
                for _, alike in groupby(batch, lambda dialogue: dialogue.services):
                    yield from towns.examples(list(alike))


def unseen_exchanges(outside: Outside) -> Iterator[tuple[LabelledTurn, Mapping[str, Service]]]:
    """Dev's dialogues with the four search services that training lacks, in one town of all their rows."""
    schemas = sgd_files.schemas(outside, "dev")
    services = {name: make_service(schemas[name][0], schemas[name][0]) for name in UNSEEN}
    dialogues = [
        dialogue
        for name in sgd_files.dialogue_files(outside, "dev")
        for dialogue in outside.read(name, list[Dialogue])
        if services.keys() & dialogue.services
    ]
    town = _town([(service, _rows(service, name, dialogues)) for name, service in services.items()])
    for dialogue in Random(0).sample(dialogues, len(dialogues)):
        yield from ((exchange, services) for exchange in exchanges(dialogue, services, town))


def _rows(service: Service, name: str, dialogues: Sequence[Dialogue]) -> list[Row]:
    return service.rows([record for dialogue in dialogues for record in dialogue.results(name)])


def _town(tables: Sequence[tuple[Service, Sequence[Row]]]) -> Town:
    rows = [row for _, table in tables for row in table]
    return Town.of([service.domain for service, _ in tables], rows, locale="en_US")


class _TownMaker:
    def __init__(self, schemas: Mapping[str, Sequence[ServiceSchema]], random: Random) -> None:
        self._schemas, self._random = schemas, random
        self._neighbours: dict[str, tuple[Service, list[Row]]] = {}  # the last table made of each family

    def examples(self, dialogues: Sequence[Dialogue]) -> Iterator[Example]:
        names, random = dialogues[0].services, self._random
        # Banks, calendars and the weather are never a town's, and dev has other services with no outline.
        if any(
            name not in OUTLINES and not name.startswith(("Banks", "Calendar", "Weather")) for name in names
        ):
            return
        families = [OUTLINES[name].family for name in names if name in OUTLINES]
        services = {
            name: self._service(name)
            for name in names
            if name in OUTLINES
            and (families.count(OUTLINES[name].family) > 1 or random.random() > _DROPS_SERVICE)
        }
        tables = {name: (service, _rows(service, name, dialogues)) for name, service in services.items()}
        others = [table for family, table in self._neighbours.items() if family not in families]
        chosen = [*tables.values(), *random.sample(others, min(len(others), random.randint(not tables, 3)))]
        self._neighbours |= {
            OUTLINES[name].family: (each, rows[:_NEIGHBOUR_ROWS]) for name, (each, rows) in tables.items()
        }
        if chosen and len({service.domain.key for service, _ in chosen}) == len(chosen):
            town = _town(random.sample(chosen, len(chosen)))
            for dialogue in dialogues:
                yield from (each.example for each in exchanges(dialogue, services, town) if each.is_usable)

    def _service(self, name: str) -> Service:
        variants, random = self._schemas[name], self._random
        dropped = [
            slot.name for slot in variants[0].slots if slot.name in PHRASES and random.random() < _DROPS_FIELD
        ]
        wording = random.choice([variants[0], *variants])
        return make_service(variants[0], wording, is_described=random.random() < _DESCRIBED, dropped=dropped)


def exchanges(dialogue: Dialogue, services: Mapping[str, Service], town: Town) -> Iterator[LabelledTurn]:
    """A request to a service that the town lacks is off topic, and what follows from it is not usable."""
    context, spoke_of = Context(NOW), ""
    known: dict[str, set[str]] = {}
    results: dict[str, Sequence[Record]] = {}
    for message, reply in zip(dialogue.turns[::2], dialogue.turns[1::2], strict=True):
        labels, is_usable = Labels(town, context, message.utterance), True
        cues.add_courtesies(labels)
        labels.unlabelled -= {Unheld, Change, Cancel, Show}
        for frame in message.frames:
            if frame.service in services:
                try:
                    label_frame(labels, services[frame.service], frame, known.get(frame.service, set()))
                except UnusableTurnError:
                    is_usable = False
            elif frame.of("INFORM_INTENT") and frame.service not in known:
                labels.add(Signal.OFF_TOPIC)
            else:
                is_usable = False
            known[frame.service] = set(frame.state.slot_values)
        is_usable &= spoke_of in ("", *services) or not {Signal.YES, Signal.NO} & set(labels.commands)
        yield LabelledTurn(message, labels.example(), is_usable and bool(labels.commands))

        context, frame = after_message(context, labels.meanings, town), reply.frames[0]
        spoke_of = frame.service
        results[spoke_of] = frame.service_results or results.get(spoke_of, ())
        if spoke_of in services:
            context = _after(context, reply, services[spoke_of], results[spoke_of], town)
        else:
            context = replace(context, said=(Act(Move.OFF_TOPIC), Act(Move.SCOPE)))


def _after(
    context: Context, reply: Utterance, service: Service, results: Sequence[Record], town: Town
) -> Context:
    frame = reply.frames[0]
    settled = frame.service_call.parameters | {
        each.slot: each.canonical_values[0] for each in frame.of("CONFIRM")
    }
    meanings = [meaning for slot, value in settled.items() if (meaning := meaning_of(service, slot, value))]
    context = replace(after_message(context, meanings, town), filling=context.filling)
    acts = list(_acts(frame, service, results, context))
    if acts and acts[-1].move in (Move.OFFER, Move.LIST) and reply.utterance.endswith("?"):
        acts.append(Act(Move.ASK_SUITS if acts[-1].move is Move.OFFER else Move.ASK_PICK, service.domain.key))
    return after_reply(context, acts, town)


def _acts(frame: Frame, service: Service, results: Sequence[Record], context: Context) -> Iterator[Act]:
    key, row = service.domain.key, context.focus.get(service.domain.key)
    details = dict(context.details.get(key, {}))
    request = Request(Action.MAKE, key, row.name if row else None, details, row.key if row else None)

    def fields(act: str) -> tuple[str, ...]:
        return tuple(service.fields[each.slot].key for each in frame.of(act) if each.slot in service.fields)

    if frame.of("NOTIFY_SUCCESS") and service.domain.details:
        yield Act(Move.DONE, key, request=request)
    if frame.of("NOTIFY_FAILURE"):
        yield Act(Move.REFUSED, key, request=request) if context.filling == key else Act(Move.NO_MORE, key)
    if frame.of("INFORM") and row:
        yield Act(Move.INFORM, key, rows=(row.key,), fields=fields("INFORM"))
    for action in frame.of("INFORM_COUNT"):
        yield Act(Move.COUNT, key, count=int(action.canonical_values[0]))
    if offers := frame.of("OFFER"):
        if frame.of("NOTIFY_FAILURE"):
            meanings = {
                service.details[each.slot].key: each.canonical_values[0]
                for each in offers
                if each.slot in service.details
            }
            yield Act(Move.ASK_ALTERNATIVE, key, alternatives=(meanings,))
        else:
            fits = [
                each
                for each in results
                if all(each.get(offer.slot) in offer.canonical_values for offer in offers)
            ]
            keys = tuple(each.key for each in service.rows(fits))[: len(offers[0].canonical_values)]
            yield Act(Move.LIST if len(keys) > 1 else Move.OFFER, key, rows=keys, fields=fields("OFFER"))
    if frame.of("CONFIRM"):
        yield from (Act(Move.READ_BACK, key, request=request), Act(Move.ASK_CONSENT))
    if frame.of("REQUEST"):
        asked = tuple(
            service.details[each.slot].key for each in frame.of("REQUEST") if each.slot in service.details
        )
        if searched := fields("REQUEST"):
            yield Act(Move.ASK_FIELD, key, fields=searched)
        if asked:
            yield Act(Move.ASK_DETAIL, key, details=asked)
    for act, move in (
        ("OFFER_INTENT", Move.ASK_BOOK),
        ("REQ_MORE", Move.ASK_MORE),
        ("GOODBYE", Move.FAREWELL),
    ):
        if frame.of(act):
            yield Act(move, key if move is Move.ASK_BOOK else None)
