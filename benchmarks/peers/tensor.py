#!/usr/bin/env python3
"""Times `llas-bench conv` against PyTorch's oneDNN, on one thread in alternating rounds, and a loop over
x(i, j) against one over a pointer."""

import argparse
import csv
import os
import subprocess
import timeit
from collections import defaultdict
from pathlib import Path
from statistics import median

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import torch
from tables import print_table

ROOT = Path(__file__).resolve().parents[2]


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
    print_table(["Side", "Channels in", "Out", "Filter", "Stride", "Groups", "Over a direct loop", "Over PyTorch"],
                [[*shape.split("x"), f"{median(loop for loop, _ in pairs):.0f}", f"{median(peer for _, peer in pairs):.2f}"]
                 for shape, pairs in ratios.items()])


def compare_loops(program, elements, rounds):
    runs = [{row["routine"]: float(row["median_seconds"]) for row in llas_bench(program, "tensor", "-s", str(elements))}
            for _ in range(rounds)]
    share = median(ours["index loop"] / ours["pointer loop"] for ours in runs)
    return [f"{elements:,}", f"{share:.2f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/llas-bench")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print_table(["Elements", "Time of a loop over `x(i, j)`, over that of one over a pointer"],
                [compare_loops(arguments.program, elements, arguments.rounds) for elements in (10**3, 10**7)])
    compare_convolutions(arguments.program, arguments.rounds)


if __name__ == "__main__":
    main()
