#!/usr/bin/env python3
"""Usage: read_samples.py WRITER. Loads what write_samples.cpp writes with NumPy and safetensors."""

import csv
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from safetensors import safe_open

expected = np.array([[0.5, -2], [np.inf, np.nan]], "f4")
with TemporaryDirectory() as folder:
    subprocess.run([sys.argv[1], folder], check=True)
    stem = f"{folder}/sample"
    np.testing.assert_array_equal(np.load(stem + ".npy"), expected, strict=True)
    np.testing.assert_array_equal(np.load(stem + "_complex.npy"), np.array([1 - 2j, 3]), strict=True)
    for suffix in [".npz", "_compressed.npz"]:
        with np.load(stem + suffix) as archive:
            assert archive.files == ["x", "größe/bytes", "z"]
            np.testing.assert_array_equal(archive["x"], expected, strict=True)
            np.testing.assert_array_equal(archive["größe/bytes"], np.array([1, -2, 3], "i1"), strict=True)
            assert archive["z"].tolist() == [1 - 2j, 3]
    assert np.load(stem + "_empty.npz").files == []
    with open(stem + ".csv", encoding="utf-8", newline="") as table:
        assert next(csv.reader(table)) == ['größe, "cm"', "'=1+1"]
        np.testing.assert_array_equal(np.loadtxt(table, "f4", delimiter=","), expected, strict=True)
    assert np.loadtxt(stem + "_counts.csv", int, delimiter=",").tolist() == [[0, 1], [5, 6]]
    text = json.loads(Path(stem + ".json").read_text())
    np.testing.assert_array_equal(np.array(text["data"], text["dtype"]).reshape(text["shape"]), expected)
    with safe_open(stem + ".safetensors", "np") as file:
        np.testing.assert_array_equal(file.get_tensor("x"), expected, strict=True)
        np.testing.assert_array_equal(file.get_tensor("half"), expected.astype("f2"), strict=True)
        assert file.get_tensor("bytes").tolist() == [1, -2, 3]
        assert file.get_tensor("z").tolist() == [1 - 2j, 3]
        assert file.metadata() == {"note": "déjà vu"}
print("NumPy and safetensors read llas's files")
