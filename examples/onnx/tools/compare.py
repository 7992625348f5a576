#!/usr/bin/env python3
"""Compares llas-onnx with ONNX Runtime on the models that export.py wrote: their outputs at two batch
sizes, and at batch 1 their speed, also against OpenVINO, in alternating rounds. Then compares the
C++ that it emits with the interpreter."""

import argparse
import re
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime

ROOT = Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT / "examples/vit/tools"))
from common import Peer, print_table  # noqa: E402

ONE_IMAGE = {"pixels": np.random.default_rng(1).standard_normal((1, 3, 224, 224), "f4")}


def median_in(report):
    return float(re.search(r"median ([\d.]+) ms", report)[1])


def pixels_of(photos, model):
    """Both runtimes get the same pixels, so the preprocessing need only be close to the model's."""
    from PIL import Image, ImageOps

    mean, std = (0.5, 0.5) if "vit" in model.stem else ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    images = [ImageOps.fit(Image.open(photo).convert("RGB"), (224, 224)) for photo in photos]
    return ((np.stack(images) / 255 - mean) / std).transpose(0, 3, 1, 2).astype("f4")


def random_inputs(session, batch):
    rng = np.random.default_rng(batch)
    inputs = {}
    for port in session.get_inputs():
        shape = [batch, *(extent if isinstance(extent, int) else 32 for extent in port.shape[1:])]
        high = 20000 if port.name == "input_ids" else 2
        inputs[port.name] = rng.integers(0, high, shape) if "int" in port.type else rng.standard_normal(shape, "f4")
    return inputs


def run_llas(arguments, model, inputs, work, *options):
    """Gives the first output, and what was written to stderr."""
    for name, value in inputs.items():
        np.save(work / f"{name}.npy", value)
    done = subprocess.run(["/usr/bin/time", "-f", "peak %M", arguments.program, "run", model, "-o", work,
                           *(f"--input={name}={work / name}.npy" for name in inputs), *map(str, options)],
                          capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return np.load(work / "output_0.npy"), done.stderr


def accuracy_row(arguments, model, work):
    session = onnxruntime.InferenceSession(model)
    batches = [random_inputs(session, batch) for batch in (1, 3)]
    with_photos = arguments.photos and model.stem in ("resnet50", "vit")
    if with_photos:
        batches.append({"pixels": pixels_of(sorted(arguments.photos.glob("*.jpg")), model)})
    differences = []
    for inputs in batches:
        ours, theirs = run_llas(arguments, model, inputs, work)[0], session.run(None, inputs)[0]
        rows = len(ours), -1
        differences.append((np.abs(ours - theirs).reshape(rows).max(1) / np.abs(theirs).reshape(rows).max(1)).max())
    same = f"{(ours.argmax(1) == theirs.argmax(1)).sum()}/{len(ours)}" if with_photos else ""
    return [model.stem, f"{max(differences):.1e}", same]


def speed_row(arguments, model, threads, work):
    np.save(work / "pixels.npy", ONE_IMAGE["pixels"])
    peers = {name: Peer(f"{name}-f32", threads, model, work) for name in ("onnxruntime", "openvino")}
    times = {name: [] for name in ["llas", *peers]}
    try:
        for _ in range(arguments.rounds):
            report = run_llas(arguments, model, ONE_IMAGE, work, "-t", threads, "--bench", arguments.passes)[1]
            times["llas"].append(median_in(report))
            for name, peer in peers.items():
                times[name].append(peer.time(arguments.passes))
        their_peak = peers["onnxruntime"].peak_megabytes()
    finally:
        for peer in peers.values():
            peer.process.kill()
    ratios = [median(theirs / ours for theirs, ours in zip(times[name], times["llas"])) for name in peers]
    our_peak = int(re.search(r"peak (\d+)", report)[1]) * 1024 / 1e6
    return [model.stem, threads, f"{median(times['llas']):.1f}", *(f"{ratio:.2f}" for ratio in ratios),
            f"{our_peak:.0f}", f"{their_peak:.0f}"]


TIMING_PROGRAM = """
#include <iostream>
#include <llas/io/npy.hpp>
#include "cli/timing.hpp"
#include "model.hpp"
int main(int, char** argv) {
  const Model model{llas::SafetensorsFile("weights.safetensors")};
  const auto pixels = llas::load_npy("pixels.npy");
  llas::set_num_threads(1);
  llas::save_npy("emitted.npy", std::get<0>(model.run(pixels)));
  std::cout << cli::bench(std::stoi(argv[1]), [&] { model.run(pixels); });
}"""


def emitted_row(arguments, model, work):
    subprocess.run([arguments.program, "emit-cpp", model, "-o", work], check=True, stdout=subprocess.DEVNULL)
    (work / "timing.cpp").write_text(TIMING_PROGRAM)
    subprocess.run(["g++", "-std=c++20", "-O2", "-fopenmp", f"-I{ROOT}/include", f"-I{ROOT}/examples", "timing.cpp",
                    "-ljsoncpp", "-o", "timing"], cwd=work, check=True)
    ratios = []
    for _ in range(arguments.rounds):
        output, report = run_llas(arguments, model, ONE_IMAGE, work, "-t", 1, "--bench", arguments.passes)
        emitted = subprocess.check_output(["./timing", str(arguments.passes)], cwd=work, text=True)
        ratios.append(median_in(report) / median_in(emitted))
    return [model.stem, np.array_equal(output, np.load(work / "emitted.npy")), f"{median(ratios):.2f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=Path, help="a folder of JPEG files, for the models with real weights")
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/llas-onnx")
    tables = ["accuracy", "speed", "emitted"]
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    parser.add_argument("--timed", nargs="+", default=["resnet50", "mobilenet_v2", "vit"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--passes", type=int, default=5, help="for each runtime in each round")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        work = Path(folder)
        if "accuracy" in arguments.tables:
            print_table(["Model", "Difference from ONNX Runtime", "Same top-1 on the photos"],
                        [accuracy_row(arguments, model, work) for model in sorted(arguments.folder.glob("*.onnx"))])
        if "speed" in arguments.tables:
            print_table(["Model", "Threads", "llas, ms", "Over ONNX Runtime", "Over OpenVINO", "llas, MB", "ONNX Runtime, MB"],
                        [speed_row(arguments, arguments.folder / f"{name}.onnx", threads, work)
                         for name in arguments.timed for threads in arguments.threads])
        if "emitted" in arguments.tables:
            print_table(["Emitted model", "Same bits", "Speed over the interpreter's"],
                        [emitted_row(arguments, arguments.folder / f"{name}.onnx", work) for name in arguments.timed])


if __name__ == "__main__":
    main()
