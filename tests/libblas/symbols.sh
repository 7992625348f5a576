#!/usr/bin/env bash
# Usage: symbols.sh LIBRARY REFERENCE
# The library exports what the reference does, and gemmtr, and nothing else.
set -euo pipefail
if [[ ! -f $2 ]]; then
  echo "skipped: the reference BLAS (Debian's libblas3) is not installed"
  exit 77
fi
exports() { nm -D --defined-only --format=just-symbols "$1"; }
diff <(exports "$1" | sort) <({ exports "$2" && printf '%s\n' {s,d,c,z}gemmtr_ cblas_{s,d,c,z}gemmtr; } | sort -u)
