import random

from training.batching import bucket


def test_buckets_hold_each_item_once_beside_items_of_like_length():
    batches = bucket(range(103), 10, lambda length: length, random.Random(0))
    assert sorted(item for batch in batches for item in batch) == list(range(103))
    assert all(max(batch) - min(batch) < 10 for batch in batches)
    assert batches != sorted(batches)
