"""Trains the tracker and writes its bundle."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from tokenizers import Tokenizer
from tqdm import tqdm

from service.errors import ConciergeError
from service.inference.bundle import Bundle
from service.understanding.network import ALARMS, LAYOUT, TOKENIZER
from training.data.corpus import Corpus
from training.data.outside import Outside
from training.export import write_bundle
from training.tracker.alarms import alarms
from training.tracker.encoder import REPOSITORY, REVISION, pretrained_tokenizer
from training.tracker.export import graphs
from training.tracker.grammar import generate
from training.tracker.learning import Learner, LearningConfig
from training.tracker.mixture import SHARES, Source, all_sources, draw, labelled, written
from training.tracker.model import TrackerModel
from training.tracker.restoring import restored
from training.tracker.subjects import learn_subjects
from training.tracker.written.corpus import LINES, read_lines
from training.tracker.written.notation import Line

CREDITS = {
    f"{REPOSITORY} at {REVISION[:7]} (Reimers et al.; Wang et al. 2020)": "Apache-2.0",
    "MultiWOZ 2.1 (Budzianowski et al. 2018; Eric et al. 2020)": "MIT",
    "Schema-Guided Dialogue (Rastogi et al. 2020)": "CC BY-SA 4.0",
    "Restaurants-8k (Coope et al. 2020)": "CC BY 4.0",
    "CLINC150 (Larson et al. 2019)": "CC BY 3.0",
    "Snips (Coucke et al. 2018)": "CC0 1.0",
    "WOZ 2.0 (Mrkšić et al. 2017)": "Apache-2.0",
    "STAR (Mosig et al. 2020)": "MIT",
    "MultiDoGO (Peskov et al. 2019)": "CDLA-Permissive-1.0",
    "SLURP (Bastianelli et al. 2020)": "CC BY 4.0",
    "DSTC9 track 1 (Kim et al. 2020)": "Apache-2.0",
}
TEACHING = LearningConfig(
    rounds=4, round_size=4000, encoder_rate=3e-5, head_rate=4e-4, cool_down=0.8, averaging=0.5
)
_MOST_TAUGHT = 0.4  # of a round
_PASSES_PER_ROUND = 8
_ALARM_EXAMPLES = 30_000


def train_tracker(
    corpus: Corpus, outside: Outside, config: LearningConfig, run: Path, bundle: Path, device: str
) -> Bundle:
    tokenizer = pretrained_tokenizer()
    learner = Learner(TrackerModel.pretrained(config.seed), config, tokenizer, run, device)
    sources = all_sources(corpus, outside, tokenizer, config.seed * 1000 + learner.round, config.part)
    tqdm.write(f"Checkpoints are in {run}.")
    return export_tracker(_learnt(learner, sources, config), corpus, outside, config, bundle)


def teach_tracker(start: Bundle, lines: Path, config: LearningConfig, bundle: Path, device: str) -> Bundle:
    """The project's lines and grammar are mixed in, so that little is forgotten. Nothing is downloaded."""
    tokenizer = Tokenizer.from_buffer(start.read(TOKENIZER))
    count = sum(isinstance(each, Line) for each in read_lines(sorted(lines.glob("*.txt"))))
    if not count:
        raise ConciergeError(f"no .txt file in {lines} has a line to learn")
    share = min(_MOST_TAUGHT, count * _PASSES_PER_ROUND / config.round_size)
    sources = [
        written(share, lines, None, tokenizer, config.seed),
        written((1 - share) * 0.7, LINES, None, tokenizer, config.seed),
        labelled((1 - share) * 0.3, generate(sys.maxsize, config.seed), 1, tokenizer),
    ]
    with TemporaryDirectory() as run:
        model = _learnt(Learner(restored(start), config, tokenizer, Path(run), device), sources, config)
    return write_bundle(
        bundle,
        architecture="tracker",
        graphs=graphs(model, None),
        vocabularies={},
        files={name: start.read(name) for name in (TOKENIZER, ALARMS, "subject.onnx")},
        config={"started_from": start.manifest.config, "learning": config, "lines": count},
        seed=config.seed,
        data_fingerprint=start.manifest.data_fingerprint,
        scores={},
        layout=LAYOUT,
    )


def _learnt(learner: Learner, sources: Sequence[Source], config: LearningConfig) -> TrackerModel:
    for loss in learner.learn(partial(draw, sources, config.round_size)):
        tqdm.write(f"round {learner.round} of {config.rounds}: loss {loss:.3f}, {learner.cpu_seconds:.0f} s")
    return learner.average.cpu()


def export_tracker(
    model: TrackerModel, corpus: Corpus, outside: Outside, config: LearningConfig, folder: Path
) -> Bundle:
    tokenizer = pretrained_tokenizer()
    subject = learn_subjects(model, tokenizer, outside, corpus.town, config.seed)
    words = alarms(
        generate(_ALARM_EXAMPLES, config.seed), tokenizer, model.frozen.words.get_parameter("weight")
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
