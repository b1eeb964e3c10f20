"""Replies from an exported MDN: it reads the memory, writes a sketch, and points at each tag's value."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from service.inference.bundle import Bundle
from service.inference.generator import Draft, Prompt
from service.inference.hred import NEVER_WRITTEN, sampling_noise
from service.inference.mdn_rows import encode_rows, turn_memory
from service.inference.runtime import Graph
from service.inference.vocabulary import END
from service.text import is_placeholder

ARCHITECTURE = "mdn"


class MdnGenerator:
    """Each prompt is run on its own, so no work goes on padding. There is no state between turns."""

    def __init__(self, bundle: Bundle, device: str) -> None:
        self.fingerprint = bundle.fingerprint
        self._vocabulary = bundle.vocabulary("vocabulary")
        self._encoder = Graph(
            bundle, "encoder", device, {"initial", "brief", "states", "tables", "relevance"}
        )
        self._decoder, self._pointer = Graph(bundle, "decoder", device), Graph(bundle, "pointer", device)
        writable = self._vocabulary.tokens[: self._decoder.width("bias")]
        self._is_tag = np.array([is_placeholder(token) for token in writable])
        self._noise = sampling_noise(len(writable))[:, 0]

    def draft(self, prompts: Sequence[Prompt]) -> list[Draft]:
        plain = np.zeros_like(self._noise[:1])
        return [next(iter(self._write(prompt, plain)), Draft([], copied=[])) for prompt in prompts]

    def alternatives(self, prompt: Prompt) -> list[Draft]:
        return self._write(prompt, self._noise)

    def _write(self, prompt: Prompt, noise: NDArray[np.float32]) -> list[Draft]:
        """The distinct replies that reach an end, one at most for each row of `noise`, likeliest first."""
        vocabulary, knowledge = self._vocabulary, prompt.knowledge()
        memory = turn_memory(prompt.utterances, knowledge)
        rows = encode_rows(memory.rows, vocabulary).astype(np.int64)
        notes = np.array(vocabulary.encode(knowledge.notes), np.int64)
        initial, brief, states, tables, relevance = self._encoder.run(
            {"words": rows[: memory.history_length, 0], "rows": rows, "notes": notes}
        )
        bias = noise.copy()
        bias[:, [i for i in NEVER_WRITTEN + vocabulary.encode(prompt.banned) if i < bias.shape[1]]] = -np.inf
        tokens, features, surprisals = self._decoder.run(
            {"initial": initial, "brief": brief, "states": states, "bias": bias}
        )

        sketches = {tuple(ids[: ids.index(END)]): n for n, ids in enumerate(tokens.T.tolist()) if END in ids}
        drafts = []
        for sketch, n in sorted(
            sketches.items(), key=lambda item: surprisals[: len(item[0]) + 1, item[1]].mean()
        ):
            (steps,) = self._is_tag[list(sketch)].nonzero()
            copied = []
            if len(steps) and knowledge.facts:
                (pointers,) = self._pointer.run(
                    {
                        "features": features[steps, n],
                        "tags": tokens[steps, n],
                        "tables": tables,
                        "relevance": relevance,
                    }
                )
                # The history holds placeholders and the user's own spelling, so only facts are copied.
                chosen = pointers[:, memory.history_length :][:, : len(knowledge.facts)].argmax(1)
                copied = [knowledge.facts[index] for index in chosen]
            drafts.append(Draft(vocabulary.decode(sketch), copied=copied))
        return drafts
