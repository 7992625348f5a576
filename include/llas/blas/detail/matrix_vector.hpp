/// @file
/// Products of a matrix and a vector, and triangular solves for a vector, unchecked. No extent is
/// zero.
#pragma once

#include "llas/blas/detail/contiguous.hpp"
#include "llas/blas/detail/operands.hpp"
#include "llas/gemm/detail/multiply.hpp"
#include "llas/kernels/vector/band.hpp"

namespace llas::detail {

/// y = alpha·term(i) + beta·y. Where beta is 0, y is not read.
template <class T, std::invocable<Index> TermAt>
void add_terms(T alpha, const TermAt& term, T beta, VectorRef<T> y) {
  for (Index i = 0; i < y.size; ++i) {
    const T old = beta == T{0} ? T{0} : beta == T{1} ? y[i] : times(beta, y[i]);
    const T value = term(i);
    y[i] = static_cast<T>(old + (alpha == T{1} ? value : times(alpha, value)));
  }
}

/// y = beta·y, which is all that a product with alpha = 0 does.
template <class T>
void scale_vector(T beta, VectorRef<T> y) {
  scale_matrix<T>({y.data, y.size, 1, y.stride, 1}, beta);
}

/// y = alpha·A·x + beta·y.
template <class T>
void multiply_vector(T alpha, const MatrixRef<const T>& a, VectorRef<const T> x, T beta,
                     VectorRef<T> y) {
  if (alpha == T{0}) return scale_vector(beta, y);
  const auto multiply_rows = [&](const T* xs, T* ys) {
    multiply<T>({row_major(xs, 1, x.size, x.size), a.transposed(), row_major(ys, 1, y.size, y.size),
                 alpha, beta});
  };
  if (x.stride == 1 && y.stride == 1) return multiply_rows(x.data, y.data);
  const Contiguous<const T> xs(x);
  const Contiguous<T> ys(y, beta != T{0});
  multiply_rows(xs.data(), ys.data());
  ys.write_back();
}

/// The results of one pass over a stored matrix. Its rows are cut into segments with sums of their
/// own, by the shape alone, so that the bits do not depend on the thread count.
template <Pass Kind, class T>
class Swept {
 public:
  Swept(const BandRef<const T>& a, const T* x, const T* factors)
      : segments_(count_segments(a)),
        ld_(round_up(a.cols, line_elements<T>)),
        dots_at_(Kind == Pass::dots ? 0 : segments_ * ld_),
        memory_(dots_at_ + (Kind == Pass::sums ? 0 : a.rows)) {
    T* const sums = memory_.data();
    const auto sweep = [&](Index segment) {
      T* const own = Kind == Pass::dots ? nullptr : sums + segment * ld_;
      if constexpr (Kind != Pass::dots)
        __builtin_memset(static_cast<void*>(own), 0, a.cols * sizeof(T));
      LLAS_DISPATCH_FOR(T, sweep_rows<Kind, T>)
      ({a, x, sums + dots_at_, factors, own}, a.share_of_rows(swept_rows, segments_, segment));
    };
    if (segments_ == 1) {
      sweep(0);
      return;
    }
    parallel_for(segments_, threads_for_bytes(a.elements() * bytes_of<T>), sweep);
    for (Index segment = 1; Kind != Pass::dots && segment < segments_; ++segment) {
      for (Index j = 0; j < a.cols; ++j) sums[j] += sums[segment * ld_ + j];
    }
  }

  [[nodiscard]] T dot(Index row) const { return memory_.data()[dots_at_ + row]; }
  [[nodiscard]] T sum(Index col) const { return memory_.data()[col]; }

 private:
  /// Each repays a thread, and has far more elements than sums.
  static Index count_segments(const BandRef<const T>& a) {
    constexpr Index most = 32;
    const auto grain = static_cast<Index>(tuning().grain.streamed_bytes);
    const Index least_elements =
        at_least(grain / bytes_of<T>, Kind == Pass::dots ? 0 : 96 * a.cols);
    Index count = 1;
    while (count < most && 2 * count * least_elements <= a.elements()) count *= 2;
    return count;
  }

