"""A student as two ONNX graphs, which are spelt out in the folder `onnx`.

Tracing cannot express the decoder's loops. The graphs hold the student's weights unchanged, under PyTorch's
names.
"""

import re
from collections.abc import Sequence
from importlib import resources
from string import Template

import onnx
import torch

from service.inference.hred import MAX_REPLY_TOKENS
from service.inference.vocabulary import END, START
from training.export import assemble
from training.mtss.student import Student

_GRAPHS = ("encoder", "decoder")


def student_graphs(student: Student, names: Sequence[str] = _GRAPHS) -> dict[str, onnx.ModelProto]:
    hidden = student.context.hidden_size
    weights = {name.replace(".", "_"): weight for name, weight in student.state_dict().items()}
    # PyTorch stacks an LSTM's gates as input, forget, cell, output, and ONNX as input, output, forget, cell.
    weights["gate_order"] = torch.arange(4 * hidden).view(4, hidden)[[0, 3, 1, 2]].view(1, -1)
    blanks = {
        "embedding": student.decoder.embedding.embedding_dim,
        "hidden": hidden,
        "vocabulary": student.decoder.output.out_features,
        "start": START,
        "end": END,
        "max_steps": MAX_REPLY_TOKENS + 1,
    }
    graphs = {}
    for name in names:
        source = Template(_source(name)).substitute(blanks)
        used = set(re.findall(r"\w+", source))
        graphs[name] = assemble(source, {key: weight for key, weight in weights.items() if key in used})
    return graphs


def _source(name: str) -> str:
    return (resources.files(__package__) / "onnx" / f"{name}.onnxtxt").read_text("utf-8")
