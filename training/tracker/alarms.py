"""The words that suggest an emergency. They only choose which part of a very long message is read."""

from collections import Counter
from collections.abc import Iterable

from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from service.dialogue.commands import Signal
from training.tracker.example import Example

_LEAST_COUNT = 3
_LEAST_SHARE = 0.5  # of a word's messages that are emergencies
_LEAST_LIKENESS = 0.55


def alarms(examples: Iterable[Example], tokenizer: Tokenizer, embeddings: Tensor) -> dict[str, float]:
    """Words that are mostly said in an emergency, and words like those, each weighed by how like."""
    urgent, anywhere = Counter[int](), Counter[int]()
    for example in examples:
        ids = set(tokenizer.encode(example.text).ids)
        anywhere.update(ids)
        urgent.update(ids if Signal.EMERGENCY in example.commands else ())
    telling = [
        each
        for each, count in urgent.items()
        if count >= max(_LEAST_COUNT, anywhere[each] * _LEAST_SHARE)
        and (tokenizer.id_to_token(each) or "").isalpha()
    ]
    units = functional.normalize(embeddings - embeddings.mean(0), dim=1)
    likeness = (units @ units[telling].T).amax(1).tolist()
    weights = {tokenizer.id_to_token(each) or "": value for each, value in enumerate(likeness)}
    return {
        word: round(value, 2) for word, value in weights.items() if value > _LEAST_LIKENESS and word.isalpha()
    }
