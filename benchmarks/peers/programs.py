#!/usr/bin/env python3
"""Times the compiling of small programs, a product in a debug build, and two of the lessons as whole programs."""

import argparse
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tables import print_table

ROOT = Path(__file__).resolve().parents[2]
COMPILE = ["g++", "-std=c++20", f"-I{ROOT}/include"]
LLAS = "#include <llas/llas.hpp>\n"
EIGEN = "#include <Eigen/Dense>\nEigen::MatrixXf square(const Eigen::MatrixXf& a) { return a * a; }"
TIMED_PRODUCT = LLAS + """#include <chrono>
#include <iostream>
int main(int, char** argv) {
  const llas::Index n = std::stoi(argv[1]);
  const auto a = llas::ones({n, n});
  const auto start = std::chrono::steady_clock::now();
  const auto seconds = [&] { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); };
  int calls = 0;
  for (; seconds() < 0.2; ++calls) (void)llas::matmul(a, a);
  std::cout << seconds() / calls;
}"""


def seconds_for(command: Sequence[str | Path], text: str = "") -> tuple[float, str]:
    """The time of a whole run, and what it printed."""
    start = time.perf_counter()
    done = subprocess.run(command, input=text, text=True, check=True, capture_output=True)
    return time.perf_counter() - start, done.stdout


def print_compile_times(prefix: Path, rounds: int) -> None:
    programs: dict[str, tuple[str, list[str]]] = {
        "Only includes `llas.hpp`": (LLAS, []),
        "Calls `matmul` on floats": (LLAS + "auto f(const llas::Tensor<float>& a) { return llas::matmul(a, a); }", []),
        "Calls `solve` on doubles": ("#include <llas/linalg.hpp>\n"
                                     "auto f(const llas::Tensor<double>& a) { return llas::linalg::solve(a, a); }", []),
        "Multiplies floats in Debian's Eigen 3.4": (EIGEN, ["-march=native", "-I/usr/include/eigen3"]),
        "Multiplies floats in conda-forge's Eigen": (EIGEN, ["-march=native", f"-I{prefix}/include/eigen3"]),
        "Is the lesson `cnn.cpp`": ((ROOT / "examples/cnn.cpp").read_text(), ["-fopenmp"]),
    }
    times = [[seconds_for([*COMPILE, "-O2", *flags, "-c", "-o", "/dev/null", "-x", "c++", "-"], source)[0]
              for source, flags in programs.values()] for _ in range(rounds)]
    print_table(["The file", "Seconds to compile", "Over llas's `matmul`"],
                ([name, f"{median(run[index] for run in times):.1f}",
                  f"{median(run[index] / run[1] for run in times):.2f}"] for index, name in enumerate(programs)))


def print_debug_cost(rounds: int) -> None:
    sizes = [16, 64, 256, 1024]
    with TemporaryDirectory() as folder:
        programs = [f"{folder}/O0", f"{folder}/O2"]
        for program in programs:
            seconds_for([*COMPILE, f"-{Path(program).name}", "-o", program, "-x", "c++", "-"], TIMED_PRODUCT)

        def ratio(size: int) -> float:
            debug, optimised = (float(seconds_for([program, str(size)])[1]) for program in programs)
            return debug / optimised

        print_table(["`matmul` on floats", *(f"{size}³" for size in sizes)],
                    [["Time at `-O0` over that at `-O2`",
                      *(f"{median(ratio(size) for _ in range(rounds)):.1f}" for size in sizes)]])


def print_lessons(rounds: int) -> None:
    rivals: list[list[str | Path]] = [[ROOT / "build/bin/kmeans"], [sys.executable, ROOT / "examples/kmeans.py"]]
    kmeans = [[seconds_for(command)[0] for command in rivals] for _ in range(rounds)]
    cnn_seconds, cnn_report = seconds_for([ROOT / "build/bin/cnn"])
    print_table(["Lesson", "Seconds", "Result"], [
        ["`kmeans.cpp`", f"{median(ours for ours, _ in kmeans):.1f}",
         f"{median(theirs / ours for ours, theirs in kmeans):.2f} times as fast as `kmeans.py`"],
        ["`cnn.cpp`", f"{cnn_seconds:.0f}", cnn_report.strip().capitalize()]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, default=ROOT / "build/peers", help="where ./run peers put Eigen")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print_compile_times(arguments.prefix, arguments.rounds)
    print_debug_cost(arguments.rounds)
    print_lessons(arguments.rounds)


if __name__ == "__main__":
    main()
