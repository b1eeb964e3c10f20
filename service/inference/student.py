"""The served HRED student. The dialogue and the plan give its action, which is the decoder's first state."""

from collections.abc import Sequence

import numpy as np

from service.inference.bundle import Bundle
from service.inference.decoder import Decoder, Query
from service.inference.hred_encoder import HredEncoder, Prompt
from service.inference.runtime import Graph
from service.inference.trigrams import load_trigrams
from service.inference.vocabulary import padded


class StudentNetwork:
    has_pointers = False

    def __init__(self, bundle: Bundle, device: str) -> None:
        self.fingerprint, self.vocabulary = bundle.fingerprint, bundle.vocabulary("output")
        self.trigrams = load_trigrams(bundle)
        self._encoder = HredEncoder(bundle, device)
        self._policy, self._step = Graph(bundle, "policy", device), Graph(bundle, "step", device)

    def begin(self, prompts: Sequence[Prompt], queries: Sequence[Query]) -> tuple[Decoder, list[bytes]]:
        encoded = self._encoder.read(prompts)
        sources = np.array([query.prompt for query in queries], np.int64)
        action, keys, values = self._policy.run(
            {
                "summaries": encoded.context[0],
                "message": encoded.message,
                "sources": sources,
                "cues": padded([query.cues for query in queries]),
            }
        )
        decoder = Decoder(
            self._step,
            carried={"hidden": action, "cell": np.zeros_like(action)},
            fixed={"keys": keys, "values": values, "padding": encoded.padding[sources]},
        )
        return decoder, [encoded.recurrent(row) for row in range(len(prompts))]
