"""Conversations that the shipped tracker gets wrong. One that comes right fails until it is taken off."""

import pytest

from service.cli.conversations.script import ConversationFile

MISREAD = {
    "Far from is not near",
    "A cuisine that it has never met is not passed over",
    "A place that the town does not know is admitted",
    "A price in another currency keeps its domain",
    "A time in four digits, in an order",
    "By its food, after talk of something else",
    "To move the return is no third ticket",
    "Alternatives are of one field",
    "To have no type in mind takes nothing back",
    "One that has what this one lacks",
    "Options ask less than a whole menu",
    "Which ones are listed, and the others are new",
    "A domain's own noun is no cuisine, and a landmark goes by its sort",
    "A meal is a time to be open",
    "Never to shut is to be open in the dead of night",
    "What about another venue asks the same",
}
MISREAD_AFTER_MDN = {"To take it is to accept it", "Nor does an apology"}  # it ends a reply otherwise


def one_by_one(script, prefix="", models=("hred", "mdn")):
    expected = pytest.mark.xfail(reason="the tracker misreads it", raises=AssertionError, strict=True)
    return [
        pytest.param(
            ConversationFile({title: steps}, script.now),
            model,
            id=f"{prefix}{title}-{model}",
            marks=[expected] * (title in MISREAD or (model == "mdn" and title in MISREAD_AFTER_MDN)),
        )
        for title, steps in script.conversations.items()
        for model in models
    ]
