#!/usr/bin/env python3
"""Times llas::linalg against MKL, OpenBLAS and Eigen, and its batches against NumPy and PyTorch.

The rounds alternate, and a ratio above 1 means that llas is faster than the fastest peer. llas is called as users call
it, on row-major tensors. The peers get column-major matrices and their workspace beforehand, and copy their input."""

import argparse
import math
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from tables import Ratios, threads_name
from workers import PACKAGES, Worker, install

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
ROUTINES = ["lu", "cholesky", "qr", "eigh", "svd", "eig"]
SIZES = [8, 13, 16, 31, 64, 100, 255, 512, 1024, 2048]
# The header and the flags of each worker.
LIBRARIES = {
    "llas": ("linalg/llas.hpp", [f"-I{ROOT}/include"]),
    "mkl": ("peers/lapack.hpp", ["-lmkl_rt"]),
    "openblas": ("peers/lapack.hpp", ["-lopenblas"]),
    "eigen": ("peers/eigen_linalg.hpp", ["-O3", "-march=native", "-DNDEBUG"]),
}


def build(name: str, prefix: Path) -> Path:
    header, flags = LIBRARIES[name]
    program = prefix / "workers" / f"linalg-{name}"
    sources = [HERE / "linalg_worker.cpp", HERE.parent / "linalg/problem.hpp", HERE.parent / header,
               *(ROOT.glob("include/**/*.*") if name == "llas" else [])]
    if not program.exists() or any(source.stat().st_mtime > program.stat().st_mtime for source in sources):
        program.parent.mkdir(exist_ok=True)
        paths = [] if name == "llas" else ["-isystem", f"{prefix}/include/eigen3", f"-L{prefix}/lib",
                                           f"-Wl,-rpath,{prefix}/lib"]
        subprocess.run(["g++", "-std=c++20", "-O2", "-fopenmp", f"-I{HERE.parent}", f'-DPEER_HEADER="{header}"',
                        str(sources[0]), str(HERE.parent / "harness/timing.cpp"), "-o", str(program), *paths, *flags],
                       check=True)
    return program


def compare(workers: dict[str, Worker], request: str, arguments: argparse.Namespace) -> float:
    """Our speed over that of the peer with the best median, as the median of the rounds' ratios.
    A peer that is far behind leaves `workers`."""
    times: dict[str, list[float]] = {name: [] for name in workers}
    for _ in range(arguments.rounds):
        answers = {name: workers[name].ask(f"{request} {arguments.seconds}") for name in times}
        for name, (seconds, checksum) in answers.items():
            times[name].append(seconds)
            if not math.isclose(checksum, answers["llas"][1], rel_tol=1e-2 if "f32" in request else 1e-8):
                raise SystemExit(f"{name} and llas disagree on {request}")
        fastest = min(min(times[name]) for name in times if name != "llas")
        for name in [name for name in times if name != "llas" and min(times[name]) > 1.5 * fastest]:
            if times.pop(name)[0] > max(2 * fastest, 0.05):  # and it would take minutes on the larger sizes
                del workers[name]
    ours = times.pop("llas")
    best = min(times, key=lambda name: median(times[name]))
    ratio = median(theirs / mine for theirs, mine in zip(times[best], ours, strict=True))
    print(f"{request:26} {1e6 * median(ours):14.2f} µs  {ratio:5.2f} of {best}", flush=True)
    return ratio


def plot(path: Path, sizes: list[int], curves: dict[str, list[float]]) -> None:
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(figsize=(7, 3.6), layout="constrained")
    for routine, ratios in curves.items():
        axes.semilogx(sizes, ratios, ".-", base=2, label=routine)
    axes.axhline(1, color="gray", linewidth=0.8)
    axes.set(xlabel="Order of the matrix", ylabel="Speed over the fastest peer", ylim=(0, None))
    axes.legend(ncols=len(curves), frameon=False)
    plt.rcParams["svg.fonttype"] = "none"
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", action="store_true", help="time 100,000 tiny matrices at once instead")
    parser.add_argument("--routines", nargs="+", choices=[*ROUTINES, "solve"])
    parser.add_argument("--sizes", nargs="+", type=int)
    parser.add_argument("--types", nargs="+", choices=["f32", "f64"], default=["f32", "f64"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.01, help="for each library in each round")
    parser.add_argument("--plot", type=Path, help="draw the last type at the first thread count")
    parser.add_argument("--prefix", type=Path, default=ROOT / "build/peers", help="where the peers go")
    arguments = parser.parse_args()
    prefix = arguments.prefix.resolve()
    install(prefix, PACKAGES)
    names = ["llas"] if arguments.batches else list(LIBRARIES)
    with ThreadPoolExecutor(2) as pool:
        programs = dict(zip(names, pool.map(lambda name: build(name, prefix), names), strict=True))
    if arguments.batches:
        programs |= dict.fromkeys(["numpy", "torch"], HERE / "linalg_worker.py")
    routines = arguments.routines or (["solve", "eigh", "svd"] if arguments.batches else ROUTINES)
    sizes = arguments.sizes or (list(range(2, 9)) if arguments.batches else SIZES)
    count = 100_000 if arguments.batches else 1
    table = Ratios("Routine")
    curves = {}
    for threads in arguments.threads:
        workers = {name: Worker(program, threads, {"PEER": name}) for name, program in programs.items()}
        try:
            for element_type in arguments.types:
                for routine in routines:
                    running = dict(workers)
                    ratios = [compare(running, f"{routine} {element_type} {n} {count}", arguments) for n in sizes]
                    table.add(f"`{routine}`", f"{element_type}, {threads_name(threads)}", ratios)
                    if threads == arguments.threads[0]:
                        curves[routine] = ratios
        finally:
            for worker in workers.values():
                worker.process.kill()
    table.print()
    if arguments.plot:
        plot(arguments.plot, sizes, curves)


if __name__ == "__main__":
    main()
