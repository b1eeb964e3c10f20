import math
import random

import pytest
import torch

from service.inference.vocabulary import Vocabulary
from training.mtss.distillation import StudentTask, StudentTurn
from training.mtss.domain_teachers import Guidance
from training.mtss.layers import Encoder, Sizes
from training.mtss.student import StudentConfig

SIZES = Sizes(embedding=4, hidden=6, dropout=0)
WORDS = Vocabulary("abcd")


def loss(examples, *, zeroed=False, **weights):
    task = StudentTask(StudentConfig(SIZES, **weights), WORDS, WORDS, examples, [])
    torch.manual_seed(0)
    student = task.new_student()
    if zeroed:
        student.load_state_dict({name: 0 * weight for name, weight in student.state_dict().items()})
    [batch] = task.batches(random.Random(0))
    return task.loss(student, batch).item()


def test_the_loss_is_equation_4_with_sums_over_tokens_and_units():
    """A student of zeros has an action of zeros, and gives each of the 8 tokens the same probability."""
    guidance = Guidance(torch.full((5,), 2.0), torch.tensor([[4, 5]] * 3), torch.full((3, 2), 0.5))
    example = [StudentTurn("a", "b", "bc", guidance=guidance), StudentTurn("a", "b", "d")]
    likelihood, text, policy = 5 * math.log(8), 3 * math.log(8), 5 * 2.0**2
    expected = (likelihood + 0.1 * text + 0.01 * policy) / 2
    assert loss([example], zeroed=True, text_weight=0.1, policy_weight=0.01) == pytest.approx(expected)


def test_guidance_meets_the_tokens_of_its_own_turn():
    """A teacher who is sure of the target doubles that turn's loss."""
    guidance = Guidance(torch.zeros(6), torch.tensor([[6], [7], [3]]), torch.ones(3, 1))
    plain = [StudentTurn("ab", "b", "abab"), StudentTurn("c", "d", "cd")]
    second_alone = loss([[StudentTurn("ab", "b", None), plain[1]]])
    guided = loss(
        [[plain[0], StudentTurn("c", "d", "cd", guidance=guidance)]], text_weight=1, policy_weight=0
    )
    assert guided == pytest.approx(loss([plain]) + second_alone / 2)


def test_a_reply_depends_on_its_history_but_not_on_its_own_or_later_turns():
    def second_turn(history, own_reply, later):
        return loss(
            [
                [
                    StudentTurn("a", history, None),
                    StudentTurn("b", own_reply, "cd"),
                    StudentTurn(later, "", None),
                ]
            ]
        )

    assert second_turn("a", "a", "a") == second_turn("a", "d", "d") != second_turn("d", "a", "a")


def test_dialogues_in_a_batch_do_not_affect_each_other():
    short, long = (
        [StudentTurn("a", "b", "c")],
        [StudentTurn("abcdabcd", "dd", None), StudentTurn("", "", "abcda")],
    )
    assert loss([short, long]) == pytest.approx((loss([short]) + loss([long])) / 2)


def test_grouping_by_length_gives_the_states_of_a_plain_lstm():
    torch.manual_seed(0)
    encoder = Encoder(8, SIZES)
    ids = torch.randint(1, 8, (70, 12)) * (torch.arange(12) < torch.randint(1, 13, (70, 1)))
    expected = encoder.lstm(encoder.embedding(ids))[0][ids != 0]
    assert torch.allclose(encoder(ids).states, expected, atol=1e-6)
