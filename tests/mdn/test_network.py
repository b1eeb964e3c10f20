from itertools import combinations

import numpy as np
import pytest
import torch
from torch import nn

from service.inference.vocabulary import END
from training.mdn.config import Fusion, MdnConfig
from training.mdn.fusion import GroupedGate, UngroupedGate
from training.mdn.graphs import as_bigru
from training.mdn.learning import NO_DOMAIN, Example, as_turns, losses, total_loss
from training.mdn.model import Encoder, Mdn
from training.mdn.recurrence import GruStack

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def example(history, knowledge, width, domain=0):
    rows = np.random.default_rng(history).integers(4, 30, (history + knowledge + 1, width), np.int32)
    first = np.arange(len(rows)) == 0
    return Example(
        rows, history, np.full(knowledge, 7, np.int32), domain, [5, 6, END], [1], first[None], first
    )


def network(**settings):
    return Mdn(
        MdnConfig(size=8, encoder_size=6, **settings), vocabulary_size=30, writable=12, domains=3
    ).eval()


def test_a_stack_computes_what_pytorchs_gru_does():
    stack, inputs, initial = GruStack(2, 5, 4), torch.randn(6, 5), torch.randn(2, 3, 4)
    words = torch.randint(6, (7, 3))
    states = stack(inputs, torch.stack([words, words.flip(0)], 1), initial)
    expected, _ = as_bigru(stack, 0)(inputs[words], initial)
    torch.testing.assert_close(torch.cat([states[:, 0], states[:, 1].flip(0)], -1), expected)


def test_a_stacks_gradients_equal_finite_differences():
    stack, reads = GruStack(2, 3, 2).double(), torch.randint(3, (4, 2, 2))
    inputs, initial = (torch.randn(shape).double().requires_grad_() for shape in ((3, 3), (2, 2, 2)))
    names = [name for name, _ in stack.named_parameters()]

    def run(inputs, initial, *weights):
        return torch.func.functional_call(
            stack, dict(zip(names, weights, strict=True)), (inputs, reads, initial)
        )

    assert torch.autograd.gradcheck(run, (inputs, initial, *stack.parameters()))


@pytest.mark.parametrize("domains", [2, 3, 7])
def test_grouped_fusion_is_attention_inside_each_pair_and_then_across_the_pairs(domains):
    gate, states = GroupedGate(domains, 4), torch.randn(domains, 5, 4)
    for weight in gate.parameters():
        nn.init.normal_(weight)
    features, scores = [], []
    for a, b in combinations(range(domains), 2):
        inside = torch.stack(
            [states[d] @ gate.member_weight[d, e] + gate.member_bias[d, e] for d, e in ((a, b), (b, a))]
        )
        features.append((inside.softmax(0)[..., None] * states[[a, b]]).sum(0))
        scorer, bias = (part[a, b] + part[b, a] for part in (gate.pair_weight, gate.pair_bias))
        scores.append(features[-1] @ scorer + bias)
    expected = (torch.stack(scores).softmax(0)[..., None] * torch.stack(features)).sum(0)
    torch.testing.assert_close(torch.einsum("td,dtw->tw", gate(states), states), expected)


@pytest.mark.parametrize("gate", [GroupedGate, UngroupedGate])
@pytest.mark.parametrize("domains", [1, 4])
def test_a_gates_weights_sum_to_one(gate, domains):
    torch.testing.assert_close(gate(domains, 4)(torch.randn(domains, 5, 4)).sum(1), torch.ones(5))


def test_both_directions_of_every_encoder_line_up_with_the_words_of_a_padded_history():
    encoder = Encoder(MdnConfig(size=8, encoder_size=6), domains=2).eval()
    embedded, words = torch.randn(9, 8), torch.randint(9, (2, 5))
    states, _ = encoder(embedded, words, torch.tensor([5, 3]))
    alone = torch.stack([as_bigru(encoder.grus, first)(embedded[words[1, :3]])[0] for first in (0, 2, 4)])
    torch.testing.assert_close(states[1, :3], encoder.fuse(alone)[0])


@pytest.mark.parametrize("fusion", Fusion)
@pytest.mark.parametrize("hops", [1, 3])
def test_a_reply_does_not_depend_on_its_batch(fusion, hops):
    model, examples = (
        network(fusion=fusion, hops=hops),
        [example(2, 9, 3), example(8, 0, 5), example(1, 2, 2)],
    )
    sketches, pointers = model.write(as_turns(examples, CPU), torch.zeros(12), 6)
    for own, sketch, pointer in zip(examples, sketches, pointers, strict=True):
        (alone,), (alone_pointer,) = model.write(as_turns([own], CPU), torch.zeros(12), 6)
        assert sketch[: len(alone)].tolist() == alone.tolist()
        torch.testing.assert_close(pointer[: len(alone), : len(own.rows)], alone_pointer)


@pytest.mark.parametrize("fusion", Fusion)
def test_the_loss_reaches_every_weight(fusion):
    model = network(fusion=fusion)
    total_loss(model, [example(3, 4, 3), example(5, 2, 2, domain=2)]).backward()
    assert [name for name, weight in model.named_parameters() if not weight.grad.any()] == []


def test_the_domain_supervises_the_gate_and_nothing_else():
    model = network()
    first, other, unlabelled = (losses(model, [example(3, 4, 3, domain)]) for domain in (0, 1, NO_DOMAIN))
    assert first.pop("gate") != other.pop("gate")
    assert first == other == unlabelled
    assert first.keys() == {"sketch", "global", "local"}
