"""WOZ 2.0: freer talk about Cambridge's restaurants, labelled as MultiWOZ is."""

from collections.abc import Iterator
from random import Random

import msgspec

from training.data.dialogue import Act, Dialogue, DomainGoal, Turn
from training.data.outside import Outside
from training.tracker.corpora.multiwoz import MultiWoz
from training.tracker.example import Example

_DOMAIN = "restaurant"
_FILES = {"train": "woz2/woz_train_en.json", "dev": "woz2/woz_validate_en.json"}


class _Turn(msgspec.Struct):
    system_transcript: str  # the reply before this message
    transcript: str
    turn_label: list[tuple[str, str]]


class _Entry(msgspec.Struct):
    dialogue: list[_Turn]


def examples(outside: Outside, multiwoz: MultiWoz, split: str, random: Random) -> Iterator[Example]:
    entries = list(enumerate(outside.read(_FILES[split], list[_Entry])))
    for number, entry in random.sample(entries, len(entries)):
        dialogue = _dialogue(f"woz{number}", entry.dialogue)
        yield from (each.example for each in multiwoz.turns(dialogue) if each.is_placed)


def _dialogue(name: str, recorded: list[_Turn]) -> Dialogue:
    turns, wishes = [], dict[str, str]()
    replies = [turn.system_transcript for turn in recorded[1:]]
    for turn, reply in zip(recorded, [*replies, ""], strict=True):
        labels = [(slot.replace(" ", ""), value.strip()) for slot, value in turn.turn_label]
        wishes = wishes | {
            slot: value.replace("center", "centre") for slot, value in labels if slot != "request"
        }
        requests = tuple(
            Act(_DOMAIN, slot, value.replace(" ", ""), "") for slot, value in labels if slot == "request"
        )
        turns.append(
            Turn(turn.transcript.strip(), reply, {_DOMAIN: wishes}, {}, requests, (), (), (), _DOMAIN)
        )
    wanted = tuple(act.slot for turn in turns for act in turn.user_acts)
    return Dialogue(name, {_DOMAIN: DomainGoal({}, wanted, {}, {}, {})}, tuple(turns))
