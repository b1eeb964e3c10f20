import copy
import random

import numpy as np
import pytest
import torch

from service.errors import ConciergeError
from service.inference.hred import HredGenerator
from service.inference.hred_encoder import MAX_UTTERANCE_TOKENS, Prompt
from service.inference.runtime import Graph, resolve_device
from service.inference.vocabulary import END, SPECIAL_TOKENS, UNKNOWN
from training.loop import LoopConfig
from training.mtss import export
from training.mtss.distillation import StudentTurn
from training.mtss.export import export_student, parity, served_replies


@pytest.fixture(scope="module")
def generator(trained):
    return HredGenerator(trained[2], "cpu")


@pytest.fixture(scope="module")
def prompts(trained):
    return [Prompt([e.message]) for example in trained[1].dev for e in example]


def with_output_bias(trained, token, bias, folder):
    student, task = copy.deepcopy(trained[0]), trained[1]
    with torch.no_grad():
        student.decoder.output.bias[token] = bias
    return HredGenerator(export_student(student, task, LoopConfig(), folder, data_fingerprint=""), "cpu")


def test_the_exported_student_has_learnt_the_corpus(trained, generator):
    targets = [turn.target for example in trained[1].dev for turn in example]
    replies = served_replies(generator, trained[1].dev, 4)
    assert sum(map(list.__eq__, replies, targets)) > 0.8 * len(targets)
    assert trained[2].manifest.scores["parity"] == 100


@pytest.mark.parametrize("batch_size", [1, 3, 40])
def test_it_writes_what_pytorch_writes_at_any_length_and_batch_size(trained, generator, batch_size):
    student, task, _ = trained
    rng, words = random.Random(0), [*task.input_vocabulary.tokens[4:], "unheard-of", "17:45"]

    def turn():
        message, reply = (rng.choices(words, k=rng.choice([0, 1, 5, 20, 120])) for _ in range(2))
        return StudentTurn(message, reply, rng.choice([[], None]))

    examples = [[turn() for _ in range(rng.randint(1, 5))] for _ in range(40)]
    expected = task.replies(student, examples)
    assert len(set(map(tuple, expected))) > 5
    assert served_replies(generator, examples, batch_size) == expected


def test_an_export_that_differs_from_pytorch_is_refused(trained, tmp_path, monkeypatch):
    student, task, _ = trained
    wrong = export.student_graphs(task.new_student())
    monkeypatch.setattr(export, "student_graphs", lambda _: wrong)
    with pytest.raises(ConciergeError, match="of its replies equal PyTorch's"):
        export_student(student, task, LoopConfig(), tmp_path, data_fingerprint="")


def test_a_long_history_read_at_once_gives_the_state_built_turn_by_turn(generator, prompts):
    history, recurrent = [], b""
    for prompt in prompts:
        history += prompt.utterances
        [stepwise] = generator.greedy([prompt._replace(recurrent=recurrent)])
        recurrent = stepwise.recurrent
    rebuilt, _ = generator.greedy([prompts[-1]._replace(utterances=history), prompts[0]])
    assert len(history) > 32
    assert rebuilt.tokens == stepwise.tokens
    np.testing.assert_allclose(
        *(np.frombuffer(d.recurrent, np.float32) for d in (rebuilt, stepwise)), atol=1e-4
    )


def test_special_tokens_are_never_written(trained, prompts, tmp_path):
    generator = with_output_bias(trained, UNKNOWN, 100, tmp_path)
    replies = [
        hypothesis.tokens
        for hypothesis in (*generator.greedy(prompts[:1]), *generator.alternatives(prompts[0]))
    ]
    assert all(reply and not set(reply) & set(SPECIAL_TOKENS) for reply in replies)


def test_a_reply_that_never_ends_is_empty(trained, prompts, tmp_path):
    generator = with_output_bias(trained, END, -100, tmp_path)
    assert [hypothesis.tokens for hypothesis in generator.greedy(prompts[:2])] == [[], []]
    assert generator.alternatives(prompts[0]) == []


def test_only_the_end_of_a_very_long_message_is_read(generator, prompts):
    end = (prompts[0].utterances[0] * 20)[-MAX_UTTERANCE_TOKENS:]
    long, capped = (
        generator.greedy([prompts[0]._replace(utterances=[m])]) for m in (["!"] * 2000 + end, end)
    )
    assert long == capped


def test_io_binding_gives_the_same_replies(trained, generator, monkeypatch):
    monkeypatch.setattr(Graph, "run", Graph.run_bound)
    assert parity(*trained[:2], generator) == 1


@pytest.mark.skipif(resolve_device("auto") != "cuda", reason="needs a GPU")
def test_cuda_writes_what_pytorch_and_the_cpu_write(trained, generator, prompts):
    on_gpu = HredGenerator(trained[2], "cuda")
    assert parity(*trained[:2], on_gpu) == 1
    assert on_gpu.alternatives(prompts[0]) == generator.alternatives(prompts[0])
