/// @file
/// Updates of a matrix by one or two outer products, unchecked. No extent is zero.
#pragma once

#include "llas/blas/detail/contiguous.hpp"
#include "llas/blas/detail/operands.hpp"
#include "llas/cpu/threads.hpp"
#include "llas/kernels/vector/band.hpp"

namespace llas::detail {

/// alpha·x·yᵀ, as multiples of one vector for the rows of a stored matrix.
template <class T>
class OuterProduct {
 public:
  OuterProduct(const BandRef<T>& a, T alpha, VectorRef<const T> x, VectorRef<const T> y)
      : alpha_(alpha), down_(a.transposes ? y : x), across_(a.transposes ? x : y) {}

  void add_to(const BandRef<T>& a, Range rows) const {
    LLAS_DISPATCH_FOR(T, add_outer_product<T>)(a, {alpha_, down_, across_.data()}, rows);
  }

 private:
  T alpha_;
  VectorRef<const T> down_;
  Contiguous<const T> across_;
};

template <class T, std::same_as<OuterProduct<T>>... Terms>
void add_to_rows(const BandRef<T>& a, Symmetry symmetry, const Terms&... terms) {
  const int threads = threads_for_bytes(2 * a.elements() * bytes_of<T>);
  const auto update = [&](Index part) {
    const Range share = a.share_of_rows(1, threads, part);
    // A second term finds a few rows still in the cache.
    for (const Range rows : blocks(share, sizeof...(terms) > 1 ? swept_rows : a.rows)) {
      (terms.add_to(a, rows), ...);
      if (!Complex<T> || symmetry != Symmetry::hermitian) continue;
      for (Index i = rows.begin; i < rows.end; ++i) a.row(i)[i] = real_part(a.row(i)[i]);
    }
  };
  threads == 1 ? update(0) : parallel_for(threads, threads, update);
}

/// A += alpha·x·yᵀ.
template <class T>
void update_general(T alpha, VectorRef<const T> x, VectorRef<const T> y, const BandRef<T>& a) {
  if (alpha != T{0}) add_to_rows(a, Symmetry::symmetric, OuterProduct<T>(a, alpha, x, y));
}

/// A += alpha·x·xᵀ, or alpha·x·xᴴ, in the triangle `a`.
template <class T>
void update_symmetric(Symmetry symmetry, T alpha, VectorRef<const T> x, const BandRef<T>& a) {
  if (alpha == T{0}) return;
  const bool hermitian = symmetry == Symmetry::hermitian;
  add_to_rows(a, symmetry, OuterProduct<T>(a, alpha, x, x.conjugated(hermitian)));
}

/// A += alpha·x·yᵀ and its transpose, or alpha·x·yᴴ and its conjugate transpose.
template <class T>
void update_symmetric(Symmetry symmetry, T alpha, VectorRef<const T> x, VectorRef<const T> y,
                      const BandRef<T>& a) {
  if (alpha == T{0}) return;
  const bool hermitian = symmetry == Symmetry::hermitian;
  const OuterProduct<T> first(a, alpha, x, y.conjugated(hermitian));
  const OuterProduct<T> second(a, conjugate(alpha, hermitian), y, x.conjugated(hermitian));
  add_to_rows(a, symmetry, first, second);
}

}  // namespace llas::detail
