"""A bundle's graphs hold the student's weights unchanged, so it can be turned back into one."""

import msgspec
import onnx
import torch

from training.mtss.student import Student, StudentConfig


def student_from_bundle(bundle):
    config = msgspec.convert(bundle.manifest.config["student"], StudentConfig)
    student = Student(len(bundle.vocabulary("input")), len(bundle.vocabulary("output")), config)
    weights = {
        weight.name: torch.tensor(onnx.numpy_helper.to_array(weight))
        for name in ("encoder", "decoder")
        for weight in onnx.load_from_string(bundle.read(f"{name}.onnx")).graph.initializer
    }
    student.load_state_dict({name: weights[name.replace(".", "_")] for name in student.state_dict()})
    return student.eval()
