#!/usr/bin/env python3
"""Times NumPy or PyTorch, as PEER says, on batches for linalg.py, with the lines of linalg_worker.cpp."""

import importlib
import os
import sys
import time

import numpy as np

peer = importlib.import_module(os.environ["PEER"])
print(peer.__name__, peer.__version__, flush=True)
for request in sys.stdin:
    routine, element_type, order, count, _ = request.split()
    n = int(order)
    # As Problem does it: the splitmix64 of each index.
    bits = np.arange(1, int(count) * n * n + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    values = ((bits >> np.uint64(40)) / 2**23 - 1).reshape(-1, n, n)
    if routine == "eigh":
        values = values + values.mT
    if routine == "solve":
        values += n * np.eye(n)[::-1]
    a = peer.asarray(values.astype("f4" if element_type == "f32" else "f8"))
    sides = [peer.ones_like(a[..., :1])] if routine == "solve" else []
    start = time.perf_counter()
    result = getattr(peer.linalg, routine)(a, *sides)
    seconds = time.perf_counter() - start
    checked = result if routine == "solve" else result[0 if routine == "eigh" else 1]
    print(seconds, np.abs(np.asarray(checked)).sum(dtype="f8"), flush=True)
