"""The files of the Schema-Guided Dialogue corpus."""

from datetime import datetime

import msgspec

from training.data.outside import Outside

NOW = datetime(2019, 3, 1, 7)  # every dialogue takes place on this day
VARIANTS = 6  # the original schemas, and five rewordings from SGD-X

Record = dict[str, str]


class Slot(msgspec.Struct, frozen=True):
    name: str
    description: str
    possible_values: tuple[str, ...]


class Intent(msgspec.Struct, frozen=True):
    name: str
    is_transactional: bool


class ServiceSchema(msgspec.Struct, frozen=True):
    service_name: str
    slots: tuple[Slot, ...]
    intents: tuple[Intent, ...]


class Action(msgspec.Struct, frozen=True):
    act: str
    slot: str
    values: tuple[str, ...]
    canonical_values: tuple[str, ...]


class SlotSpan(msgspec.Struct, frozen=True):
    slot: str
    start: int
    exclusive_end: int


class Belief(msgspec.Struct, frozen=True):
    slot_values: dict[str, tuple[str, ...]] = {}


class Call(msgspec.Struct, frozen=True):
    parameters: Record = {}


class Frame(msgspec.Struct, frozen=True):
    service: str
    actions: tuple[Action, ...]
    slots: tuple[SlotSpan, ...]
    state: Belief = Belief()
    service_call: Call = Call()
    service_results: tuple[Record, ...] = ()

    def of(self, *acts: str) -> list[Action]:
        return [action for action in self.actions if action.act in acts]


class Utterance(msgspec.Struct, frozen=True):
    utterance: str
    frames: tuple[Frame, ...]


class Dialogue(msgspec.Struct, frozen=True):
    services: tuple[str, ...]
    turns: tuple[Utterance, ...]  # the user's first

    def results(self, service: str) -> list[Record]:
        frames = (frame for turn in self.turns for frame in turn.frames if frame.service == service)
        return [record for frame in frames for record in frame.service_results]


def dialogue_files(outside: Outside, split: str) -> list[str]:
    return [name for name in outside.names(f"sgd/{split}") if "dialogues_" in name]


def schemas(outside: Outside, split: str) -> dict[str, list[ServiceSchema]]:
    """Each service's variants. A rewording keeps the order of the services and of their slots."""
    folders = ["sgd", *(f"sgd/sgd_x/data/v{number}" for number in range(1, VARIANTS))]
    variants = [outside.read(f"{folder}/{split}/schema.json", list[ServiceSchema]) for folder in folders]
    return {alike[0].service_name: list(alike) for alike in zip(*variants, strict=True)}
