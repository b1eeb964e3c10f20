"""The bodies of requests and responses."""

import datetime
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic_core import PydanticCustomError

from service.booking.record import Action
from service.booking.record import Status as BookingStatus
from service.text import tokenize

MAX_MESSAGE_CHARACTERS = 2000
MAX_MESSAGE_TOKENS = 600  # 2,000 characters of English make about 450
MAX_SENDER_CHARACTERS = 1024
MAX_PAGE = 500
MAX_REFERENCES = 50

_EXAMPLE = "Book a table at Jade Lantern for 2 on Friday at 18:30"
_REPLY = "Your table at Jade Lantern is booked. The reference is 7KQ2M9XD."
_DETAILS = {"people": "2", "day": "friday", "date": "2027-05-07", "time": "18:30"}
_INVISIBLE_CATEGORIES = frozenset({"Cc", "Cf", "Zl", "Zp", "Zs"})  # controls, format marks and spaces


def _require_text(text: str) -> str:
    if all(unicodedata.category(character) in _INVISIBLE_CATEGORIES for character in text):
        raise PydanticCustomError("blank", "String should not be blank")
    return text


def _limit_work(text: str) -> str:
    """A turn's cost follows the tokens of the normal form, in which one character can become eighteen."""
    normal = unicodedata.normalize("NFKC", text)
    if len(normal) > MAX_MESSAGE_CHARACTERS:
        raise PydanticCustomError("too_long_normalised", "Too long", {"limit": MAX_MESSAGE_CHARACTERS})
    # A number may be a time, a count or a day, and so costs twice what a word does.
    if sum(2 if token[0].isdigit() else 1 for token in tokenize(normal)) > MAX_MESSAGE_TOKENS:
        raise PydanticCustomError("too_many_tokens", "Too many tokens", {"limit": MAX_MESSAGE_TOKENS})
    return text


def _integer_as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def example(**body: Any) -> ConfigDict:
    """The body that `/docs` shows. FastAPI drops an example's nulls, so it should have none."""
    return ConfigDict(json_schema_extra={"examples": [body]})


def _absent_if_none(description: str) -> Any:
    return Field(None, description=description, exclude_if=lambda value: value is None)


MessageText = Annotated[
    str,
    Field(min_length=1, max_length=MAX_MESSAGE_CHARACTERS, description="What the user said. Not blank."),
    AfterValidator(_require_text),
    AfterValidator(_limit_work),
]
DialogueState = Annotated[
    Mapping[str, Mapping[str, str]],
    Field(
        description="Domain, slot, value: each constraint that is one plain value, and the details.",
        examples=[{"restaurant": {"name": "jade lantern", **_DETAILS}}],
    ),
]
Constraints = Annotated[
    Mapping[str, list[dict[str, Any]]],
    Field(
        description="By domain: a `field` with `one_of`, `all_of`, `none_of`, or `min` and `max`; "
        "or `either`, with a list of those for each alternative.",
        examples=[{"restaurant": [{"field": "name", "one_of": ["jade lantern"]}]}],
    ),
]


class Button(BaseModel):
    card: str = Field(max_length=MAX_MESSAGE_CHARACTERS, description="The `id` of a venue's card.")
    action: Literal["choose", "book"]


class TurnRequest(BaseModel):
    model_config = example(text=_EXAMPLE)

    text: MessageText
    model: str | None = Field(default=None, description="One of `/models`. By default, the server's choice.")
    after: int | None = Field(
        default=None, strict=True, ge=0, description="The last turn that the user has seen, or 0."
    )
    button: Button | None = Field(default=None, description="What was pressed. It is obeyed, not `text`.")
    references: list[Annotated[str, Field(pattern=r"^[A-Z0-9]{8}$")]] = Field(
        default=[], max_length=MAX_REFERENCES, description="The user's bookings from other sessions."
    )


class Request(BaseModel):
    action: Action
    domain: str
    name: str | None
    details: dict[str, str] = Field(description="All that the booking is to hold.")
    reference: str | None = _absent_if_none("Once there is one.")


Pending = Annotated[Request | None, Field(description="The read-back that awaits a yes.")]
PendingActions = Annotated[list[Request], Field(description="All that a yes would do.")]


class Unsettled(BaseModel):
    since: datetime.datetime
    requests: list[Request] = Field(description="Oldest first.")


class Booking(BaseModel):
    model_config = example(
        reference="7KQ2M9XD", domain="restaurant", name="jade lantern", details=_DETAILS, status="confirmed"
    )

    reference: str
    domain: str
    name: str | None = Field(description="The venue's name, or a train's id.")
    details: dict[str, str] = Field(description="As the operator last accepted them, or as first asked for.")
    status: BookingStatus
    unsettled: Unsettled | None = _absent_if_none("While `requested`: what the operator has yet to answer.")
    refused: Request | None = _absent_if_none("The last request to be answered, if the answer was no.")


