"""Reads a file of conversations: each message, with what is expected of the answer beside it."""

from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
import yaml
from msgspec import UNSET

from service.errors import ConciergeError


class ScriptedTurn(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    say: str
    new_session: bool = False
    says: str | list[str] = []
    never_says: str | list[str] = []
    does: str | list[str] = []
    standing: Any = UNSET
    # As in the API's answer.
    domain: Any = UNSET
    state: Any = UNSET
    constraints: Any = UNSET
    matches: Any = UNSET
    entities: Any = UNSET
    booking: Any = "null"  # so that a booking that was not expected fails the step
    pending: Any = UNSET
    understood: Any = UNSET
    ignored: Any = UNSET
    suggestions: Any = UNSET
    handover: Any = UNSET


class ConversationFile(msgspec.Struct, frozen=True):
    conversations: dict[str, list[ScriptedTurn]]
    now: datetime | None = None


class _File(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    conversations: dict[str, list[Any]]
    now: str | None = None


class _TextLoader(yaml.BaseLoader):
    """Every value stays text, since YAML would read `no` as false and `18:30` as a number."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a key or a title comes twice", problem_mark=node.start_mark)
        return mapping


def read_script(path: Path) -> ConversationFile:
    try:
        with path.open("rb") as stream:
            file = msgspec.convert(yaml.load(stream, _TextLoader), _File)
        now = datetime.fromisoformat(file.now).replace(tzinfo=None) if file.now else None
    except (OSError, ValueError, yaml.YAMLError, msgspec.ValidationError) as error:
        raise ConciergeError(f"{path}: {error}") from None
    if not file.conversations:
        raise ConciergeError(f"{path} holds no conversation")
    return ConversationFile(
        {title: _steps(steps, f"{path}: {title}") for title, steps in file.conversations.items()}, now
    )


def _steps(steps: list[Any], place: str) -> list[ScriptedTurn]:
    """A message with nothing expected of it may stand alone."""
    try:
        spelt_out = [{"say": step} if isinstance(step, str) else step for step in steps]
        return msgspec.convert(spelt_out, list[ScriptedTurn], strict=False)
    except msgspec.ValidationError as error:
        raise ConciergeError(f"{place}: {error}") from None
