"""The check that a served bundle's graphs choose what its PyTorch network chooses."""

from collections.abc import Sequence

from service.errors import ConciergeError
from service.inference.bundle import Bundle
from service.inference.decoder import Query, ReplyNetwork
from service.inference.hred import HredGenerator
from service.inference.hred_encoder import Prompt
from service.inference.vocabulary import START
from service.wording.writer import load_model
from training.batching import chunks
from training.export import record_scores
from training.mtss.export import PARITY_BATCH_SIZES, TIE_ALLOWANCE
from training.wording.examples import Dialogue, Target

PARITY_DIALOGUES = 30


def sample_of(dialogues: Sequence[Dialogue]) -> Sequence[Dialogue]:
    return dialogues[:: max(1, len(dialogues) // PARITY_DIALOGUES)]


def certified(bundle: Bundle, dialogues: Sequence[Dialogue], expected: Sequence[list[int]]) -> Bundle:
    """`expected` has, for each target, PyTorch's choice at each of its steps. Records `parity`."""
    network = load_model(bundle, "cpu")
    assert not isinstance(network, HredGenerator)
    share = parity(network, dialogues, expected)
    if share < 1 - TIE_ALLOWANCE:
        raise ConciergeError(
            f"Do not serve {bundle.folder}: only {share:.1%} of its replies equal PyTorch's."
        )
    return record_scores(bundle, {"parity": round(100 * share, 2)})


def parity(network: ReplyNetwork, dialogues: Sequence[Dialogue], expected: Sequence[list[int]]) -> float:
    """The share of targets along which the graphs choose as PyTorch does, at the worst batch size."""
    cases = [
        (Prompt(utterances), target)
        for dialogue in dialogues
        for utterances, turn in dialogue.histories()
        for target in turn.targets
    ]
    served = (
        [ids for batch in chunks(cases, size) for ids in _choices(network, batch)]
        for size in PARITY_BATCH_SIZES
    )
    return min(sum(map(list.__eq__, choices, expected)) / len(expected) for choices in served)


def _choices(network: ReplyNetwork, cases: Sequence[tuple[Prompt, Target]]) -> list[list[int]]:
    vocabulary = network.vocabulary
    queries = [
        Query(row, vocabulary.encode(target.plan_cues.split()), target.memory)
        for row, (_, target) in enumerate(cases)
    ]
    decoder, _ = network.begin([prompt for prompt, _ in cases], queries)
    inputs = []
    for _, target in cases:
        cues = [vocabulary.encode(cues) for steps, cues in target.cues() for _ in range(steps)]
        inputs.append(
            [
                [token, *ids]
                for token, ids in zip((START, *vocabulary.encode(target.tokens)), cues, strict=True)
            ]
        )
    chosen = [
        decoder.step([row[min(step, len(row) - 1)] for row in inputs]).argmax(1).tolist()
        for step in range(max(map(len, inputs)))
    ]
    return [[step[row] for step in chosen[: len(steps)]] for row, steps in enumerate(inputs)]
