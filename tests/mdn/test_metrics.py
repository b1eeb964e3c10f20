from math import exp

import pytest

from training.mdn.benchmarks import BenchmarkTurn
from training.mdn.metrics import bleu, entity_f1, score


def exchange(response="", entities="", domain="navigate"):
    knowledge = (("2_miles", "distance", "mill_cafe"), ("mill_cafe", "poi"))
    return BenchmarkTurn(1, domain, knowledge, (), tuple(response.split()), frozenset(entities.split()))


def test_bleu_pools_ngrams_over_the_corpus_and_penalises_brevity():
    replies = [["A", "b", "c", "d", "x"], ["p", "q"]]
    references = [exchange("a b c d e f"), exchange("p q r")]
    precisions = 6 / 7 * 4 / 5 * 2 / 3 * 1 / 2
    assert bleu(replies, references) == pytest.approx(100 * exp(1 - 9 / 7) * precisions**0.25)


def test_bleu_is_not_smoothed():
    assert bleu([["a", "b", "c", "x"]], [exchange("a b c d")]) == 0


def test_bleu_splits_on_spaces_only():
    assert bleu([["a", "b", "c", "d_e"]], [exchange("a b c d _ e")]) == 0


def test_entity_f1_pools_its_counts():
    # Right: mill_cafe (once) and monday. Missed: 5pm. Wrong: 2_miles heads a row, and friday is listed.
    replies = [["mill_cafe", "mill_cafe", "is", "2_miles", "away"], ["monday", "or", "friday"]]
    gold = [exchange(entities="mill_cafe"), exchange(entities="monday 5pm")]
    precision, recall = 2 / 4, 2 / 3
    assert entity_f1(replies, gold, {"friday"}) == pytest.approx(
        200 * precision * recall / (precision + recall)
    )


def test_entity_f1_skips_turns_without_gold_entities():
    gold = [exchange(entities="mill_cafe"), exchange()]
    assert entity_f1([["mill_cafe"], ["2_miles"]], gold, ()) == 100
    assert entity_f1([["2_miles"]], gold[1:], ()) == 0


def test_each_domain_is_scored_on_its_own_turns():
    gold = [exchange("it is at mill_cafe", "mill_cafe"), exchange("it will be dry", "dry", "weather")]
    scores = score([gold[0].response, ["no"]], gold, ())
    assert scores["f1"] == pytest.approx(200 / 3)
    assert [scores[f"{d}_{m}"] for d in ("navigate", "weather") for m in ("bleu", "f1")] == pytest.approx(
        [100, 100, 0, 0]
    )
