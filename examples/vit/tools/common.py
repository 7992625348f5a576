"""What the scripts that measure llas-vit and llas-onnx share."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[3]
sys.path.append(str(ROOT / "benchmarks/peers"))
from tables import print_table

PEERS_SCRIPT = Path(__file__).with_name("peers.py")
WEIGHT_TYPES = ["f32", "f16", "q8_0", "q5_1", "q5_0", "q4_1", "q4_0"]


def add_common_options(parser):
    parser.add_argument("--model", default="google/vit-base-patch16-224", help="a hub name or folder")
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/llas-vit")
    parser.add_argument("--work", type=Path, default=ROOT / "build/vit-work",
                        help="where exports, quantised files and reference outputs are kept")


def work_folder(arguments):
    folder = arguments.work / re.sub(r"\W+", "-", arguments.model)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def quantised_file(arguments, weight_type):
    """Quantises the model once. Returns the options that run the file."""
    path = work_folder(arguments) / f"model-{weight_type}.gguf"
    if not path.exists():
        done = subprocess.run([arguments.program, "quantize", arguments.model, path, weight_type],
                              capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
    return ["-m", os.fspath(path)]


class Peer:
    """Another runtime, in a process that is stopped between its turns, so that it cannot spin."""

    def __init__(self, name, threads, model, work):
        self.process = subprocess.Popen([sys.executable, PEERS_SCRIPT, "serve", name, str(threads), model, work],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.logits = json.loads(self.process.stdout.readline() or "null")
        self.process.send_signal(signal.SIGSTOP)

    def time(self, passes):
        self.process.send_signal(signal.SIGCONT)
        print(passes, file=self.process.stdin, flush=True)
        times = json.loads(self.process.stdout.readline())
        self.process.send_signal(signal.SIGSTOP)
        return median(times)


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6
