"""The examples of both served models, made once for a folder of runs."""

from pathlib import Path
from random import Random

from service.wording.cues import LAYOUT
from training.cache import cache_key, prepare_once
from training.data.corpus import Corpus
from training.wording.examples import Examples
from training.wording.improvised import improvised
from training.wording.phrasebook import Phrasebook
from training.wording.recorded import replayed

_MESSAGES_PER_RECORDED_DIALOGUE = 1
_FEWEST_MESSAGES = 100
_CODE = (
    *("service.booking", "service.database", "service.dialogue", "service.schema", "service.text"),
    *("service.wording", "training.data", "training.tracker.corpora", "training.tracker.grammar"),
    "training.evaluation.consent",
    *(
        f"training.wording.{name}"
        for name in ("examples", "improvised", "phrasebook", "preparation", "recorded")
    ),
)


def prepare_examples(corpus: Corpus, seed: int, runs: Path) -> Examples:
    key = cache_key(corpus.fingerprint, seed, LAYOUT, code=_CODE)

    def prepare() -> Examples:
        rng = Random(seed)
        phrasebook = Phrasebook(rng)
        train, dev = (list(replayed(corpus, split, phrasebook, rng)) for split in ("train", "dev"))
        train += improvised(_messages(len(train)), "train", phrasebook, rng)
        dev += improvised(_messages(len(dev)), "dev", phrasebook, rng)
        return Examples(key, corpus.fingerprint, train, dev)

    return prepare_once(runs / "examples.msgpack", Examples, key, prepare)


def _messages(recorded_dialogues: int) -> int:
    return max(_FEWEST_MESSAGES, _MESSAGES_PER_RECORDED_DIALOGUE * recorded_dialogues)
