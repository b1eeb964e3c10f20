"""All that the agent remembers between turns. Its size does not grow with the number of turns."""

from collections.abc import Callable, Iterable, Sequence

import msgspec
from msgspec.structs import replace

from service.booking.record import Action, Request
from service.dialogue.acts import Act, Move, read_back
from service.dialogue.commands import Browse, Constrain, Give, Note, Refer, Retract, Shift, Sort, Unheld
from service.schema import Constraint, Domain, Field, Order, Value
from service.schema.slots import plain_value

REMEMBERED_OFFERS = 24
REMEMBERED_BOOKINGS = 50  # of those that are over or no longer stand. One that is to come is never forgotten
MAX_PARKED = 8
MAX_REMINDERS = 3  # of a question that the user passes over

Amendment = Give | Shift | Constrain | Sort | Browse | Note | Retract | Refer


class Frame(msgspec.Struct, frozen=True, omit_defaults=True):
    """One domain's search. Rows are held by key, so that a session outlives a change of data."""

    constraints: dict[str, Constraint] = {}
    either: tuple[dict[str, Constraint], ...] = ()  # a row must also meet all of any one of these
    wishes: tuple[Unheld, ...] = ()  # that no field holds. The rows that fit them come first
    order: Order | None = None
    implied: tuple[str, ...] = ()  # fields whose bound comes of "a cheaper one", with no figure given
    focus: str | None = None  # the row under discussion
    offered: tuple[str, ...] = ()  # so that "another one" is a new one
    questions: tuple[str, ...] = ()  # fields asked for before there was a row to answer from
    day: str | None = None  # whose hours were last asked about, and so is likely to be the outing's
    details: dict[str, str] = {}  # given for a booking
    is_booked: bool = False  # the details went into a booking, and the next one starts without them
    is_declined: bool = False  # do not offer to book again

    def constrained(self, field: str, constraint: Constraint) -> "Frame":
        implied = tuple(key for key in self.implied if key != field)
        return replace(self, constraints=self.constraints | {field: constraint}, implied=implied)

    def held(self, domain: Domain, field: Field) -> Value | None:
        """What the user has given for a detail or a field."""
        if domain.details.get(field.key) is field:
            return self.details.get(field.key)
        return plain_value(field, self.constraints.get(field.key))

    def without(self, *fields: str) -> "Frame":
        kept = {field: each for field, each in self.constraints.items() if field not in fields}
        return replace(self, constraints=kept)


class Draft(msgspec.Struct, frozen=True, omit_defaults=True):
    """A booking that is being filled in. A new one's details are its domain's frame's."""

    domain: str
    row: str | None = None  # held while the talk turns to another; otherwise the search supplies it
    replaces: str | None = None  # the reference of a booking that it is instead of
    changes: str | None = None  # the reference of the booking to alter
    details: dict[str, str] = {}  # only those to alter, so that another session's change is not undone
    retracted: tuple[str, ...] = ()  # details that the user has called wrong, to be asked for again
    place: int = 0  # in the order in which drafts were begun. With the domain, it tells one from another
    reverses: int = 0  # of a way back: the place of the way there, if that was still a draft
    is_queued: bool = False  # ordered along with something else, and so taken up unasked
    is_another: bool = False  # wanted as well as a booking that is just like it
    frame: Frame | None = None  # its own, while it is parked
    vacancies: str | None = None  # as `Vacancies` wants them, from that question until a time is given

    def is_same(self, other: "Draft | None") -> bool:
        return other is not None and (self.domain, self.place) == (other.domain, other.place)

    def is_among(self, drafts: Iterable["Draft"]) -> bool:
        return any(map(self.is_same, drafts))


class Choosing(msgspec.Struct, frozen=True, omit_defaults=True):
    """An order that fitted several bookings or none, until the user says which."""

    action: Action
    references: tuple[str, ...]
    amendments: tuple[Amendment, ...] = ()  # the change that was asked for


