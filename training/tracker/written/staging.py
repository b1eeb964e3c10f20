"""Sets a written line in a town and a conversation, and labels each of its requests."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from random import Random

import msgspec
from tokenizers import Tokenizer

from service.booking.record import Booking
from service.dialogue.acts import Move
from service.schema import Shape
from service.schema.calendar import DAY_MINUTES, clock, minutes
from service.understanding.clauses import Tag
from service.understanding.context import Context
from service.understanding.coverage import is_plain
from service.understanding.marks import Day, Mark, Number, Period, Time, typical_time
from service.understanding.probes import as_text
from service.understanding.utterance import Span, Utterance, overlap
from training.tracker.grammar.scope import required
from training.tracker.grammar.towns import Setting
from training.tracker.grammar.typist import FIRST_FENCE, type_out
from training.tracker.samples import Labelled, probes_for, utterance_of
from training.tracker.written.needs import detail_key
from training.tracker.written.notation import Label, Line
from training.tracker.written.scenes import set_scene
from training.tracker.written.swapping import Swapper
from training.tracker.written.targets import PICKS, Placed, WrittenTargets

_MERGED = 0.15  # an answer and the request after it are also learnt as one, but never at a read-back
_OPENINGS = frozenset(("yes", "no", "thank", "greet", "decline"))


def stage(
    line: Line, setting: Setting, keys: dict[str, str], tokenizer: Tokenizer, rng: Random
) -> list[Labelled]:
    swapper = Swapper(set_scene(rng, setting, keys, line.scene), keys)
    text, requests, bookings = _typed(line, swapper, keys, rng)
    utterance = required(utterance_of(setting.town, swapper.scope.context, text, tokenizer))
    utterance.context, requests[0] = _answering(utterance.context, requests[0])
    for request, booking in zip(requests, bookings, strict=True):
        utterance.context = _agreeing(utterance, request, booking)
    starts = [(Tag.START, (each.span[0], each.span[0] + 1)) for each in requests[1:]]
    is_merged = len(requests) == 2 and not requests[0].labels and requests[0].acts <= _OPENINGS
    if is_merged and not utterance.context.pending and rng.random() < _MERGED:
        requests = [requests[1]._replace(acts=requests[0].acts | requests[1].acts)]
    labelled = list(_labelled(utterance, requests, setting, keys, rng))
    tags = [
        *starts,
        *_passed_over(utterance, requests),
        *(tag for each in labelled for tag in each.targets.tags),
    ]
    tagged = {Tag.START, Tag.ASIDE, Tag.SKIPPED, Tag.NOTE}.union(*(each.targets.tagged for each in labelled))
    for each in labelled:
        each.targets.tags, each.targets.tagged = tags, tagged
    return labelled


def _typed(
    line: Line, swapper: Swapper, keys: dict[str, str], rng: Random
) -> tuple[str, list[Placed], list[Booking | None]]:
    fences = map(chr, count(FIRST_FENCE))
    domains = [keys[name] if name else None for name in line.domains()]
    draft, exact, outer, bookings = "", set(), [], []
    inner: list[list[tuple[Label, str]]] = []
    for request, domain in zip(line.requests, domains, strict=True):
        swapper.begin(domain, request.labels)
        bookings.append(swapper.booking)
        outer.append(next(fences))
        inner.append([])
        draft += outer[-1]
        for piece in map(swapper.swapped, request.pieces) if domain else request.pieces:
            fence = next(fences) if piece.labels else ""
            is_doubled = draft.lower().endswith("the ") and piece.text.startswith("The ")
            draft += fence + piece.text[4 * is_doubled :] + fence
            inner[-1] += [(label, fence) for label in piece.labels]
            exact |= {fence} if len(piece.text.split()) < 4 or any(e.value for e in piece.labels) else set()
        draft += f"{outer[-1]} "
    text, spans = type_out(rng, draft.replace("^", ""), exact)
    shared = [(label, fence) for labels in inner for label, fence in labels if label.is_shared]
    requests = []
    for request, domain, fence, labels in zip(line.requests, domains, outer, inner, strict=True):
        is_business = any(label.key for label, _ in labels) or "book" in request.acts
        placed = [(label, spans[own]) for label, own in dict.fromkeys([*labels, *shared * is_business])]
        is_another = request.domain not in (None, line.scene[-1].domain) and len(line.scene) > 1
        if is_another and request.acts & PICKS.keys() and all(label.verb != "which" for label, _ in placed):
            placed.append((Label("which", ""), (0, 0)))  # its words must have told which kind
        requests.append(Placed(spans[fence], domain, request.domain is not None, request.acts, placed))
    return text, requests, bookings


def _answering(context: Context, request: Placed) -> tuple[Context, Placed]:
    """An answer to "which booking?" orders what the agent asked about."""
    if not context.said or context.said[-1].move is not Move.ASK_WHICH:
        return context, request
    question = context.said[-1]
    if ordered := tuple(request.acts & {"change", "cancel"}):
        return replace(
            context, said=(*context.said[:-1], msgspec.structs.replace(question, texts=ordered))
        ), request
    is_picked = "all" in request.acts or any(label.verb == "which" for label, _ in request.labels)
    is_answer = is_picked and "show" not in request.acts
    return context, request._replace(acts=request.acts | {*question.texts}) if is_answer else request


def _passed_over(utterance: Utterance, requests: Sequence[Placed]) -> Iterator[tuple[Tag, Span]]:
    """All that a line does is labelled, so any other value in it is only mentioned."""
    labelled = [span for request in requests for _, span in request.labels]
    for mark in utterance.marks:
        if is_plain(utterance, mark) and not any(overlap((mark.start, mark.end), span) for span in labelled):
            yield Tag.SKIPPED, (mark.start, mark.end)


def _agreeing(utterance: Utterance, request: Placed, booking: Booking | None) -> Context:
    """With the values that the request repeats, or picks out a booking by."""
    context, domain = utterance.context, utterance.town.schema.get(request.domain or "")
    for label, span in request.labels:
        key = detail_key(label, domain.shape) if domain else None
        is_time = label.key in ("time", "leave", "arrive") and not label.verb
        if domain and key and is_time and context.pending and (wrong := _other_half(utterance, span)):
            context = _holding(context, domain.key, key, wrong)
        value = label.value or _parsed(utterance.marks, span, label.key)
        if not (domain and key and value and label.verb in ("still", "which")):
            continue
        if label.verb == "still":
            context = _holding(context, domain.key, key, value)
        elif booking:
            key = key if key in booking.details or domain.shape is not Shape.TIMETABLE else "leaveat"
            booking = msgspec.structs.replace(booking, details=booking.details | {key: value})
            bookings = [booking if each.reference == booking.reference else each for each in context.bookings]
            context = replace(context, bookings=bookings)
    return context


def _holding(context: Context, domain: str, key: str, value: str) -> Context:
    return replace(
        context, details={**context.details, domain: {**context.details.get(domain, {}), key: value}}
    )


def _other_half(utterance: Utterance, span: Span) -> str | None:
    """The time that "no, in the evening" corrects."""
    if any(isinstance(mark, Time) for mark in utterance.marks):
        return None
    periods = (e for e in utterance.marks if isinstance(e, Period) and overlap((e.start, e.end), span))
    return next((clock((minutes(typical_time(e)) + DAY_MINUTES // 2) % DAY_MINUTES) for e in periods), None)


def _parsed(marks: Sequence[Mark], span: Span, key: str) -> str | None:
    for mark in (each for each in marks if overlap((each.start, each.end), span)):
        match mark, key:
            case Day(), "date":
                return mark.date
            case Time(), "time" | "leave" | "arrive":
                return mark.readings[-1]
            case Period(), "time":
                return typical_time(mark)
            case Number(), "people" | "nights" | "rooms":
                return as_text(mark.value)
    return None


def _labelled(
    utterance: Utterance, requests: Sequence[Placed], setting: Setting, keys: dict[str, str], rng: Random
) -> Iterator[Labelled]:
    edges = [0, *(each.span[0] for each in requests[1:]), len(utterance.text)]
    follows: list[str] = []
    for index, request in enumerate(requests):
        seen = utterance.within((edges[index], edges[index + 1]), follows)
        domains = [request.domain] if request.domain and request.is_raised is not False else []
        first, second = probes_for(seen, domains, rng, has_order=bool(request.acts & PICKS.keys()))
        yield Labelled(seen, first, second, WrittenTargets(seen, [*first, *second], request, setting, keys))
        follows = domains if request.is_raised else []
