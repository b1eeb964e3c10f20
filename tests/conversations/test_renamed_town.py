"""Only the schema knows a domain or a field, so under other keys every conversation goes the same way."""

from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

from service.agent.session import Session
from service.cli.conversations.script import read_script
from service.database import Town
from service.schema.calendar import DATE_KEY

SCRIPTS = [read_script(path) for path in sorted(Path(__file__).parent.glob("*.yaml"))]


def renamed(town):
    """A booking's date keeps its key, which the API fixes."""
    keys = {}

    def opaque(key):
        return key if key == DATE_KEY else keys.setdefault(key, f"x{len(keys)}")

    def slots(fields):
        return {opaque(key): replace(field, key=opaque(key)) for key, field in fields.items()}

    domains = [
        replace(domain, key=opaque(domain.key), fields=slots(domain.fields), details=slots(domain.details))
        for domain in town.schema.values()
    ]
    rows = [
        msgspec.structs.replace(row, domain=opaque(key), facts={opaque(k): v for k, v in row.facts.items()})
        for key in town.schema
        for row in town.rows(key)
    ]
    return replace(Town.of(domains, rows, contact=town.contact, faq=town.faq), station=town.station)


def play(agent, steps, model):
    session = Session(agent, model)
    for step in steps:
        yield session.send(step.say.replace("{reference}", next(reversed(session.bookings), ""))).reply


def gist(reply):
    read_back = reply.pending and (reply.pending.name, list(reply.pending.details.values()))
    return [act.move for act in reply.acts], reply.source, reply.entities, reply.matches, read_back


@pytest.mark.parametrize("model", ["hred", "mdn"])
def test_every_conversation_goes_the_same_way(agent, model):
    usual = replace(agent, fixed_now=SCRIPTS[0].now)
    usual = usual.in_town(replace(usual.town, fleets={}))  # a made-up car differs from run to run
    other = usual.in_town(renamed(usual.town))
    assert other.town.schema.keys().isdisjoint(usual.town.schema)
    for script in SCRIPTS:
        for title, steps in script.conversations.items():
            assert list(map(gist, play(other, steps, model))) == list(map(gist, play(usual, steps, model))), (
                title
            )