  Index segments_;
  Index ld_;
  Index dots_at_;
  Scratch<T> memory_;
};

/// Calls `use` with a function that gives each element of op(S)·x.
template <class T, class Use>
void with_product(const BandRef<const T>& a, VectorRef<const T> x, const Use& use) {
  const Contiguous<const T> xs(x.conjugated(a.conjugates));  // conj(S)·x = conj(S·conj(x))
  if (a.transposes) {
    const Swept<Pass::sums, T> swept(a, nullptr, xs.data());
    use([&](Index i) { return conjugate(swept.sum(i), a.conjugates); });
  } else {
    const Swept<Pass::dots, T> swept(a, xs.data(), nullptr);
    use([&](Index i) { return conjugate(swept.dot(i), a.conjugates); });
  }
}

/// y = alpha·A·x + beta·y for a band.
template <class T>
void multiply_vector(T alpha, const BandRef<const T>& a, VectorRef<const T> x, T beta,
                     VectorRef<T> y) {
  if (alpha == T{0}) return scale_vector(beta, y);
  with_product(a, x, [&](const auto& term) { add_terms(alpha, term, beta, y); });
}

/// y = alpha·A·x + beta·y for the A of which `a` is a triangle.
template <class T>
void multiply_symmetric(Symmetry symmetry, T alpha, const BandRef<const T>& a, VectorRef<const T> x,
                        T beta, VectorRef<T> y) {
  if (alpha == T{0}) return scale_vector(beta, y);
  // Beside the diagonal, a Hermitian A is S + Sᴴ, or conj(S) + Sᵀ if it was given by columns.
  const bool hermitian = Complex<T> && symmetry == Symmetry::hermitian;
  const bool flips_dots = hermitian && a.transposes;
  const bool flips_sums = hermitian && !a.transposes;
  const Contiguous<const T> for_dots(x.conjugated(flips_dots));
  const Contiguous<const T> for_sums(x.conjugated(flips_sums));
  const Swept<Pass::both, T> swept(a.without_diagonal(), for_dots.data(), for_sums.data());
  const auto term = [&](Index i) {
    const T diagonal = hermitian ? T{real_part(a.row(i)[i])} : a.row(i)[i];
    return static_cast<T>(conjugate(swept.dot(i), flips_dots) +
                          conjugate(swept.sum(i), flips_sums) + times(diagonal, x[i]));
  };
  add_terms(alpha, term, beta, y);
}

/// x = A·x for a triangular A.
template <class T>
void multiply_triangular(const BandRef<const T>& a, Diag diag, VectorRef<T> x) {
  with_product<T>(a.without_diagonal(), x, [&](const auto& term) {
    for (Index i = 0; i < x.size; ++i) {
      const T own = diag == Diag::unit ? x[i] : times(conjugate(a.row(i)[i], a.conjugates), x[i]);
      x[i] = static_cast<T>(term(i) + own);
    }
  });
}

/// x = A⁻¹·x for a triangular A.
template <class T>
void solve_triangular(const BandRef<const T>& a, Diag diag, VectorRef<T> x) {
  const auto solve = a.transposes
                         ? (a.is_lower() ? LLAS_DISPATCH_FOR(T, solve_rows<Pass::sums, false, T>)
                                         : LLAS_DISPATCH_FOR(T, solve_rows<Pass::sums, true, T>))
                         : (a.is_lower() ? LLAS_DISPATCH_FOR(T, solve_rows<Pass::dots, true, T>)
                                         : LLAS_DISPATCH_FOR(T, solve_rows<Pass::dots, false, T>));
  const Contiguous<T> xs(x.conjugated(a.conjugates));
  solve(a, diag == Diag::unit, xs.data());
  xs.write_back();
}

}  // namespace llas::detail
