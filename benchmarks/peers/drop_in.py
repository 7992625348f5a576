#!/usr/bin/env python3
"""Times build/lib/libblas.so.3 against other libraries, under the same programs and in alternating rounds.

A ratio above 1 means that llas is faster than the fastest peer. Every library must give the same checksum."""

import argparse
import math
import subprocess
import sysconfig
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from tables import Ratios, threads_name
from workers import PACKAGES, Worker, install

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PEERS = {"openblas": "libopenblas.so", "mkl": "libmkl_rt.so", "blis": "libblis.so"}


@dataclass(frozen=True)
class Case:
    routine: str
    options: str
    shape: str


@dataclass(frozen=True)
class Suite:
    peers: Sequence[str]
    types: str
    cases: Sequence[Case]


def cases(forms: dict[str, str], shapes: Iterable[str]) -> list[Case]:
    return [Case(name, options, shape) for shape in shapes for name in forms for options in forms[name].split()]


def squares(*sizes: int) -> list[str]:
    return [f"{n}x{n}x{n}" for n in sizes]


SHAPES = [*squares(8, 16, 31, 64, 100, 256, 511, 1024), "197x768x384", "1000x1000x32", "32x32x2000", "2000x16x256"]
SUITES = {
    "complex": Suite(list(PEERS), "cz", cases({"gemm": "NN NC CN"}, SHAPES)),
    # The options are in Fortran's order. With a complex type, symv stands for hemv and syrk for herk.
    "level2": Suite(["openblas"], "sdcz", cases({"gemv": "N C", "ger": "-", "symv": "L U", "trmv": "LNN UCN",
                                                 "trsv": "LNN UCN"}, squares(100, 500, 2500))),
    "level3": Suite(["openblas"], "sdcz", cases({"gemm": "NN", "syrk": "LN UC", "trsm": "LLNU LUCN RLCN"},
                                                squares(64, 250, 1000))),
    "numpy": Suite(["openblas"], "sdcz", cases({"matmul": "NN NT"}, SHAPES[3:]) +
                   cases({"gram": "-", "matvec": "N T"}, squares(256, 1024))),
}


def compare(workers: dict[str, Worker], prefix: str, case: Case, arguments: argparse.Namespace) -> float:
    """Our speed over that of the peer with the best median, as the median of the rounds' ratios."""
    request = f"{prefix} {case.routine} {case.options} {case.shape.replace('x', ' ')} {arguments.seconds}"
    times: dict[str, list[float]] = {name: [] for name in workers}
    for _ in range(arguments.rounds):
        answers = {name: worker.ask(request) for name, worker in workers.items()}
        for name, (seconds, checksum) in answers.items():
            times[name].append(seconds)
            if not math.isclose(checksum, answers["llas"][1], rel_tol=1e-5 if prefix in "sc" else 1e-12):
                raise SystemExit(f"{name} and llas disagree on {request}")
    ours = times.pop("llas")
    best = min(times, key=lambda name: median(times[name]))
    ratio = median(theirs / mine for theirs, mine in zip(times[best], ours, strict=True))
    print(f"{prefix} {case.routine:6} {case.options:4} {case.shape:>15} {1e6 * median(ours):12.3f} µs"
          f"  {ratio:5.2f} of {best}", flush=True)
    return ratio


def run_suite(name: str, threads: int, program: Path, arguments: argparse.Namespace, table: Ratios) -> None:
    suite = SUITES[name]
    chosen = [case for case in suite.cases if case.routine in (arguments.routines or [case.routine])]
    libraries = {"llas": arguments.library} | {peer: arguments.prefix / "lib" / PEERS[peer] for peer in suite.peers}
    # Whatever a program links, it gets the reference, which starts no threads, behind the library under test.
    system = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"))
    behind = {"LD_LIBRARY_PATH": f"{system}/blas:{system}/lapack"}
    workers = {label: Worker(program, threads, behind | {"LD_PRELOAD": str(path)}) for label, path in libraries.items()}
    try:
        print(f"\n{name}, {threads} threads")
        for label, worker in workers.items():
            if Path(worker.description).resolve() != libraries[label].resolve():
                raise SystemExit(f"{label}'s calls go to {worker.description}")
        for prefix in (prefix for prefix in suite.types if prefix in arguments.types and chosen):
            table.add(f"{name}, {threads_name(threads)}", prefix,
                      [compare(workers, prefix, case, arguments) for case in chosen])
    finally:
        for worker in workers.values():
            worker.process.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--routines", nargs="+", help="time only these")
    parser.add_argument("--types", default="sdcz", help="as BLAS's prefixes")
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.005, help="for each library in each round")
    parser.add_argument("--library", type=Path, default=ROOT / "build/lib/libblas.so.3")
    parser.add_argument("--prefix", type=Path, default=ROOT / "build/peers", help="where the peers go")
    arguments = parser.parse_args()
    arguments.prefix = arguments.prefix.resolve()
    install(arguments.prefix, PACKAGES)
    caller = arguments.prefix / "fortran_worker"
    subprocess.run(["g++", "-std=c++20", "-O2", f"-I{HERE.parent}", HERE / "fortran_worker.cpp",
                    HERE.parent / "harness/timing.cpp", "-o", caller], check=True)
    table = Ratios("Suite")
    for name in arguments.suites:
        for threads in arguments.threads:
            run_suite(name, threads, HERE / "numpy_worker.py" if name == "numpy" else caller, arguments, table)
    table.print()


if __name__ == "__main__":
    main()
