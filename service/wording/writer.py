"""From plans to a reply, by the model that was asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from service.database import Town
from service.dialogue.acts import Act, Plan
from service.dialogue.state import History
from service.errors import ConciergeError
from service.inference import hred, mdn
from service.inference.bundle import Bundle
from service.inference.decoder import ReplyNetwork
from service.inference.hred import HredGenerator
from service.inference.hred_encoder import Prompt
from service.inference.student import StudentNetwork
from service.text import tokenize
from service.wording import decoding, paper
from service.wording.check import WrittenToken, check
from service.wording.cues import LAYOUT
from service.wording.decoding import Job, Written
from service.wording.fill import acts_made, fill
from service.wording.script import Script, scripts_of
from service.wording.templates import plain

TEMPLATES = "templates"
RECENT_UTTERANCES = 8
MAX_UTTERANCE_TOKENS = 100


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
        self._models = {name: load_model(bundle, device) for name, bundle in bundles.items()}

    def word(self, town: Town, briefs: Sequence[Brief]) -> list[Wording]:
        wordings: dict[int, Wording] = {}
        for name in dict.fromkeys(brief.model for brief in briefs):
            own = {index: brief for index, brief in enumerate(briefs) if brief.model == name}
            model = None if name == TEMPLATES else self._models[name]
            wordings.update(zip(own, _word(model, town, list(own.values())), strict=True))
        return [wordings[index] for index in range(len(briefs))]

    def adopt(self, history: History, text: str, reply: str) -> History:
        """Takes in a message and a recorded reply. A model then reads the recent utterances afresh."""
        return History(_recent(history, tokenize(text), reply))


def load_model(bundle: Bundle, device: str) -> ReplyNetwork | HredGenerator:
    architecture = bundle.manifest.architecture
    if hred.is_text_only(bundle):
        return HredGenerator(bundle, device)
    if architecture not in (hred.ARCHITECTURE, mdn.ARCHITECTURE):
        raise ConciergeError(
            f"The bundle {bundle.folder} has the architecture {architecture!r}, "
            "which this release cannot write replies with."
        )
    bundle.require(LAYOUT, command=architecture)
    return (
        mdn.MdnNetwork(bundle, device) if architecture == mdn.ARCHITECTURE else StudentNetwork(bundle, device)
    )


def _word(model: ReplyNetwork | HredGenerator | None, town: Town, briefs: Sequence[Brief]) -> list[Wording]:
    reader = model.fingerprint if model else ""
    jobs = [Job(_prompt(brief, reader), scripts_of(town, brief.plans)) for brief in briefs]
    if model is None:
        written = [Written([None] * len(job.scripts), b"") for job in jobs]
    elif isinstance(model, HredGenerator):
        written = paper.write(model, jobs)
    else:
        written = decoding.write(model, town, jobs)
    wordings = [_wording(*each, reader) for each in zip(briefs, jobs, written, strict=True)]
    if model is None or isinstance(model, HredGenerator):
        return wordings
    return [_unrepeated(model, town, *each) for each in zip(briefs, jobs, wordings, strict=True)]


def _unrepeated(network: ReplyNetwork, town: Town, brief: Brief, job: Job, wording: Wording) -> Wording:
    for leeway in decoding.LEEWAYS:
        if wording.history.recent[-1:] != brief.history.recent[-1:]:
            break
        (written,) = decoding.write(network, town, [job._replace(leeway=leeway)])
        wording = _wording(brief, job, written, network.fingerprint) if all(written.parts) else wording
    return wording


def _prompt(brief: Brief, reader: str) -> Prompt:
    """A model that did not write the stored state starts afresh from the recent utterances."""
    history = brief.history
    can_resume = bool(history.recurrent) and history.model == reader
    unread = history.recent[-1:] if can_resume else history.recent[len(history.recent) % 2 :]
    return Prompt([*map(str.split, unread), tokenize(brief.text)], history.recurrent if can_resume else b"")


def _wording(brief: Brief, job: Job, written: Written, reader: str) -> Wording:
    steps: list[WrittenToken] = []
    for script, progress in zip(job.scripts, written.parts, strict=True):
        steps += progress.steps if progress else _by_template(script)
    text, template = fill(steps)
    recent = _recent(brief.history, job.prompt.utterances[-1], template)
    history = History(recent, written.recurrent, reader if written.recurrent else "")
    return Wording(text, template, tuple(acts_made(steps)), bool(reader) and not all(written.parts), history)


def _by_template(script: Script) -> Sequence[WrittenToken]:
    progress = check(script, plain(script))
    if progress is None:
        raise ValueError(f"the template fails the check: {plain(script)}")
    return progress.steps


def _recent(history: History, message: Sequence[str], reply: str) -> tuple[str, ...]:
    latest = (" ".join(tokens[-MAX_UTTERANCE_TOKENS:]) for tokens in (message, reply.split()))
    return (*history.recent, *latest)[-RECENT_UTTERANCES:]
