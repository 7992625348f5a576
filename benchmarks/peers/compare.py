#!/usr/bin/env python3
"""Times llas against OpenBLAS, MKL, oneDNN, BLIS, Eigen and libxsmm, in alternating rounds.

Each library runs in a process of its own, which is stopped while the others are timed, so that no
spinning thread disturbs them. A ratio above 1 means that llas is faster than the fastest peer."""

import argparse
import os
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from tables import Ratios, threads_name
from workers import PACKAGES, Worker, install

BENCHMARKS = Path(__file__).resolve().parents[1]
ROOT = BENCHMARKS.parent
# OpenBLAS 0.3.34 crashes in dgemm when its Haswell kernels are forced on a Zen 4, so they are also
# taken from a release that does not.
OLDER_PACKAGES = ["libopenblas=0.3.30=*openmp*", "openblas"]

# The header and the flags of each worker. llas is built as its users build it.
WORKERS = {
    "llas": ("llas", []),
    "prepacked": ("llas", ["-DPEER_PREPACKED"]),
    "openblas": ("cblas", ["-lopenblas"]),
    "older-openblas": ("cblas", ["-lopenblas"]),
    "mkl": ("cblas", ["-DPEER_MKL", "-lmkl_rt"]),
    "blis": ("cblas", ["-DPEER_BLIS", "-DBLIS_ENABLE_CBLAS", "-lblis"]),
    "onednn": ("onednn", ["-ldnnl"]),
    "onednn-matmul": ("onednn", ["-DPEER_MATMUL", "-ldnnl"]),
    "eigen": ("eigen", ["-O3", "-march=native", "-DNDEBUG"]),
    "libxsmm": ("libxsmm", ["-lxsmm"]),
}
GEMM_PEERS = ["openblas", "mkl", "blis", "onednn", "onednn-matmul", "eigen", "libxsmm"]

SQUARES = [f"{n}x{n}x{n}" for n in (4, 8, 16, 31, 64, 100, 256, 511, 1024, 2048)]
OBLONGS = ["197x2304x768", "197x768x3072", "197x197x64", "3136x64x576", "49x512x4608", "1x1000x768",
           "8x4096x4096", "4096x16x512"]
ALL_TRANSPOSES = ["64x64x64", "1024x1024x1024", "197x768x3072"]


def gemm_cases(shapes):
    return [("gemm", shape, trans) for shape in shapes
            for trans in ["NN", "NT"] + ["TN", "TT"] * (shape in ALL_TRANSPOSES)]


def random_cases(count, seed):
    """M, N and K are log-uniform from 1 to 4096, and the four transpositions take turns."""
    generator = random.Random(seed)
    return [("gemm", "x".join(str(int(4097 ** generator.random())) for _ in range(3)),
             ["NN", "NT", "TN", "TT"][index % 4]) for index in range(count)]


def routine_cases(forms, sizes):
    return [(name, f"1x{size}x1", flags) for name, flags in forms for size in sizes]


VECTOR_ROUTINES = ["asum", "dot", "nrm2", "iamax", "axpy", "scal", "copy", "swap", "rot"]
# A form's first letter is the transposition, and its second is T for the right side.
LEVEL3_FORMS = [("symm", "NN"), ("symm", "NT"), ("syrk", "NN"), ("syrk", "TN"), ("syr2k", "NN"),
                ("trmm", "NN"), ("trmm", "TT"), ("trsm", "NN"), ("trsm", "TN"), ("trsm", "NT")]
SUITES = {
    "gemm": ("llas", GEMM_PEERS, gemm_cases(SQUARES + OBLONGS), {}),
    "prepacked": ("prepacked", GEMM_PEERS, gemm_cases(OBLONGS), {}),
    "avx2": ("llas", ["older-openblas", *(peer for peer in GEMM_PEERS if peer != "eigen")], gemm_cases(SQUARES[6:]),
             {"LLAS_ISA": "avx2", "OPENBLAS_CORETYPE": "Haswell", "MKL_ENABLE_INSTRUCTIONS": "AVX2",
              "ONEDNN_MAX_CPU_ISA": "AVX2", "BLIS_ARCH_TYPE": "haswell", "LIBXSMM_TARGET": "hsw"}),
    "level1": ("llas", ["openblas"],
               routine_cases([(name, "NN") for name in VECTOR_ROUTINES], [2000, 20_000_000]), {}),
    "level2": ("llas", ["openblas"],
               routine_cases([("gemv", "NN"), ("gemv", "TN"), ("ger", "NN")], [200, 5000]), {}),
    "level3": ("llas", ["openblas"], routine_cases(LEVEL3_FORMS, [200, 1500]), {}),
}


