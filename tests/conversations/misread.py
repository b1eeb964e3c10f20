"""Conversations that the shipped tracker gets wrong. One that comes right fails until it is taken off."""

import pytest

from service.cli.conversations.script import ConversationFile

MISREAD = {
    "A wish that a description fits is quoted",
    "Far from is not near",
    "A price in another currency keeps its domain",
    "A time in four digits, in an order",
    "A second booking beside a yes is only read back",
    "A ride at an hour that comes twice is read back, and can be turned round",
    "By its food, after talk of something else",
    "To move the return is no third ticket",
    "Alternatives are of one field",
    "To have no type in mind takes nothing back",
    "One that has what this one lacks",
    "Nearby is near what was just spoken of",
    "Options ask less than a whole menu",
    "Which ones are listed, and the others are new",
    "A meal is a time to be open",
    "Never to shut is to be open in the dead of night",
    "A question about a day on which the venue is closed",
    "What about another venue asks the same",
}


def one_by_one(script, prefix=""):
    expected = pytest.mark.xfail(reason="the tracker misreads it", raises=AssertionError, strict=True)
    return [
        pytest.param(
            ConversationFile({title: steps}, script.now),
            id=prefix + title,
            marks=[expected] * (title in MISREAD),
        )
        for title, steps in script.conversations.items()
    ]
