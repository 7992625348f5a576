/// @file
/// Keeps two warnings out of llas's own code. Each header that the manual names uses these macros.
#pragma once

// GCC would compare llas's local names with the program's global ones. Clang does not, so its
// -Wshadow stays on and still checks llas.
#ifdef __clang__
#define LLAS_ALLOW_SHADOWING
#else
#define LLAS_ALLOW_SHADOWING _Pragma("GCC diagnostic ignored \"-Wshadow\"")
#endif

// Sizes are the signed Index, and the standard library's are unsigned, so -Wsign-conversion, which
// Clang's -Wconversion implies, would ask for a cast at hundreds of subscripts.
#define LLAS_BEGIN_QUIET                                                                 \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wsign-conversion\"") \
      LLAS_ALLOW_SHADOWING
#define LLAS_END_QUIET _Pragma("GCC diagnostic pop")
