#!/usr/bin/env bash
# Tries the headers with other compilers and for other systems. docs/platforms.md has the results.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$PWD/build/platforms
# shellcheck source=tests/support/libcxx.sh
source tests/support/libcxx.sh

usage() {
  cat <<'END'
usage: tests/platforms/run.sh CHECK...
  warnings       no warning from g++ and clang++
  headers        the same from clang++ for each header alone
  compilers      the same for each compiler, standard library and standard (needs micromamba)
  newest-gcc     run the tests with the newest GCC at -O2 (needs micromamba)
  libcxx         run the tests with Clang 19 and libc++
  macos          compile the tests for macOS on Arm
  windows        build the tests with MinGW, and run them under wine
  windows-avx    the same with the AVX kernels, and look for aligned moves in their code
  windows-clang  build the library test with Zig's Clang, and run it under wine
END
}

strict=(-Wall -Wextra -Wconversion -Wshadow -Werror -include tests/platforms/globals.hpp)
common=(-Iinclude -Itests -isystem "$work/headers" -DDOCTEST_CONFIG_SUPER_FAST_ASSERTS
  '-DFIXTURES="tests/io/fixtures"')
own_tests=(tests/platforms/library_test.cpp tests/platforms/system_test.cpp)
format_tests=(tests/io/csv_test.cpp tests/io/files_test.cpp)

# A cross compiler must see the dependencies' headers, and no others of this system.
link_headers() {
  mkdir -p "$work/headers"
  ln -sf /usr/include/{doctest,jsoncpp/json,zip.h,zipconf.h} "$work/headers"
}

# parse_tests COMPILER [FLAG...] compiles the tests as one file, which parses the headers once.
parse_tests() {
  echo "$*"
  printf '#include "%s"\n' "${own_tests[@]}" |
    "$@" "${strict[@]}" "${common[@]}" -fsyntax-only -x c++ -
}

# compile FOLDER SOURCE... makes objects in a fresh FOLDER, with the command in the array `cxx`.
compile() {
  local folder=$work/$1 source
  rm -rf "$folder"
  mkdir -p "$folder"
  for source in "${@:2}"; do
    echo "compiling $source"
    "${cxx[@]}" -std=c++20 "${common[@]}" -c "$source" -o "$folder/$(basename "$source").o"
  done
}

# Debian has neither jsoncpp nor libzip for Windows or libc++, so they are built from its sources.
unpack_sources() {
  [[ -d $work/libzip/lib ]] && return
  mkdir -p "$work"/{apt/lists/partial,apt/sources,libjsoncpp,libzip}
  (
    cd "$work/apt"
    sed 's/^Types:.*/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >sources/debian.sources
    apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$PWD/sources"
      -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
    "${apt[@]}" update
    for package in libjsoncpp libzip; do
      "${apt[@]}" source --download-only $package
      tar -xf "$package"_*.orig.tar.?z --strip-components=1 -C "../$package"
    done
  )
}

build_windows_libzip() {
  ./run install libz-mingw-w64-dev
  cmake -S "$work/libzip" -B "$work/libzip/build" -G Ninja --log-level=ERROR -Wno-dev \
    -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc-posix \
    -DCMAKE_PREFIX_PATH=/usr/x86_64-w64-mingw32 -DBUILD_{SHARED_LIBS,TOOLS,REGRESS,EXAMPLES,DOC}=OFF \
    -DENABLE_{GNUTLS,MBEDTLS,OPENSSL,WINDOWS_CRYPTO,BZIP2,LZMA}=OFF
  cmake --build "$work/libzip/build" --parallel 1 >/dev/null
}

fetch_newest_gcc() {
  [[ -d $work/gcc ]] || micromamba create -q -y -p "$work/gcc" -c conda-forge gxx_linux-64
  newest_gcc=$work/gcc/bin/x86_64-conda-linux-gnu-g++
}

fetch_zig() {
  ./run install python3-venv
  [[ -d $work/zig ]] || { python3 -m venv "$work/zig" && "$work/zig/bin/pip" install -q ziglang; }
  zig=("$work/zig/bin/python" -m ziglang c++ -g0)
}

run_each_isa_under_wine() {
  local isa
  for isa in avx2 avx512; do
    LLAS_ISA=$isa wine "$1" || (($? == 77)) # which says that it was skipped
  done
}

prepare_windows() {
  ./run install g++-mingw-w64-x86-64-posix wine wine64
  cxx=(x86_64-w64-mingw32-g++-posix -fopenmp "-Wa,-mbig-obj")
  # warn+heap fills freed memory, so that a use of it shows.
  export WINEPREFIX=$work/wine WINEDEBUG=-all,warn+heap OMP_NUM_THREADS=3
}

check_warnings() {
  ./run install clang libomp-dev
  parse_tests g++ -std=c++20 -fopenmp
  parse_tests clang++ -std=c++20 -fopenmp
}

