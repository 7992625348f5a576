/// @file
/// With LLAS_USE_CBLAS defined, hands float and double calls to the cblas that is linked. Each
/// function takes a public routine's checked arguments, and says whether cblas did the work.
#pragma once

#include "llas/blas/arguments.hpp"

#ifdef LLAS_USE_CBLAS
#include <cblas.h>

#include <limits>
#include <utility>
#endif

namespace llas::detail::cblas {

/// Whether cblas took a call, and what it returned.
template <class T>
struct Outcome {
  bool taken = false;
  RealOf<T> value{};
  explicit operator bool() const { return taken; }
};

#ifdef LLAS_USE_CBLAS

template <class Argument>
bool fits(Argument argument) {
  if constexpr (std::same_as<Argument, Index>) {
    constexpr Index most = std::numeric_limits<int>::max();
    return -most <= argument && argument <= most;
  } else {
    return true;
  }
}

template <class Argument>
auto convert(Argument argument) {
  if constexpr (std::same_as<Argument, Index>) {
    return static_cast<int>(argument);
  } else if constexpr (std::same_as<Argument, Order>) {
    return argument == Order::row_major ? CblasRowMajor : CblasColMajor;
  } else if constexpr (std::same_as<Argument, Trans>) {
    return argument.transposes ? CblasTrans : CblasNoTrans;
  } else if constexpr (std::same_as<Argument, Side>) {
    return argument == Side::left ? CblasLeft : CblasRight;
  } else if constexpr (std::same_as<Argument, Uplo>) {
    return argument == Uplo::upper ? CblasUpper : CblasLower;
  } else if constexpr (std::same_as<Argument, Diag>) {
    return argument == Diag::unit ? CblasUnit : CblasNonUnit;
  } else {
    return argument;
  }
}

/// Declines other element types, and sizes beyond int.
template <class T, class ForFloat, class ForDouble, class... Arguments>
Outcome<T> call(ForFloat for_float, ForDouble for_double, Arguments... arguments) {
  if (!(... && fits(arguments))) return {};
  if constexpr (Real<T>) {
    const auto routine = std::get<std::same_as<T, double>>(std::pair(for_float, for_double));
    if constexpr (std::is_void_v<decltype(routine(convert(arguments)...))>) {
      routine(convert(arguments)...);
      return {true};
    } else {
      return {true, routine(convert(arguments)...)};
    }
  } else {
    return {};
  }
}

#define LLAS_ROUTE(name)                                        \
  template <class T, class... Arguments>                        \
  Outcome<T> name(Arguments... arguments) {                     \
    return call<T>(cblas_s##name, cblas_d##name, arguments...); \
  }

#else

#define LLAS_ROUTE(name)                               \
  template <class T, class... Arguments>               \
  constexpr Outcome<T> name(Arguments... /*unused*/) { \
    return {};                                         \
  }

#endif

LLAS_ROUTE(asum)
LLAS_ROUTE(dot)
LLAS_ROUTE(axpy)
LLAS_ROUTE(scal)
LLAS_ROUTE(copy)
LLAS_ROUTE(swap)
LLAS_ROUTE(rot)
LLAS_ROUTE(gemv)
LLAS_ROUTE(ger)
LLAS_ROUTE(gemm)
LLAS_ROUTE(symm)
LLAS_ROUTE(syrk)
LLAS_ROUTE(syr2k)
LLAS_ROUTE(trmm)
LLAS_ROUTE(trsm)

#undef LLAS_ROUTE

}  // namespace llas::detail::cblas
