/// @file
/// The level-1 routines that reduce vectors to a number.
///
/// As in reference BLAS, a negative increment starts at the far end, except that asum and the
/// searches take an increment below 1 to mean an empty vector. These take the size of a complex
/// number to be |re| + |im|.
#pragma once

#include "llas/blas/detail/cblas_route.hpp"
#include "llas/blas/detail/operands.hpp"
#include "llas/blas/detail/vector_sums.hpp"

namespace llas {
namespace detail {

template <Extreme Kind, Scalar T>
Index find_extreme_in(Range range, const T* x, Index incx, Index best) {
  RealOf<T> best_size = taxicab_size(x[best * incx]);
  for (Index i = range.begin; i < range.end && best_size == best_size; ++i) {
    const RealOf<T> size = taxicab_size(x[i * incx]);
    if (!(Kind == Extreme::largest ? size <= best_size : size >= best_size)) {
      best = i;
      best_size = size;
    }
  }
  return best;
}

template <Extreme Kind, Scalar T>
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

template <Complex T>
[[gnu::noinline]] RealOf<T> rescaled_norm(Index n, const T* x, Index incx) {
  const RealOf<T> parts[] = {rescaled_norm(n, as_parts(x), 2 * incx),
                             rescaled_norm(n, as_parts(x) + 1, 2 * incx)};
  return rescaled_norm(2, parts, 1);
}

template <Term Kind, Scalar T>
T dot_product(const char* routine, Index n, const T* x, Index incx, const T* y, Index incy) {
  if (!has_elements(routine, n, x, y)) return T{0};
  if (n <= sum_block && incx == 1 && incy == 1) {
    if (const auto routed = cblas::dot<T>(n, x, incx, y, incy)) return routed.value;
  }
  return static_cast<T>(
      sum_vector<Kind>(n, first_element(x, n, incx), incx, first_element(y, n, incy), incy));
}

}  // namespace detail

/// The sum of |x[i]|.
template <Scalar T>
RealOf<T> asum(Index n, const T* x, Index incx) {
  if (!detail::has_elements("asum", n, x) || incx < 1) return 0;
  if (n <= detail::sum_block && incx == 1) {  // cblas sums others in too few chains to be accurate
    if (const auto routed = detail::cblas::asum<T>(n, x, incx)) return routed.value;
  }
  return static_cast<RealOf<T>>(detail::sum_parts<detail::Term::magnitude>(n, x, incx));
}

/// The sum of x[i]·y[i]. For complex numbers it is BLAS's dotu.
template <Scalar T>
T dot(Index n, const T* x, Index incx, const T* y, Index incy) {
  return detail::dot_product<detail::Term::product>("dot", n, x, incx, y, incy);
}

/// The sum of conj(x[i])·y[i].
template <Scalar T>
T dotc(Index n, const T* x, Index incx, const T* y, Index incy) {
  constexpr auto kind = Complex<T> ? detail::Term::conjugate_product : detail::Term::product;
  return detail::dot_product<kind>("dotc", n, x, incx, y, incy);
}

/// dot for floats, with every product and sum in double.
template <std::same_as<float> T>
double dsdot(Index n, const T* x, Index incx, const T* y, Index incy) {
  if (!detail::has_elements("dsdot", n, x, y)) return 0;
  const auto xs = detail::blas_vector(x, n, incx);
  const auto ys = detail::blas_vector(y, n, incy);
  return detail::sum_one_by_one<double>({0, n}, [&](Index i) { return double{xs[i]} * ys[i]; });
}

/// `start` plus dsdot, rounded once to float.
template <std::same_as<float> T>
T sdsdot(Index n, Coefficient<T> start, const T* x, Index incx, const T* y, Index incy) {
  return static_cast<T>(start + dsdot(n, x, incx, y, incy));
}

/// The Euclidean norm. It is accurate even where the squares would overflow or underflow.
template <Scalar T>
  requires std::floating_point<RealOf<T>>
RealOf<T> nrm2(Index n, const T* x, Index incx) {
  using Limits = std::numeric_limits<RealOf<T>>;
  if (!detail::has_elements("nrm2", n, x)) return 0;
  x = detail::first_element(x, n, incx);
  const auto squares = detail::sum_parts<detail::Term::square>(n, x, incx);
  const auto negligible_underflow = static_cast<RealOf<T>>(n) * (Limits::min() / Limits::epsilon());
  if (squares >= negligible_underflow && squares <= Limits::max()) {
    return static_cast<RealOf<T>>(detail::square_root(squares));
  }
  return detail::rescaled_norm(n, x, incx);
}

/// The zero-based index of the first NaN, or else of the first largest |x[i]|; 0 if empty.
template <Scalar T>
Index iamax(Index n, const T* x, Index incx) {
  return detail::find_extreme<detail::Extreme::largest>("iamax", n, x, incx);
}

/// The zero-based index of the first NaN, or else of the first smallest |x[i]|; 0 if empty.
template <Scalar T>
Index iamin(Index n, const T* x, Index incx) {
  return detail::find_extreme<detail::Extreme::smallest>("iamin", n, x, incx);
}

/// The largest |x[i]|; NaN if there is one, and 0 if empty.
template <Scalar T>
RealOf<T> amax(Index n, const T* x, Index incx) {
  const Index index = detail::find_extreme<detail::Extreme::largest>("amax", n, x, incx);
  return n == 0 || incx < 1 ? RealOf<T>{0} : detail::taxicab_size(x[index * incx]);
}

/// The smallest |x[i]|; NaN if there is one, and 0 if empty.
template <Scalar T>
RealOf<T> amin(Index n, const T* x, Index incx) {
  const Index index = detail::find_extreme<detail::Extreme::smallest>("amin", n, x, incx);
  return n == 0 || incx < 1 ? RealOf<T>{0} : detail::taxicab_size(x[index * incx]);
}

}  // namespace llas
