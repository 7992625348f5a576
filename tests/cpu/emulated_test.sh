#!/usr/bin/env bash
# Usage: emulated_test.sh PROGRAM
# The choice of kernels on processors that lack one feature, or have a rare vendor.
set -euo pipefail
program=$1
if ! command -v qemu-x86_64 >/dev/null; then
  echo "skipped: qemu-x86_64 is not installed"
  exit 77
fi

status=0
expect() {
  local answer
  answer=$(env -u LLAS_ISA qemu-x86_64 -cpu "$1" "$program" 2>/dev/null) || answer="status $?"
  if [[ $answer != "$2 48" ]]; then
    echo "on $1: $answer, not $2 48"
    status=1
  fi
}
for cpu in Haswell EPYC Dhyana Haswell,vendor=CentaurHauls; do expect $cpu avx2; done
for cpu in Nehalem IvyBridge Haswell,-{f16c,fma,avx2,xsave,popcnt}; do expect "$cpu" portable; done
exit $status
