#!/usr/bin/env python3
"""Compares llas-onnx with ONNX Runtime on the models that export.py wrote, at several lengths and batch sizes.
Each figure is the largest difference over the largest value of an output."""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import onnxruntime
from samples import Inputs, input_shapes, pixels_of, sample, save

sys.path.append(str(Path(__file__).resolve().parents[3] / "benchmarks/peers"))
from tables import print_table  # noqa: E402

SIZES = [(1, 1), (1, 7), (3, 33), (2, 128)]  # samples and tokens
CACHED_TOKENS = 5
TRAINED_CLASSIFIERS = ["resnet50", "resnet50_qdq", "vit"]


def run_llas(program: Path, model: Path, inputs: Inputs, count: int) -> list[np.ndarray]:
    with TemporaryDirectory() as folder:
        save([inputs], Path(folder))
        files = [f"--input={name}={folder}/0/{name}.npy" for name in inputs]
        subprocess.run([program, "run", model, "-o", folder, *files], check=True, stdout=subprocess.DEVNULL)
        return [np.load(f"{folder}/output_{index}.npy") for index in range(count)]


def difference(outputs: list[np.ndarray], expected: list[np.ndarray]) -> float:
    if [x.shape for x in outputs] != [x.shape for x in expected]:
        return np.inf
    return float(np.max([np.abs(x - y).max() / np.abs(y).max() for x, y in zip(outputs, expected, strict=True)]))


def unoptimised(model: Path) -> onnxruntime.InferenceSession:
    """ONNX Runtime without its rewrites shows how far rounding alone moves a result, which in int8 is far."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options)


def compare_around_stft(program: Path, model: Path, folder: str) -> Iterator[list[str]]:
    """Kokoro takes the phase of frequencies that hold only rounding noise, which no two runtimes share. So its STFT
    becomes an output, and the rest of the model reads ONNX Runtime's."""
    proto, cut = onnx.load(model), Path(folder) / "cut.onnx"
    stft = next(node for node in proto.graph.node if node.op_type == "STFT")
    proto.graph.output.append(onnx.ValueInfoProto(name=stft.output[0]))
    whole = onnxruntime.InferenceSession(proto.SerializeToString())
    for node in proto.graph.node:
        node.input[:] = ["spectrum" if name == stft.output[0] else name for name in node.input]
    proto.graph.input.append(onnx.helper.make_tensor_value_info("spectrum", onnx.TensorProto.FLOAT, None))
    onnx.save(proto, cut)
    plain = unoptimised(cut)
    for batch, length in SIZES:
        inputs = sample(input_shapes(model), batch, length)
        expected = whole.run(None, inputs)
        inputs["spectrum"] = expected[1]
        for part, ours, theirs, wanted in zip(["after", "up to"], run_llas(program, cut, inputs, 2),
                                              plain.run(None, inputs), expected, strict=True):
            yield [f"kokoro {part} its STFT, at length {length}",
                   *(f"{difference([output], [wanted]):.1e}" for output in (ours, theirs)), ""]


def compare(program: Path, model: Path, photos: Path | None) -> Iterator[list[str]]:
    session, plain = onnxruntime.InferenceSession(model), unoptimised(model)
    shapes = input_shapes(model)
    differences = []
    for batch, length in SIZES:
        inputs = sample(shapes, batch, length, CACHED_TOKENS)
        expected = session.run(None, inputs)
        differences.append([difference(run_llas(program, model, inputs, len(expected)), expected),
                            difference(plain.run(None, inputs), expected)])
    same_class = ""
    if photos and model.stem in TRAINED_CLASSIFIERS:
        inputs = {"pixels": pixels_of(sorted(photos.glob("*.jpg")), model)}
        same = run_llas(program, model, inputs, 1)[0].argmax(1) == session.run(None, inputs)[0].argmax(1)
        same_class = f"{same.sum()} of {same.size}"
    yield [model.stem, *(f"{worst:.1e}" for worst in np.max(differences, 0)), same_class]
    if model.stem == "kokoro":
        with TemporaryDirectory() as folder:
            yield from compare_around_stft(program, model, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--photos", type=Path, help="a folder of JPEG files, for the classifiers with real weights")
    parser.add_argument("--program", type=Path, default=Path(__file__).resolve().parents[3] / "build/bin/llas-onnx")
    arguments = parser.parse_args()
    onnxruntime.set_default_logger_severity(3)
    print_table(["Model", "llas", "ONNX Runtime, unoptimised", "Photos with the same class"],
                [row for model in arguments.models for row in compare(arguments.program, model, arguments.photos)])


if __name__ == "__main__":
    main()
