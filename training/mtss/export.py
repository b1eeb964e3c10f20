"""A student's bundle, and the check that it writes what the student writes."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from service.errors import ConciergeError
from service.inference import hred
from service.inference.bundle import Bundle
from service.inference.hred import HredGenerator
from service.inference.hred_encoder import Prompt
from training.batching import chunks
from training.export import record_scores, write_bundle
from training.loop import LoopConfig
from training.mtss.distillation import Example, StudentTask, StudentTurn
from training.mtss.graphs import student_graphs
from training.mtss.student import Student

PARITY_TURNS = 500
PARITY_BATCH_SIZES = (1, 7, 32)
TIE_ALLOWANCE = 0.005  # the share of replies that may differ, for two tokens can tie to within rounding


def export_student(
    student: Student,
    task: StudentTask,
    loop: LoopConfig,
    folder: Path,
    *,
    data_fingerprint: str,
) -> Bundle:
    """Write the bundle, check it on dev, and record the share of replies that equal PyTorch's as `parity`."""
    bundle = write_bundle(
        folder,
        architecture=hred.ARCHITECTURE,
        graphs=student_graphs(student),
        vocabularies={"input": task.input_vocabulary, "output": task.output_vocabulary},
        config={"student": task.config, "loop": loop},
        seed=loop.seed,
        data_fingerprint=data_fingerprint,
        scores={"dev_loss": round(task.evaluate(student.eval())["loss"], 4)},
    )
    share = parity(student, task, HredGenerator(bundle, "cpu"))
    if share < 1 - TIE_ALLOWANCE:
        raise ConciergeError(f"Do not serve {folder}: only {share:.1%} of its replies equal PyTorch's.")
    return record_scores(bundle, {"parity": round(100 * share, 2)})


def parity(student: Student, task: StudentTask, generator: HredGenerator) -> float:
    """The share of dev replies on which the generator agrees with PyTorch, at its worst batch size."""
    turns = itertools.accumulate(sum(e.target is not None for e in example) for example in task.dev)
    examples = task.dev[: 1 + sum(total < PARITY_TURNS for total in turns)]
    expected = task.replies(student.eval(), examples)
    return min(
        sum(map(list.__eq__, served_replies(generator, examples, size), expected)) / len(expected)
        for size in PARITY_BATCH_SIZES
    )


def served_replies(generator: HredGenerator, examples: Sequence[Example], batch_size: int) -> list[list[str]]:
    """What `StudentTask.replies` gives, but as the service computes it: from the last turn's state."""
    return [reply for batch in chunks(examples, batch_size) for reply in _replay(generator, batch)]


def _replay(generator: HredGenerator, examples: Sequence[Example]) -> Iterator[list[str]]:
    replies: list[list[list[str]]] = [[] for _ in examples]
    unread: list[list[Sequence[str]]] = [[] for _ in examples]
    recurrent = [b""] * len(examples)
    for turns in itertools.zip_longest(*examples):
        present: dict[int, StudentTurn] = {row: e for row, e in enumerate(turns) if e is not None}
        rows = [row for row, turn in present.items() if turn.target is not None]
        for row, turn in present.items():
            unread[row].append(turn.message)
        prompts = [Prompt(unread[row], recurrent[row]) for row in rows]
        for row, hypothesis in zip(rows, generator.greedy(prompts), strict=True):
            replies[row].append(hypothesis.tokens)
            unread[row], recurrent[row] = [], hypothesis.recurrent
        for row, turn in present.items():
            unread[row].append(turn.reply)
    return itertools.chain.from_iterable(replies)