class History(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the reply models read."""

    recent: tuple[str, ...] = ()  # the last utterances as space-joined tokens, ending with the last reply
    recurrent: bytes = b""  # a model's state before the last reply
    model: str = ""  # the fingerprint of the model that can read it


class State(msgspec.Struct, frozen=True, omit_defaults=True):
    turn: int = 0
    domain: str | None = None
    frames: dict[str, Frame] = {}  # least recently discussed first
    listed: tuple[str, ...] = ()  # the rows that "the second one" counts through
    drafts: tuple[Draft, ...] = ()  # one for a domain at most, the most urgent last
    parked: tuple[Draft, ...] = ()  # set aside while another of their domain is filled in
    unplaced: tuple[Give | Note, ...] = ()  # given before it was known for what kind of booking
    choosing: Choosing | None = None
    references: tuple[str, ...] = ()  # the session's bookings, oldest first
    awaited: tuple[Request, ...] = ()  # agreed, and the user has yet to hear the outcome
    said: tuple[Act, ...] = ()  # the last reply
    repeats: int = 0  # replies running that ended in the same question
    misses: int = 0  # messages running that were not understood
    awaits_contact: bool = False  # the conversation went to a person, who has no way to reply
    history: History = History()

    @property
    def pending(self) -> tuple[Request, ...]:
        """What awaits a yes. It is only ever what the last reply read back."""
        return read_back(self.said)

    @property
    def question(self) -> Act | None:
        return self.said[-1] if self.said and self.said[-1].move.is_question else None

    @property
    def awaits_cancelling(self) -> bool:
        """Whether all that awaits a yes is cancellations."""
        return {request.action for request in self.pending} == {Action.CANCEL}

    @property
    def is_choosing(self) -> bool:
        return bool(self.choosing and self.choosing.references)

    @property
    def all_drafts(self) -> list[Draft]:
        """In the order in which they were begun."""
        return sorted((*self.drafts, *self.parked), key=lambda draft: draft.place)

    @property
    def rows_said(self) -> set[str]:
        return {row for act in self.said for row in act.rows}

    def is_read_back(self, draft: Draft) -> bool:
        return any(self.draft_of(each) == draft for each in self.pending)

    def draft_of(self, request: Request) -> Draft | None:
        """The one that a request was made from: of several that might be, that which gives most of it."""

        def likeness(draft: Draft) -> tuple[bool, bool, int]:
            frame = self.frame_of(draft)
            shared = frame.details.items() & request.details.items()
            row = draft.row or frame.focus
            is_at_odds = len(shared) < len(frame.details) or row not in (None, request.row)
            return not is_at_odds, row == request.row, len(shared)

        changes = request.reference if request.action is Action.CHANGE else None
        own = (each for each in self.all_drafts if (each.domain, each.changes) == (request.domain, changes))
        return None if request.action is Action.CANCEL else max(own, key=likeness, default=None)

    def has_asked(self, *moves: Move, about: str | None = None) -> bool:
        question = self.question
        return question is not None and question.move in moves and about in (None, question.domain)

    def frame(self, domain: str) -> Frame:
        return self.frames.get(domain) or Frame()

    def draft(self, domain: str) -> Draft | None:
        return next((draft for draft in self.drafts if draft.domain == domain), None)

    def turned_to(self, domain: str, frame: Frame) -> "State":
        """The domain becomes the one under discussion."""
        others = {key: other for key, other in self.frames.items() if key != domain}
        return replace(self, domain=domain, frames=others | {domain: frame})

    def with_frame(self, domain: str, **changes: object) -> "State":
        return replace(self, frames=self.frames | {domain: replace(self.frame(domain), **changes)})

    def with_frame_of(self, draft: Draft, frame: Frame) -> "State":
        if draft.frame is None:
            return replace(self, frames=self.frames | {draft.domain: frame})
        return replace(
            self, parked=tuple(replace(e, frame=frame) if e.is_same(draft) else e for e in self.parked)
        )

    def with_draft(self, draft: Draft) -> "State":
        """A new one takes the place of its domain's last, or else comes after all the others."""
        if not draft.place and (last := self.draft(draft.domain)):
            draft = replace(draft, place=last.place, is_queued=draft.is_queued or last.is_queued)
        elif not draft.place:
            draft = replace(draft, place=max((each.place for each in self.all_drafts), default=0) + 1)
        return replace(self, drafts=(*self.without_draft(draft.domain).drafts, draft))

    def without_draft(self, domain: str) -> "State":
        return replace(self, drafts=tuple(draft for draft in self.drafts if draft.domain != domain))

    def keeping(self, is_kept: Callable[[Draft], object]) -> "State":
        drafts, parked = (tuple(filter(is_kept, each)) for each in (self.drafts, self.parked))
        return replace(self, drafts=drafts, parked=parked)

    def without(self, draft: Draft) -> "State":
        return self.keeping(lambda each: not each.is_same(draft))

    def queuing(self, drafts: Sequence[Draft]) -> "State":
        def queued(held: Iterable[Draft]) -> tuple[Draft, ...]:
            return tuple(replace(e, is_queued=True) if e.is_among(drafts) else e for e in held)

        return replace(self, drafts=queued(self.drafts), parked=queued(self.parked))

    def parking(self, domain: str) -> "State":
        """Makes room for another draft, which begins as it would if this one were booked."""
        if not (draft := self.draft(domain)):
            return self
        parked = (*self.parked, replace(draft, frame=self.frame(domain), is_queued=True))[-MAX_PARKED:]
        return replace(self.without_draft(domain), parked=parked).with_frame(domain, is_booked=True)

    def resuming(self, draft: Draft) -> "State":
        """A parked draft changes places with the one that its domain has."""
        if draft.frame is None:
            return self
        state = self.without(draft).parking(draft.domain)
        return state.turned_to(draft.domain, draft.frame).with_draft(replace(draft, frame=None))

    def focusing(self, draft: Draft, row: str | None) -> "State":
        """A parked draft keeps the row that it was read back with, since no reply brings it into focus."""
        parked = (
            replace(each, frame=replace(each.frame, focus=row))
            if each.frame and each.is_same(draft)
            else each
            for each in self.parked
        )
        return replace(self, parked=tuple(parked))

    def frame_of(self, draft: Draft) -> Frame:
        return draft.frame or self.frame(draft.domain)

    def with_references(self, references: Iterable[str]) -> "State":
        return replace(self, references=tuple(dict.fromkeys((*self.references, *references))))

    def forgetting(self, is_to_come: Callable[[str], bool]) -> "State":
        if len(self.references) <= REMEMBERED_BOOKINGS:
            return self
        forgotten = set([each for each in self.references if not is_to_come(each)][:-REMEMBERED_BOOKINGS])
        return replace(self, references=tuple(each for each in self.references if each not in forgotten))
