"""What a network that made no mistake would read: the limit that the marks and the decoding set."""

import numpy as np

from service.dialogue import commands as c
from service.understanding.clauses import TAGS, Clauses, Tag
from service.understanding.decisions import DECISIONS
from service.understanding.decoding import CommandDecoder
from service.understanding.features import unpack
from service.understanding.findings import Scores, findings
from training.tracker.samples import Labelled, sample_of


def perfect_reading(labelled: Labelled) -> list[c.Command]:
    sample = sample_of(labelled)
    rows, length = [*sample.first, *sample.second], len(sample.ids)
    pointers = [1 << max(token, 0) for row in rows for token in row.pointers]
    scores = Scores(
        unpack(labelled.targets.chosen, len(DECISIONS)),
        unpack(pointers, length).reshape(len(rows), 2, length),
        np.transpose(unpack(sample.unheld, length)),
    )
    utterance = labelled.utterance
    found = list(findings(utterance, [*labelled.first, *labelled.second], scores))
    tags = unpack(sample.tags, length).T
    tags[:, TAGS.index(Tag.SKIPPED)] += (
        Tag.SKIPPED not in labelled.targets.tagged
    )  # unlabelled, so not wanted
    return CommandDecoder(utterance, Clauses(utterance, tags), found).commands()
