import os
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import onnx
import pytest
from packaging.requirements import Requirement

from service.errors import ConciergeError
from service.inference import runtime
from service.inference.bundle import SHIPPED_BUNDLES
from service.inference.runtime import Graph, resolve_device
from training.export import assemble, write_bundle

ROOT = Path(__file__).parents[2]
# The source of service/inference/probe.onnx, which is `assemble(PROBE, {}).SerializeToString()`.
PROBE = """
probe (float[2, 2, 2] x, float[1, 8, 2] lstm_weight, float[1, 6, 2] gru_weight, float[2, 2] matrix)
    => (float[2, 1, 2, 2] lstm, float[2, 1, 2, 2] gru, int64[1, 2] best, float[1, 1] least, float[1, 1] most,
        float[1, 1] total, float[1, 1] mean) {
    lstm = LSTM <hidden_size = 2> (x, lstm_weight, lstm_weight)
    gru = GRU <hidden_size = 2, linear_before_reset = 1> (x, gru_weight, gru_weight)
    product = Gemm (matrix, matrix)
    shares = Softmax (product)
    best = ArgMax (shares)
    least = ReduceMin (shares)
    most = ReduceMax (shares)
    total = ReduceSum (shares)
    mean = ReduceMean (shares)
}
"""
NEED_CUDNN = {"ArgMax", "Conv", "GRU", "LSTM", "RNN", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceSum"}
X = np.array([[1, 2], [3, 4]], np.float32)
without_gpu = pytest.mark.skipif(resolve_device("auto") == "cuda", reason="there is a GPU")


def bundle_of(graph, folder):
    blank = {"vocabularies": {}, "config": {}, "seed": 0, "data_fingerprint": "", "scores": {}}
    return write_bundle(folder / "bundle", architecture="any", graphs={"graph": graph}, **blank)


def test_a_graph_runs_on_one_thread_that_does_not_spin(bundle):
    graph = Graph(bundle, "scale", "cpu")
    options = graph._session.get_session_options()
    assert (options.intra_op_num_threads, options.inter_op_num_threads) == (1, 1)
    assert options.get_session_config_entry("session.intra_op.allow_spinning") == "0"
    assert [output.tolist() for output in graph.run({"x": X})] == [(3 * X).tolist(), (-X).tolist()]
    assert graph.width("x") == 2


def test_binding_hands_a_resident_output_on_without_making_an_array_of_it(bundle):
    graph = Graph(bundle, "scale", "auto", resident={"y"})
    resident, _ = graph.run_bound({"x": X.T})
    assert resident.device_name() == graph.device
    assert graph.run_bound({"x": resident})[1].tolist() == (-3 * X.T).tolist()


@without_gpu
def test_cuda_is_refused_in_one_line_where_onnx_runtime_would_fall_back(bundle, capfd):
    runtime._cuda_fault.cache_clear()
    with pytest.raises(ConciergeError, match="cuda needs a working GPU"):
        Graph(bundle, "scale", "cuda")
    assert capfd.readouterr() == ("", "")


def operators(graph):
    inner = [attribute.g for node in graph.node for attribute in node.attribute if attribute.HasField("g")]
    return {node.op_type for node in graph.node}.union(*map(operators, inner))


def test_the_probe_for_cuda_runs_every_operator_of_the_bundles_that_may_need_cudnn():
    probe = onnx.load_from_string(runtime._PROBE.read_bytes()).graph
    assert probe == assemble(PROBE, {}).graph
    shipped = set().union(*(operators(onnx.load(path).graph) for path in SHIPPED_BUNDLES.glob("*/*.onnx")))
    assert {"LSTM"} <= shipped & NEED_CUDNN <= operators(probe)
    runtime._run_probe("cpu")


@pytest.mark.parametrize(
    ("package", "switches"),
    [
        ("service", ["ORT_DISABLE_TELEMETRY"]),
        ("benchmarks", ["ORT_DISABLE_TELEMETRY"]),
        ("training", ["ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"]),
    ],
)
def test_telemetry_is_off_before_any_module_of_a_package_can_load_a_library(package, switches, tmp_path):
    program = f"""
import os, sys, {package}
assert not sys.modules.keys() & {{"onnxruntime", "huggingface_hub"}}
assert all(os.environ[name] == "1" for name in {switches})
from service.inference import runtime
runtime._run_probe("cpu")
"""
    env = {name: value for name, value in os.environ.items() if not ("TELEMETRY" in name or "XDG_" in name)}
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, env={**env, "HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []


def test_an_unknown_device_is_refused():
    with pytest.raises(ConciergeError, match="Unknown device 'tpu'"):
        resolve_device("tpu")


def test_a_graph_that_onnx_runtime_rejects_is_named_in_one_line(tmp_path):
    graph = assemble("graph (string[1] x) => (string[1] y) { y = Neg (x) }", {})
    with pytest.raises(ConciergeError, match=r"^Cannot load graph.onnx[^\n]+$"):
        Graph(bundle_of(graph, tmp_path), "graph", "cpu")


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
@pytest.mark.parametrize("machine", ["x86_64", "AMD64", "aarch64", "arm64"])
def test_each_platform_gets_exactly_one_onnx_runtime_wheel(platform, machine):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = project["dependencies"] + project["optional-dependencies"]["cuda"]
    wheels = [Requirement(line) for line in lines if line.startswith("onnxruntime")]
    environment = {"sys_platform": platform, "platform_machine": machine}
    assert (
        len({wheel.name for wheel in wheels if not wheel.marker or wheel.marker.evaluate(environment)}) == 1
    )
