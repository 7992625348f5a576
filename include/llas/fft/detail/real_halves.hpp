/// @file
/// Transforms of an even number of reals, by way of a complex one of half the length.
#pragma once

#include <vector>

#include "llas/fft/detail/roots.hpp"
#include "llas/kernels/vector/fft.hpp"

namespace llas::detail {

/// The roots that join the transforms of the even and the odd samples, and separate them again.
template <ComplexOfReal T>
class RealHalves {
 public:
  explicit RealHalves(Index n) : half_(n / 2) {
    for (Index k = 0; k < at_most(fine_roots, half_) + cache_line_bytes / bytes_of<T>; ++k)
      fine_.push_back(unit_root<T>(k, n));
    for (Index k = 0; k <= half_ / 2; k += fine_roots) coarse_.push_back(unit_root<T>(k, n));
  }

  [[nodiscard]] Index bytes() const {
    return (std::ssize(fine_) + std::ssize(coarse_)) * bytes_of<T>;
  }

  /// In place, in a row that has room for the last element.
  void join(T* row) const {
    const T first = row[0];
    row[0] = first.real() + first.imag();
    row[half_] = first.real() - first.imag();
    LLAS_DISPATCH(join_halves<T>)(half_, row, row, coarse_.data(), fine_.data(), false, 0.5);
  }

  /// As in NumPy, the imaginary parts of the first and the last element are ignored.
  void separate(const T* from, T* to) const {
    to[0] = {from[0].real() + from[half_].real(), from[0].real() - from[half_].real()};
    LLAS_DISPATCH(join_halves<T>)(half_, from, to, coarse_.data(), fine_.data(), true, 1);
  }

 private:
  Index half_;
  std::vector<T> coarse_;
  std::vector<T> fine_;
};

}  // namespace llas::detail