class BookingQuery(BaseModel):
    date: datetime.date | None = Field(None, description="Only those on this day.")
    first: datetime.date | None = Field(None, alias="from", description="Only those on or after this day.")
    last: datetime.date | None = Field(None, alias="to", description="Only those on or before this day.")
    domain: str | None = None
    status: BookingStatus | None = None
    search: str = Field("", max_length=200, description="Words of its reference, venue or details.")
    limit: int = Field(50, ge=1, le=MAX_PAGE)
    after: str = Field("", pattern=r"^[0-9A-Z:_-]{0,64}$", description="The `next` of the page before.")


class Bookings(BaseModel):
    bookings: list[Booking]
    next: str | None = Field(description="Send it as `after` for the next page. Null on the last.")


class Label(BaseModel):
    label: str
    role: str = Field(description="What the field means, such as `phone` or `website`, or else `other`.")


class Labels(BaseModel):
    noun: str
    details: dict[str, Label] = Field(description="For the keys of a booking's `details`, in order.")


class Fact(Label):
    value: str


class Stop(BaseModel):
    place: str
    time: str


class Card(BaseModel):
    id: str | None = Field(description="For the request's `button`. Null for a journey.")
    name: str = Field(examples=["Jade Lantern"])
    tags: list[str] = Field(examples=[["Chinese", "moderate", "north"]])
    facts: list[Fact]
    journey: list[Stop] | None = Field(description="Its start and its end. Null for a venue.")
    choice: str | None = Field(description="Chooses it, if it is the very next message.")


class Turn(BaseModel):
    session: str = Field(examples=["a1"])
    turn: int = Field(description="Counts from 1.", examples=[1])
    model: str = Field(examples=["hred"])
    source: Literal["model", "fallback"] = Field(description="`model` only if the model wrote all the reply.")
    text: str = Field(description="The reply.", examples=[_REPLY])
    template: str = Field(description="The reply before its placeholders were filled.")
    domain: str | None = Field(description="What the reply is about.", examples=["restaurant"])
    state: DialogueState
    constraints: Constraints
    matches: int | None = Field(description="The domain's rows that meet its constraints, if it has a table.")
    entities: list[Mapping[str, Any]] = Field(description="The database rows that the reply speaks of.")
    cards: list[Card] = Field(description="The same rows, labelled and spelt as the replies have them.")
    booking: Booking | None = Field(description="The first of `bookings`.")
    bookings: list[Booking] = Field(description="Those that the turn acted on, or tells the outcome of.")
    stated: list[Booking] = Field(description="Others that the reply states, as they now stand.")
    pending: Pending
    pending_actions: PendingActions
    understood: bool = Field(description="False if the agent could make nothing of the message.")
    ignored: list[str] = Field(description="Wishes and questions that it could not apply, as they were put.")
    suggestions: list[str] = Field(description="Up to four messages that the user might send next.")
    handover: bool = Field(description="Whether the user is referred to a person.")


class Exchange(BaseModel):
    model_config = ConfigDict(from_attributes=True) | example(turn=1, user=_EXAMPLE, text=_REPLY)

    turn: int
    user: str
    text: str


class Session(BaseModel):
    session: str
    turns: list[Exchange]
    state: DialogueState
    constraints: Constraints
    pending: Pending
    pending_actions: PendingActions
    bookings: list[Booking] = Field(
        description="All that are to come and the latest 50 others, as they now stand."
    )


class Model(BaseModel):
    model_config = example(name="hred", architecture="hred", scores={})

    name: str
    architecture: str
    scores: dict[str, float]


class Database(BaseModel):
    name: str
    sample: bool = Field(description="Whether the venues are invented sample data.")
    demonstration: bool = Field(description="Whether it is the sample town or Cambridge, or a copy of one.")
    domains: list[str]
    locale: str
    contact: str | None = Field(description="For those who ask for a person.")
    labels: dict[str, Labels] = Field(description="By domain.")
    suggestions: Sequence[str] = Field(description="Up to four messages to begin with.")


class Models(BaseModel):
    default: str
    device: str
    database: Database
    notice: str | None = Field(description="To be shown to users, if no venue hears of their bookings.")
    models: list[Model]


class Owner(BaseModel):
    today: datetime.date = Field(description="In the town.")
    calendar: str = Field(description="The private address to subscribe to, relative to the server's.")
    reload_failure: str | None = Field(description="Why this replica still serves the town's older files.")


class Status(BaseModel):
    status: Literal["ok"] = "ok"


class Visitor(BaseModel):
    model_config = example(token=f"visitor_{'3f' * 8}_{'9c' * 16}_{'e1' * 16}")

    token: str = Field(description="A bearer key that sees only this visitor's sessions and bookings.")


class RasaMessage(BaseModel):
    model_config = example(sender="visitor-7", message=_EXAMPLE)

    sender: Annotated[
        str,
        Field(min_length=1, max_length=MAX_SENDER_CHARACTERS, description="Each sender has its own session."),
        AfterValidator(_require_text),
        BeforeValidator(_integer_as_text),
    ]
    message: MessageText


class RasaButton(BaseModel):
    title: str
    payload: str


class RasaReply(BaseModel):
    model_config = example(recipient_id="visitor-7", text=_REPLY)

    recipient_id: str
    text: str
    buttons: list[RasaButton] | None = _absent_if_none("The turn's suggestions, if it has any.")
