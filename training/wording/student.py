"""The served student: the paper's, told its plan. That shapes the action, and each step reads its cues."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from service.inference.vocabulary import PAD
from training.mtss.layers import Cue
from training.mtss.student import Student, StudentConfig

CUES_SIZE = 64


class Plans(NamedTuple):
    """The cues of some replies, as ids that are padded on the right."""

    whole: Tensor  # (replies, cues): those that hold throughout
    stretches: Tensor  # (stretches, cues): all that hold for some steps running
    steps: Tensor  # (replies, steps): rows of `stretches`


class PlanningStudent(Student):
    """Its output vocabulary begins with the `writable` tokens, and goes on with the cues."""

    def __init__(self, input_size: int, output_size: int, writable: int, config: StudentConfig) -> None:
        super().__init__(input_size, writable, config, CUES_SIZE)
        hidden = config.sizes.hidden
        self.cues = nn.EmbeddingBag(output_size, CUES_SIZE, mode="sum", padding_idx=PAD)
        self.policy = nn.Sequential(
            nn.Linear(hidden + CUES_SIZE, hidden), nn.ReLU(), nn.Linear(hidden, hidden)
        )
        with torch.no_grad():
            self.cues.weight.mul_(0.3)

    def act(self, summaries: Tensor, cues: Tensor) -> Tensor:
        action: Tensor = self.policy(torch.cat([summaries, cues], -1)).tanh()
        return action

    def planned(self, cue: Cue, plans: Plans) -> Cue:
        """`cue` is what the paper's student would give its decoder."""
        facts = nn.functional.embedding(plans.steps, self.cues(plans.stretches))
        return cue._replace(action=self.act(cue.action, self.cues(plans.whole)), facts=facts)
