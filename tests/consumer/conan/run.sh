#!/usr/bin/env bash
# Usage: tests/consumer/conan/run.sh CONAN
# Makes the Conan package in an empty cache, with no remote, and runs a program on it.
set -euo pipefail
conan=$1
here=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CONAN_HOME=$work/home

"$conan" profile detect
"$conan" create "$here/../../../packaging/conan" --no-remote --settings compiler.cppstd=20 \
  --test-folder "$here" --conf tools.cmake.cmake_layout:test_folder="$work/test"
