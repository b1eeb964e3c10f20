"""Trains the tracker and writes its bundle."""

from pathlib import Path

from tqdm import tqdm

from service.inference.bundle import Bundle
from service.understanding.network import LAYOUT, TOKENIZER
from training.data.corpus import Corpus
from training.data.outside import Outside
from training.export import write_bundle
from training.tracker.encoder import REPOSITORY, REVISION, pretrained_tokenizer
from training.tracker.export import graphs
from training.tracker.learning import Learner, LearningConfig
from training.tracker.mixture import SHARES, Mixture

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


def train_tracker(
    corpus: Corpus, outside: Outside, config: LearningConfig, run: Path, bundle: Path
) -> Bundle:
    tokenizer = pretrained_tokenizer()
    learner = Learner(config, tokenizer, run / LAYOUT)
    mixture = Mixture(corpus, outside, tokenizer, config.seed * 1000 + learner.round)
    for loss in learner.learn(lambda rng: mixture.draw(config.round_size, rng)):
        tqdm.write(f"round {learner.round} of {config.rounds}: loss {loss:.3f}, {learner.cpu_seconds:.0f} s")
    return export_tracker(learner, config, bundle, f"{corpus.fingerprint}+{outside.fingerprint}")


def export_tracker(learner: Learner, config: LearningConfig, folder: Path, data_fingerprint: str) -> Bundle:
    return write_bundle(
        folder,
        architecture="tracker",
        graphs=graphs(learner.average),
        vocabularies={},
        files={TOKENIZER: pretrained_tokenizer().to_str().encode()},
        config={"learning": config, "rounds_done": learner.round, "shares": SHARES, "credits": CREDITS},
        seed=config.seed,
        data_fingerprint=data_fingerprint,
        scores={},
        layout=LAYOUT,
    )
