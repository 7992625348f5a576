#!/usr/bin/env python3
"""Usage: node_tests.py LLAS_ONNX. Runs the node tests of the installed onnx package.

Each that uses only supported operators and types must pass, or be refused and listed in
expected_refusals.txt. The others must pass or be refused as unsupported."""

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
            and all(port.type.tensor_type.elem_type in TYPES for port in [*graph.input, *graph.output]))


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


def listed(name):
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return {line for line in lines if line and not line.startswith("#")}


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
expected_refusals = listed("expected_refusals.txt")
faults = [f"{name} is listed, but is no eligible test" for name in expected_refusals - eligible]
faults += [f"{name} is in only one of `ops` and operators.txt" for name in operators ^ listed("operators.txt")]
for case in cases:
    if case.name in expected_refusals:
        allowed = ("refused",)
    else:
        allowed = ("passed",) if case.name in eligible else ("passed", "refused")
    if not verdicts[case.name].startswith(allowed):
        faults.append(f"expected {' or '.join(allowed)}: {verdicts[case.name][:200]}")
for fault in sorted(faults):
    print(fault)
passed = {name for name in eligible if verdicts[name].startswith("passed")}
print(f"onnx {onnx.__version__}: {len(passed)} of {len(eligible)} pass; {len(faults)} of all {len(verdicts)} are not as expected")
sys.exit(bool(faults))
