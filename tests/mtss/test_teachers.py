import msgspec
import pytest
import torch

from service.errors import ConciergeError
from service.inference.vocabulary import Vocabulary
from tests.tiny_corpus import write_tiny_corpus
from training.curves import read_curves
from training.data.corpus import load_corpus
from training.data.domains import TURN_DOMAINS
from training.mtss.dataset import belief_vector, database_pointer, prepare_dataset
from training.mtss.teacher import force


@pytest.fixture(scope="module")
def corpus(corpus_folder):
    return load_corpus(corpus_folder)


def test_the_belief_vector_tells_filled_from_indifferent_and_unmentioned(corpus):
    state = {"restaurant": {"food": "thai", "area": "dontcare", "day": "monday"}}
    turn = msgspec.structs.replace(corpus.dev[0].turns[0], state=state, booked={})
    bits = "".join(str(int(bit)) for bit in belief_vector(turn))
    active, booked, details, food, price, area, name = "1", "0", "010", "001", "100", "010", "100"
    assert bits == (active + booked + details + food + price + area + name).ljust(len(bits), "0")


def test_the_pointer_bins_each_tables_matches(corpus):
    hotel = corpus.database.values("hotel", "name")[0]
    state = {"restaurant": {"food": "martian"}, "hotel": {"name": hotel}}
    turn = msgspec.structs.replace(corpus.dev[0].turns[0], state=state)
    bits = "".join(str(int(bit)) for bit in database_pointer(turn, corpus.database))
    assert bits == "1000" + "0100" + "0001" + "0001"


def test_runs_on_one_corpus_are_not_resumed_on_another(dataset, corpus, runs, tmp_path):
    assert prepare_dataset(corpus, runs) == dataset
    with pytest.raises(ConciergeError, match="other data"):
        prepare_dataset(load_corpus(write_tiny_corpus(tmp_path, train=7)), runs)


@pytest.mark.parametrize("domain", TURN_DOMAINS)
def test_each_domain_has_a_teacher_chosen_by_its_own_score(teachers, runs, domain):
    epochs = read_curves(runs / f"teacher-{domain}")
    assert len(epochs) == 3
    assert ("entity_recall" in epochs[0].dev) == (domain != "general")


def test_a_teacher_reads_the_labels(teachers, dataset):
    turn = dataset.turns("dev")[0]
    blank = msgspec.structs.replace(turn, labels=bytes(len(turn.labels)))
    labelled, unlabelled = force(teachers.universal, dataset, [turn, blank]).actions
    assert not torch.allclose(labelled, unlabelled, atol=0.01)


def test_guidance_comes_from_the_teacher_of_each_turns_domain(teachers, dataset):
    turns = dataset.turns("dev")
    for turn, guidance in zip(turns, teachers.guide(turns, dataset.output_vocabulary), strict=True):
        forced = force(teachers.by_domain[turn.domain], dataset, [turn])
        assert torch.allclose(guidance.action, forced.actions[0], atol=1e-5)
        assert guidance.tokens[:, 0].tolist() == forced.logits.argmax(1).tolist()
        assert torch.allclose(guidance.probabilities.sum(1), torch.ones(len(turn.reply) + 1))


def test_guidance_is_put_in_the_students_vocabulary(teachers, dataset):
    turn = next(turn for turn in dataset.turns("dev") if turn.domain == "general")
    vocabulary = Vocabulary(["unheard-of", *reversed(turn.reply)])
    [guidance] = teachers.guide([turn], vocabulary)
    assert vocabulary.decode(guidance.tokens[:, 0].tolist()) == [*turn.reply, "</s>"]
    assert vocabulary.encode(["unheard-of"])[0] not in guidance.tokens
