"""The bodies of feedback and of the owner's review."""

import datetime

from pydantic import BaseModel, Field, StrictBool

from service.contract.schemas import Exchange
from service.reasons import Reason

MAX_GROUPS = 100
MAX_EXAMPLES = 10


class Feedback(BaseModel):
    turn: int = Field(strict=True, ge=1, le=2**31)
    helpful: StrictBool | None = Field(description="False is a thumbs-down. True or null takes one back.")


class ReviewQuery(BaseModel):
    reason: Reason | None = Field(default=None, description="Only the groups with this reason.")
    limit: int = Field(default=50, ge=1, le=MAX_GROUPS, description="How many groups.")
    examples: int = Field(default=3, ge=0, le=MAX_EXAMPLES, description="How many of each group's turns.")


class Done(BaseModel):
    """A group, as the review gave it."""

    reason: Reason
    subject: str
    domain: str | None = None


class Occurrence(BaseModel):
    session: str
    visitor: str | None = Field(description="Send it as `visitor` to read or erase the session.")
    turn: int
    time: datetime.datetime
    conversation: list[Exchange] = Field(description="Around the turn, or it alone if the session has ended.")


class Group(BaseModel):
    reason: Reason
    subject: str = Field(description="The message, the ignored wish, or the search that found nothing.")
    domain: str | None = Field(description="Of the search.")
    count: int
    sessions: int = Field(description="In how many it came up.")
    last_seen: datetime.datetime
    examples: list[Occurrence] = Field(description="The latest of each session, newest first.")


class Review(BaseModel):
    totals: dict[Reason, int] = Field(description="Turns, by reason.")
    truncated: bool = Field(description="Whether there were too many incidents to count the older ones.")
    total_groups: int = Field(description="Before `limit`.")
    groups: list[Group] = Field(description="Commonest first.")
