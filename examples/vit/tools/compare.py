#!/usr/bin/env python3
"""Times llas-vit against PyTorch, ONNX Runtime and OpenVINO in alternating rounds, and then
measures the speed and memory of each weight type."""

import argparse
import os
import re
import subprocess
import sys
import time
from statistics import median

import numpy as np

from common import (PEERS_SCRIPT, ROOT, WEIGHT_TYPES, Peer, add_common_options, print_table,
                    quantised_file, work_folder)

PHOTO = ROOT / "examples/data/cat.jpg"
# Each row compares llas with the fastest of a group.
CONTESTS = [
    ("f32", ["pytorch-f32"]),
    ("f32", ["openvino-f32", "onnxruntime-f32", "onnxruntime-f32-fused"]),
    ("bf16", ["openvino-bf16"]),
    ("int8", ["onnxruntime-int8", "onnxruntime-int8-fused"]),
]


def run_llas(arguments, options):
    """Gives what it wrote to stderr, the whole run's milliseconds, and its peak memory in MB."""
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "peak %M", arguments.program, "-i", PHOTO, *map(str, options)],
                          capture_output=True, text=True)
    elapsed = 1e3 * (time.perf_counter() - start)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stderr, elapsed, int(re.search(r"peak (\d+)", done.stderr)[1]) * 1024 / 1e6


def warm_pass(arguments, options):
    report = run_llas(arguments, [*options, "--bench", arguments.passes])[0]
    return float(re.search(r"median ([\d.]+) ms", report)[1])


def contest(arguments, precision, names, threads):
    started = {name: Peer(name, threads, arguments.model, work_folder(arguments)) for name in names}
    peers = {name: peer for name, peer in started.items() if peer.logits}
    times = {name: [] for name in ["llas", *peers]}
    try:
        if not peers:
            return [precision, threads, "", f"skipped: {names[0]} does not run here", "", ""]
        best_class = np.load(work_folder(arguments) / "logits.npy").argmax()
        assert all(np.argmax(peer.logits) == best_class for peer in peers.values())
        for _ in range(arguments.rounds):
            times["llas"].append(warm_pass(arguments, ["-m", arguments.model, "-t", threads, "--precision", precision]))
            for name, peer in peers.items():
                times[name].append(peer.time(arguments.passes))
    finally:
        for peer in started.values():
            peer.process.kill()
    best = min(peers, key=lambda name: median(times[name]))
    ratio = median(theirs / ours for theirs, ours in zip(times[best], times["llas"]))
    return [precision, threads, f"{median(times['llas']):.0f}", best, f"{median(times[best]):.0f}", f"{ratio:.2f}"]


def weight_type_row(arguments, weight_type, threads):
    options = [*quantised_file(arguments, weight_type), "-t", threads]
    rounds = [(warm_pass(arguments, options), *run_llas(arguments, options)[1:]) for _ in range(arguments.rounds)]
    warm, whole, memory = map(median, zip(*rounds))
    return [weight_type, threads, f"{os.path.getsize(options[1]) / 1e6:.0f}", f"{memory:.0f}", f"{warm:.0f}",
            f"{whole:.0f}", f"{whole / warm:.1f}"]


def batch_row(arguments, precision, threads):
    options = ["-m", arguments.model, "-t", threads, "--precision", precision]
    ratios = [warm_pass(arguments, [*options, "--batch", 8]) / 8 / warm_pass(arguments, options)
              for _ in range(min(arguments.rounds, 3))]
    return [precision, threads, f"{median(ratios):.2f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_options(parser)
    parser.add_argument("--tables", nargs="+", choices=["peers", "types", "batch"], default=["peers", "types", "batch"])
    parser.add_argument("--precisions", nargs="+", choices=["f32", "bf16", "int8"], default=["f32", "bf16", "int8"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--passes", type=int, default=3, help="for each runtime in each round")
    arguments = parser.parse_args()
    work = work_folder(arguments)
    run_llas(arguments, ["-m", arguments.model, "--pixels", work / "pixels.npy", "--logits", work / "logits.npy"])

    if "peers" in arguments.tables:
        if not (work / "openvino.xml").exists():
            subprocess.run([sys.executable, PEERS_SCRIPT, "export", arguments.model, work], check=True)
        print_table(["Arithmetic", "Threads", "llas, ms", "Fastest peer", "Its ms", "Speed-up"],
                    [contest(arguments, precision, names, threads) for precision, names in CONTESTS
                     if precision in arguments.precisions for threads in arguments.threads])
    if "types" in arguments.tables:
        print_table(["File", "Threads", "Size, MB", "Peak memory, MB", "Warm pass, ms", "Whole run, ms", "In passes"],
                    [weight_type_row(arguments, name, threads) for name in WEIGHT_TYPES for threads in arguments.threads])
    if "batch" in arguments.tables:
        print_table(["Arithmetic", "Threads", "Time a picture in batches of 8, over that alone"],
                    [batch_row(arguments, precision, threads) for precision in arguments.precisions
                     for threads in arguments.threads])


if __name__ == "__main__":
    main()
