#!/usr/bin/env python3
"""Measures every figure of docs/benchmarks.md, and writes it there.

The page says how. Each line of its `console` blocks is a command, and the tables that the commands print replace
the page's tables, in order. Their output is kept in build/figures, so a stopped run goes on from there."""

import argparse
import hashlib
import os
import re
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/benchmarks.md"
SOURCES = ["*.cpp", "*.hpp", "*.inl"]
TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)
COMMAND = re.compile(r"^\$ (.+)$", re.MULTILINE)


def git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).strip()


def measured_commit() -> str:
    """The last commit that changed any C++, so that the page itself can be committed after it."""
    if changed := git("status", "--porcelain", "--", *SOURCES):
        raise SystemExit(f"figures belong to a commit, so first commit these:\n{changed}")
    return git("log", "-1", "--format=%h", "--", *SOURCES)


def output_of(command: str, folder: Path, environment: dict[str, str]) -> str | None:
    """What the command prints, or None if it fails."""
    kept = folder / f"{hashlib.sha256(command.encode()).hexdigest()[:12]}.txt"
    if not kept.exists():
        partial = kept.with_suffix(".partial")
        start = time.monotonic()
        with partial.open("w") as output:
            print(f"$ {command}", file=output, flush=True)
            status = subprocess.call(command, shell=True, cwd=ROOT, env=environment, stdout=output)
        print(f"{time.monotonic() - start:5.0f} s  {command}", f"FAILED, see {partial}" if status else "", flush=True)
        if status:
            return None
        partial.rename(kept)
    return kept.read_text()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of ImageNet photos, named CLASSINDEX_label.jpg")
    photos = parser.parse_args().photos.resolve()
    if not any(photos.glob("*.jpg")):
        parser.error(f"{photos} holds no .jpg file")
    commit = measured_commit()
    folder = ROOT / "build/figures" / commit
    folder.mkdir(parents=True, exist_ok=True)
    # Every library runs at its defaults. OPENBLAS_CORETYPE, for one, can halve OpenBLAS's speed.
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith(("LLAS_", "OMP_", "OPENBLAS_", "MKL_", "BLIS_"))}
    environment |= {"PHOTOS": str(photos), "COMMIT": commit, "PYTHONDONTWRITEBYTECODE": "1",
                    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    outputs = [output_of(command, folder, environment) for command in COMMAND.findall(PAGE.read_text())]
    if None in outputs:
        raise SystemExit("the page is unchanged, as a command failed")
    page = PAGE.read_text()
    tables = [re.sub(r" +\|", " |", re.sub(r"-{4,}", "---", table))
              for output in outputs for table in TABLE.findall(str(output))]
    if len(tables) != (places := len(TABLE.findall(page))):
        raise SystemExit(f"the commands printed {len(tables)} tables, but the page has {places}")
    PAGE.write_text(TABLE.sub(lambda _: tables.pop(0), page))


if __name__ == "__main__":
    main()
