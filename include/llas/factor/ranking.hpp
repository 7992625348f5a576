/// @file
/// Putting eigenvalues or singular values in order, with their vectors.
#pragma once

#include <algorithm>

#include "llas/factor/dense.hpp"

namespace llas::detail {

/// The places of values, in the order of the values.
class Ranking {
 public:
  template <Real R>
  Ranking(Index n, const R* values, bool descends) : n_(n), places_(n) {
    for (Index i = 0; i < n; ++i) places_[i] = i;
    std::sort(places_.data(), places_.data() + n, [&](Index a, Index b) {
      return values[a] == values[b] ? a < b : (values[a] < values[b]) != descends;
    });
  }

  /// Writes the values in order, over `scale`, and says whether all are finite.
  template <Real R>
  bool write_values(const R* values, R scale, R* to) const {
    for (Index i = 0; i < n_; ++i) to[i] = values[places_[i]] / scale;
    return n_ == 0 || (__builtin_isfinite(to[0]) && __builtin_isfinite(to[n_ - 1]));
  }

  /// Puts the columns of a basis, in order, into the corner of an identity.
  template <class T>
  void write_vectors(const Dense<RealOf<T>>& basis, const Dense<T>& to) const {
    to.set_identity();
    for (Index j = 0; j < n_; ++j) std::copy_n(basis.column(places_[j]), n_, to.column(j));
  }

 private:
  Index n_;
  Buffer<Index> places_;
};

}  // namespace llas::detail
