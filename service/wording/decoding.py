"""Greedy decoding under the check: at each step, the likeliest token that it lets through."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from service.database import Town
from service.inference.decoder import Decoder, Network, Query
from service.inference.hred_encoder import Prompt
from service.inference.vocabulary import END, START, UNKNOWN
from service.text import is_placeholder
from service.wording.check import Progress, start
from service.wording.cues import fact_row, memory_facts, plan_cues, step_cues
from service.wording.script import Script

MAX_SENTENCE_TOKENS = 32
_CANDIDATES = 12  # a network that is overruled further than this has lost its way


class Job(NamedTuple):
    """One reply to write."""

    prompt: Prompt
    scripts: Sequence[Script]
    leeway: float = 0  # once, a word whose logit is this near the best one's is taken in its place


class Written(NamedTuple):
    parts: list[Progress | None]  # for each script; None where the network found no way through
    recurrent: bytes


@dataclass(slots=True)
class _Line:
    """One plan, as it is being written."""

    query: int
    script: Script
    plan_cues: list[int]
    leeway: float
    progress: Progress
    token: int = START
    cues: list[int] = field(default_factory=list)


def write(network: Network, town: Town, jobs: Sequence[Job]) -> list[Written]:
    lines: list[_Line] = []
    queries = []
    for prompt, job in enumerate(jobs):
        for position, script in enumerate(job.scripts):
            cues = _known(network, plan_cues(town, script, position))
            queries.append(Query(prompt, cues, memory_facts(script) if network.has_pointers else ()))
            lines.append(_Line(len(lines), script, cues, job.leeway, start(script)))
    decoder, recurrent = network.begin([job.prompt for job in jobs], queries)
    ended = iter(_run(network, decoder, lines))
    return [
        Written([next(ended) for _ in job.scripts], state) for job, state in zip(jobs, recurrent, strict=True)
    ]


def _run(network: Network, decoder: Decoder, lines: Sequence[_Line]) -> list[Progress | None]:
    ended: list[Progress | None] = [None] * len(lines)
    while lines:
        for line in lines:
            line.cues = line.cues or line.plan_cues + _known(network, step_cues(line.progress))
        logits = decoder.step([[line.token, *line.cues] for line in lines])
        going = []
        for row, (line, best) in enumerate(zip(lines, logits.argmax(1).tolist(), strict=True)):
            for token in _candidates(network, line, logits[row], best):
                if token == END and line.progress.can_end:
                    ended[line.query] = line.progress
                    break
                if _take(network, decoder, row, line, token):
                    going += [row] * (line.progress.length <= MAX_SENTENCE_TOKENS)
                    break
        if len(going) < len(lines):
            decoder.keep(going)
            lines = [lines[row] for row in going]
    return ended


def _candidates(network: Network, line: _Line, logits: NDArray[np.float32], best: int) -> Iterator[int]:
    if line.leeway:
        second = int(np.argsort(-logits)[1])
        word = network.vocabulary.tokens[second]
        if (
            logits[best] - logits[second] < line.leeway
            and not is_placeholder(word)
            and line.progress.after(word)
        ):
            line.leeway = 0
            yield second
    yield best
    yield from np.argsort(-logits)[1:_CANDIDATES].tolist()


def _take(network: Network, decoder: Decoder, row: int, line: _Line, token: int) -> bool:
    before, word, option = line.progress, network.vocabulary.tokens[token], None
    if before.part and len(options := before.options(word)) > 1:
        facts = [fact_row(line.script, before.part, each.topic) for each in options]
        option = options[decoder.point(row, line.query, token, facts)]
    after = before.after(word, option)
    if after is None:
        return False
    line.progress, line.token = after, token
    if not after.is_level_with(before):
        line.cues = []
    return True


def _known(network: Network, cues: Sequence[str]) -> list[int]:
    return [cue for cue in network.vocabulary.encode(cues) if cue != UNKNOWN]
