#!/usr/bin/env bash
# Usage: installed_test.sh BUILD. Installs the engine, and builds and runs an outside project with it.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$1" --prefix "$work/prefix" >/dev/null
cmake --install "$1" --prefix "$work/prefix" --component onnx >/dev/null
cmake -S "$here/installed" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build "$work/build" >/dev/null
"$work/build/consumer" "$here/fixtures/models/network/model.onnx"
