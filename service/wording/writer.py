"""From plans to a reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from service.database import Town
from service.dialogue.acts import Act, Plan
from service.dialogue.state import History
from service.inference.bundle import Bundle
from service.text import tokenize
from service.wording.check import check
from service.wording.fill import acts_made, fill
from service.wording.script import scripts_of
from service.wording.templates import plain

TEMPLATES = "templates"


@dataclass(frozen=True, slots=True)
class Brief:
    model: str
    plans: Sequence[Plan]
    text: str  # the user's message
    history: History
    today: date


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    template: str
    acts: tuple[Act, ...]
    is_fallback: bool
    history: History


class Writer:
    def __init__(self, bundles: Mapping[str, Bundle], device: str) -> None:
        self._bundles = bundles

    def word(self, town: Town, briefs: Sequence[Brief]) -> list[Wording]:
        wordings = []
        for brief in briefs:
            steps = []
            for script in scripts_of(town, brief.plans):
                progress = check(script, plain(script))
                if progress is None:
                    raise ValueError(f"no template fits {script.plan}: {plain(script)}")
                steps += progress.steps
            text, template = fill(steps)
            history = self.adopt(brief.history, brief.text, template)
            wordings.append(
                Wording(text, template, tuple(acts_made(steps)), brief.model != TEMPLATES, history)
            )
        return wordings

    def adopt(self, history: History, text: str, reply: str) -> History:
        return History((*history.recent, " ".join(tokenize(text)[-100:]), reply)[-4:])
