"""What a booking's note says unasked: what its venue was chosen for, and what a driver must know."""

from collections.abc import Container, Iterator, Mapping

from msgspec.structs import replace

from service.dialogue.commands import Constrain, Note
from service.dialogue.heard import Commands
from service.dialogue.outing import MOST_IN_ONE, party_of
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.schema import YES, Constraint, Domain, Field, Kind, Role, Shape
from service.schema.constraints import only_value
from service.schema.details import NOTE
from service.schema.nouns import pluralise

_PARTY = "party of "


def need_of(domain: Domain, field: Field, constraint: Constraint | None) -> str:
    """Of what is hired, the kind and the extras are needs: "electric bikes", "child seats".

    So is a flag that names a kind of what is booked, as "twin rooms" does.
    """
    value = only_value(constraint)
    if value == YES:
        kind, _, noun = field.label.rpartition(" ")
        own = f"{kind} {domain.booked}" if kind and noun == pluralise(domain.booked) else ""
        return field.need or (field.label if domain.is_one_each else own)
    is_kind = field.kind is Kind.CHOICE and field.role in (Role.OTHER, Role.CATEGORY, Role.STYLE)
    return f"{value} {pluralise(domain.booked)}" if value and is_kind and domain.is_one_each else ""


def with_needs(note: str, domain: Domain, before: State, state: State, situation: Situation) -> str:
    """A new draft takes all that there are. Later, only a change to the search adds or removes one."""
    is_new = before.draft(domain.key) is None
    if domain.shape is Shape.SERVICE:
        return _for_driver(note, domain, state, situation) if is_new else note
    old = {} if is_new else _needs(domain, before.frame(domain.key).constraints)
    new = _needs(domain, state.frame(domain.key).constraints)
    parts = [each for each in note.split("; ") if each not in {*old.values()} - {*new.values()}]
    parts += (need for field, need in new.items() if need != old.get(field) and not _tells(note, field, need))
    return _within_limit(parts, note)


def without_needs(state: State, before: State, commands: Commands, situation: Situation) -> State:
    """A need that the user disowns leaves every draft. One that they take off a note does not come back."""
    schema = situation.town.schema
    flags = ((schema[e.domain].fields[e.field], e.constraint) for e in commands.of(Constrain))
    disowned = {field.need for field, each in flags if field.is_brought and only_value(each) != YES}
    if commands.has(Note) and not any(each.words for each in commands.of(Note)):
        disowned |= _noted(before, {each.domain for each in commands.of(Note)}) - _noted(
            state, commands.domains
        )
        disowned &= {field.need for field, _ in _brought(state, situation)}
    for draft in (each for each in state.all_drafts if disowned and not each.changes):
        frame = state.frame_of(draft)
        note = "; ".join(e for e in frame.details.get(NOTE.key, "").split("; ") if e not in disowned)
        details = {key: value for key, value in (frame.details | {NOTE.key: note}).items() if value}
        state = state.with_frame_of(draft, replace(frame, details=details))
    for key, frame in state.frames.items():
        if key in schema and (frame.is_booked or state.draft(key)):
            fields = (e.key for e, need in _needs(schema[key], frame.constraints).items() if need in disowned)
            state = state.with_frame(key, constraints=frame.without(*fields).constraints)
    return state


def _noted(state: State, domains: Container[str | None]) -> set[str]:
    notes = (frame.details.get(NOTE.key, "") for key, frame in state.frames.items() if key in domains)
    return {part for note in notes for part in note.split("; ")}


def _needs(domain: Domain, constraints: Mapping[str, Constraint]) -> dict[Field, str]:
    fields = (each for each in domain.fields.values() if each.key in constraints)
    return {field: need for field in fields if (need := need_of(domain, field, constraints[field.key]))}


def _for_driver(note: str, domain: Domain, state: State, situation: Situation) -> str:
    """With no note of its own, a ride has the last one's."""
    notes = (
        each.latest.details.get(NOTE.key, "") for each in reversed(situation.standing(state, domain.key))
    )
    note = note or next(notes, "")
    needs = (need for field, need in _brought(state, situation) if not _tells(note, field, need))
    parts = [each for each in note.split("; ") if not each.removeprefix(_PARTY).isdecimal()]
    party = party_of(state, situation)
    crowd = [f"{_PARTY}{party}"] if party > MOST_IN_ONE else []
    return _within_limit([*(parts if crowd else [note]), *dict.fromkeys(needs), *crowd], note)


def _brought(state: State, situation: Situation) -> Iterator[tuple[Field, str]]:
    for key, frame in state.frames.items():
        if domain := situation.town.schema.get(key):
            yield from (each for each in _needs(domain, frame.constraints).items() if each[0].is_brought)


def _tells(note: str, field: Field, need: str) -> bool:
    """The user's own words for it are enough."""
    return any(each.casefold() in note.casefold() for each in (need, *field.words[: bool(field.need)]))


def _within_limit(parts: list[str], note: str) -> str:
    longer = "; ".join(filter(None, parts))
    return longer if len(longer) <= (NOTE.limit or 0) else note
