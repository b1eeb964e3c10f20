"""Greedy decoding under the check: at each step, the likeliest token that it lets through.

A network that has to be overruled in mid-sentence would go on truly but clumsily, so it starts that sentence
again and takes another turning.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from service.database import Town
from service.inference.decoder import Decoder, Query, ReplyNetwork
from service.inference.hred_encoder import Prompt
from service.inference.trigrams import ORDER, trigram_of
from service.inference.vocabulary import END, START, UNKNOWN
from service.text import is_placeholder
from service.wording.check import Progress, start
from service.wording.cues import fact_row, is_trained_on, memory_facts, plan_cues, step_cues
from service.wording.script import Script

MAX_SENTENCE_TOKENS = 32
LEEWAYS = (1.5, 3.0, 6.0)  # tried in turn, each time that another wording is needed
_TOLERANCE = 2.5  # how far below its first choice a network's logit may be for it to go on smoothly
_CANDIDATES = 12


class Job(NamedTuple):
    """One reply to write."""

    prompt: Prompt
    scripts: Sequence[Script]
    leeway: float = 0  # once, a second choice whose logit is this near the first's is taken in its place


class Written(NamedTuple):
    parts: list[Progress | None]  # for each script; None where the plan is new to the network, or it got lost
    recurrent: bytes


@dataclass(slots=True)
class _Line:
    """One plan, as it is being written."""

    query: Query
    script: Script
    progress: Progress
    leeway: float
    settled: int = 0  # steps that are written before the leeway counts
    token: int = START
    cues: list[int] = field(default_factory=list)
    has_ended: bool = False


def write(network: ReplyNetwork, town: Town, jobs: Sequence[Job]) -> list[Written]:
    lines = []
    for prompt, job in enumerate(jobs):
        for position, script in enumerate(job.scripts):
            facts = memory_facts(script) if network.has_pointers else ()
            query = Query(prompt, _known(network, plan_cues(town, script, position)), facts)
            lines.append(_Line(query, script, start(script), job.leeway))
    recurrent = _run(network, [job.prompt for job in jobs], lines)
    parts = (_finished(network, jobs[line.query.prompt].prompt, line) for line in lines)
    return [
        Written([next(parts) for _ in job.scripts], state) for job, state in zip(jobs, recurrent, strict=True)
    ]


def _finished(network: ReplyNetwork, prompt: Prompt, line: _Line) -> Progress | None:
    settled = len(line.progress.steps) - line.progress.length - 1
    for leeway in LEEWAYS:
        if not line.has_ended and is_trained_on(network.vocabulary, line.script):
            line = _Line(line.query._replace(prompt=0), line.script, start(line.script), leeway, settled)
            _run(network, [prompt], [line])
    return line.progress if line.has_ended else None


def _run(network: ReplyNetwork, prompts: Sequence[Prompt], lines: Sequence[_Line]) -> list[bytes]:
    decoder, recurrent = network.begin(prompts, [line.query for line in lines])
    going = [row for row, line in enumerate(lines) if is_trained_on(network.vocabulary, line.script)]
    while going:
        if len(going) < len(lines):
            decoder.keep(going)
            lines = [lines[row] for row in going]
        for line in lines:
            line.cues = line.cues or [*line.query.cues, *_known(network, step_cues(line.progress))]
        logits = decoder.step([[line.token, *line.cues] for line in lines])
        going = []
        for row, (line, best) in enumerate(zip(lines, logits.argmax(1).tolist(), strict=True)):
            for token in _candidates(network, line, logits[row], best):
                line.has_ended = token == END and line.progress.can_end
                if line.has_ended:
                    break
                if _take(network, decoder, row, line, token):
                    line.has_ended = line.progress.must_end
                    going += [row] * (not line.has_ended and line.progress.length <= MAX_SENTENCE_TOKENS)
                    break
    return recurrent


def _candidates(network: ReplyNetwork, line: _Line, logits: NDArray[np.float32], best: int) -> Iterator[int]:
    words, progress = network.vocabulary.tokens, line.progress
    if line.leeway and len(progress.steps) >= line.settled:
        second = int(np.argsort(-logits)[1])
        is_close = logits[best] - logits[second] < line.leeway and not is_placeholder(words[second])
        if is_close and (progress.after(words[second]) or (second == END and progress.can_end)):
            line.leeway = 0
            yield second
    yield best
    for token in np.argsort(-logits)[1:_CANDIDATES].tolist():
        is_close = logits[best] - logits[token] < _TOLERANCE
        if is_close or progress.is_between_sentences or _are_alike(words[best], words[token]):
            yield token


def _are_alike(token: str, other: str) -> bool:
    """Whether they are placeholders of one form, so that either fits where the other does."""
    return (
        is_placeholder(token) and is_placeholder(other) and token.partition(":")[2] == other.partition(":")[2]
    )


def _take(network: ReplyNetwork, decoder: Decoder, row: int, line: _Line, token: int) -> bool:
    before, word, option = line.progress, network.vocabulary.tokens[token], None
    if trigram_of(*[step.token for step in before.steps[1 - ORDER :]], word) not in network.trigrams:
        return False
    if before.part and len(options := before.options(word)) > 1:
        facts = [fact_row(line.script, before.part, each.topic) for each in options]
        option = options[decoder.point(row, token, facts)]
    after = before.after(word, option)
    if after is None:
        return False
    line.progress, line.token = after, token
    if not after.is_level_with(before):
        line.cues = []
    return True


def _known(network: ReplyNetwork, cues: Sequence[str]) -> list[int]:
    return [cue for cue in network.vocabulary.encode(cues) if cue != UNKNOWN]
