/// @file
/// Libraries that are loaded when a picture first needs them. Linking libheif and libavif, with the
/// encoders that they bring, would more than double the instructions that start each program.
#pragma once

#include <dlfcn.h>

#include <string>

#include "llas/core/error.hpp"

namespace imaging::codecs {

/// It stays loaded until the program ends.
class SharedLibrary {
 public:
  explicit SharedLibrary(const char* name) : handle_(found(dlopen(name, RTLD_LAZY))) {}

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(found(dlsym(handle_, name)));
  }

 private:
  static void* found(void* address) {
    if (address != nullptr) return address;
    throw llas::Error(std::string("its decoder cannot be loaded: ") + dlerror(),
                      llas::ErrorKind::system);
  }

  void* handle_;
};

}  // namespace imaging::codecs

/// The library's function of that name, with the type that its header declares.
#define IMPORTED(library, name) (library).function<decltype(name)>(#name)
