#!/usr/bin/env python3
"""Gives the rate of each rung of `llas-bench gemm` on one thread, as the median of several runs."""

import argparse
import json
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import median

from tables import print_table

COLUMNS = {"gflops": ("GFLOP/s", ".1f"), "peak_share": ("Share of the FMA peak", ".0%"),
           "error_epsilons": ("Error, ε", ".2f")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to llas-bench.")
    parser.add_argument("--program", type=Path, default=Path(__file__).resolve().parents[2] / "build/bin/llas-bench")
    parser.add_argument("--rounds", type=int, default=3)
    arguments, options = parser.parse_known_args()
    runs = defaultdict(list)
    for _ in range(arguments.rounds):
        report = subprocess.check_output([arguments.program, "gemm", "-q", "-t", "1", "--format", "json", *options])
        for row in json.loads(report)["results"]:
            runs[row["variant"], row["size"]].append(row)
    print_table(["Rung", "Size", *(title for title, _ in COLUMNS.values())],
                ([*rung, *(format(median(row[key] for row in rows), form) for key, (_, form) in COLUMNS.items())]
                 for rung, rows in runs.items()))


if __name__ == "__main__":
    main()
