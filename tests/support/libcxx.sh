# shellcheck shell=bash
# Clang 19 with libc++ 19. Installing that library would remove any other version, so it is only unpacked.

libcxx=$PWD/build/libcxx/usr/lib/llvm-19
# shellcheck disable=SC2034
libcxx_compile=(-nostdinc++ -isystem "$libcxx/include/c++/v1") libcxx_link=(-nostdlib++ "$libcxx"/lib/libc++{,abi}.a)

unpack_libcxx() {
  ./run install clang-19
  [[ -d $libcxx ]] && return
  mkdir -p build/libcxx
  (cd build/libcxx && apt-get download -qq libc++-19-dev libc++abi-19-dev &&
    for package in *.deb; do dpkg -x "$package" .; done)
}
