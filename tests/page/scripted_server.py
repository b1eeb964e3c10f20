"""`concierge`, with a phrasebook for its tracker, so that a test of the page does not depend on a model."""

from dataclasses import replace
from unittest.mock import patch

from service.agent.agent import Agent
from service.cli.app import main
from service.dialogue.commands import Book, Browse, Browsing, Cancel, Pick, Signal, Which
from tests.api.fakes import PHRASES, Phrasebook, ScriptedAgent
from tests.dialogue.talk import ROUTE, give, table, want

_MORE_PHRASES = {
    "no": [Signal.NO],
    "book later": table("jade lantern", date="2027-05-08", time="20:00"),
    "book elsewhere": table("forno rosso", date="2027-05-14", time="19:00"),
    "cancel everything": [Cancel(Which(is_all=True))],
    "yes please": [Signal.YES],
    "book it": [Book("restaurant")],
    "for two on friday": give("restaurant", people="2", date="2027-05-07", time="19:00"),
    "list": [*want("restaurant", area="centre"), Browse("restaurant", Browsing.LIST)],
    "trains": [*ROUTE, Browse("train", Browsing.LIST)],
    "salons": [Browse("salon", Browsing.LIST)],
}


class _Buttons(Phrasebook):
    def read(self, text, context):
        if text.startswith("Number "):
            row = context.listed[int(text.split()[1]) - 1]
            return [Pick(row.domain, row.key)]
        if text.startswith("<"):
            return [Signal.UNCLEAR]
        return super().read(text[0].lower() + text[1:], context)


def _load(town, *_):
    book = _Buttons(PHRASES | _MORE_PHRASES)
    return replace(ScriptedAgent.of(town), tracker=book, reader=book)


if __name__ == "__main__":
    with patch.object(Agent, "load", _load):
        main()
