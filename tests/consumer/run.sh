#!/usr/bin/env bash
# Builds and runs a small program outside the checkout, in each way that a user can get llas.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$root/tests/consumer/project" "$work"
cd "$work"

by_hand() {
  echo "consumer: $*"
  "$@" -std=c++20 -Wall -Wextra -Werror project/main.cpp project/product.cpp -o program
  ./program
}
by_hand g++ -O2 -I"$root/include"
if [[ $(uname -m) == x86_64 ]]; then
  echo "consumer: on a CPU without AVX"
  qemu-x86_64 -cpu Nehalem program
fi
by_hand clang++ -O2 -I"$root/include"
by_hand g++ -O0 -I"$root/include"
by_hand clang++ -O0 -I"$root/include"

# The linker keeps the first file's copy of each inline function, so both orders are tried.
for compiler in g++ clang++; do
  compile=("$compiler" -std=c++20 -O2 -Wall -Wextra -Werror -I"$root/include" -c)
  "${compile[@]}" "$root/tests/consumer/flags/main.cpp" &
  for flag in -march=native -ffast-math; do
    echo "consumer: $compiler, one file with $flag"
    "${compile[@]}" "$flag" "$root/tests/consumer/flags/other.cpp"
    wait
    for objects in "main.o other.o" "other.o main.o"; do
      # shellcheck disable=SC2086
      "$compiler" $objects -o mixed
      LLAS_ISA=portable ./mixed
      ./mixed
    done
  done
done

cmake -S "$root" -B package -DLLAS_BUILD_{TESTS,EXAMPLES,BENCHMARKS}=OFF >/dev/null
(cd package && cpack >/dev/null)
mkdir prefix
tar -xzf package/llas-*.tar.gz -C prefix --strip-components=1
read -r -a flags < <(PKG_CONFIG_PATH=$work/prefix/share/pkgconfig pkg-config --cflags --libs llas)
by_hand g++ "${flags[@]}"

# A consumer needs none of the packages of llas's own programs, and builds none of those.
by_cmake() {
  echo "consumer: $*"
  rm -rf build
  cmake -S project -B build --no-warn-unused-cli "$@" \
    -DCMAKE_DISABLE_FIND_PACKAGE_{doctest,CLI11,JPEG,CURL,jsoncpp}=ON >/dev/null
  cmake --build build --parallel 2 >/dev/null
  build/consumer
  [[ $(find build -name '*.cpp.o' | wc -l) == 2 ]]
}
by_cmake -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build build --target archive >/dev/null
build/archive
by_cmake -DLLAS_FOLDER="$root" -DLLAS_LIBZIP_LIBRARY=OFF
by_cmake -DLLAS_GIT_URL="file://$root" -DLLAS_GIT_TAG="$(git -C "$root" rev-parse HEAD)"
