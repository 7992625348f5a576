#!/usr/bin/python3
"""Times the products of the system's NumPy for drop_in.py, with the lines of fortran_worker.cpp."""

import ctypes
import functools
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np


@functools.lru_cache(maxsize=1)
def prepare(prefix: str, routine: str, options: str, m: int, n: int, k: int) -> tuple[Callable[[], Any], float]:
    generator = np.random.default_rng(1)

    def operand(rows: int, cols: int, option: str) -> Any:
        parts = generator.uniform(-1, 1, (2, rows, cols))
        values = parts[0] if prefix in "sd" else parts[0] + 1j * parts[1]
        return values.astype({"s": "f", "d": "d", "c": "F", "z": "D"}[prefix], order="F" if option == "T" else "C")

    a = operand(m, k, options[0])
    b = a.T if routine == "gram" else operand(k, n, options[-1])
    if routine == "matvec":
        b = b[:, 0].copy()
    squares = np.abs(a @ b).astype("d").ravel() ** 2
    return lambda: a @ b, float(np.sum(squares * (1 + np.arange(squares.size) % 7)))


def library_of(symbol: str) -> str:
    """The file in which NumPy's extension finds the symbol: those loaded ahead of it come first."""
    address = ctypes.cast(ctypes.CDLL(None)[symbol], ctypes.c_void_p).value or 0
    for line in Path("/proc/self/maps").read_text().splitlines():
        begin, end = (int(bound, 16) for bound in line.split()[0].split("-"))
        if begin <= address < end:
            return line.split(maxsplit=5)[5]
    raise LookupError(symbol)


print(library_of("cblas_dgemm"), flush=True)
for request in sys.stdin:
    *words, m, n, k, seconds = request.split()
    product, checksum = prepare(*words, int(m), int(n), int(k))
    calls = max(1, int(float(seconds) / 3 / timeit.timeit(product, number=1)))
    print(median(timeit.repeat(product, number=calls, repeat=3 if calls > 1 else 1)) / calls, checksum, flush=True)
