"""Real people's messages, by id: `star:DIALOGUE:EVENT`, `multidogo:ROW` or `slurp:ROW`."""

from functools import cache

import msgspec

from training.data.outside import Outside

CORPORA = ("star", "multidogo", "slurp")


class _StarEvent(msgspec.Struct, rename="pascal"):
    text: str = ""


class _StarDialogue(msgspec.Struct, rename="pascal"):
    events: list[_StarEvent]


def message(outside: Outside, identifier: str) -> str:
    corpus, *place = identifier.split(":")
    if corpus == "star":
        return outside.read(f"star/{place[0]}.json", _StarDialogue).events[int(place[1])].text
    if corpus == "multidogo":
        return _rows(outside, "multidogo/train.tsv")[int(place[0])].split("\t")[3]
    sentence: str = msgspec.json.decode(_rows(outside, "slurp/devel.jsonl")[int(place[0])])["sentence"]
    return sentence


@cache
def _rows(outside: Outside, name: str) -> list[str]:
    return outside.read_bytes(name).decode().split("\n")
