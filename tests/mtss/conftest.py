from dataclasses import replace

import pytest

from tests.tiny_corpus import write_tiny_corpus
from training.data.corpus import load_corpus
from training.loop import LoopConfig
from training.mtss.dataset import prepare_dataset
from training.mtss.distillation import StudentTask, StudentTurn, train_student
from training.mtss.domain_teachers import TeacherConfig, train_teachers
from training.mtss.export import export_student
from training.mtss.layers import Sizes
from training.mtss.student import StudentConfig

SIZES = Sizes(embedding=16, hidden=32, dropout=0)
LOOP = LoopConfig(learning_rate=0.02, max_epochs=10, patience=10)


@pytest.fixture(scope="package")
def corpus_folder(tmp_path_factory):
    return write_tiny_corpus(tmp_path_factory.mktemp("corpus"), train=70)


@pytest.fixture(scope="package")
def runs(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@pytest.fixture(scope="package")
def dataset(corpus_folder, runs):
    return prepare_dataset(load_corpus(corpus_folder), runs)


@pytest.fixture(scope="package")
def teachers(dataset, runs):
    return train_teachers(dataset, TeacherConfig(SIZES, LOOP, replace(LOOP, max_epochs=2)), runs, "cpu")


@pytest.fixture(scope="package")
def trained(dataset, tmp_path_factory):
    """A student, its task and its bundle."""

    def examples(split):
        return [
            [StudentTurn(t.message, t.reply, t.reply) for t in turns]
            for turns in dataset.splits[split].values()
        ]

    config = StudentConfig(SIZES, batch_dialogues=7)
    vocabularies = dataset.input_vocabulary, dataset.output_vocabulary
    task = StudentTask(config, *vocabularies, examples("train"), examples("dev"))
    folder = tmp_path_factory.mktemp("student")
    student = train_student(task, LOOP, folder, "cpu")
    return student, task, export_student(student, task, LOOP, folder / "bundle", data_fingerprint="tiny")
