/// @file
/// The level-1 routines that reduce vectors to a number.
///
/// As in reference BLAS, a negative increment starts at the far end, except that asum and the
/// searches take an increment below 1 to mean an empty vector.
#pragma once

#include "llas/blas/arguments.hpp"
#include "llas/blas/detail/cblas_route.hpp"
#include "llas/blas/detail/vector_sums.hpp"

namespace llas {
namespace detail {

template <Extreme Kind, Number T>
Index find_extreme_in(Range range, const T* x, Index incx, Index best) {
  T best_size = magnitude(x[best * incx]);
  for (Index i = range.begin; i < range.end && best_size == best_size; ++i) {
    const T size = magnitude(x[i * incx]);
    if (!(Kind == Extreme::largest ? size <= best_size : size >= best_size)) {
      best = i;
      best_size = size;
    }
  }
  return best;
}

template <Extreme Kind, Number T>
Index find_extreme(const char* routine, Index n, const T* x, Index incx) {
  if (!has_elements(routine, n, x) || incx < 1) return 0;
  Index best = 0;
  for (Range part : blocks({0, n}, Index{1} << 30)) {  // the kernel keeps indices in its lanes
    if constexpr (Real<T>) {
      if (incx == 1 && part.size() >= LLAS_DISPATCH(search_run<T>)) {
        part.begin += LLAS_DISPATCH(find_extreme_vectors<Kind, T>)(part.size(), x + part.begin);
        part.end = part.begin + 1;
      }
    }
    best = find_extreme_in<Kind>(part, x, incx, best);
  }
  return best;
}

template <std::floating_point T>
T square_root(T value) {
  if constexpr (Real<T>) return static_cast<T>(__builtin_sqrt(static_cast<double>(value)));
  return static_cast<T>(__builtin_sqrtl(value));
}

/// The norm of a vector whose squares overflow or underflow.
template <std::floating_point T>
[[gnu::noinline]] T rescaled_norm(Index n, const T* x, Index incx) {
  const T largest = magnitude(x[find_extreme_in<Extreme::largest>({0, n}, x, incx, 0) * incx]);
  if (!(largest > 0 && largest <= std::numeric_limits<T>::max())) return largest;
  const auto squares = sum_blocks<Total<T>>(n, bytes_of<T>, [&](Range block) {
    return sum_one_by_one<Total<T>>(block, [&](Index i) {
      const Total<T> ratio = static_cast<Total<T>>(x[i * incx]) / largest;
      return ratio * ratio;
    });
  });
  return static_cast<T>(largest * square_root(squares));
}

}  // namespace detail

/// The sum of |x[i]|.
template <Number T>
T asum(Index n, const T* x, Index incx) {
  if (!detail::has_elements("asum", n, x) || incx < 1) return 0;
  if (n <= detail::sum_block && incx == 1) {  // cblas sums others in too few chains to be accurate
    if (const auto routed = detail::cblas::asum<T>(n, x, incx)) return routed.value;
  }
  return static_cast<T>(detail::sum_vector<detail::Term::magnitude>(n, x, incx, x, incx));
}

/// The sum of x[i]·y[i].
template <Number T>
T dot(Index n, const T* x, Index incx, const T* y, Index incy) {
  if (!detail::has_elements("dot", n, x, y)) return 0;
  if (n <= detail::sum_block && incx == 1 && incy == 1) {
    if (const auto routed = detail::cblas::dot<T>(n, x, incx, y, incy)) return routed.value;
  }
  return static_cast<T>(detail::sum_vector<detail::Term::product>(
      n, detail::first_element(x, n, incx), incx, detail::first_element(y, n, incy), incy));
}

/// The Euclidean norm. It is accurate even where the squares would overflow or underflow.
template <std::floating_point T>
T nrm2(Index n, const T* x, Index incx) {
  using Limits = std::numeric_limits<T>;
  if (!detail::has_elements("nrm2", n, x)) return 0;
  x = detail::first_element(x, n, incx);
  const auto squares = detail::sum_vector<detail::Term::square>(n, x, incx, x, incx);
  const T negligible_underflow = static_cast<T>(n) * (Limits::min() / Limits::epsilon());
  if (squares >= negligible_underflow && squares <= Limits::max()) {
    return static_cast<T>(detail::square_root(squares));
  }
  return detail::rescaled_norm(n, x, incx);
}

/// The zero-based index of the first NaN, or else of the first largest |x[i]|; 0 if empty.
template <Number T>
Index iamax(Index n, const T* x, Index incx) {
  return detail::find_extreme<detail::Extreme::largest>("iamax", n, x, incx);
}

/// The zero-based index of the first NaN, or else of the first smallest |x[i]|; 0 if empty.
template <Number T>
Index iamin(Index n, const T* x, Index incx) {
  return detail::find_extreme<detail::Extreme::smallest>("iamin", n, x, incx);
}

/// The largest |x[i]|; NaN if there is one, and 0 if empty.
template <Number T>
T amax(Index n, const T* x, Index incx) {
  const Index index = detail::find_extreme<detail::Extreme::largest>("amax", n, x, incx);
  return n == 0 || incx < 1 ? T{0} : detail::magnitude(x[index * incx]);
}

/// The smallest |x[i]|; NaN if there is one, and 0 if empty.
template <Number T>
T amin(Index n, const T* x, Index incx) {
  const Index index = detail::find_extreme<detail::Extreme::smallest>("amin", n, x, incx);
  return n == 0 || incx < 1 ? T{0} : detail::magnitude(x[index * incx]);
}

}  // namespace llas
