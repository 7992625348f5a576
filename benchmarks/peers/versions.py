#!/usr/bin/env python3
"""Describes the machine, and the versions of llas and of its peers."""

import argparse
import json
import os
import subprocess
from importlib.metadata import version
from pathlib import Path

from tables import print_table
from workers import PACKAGES, install

ROOT = Path(__file__).resolve().parents[2]
LIBRARIES = {"libopenblas": "OpenBLAS", "mkl": "MKL", "onednn": "oneDNN", "blis": "BLIS", "eigen": "Eigen",
             "libxsmm": "libxsmm"}
WHEELS = {"numpy": "NumPy", "torch": "PyTorch", "transformers": "transformers", "onnxruntime": "ONNX Runtime",
          "openvino": "OpenVINO"}


def processor() -> str:
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    facts = {name.strip(): value.strip() for name, _, value in lines}
    return f"{facts['model name']} of family {facts['cpu family']}, model {facts['model']}, with {os.cpu_count()} cores"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", help="of llas")
    parser.add_argument("--prefix", type=Path, default=ROOT / "build/peers", help="where the peers go")
    arguments = parser.parse_args()
    install(arguments.prefix, PACKAGES)
    records = [json.loads(path.read_text()) for path in (arguments.prefix / "conda-meta").glob("*.json")]
    installed = {record["name"]: record["version"] for record in records}
    compiler = subprocess.check_output(["g++", "-dumpfullversion"], text=True).strip()
    print_table(["Part", "Version"], [
        ["Processor", processor()],
        ["llas", f"Commit {arguments.commit}, built by GCC {compiler} with `-O2 -fopenmp`"],
        ["Peers from conda-forge", ", ".join(f"{name} {installed[package]}" for package, name in LIBRARIES.items())],
        ["Peers from PyPI", ", ".join(f"{name} {version(package)}" for package, name in WHEELS.items())]])


if __name__ == "__main__":
    main()
