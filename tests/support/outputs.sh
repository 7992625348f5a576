# shellcheck shell=bash
# Helpers for the tests of what a program writes and leaves alone. They follow those of cli.sh.

snapshot() { find . ! -name out ! -name err ! -type d -printf '%p %i %s %T@\n' -o -type d -print | sort; }

# spares PATTERN COMMAND...: it is refused before it has printed anything or touched a file.
spares() {
  local before
  before=$(snapshot)
  refuses "$@"
  [[ ! -s out && $(snapshot) == "$before" ]] || fail "it did some work: ${*:2}"
}

# contains FOLDER NAMES: the folder holds exactly these, in the order of their bytes.
contains() { holds test "$(find "$1" -mindepth 1 -printf '%f\n' | LC_ALL=C sort | xargs)" = "$2"; }

# skip_without_stamps FAILURES: ends the test here if files have no extended attributes.
skip_without_stamps() {
  setfattr -n user.test -v 1 . 2>/dev/null && return
  (($1 > 0)) && exit 1
  echo "SKIPPED: earlier runs' files, as setfattr cannot set an extended attribute here"
  exit 77
}
