"""Holds the conversations in the files beside this one, with the shipped models."""

from pathlib import Path

import pytest

from service.cli.conversations.run import run_script
from service.cli.conversations.script import read_script
from tests.conversations.misread import one_by_one

SCRIPTS = {path.stem: read_script(path) for path in sorted(Path(__file__).parent.glob("*.yaml"))}
CONVERSATIONS = [each for name, script in SCRIPTS.items() for each in one_by_one(script, f"{name}: ")]


def assert_passes(script, agent, model):
    assert not (failures := list(run_script(script, agent, model))), "\n".join(map(str, failures))


@pytest.mark.parametrize(("script", "model"), CONVERSATIONS)
def test_conversation(agent, script, model):
    assert_passes(script, agent, model)


@pytest.mark.parametrize(("script", "model"), one_by_one(SCRIPTS["consent"], models=["hred-paper"]))
def test_the_papers_model_keeps_to_the_rule_of_consent_too(agent, script, model):
    assert_passes(script, agent, model)
