#!/usr/bin/env python3
"""Usage: compare.py [EMULATOR...] PROGRAM [SEED [ROUNDS]]

Runs numpy_cases, and checks each of its results against the NumPy expression that stands beside it.
Where one of the two refuses the input, the other must too."""

import subprocess
import sys
import warnings
from collections import Counter

SKIPPED = 77
try:
    import numpy as np
except ImportError:
    np = None
if np is None or np.lib.NumpyVersion(np.__version__) < "2.1.0":
    print("skipped: this Python has no NumPy 2.1 or later")
    sys.exit(SKIPPED)


def changed(x, write):
    """A copy of x after write(copy)."""
    x = x.copy()
    write(x)
    return x


def put(x, where, values):
    return changed(x, lambda y: y.__setitem__(where, values))


def add_at(x, where, values):
    return changed(x, lambda y: np.add.at(y, where, values))


def along(indices, axis, shape):
    """The subscripts that take_along_axis stands for."""
    grid = list(np.indices(shape, sparse=True))
    grid[axis] = indices
    return tuple(grid)


def wide(x):
    return x.astype(np.result_type(x, np.float64))


def read_value(stream, words):
    """`words` holds a type and extents, or says that the call threw."""
    if words[0] == "error":
        return RuntimeError(" ".join(words[1:]))
    dtype, shape = np.dtype(words[0]), tuple(map(int, words[1:]))
    return np.frombuffer(stream.read(dtype.itemsize * int(np.prod(shape))), dtype).reshape(shape)


def difference(ours, theirs, exact):
    """Why the results differ, or None."""
    if isinstance(ours, Exception) or isinstance(theirs, Exception):
        return None if isinstance(ours, Exception) and isinstance(theirs, Exception) else "only one refused"
    theirs = np.asarray(theirs)
    if ours.shape != theirs.shape:
        return f"shape {ours.shape} is not {theirs.shape}"
    # Inexact references are computed in double, and llas keeps float against integers.
    if ours.dtype.kind != theirs.dtype.kind or (ours.dtype != theirs.dtype and exact):
        return f"type {ours.dtype} is not {theirs.dtype}"
    if exact or ours.dtype.kind not in "fc":
        return None if np.array_equal(ours, theirs, equal_nan=True) else "the values differ"
    theirs = theirs.astype(ours.dtype)
    tolerance = 32 * np.finfo(ours.dtype).eps
    size = np.abs(theirs[np.isfinite(theirs)]).max(initial=1)
    is_close = np.allclose(ours, theirs, rtol=0, atol=tolerance * size, equal_nan=True)
    return None if is_close else "the values are not close"


def main():
    warnings.simplefilter("ignore")
    np.set_printoptions(threshold=40, precision=17)
    program = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE)
    stream = program.stdout
    names = dict(np=np, s=np.s_, put=put, add_at=add_at, along=along, wide=wide)
    failures, answered = Counter(), Counter()
    for line in stream:
        kind, text = line.decode().rstrip("\n").split(" ", 1)
        value = read_value(stream, stream.readline().decode().split())
        if kind in ("tensor", "number"):
            names[text] = value.item() if kind == "number" else value
            continue
        code = compile(text, "case", "eval")
        try:
            theirs = eval(code, names)
        except (ValueError, IndexError, ZeroDivisionError) as error:
            theirs = error
        answered[text] += not isinstance(value, Exception)
        if reason := difference(value, theirs, kind == "same"):
            failures[text] += 1
            if failures[text] == 1:
                used = {name: names[name] for name in code.co_names if len(name) < 3 and name in names}
                used.pop("np", None)
                print(f"FAILED {text}: {reason}\n  with {used}\n  llas: {value!r}\n  NumPy: {theirs!r}")
    if status := program.wait():
        return status
    always_refused = [text for text, count in answered.items() if count == 0]
    print(f"{sum(answered.values())} results of {len(answered)} expressions; {sum(failures.values())} differ")
    if always_refused:
        print("FAILED: never gave a result:", always_refused)
    return 1 if failures or always_refused or not answered else 0


sys.exit(main())
