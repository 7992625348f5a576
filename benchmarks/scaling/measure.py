#!/usr/bin/env python3
"""Measures how time and memory grow when a job is ten times its usual size."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import onnx
import safetensors.numpy
from onnx import helper, numpy_helper

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "benchmarks/peers"))
from tables import print_table

rng = np.random.default_rng(1)


def pictures(folder, count):
    """With a tiny model, so that what grows with the folder is not lost in the inference."""
    for index in range(count):
        shutil.copy(ROOT / "examples/data/cat.jpg", folder / f"{index}.jpg")
    return ["llas-vit", "-t", 1, "-m", ROOT / "tests/vit/fixtures/vit", "-i", folder, "--logits", "logits.npy"]


def graph(folder, count):
    nodes, weights, value = [], [], "x"
    for index in range(count // 4):
        weights.append(numpy_helper.from_array(rng.standard_normal((8, 8), "f4") / 8, f"w{index}"))
        for op, operands in [("MatMul", [f"w{index}"]), ("Add", ["x"]), ("Relu", []), ("Tanh", [])]:
            nodes.append(helper.make_node(op, [value, *operands], [value := f"{op}{index}"]))
    ports = [[helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 8])] for name in ("x", value)]
    onnx.save(helper.make_model(helper.make_graph(nodes, "chain", *ports, weights),
                                opset_imports=[helper.make_opsetid("", 17)]), folder / "model.onnx")
    np.save(folder / "x.npy", np.ones((1, 8), "f4"))
    return ["llas-onnx", "run", "model.onnx", "-t", 1, "-i", "x.npy", "--bench", 1]


def tensors(folder, count):
    safetensors.numpy.save_file({f"layer.{index}.weight": np.ones(16, "f4") for index in range(count)},
                                folder / "x.safetensors")
    return ["copy_tensors", "x.safetensors", "copy.safetensors"]


def elements(folder, count):
    (folder / "x.json").write_text(json.dumps({"type": "llas::Tensor", "version": 1, "shape": [count],
                                               "data": rng.standard_normal(count, "f4").tolist()}))
    return ["copy_tensors", "x.json", "copy.json"]


JOBS = [("pictures in a folder", pictures, 100), ("nodes in a graph", graph, 5000),
        ("tensors in a file", tensors, 5000), ("elements in a JSON tensor", elements, 100_000)]


def cost(folder, command):
    """The processor's seconds and the peak megabytes."""
    subprocess.run(["time", "-o", "cost", "-f", "%U %S %M", *map(str, command)], cwd=folder, check=True,
                   capture_output=True)
    user, system, kilobytes = map(float, (folder / "cost").read_text().split())
    return user + system, kilobytes / 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bin")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    rows = []
    for name, prepare, usual in JOBS:
        with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
            runs = []
            for folder, count in [(Path(small), usual), (Path(large), 10 * usual)]:
                program, *rest = prepare(folder, count)
                runs.append((folder, [arguments.programs.resolve() / program, *rest]))
            rounds = [[cost(*run) for run in runs] for _ in range(arguments.rounds)]
        seconds, megabytes = ([median(costs[size][kind] for costs in rounds) for size in (0, 1)] for kind in (0, 1))
        rows.append([name[0].upper() + name[1:], f"{usual:,} and {10 * usual:,}", f"{seconds[0]:.2f}, {seconds[1]:.2f}",
                     f"{megabytes[0]:.0f}, {megabytes[1]:.0f}"])
    print_table(["Job", "Sizes", "Seconds", "Peak memory, MB"], rows)


if __name__ == "__main__":
    main()
