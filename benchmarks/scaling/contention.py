#!/usr/bin/env python3
"""Times copies of a command that run at once on the same cores, with default threads and with `-t 1`.

Example: contention.py --copies 1 2 -- build/bin/llas-vit -i photos"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).resolve().parents[1] / "peers"))
from tables import print_table  # noqa: E402


def seconds_for(command: list[str], copies: int) -> float:
    """The time until the last copy has ended."""
    start = time.perf_counter()
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for _ in range(copies)]
    if any([process.wait() for process in processes]):
        raise SystemExit(f"{command[0]} failed")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("command", nargs="+")
    arguments = parser.parse_args()
    rows = []
    for copies in arguments.copies:
        rounds = [
            (seconds_for(arguments.command, copies), seconds_for([*arguments.command, "-t", "1"], copies))
            for _ in range(arguments.rounds)
        ]
        rows.append([copies, f"{median(default for default, _ in rounds):.2f}",
                     f"{median(default / serial for default, serial in rounds):.2f}"])
    print_table(["Copies at once", "Seconds", "Over the time with `-t 1`"], rows)


if __name__ == "__main__":
    main()
