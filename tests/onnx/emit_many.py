#!/usr/bin/env python3
"""Usage: emit_many.py LLAS_ONNX FOLDER... Checks emit-cpp on folders of ONNX test data.

Each model is emitted as it is, and again with all its inputs but the first as constants. All are
compiled as one program, whose outputs must be the expected ones. Models that emit-cpp refuses as
unsupported are counted as skipped."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnx import numpy_helper

INCLUDE = Path(__file__).resolve().parents[2] / "include"
REFUSALS = ("cannot be emitted", "cannot run")
PRELUDE = "#include <filesystem>\n#include <iostream>\n#include <llas/io/npy.hpp>\n" \
          "#include <llas/io/safetensors.hpp>\n#include <llas/llas.hpp>\n"


@dataclass
class Case:
    title: str
    folder: Path
    inputs: list[Path]
    expected: list[np.ndarray]


def tensors(test: Path, stem: str) -> list[np.ndarray]:
    data = test / "test_data_set_0"
    count = len(list(data.glob(f"{stem}_*.pb")))
    return [numpy_helper.to_array(onnx.load_tensor(data / f"{stem}_{i}.pb")) for i in range(count)]


def as_in_npy(value: np.ndarray) -> np.ndarray:
    return value.astype("f4") if value.dtype.name == "bfloat16" else value


def emit(program: str, test: Path, folder: Path, kept: int) -> Case | None:
    """Keeps the first inputs, and makes constants of the others."""
    folder.mkdir()
    model = onnx.load(test / "model.onnx")
    values = tensors(test, "input")
    ports = list(model.graph.input)
    for port, value in zip(ports[kept:], values[kept:], strict=True):
        model.graph.initializer.append(numpy_helper.from_array(value, port.name))
        model.graph.input.remove(port)
    onnx.save(model, folder / "model.onnx")
    inputs = [folder / f"input{i}.npy" for i in range(kept)]
    for path, value in zip(inputs, values[:kept], strict=True):
        np.save(path, as_in_npy(value))
    given = [f"--input={port.name}={path}" for port, path in zip(ports[:kept], inputs, strict=True)]
    run = subprocess.run([program, "emit-cpp", folder / "model.onnx", "-o", folder, *given],
                         capture_output=True, text=True, check=False)
    if run.returncode == 1 and any(reason in run.stderr for reason in REFUSALS):
        print(f"skipped {test.name} with {kept} inputs: {run.stderr.strip()}")
        return None
    assert run.returncode == 0, f"{test}: {run.stderr}"
    return Case(f"{test.name} with {kept} inputs", folder, inputs, tensors(test, "output"))


def build(cases: list[Case], program: Path) -> None:
    """Each case's own main() goes into a namespace, and the first argument chooses one."""
    source = PRELUDE
    for number, case in enumerate(cases):
        text = "".join((case.folder / name).read_text() for name in ["model.hpp", "main.cpp"])
        lines = [line for line in text.splitlines() if not line.startswith("#")]
        body = "\n".join(lines).replace("} catch (", "  return 0;\n} catch (")
        source += f"namespace case{number} {{  // {case.title}\n{body}\n}}\n"
    mains = ", ".join(f"case{number}::main" for number in range(len(cases)))
    source += f"constexpr std::array mains{{{mains}}};\n"
    source += "int main(int argc, char** argv) { return mains[std::stoi(argv[1])](argc - 1, argv + 1); }\n"
    program.with_suffix(".cpp").write_text(source)
    subprocess.run(["g++", "-std=c++20", "-Wall", "-Wextra", "-Werror", f"-I{INCLUDE}", program.with_suffix(".cpp"),
                    "-ljsoncpp", "-o", program], check=True)


def is_right(program: Path, number: int, case: Case) -> bool:
    outputs = [case.folder / f"output{i}.npy" for i in range(len(case.expected))]
    command = [program, str(number), case.folder / "weights.safetensors", *case.inputs, *outputs]
    if subprocess.run([str(word) for word in command], check=False).returncode != 0:
        return False
    pairs = zip(map(np.load, outputs), map(as_in_npy, case.expected), strict=True)
    return all(actual.dtype == expected.dtype and actual.shape == expected.shape
               and (np.allclose(actual, expected, rtol=1e-3, atol=1e-5, equal_nan=True) if expected.dtype.kind == "f"
                    else np.array_equal(actual, expected)) for actual, expected in pairs)


def main() -> int:
    with TemporaryDirectory() as root:
        tried: list[Case | None] = []
        for test in map(Path, sys.argv[2:]):
            count = len(tensors(test, "input"))
            for kept in sorted({min(count, 1), count}):
                tried.append(emit(sys.argv[1], test, Path(root, str(len(tried))), kept))
        cases = [case for case in tried if case]
        build(cases, Path(root, "all"))
        wrong = [case for number, case in enumerate(cases) if not is_right(Path(root, "all"), number, case)]
    for case in wrong:
        print(f"wrong: {case.title}")
    print(f"{len(cases) - len(wrong)} right, {len(wrong)} wrong, {len(tried) - len(cases)} skipped")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
