#!/usr/bin/env bash
# Usage: installed_test.sh BUILD | --from-git
# Builds and runs an outside project, with the engine that BUILD installs or with a clone of HEAD.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ $1 == --from-git ]]; then
  source=(-DLLAS_GIT_URL="file://$(realpath "$here/../..")" -DLLAS_GIT_TAG="$(git -C "$here" rev-parse HEAD)")
else
  cmake --install "$1" --prefix "$work/prefix" >/dev/null
  cmake --install "$1" --prefix "$work/prefix" --component onnx >/dev/null
  source=(-DCMAKE_PREFIX_PATH="$work/prefix")
fi
cmake -S "$here/installed" -B "$work/build" "${source[@]}" >/dev/null
cmake --build "$work/build" --target consumer >/dev/null
"$work/build/consumer" "$here/fixtures/models/network/model.onnx"
