#!/usr/bin/env python3
"""Times llas-onnx on the models that export.py wrote, in alternating rounds: against ONNX Runtime and OpenVINO, under
concurrent callers, against llas-vit, and against the C++ that it emits."""

import argparse
import re
import signal
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import samples

ROOT = Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT / "examples/vit/tools"))
from common import peak_megabytes, print_table  # noqa: E402

ONE_IMAGE = {"pixels": np.random.default_rng(1).standard_normal((1, 3, 224, 224), "f4")}
PEERS = ["onnxruntime", "openvino"]
TIMED = ["resnet50", "mobilenet_v2", "vit", "resnet50_qdq", "minilm", "minilm_int8", "distilgpt2", "piper"]


def median_in(report):
    return float(re.search(r"median ([\d.]+) ms", report)[1])


def run_llas(arguments, model, inputs, work, *options):
    """Gives the first output, and what was written to stderr."""
    for name, value in inputs.items():
        np.save(work / f"{name}.npy", value)
    done = subprocess.run([arguments.program, "run", model, "-o", work,
                           *(f"--input={name}={work / name}.npy" for name in inputs), *map(str, options)],
                          capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return np.load(work / "output_0.npy"), done.stderr


class Worker:
    """A runtime in a process that is stopped between its turns, so that it cannot spin."""

    def __init__(self, program: Path, runtime: str, model: Path, requests: str, threads: int, callers: int = 1) -> None:
        command = ([program.with_name("llas-onnx-worker")] if runtime == "llas" else
                   [sys.executable, "-B", Path(__file__).with_name("worker.py"), runtime])
        self.process = subprocess.Popen([*command, model, requests, str(threads), str(callers)],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.first_time = self.time(1)

    def time(self, passes: int) -> float:
        """The median of that many passes over the requests, in ms."""
        self.process.send_signal(signal.SIGCONT)
        print("\n" * passes, end="", file=self.process.stdin, flush=True)
        times = [float(self.process.stdout.readline()) for _ in range(passes)]
        self.process.send_signal(signal.SIGSTOP)
        return median(times)

    def __del__(self) -> None:
        self.process.kill()


def speed_row(arguments: argparse.Namespace, model: Path, threads: int) -> list[object]:
    requests = samples.workload(model)
    with TemporaryDirectory() as folder:
        samples.save(requests, Path(folder))
        workers = [Worker(arguments.program, runtime, model, folder, threads) for runtime in ["llas", *PEERS]]
    passes = round(1 + 300 / workers[0].time(1))  # a turn takes a third of a second, or one pass
    times = np.array([[worker.time(passes) for worker in workers] for _ in range(arguments.rounds)])
    return [model.stem, threads, f"{np.median(times[:, 0]) / len(requests):.1f}",
            *(f"{ratio:.2f}" for ratio in np.median(times[:, 1:] / times[:, :1], 0)),
            *(f"{peak_megabytes(worker.process):.0f}" for worker in workers[:2])]


def load_row(arguments: argparse.Namespace, runtime: str) -> list[object]:
    """Four callers share 200 lengths, each of which is new to the model in the first pass."""
    model = arguments.folder / "minilm.onnx"
    ratios, peaks = [], []
    with TemporaryDirectory() as folder:
        samples.save(samples.workload(model, 200), Path(folder))
        for _ in range(arguments.rounds):
            worker = Worker(arguments.program, runtime, model, folder, threads=1, callers=4)
            ratios.append(worker.first_time / worker.time(1))
            peaks.append(peak_megabytes(worker.process))
    return [runtime, f"{median(ratios):.2f}", f"{median(peaks):.0f}"]


def vit_row(arguments: argparse.Namespace, threads: int, work: Path) -> list[object]:
    """llas-vit computes its last block whole for a model that averages the patches."""
    import timm

    model = timm.create_model("vit_base_patch16_224", global_pool="avg")
    timm.models._hub.save_for_hf(model, work / "vit", model_args={"global_pool": "avg"}, safe_serialization=True)
    options = ["-t", str(threads), "--bench", str(arguments.passes)]
    command = [arguments.program.with_name("llas-vit"), "-m", work / "vit", "-i", ROOT / "examples/data/cat.jpg"]
    ratios = [median_in(run_llas(arguments, arguments.folder / "vit.onnx", ONE_IMAGE, work, *options)[1])
              / median_in(subprocess.run([*command, *options], check=True, capture_output=True, text=True).stderr)
              for _ in range(arguments.rounds)]
    return [threads, f"{median(ratios):.2f}"]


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
    difference = np.abs(output - np.load(work / "emitted.npy")).max() / np.abs(output).max()
    return [model.stem, f"{difference:.0e}", f"{median(ratios):.2f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/llas-onnx")
    tables = ["speed", "load", "vit", "emitted"]
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    parser.add_argument("--timed", nargs="+", default=TIMED)
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--passes", type=int, default=5, help="for each program in each round")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        work = Path(folder)
        if "speed" in arguments.tables:
            print_table(["Model", "Threads", "llas, ms", "Over ONNX Runtime", "Over OpenVINO", "llas, MB", "ONNX Runtime, MB"],
                        [speed_row(arguments, arguments.folder / f"{name}.onnx", threads)
                         for name in arguments.timed for threads in arguments.threads])
        if "load" in arguments.tables:
            print_table(["Runtime", "New length over repeated", "Peak, MB"],
                        [load_row(arguments, runtime) for runtime in ("llas", "onnxruntime")])
        if "vit" in arguments.tables:
            print_table(["Threads", "The exported ViT's time over llas-vit's"],
                        [vit_row(arguments, threads, work) for threads in arguments.threads])
        if "emitted" in arguments.tables:
            print_table(["Emitted model", "Difference", "Speed over the interpreter's"],
                        [emitted_row(arguments, arguments.folder / f"{name}.onnx", work) for name in TIMED[:3]])


if __name__ == "__main__":
    main()
