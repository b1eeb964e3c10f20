"""ONNX Runtime's own list of its CUDA kernels, read from the installed wheel on a machine with no GPU.

The wheel lists them only once its CUDA and TensorRT providers have loaded. To list is to run none of NVIDIA's
code, so a child process loads the providers against empty libraries with the names that they ask for.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import onnxruntime

PROVIDERS = sorted(Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime_providers_[ct]*.so"))

_LIST = """
import json
from onnxruntime.capi._pybind_state import get_all_opkernel_def
kernels = (each for each in get_all_opkernel_def() if each.provider == "CUDAExecutionProvider")
print(json.dumps([(k.domain, k.op_name, *k.version_range, k.type_constraints) for k in kernels]))
"""


def cuda_kernels(folder: Path) -> list[tuple[str, str, int, int, dict[str, list[str]]]]:
    """Each has a domain, an operator, its first and last version, and the types that it takes."""
    undefined = _output("nm", "--dynamic", "--undefined-only", *PROVIDERS)
    # The system's functions have versions such as GLIBC_2.2, and `Provider_GetHost` is the wheel's own.
    functions = set(re.findall(r" U (\w+)(?:@lib\S+)?$", undefined, re.M)) - {"Provider_GetHost"}
    source, versions = folder / "empty.c", folder / "versions"
    source.write_text("".join(f"long {name}(void) {{ return 0; }}\n" for name in functions))
    for library in set(re.findall(r"\[(lib(?:cu|nv)\S+)\]", _output("readelf", "--dynamic", *PROVIDERS))):
        versions.write_text(f"{library} {{ global: *; }};")
        _output("cc", "-shared", "-fPIC", source, f"-Wl,--version-script={versions}", "-o", folder / library)
    return json.loads(_output(sys.executable, "-c", _LIST, LD_LIBRARY_PATH=str(folder)))


def _output(*command, **env):
    return subprocess.check_output(command, text=True, env=os.environ | env)
