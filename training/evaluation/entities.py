"""Turn-level entity recall, by which the MTSS paper chooses its teachers."""

from collections.abc import Sequence

from service.text import is_placeholder


def entity_recall(replies: Sequence[Sequence[str]], references: Sequence[Sequence[str]]) -> float:
    """The percentage of the references' placeholders, each counted once a turn, that the replies hold too."""
    found = wanted = 0
    for reply, reference in zip(replies, references, strict=True):
        placeholders = set(filter(is_placeholder, reference))
        found += len(placeholders.intersection(reply))
        wanted += len(placeholders)
    return 100 * found / wanted if wanted else 0.0
