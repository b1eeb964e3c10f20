"""Replies from the paper's student, which reads only text: one run of each of its two graphs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from service.inference.bundle import Bundle
from service.inference.hred_encoder import EncodedPrompts, HredEncoder, Prompt
from service.inference.runtime import Graph
from service.inference.vocabulary import END, NEVER_WRITTEN

ARCHITECTURE = "hred"
MAX_REPLY_TOKENS = 60

_GROUP_PROMPTS = 16  # more would spend on padding what they save on overhead
_SAMPLES = 16
_TEMPERATURE = 0.7
_NOISE_LIMIT = 3.0  # keeps implausible tokens from winning


class Hypothesis(NamedTuple):
    tokens: list[str]  # empty if the model did not reach the end of a reply
    recurrent: bytes = b""  # the state after the user's message; an alternative leaves it out


def is_text_only(bundle: Bundle) -> bool:
    """Such a student's inputs are the paper's, so it has no layout to outgrow."""
    manifest = bundle.manifest
    reads_plans = manifest.layout or manifest.config.get("student", {}).get("grounding_size")
    return manifest.architecture == ARCHITECTURE and not reads_plans


class HredGenerator:
    def __init__(self, bundle: Bundle, device: str) -> None:
        self.fingerprint = bundle.fingerprint
        self._output = bundle.vocabulary("output")
        self._encoder, self._decoder = HredEncoder(bundle, device), Graph(bundle, "decoder", device)
        self._bias = np.zeros((1, 1, len(self._output)), np.float32)
        self._bias[..., NEVER_WRITTEN] = -np.inf
        # Each alternative has a slight taste of its own in tokens. RandomState's stream is frozen, so the
        # alternatives do not change with NumPy's version.
        noise = np.random.RandomState(0).gumbel(size=(_SAMPLES, 1, len(self._output)))
        self._tastes = self._bias + np.asarray(_TEMPERATURE * noise.clip(max=_NOISE_LIMIT), np.float32)

    def greedy(self, prompts: Sequence[Prompt]) -> list[Hypothesis]:
        """The likeliest reply to each prompt, whatever else is in the batch."""
        by_length = sorted(range(len(prompts)), key=lambda index: max(map(len, prompts[index].utterances)))
        best = {}
        for start in range(0, len(prompts), _GROUP_PROMPTS):
            indices = by_length[start : start + _GROUP_PROMPTS]
            encoded = self._encoder.read([prompts[index] for index in indices])
            bias = self._bias.repeat(len(indices), 0)
            replies, _ = self._write(encoded, np.arange(len(indices)), bias, scored=False)
            for row, index in enumerate(indices):
                best[index] = Hypothesis(replies[row], encoded.recurrent(row))
        return [best[index] for index in range(len(prompts))]

    def alternatives(self, prompt: Prompt) -> list[Hypothesis]:
        """Other replies, likeliest first, and the same on every call."""
        sources = np.zeros(_SAMPLES, np.int64)
        written = self._write(self._encoder.read([prompt]), sources, self._tastes, scored=True)
        costs = {tuple(reply): cost / (len(reply) + 1) for reply, cost in zip(*written, strict=True) if reply}
        return [Hypothesis(list(reply)) for reply in sorted(costs, key=costs.__getitem__)]

    def _write(
        self, encoded: EncodedPrompts, sources: NDArray[np.int64], bias: NDArray[np.float32], *, scored: bool
    ) -> tuple[list[list[str]], list[float]]:
        """The replies and, if they are to be scored, the surprisal of each."""
        tokens, writers, surprisals = self._decoder.run(
            {
                **encoded._asdict(),
                "grounding": np.zeros((len(encoded.padding), 1, 0), np.float32),
                "sources": sources,
                "bias": bias,
                "scored": np.array(scored),
            }
        )
        ids: list[list[int]] = [[] for _ in sources]
        for writer, token in zip(writers.tolist(), tokens.tolist(), strict=True):
            ids[writer].append(token)
        replies = [self._output.decode(reply[:-1]) if reply[-1] == END else [] for reply in ids]
        return replies, np.bincount(writers, surprisals).tolist() if scored else []
