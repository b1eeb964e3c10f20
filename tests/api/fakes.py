"""Agents with no network, whose every reading is known, for testing the layer around them."""

from dataclasses import dataclass, field, replace

from service.agent.agent import Agent
from service.booking.references import quoted_references
from service.dialogue.commands import Book, Cancel, Change, Give, Show, Signal, Unheld, Which
from service.inference.bundle import Manifest
from service.wording import TEMPLATES, Writer
from tests.dialogue.talk import NOW, ROOM, ROUTE, give, sample_town, table, want

PHRASES = {
    "book": table("jade lantern", time="18:30"),
    "book a room": ROOM,
    "book a taxi": [
        Book("taxi"),
        *give("taxi", departure="jade lantern", destination="milestone inn", leaveat="21:00"),
    ],
    "find a train": ROUTE,
    "chinese": want("restaurant", food="chinese"),
    "no match": want("restaurant", food="martian"),
    "with a view": [*want("restaurant", food="chinese"), Unheld("restaurant", "with a view", False)],
    "at eight": give("restaurant", time="20:00"),
    "yes": [Signal.YES],
    "a person": [Signal.PERSON],
    "gibberish": [Signal.UNCLEAR],
}


class Phrasebook:
    """Stands in for the tracker. "change", "cancel" and "show" may be followed by a reference."""

    def __init__(self, phrases):
        self._phrases = phrases

    def reader(self, town):
        return self

    def read(self, text, context):
        which = Which(reference=next(iter(quoted_references(text)), None))
        orders = {
            "change": [Change(which), Give("restaurant", "people", "3")],
            "move": [Change(which), Give("restaurant", "time", "20:00")],
            "cancel": [Cancel(which)],
            "show": [Show(which)],
        }
        return self._phrases.get(text) or orders.get(text.split(" ")[0], [Signal.GREET])


@dataclass(frozen=True, slots=True)
class ScriptedAgent(Agent):
    """The real dialogue core, with a phrasebook and the templates. Its clock stands at `NOW`."""

    batches: list = field(default_factory=list)

    @classmethod
    def of(cls, town=None, phrases=None, **options):
        manifest = Manifest(1, "parrot", {}, {}, seed=0, data_fingerprint="", scores={"bleu": 1.5})
        book, models = Phrasebook(PHRASES | (phrases or {})), {"echo": manifest, "other": manifest}
        return cls(town or sample_town(), book, book, Writer({}, "cpu"), models, "cpu", NOW, **options)

    def respond(self, messages):
        self.batches.append([message.text for message in messages])
        return Agent.respond(self, [replace(message, model=TEMPLATES) for message in messages])

    def conclude(self, message, outcome, answered):
        return Agent.conclude(self, replace(message, model=TEMPLATES), outcome, answered)


class EchoAgent(ScriptedAgent):
    """Repeats the message, needs no yes, and misbehaves at a few words."""

    def respond(self, messages):
        return list(map(_echo, messages, super().respond(messages)))


def _echo(message, outcome):
    text = message.text
    if isinstance(outcome, Exception):
        return outcome
    if text == "break this turn":
        return KeyError(text)
    reply = replace(
        outcome.reply,
        text=f"You said {text}",
        template="you said [name]",
        source="fallback" if text == "fall back" else "model",
        matches="several" if text == "break the schema" else outcome.reply.matches,
        suggestions=("Yes", "No") if text == "suggest" else (),
    )
    return replace(outcome, reply=reply)
