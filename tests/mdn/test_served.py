from dataclasses import replace

import msgspec
import pytest
import torch
from service.dialogue.agent import Agent
from service.dialogue.conversation import Conversation
from service.dialogue.knowledge import knowledge
from service.dialogue.plan import NAME_SLOTS, REPLY_SLOTS, Plan
from service.dialogue.verify import copy_fault, is_acceptable
from tests.dialogue.town import Talk, build_town
from typer.testing import CliRunner

from service.dialogue.turn import Message
from service.errors import ConciergeError
from service.inference.bundle import SHIPPED_BUNDLES, load_bundle
from service.inference.generator import Draft
from service.inference.loading import load_generator
from service.inference.mdn_rows import Fact, Knowledge, turn_memory
from service.inference.runtime import Graph
from service.inference.vocabulary import END
from service.text import placeholder
from tests.tiny_corpus import write_tiny_corpus
from training.cli import app
from training.data.corpus import load_corpus
from training.data.tables import open_database
from training.export import write_bundle
from training.loop import load_best
from training.mdn.graphs import mdn_graphs
from training.mdn.served import SERVED, ServedTask, parity
from training.mdn.served_turns import prepare_turns

TRACKER = load_bundle(SHIPPED_BUNDLES / "tracker")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The folder of a short run of the command, with two hops."""
    folder = tmp_path_factory.mktemp("mdn")
    corpus = write_tiny_corpus(folder / "corpus")
    places = ["--data", str(corpus), "--runs", str(folder), "--bundle", str(folder / "bundles" / "mdn")]
    CliRunner().invoke(app, ["mdn", "--epochs", "6", "--hops", "2", *places], catch_exceptions=False)
    return folder


@pytest.fixture(scope="module")
def turns(run):
    return prepare_turns(load_corpus(run / "corpus"), TRACKER, 1, run)


@pytest.fixture(scope="module")
def task(turns):
    return ServedTask(turns)


@pytest.fixture
def model(run, task):
    return load_best(task.build_model(replace(SERVED, hops=2)), run)


@pytest.fixture(scope="module")
def generator(run):
    return load_generator(load_bundle(run / "bundles" / "mdn"), "cpu")


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return build_town(tmp_path_factory.mktemp("town"))


@pytest.fixture(scope="module")
def agent(town):
    return Agent.load(town, device="cpu")


def converse(agent, *messages):
    conversation, replies = Conversation(), []
    for model, text in messages:
        (outcome,) = agent.respond([Message(conversation, text, model)])
        conversation = outcome.conversation
        replies.append(outcome.reply)
    return replies


def test_the_graphs_write_and_copy_what_pytorch_does_at_every_memory_size(task, model, generator, turns):
    empty = msgspec.structs.replace(turns.dev[0], utterances=[[]], facts=[], notes=[], target=[], sources=[])
    dev = [msgspec.structs.replace(empty, banned=frozenset(map(placeholder, REPLY_SLOTS))), *turns.dev]
    assert len({len(turn.facts) for turn in dev}) > 5
    assert any(draft.copied for draft in task.drafts(model, dev))
    assert parity(task, model, generator, dev) == 1


def test_parity_notices_other_weights(task, model, generator, turns):
    with torch.no_grad():
        model.pointer.weight.neg_()
    assert parity(task, model, generator, turns.dev) < 1


def test_io_binding_gives_the_same_replies(task, model, generator, turns, monkeypatch):
    monkeypatch.setattr(Graph, "run", Graph.run_bound)
    assert parity(task, model, generator, turns.dev) == 1


def test_a_reply_that_never_ends_is_empty(task, model, turns, tmp_path):
    with torch.no_grad():
        model.output_bias[END] = -100
    contents = {"graphs": mdn_graphs(model), "vocabularies": {"vocabulary": task.vocabulary}}
    bundle = write_bundle(
        tmp_path, architecture="mdn", **contents, config={}, seed=1, data_fingerprint="", scores={}
    )
    generator, prompt = load_generator(bundle, "cpu"), turns.dev[0].prompt
    assert generator.draft([prompt])[0].tokens == []
    assert generator.alternatives(prompt) == []


def test_alternatives_are_distinct_repeatable_and_free_of_banned_tokens(generator, turns):
    prompt = replace(turns.dev[0].prompt, banned=frozenset({"[name]", "."}))
    alternatives = generator.alternatives(prompt)
    assert len({tuple(draft.tokens) for draft in alternatives}) == len(alternatives) > 1
    assert all(prompt.banned.isdisjoint(draft.tokens) for draft in alternatives)
    assert generator.alternatives(prompt) == alternatives


def test_every_placeholder_of_a_target_has_a_fact_to_copy(turns):
    sources = [facts for turn in turns.train for facts in turn.sources]
    assert len(sources) > 100
    assert all(sources)


def test_a_run_does_not_go_on_with_other_data(run, tmp_path):
    with pytest.raises(ConciergeError, match="other data"):
        prepare_turns(load_corpus(write_tiny_corpus(tmp_path, train=7)), TRACKER, 1, run)


def test_memory_is_bounded_whatever_the_history_and_the_database():
    trains = open_database("sample").find("train", {})
    known = knowledge(Plan("train", matches=trains, rows=(trains[0],)))
    assert len(trains) > 100
    assert sum(fact.slot == "trainid" for fact in known.facts) == len(NAME_SLOTS)
    short, long = (turn_memory([["word"] * size] * count, known) for size, count in ((40, 3), (2000, 501)))
    assert short == long


def test_an_empty_memory_still_has_a_word_and_the_null_row():
    assert [row[0] for row in turn_memory([[]], Knowledge()).rows] == ["$user", "$null"]


def test_the_verifier_rejects_a_pointer_at_the_wrong_type_or_at_another_entity(town):
    talk = Talk(town)
    talk.say("restaurant", area="south", ask=["phone"])
    plan, tokens = talk.plan, ["the", "phone", "number", "for", "[name]", "is", "[phone]", "."]
    facts = {(fact.owner, fact.slot): fact for fact in knowledge(plan).facts}
    name = facts["first", "name"]
    assert is_acceptable(tokens, plan, [name, facts["first", "phone"]])
    assert not is_acceptable(tokens, plan, [name, facts["first", "postcode"]])
    assert not is_acceptable(tokens, plan, [name, facts["unlisted", "phone"]])
    assert not is_acceptable(tokens, plan, [facts["unlisted", "name"], facts["first", "phone"]])
    assert copy_fault("[phone]", Fact("postcode", plan.values["phone"], "first"), plan)


def test_a_stray_pointer_chooses_the_value_unless_the_verifier_stops_it(agent):
    class Stray:
        fingerprint = "stray"

        def draft(self, prompts):
            facts = prompts[0].knowledge().facts
            copied = [next(f for f in facts if f.slot == "name"), [f for f in facts if f.slot == "phone"][-1]]
            self.phone = copied[1].value
            return [Draft(["the", "phone", "number", "for", "[name]", "is", "[phone]", "."], copied=copied)]

        def alternatives(self, prompt):
            return []

    stray, message = Stray(), ("stray", "I want a restaurant in the south. What is the phone number?")
    (unchecked,) = converse(replace(agent, generators={"stray": stray}, verified=False), message)
    (checked,) = converse(replace(agent, generators={"stray": stray}), message)
    assert stray.phone in unchecked.text
    assert stray.phone not in checked.text
    assert checked.source == "fallback"


def test_the_shipped_model_copies_unseen_values_and_takes_turns_with_another(agent):
    offer, _, answer = converse(
        agent,
        ("mdn", "I want a Turkish restaurant in the south."),
        (agent.default_model, "What is the postcode?"),
        ("mdn", "And the phone number?"),
    )
    assert (offer.source, answer.source) == ("model", "model")
    assert "Dune Grill" in offer.text
    assert offer.entities[0]["phone"] in answer.text
    assert "dune grill" not in load_bundle(SHIPPED_BUNDLES / "mdn").vocabulary("vocabulary")
