#!/usr/bin/env bash
# Usage: netlib.sh LIBRARY TESTERS [PROBE...]
# Runs Netlib's Fortran and CBLAS testers, from the folder TESTERS, on llas's LIBRARY. The command
# PROBE may skip the test, by its status.
set -euo pipefail
library=$(realpath -s "$1") testers=$2
"${@:3}"
if [[ ! -x $testers/xscblat3 ]]; then
  echo "skipped: Netlib's testers (Debian's libblas-test) are not installed"
  exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export LD_LIBRARY_PATH=${library%/*}

# check TESTER INPUT PASSES: the testers exit with 0 whatever happens, so read what they report.
# The sizes are raised to their limit.
check() {
  local report passed
  grep -q -F "=> $library " <<<"$(ldd "$testers/$1")" || { echo "$1 does not load $library"; exit 1; }
  report=$(
    sed -E 's/^0 1 2 3 5 9  /0 1 2 7 17 65/' "$2" | "$testers/$1" 2>&1
    find . -name '*.out' -exec cat {} \; -delete
  ) || true
  passed=$(grep -c -E -- '-- PASS --|PASSED THE' <<<"$report" || true)
  echo "$1: $passed of $3 checks pass"
  if [[ $passed != "$3" ]] || grep -q -E 'FAIL|FATAL|SUSPECT|\*\*\*\*\*' <<<"$report"; then
    echo "$report"
    exit 1
  fi
}

# How many routines each tester has: Fortran's level 1, CBLAS's level 1, level 2 and level 3.
declare -A routines=([s]="13 10 16 6" [d]="13 10 16 6" [c]="10 10 17 9" [z]="10 10 17 9")
for type in s d c z; do
  read -r -a count <<<"${routines[$type]}"
  check "xblat1$type" /dev/null "${count[0]}"
  check "x${type}cblat1" /dev/null "${count[1]}"
  for level in 2 3; do
    # Each routine reports on its error exits, and on each layout.
    check "xblat$level$type" "$testers/${type}blat$level.in" $((2 * count[level]))
    check "x${type}cblat$level" "$testers/${type}in$level" $((3 * count[level]))
  done
done
