"""An agent whose every reply is known, for testing the layer around it."""

import msgspec
from service.dialogue.booking import Booking, new_reference

from service.database import open_database
from service.dialogue.turn import Outcome, Reply
from service.inference.bundle import Manifest


class EchoAgent:
    """Repeats the message. It obeys "book", "change" and "cancel", and a few words make it misbehave."""

    device = "cpu"
    default_model = "echo"
    database = open_database("sample")

    def __init__(self):
        manifest = Manifest(
            1, "parrot", files={}, config={}, seed=0, data_fingerprint="", scores={"bleu": 1.5}
        )
        self.models = {"echo": manifest, "other": manifest}
        self.batches = []

    def respond(self, messages):
        self.batches.append([message.text for message in messages])
        return [KeyError(m.text) if m.text == "break this turn" else _outcome(m) for m in messages]


def _outcome(message):
    text, bookings = message.text, message.conversation.bookings
    booking = None
    if text == "book":
        booking = Booking(new_reference(), "restaurant", "jade lantern", {"people": "2"})
    elif text == "change":
        booking = msgspec.structs.replace(bookings[-1], details={"people": "3"})
    elif text == "cancel":
        booking = msgspec.structs.replace(bookings[-1], status="cancelled")
    conversation = msgspec.structs.replace(
        message.conversation,
        turn=message.conversation.turn + 1,
        state={"restaurant": {"food": "chinese"}},
        bookings=[booking] if booking else bookings,
    )
    reply = Reply(
        text=f"You said {text}",
        template="you said [name]",
        source="fallback" if text == "fall back" else "model",
        domain="restaurant",
        matches={"no match": 0, "break the schema": "several"}.get(text, 1),
        entities=({"name": "jade lantern", "location": [52.2, 0.1]},),
        booking=booking,
    )
    return Outcome(reply, conversation, {"generate": 0.001})
