"""Reads the blind dev set with the float graphs that a GPU gets, and with the CPU's eight-bit ones.

Run it as `python -m tests.inference.parity`. With no GPU, the float graphs run on the CPU.
"""

from collections.abc import Sequence
from typing import NamedTuple
from unittest.mock import patch

from service.agent.agent import Agent
from service.inference import runtime
from service.inference.dequantize import dequantize
from service.wording import TEMPLATES
from training.evaluation.blind.cases import Case, read_set
from training.evaluation.blind.scoring import Result, play, summarise


class Parity(NamedTuple):
    device: str
    cases: int
    same_commands: int
    right_in_eight_bits: int
    right_in_floats: int


def parity(cases: Sequence[Case]) -> Parity:
    open_session, town = runtime.open_session, cases[0].town
    with patch.object(runtime, "open_session", lambda model, device: open_session(dequantize(model), device)):
        agent = Agent.load(town)
    eight_bits, floats = (list(play(cases, e, TEMPLATES)) for e in (Agent.load(town, device="cpu"), agent))
    same = sum(_commands(one) == _commands(other) for one, other in zip(eight_bits, floats, strict=True))
    return Parity(
        agent.device, len(cases), same, *(summarise(each).right.count for each in (eight_bits, floats))
    )


def _commands(result: Result) -> str:
    """Each run draws its own references."""
    commands = repr(list(result.turn.outcome.update.heard))
    for number, reference in enumerate(result.turn.before.references):
        commands = commands.replace(reference, str(number))
    return commands


if __name__ == "__main__":
    print(parity(list(read_set("dev"))))
