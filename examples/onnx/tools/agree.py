#!/usr/bin/env python3
"""Compares llas-onnx with ONNX Runtime on published text models, unchanged, at several lengths and batch sizes.
It downloads them from Hugging Face, and prints the largest difference over the largest value of an output."""

import argparse
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

PUBLISHED = [("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")]
SIZES = [(1, 1), (1, 7), (3, 33), (2, 128), (1, 500)]  # samples and tokens
CACHED_TOKENS = 5

Inputs = dict[str, np.ndarray]


def random_inputs(session: onnxruntime.InferenceSession, samples: int, tokens: int) -> Inputs:
    """All samples but the first end in padding. An input of four axes is taken for a cache."""
    rng = np.random.default_rng(tokens)
    caches = [port for port in session.get_inputs() if len(port.shape) == 4]
    total = tokens + (CACHED_TOKENS if caches else 0)
    lengths = np.array([total, *rng.integers(1, total + 1, samples - 1)])
    known = {"input_ids": rng.integers(1000, 20000, (samples, tokens)),
             "attention_mask": (np.arange(total) < lengths[:, None]).astype("i8"),
             "token_type_ids": np.zeros((samples, tokens), "i8")}
    for port in caches:
        known[port.name] = rng.standard_normal((samples, port.shape[1], CACHED_TOKENS, port.shape[3]), "f4")
    return {port.name: known[port.name] for port in session.get_inputs()}


def run_llas(program: Path, model: Path, inputs: Inputs, count: int) -> list[np.ndarray]:
    with TemporaryDirectory() as folder:
        for name, value in inputs.items():
            np.save(f"{folder}/{name}.npy", value)
        files = [f"--input={name}={folder}/{name}.npy" for name in inputs]
        subprocess.run([program, "run", model, "-o", folder, *files], check=True, stdout=subprocess.DEVNULL)
        return [np.load(f"{folder}/output_{index}.npy") for index in range(count)]


def difference(outputs: list[np.ndarray], expected: list[np.ndarray]) -> float:
    if [x.shape for x in outputs] != [x.shape for x in expected]:
        raise SystemExit("the outputs differ in shape")
    return float(np.max([np.abs(x - y).max() / np.abs(y).max() for x, y in zip(outputs, expected, strict=True)]))


def compare(program: Path, model: Path) -> None:
    """ONNX Runtime without its rewrites shows how far rounding alone moves a result, which in int8 is far."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session, plain = onnxruntime.InferenceSession(model), onnxruntime.InferenceSession(model, options)
    for samples, tokens in SIZES:
        inputs = random_inputs(session, samples, tokens)
        expected = session.run(None, inputs)
        print(f"{model.name}, {samples} x {tokens}: "
              f"llas {difference(run_llas(program, model, inputs, len(expected)), expected):.1e}, "
              f"ONNX Runtime unoptimised {difference(plain.run(None, inputs), expected):.1e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="text models to compare in place of the published ones")
    parser.add_argument("--program", type=Path, default=Path(__file__).resolve().parents[3] / "build/bin/llas-onnx")
    arguments = parser.parse_args()
    for model in arguments.models or [Path(hf_hub_download(*source)) for source in PUBLISHED]:
        compare(arguments.program, model)


if __name__ == "__main__":
    main()
