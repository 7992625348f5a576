#!/usr/bin/env python3
"""Times `llas-bench conv` against PyTorch's oneDNN, on one thread in alternating rounds, a loop over
x(i, j) against one over a pointer, and the compiling of a matmul against Eigen's."""

import argparse
import csv
import os
import subprocess
import time
import timeit
from collections import defaultdict
from pathlib import Path
from statistics import median

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import torch

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = {
    "llas": "#include <llas/llas.hpp>\n"
            "llas::Tensor<float> square(const llas::Tensor<float>& a) { return llas::matmul(a, a); }",
    "eigen": "#include <Eigen/Dense>\nEigen::MatrixXf square(const Eigen::MatrixXf& a) { return a * a; }",
}


def python_seconds(statement, names):
    timer = timeit.Timer(statement, globals=names)
    calls = max(1, int(0.02 / min(timer.repeat(2, 1))))
    return median(timer.repeat(5, calls)) / calls


def llas_bench(program, *options):
    report = subprocess.check_output([program, *options, "-q", "-t", "1", "--format", "csv"], text=True)
    return list(csv.DictReader(report.splitlines()))


def pytorch_conv_seconds(shape):
    """The faster of its two layouts."""
    side, inputs, outputs, kernel, stride, groups = map(int, shape.split("x"))
    layer = torch.nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups)
    x = torch.rand(1, inputs, side, side)
    with torch.no_grad():
        return min(python_seconds("layer(x)", dict(layer=layer.to(memory_format=order), x=x.to(memory_format=order)))
                   for order in (torch.contiguous_format, torch.channels_last))


def compare_convolutions(program, rounds):
    ratios = defaultdict(list)
    for _ in range(rounds):
        rows = llas_bench(program, "conv")
        seconds = {(row["size"], row["variant"]): float(row["median_seconds"]) for row in rows}
        for shape in dict.fromkeys(row["size"] for row in rows):
            ours = seconds[shape, "llas"]
            ratios[shape].append((seconds[shape, "loop"] / ours, pytorch_conv_seconds(shape) / ours))
    print("Convolution's speed over the direct loop's, and over PyTorch's:")
    for shape, pairs in ratios.items():
        print(f"{shape:24}", *(f"{median(values):8.2f}" for values in zip(*pairs)), flush=True)


def compare_loops(program, elements, rounds):
    runs = [{row["routine"]: float(row["median_seconds"]) for row in llas_bench(program, "tensor", "-s", str(elements))}
            for _ in range(rounds)]
    share = median(ours["index loop"] / ours["pointer loop"] for ours in runs)
    print(f"time of x(i, j) over that of a pointer, for {elements} elements: {share:.2f}", flush=True)


def compile_seconds(name, flags):
    start = time.perf_counter()
    subprocess.run([os.environ.get("CXX", "g++"), "-std=c++20", "-O2", *flags, "-c", "-o", os.devnull,
                    "-x", "c++", "-"], input=PROGRAMS[name], text=True, check=True)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/llas-bench")
    parser.add_argument("--prefix", type=Path, default=ROOT / "build/peers", help="where compare.py put Eigen")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    for elements in (10**3, 10**7):
        compare_loops(arguments.program, elements, arguments.rounds)
    compare_convolutions(arguments.program, arguments.rounds)
    for eigen in (Path("/usr/include/eigen3"), arguments.prefix / "include/eigen3"):
        if not eigen.exists():
            print(f"skipped the compile time against {eigen}: libeigen3-dev and ./run peers install Eigen")
            continue
        share = median(compile_seconds("llas", [f"-I{ROOT}/include"]) /
                       compile_seconds("eigen", ["-march=native", f"-I{eigen}"]) for _ in range(arguments.rounds))
        print(f"compile time over that of {eigen}: {share:.2f}")


if __name__ == "__main__":
    main()
