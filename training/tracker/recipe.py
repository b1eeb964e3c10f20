"""Trains the tracker and writes its bundle."""

from pathlib import Path

import msgspec
from tqdm import tqdm

from service.inference.bundle import Bundle
from service.understanding.network import ALARMS, LAYOUT, TOKENIZER
from training.cache import cache_key
from training.data.corpus import Corpus
from training.data.outside import Outside
from training.export import write_bundle
from training.tracker.alarms import alarms
from training.tracker.encoder import REPOSITORY, REVISION, pretrained_tokenizer
from training.tracker.export import graphs
from training.tracker.grammar import generate
from training.tracker.learning import Learner, LearningConfig
from training.tracker.mixture import SHARES, Mixture
from training.tracker.model import TrackerModel
from training.tracker.subjects import learn_subjects

CREDITS = {
    f"{REPOSITORY} at {REVISION[:7]} (Reimers et al.; Wang et al. 2020)": "Apache-2.0",
    "MultiWOZ 2.1 (Budzianowski et al. 2018; Eric et al. 2020)": "MIT",
    "Schema-Guided Dialogue (Rastogi et al. 2020)": "CC BY-SA 4.0",
    "Restaurants-8k (Coope et al. 2020)": "CC BY 4.0",
    "CLINC150 (Larson et al. 2019)": "CC BY 3.0",
    "Snips (Coucke et al. 2018)": "CC0 1.0",
    "WOZ 2.0 (Mrkšić et al. 2017)": "Apache-2.0",
    "DSTC9 track 1 (Kim et al. 2020)": "Apache-2.0",
}
_CODE = (
    *("service.understanding", "service.schema", "training.tracker.corpora", "training.tracker.grammar"),
    *("training.tracker.mixture", "training.tracker.samples", "training.tracker.targets"),
)
_ALARM_EXAMPLES = 30_000


def train_tracker(
    corpus: Corpus,
    outside: Outside,
    config: LearningConfig,
    run: Path,
    bundle: Path,
    start: Path | None = None,
) -> Bundle:
    """Other data, or other code that makes examples, is another run, which may `start` from a checkpoint."""
    folder = run / cache_key(corpus.fingerprint, outside.fingerprint, config.seed, code=_CODE)
    tokenizer = pretrained_tokenizer()
    learner = Learner(config, tokenizer, folder, start)
    mixture = Mixture(corpus, outside, tokenizer, config.seed * 1000 + learner.round)
    tqdm.write(f"Checkpoints are in {folder}.")
    for loss in learner.learn(lambda rng: mixture.draw(config.round_size, rng)):
        tqdm.write(f"round {learner.round} of {config.rounds}: loss {loss:.3f}, {learner.cpu_seconds:.0f} s")
    return export_tracker(learner.average, corpus, outside, config, bundle)


def export_tracker(
    model: TrackerModel, corpus: Corpus, outside: Outside, config: LearningConfig, folder: Path
) -> Bundle:
    tokenizer = pretrained_tokenizer()
    subject = learn_subjects(model, tokenizer, outside, corpus.town, config.seed)
    words = alarms(
        generate(_ALARM_EXAMPLES, config.seed), tokenizer, model.stem.words.get_parameter("weight")
    )
    return write_bundle(
        folder,
        architecture="tracker",
        graphs=graphs(model, subject),
        vocabularies={},
        files={TOKENIZER: tokenizer.to_str().encode(), ALARMS: msgspec.json.encode(words)},
        config={"learning": config, "shares": SHARES, "credits": CREDITS},
        seed=config.seed,
        data_fingerprint=f"{corpus.fingerprint}+{outside.fingerprint}",
        scores={},
        layout=LAYOUT,
    )
