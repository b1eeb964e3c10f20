"""BLEU and micro entity F1, as the work that the paper compares itself with computes them."""

from collections.abc import Collection, Sequence

from sacrebleu.metrics.bleu import BLEU

from training.mdn.benchmarks import BenchmarkTurn

Reply = Sequence[str]


def bleu(replies: Sequence[Reply], turns: Sequence[BenchmarkTurn]) -> float:
    """Moses' multi-bleu: corpus BLEU-4 on lowercased, whitespace-separated tokens, unsmoothed."""
    scorer = BLEU(lowercase=True, force=True, tokenize="none", smooth_method="none")
    references = [" ".join(turn.response) for turn in turns]
    return float(scorer.corpus_score([" ".join(reply) for reply in replies], [references]).score)


def entity_f1(replies: Sequence[Reply], turns: Sequence[BenchmarkTurn], listed: Collection[str]) -> float:
    """Pooled over the turns that have a gold entity. A wrong word counts if it is listed or heads a row."""
    right = wrong = 0
    for reply, turn in zip(replies, turns, strict=True):
        if gold := turn.entities:
            heads = {row[0] for row in turn.knowledge}
            said = {word for word in reply if word in gold or word in listed or word in heads}
            right += len(said & gold)
            wrong += len(said ^ gold)
    return 200 * right / (2 * right + wrong) if right else 0.0


def score(
    replies: Sequence[Reply], turns: Sequence[BenchmarkTurn], listed: Collection[str]
) -> dict[str, float]:
    """Both metrics, overall and as `<domain>_bleu` and `<domain>_f1`."""
    scores = {"bleu": bleu(replies, turns), "f1": entity_f1(replies, turns, listed)}
    for domain in sorted({turn.domain for turn in turns}):
        own = [(reply, e) for reply, e in zip(replies, turns, strict=True) if e.domain == domain]
        own_replies, own_turns = zip(*own, strict=True)
        scores[f"{domain}_bleu"] = bleu(own_replies, own_turns)
        scores[f"{domain}_f1"] = entity_f1(own_replies, own_turns, listed)
    return scores
