# Helpers for the tests of a command line. They run in a folder of their own.
set -uo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
failures=0

fail() {
  echo "FAILED: $*"
  cat out err
  failures=$((failures + 1))
}

# succeeds PATTERN COMMAND...: the status is 0, and a line of the output matches.
succeeds() {
  { "${@:2}" >out 2>err && grep -q -E -- "$1" out err; } || fail "${*:2}"
}

# refuses PATTERN COMMAND...: the status is 1 or 2, with one line on stderr, which matches.
refuses() {
  "${@:2}" >out 2>err
  [[ $? == [12] && $(wc -l <err) == 1 ]] && grep -q -E -- "$1" err || fail "${*:2}"
}

# holds COMMAND...
holds() { "$@" || fail "$*"; }
