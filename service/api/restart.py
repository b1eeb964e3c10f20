"""The commands with which Rasa's widgets open or restart a chat."""

import re

from service.dialogue.conversation import Conversation
from service.dialogue.turn import Message

_RESTART = re.compile(r"/(?:restart|start|session_start)\s*(?:\{.*\})?", re.IGNORECASE | re.DOTALL)


def is_restart(text: str) -> bool:
    """A widget may add entities as JSON, which are ignored."""
    return _RESTART.fullmatch(text.strip()) is not None


def restarted(conversation: Conversation, model: str) -> Message:
    """A greeting to an agent that has forgotten all but the bookings, which only this session can change."""
    kept = Conversation(
        turn=conversation.turn, bookings=conversation.bookings, booked_rows=conversation.booked_rows
    )
    return Message(kept, "Hello", model)
