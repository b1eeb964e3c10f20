"""The network's weights, read back from a bundle so that training can go on from it."""

import onnx
import torch
from torch import Tensor

from service.inference.bundle import Bundle
from service.understanding.network import LAYOUT
from training.tracker.export import TRANSPOSED
from training.tracker.model import TrackerModel


def restored(bundle: Bundle) -> TrackerModel:
    bundle.require(LAYOUT, "tracker")
    stored = {
        each.name: torch.from_numpy(onnx.numpy_helper.to_array(each).copy())
        for name in ("encoder", "probes")
        for each in onnx.load_from_string(bundle.read(f"{name}.onnx")).graph.initializer
    }
    stored["frozen.words.weight"] = stored["frozen.words.table"] * stored["frozen.words.scales"]
    model = TrackerModel()
    model.load_state_dict({name: _weight(stored, name) for name in model.state_dict()})
    return model


def _weight(stored: dict[str, Tensor], name: str) -> Tensor:
    if name in stored:
        return stored[name]
    for transposed in (name + TRANSPOSED, f"{name}_Transposed"):  # the second is the quantiser's name
        if transposed in stored:
            return stored[transposed].T
    name += TRANSPOSED
    return (stored[f"{name}_quantized"] * stored[f"{name}_scale"]).T  # the zero points are all zero
