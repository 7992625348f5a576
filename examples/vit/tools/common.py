"""What accuracy.py and compare.py share."""

import json
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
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
    """Quantises the model once. Returns the options that run the file as the model is run."""
    path = work_folder(arguments) / f"{weight_type}.gguf"
    options = path.with_suffix(".json")
    if not (path.exists() and options.exists()):
        done = subprocess.run([arguments.program, "quantize", arguments.model, path, weight_type],
                              capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        advice = re.search(r"run it with (.*)", done.stderr)
        options.write_text(json.dumps(advice[1].split() if advice else []))
    return ["-m", os.fspath(path), *json.loads(options.read_text())]


def print_table(header, rows):
    """Prints a Markdown table."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(header, *rows)]
    for row in [header, ["-" * width for width in widths], *rows]:
        print("| " + " | ".join(str(cell).ljust(width) for cell, width in zip(row, widths)) + " |")
    print(flush=True)
