"""The student: HRED with attention over the user's message."""

from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from training.mtss.layers import Cue, Decoder, Encoder, Sizes


@dataclass(frozen=True)
class StudentConfig:
    sizes: Sizes = field(default_factory=Sizes)
    text_weight: float = 0.005  # alpha 1 in equation 4
    policy_weight: float = 0.005  # alpha 2
    batch_dialogues: int = 16


class Student(nn.Module):
    def __init__(self, input_size: int, output_size: int, config: StudentConfig, facts_size: int = 0) -> None:
        super().__init__()
        self.encoder = Encoder(input_size, config.sizes)
        self.context = nn.LSTM(config.sizes.hidden, config.sizes.hidden, batch_first=True)
        self.decoder = Decoder(output_size, config.sizes, facts_size)

    def forward(self, utterances: Tensor, counts: list[int], answered: Tensor) -> Cue:
        """The cues for the replies to some of the utterances, from one pass over each dialogue.

        utterances: (utterances, longest), the user's and the system's by turns, dialogue after dialogue
        counts: the number of utterances in each dialogue
        answered: (replies,), rows of `utterances`
        """
        encoded = self.encoder(utterances)
        dialogues = nn.utils.rnn.pad_sequence(
            list(torch.split(encoded.summaries(), counts)), batch_first=True
        )
        real = torch.arange(max(counts)) < torch.tensor(counts)[:, None]
        context = self.context(dialogues)[0][real.to(utterances.device)][answered]
        message, mask = encoded.padded(answered)
        return Cue(context, message, mask, facts=context[:, None, :0])
