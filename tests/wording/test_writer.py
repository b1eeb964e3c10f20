"""The shipped reply models."""

import shutil
from itertools import compress

import msgspec
import pytest

from service.dialogue.acts import Act, Move, Plan
from service.dialogue.state import History
from service.errors import ConciergeError
from service.inference.bundle import MANIFEST, SHIPPED_BUNDLES, load_bundle
from service.inference.runtime import Graph
from service.wording import TEMPLATES, Writer, decoding, script
from service.wording.cues import is_trained_on
from service.wording.usages import USAGES, Usage
from service.wording.writer import RECENT_UTTERANCES
from tests.dialogue.talk import sample_town
from tests.wording.town import ETERRE, REQUEST, brief, town_in

NETWORKS = ("hred", "mdn")
PHONE = Plan((Act(Move.INFORM, "studio", (ETERRE,), ("tel",)),), ((Act(Move.ASK_MORE),), ()))


@pytest.fixture(scope="module")
def writer():
    return Writer({name: load_bundle(SHIPPED_BUNDLES / name) for name in (*NETWORKS, "hred-paper")}, "cpu")


def word(writer, *plans, **options):
    return writer.word(town_in(), [brief(*plans, **options)])[0]


@pytest.mark.parametrize("model", NETWORKS)
def test_a_network_words_random_plans_itself_whatever_the_batch(writer, planned, model):
    briefs = [brief(*plans, model=model, text="yes " * (n % 5)) for n, plans in enumerate(planned)]
    together = writer.word(sample_town(), briefs)
    vocabulary = writer._models[model].vocabulary
    known = [all(is_trained_on(vocabulary, e) for e in script.scripts_of(sample_town(), p)) for p in planned]
    assert sum(wording.is_fallback for wording in compress(together, known)) <= sum(known) / 100
    alone = [writer.word(sample_town(), [each])[0] for each in briefs[:60]]
    assert [wording.text for wording in alone] == [wording.text for wording in together[:60]]
    by_template = writer.word(sample_town(), [brief(*plans) for plans in planned])
    assert sum(a.text != b.text for a, b in zip(together, by_template, strict=True)) > len(briefs) / 2


@pytest.mark.parametrize("model", NETWORKS)
def test_a_network_words_fields_that_it_has_never_seen(writer, model):
    offer = Act(Move.OFFER, "studio", (ETERRE,), ("ward", "kilns", "ramp", "clay"))
    wording = word(
        writer, Plan((offer,)), Plan((Act(Move.READ_BACK, "studio", request=REQUEST),)), model=model
    )
    assert not wording.is_fallback
    for phrase in (
        "in Vieux-Québec",
        "3 kilns",
        "no wheelchair access",
        "stoneware",
        "Friday 8 January 2027",
    ):
        assert phrase in wording.text


@pytest.mark.parametrize("model", NETWORKS)
def test_a_network_does_not_repeat_its_last_reply(writer, model):
    history, texts = History(), []
    for _ in range(4):
        wording = word(writer, PHONE, model=model, text="what is the phone number?", history=history)
        history = wording.history
        assert not wording.is_fallback
        assert wording.text not in texts[-1:]
        texts.append(wording.text)


def test_models_take_turns_and_the_history_stays_bounded(writer):
    history = History()
    for model in (*NETWORKS, "hred-paper", TEMPLATES, "hred", "hred") * 2:
        wording = word(writer, PHONE, model=model, text="number " * 500, history=history)
        history = wording.history
        assert "555 0100" in wording.text
        assert bool(history.recurrent) == model.startswith("hred")
    assert len(history.recent) == RECENT_UTTERANCES
    assert len(msgspec.msgpack.encode(history)) < 5000


def test_the_stored_state_stands_for_the_utterances_before_it(writer):
    first = word(writer, PHONE, model="hred", text="i need a cheap hotel")
    resumed, afresh = (
        word(writer, PHONE, model="hred", history=history).history.recurrent
        for history in (first.history, History(first.history.recent))
    )
    assert memoryview(resumed).cast("f").tolist() == pytest.approx(
        memoryview(afresh).cast("f").tolist(), abs=1e-4
    )


def test_the_papers_student_is_served_only_where_it_is_true_to_the_plan(writer):
    history = writer.adopt(History(), "I want Thai food in the centre.", "how about [name] ?")
    answer = word(writer, PHONE, model="hred-paper", text="What is its phone number?", history=history)
    assert not answer.is_fallback
    read_back = Plan((Act(Move.READ_BACK, "studio", request=REQUEST),))
    assert word(writer, read_back, model="hred-paper", text="Book it.", history=history).is_fallback


@pytest.mark.parametrize("model", NETWORKS)
def test_a_network_that_loses_its_way_gives_way_to_the_template(writer, model, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_SENTENCE_TOKENS", 1)
    wording = word(writer, PHONE, model=model)
    assert (wording.is_fallback, wording.text) == (True, word(writer, PHONE).text)


@pytest.mark.parametrize("model", NETWORKS)
def test_io_binding_gives_the_same_replies(writer, model, monkeypatch):
    expected = word(writer, PHONE, model=model)
    monkeypatch.setattr(Graph, "run", Graph.run_bound)
    assert word(writer, PHONE, model=model) == expected


@pytest.mark.parametrize("model", NETWORKS)
def test_a_bundle_of_the_first_release_is_refused_with_the_command_that_rebuilds_it(model, tmp_path):
    folder = shutil.copytree(SHIPPED_BUNDLES / model, tmp_path / model)
    manifest = msgspec.json.decode((folder / MANIFEST).read_bytes())
    del manifest["layout"]
    manifest["config"] = {"student": {"grounding_size": 251}} if model == "hred" else {}
    (folder / MANIFEST).write_bytes(msgspec.json.encode(manifest))
    with pytest.raises(ConciergeError, match=f"`concierge-train {model} --bundle "):
        Writer({model: load_bundle(folder)}, "cpu")


@pytest.mark.parametrize("model", NETWORKS)
def test_an_act_that_a_network_never_learnt_is_left_to_the_template(writer, model, monkeypatch):
    monkeypatch.setitem(USAGES, "newer", Usage(sentences=("howdy !",)))
    monkeypatch.setattr(script, "usage_of", lambda town, act: "newer" if act.move is Move.GREET else act.move)
    greeting = Plan((Act(Move.GREET),))
    assert word(writer, greeting, model=model).text == "Howdy!"
    both = word(writer, greeting, PHONE, model=model)
    assert both.is_fallback
    assert both.text.startswith("Howdy! ")
    assert "555 0100" in both.text


@pytest.mark.parametrize("model", NETWORKS)
def test_a_network_does_not_leave_a_question_without_its_for(writer, model):
    asking = Plan.asking(Act(Move.ASK_DETAIL, "restaurant", details=("time",)))
    (wording,) = writer.word(sample_town(), [brief(asking, model=model, text="yes please book it")])
    assert not wording.is_fallback
    assert not wording.text.endswith("the reservation?")
