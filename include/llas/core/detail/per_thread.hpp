/// @file
/// A thread's own object of a type that has a destructor.
#pragma once

#if defined(_WIN32) && !defined(__clang__)
#include <cxxabi.h>

extern "C" void* __dso_handle;
#endif

namespace llas::detail {

/// The calling thread's one T, which lasts until the thread ends.
template <class T>
T& per_thread() {
#if defined(_WIN32) && !defined(__clang__)
  // GCC for Windows may free a thread_local's memory before it calls the destructor.
  thread_local T* object = nullptr;
  if (object == nullptr) {
    object = new T;
    abi::__cxa_thread_atexit([](void* own) { delete static_cast<T*>(own); }, object, &__dso_handle);
  }
  return *object;
#else
  thread_local T object;
  return object;
#endif
}

}  // namespace llas::detail