def build(name, prefix):
    header, flags = WORKERS[name]
    program = prefix / "workers" / name
    sources = [*BENCHMARKS.glob("*/*.?pp"), *(ROOT.glob("include/**/*.*") if header == "llas" else [])]
    if program.exists() and all(s.stat().st_mtime < program.stat().st_mtime for s in sources):
        return
    program.parent.mkdir(exist_ok=True)
    if name == "older-openblas":
        prefix /= "older"
        install(prefix, OLDER_PACKAGES)
    paths = [f"-I{ROOT}/include"] if header == "llas" else [
        "-isystem", f"{prefix}/include", "-isystem", f"{prefix}/include/eigen3", f"-L{prefix}/lib",
        f"-Wl,-rpath,{prefix}/lib"]
    if name == "libxsmm":  # conda-forge's build needs a later glibc than Debian 12 has
        glibc = prefix / "x86_64-conda-linux-gnu/sysroot/lib64"
        paths.append(f"-Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath,{glibc},-I,{glibc}/ld-linux-x86-64.so.2")
    print("building", name, flush=True)
    subprocess.run([os.environ.get("CXX", "g++"), "-std=c++20", "-O2", "-fopenmp", f"-I{BENCHMARKS}",
                    f'-DPEER_HEADER="peers/{header}.hpp"', BENCHMARKS / "peers/worker.cpp",
                    BENCHMARKS / "harness/timing.cpp", "-o", program, *paths, *flags], check=True)


def compare(workers, ours, case, element_type, arguments):
    """Our speed over that of the peer with the best median, as the median of the rounds' ratios; and the same
    without libxsmm, whose kernel for the shape is generated beforehand."""
    routine, shape, trans = case
    request = " ".join([routine, element_type, *shape.split("x"), *(str(int(t == "T")) for t in trans),
                        str(arguments.seconds)])
    times = {name: [] for name in workers}
    for _ in range(arguments.rounds):
        for name in times:
            times[name].append(workers[name].time(request))
        # A peer that cannot be the fastest needs no more rounds.
        fastest = min((min(times[name]) for name in times if name not in (ours, "libxsmm") and all(times[name])),
                      default=0)
        times = {name: seconds for name, seconds in times.items() if name == ours or 0 < min(seconds) <= 2 * fastest}
    peers = [name for name in times if name != ours and all(times[name])]
    if not peers or not all(times[ours]):
        raise SystemExit(f"nothing to compare on {request}")
    best = min(peers, key=lambda name: median(times[name]))
    library = min((name for name in peers if name != "libxsmm"), key=lambda name: median(times[name]))
    ratio, library_ratio = (median(theirs / mine for theirs, mine in zip(times[name], times[ours]))
                            for name in (best, library))
    print(f"{routine:6}{trans} {element_type} {shape:>15} {1e6 * median(times[ours]):12.3f} µs"
          f"  {ratio:5.2f} of {best}", flush=True)
    return ratio, library_ratio


def run_suite(name, threads, arguments, table):
    ours, peers, cases, environment = SUITES[name]
    if arguments.shapes:
        cases = gemm_cases(arguments.shapes)
    if arguments.random:
        cases = random_cases(arguments.random, arguments.seed)
    workers = {}
    try:
        print(f"\n{name}, {threads} threads")
        for worker in [ours, *peers]:
            workers[worker] = Worker(arguments.prefix / "workers" / worker, threads, environment)
            print(f"  {worker}: {workers[worker].description}")
        for element_type in arguments.types:
            results = [compare(workers, ours, case, element_type, arguments) for case in cases]
            for against, ratios in zip(["", ", without libxsmm"][:2 if "libxsmm" in peers else 1], zip(*results)):
                table.add(name + against, f"{element_type}, {threads_name(threads)}", ratios)
    finally:
        for worker in workers.values():
            worker.process.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=SUITES, help="by default all, or with --random gemm")
    parser.add_argument("--shapes", nargs="+", metavar="MxNxK", help="time gemm on these instead")
    parser.add_argument("--random", type=int, metavar="COUNT", help="time gemm on so many random shapes instead")
    parser.add_argument("--seed", type=int, default=1, help="of the random shapes")
    parser.add_argument("--types", nargs="+", choices=["f32", "f64"], default=["f32", "f64"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.04, help="for each library in each round")
    parser.add_argument("--prefix", type=Path, default=ROOT / "build/peers", help="where the peers go")
    arguments = parser.parse_args()
    arguments.prefix = arguments.prefix.resolve()
    arguments.suites = arguments.suites or (["gemm"] if arguments.random else list(SUITES))
    install(arguments.prefix, PACKAGES)
    needed = {worker for name in arguments.suites for worker in [SUITES[name][0], *SUITES[name][1]]}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda name: build(name, arguments.prefix), needed))
    table = Ratios("Suite")
    for name in arguments.suites:
        for threads in arguments.threads:
            run_suite(name, threads, arguments, table)
    table.print()


if __name__ == "__main__":
    main()
