#!/usr/bin/env bash
# Usage: tests/release/run.sh PYTHON
# Builds the programs of 0.1.0's manual against that release and against this tree, and compares what
# they print. It needs the git history, libstb-dev and a Python with onnx. CXXFLAGS replaces the flags.
set -euo pipefail
cd "$(dirname "$0")/../.."
python=$1
work=$PWD/build/release
# 0.1.0 does not know the macro, so it is held to the same kernels when it runs.
[[ -v CXXFLAGS ]] || export CXXFLAGS="-O0 -DLLAS_PORTABLE_ONLY" LLAS_ISA=portable

mkdir -p "$work/source"
git archive 2192256 | tar -x -C "$work/source"
"$python" tests/release/programs.py extract "$work"

# build NAME TREE
build() {
  cmake -S tests/release/project -B "$work/$1" -G Ninja --log-level=WARNING -DTREE="$2" \
    -DPROGRAMS="$work/programs" -DCMAKE_CXX_FLAGS="$CXXFLAGS" >/dev/null
  cmake --build "$work/$1"
}
build old "$work/source"
build new "$PWD"
"$python" tests/release/programs.py compare "$work"
