"""The exporter of every model: PyTorch weights to ONNX graphs, and graphs to a bundle."""

import io
import shutil
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
import onnx
import torch
from torch import Tensor, nn

from service.errors import ConciergeError
from service.inference.bundle import FORMAT_VERSION, MANIFEST, Bundle, Manifest, digest, load_bundle
from service.inference.vocabulary import Vocabulary

OPSET = 20
IR_VERSION = 9


def trace(
    module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], axes: Mapping[str, Sequence[str]]
) -> onnx.ModelProto:
    """The graph of `module(*inputs.values())`. `axes` names the leading, free axes of inputs and outputs."""
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The dynamo exporter freezes the example's length into recurrent layers.
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: dict(enumerate(names)) for name, names in axes.items()},
            opset_version=OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())


def assemble(source: str, weights: Mapping[str, Tensor]) -> onnx.ModelProto:
    """A graph written in ONNX's text syntax, with the weights that it names."""
    graph = onnx.parser.parse_graph(source)
    graph.initializer.extend(
        onnx.numpy_helper.from_array(weight.numpy(force=True), name) for name, weight in weights.items()
    )
    opsets = [onnx.helper.make_opsetid("", OPSET)]
    return onnx.helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)


def write_bundle(
    folder: Path,
    *,
    architecture: str,
    graphs: Mapping[str, onnx.ModelProto],
    vocabularies: Mapping[str, Vocabulary],
    config: object,
    seed: int,
    data_fingerprint: str,
    scores: Mapping[str, float],
    layout: str = "",
    files: Mapping[str, bytes] | None = None,
) -> Bundle:
    """Write a bundle in place of any that is in `folder`. `config` is a dataclass, or a dict of them."""
    if folder.exists() and not (folder / MANIFEST).is_file() and (folder.is_file() or any(folder.iterdir())):
        raise ConciergeError(f"{folder} is not a bundle, so it will not be replaced.")
    for graph in graphs.values():
        onnx.checker.check_model(graph)
    files = dict(files or {}) | {f"{name}.onnx": graph.SerializeToString() for name, graph in graphs.items()}
    files |= {f"{name}.json": msgspec.json.encode(words.tokens) for name, words in vocabularies.items()}
    hashes = {name: digest(content) for name, content in files.items()}
    manifest = Manifest(
        FORMAT_VERSION,
        architecture,
        hashes,
        msgspec.to_builtins(config),
        seed,
        data_fingerprint,
        dict(scores),
        layout,
    )
    # Staged under a hidden name, so that a kill leaves no half-written bundle for a server to find.
    staging = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    for name, content in files.items():
        (staging / name).write_bytes(content)
    _write_manifest(staging, manifest)
    shutil.rmtree(folder, ignore_errors=True)
    return load_bundle(staging.rename(folder))


def record_scores(bundle: Bundle, scores: Mapping[str, float]) -> Bundle:
    """Add scores that were measured on the exported graphs to their manifest."""
    merged = {**bundle.manifest.scores, **scores}
    _write_manifest(bundle.folder, msgspec.structs.replace(bundle.manifest, scores=merged))
    return load_bundle(bundle.folder)


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
