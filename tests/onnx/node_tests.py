#!/usr/bin/env python3
"""Usage: node_tests.py LLAS_ONNX [--update]. Runs the node tests of the installed onnx package.

Each must pass, apart from those in expected_refusals.txt, which must be refused as unsupported, and
those that draw random numbers. --update first rewrites that list and operators.txt."""

import subprocess
import sys
import warnings
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper
from onnx.backend.test.case.node import collect_testcases
from onnx.backend.test.case.test_case import TestCase

OPERATORS = Path(__file__).with_name("operators.txt")
REFUSALS = Path(__file__).with_name("expected_refusals.txt")
# Their expected outputs are NumPy's own draws, so only the types and shapes can agree.
RANDOM = {f"test_bernoulli{kind}{form}" for kind in ["", "_double", "_seed"] for form in ["", "_expanded"]}
# They expect float32's rounding error of 1.9e-7 where the answer is 0, and so get a wider tolerance.
NOISY = ["test_dft_inverse", "test_dft_inverse_opset19"]
# They expect an overflow to wrap around, where the specification and ONNX Runtime saturate.
CORRECTED = {f"test_qlinearmatmul_{rank}D_int8_float{bits}" for rank in [2, 3] for bits in [16, 32]}


def saturate(case: TestCase) -> None:
    inputs, outputs = case.data_sets[0]
    a, a_scale, a_zero, b, b_scale, b_zero, scale, zero = (np.asarray(value, "f8") for value in inputs)
    exact = np.rint((a - a_zero) @ (b - b_zero) * a_scale * b_scale / scale) + zero
    clipped = np.clip(exact, -128, 127).astype("i1")
    assert (clipped != exact).any(), f"{case.name} does not overflow"
    case.data_sets = [(inputs, [np.where(clipped != exact, clipped, outputs[0])])]


def save(case: TestCase, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    onnx.save(case.model, folder / "model.onnx")
    for number, data_set in enumerate(case.data_sets):
        data = folder / f"test_data_set_{number}"
        data.mkdir(exist_ok=True)
        for stem, values in zip(["input", "output"], data_set, strict=True):
            for index, value in enumerate(values):
                if isinstance(value, (np.ndarray, np.generic)):
                    value = numpy_helper.from_array(np.asarray(value))
                if isinstance(value, TensorProto):
                    onnx.save_tensor(value, data / f"{stem}_{index}.pb")


def check(program: str, root: str, arguments: list[str]) -> dict[str, str]:
    """The line that `check` prints for each test."""
    run = subprocess.run([program, "check", *arguments], cwd=root, stdout=subprocess.PIPE, text=True, check=False)
    assert run.returncode in (0, 1), f"llas-onnx ended with {run.returncode} after {run.stdout[-200:]}"
    return {line.split()[1].rstrip(":"): line for line in run.stdout.splitlines()[:-1]}


def run_tests(program: str) -> dict[str, str]:
    with warnings.catch_warnings(action="ignore"), TemporaryDirectory() as root:
        cases = collect_testcases(None)
        for case in cases:
            if case.name in CORRECTED:
                saturate(case)
            save(case, Path(root, case.name))
        lines = check(program, root, [case.name for case in cases]) | check(program, root, [*NOISY, "--absolute=1e-6"])
    return {case.name: lines[case.name] for case in cases}


def listed(path: Path) -> set[str]:
    return {line for line in path.read_text().splitlines() if line and not line.startswith("#")}


def rewrite(path: Path, names: set[str]) -> None:
    heading = path.read_text().splitlines()[0]
    path.write_text("\n".join([heading, *sorted(names), ""]))


def main() -> int:
    program = str(Path(sys.argv[1]).resolve())
    operators = set(subprocess.check_output([program, "ops"], text=True).split())
    lines = run_tests(program)
    verdicts = {name: line.split()[0] for name, line in lines.items()}
    if sys.argv[2:] == ["--update"]:
        rewrite(OPERATORS, operators)
        rewrite(REFUSALS, {name for name, verdict in verdicts.items() if verdict == "refused"})

    refusals = listed(REFUSALS)
    faults = [f"{name} is listed, but is no test" for name in refusals - verdicts.keys()]
    faults += [f"{name} is in only one of `ops` and {OPERATORS.name}" for name in operators ^ listed(OPERATORS)]
    for name, verdict in verdicts.items():
        expected = "refused" if name in refusals else "random" if name in RANDOM else "passed"
        if verdict != expected:
            faults.append(f"expected {expected}: {lines[name][:200]}")
    for fault in sorted(faults):
        print(fault)
    counts = Counter(verdicts.values())
    adjusted = sum(verdicts.get(name) == "passed" for name in [*CORRECTED, *NOISY])
    print(f"onnx {onnx.__version__}: of {len(verdicts)} tests, {counts['passed'] - adjusted} pass, {adjusted} more do "
          f"once their own faults are allowed for, {counts['random']} are random and {counts['refused']} are refused; "
          f"{len(faults)} are not as expected")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
