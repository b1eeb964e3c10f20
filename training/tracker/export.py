"""The trained network as int8 graphs."""

import copy
import logging
import tempfile
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from service.understanding.decisions import DECISIONS
from service.understanding.features import CONTEXT, LINKS, PROBE, TOKEN
from service.understanding.findings import Scores
from service.understanding.network import Encoded
from training.export import trace
from training.tracker.encoder import WIDTH
from training.tracker.model import KEYS, Probes, TrackerModel

TRANSPOSED = ".T"
_SMALLEST_QUANTISED = 128 * 128  # a smaller matrix is quicker as it is


class _CompactEmbedding(nn.Module):
    """Eight bits for each weight, with a scale for each word."""

    table: Tensor
    scales: Tensor

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.register_buffer("scales", weight.abs().amax(1, keepdim=True) / 127)
        self.register_buffer("table", (weight / self.scales).round().to(torch.int8))

    def forward(self, ids: Tensor) -> Tensor:
        return self.table[ids].float() * self.scales[ids]


class _Chances(nn.Module):
    def __init__(self, probes: Probes) -> None:
        super().__init__()
        self.probes = probes

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits, pointers, unheld = self.probes(*inputs[:-1])
        odds, totals = self.probes.odds(logits, inputs[-1])
        return odds / (totals @ self.probes.groups.T), pointers, unheld.sigmoid()


def graphs(model: TrackerModel, subject: nn.Module | None) -> dict[str, onnx.ModelProto]:
    model = copy.deepcopy(model).eval()
    model.frozen.words = _CompactEmbedding(model.frozen.words.get_parameter("weight").detach())
    tokens, probes = 7, 5
    text = {
        "ids": torch.zeros(1, tokens, dtype=torch.int64),
        "marks": torch.zeros(1, tokens, len(TOKEN)),
        "situation": torch.zeros(1, len(CONTEXT)),
    }
    with torch.no_grad():
        meanings, _, states, context, _ = model(*text.values())
    asked = {
        "meanings": meanings,
        "states": states,
        "context": context,
        "request": torch.ones(1, tokens),
        "flags": torch.ones(1, probes, len(PROBE)),
        "keys": torch.zeros(1, probes, KEYS, WIDTH),
        "links": torch.zeros(1, probes, len(LINKS), tokens),
        "open": torch.ones(1, probes, len(DECISIONS)),
    }
    axes: dict[str, tuple[str, ...]] = {}
    axes |= dict.fromkeys(
        ("ids", "marks", "meanings", "states", "tags", "request", "unheld"), ("one", "tokens")
    )
    axes |= dict.fromkeys(("flags", "keys", "open", "chances"), ("one", "probes"))
    axes |= {name: ("one", "probes", name, "tokens") for name in ("links", "pointers")}
    parts = {
        "encoder": (model, text, Encoded._fields),
        "probes": (_Chances(model.probes), asked, Scores._fields),
        "subject": (subject, {"meanings": meanings}, ("subject",)),
    }
    traced = {
        name: trace(module, inputs, outputs, {key: axes[key] for key in (*inputs, *outputs) if key in axes})
        for name, (module, inputs, outputs) in parts.items()
        if module
    }
    return {name: _quantised(_named(graph, model)) for name, graph in traced.items()}


def _named(graph: onnx.ModelProto, model: TrackerModel) -> onnx.ModelProto:
    """Tracing transposes most matrices and forgets their names, by which `restoring` finds them."""
    matrices = {name: each.detach().T for name, each in model.named_parameters() if each.ndim == 2}
    names = {}
    for stored in (each for each in graph.graph.initializer if each.name.startswith("onnx::")):
        weight = torch.from_numpy(onnx.numpy_helper.to_array(stored).copy())
        if name := next((name for name, each in matrices.items() if each.equal(weight)), None):
            names[stored.name] = stored.name = name + TRANSPOSED
    for node in graph.graph.node:
        node.input[:] = [names.get(each, each) for each in node.input]
    return graph


def _quantised(graph: onnx.ModelProto) -> onnx.ModelProto:
    large = {
        each.name for each in graph.graph.initializer if torch.Size(each.dims).numel() >= _SMALLEST_QUANTISED
    }
    nodes = [node.name for node in graph.graph.node if node.op_type == "MatMul" and node.input[1] in large]
    logging.disable(logging.WARNING)  # it advises a step that makes no difference here
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "graph.onnx"
            # Seven bits, because processors without VNNI overflow on eight.
            quantize_dynamic(graph, path, ["MatMul"], True, True, QuantType.QInt8, nodes_to_quantize=nodes)
            return onnx.load(path)
    finally:
        logging.disable(logging.NOTSET)
