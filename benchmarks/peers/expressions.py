#!/usr/bin/env python3
"""Times everyday expressions in llas, NumPy and PyTorch in alternating rounds, after checking llas's
result against NumPy's. It also measures the peak memory of the two compound ones."""

import argparse
import os
import re
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tables import Ratios, print_table
from threadpoolctl import threadpool_limits

ROOT = Path(__file__).resolve().parents[2]
Arrays = dict[str, NDArray[Any]]
Timer = Callable[[int], float]
TRANSFORMS = "Fourier transforms, over NumPy"
# The worker lists its expressions by family. These are the first of each.
FAMILIES = {
    "compound": "`(a + b) * 0.5 - a * b`",
    "kernel": "`exp(-(a + b - 2 * d) / 100)`",
    "broadcast add": "Other arithmetic, comparisons and conversions",
    "strided multiply": "Other arithmetic, comparisons and conversions",
    "exp": "Elementary functions",
    "sum axis 0": "Reductions, scans and softmax",
    "mask": "Indexing",
    "sort": "Sorting, quantiles and sets",
    "interp": "Other statistics",
    "transposed copy": "Rearranging",
    "batched matmul": "Batched matmul and einsum",
    "rand": "Random numbers",
    "fft": TRANSFORMS,
}


def operands(n: int) -> Arrays:
    """Vectors of n elements, and matrices and stacks that are as large."""
    rng = np.random.default_rng(1)
    height = round((0.625 * n) ** 0.5)
    width = n // height
    side = 10 if n < 10000 else 100
    shapes: dict[str, tuple[int, ...]] = dict(
        x=(height, width), row=(width,), column=(height,), wide=(height, 2 * width),
        stack=(n // side**2, side, side), table=(20, n // 20), a=(n,), b=(n,), d=(n,))
    arrays: Arrays = {name: rng.random(shape, np.float32) for name, shape in shapes.items()}
    return arrays | dict(
        v=rng.standard_normal(n, np.float32), doubles=rng.standard_normal(n), mask=rng.random(n) < 0.5,
        knots=np.sort(rng.random(1000, np.float32)), labels=rng.integers(0, 100, n), picks=rng.integers(0, n, n),
        rows=rng.integers(0, height, height), order=np.argsort(arrays["x"], 1),
        pixels=rng.integers(0, 256, n, np.uint8), z=arrays["a"] + 1j * arrays["b"])


class Worker:
    """expression_worker.cpp, on the operands in a folder."""

    def __init__(self, program: Path, folder: Path, threads: int) -> None:
        self.process = subprocess.Popen([program], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                                        env=os.environ | dict(OMP_NUM_THREADS=str(threads)))
        assert self.process.stdout
        self.lines = self.process.stdout
        self.expressions = [line.rstrip("\n").split("|") for line in iter(self.lines.readline, "\n")]

    def seconds(self, index: int, calls: int) -> float:
        print(index, calls, file=self.process.stdin, flush=True)
        return float(self.lines.readline())


def wait_for_idle_threads() -> None:
    """OpenBLAS's threads spin for a tenth of a second after a call, and OpenMP's for a few milliseconds."""
    for _ in range(50):
        before = time.process_time()
        time.sleep(0.01)
        if time.process_time() - before < 0.002:
            return


def speed_over_peers(ours: Timer, peers: list[Timer], rounds: int) -> float:
    """The median over the rounds of the fastest peer's time over ours."""
    firsts = [first if (first := timer(1)) > 0.05 else timer(1) for timer in (ours, *peers)]
    # A peer that takes three times as long as the other cannot be the faster.
    timers = [(timer, max(1, int(0.01 / first))) for timer, first in zip((ours, *peers), firsts, strict=True)
              if timer is ours or first < max(3 * min(firsts[1:]), 0.01)]
    ratios = []
    for _ in range(rounds):
        seconds = []
        for timer, calls in timers:
            wait_for_idle_threads()
            if calls > 1:
                timer(calls // 2)
            seconds.append(timer(calls) / calls)
        ratios.append(min(seconds[1:]) / seconds[0])
    return median(ratios)


def check(name: str, ours: NDArray[Any], theirs: NDArray[Any]) -> None:
    if ours.shape != theirs.shape or not np.allclose(ours, theirs, rtol=0, atol=1e-4 * np.abs(theirs).max()):
        raise SystemExit(f"{name}: llas's result is not NumPy's")


def added_peak(pid: int, action: Callable[[], object]) -> float:
    """The megabytes by which the action raises a process's resident memory."""
    def peak() -> int:
        return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])

    Path(f"/proc/{pid}/clear_refs").write_text("5")
    before = peak()
    action()
    return (peak() - before) * 1024 / 1e6


def compare(program: Path, n: int, arguments: argparse.Namespace, table: Ratios) -> list[list[str]]:
    """Adds a column of speeds to the table, and returns the rows about memory."""
    arrays = operands(n)
    numpy_names = dict(arrays, np=np, n=n, rng=np.random.default_rng(2))
    torch_names = dict({name: torch.from_numpy(array) for name, array in arrays.items()}, torch=torch, n=n)
    family = ""
    speeds, memory = [], []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, array in arrays.items():
            np.save(folder / name, array)
        worker = Worker(program, folder, arguments.threads)
        for index, (name, numpy, pytorch) in enumerate(worker.expressions):
            family = FAMILIES.get(name, family)
            if not re.search(arguments.only, name):
                continue
            if name in ("compound", "kernel") and n >= 10**7:
                fresh = Worker(program, folder, arguments.threads)
                ours = added_peak(fresh.process.pid, partial(fresh.seconds, index, 1))
                theirs = added_peak(os.getpid(), partial(eval, numpy, numpy_names))
                memory.append([f"{family} on {n:,} floats", f"{ours:.1f}", f"{theirs:.1f}"])
                fresh.process.communicate()
            if "rng" not in numpy:
                worker.seconds(index, 0)
                check(name, np.load(folder / "result.npy"), np.asarray(eval(numpy, numpy_names)))
            peers: list[Timer] = [timeit.Timer(text, globals=names).timeit
                                  for text, names in ((numpy, numpy_names), (pytorch, torch_names)) if text]
            speed = speed_over_peers(partial(worker.seconds, index), peers, arguments.rounds)
            print(f"{name:18} {n:9} {speed:6.2f}", flush=True)
            table.add(family, f"{n:,} elements", [speed])
            if family != TRANSFORMS:
                speeds.append(speed)
        worker.process.communicate()
    table.add("**All but the transforms**", f"{n:,} elements", speeds)
    return memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10**3, 10**5, 10**6, 10**7])
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="for all three (default: every core)")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", default="", help="a pattern for the names of the expressions")
    parser.add_argument("--program", type=Path, help="an expression_worker that is already built")
    arguments = parser.parse_args()
    program = arguments.program or ROOT / "build/expression_worker"
    if not arguments.program:
        program.parent.mkdir(exist_ok=True)
        subprocess.run([os.environ.get("CXX", "g++"), "-std=c++20", "-O2", "-fopenmp", f"-I{ROOT}/include",
                        "-o", program, Path(__file__).with_name("expression_worker.cpp")], check=True)
    torch.set_num_threads(arguments.threads)
    table = Ratios("Expressions")
    with threadpool_limits(arguments.threads):
        memory = [row for n in arguments.sizes for row in compare(program.resolve(), n, arguments, table)]
    table.print()
    if memory:
        print_table(["Peak memory added, MB", "llas", "NumPy"], memory)


if __name__ == "__main__":
    main()