check_compilers() {
  ./run install clang libomp-dev g++-aarch64-linux-gnu
  unpack_libcxx
  fetch_newest_gcc
  local standard
  for standard in -std=c++20 -std=c++2b; do
    parse_tests "$newest_gcc" $standard -fopenmp
    parse_tests clang++-19 $standard "${libcxx_compile[@]}"
    parse_tests clang++-19 $standard
    parse_tests clang++ $standard -fopenmp
    parse_tests g++ $standard -fopenmp
  done
  parse_tests aarch64-linux-gnu-g++ -std=c++20 -fopenmp
}

check_headers() {
  ./run install clang
  # A header that comes first cannot count on another to turn -Wsign-conversion off.
  local header
  for header in include/llas/{,io/}*.hpp include/llas/{tensor/tensor,train/checkpoint}.hpp; do
    echo "#include <${header#include/}>" |
      clang++ -std=c++20 "${strict[@]}" -Iinclude -fsyntax-only -x c++ -
  done
}

# Some of GCC's warnings come only from its optimiser.
check_newest_gcc() {
  ./run install
  fetch_newest_gcc
  cxx=("$newest_gcc" -O2 -fopenmp "${strict[@]}")
  compile newest-gcc tests/support/main.cpp tests/platforms/library_test.cpp
  "${cxx[@]}" "$work"/newest-gcc/*.o "-Wl,-rpath,$work/gcc/lib" -o "$work/newest-gcc/tests"
  "$work/newest-gcc/tests"
}

check_libcxx() {
  unpack_libcxx
  unpack_sources
  cxx=(clang++-19 "${libcxx_compile[@]}" -DLLAS_PORTABLE_ONLY)
  compile libcxx-tests tests/support/main.cpp "${own_tests[@]}" "${format_tests[@]}" \
    "$work"/libjsoncpp/src/lib_json/*.cpp
  clang++-19 "$work"/libcxx-tests/*.o "${libcxx_link[@]}" -lzip \
    -o "$work/libcxx-tests/tests"
  # That test has subnormal doubles, which jsoncpp cannot read with libc++.
  "$work/libcxx-tests/tests" '--test-case-exclude=JSON keeps every value*'
}

check_macos() {
  fetch_zig
  # Apple's libc++ has std::to_chars for reals from macOS 13.3 on.
  cxx=("${zig[@]}" -target aarch64-macos.13.3 -O0 "${strict[@]}")
  compile macos "${own_tests[@]}"
}

check_windows() {
  prepare_windows
  unpack_sources
  build_windows_libzip
  cxx+=(-DZIP_STATIC)
  parse_tests "${cxx[@]}" -std=c++20
  compile windows tests/support/main.cpp "${own_tests[@]}" "${format_tests[@]}" \
    "$work"/libjsoncpp/src/lib_json/*.cpp
  "${cxx[@]}" -static "$work"/windows/*.o "$work/libzip/build/lib/libzip.a" -lz \
    -o "$work/windows/tests.exe"
  # That test shortens a mapped file and replaces an open one. Windows allows neither.
  wine "$work/windows/tests.exe" \
    '--test-case-exclude=a file that is written to while it is open*'
}

check_windows_avx() {
  prepare_windows
  cxx+=(-O2 -DLLAS_UNALIGNED_VECTOR_MOVES "-Wa,-muse-unaligned-vector-move")
  compile windows-avx tests/support/main.cpp tests/platforms/library_test.cpp
  local program=$work/windows-avx/tests.exe
  "${cxx[@]}" -static "$work"/windows-avx/*.o -o "$program"
  x86_64-w64-mingw32-objdump -d --no-show-raw-insn "$program" >"$program.s"
  grep -q 'vmovu.*%zmm.*(%rsp)' "$program.s" # there are spills to judge
  if grep -m 10 -E 'vmov(ap[sd]|dqa|nt).*(%[yz]mm.*\(|\(.*%[yz]mm)' "$program.s"; then
    echo "these moves need an alignment that the stack may lack" >&2
    return 1
  fi
  run_each_isa_under_wine "$program"
}

check_windows_clang() {
  prepare_windows
  fetch_zig
  cxx=("${zig[@]}" -target x86_64-windows-gnu -O2)
  compile windows-clang tests/support/main.cpp tests/platforms/library_test.cpp
  "${cxx[@]}" "$work"/windows-clang/*.o -o "$work/windows-clang/tests.exe"
  run_each_isa_under_wine "$work/windows-clang/tests.exe"
}

(($# > 0)) || set -- --help
for check in "$@"; do
  if ! declare -F "check_${check//-/_}" >/dev/null; then
    usage >&2
    exit 2
  fi
  link_headers
  "check_${check//-/_}"
  echo "passed: $check"
done
