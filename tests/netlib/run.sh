#!/usr/bin/env bash
# Usage: run.sh SHIM TESTERS. Runs Netlib's cblas testers, from the folder TESTERS, on the shim.
set -euo pipefail
shim=$1 testers=$2
if [[ ! -x $testers/xscblat3 ]]; then
  echo "skipped: Netlib's testers (Debian's libblas-test) are not installed"
  exit 77
fi

# Row-major only, no error exits, sizes up to the testers' limit, and only llas's level 2.
input() {
  [[ $2 == 1 ]] && return
  sed -E -e '5s/^T/F/' -e '6s/^2/1/' -e '9s/^0 1 2 3 5 9  /0 1 2 7 17 65/' \
    -e '/^cblas_.(gemv|ger|gemm|symm|trmm|trsm|syrk|syr2k) /!s/^(cblas_[a-z0-9]+ +)T/\1F/' \
    "$testers/$1in$2"
}

# The testers exit with 0 whatever happens, so count the routines that they report as passed.
count_passed() {
  local report
  report=$(input "$1" "$2" | LD_LIBRARY_PATH=$testers LD_PRELOAD=$shim \
    "$testers/x$1cblat$2" 2>&1) || true
  [[ -v SHIM_BROKEN ]] || echo "$report" >&2
  grep -c -E -- '-- PASS --|PASSED THE ROW-MAJOR' <<<"$report" || true
}

routines=(0 10 2 6)
for type in s d; do
  for level in 1 2 3; do
    passed=$(count_passed $type $level)
    passed_broken=$(SHIM_BROKEN=1 count_passed $type $level)
    echo "x${type}cblat$level: $passed of ${routines[level]} pass, and $passed_broken when broken"
    [[ $passed == "${routines[level]}" && $passed_broken == 0 ]] || exit 1
  done
done
