"""Holds the conversations in the files beside this one, with the shipped models."""

from pathlib import Path

import pytest

from service.cli.conversations.run import run_script
from service.cli.conversations.script import Script, read_script

SCRIPTS = {path.stem: read_script(path) for path in sorted(Path(__file__).parent.glob("*.yaml"))}
CONVERSATIONS = [
    pytest.param(Script({title: steps}, script.now), id=f"{name}: {title}")
    for name, script in SCRIPTS.items()
    for title, steps in script.conversations.items()
]


def assert_passes(script, agent, model):
    assert not (failures := list(run_script(script, agent, model))), "\n".join(map(str, failures))


@pytest.mark.parametrize("model", ["hred", "mdn"])
@pytest.mark.parametrize("script", CONVERSATIONS)
def test_conversation(agent, script, model):
    assert_passes(script, agent, model)


def test_the_papers_model_keeps_to_the_rule_of_consent_too(agent):
    assert_passes(SCRIPTS["consent"], agent, "hred-paper")
