"""A few model-written lines in the layout of each public corpus."""

import json

import pytest

from tests.tiny_corpus import write_tiny_corpus
from training.data.corpus import load_corpus
from training.data.outside import Outside


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return load_corpus(write_tiny_corpus(tmp_path_factory.mktemp("corpus"), train=7, dev=2, test=1))


@pytest.fixture
def outside_of(tmp_path):
    """`outside_of({name: content})` gives corpora of those files."""

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(json.dumps(content), "utf-8")
        return Outside(tmp_path)

    return write


@pytest.fixture
def sgd_of(outside_of):
    """`sgd_of(split, names, turns)`: one dialogue with the first service. A turn is its text and its acts."""

    def write(split, names, turns):
        slots = {"restaurant_name": [], "city": [], "cuisine": [], "date": [], "party_size": ["1", "2"]}
        slots["has_live_music"] = ["True", "False"]
        schemas = [
            {
                "service_name": name,
                "slots": [{"name": key, "description": key, "possible_values": slots[key]} for key in slots],
                "intents": [
                    {"name": "Find", "is_transactional": False},
                    {"name": "Reserve", "is_transactional": True},
                ],
            }
            for name in names
        ]
        row = {
            "restaurant_name": "Lotus",
            "city": "San Francisco",
            "cuisine": "Thai",
            "has_live_music": "True",
        }
        dialogue = {"services": names[:1], "turns": [_turn(names[0], row, *turn) for turn in turns]}
        folders = ["sgd", *(f"sgd/sgd_x/data/v{number}" for number in range(1, 6))]
        files = {f"{folder}/{split}/schema.json": schemas for folder in folders}
        return outside_of(files | {f"sgd/{split}/dialogues_001.json": [dialogue]})

    return write


def _turn(service, row, text, *acts):
    """An act is its name, then perhaps its slot, the words, and the canonical value if that differs."""
    actions, spans = [], []
    for act, *rest in (each.split("|") for each in acts):
        slot, values = rest[0] if rest else "", rest[1:]
        actions.append({"act": act, "slot": slot, "values": values[:1], "canonical_values": values[-1:]})
        if values and values[0] in text:
            start = text.index(values[0])
            spans.append({"slot": slot, "start": start, "exclusive_end": start + len(values[0])})
    frame = {"service": service, "actions": actions, "slots": spans, "service_results": [row]}
    return {"utterance": text, "frames": [frame]}
