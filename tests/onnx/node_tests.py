#!/usr/bin/env python3
"""Usage: node_tests.py LLAS_ONNX. Runs the node tests of the installed onnx package.

Of those that use only supported operators and types, training mode aside, 97% must pass. Of all, none
may give a wrong answer."""

import subprocess
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper
from onnx.backend.test.case.node import collect_testcases

TYPES = {getattr(TensorProto, name) for name in "FLOAT DOUBLE INT8 UINT8 INT32 INT64 BOOL".split()}


def is_eligible(case, operators):
    graph = case.model.graph
    return (all(node.op_type in operators and not node.domain for node in graph.node)
            and all(port.type.tensor_type.elem_type in TYPES for port in [*graph.input, *graph.output])
            and "training" not in case.name)


def save(case, folder):
    folder.mkdir(exist_ok=True)
    onnx.save(case.model, folder / "model.onnx")
    for number, data_set in enumerate(case.data_sets):
        data = folder / f"test_data_set_{number}"
        data.mkdir(exist_ok=True)
        for stem, values in zip(["input", "output"], data_set):
            for index, value in enumerate(values):
                if isinstance(value, (np.ndarray, np.generic)):
                    value = numpy_helper.from_array(np.asarray(value))
                if isinstance(value, TensorProto):
                    onnx.save_tensor(value, data / f"{stem}_{index}.pb")


program = sys.argv[1]
operators = set(subprocess.check_output([program, "ops"], text=True).split())
with warnings.catch_warnings(action="ignore"), TemporaryDirectory() as root:
    cases = collect_testcases(None)
    for case in cases:
        save(case, Path(root, case.name))
    run = subprocess.run([program, "check", root], stdout=subprocess.PIPE, text=True)
    assert run.returncode in (0, 1), f"llas-onnx ended with {run.returncode} after {run.stdout[-200:]}"
    lines = run.stdout.replace(root + "/", "").splitlines()[:-1]

verdicts = {line.split()[1].rstrip(":"): line for line in lines}
eligible = {case.name for case in cases if is_eligible(case, operators)}
passed = {name for name in eligible if verdicts[name].startswith("passed")}
wrong = {name for name, line in verdicts.items() if line.startswith("wrong")}
for name in sorted(eligible - passed | wrong):
    print(verdicts[name][:200])
print(f"onnx {onnx.__version__}: {len(passed)} of {len(eligible)} pass; {len(wrong)} of all {len(verdicts)} are wrong")
sys.exit(bool(wrong) or len(passed) < 0.97 * len(eligible))
