/// @file
/// Keeps one warning out of llas's own code. Each header that the manual names uses these macros.
#pragma once

// Sizes are the signed Index, and the standard library's are unsigned, so -Wsign-conversion, which
// Clang's -Wconversion implies, would ask for a cast at hundreds of subscripts.
#define LLAS_BEGIN_SIGNED_SIZES \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wsign-conversion\"")
#define LLAS_END_SIGNED_SIZES _Pragma("GCC diagnostic pop")
