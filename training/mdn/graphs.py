"""MDN as three ONNX graphs: the encoder and one step of the decoder, for a batch, and the local pointer."""

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from service.inference.vocabulary import PAD
from training.export import trace
from training.mdn.model import BRIEF_SCALE, Mdn
from training.mdn.recurrence import GruStack
from training.wording.graphs import step_axes

_SEQUENCE_LENGTHS = 4  # among the inputs of ONNX's GRU


@torch.no_grad()
def mdn_graphs(model: Mdn, decoded: int) -> dict[str, onnx.ModelProto]:
    """The decoder reads only the first `decoded` tokens of the vocabulary: those that it writes, and cues."""
    model = model.cpu().eval()
    size, hops = model.config.size, model.config.hops
    ids, states = torch.ones(2, 7, 3, dtype=torch.long), torch.zeros(2, 5, size)
    encoder = trace(
        _Encoder(model),
        {"words": ids[:, :5, 0], "rows": ids, "lengths": torch.tensor([4, 5], dtype=torch.int32)},
        ["hidden", "keys", "values", "padding", "tables", "relevance"],
        {
            **{name: axes for name, axes in step_axes("lengths").items() if name != "ids"},
            **{"words": ["plans", "length"], "rows": ["plans", "rows", "width"]},
            **{"tables": ["plans", "tables", "rows"], "relevance": ["plans", "rows"]},
        },
    )
    for node in encoder.graph.node:
        if node.op_type == "GRU":
            node.input[_SEQUENCE_LENGTHS] = "lengths"  # so that reading backwards starts at the last word
    inputs = {"ids": ids[:, :1], "hidden": states[:, :1], "keys": states.mT, "values": states}
    outputs = ["logits", "next_hidden", "features"]
    step = trace(
        _Step(model, decoded), inputs | {"padding": torch.zeros(2, 1, 5)}, outputs, step_axes(*outputs)
    )
    pointer = trace(
        _Pointer(model),
        {
            "features": torch.zeros(1, 2 * size),
            "tags": ids[0, 0, :1],
            "tables": torch.zeros(hops + 1, 5, size),
            "relevance": torch.zeros(5),
        },
        ["pointers"],
        {"tables": ["tables", "rows"], "relevance": ["rows"], "pointers": ["tags", "rows"]},
    )
    return {"encoder": encoder, "step": step, "pointer": pointer}


class _Encoder(nn.Module):
    """`Mdn.read`, on the recurrent layers that ONNX knows."""

    def __init__(self, model: Mdn) -> None:
        super().__init__()
        self.model = model
        grus = model.encoder.grus
        self.bigrus = nn.ModuleList(as_bigru(grus, first) for first in range(0, grus.count, 2))
        tables = torch.stack(list(model.tables), 1)  # (vocabulary, tables, size)
        tables[PAD] = 0
        self.tables = nn.Parameter(tables)

    def forward(self, words: Tensor, rows: Tensor, lengths: Tensor) -> tuple[Tensor, ...]:
        model, (plans, length) = self.model, words.shape
        embedded = model.embed(words.t())
        read = torch.stack([bigru(embedded)[0] for bigru in self.bigrus])  # (encoders, length, plans, width)
        fused, _ = model.encoder.fuse(read.transpose(1, 2).flatten(1, 2))
        is_word = torch.arange(length) < lengths.unsqueeze(1)
        states = fused.view(plans, length, -1) * is_word.unsqueeze(2)
        context = functional.pad(states, (0, 0, 0, rows.size(1) - length))
        summed = self.tables[rows.permute(2, 0, 1)].sum(0) + context.unsqueeze(2)
        tables = summed.transpose(1, 2)
        each = [tables[:, hop] for hop in range(len(model.tables))]
        relevance, initial = model.consult(states, is_word, each, rows[..., 0] != PAD)
        padding = torch.where(is_word, 0.0, -torch.inf).unsqueeze(1)
        keys = (states @ model.attention.weight).transpose(1, 2)
        return initial.unsqueeze(1), keys, states, padding, tables, relevance


class _Step(nn.Module):
    """`Mdn.follow` for one token. Its share of the GRU's gates, and each cue's, is looked up."""

    def __init__(self, model: Mdn, decoded: int) -> None:
        super().__init__()
        self.model, gru = model, model.decoder
        gates = model.embedding[:decoded] @ gru.input_weight[0]
        gates[: model.writable] += gru.input_bias[0]
        gates[model.writable :] *= BRIEF_SCALE
        gates[PAD] = 0
        self.gates, self.output = nn.Parameter(gates), nn.Parameter(model.embedding[: model.writable].t())

    def forward(
        self, ids: Tensor, hidden: Tensor, keys: Tensor, values: Tensor, padding: Tensor
    ) -> tuple[Tensor, ...]:
        model, gru = self.model, self.model.decoder
        heard = torch.split(self.gates[ids].sum(2), gru.size, 2)
        recalled = torch.split(hidden @ gru.hidden_weight[0] + gru.hidden_bias[0, 0], gru.size, 2)
        reset, update = (heard[0] + recalled[0]).sigmoid(), (heard[1] + recalled[1]).sigmoid()
        candidate = (heard[2] + reset * recalled[2]).tanh()
        hidden = candidate + update * (hidden - candidate)
        features = torch.cat([hidden, (hidden @ keys + padding).softmax(2) @ values], 2)
        return model.readout(features).tanh() @ self.output + model.output_bias, hidden, features


class _Pointer(nn.Module):
    def __init__(self, model: Mdn) -> None:
        super().__init__()
        self.model = model

    def forward(self, features: Tensor, tags: Tensor, tables: Tensor, relevance: Tensor) -> Tensor:
        each = [tables[hop : hop + 1] for hop in range(len(self.model.tables))]
        return self.model.point(features[None], tags[None], each, relevance[None], None).squeeze(0)


def as_bigru(grus: GruStack, first: int) -> nn.GRU:
    bigru = nn.GRU(grus.input_weight.size(1), grus.size, bidirectional=True)
    bigru.load_state_dict(
        {
            f"{name}_l0{direction}": weight
            for index, direction in enumerate(("", "_reverse"), first)
            for name, weight in (
                ("weight_ih", grus.input_weight[index].t()),
                ("weight_hh", grus.hidden_weight[index].t()),
                ("bias_ih", grus.input_bias[index, 0]),
                ("bias_hh", grus.hidden_bias[index, 0]),
            )
        }
    )
    return bigru
