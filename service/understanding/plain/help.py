"""Calls for help in a message that was otherwise not understood."""

import re
from collections.abc import Sequence

from service.dialogue.commands import Command, Signal
from service.understanding.scene import Scene

_CALLS = {
    Signal.EMERGENCY: re.compile(
        r"^\W*fire\W*$|\bambulance\b|\b(?:call|ring|dial|phone) (?:999|911|112|000)\b|\bnot brea?thing\b",
        re.IGNORECASE,
    ),
    Signal.PERSON: re.compile(
        r"\b(?:operator|supervisor|duty manager|help ?desk|(?:reach|fetch) (?:a person|a human|someone))\b"
        r"|\b(?:someone|somebody)\b.{0,40}\b(?:call|ring|phone) me\b",
        re.IGNORECASE,
    ),
}


def call_for_help(scene: Scene, commands: Sequence[Command]) -> Signal | None:
    if Signal.EMERGENCY in commands or not all(isinstance(each, Signal) for each in commands):
        return None
    calls = ((signal, words.search(scene.text)) for signal, words in _CALLS.items())
    return next((signal for signal, call in calls if call and not scene.is_negated(call.start())), None)
