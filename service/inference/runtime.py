"""ONNX Runtime sessions, on a device that is known to work."""

import contextlib
import functools
import io
from collections.abc import Collection, Mapping
from importlib import metadata
from importlib.resources import files
from typing import Any, Literal, TypeAlias

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from service.errors import ConciergeError
from service.inference.bundle import Bundle

Device = Literal["cpu", "cuda"]
Value: TypeAlias = NDArray[Any] | onnxruntime.OrtValue

_CPU = "CPUExecutionProvider"
_CUDA = "CUDAExecutionProvider"
_PROVIDERS: Mapping[str, list[Any]] = {
    "cpu": [_CPU],
    "cuda": [(_CUDA, {"use_tf32": 0}), _CPU],  # TF32 would change replies from one GPU to the next
}
_FATAL_ONLY = 4
_SLOWER_ON_CPU = ("SkipLayerNormFusion",)  # its kernel takes longer than the two that it replaces

# cuDNN is loaded only when an operator needs it, so this graph has each kind that calls into a CUDA library.
_PROBE = files(__package__).joinpath("probe.onnx")


class Graph:
    """One graph of a bundle. It keeps nothing between runs, so threads may share it.

    On a GPU the `resident` outputs stay there, and are good only as the input of another graph.
    """

    def __init__(self, bundle: Bundle, name: str, device: str, resident: Collection[str] = ()) -> None:
        self.device = resolve_device(device)
        model = bundle.read(f"{name}.onnx")
        try:
            if self.device == "cuda":
                from service.inference.dequantize import dequantize  # only the `cuda` extra brings `onnx`

                model = dequantize(model)
            self._session = open_session(model, self.device)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ConciergeError(
                f"Cannot load {name}.onnx of the bundle {bundle.folder}: {_one_line(error)}"
            ) from error
        self._outputs = [output.name for output in self._session.get_outputs()]
        self._resident = resident

    def width(self, name: str) -> int:
        """The size of an input's last axis."""
        return next(int(entry.shape[-1]) for entry in self._session.get_inputs() if entry.name == name)

    def run(self, inputs: Mapping[str, Value]) -> list[Any]:
        """All the graph's outputs, in order."""
        if self.device == "cuda":
            return self.run_bound(inputs)
        outputs: list[Any] = self._session.run(self._outputs, inputs)
        return outputs

    def run_bound(self, inputs: Mapping[str, Value]) -> list[Any]:
        """`run` through I/O binding, which copies only what must cross between host and device."""
        binding = self._session.io_binding()
        # The binding borrows the arrays' memory, so they must be contiguous and outlive the run.
        held = {k: np.asarray(v, order="C") if isinstance(v, np.ndarray) else v for k, v in inputs.items()}
        for name, value in held.items():
            bind = binding.bind_cpu_input if isinstance(value, np.ndarray) else binding.bind_ortvalue_input
            bind(name, value)
        for name in self._outputs:
            binding.bind_output(name, self.device if name in self._resident else "cpu")
        self._session.run_with_iobinding(binding)
        outputs = zip(self._outputs, binding.get_outputs(), strict=True)
        return [value if name in self._resident else value.numpy().copy() for name, value in outputs]


def resolve_device(requested: str) -> Device:
    """`auto` takes a GPU if one works; `cuda` insists on one."""
    if requested not in ("auto", "cpu", "cuda"):
        raise ConciergeError(f"Unknown device {requested!r}: choose auto, cpu or cuda.")
    if requested == "cpu":
        return "cpu"
    fault = _cuda_fault()
    if fault and requested == "cuda":
        raise ConciergeError(f"The device cuda needs a working GPU, but {fault}.")
    return "cpu" if fault else "cuda"


@functools.cache
def _cuda_fault() -> str | None:
    """Why CUDA cannot be used, or None once a graph has run on it."""
    if _is_installed("onnxruntime") and _is_installed("onnxruntime-gpu"):
        return "onnxruntime and onnxruntime-gpu are both installed; remove both, then install the second"
    if _CUDA not in onnxruntime.get_available_providers():
        return "this build of ONNX Runtime has no CUDA support"
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    try:
        # ONNX Runtime prints its complaints about missing libraries.
        with contextlib.redirect_stdout(io.StringIO()):
            onnxruntime.preload_dlls()
            _run_probe("cuda")
    except Exception:
        return "CUDA did not start; check the NVIDIA driver, and install the `cuda` extra for CUDA and cuDNN"
    return None if _is_installed("onnx") else "the `cuda` extra is not installed"


def open_session(model: bytes, device: Device) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The default pool follows the host's cores rather than the container's, and spins while it waits.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.inter_op.allow_spinning", "0")
    options.log_severity_level = _FATAL_ONLY  # every lesser fault is also raised
    options.enable_cpu_mem_arena = False  # or each graph would keep the memory of its largest batch
    session = onnxruntime.InferenceSession(
        model,
        options,
        providers=_PROVIDERS[device],
        enable_fallback=0,
        disabled_optimizers=_SLOWER_ON_CPU if device == "cpu" else (),
    )
    # A provider that fails to load is dropped without an error.
    if device == "cuda" and _CUDA not in session.get_providers():
        raise RuntimeError("ONNX Runtime fell back to the CPU")
    return session


def _run_probe(device: Device) -> None:
    session = open_session(_PROBE.read_bytes(), device)
    session.run(None, {entry.name: np.ones(entry.shape, np.float32) for entry in session.get_inputs()})


def _is_installed(distribution: str) -> bool:
    return any(metadata.distributions(name=distribution))


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())
