/// @file
/// With LLAS_USE_CBLAS defined, hands float and double calls to the cblas that is linked.
#pragma once

#include "llas/blas/arguments.hpp"

#ifdef LLAS_USE_CBLAS
#include <cblas.h>

#include <limits>
#include <utility>
#endif

namespace llas::detail {

/// Whether cblas took a call, and what it returned.
template <class T>
struct CblasOutcome {
  bool taken = false;
  T value{};
  explicit operator bool() const { return taken; }
};

#ifdef LLAS_USE_CBLAS

template <class Argument>
bool fits_cblas(Argument argument) {
  if constexpr (std::same_as<Argument, Index>) {
    constexpr Index most = std::numeric_limits<int>::max();
    return -most <= argument && argument <= most;
  } else {
    return true;
  }
}

template <class Argument>
auto to_cblas(Argument argument) {
  if constexpr (std::same_as<Argument, Index>) {
    return static_cast<int>(argument);
  } else if constexpr (std::same_as<Argument, bool>) {
    return argument ? CblasTrans : CblasNoTrans;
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

/// Declines other element types, and sizes beyond int; llas's own kernels then do the work.
template <class T, class ForFloat, class ForDouble, class... Arguments>
CblasOutcome<T> call_cblas(ForFloat for_float, ForDouble for_double, Arguments... arguments) {
  if (!(... && fits_cblas(arguments))) return {};
  if constexpr (Real<T>) {
    const auto routine = std::get<std::same_as<T, double>>(std::pair(for_float, for_double));
    if constexpr (std::is_void_v<decltype(routine(to_cblas(arguments)...))>) {
      routine(to_cblas(arguments)...);
      return {true};
    } else {
      return {true, routine(to_cblas(arguments)...)};
    }
  } else {
    return {};
  }
}

#define LLAS_TRY_CBLAS(T, routine, ...) \
  ::llas::detail::call_cblas<T>(cblas_s##routine, cblas_d##routine, __VA_ARGS__)

#else

/// Offers a call to cblas, and gives a CblasOutcome.
#define LLAS_TRY_CBLAS(T, routine, ...) ::llas::detail::CblasOutcome<T>()

#endif

}  // namespace llas::detail
