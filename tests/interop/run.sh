#!/usr/bin/env bash
# Tests include/llas/interop, the gdb printers and the Python lesson, and installs what they need.
set -euo pipefail
cd "$(dirname "$0")/../.."
python=$PWD/build/python/bin/python
tests=$PWD/tests/interop
out=build/interop
mkdir -p $out

./run install clang-tidy-19 libeigen3-dev libfmt-dev gdb python3-dev python3-venv
# shellcheck source=tests/support/libcxx.sh
source tests/support/libcxx.sh
unpack_libcxx
[[ -x $python ]] || python3 -m venv build/python
"$python" -m pip install --quiet --disable-pip-version-check -r examples/python/requirements.txt
site_packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')

flags=(-O0 -DLLAS_PORTABLE_ONLY -DDOCTEST_CONFIG_SUPER_FAST_ASSERTS -I"$PWD/include"
  -Wall -Wextra -Wpedantic -Werror)
cxx20=(-std=c++20 "${flags[@]}" -isystem /usr/include/eigen3 -isystem "$site_packages/tvm_ffi/include")
# In its debug mode, libc++ checks the preconditions of std::layout_stride.
cxx23=(-std=c++23 "${flags[@]}" "${libcxx_compile[@]}" -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_DEBUG)
# Each test includes its header first, which shows that the header compiles on its own.
cxx20_tests=("$tests"/{dlpack,eigen,fmt}_test.cpp)
cxx23_tests=("$tests"/{format,mdspan}_test.cpp)

g++ "${cxx20[@]}" -fsanitize=address "$tests"/main.cpp "${cxx20_tests[@]}" -lfmt -o $out/cxx20
$out/cxx20
clang++-19 "${cxx23[@]}" "$tests"/main.cpp "${cxx23_tests[@]}" "${libcxx_link[@]}" -o $out/cxx23
$out/cxx23

g++ "${cxx20[@]}" -g "$tests"/debugged.cpp -o $out/debugged
"$tests"/gdb_test.sh $out/debugged

CXX=g++ cmake -S examples/python -B $out/lesson -G Ninja --log-level=WARNING -DPython_EXECUTABLE="$python" \
  -DCMAKE_BUILD_TYPE=Quick -DCMAKE_CXX_FLAGS="-O0 -DLLAS_PORTABLE_ONLY" -DCMAKE_COMPILE_WARNING_AS_ERROR=ON \
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DLLAS_USE_OPENMP=OFF >/dev/null
cmake --build $out/lesson --parallel 1
PYTHONPATH=$out/lesson "$python" -B "$tests"/python_test.py

# Files are checked as one, so that llas is parsed once. The stricter warnings are for the headers in
# interop/, which the check of the other headers leaves out.
printf '#include "%s"\n' "${cxx20_tests[@]}" "$tests"/debugged.cpp >$out/cxx20.cpp
printf '#include "%s"\n' "${cxx23_tests[@]}" >$out/cxx23.cpp
tidy=(clang-tidy-19 --quiet --config-file=.clang-tidy --checks='clang-diagnostic-*')
strict=(-Wconversion -Wshadow --system-header-prefix=llas/ --no-system-header-prefix=llas/interop/)
"${tidy[@]}" $out/cxx20.cpp -- "${cxx20[@]}" "${strict[@]}"
"${tidy[@]}" $out/cxx23.cpp -- "${cxx23[@]}" "${strict[@]}"
"${tidy[@]}" -p $out/lesson examples/python/lesson.cpp
