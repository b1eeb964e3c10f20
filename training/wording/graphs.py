"""The served student as three ONNX graphs: the paper's encoder, the policy, and one step of the decoder."""

import onnx
import torch
from torch import Tensor, nn

from training.export import trace
from training.mtss.graphs import student_graphs
from training.wording.student import PlanningStudent


@torch.no_grad()
def served_graphs(student: PlanningStudent) -> dict[str, onnx.ModelProto]:
    student = student.cpu().eval()
    size = student.context.hidden_size
    ids, state, message = torch.ones(2, 3, dtype=torch.long), torch.zeros(2, 1, size), torch.zeros(2, 5, size)
    policy = trace(
        _Policy(student),
        {"summaries": state[:, 0], "message": message, "sources": ids[:, 0], "cues": ids},
        ["action", "keys", "values"],
        {
            **{"summaries": ["dialogues"], "message": ["dialogues", "length"], "sources": ["plans"]},
            **{"cues": ["plans", "cues"], "action": ["plans"], "values": ["plans", "length"]},
            "keys": ["plans", "hidden", "length"],
        },
    )
    inputs = {"ids": ids[:, None], "hidden": state, "cell": state, "keys": message.mT, "values": message}
    outputs = ["logits", "next_hidden", "next_cell"]
    step = trace(
        _Step(student), inputs | {"padding": torch.zeros(2, 1, 5)}, outputs, step_axes("cell", *outputs)
    )
    return {**student_graphs(student, ["encoder"]), "policy": policy, "step": step}


def step_axes(*batched: str) -> dict[str, list[str]]:
    """The free axes of a decoder's step. Each tensor is (plans, 1, width) but for the keys and the values."""
    return {
        **{name: ["plans"] for name in ("hidden", *batched)},
        "ids": ["plans", "one", "ids"],
        "keys": ["plans", "size", "length"],
        "values": ["plans", "length"],
        "padding": ["plans", "one", "length"],
    }


class _Policy(nn.Module):
    """Attention is linear on either side of its softmax, so its weights meet the message just once."""

    def __init__(self, student: PlanningStudent) -> None:
        super().__init__()
        self.student = student

    def forward(
        self, summaries: Tensor, message: Tensor, sources: Tensor, cues: Tensor
    ) -> tuple[Tensor, ...]:
        student, decoder = self.student, self.student.decoder
        action = student.act(summaries[sources], student.cues.weight[cues].sum(1))
        message, size = message[sources], decoder.query.in_features
        values = nn.functional.linear(message, decoder.readout.weight[:, size:], decoder.readout.bias)
        return action.unsqueeze(1), (message @ decoder.query.weight).transpose(1, 2), values


class _Step(nn.Module):
    """A token's and a cue's share of the LSTM's gates is looked up, so a step has one product less."""

    def __init__(self, student: PlanningStudent) -> None:
        super().__init__()
        decoder, lstm = student.decoder, student.decoder.lstm
        width, writable = decoder.embedding.embedding_dim, decoder.output.out_features
        weights = lstm.state_dict()
        gates = student.cues.weight @ weights["weight_ih_l0"][:, width:].t()
        bias = weights["bias_ih_l0"] + weights["bias_hh_l0"]
        gates[1:writable] = (decoder.embedding.weight @ weights["weight_ih_l0"][:, :width].t() + bias)[1:]
        self.gates, self.recurrence = nn.Parameter(gates), nn.Parameter(weights["weight_hh_l0"].t())
        self.readout = nn.Parameter(decoder.readout.weight[:, : lstm.hidden_size].t())
        self.output = decoder.output

    def forward(
        self, ids: Tensor, hidden: Tensor, cell: Tensor, keys: Tensor, values: Tensor, padding: Tensor
    ) -> tuple[Tensor, ...]:
        gates = self.gates[ids].sum(2) + hidden @ self.recurrence
        admit, forget, candidate, emit = gates.split(len(self.readout), 2)  # type: ignore[no-untyped-call]
        cell = forget.sigmoid() * cell + admit.sigmoid() * candidate.tanh()
        hidden = emit.sigmoid() * cell.tanh()
        attended = (hidden @ keys + padding).softmax(2) @ values
        return self.output((hidden @ self.readout + attended).tanh()), hidden, cell
