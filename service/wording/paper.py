"""Serves the paper's student, which never sees the plan: its sentences count where they are true to it."""

from collections.abc import Sequence

from service.inference.hred import HredGenerator
from service.wording.check import Progress, check
from service.wording.decoding import Job, Written
from service.wording.dialect import is_in_dialect, sentences_of, wording_of
from service.wording.script import Script


def write(generator: HredGenerator, jobs: Sequence[Job]) -> list[Written]:
    written = []
    for job, hypothesis in zip(jobs, generator.greedy([job.prompt for job in jobs]), strict=True):
        hypotheses = [sentences_of(hypothesis.tokens)]
        parts = [_fitted(script, hypotheses) for script in job.scripts]
        if any(
            not part and _is_within_reach(script) for part, script in zip(parts, job.scripts, strict=True)
        ):
            hypotheses += [sentences_of(other.tokens) for other in generator.alternatives(job.prompt)]
            parts = [
                part or _fitted(script, hypotheses) for part, script in zip(parts, job.scripts, strict=True)
            ]
        written.append(Written(parts, hypothesis.recurrent))
    return written


def _is_within_reach(script: Script) -> bool:
    return any(all(map(is_in_dialect, route)) for route in script.routes)


def _fitted(script: Script, hypotheses: Sequence[Sequence[str]]) -> Progress | None:
    """The longest route whose every act is worded in one hypothesis or another."""
    worded = {
        part: [step.token for step in found.steps]
        for part in script.parts
        if (
            found := next(
                (each for hypothesis in hypotheses if (each := wording_of(part, hypothesis)).can_end), None
            )
        )
    }
    routes = [route for route in script.routes if all(part in worded for part in route)]
    return (
        check(script, (token for part in max(routes, key=len) for token in worded[part])) if routes else None
    )
