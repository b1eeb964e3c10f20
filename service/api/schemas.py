"""The bodies of requests and responses."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic_core import PydanticCustomError

from service.text import tokenize

MAX_MESSAGE_CHARACTERS = 2000
MAX_MESSAGE_TOKENS = 600  # 2,000 characters of English make about 450
MAX_SENDER_CHARACTERS = 1024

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


MessageText = Annotated[
    str,
    Field(min_length=1, max_length=MAX_MESSAGE_CHARACTERS, description="What the user said. Not blank."),
    AfterValidator(_require_text),
    AfterValidator(_limit_work),
]
DialogueState = Annotated[
    Mapping[str, Mapping[str, str]],
    Field(description="Domain, slot, value: all that the user has asked for so far."),
]


class TurnRequest(BaseModel):
    text: MessageText
    model: str | None = Field(default=None, description="One of `/models`. By default, the server's choice.")


class Booking(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    reference: str
    domain: str
    name: str | None = Field(description="The venue's name, or a train's id.")
    details: dict[str, str]
    status: Literal["confirmed", "cancelled"]


class Turn(BaseModel):
    session: str
    turn: int = Field(description="Counts from 1.")
    model: str
    source: Literal["model", "fallback"] = Field(description="`model` only if the model wrote all the reply.")
    text: str = Field(description="The reply.")
    template: str = Field(description="The reply before its placeholders were filled.")
    domain: str | None = Field(description="What the reply is about.")
    state: DialogueState
    matches: int | None = Field(description="The domain's rows that meet its constraints, if it has a table.")
    entities: Sequence[Mapping[str, Any]] = Field(description="The database rows that the reply speaks of.")
    booking: Booking | None = Field(description="Set on the turn that made, changed or cancelled one.")


class Exchange(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    turn: int
    user: str
    text: str


class Session(BaseModel):
    session: str
    turns: list[Exchange]
    state: DialogueState
    bookings: list[Booking]


class Model(BaseModel):
    name: str
    architecture: str
    scores: dict[str, float]


class Database(BaseModel):
    name: str
    sample: bool = Field(description="Whether the venues are invented sample data.")
    domains: list[str]


class Models(BaseModel):
    default: str
    device: str
    database: Database
    models: list[Model]


class Status(BaseModel):
    status: Literal["ok"] = "ok"


class RasaMessage(BaseModel):
    sender: Annotated[
        str,
        Field(min_length=1, max_length=MAX_SENDER_CHARACTERS, description="Each sender has its own session."),
        AfterValidator(_require_text),
        BeforeValidator(_integer_as_text),
    ]
    message: MessageText


class RasaReply(BaseModel):
    recipient_id: str
    text: str
