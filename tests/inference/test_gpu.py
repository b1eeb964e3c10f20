import shutil

import numpy as np
import onnx
import pytest
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from service.inference.bundle import SHIPPED_BUNDLES
from service.inference.dequantize import dequantize
from service.inference.runtime import open_session
from tests.inference.cuda_kernels import PROVIDERS, cuda_kernels
from tests.inference.parity import parity
from training.evaluation.blind.cases import read_set
from training.export import OPSET, assemble

GRAPHS = {f"{path.parent.name}/{path.stem}": path for path in sorted(SHIPPED_BUNDLES.glob("*/*.onnx"))}
# No device has a kernel for these. ONNX Runtime makes the first a weight, and the second into its definition.
REPLACED = {"Constant", "SoftmaxCrossEntropyLoss"}
LAYERS = """
layers (float[1, 2, 5] x) => (float[rows, 3] y, float[rows, 4] z) {
    convolved = Conv <pads = [1, 1]> (x, filter, bias)
    flat = Flatten <axis = 2> (convolved)
    hidden = MatMul (flat, square)
    again = MatMul (hidden, square)
    y = Gemm (again, narrow, bias)
    z = MatMul (hidden, wide)
}
"""


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    if not (PROVIDERS and shutil.which("cc")):
        pytest.skip("needs the GPU wheel for Linux, and a C compiler")
    return cuda_kernels(tmp_path_factory.mktemp("libraries"))


def without_kernel(serialized, kernels):
    """The operators that CUDA lacks in this version, or for these types."""

    def lacking(graph, types):
        values = (*graph.input, *graph.value_info, *graph.output)
        types = types | {each.name: each.type.tensor_type.elem_type for each in values}
        types |= {each.name: each.data_type for each in graph.initializer}
        for node in (each for each in graph.node if each.op_type not in REPLACED):
            schema = onnx.defs.get_schema(node.op_type, OPSET, node.domain)
            pairs = (
                *zip(schema.inputs, node.input, strict=False),
                *zip(schema.outputs, node.output, strict=False),
            )
            used = {
                formal.type_str: f"tensor({onnx.TensorProto.DataType.Name(types[name]).lower()})"
                for formal, name in pairs
                if name
            }
            if not any(
                (domain, operator) == (node.domain, node.op_type)
                and first <= schema.since_version <= last
                and all(used[key] in allowed[key] for key in used.keys() & allowed.keys())
                for domain, operator, first, last, allowed in kernels
            ):
                yield node.op_type
            for attribute in node.attribute:
                yield from lacking(attribute.g, types)

    return set(lacking(onnx.shape_inference.infer_shapes(serialized).graph, {}))


@pytest.mark.parametrize("name", GRAPHS)
def test_cuda_has_a_kernel_for_every_operator_that_a_gpu_is_given(name, kernels):
    assert without_kernel(dequantize(GRAPHS[name].read_bytes()), kernels) == set()


def test_cuda_lacks_one_for_the_eight_bit_graphs(kernels):
    assert "DynamicQuantizeLinear" in without_kernel(GRAPHS["tracker/probes"].read_bytes(), kernels)


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("weight_type", [QuantType.QInt8, QuantType.QUInt8])
def test_a_quantized_graph_gets_back_its_operators_and_its_results(per_channel, weight_type, tmp_path):
    torch.manual_seed(0)
    shapes = {"filter": (3, 2, 3), "bias": (3,), "square": (5, 5), "narrow": (5, 3), "wide": (5, 4)}
    original = assemble(LAYERS, {name: torch.randn(shape) for name, shape in shapes.items()})
    source, x = original.SerializeToString(), {"x": torch.randn(1, 2, 5).numpy()}
    quantize_dynamic(original, tmp_path / "small.onnx", per_channel=per_channel, weight_type=weight_type)
    restored = dequantize((tmp_path / "small.onnx").read_bytes())

    assert {each.op_type for each in onnx.load_from_string(restored).graph.node} <= {
        *("Conv", "Flatten", "MatMul", "Add", "Reshape")
    }
    for found, expected in zip(
        *(open_session(e, "cpu").run(None, x) for e in (restored, source)), strict=True
    ):
        np.testing.assert_allclose(found, expected, atol=0.02 * abs(expected).max())


def test_the_float_graphs_read_a_sample_of_the_dev_set_as_the_eight_bit_ones_do():
    cases = list(read_set("dev"))
    found = parity([case for case in cases if case.town is cases[0].town][::6])
    assert found.cases >= 60
    assert found.same_commands >= 0.88 * found.cases  # rounding decides what is close to a threshold
    assert found.right_in_floats >= found.right_in_eight_bits - 3
