"""The reply models that each table sets side by side."""

from collections.abc import Sequence
from dataclasses import replace

from service.agent.agent import Agent
from service.database import Town
from service.dialogue.state import History
from service.wording import TEMPLATES, Brief, Wording, Writer

WITHOUT_TEXT = "-without-text"
SERVED = (TEMPLATES, "hred", "mdn")
COMPARED = (*SERVED, f"hred{WITHOUT_TEXT}")

_NO_TEXT = "."


class _WriterWithoutText(Writer):
    """Gives the model a full stop for each message, which leaves it the plan and the earlier replies."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer

    def word(self, town: Town, briefs: Sequence[Brief]) -> list[Wording]:
        return self._writer.word(town, [replace(brief, text=_NO_TEXT) for brief in briefs])

    def adopt(self, history: History, text: str, reply: str) -> History:
        return self._writer.adopt(history, _NO_TEXT, reply)


def with_model(agent: Agent, name: str) -> tuple[Agent, str]:
    """The agent, and the model to ask it for."""
    model = agent.model_named(name.removesuffix(WITHOUT_TEXT))
    return (agent if model == name else replace(agent, writer=_WriterWithoutText(agent.writer))), model
