#!/usr/bin/env python3
"""Usage: published_test.py LLAS_VIT. Downloads google/vit-base-patch16-224 into an empty cache, and
compares its logits for the demo's photo with those that transformers gave."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

HERE = Path(__file__).parent
expected = np.array(json.loads((HERE / "fixtures/published.json").read_text())["logits"])
cache = TemporaryDirectory()
os.environ["HF_HUB_CACHE"] = cache.name
for precision, tolerance in [("f32", 1e-4), ("bf16", 0.02), ("int8", 0.05)]:
    subprocess.run([sys.argv[1], "-i", HERE / "../../examples/data/cat.jpg", "-k", "1",
                    "--precision", precision, "--logits", f"{cache.name}/logits.npy"], check=True)
    os.environ["HF_HUB_OFFLINE"] = "1"  # once is enough
    logits = np.load(f"{cache.name}/logits.npy")[0]
    difference = np.abs(logits - expected).max() / np.abs(expected).max()
    print(f"{precision}: the logits differ by {difference:.1e} of the largest", flush=True)
    assert difference < tolerance and logits.argmax() == expected.argmax()
