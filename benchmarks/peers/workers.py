"""The peers from conda-forge, and the processes in which libraries are timed."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

PACKAGES = ["libopenblas=*=*openmp*", "openblas", "mkl", "mkl-devel", "onednn", "blis", "eigen", "libxsmm",
            "sysroot_linux-64>=2.39"]

# Left to itself, BLIS runs generic kernels on a Zen 5.
BLIS_KERNELS = {"BLIS_ARCH_TYPE": "skx"} if "avx512vl" in Path("/proc/cpuinfo").read_text() else {}


def install(prefix: Path, packages: Sequence[str]) -> None:
    if not (prefix / "include" / ("libxsmm.h" if "libxsmm" in packages else "cblas.h")).exists():
        try:
            subprocess.run(["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", *packages], check=True)
        except FileNotFoundError:
            raise SystemExit("the peers come from conda-forge: install micromamba first") from None


class Worker:
    """A program that answers each line with a line. Between answers it is stopped, so that no spinning thread of
    its own disturbs another."""

    def __init__(self, program: Path, threads: int, environment: Mapping[str, str]) -> None:
        counts = {f"{name}_NUM_THREADS": str(threads) for name in ("OMP", "OPENBLAS", "MKL", "BLIS")}
        # Unbound, two threads that wake together can land on one core and spin in each other's way.
        binding = {"OMP_PROC_BIND": "true"}
        self.program = program
        self.environment = {**BLIS_KERNELS, **os.environ, **counts, **binding, **environment}
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen([self.program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                                        env=self.environment)
        self.description = self.read_line()

    def read_line(self) -> str:
        assert self.process.stdout is not None
        return str(self.process.stdout.readline()).strip()

    def ask(self, request: str) -> list[float]:
        """The numbers of the answer, or none if the program has crashed."""
        self.process.send_signal(signal.SIGCONT)
        print(request, file=self.process.stdin, flush=True)
        answer = self.read_line()
        if answer:
            self.process.send_signal(signal.SIGSTOP)
        else:
            print(f"  {self.description} ended with status {self.process.wait()} on {request}")
            self.start()
        return [float(word) for word in answer.split()]

    def time(self, request: str) -> float:
        """The seconds for one call, or 0 if the library lacks the routine or has crashed."""
        return (self.ask(request) or [0])[0]
