"""Undoes `quantize_dynamic`, for a GPU.

CUDA has no kernel for `DynamicQuantizeLinear`, so each eight-bit layer would go back to the CPU.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

_FLOAT_OPERATORS = {"MatMulInteger": "MatMul", "ConvInteger": "Conv"}


def dequantize(serialized: bytes) -> bytes:
    """The same graph, with float weights and no rounding of its activations."""
    model = onnx.load_from_string(serialized)
    graph = model.graph
    makers = {output: node for node in graph.node for output in node.output}
    stored = {each.name: each for each in graph.initializer}

    def made_by(value: str, *operators: str) -> onnx.NodeProto | None:
        return makers[value] if value in makers and makers[value].op_type in operators else None

    # Each layer ends in Mul(Cast(product of integers), Mul(scale of the activations, scale of the weights)).
    for node in graph.node:
        cast = made_by(node.input[0], "Cast") if node.op_type == "Mul" else None
        if not (product := cast and made_by(cast.input[0], *_FLOAT_OPERATORS)):
            continue
        activations, weights, _, zero = product.input
        if weights not in stored:
            continue
        if (name := f"{weights}_dequantized") not in stored:
            scale = makers[node.input[1]].input[1]
            integers, offset, factor = (
                numpy_helper.to_array(stored[each]) for each in (weights, zero, scale)
            )
            stored[name] = numpy_helper.from_array((integers.astype(np.float32) - offset) * factor, name)
        inputs = [makers[activations].input[0], name]
        layer = helper.make_node(_FLOAT_OPERATORS[product.op_type], inputs, list(node.output), node.name)
        layer.attribute.extend(product.attribute)
        node.CopyFrom(layer)

    needed, nodes = {each.name for each in graph.output}, []
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            nodes.append(node)
            needed |= _names_read(node)
    initializers = [each for name, each in stored.items() if name in needed]
    graph.CopyFrom(helper.make_graph(nodes[::-1], graph.name, graph.input, graph.output, initializers))
    return bytes(model.SerializeToString())


def _names_read(node: onnx.NodeProto) -> set[str]:
    """The body of a loop or a branch may read any value around it."""
    inner = (each for attribute in node.attribute for each in attribute.g.node)
    return set(node.input).union(*map(_names_read, inner))
