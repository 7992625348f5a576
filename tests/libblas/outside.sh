#!/usr/bin/env bash
# Usage: outside.sh lapack|numpy|mpi [FOLDER]
# Runs other people's suites on the libblas.so.3 in FOLDER, which is build/lib unless given, under the
# reference LAPACK. Their reports stay in build/outside.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
system=/usr/lib/$(g++ -print-multiarch)
folder=$(realpath "${2:-$root/build/lib}")
work=$root/build/outside/$1-${folder##*/}
rm -rf "$work" && mkdir -p "$work" && cd "$work"
export LD_LIBRARY_PATH=$folder:$system/lapack

# prove COMMAND...: the loader must bind the command's dgemm to the library, and to no other.
prove() {
  LD_BIND_NOW=1 LD_DEBUG=bindings LD_DEBUG_OUTPUT=bindings "$@" </dev/null >/dev/null 2>&1 || true
  local bound
  bound=$(sed -n -E 's/.* to (.*) \[0\]: normal symbol .(cblas_dgemm|[sdcz]gemm_).$/\1/p' bindings.* | sort -u)
  rm bindings.*
  [[ $bound == "$folder/libblas.so.3" ]] || { echo "$1 takes gemm from: $bound"; exit 1; }
}

lapack() {
  local type input tester
  for type in s d c z; do
    prove "$system/lapack/xlintst$type"
    prove "$system/lapack/xeigtst$type"
    echo "xlintst$type ${type}test" && echo "xlintstrf$type ${type}test_rfp"
    for input in nep sep se2 svd glm gqr gsv csd lse "$type"{ec,ed,gg,gd,sb,sg,bb,bal,bak,gbal,gbak}; do
      echo "xeigtst$type $input"
    done
  done >runs
  printf '%s\n' "xlintstds dstest" "xlintstzc zctest" >>runs
  ulimit -s unlimited # the complex testers keep their matrices on the stack
  while read -r tester input; do
    (($(jobs -r | wc -l) < $(nproc))) || wait -n
    {
      OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 "$system/lapack/$tester" <"$system/lapack/$input.in" ||
        echo "the tester ended with status $?"
    } >"$tester.$input.txt" 2>&1 &
  done <runs
  wait
  awk '/passed the threshold/ { sub(/.*\( */, ""); run += $1 }
    /out of .* tests failed/ { print FILENAME ":" $0; sub(/ *out of/, ""); sub(/.*: */, ""); failed += $1; run += $2 }
    /the tester ended|error messages recorded|failed the tests of the error exits|illegal value|is invalid/ { print FILENAME ":" $0; ++errors }
    END { print run " tests, " failed + 0 " failures, " errors + 0 " other errors"; exit errors > 0 }' ./*.txt
}

numpy() {
  prove /usr/bin/python3 -c 'import scipy.linalg'
  local suite=(/usr/bin/python3 -m pytest -q -rfE -p no:cacheprovider --pyargs numpy.linalg scipy.linalg)
  failures() { sed -n -E 's/^(FAILED|ERROR) ([^ ]*).*/\2/p' "$1" | sort; }
  LD_LIBRARY_PATH=$system/blas:$system/lapack "${suite[@]}" >reference.txt 2>&1 &
  "${suite[@]}" >library.txt 2>&1 || true
  wait
  tail -n 1 reference.txt library.txt
  grep -q -E '[0-9]+ passed' library.txt
  ! comm -13 <(failures reference.txt) <(failures library.txt) | grep .
}

mpi() {
  # Debian's example input, with matrices of order 3000 on a grid of 1 × 2.
  sed -E -e 's/^[0-9]+( +Ns)/3000\1/' -e 's/^[0-9]+( +Ps)/1\1/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
  prove hpcc
  rm -f hpccoutf.txt
  OMP_NUM_THREADS=1 mpirun --allow-run-as-root --oversubscribe -np 2 -x LD_LIBRARY_PATH -x OMP_NUM_THREADS hpcc
  grep -E '^(CommWorldProcs|HPL_Tflops|Success)=|Ax-b.*(PASSED|FAILED)' hpccoutf.txt
  grep -q -E 'Ax-b.*PASSED' hpccoutf.txt
  grep -q '^Success=1' hpccoutf.txt
}

"$1"
