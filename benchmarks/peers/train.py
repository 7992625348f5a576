#!/usr/bin/env python3
"""Times a training step of `llas-bench train` against PyTorch in eager mode, and compares their peak memory.

For each case, PyTorch's settings are tried one at a time and kept if they help. Then the rounds alternate, and a
speed above 1 means that llas is faster. Memory is measured in fresh processes, with the default allocator."""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tables import print_table
from workers import Worker

HERE = Path(__file__).resolve().parent
# For each model, the settings of train_worker.py that can matter. Without any, it has fused AdamW, channels last and
# scaled_dot_product_attention.
MODELS = {
    "mlp": ["foreach"],
    "cnn": ["foreach", "channels_first"],
    "gpt": ["foreach", "plain_attention"],
    "resnet18": ["foreach", "channels_first"],
    "vit": ["foreach", "plain_attention"],
}
# By default, glibc hands large blocks back to the system, and each step pays for their page faults again.
KEEP_MEMORY = "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=0x100000000"
ALLOCATORS = {"keep_memory": KEEP_MEMORY, "huge_pages": f"{KEEP_MEMORY}:glibc.malloc.hugetlb=1", "default_malloc": ""}
MEBIBYTE = 2**20


class Case(NamedTuple):
    model: str
    precision: str
    threads: int


class Measurement(NamedTuple):
    seconds: float
    parameters: float
    peak_bytes: float
    bytes_before: float

    @property
    def growth_bytes(self) -> float:
        return self.peak_bytes - self.bytes_before


@dataclass(frozen=True)
class Setup:
    allocator: str
    settings: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([self.allocator, *self.settings])


@contextmanager
def pytorch(threads: int, allocator: str) -> Iterator[Worker]:
    this_python_first = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    worker = Worker(HERE / "train_worker.py", threads,
                    {"PATH": this_python_first, "GLIBC_TUNABLES": ALLOCATORS[allocator]})
    try:
        yield worker
    finally:
        worker.process.kill()


def measure_pytorch(worker: Worker, case: Case, setup: Setup, seconds: float, steps: int = 3) -> Measurement:
    answer = worker.ask(" ".join([case.model, case.precision, str(seconds), str(steps), *setup.settings]))
    if not answer:
        raise SystemExit(f"PyTorch failed on {case.model} in {case.precision}")
    return Measurement(*answer)


def measure_llas(program: Path, case: Case, seconds: float) -> Measurement:
    command = [str(program), "train", "-q", "--format", "json", "--models", case.model, "--types", case.precision,
               "--threads", str(case.threads), "--seconds", str(seconds)]
    # The threads are bound as a Worker's are.
    report = subprocess.check_output(command, env={**os.environ, "OMP_PROC_BIND": "true"})
    (row,) = json.loads(report)["results"]
    return Measurement(row["median_seconds"], int(row["size"].split()[0]),
                       row["peak_memory_bytes"], row["peak_memory_bytes"] - row["memory_growth_bytes"])


def fastest_setup(workers: dict[str, Worker], case: Case, settings: list[str], seconds: float) -> Setup:
    def faster(*rivals: Setup) -> Setup:
        """The rivals take turns, as a machine's speed drifts by more than they may differ."""
        trials = [(measure_pytorch(workers[setup.allocator], case, setup, seconds, steps=1).seconds, setup)
                  for setup in 2 * rivals]
        return min(trials, key=lambda trial: trial[0])[1]

    best = faster(*map(Setup, workers))
    for setting in settings:
        best = faster(replace(best, settings=(*best.settings, setting)), best)
    return best


def compare_speed(workers: dict[str, Worker], case: Case, arguments: argparse.Namespace) -> tuple[Setup, list[str]]:
    """The setup that PyTorch had; and both times, with the median of the rounds' ratios."""
    rewrites = ["onednn_linear"] if arguments.onednn_linear and case.precision == "f32" else []
    setup = fastest_setup(workers, case, MODELS[case.model] + rewrites, arguments.seconds / 4)
    ours, theirs = [], []
    for _ in range(arguments.rounds):
        peer = measure_pytorch(workers[setup.allocator], case, setup, arguments.seconds)
        llas = measure_llas(arguments.program, case, arguments.seconds)
        if llas.parameters != peer.parameters:
            raise SystemExit(f"{case.model} has {llas.parameters} parameters in llas and {peer.parameters} in PyTorch")
        ours.append(llas.seconds)
        theirs.append(peer.seconds)
    speeds = [peer_time / our_time for peer_time, our_time in zip(theirs, ours, strict=True)]
    print(*case, f"{median(speeds):.2f} over PyTorch with {setup}", flush=True)
    return setup, [f"{1e3 * median(ours):.2f}", f"{1e3 * median(theirs):.2f}", f"{median(speeds):.2f}"]


def compare_memory(case: Case, setup: Setup, arguments: argparse.Namespace) -> list[str]:
    with pytorch(case.threads, "default_malloc") as worker:
        peer = measure_pytorch(worker, case, setup, arguments.seconds)
    llas = measure_llas(arguments.program, case, arguments.seconds)
    return [f"{llas.peak_bytes / MEBIBYTE:.0f}", f"{llas.peak_bytes / peer.peak_bytes:.2f}",
            f"{llas.growth_bytes / peer.growth_bytes:.2f}"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=HERE.parents[1] / "build/bin/llas-bench")
    parser.add_argument("--models", nargs="+", choices=list(MODELS), default=list(MODELS))
    parser.add_argument("--types", nargs="+", choices=["f32", "bf16"], default=["f32", "bf16"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2], help="memory is measured at the last")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.4, help="for each library in each round")
    parser.add_argument("--onednn-linear", action="store_true",
                        help="beyond settings, try linear layers that are rewritten on oneDNN's tensors, in f32")
    parser.add_argument("--no-memory", action="store_true", help="compare only the times")
    arguments = parser.parse_args()
    if min(arguments.rounds, *arguments.threads) < 1:
        parser.error("--rounds and --threads must be at least 1")
    if not arguments.program.exists():
        parser.error(f"{arguments.program} does not exist: ./run builds llas-bench")
    if not importlib.util.find_spec("torch"):
        parser.error(f"PyTorch is not installed: pip install -r {HERE / 'requirements.txt'}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    results: dict[Case, tuple[Setup, list[str]]] = {}
    for threads in arguments.threads:
        with ExitStack() as stack:
            workers = {allocator: stack.enter_context(pytorch(threads, allocator)) for allocator in ALLOCATORS}
            cases = [Case(model, precision, threads) for precision in arguments.types for model in arguments.models]
            results |= {case: compare_speed(workers, case, arguments) for case in cases}
    print_table(["Model", "Arithmetic", "llas, ms", "PyTorch, ms",
                 f"Speed-up at {' and '.join(map(str, arguments.threads))} threads"],
                ([*case[:2], *map(", ".join, zip(*(results[case._replace(threads=threads)][1]
                                                   for threads in arguments.threads), strict=True))] for case in cases))
    if not arguments.no_memory:
        print_table(["Model", "Arithmetic", "Peak of llas, MiB", "Over PyTorch's peak", "Growth over PyTorch's"],
                    [[*case[:2], *compare_memory(case, results[case][0], arguments)] for case in cases])


if __name__ == "__main__":
    main()
