/// @file
/// Complex transforms of any length, along the rows of a matrix.
#pragma once

#include <vector>

#include "llas/fft/detail/plan_cache.hpp"
#include "llas/fft/detail/stockham.hpp"
#include "llas/ops/elementwise/arithmetic.hpp"
#include "llas/ops/elementwise/complex.hpp"

namespace llas::detail {

/// Dense rows to transform into others, which they do not overlap.
template <ComplexOfReal T>
struct FftRows {
  Index count;
  const T* from;
  Index from_stride;
  T* to;
  Index to_stride;
  bool inverse = false;
  RealOf<T> scale = 1;
};

template <ComplexOfReal T>
void transform_rows(Index n, const FftRows<T>& rows);

/// Bailey's four steps (1990). A row is taken as a matrix, whose columns are transformed, twisted
/// and transposed, and then transformed again. So even one row fills the lanes, a block at a time.
template <ComplexOfReal T>
class FourStep {
 public:
  explicit FourStep(Index n) : first_(balanced_factor(n)), second_(n / first_.length()) {
    const Index width = first_.block_width();
    for (Index k = 0; k < first_.length(); ++k) {
      for (Index j = 0; j < width; ++j) fine_.push_back(unit_root<T>(k * j, n));
    }
    for (Index j = 0; j < second_.length(); j += width) {
      for (Index k = 0; k < first_.length(); ++k) coarse_.push_back(unit_root<T>(k * j, n));
    }
  }

  [[nodiscard]] Index bytes() const {
    return (std::ssize(fine_) + std::ssize(coarse_)) * bytes_of<T>;
  }

  void run(const FftRows<T>& rows) const {
    const Index height = first_.length();
    const Index width = second_.length();
    const int threads = fft_threads(rows.count * height * width);
    const int within = rows.count < threads ? threads : 1;
    parallel_for(rows.count, threads / within, [&](Index row) {
      T* const to = rows.to + row * rows.to_stride;
      first_.run({.count = width,
                  .from = {rows.from + row * rows.from_stride, width, 1},
                  .to = {to, 1, height},
                  .conjugates_input = rows.inverse,
                  .coarse = coarse_.data(),
                  .fine = fine_.data(),
                  .fine_stride = first_.block_width()},
                 within);
      second_.run({.count = height,
                   .from = {to, height, 1},
                   .to = {to, height, 1},
                   .conjugates_output = rows.inverse,
                   .scale = rows.scale},
                  within);
    });
  }

 private:
  /// The largest factor up to the square root.
  static Index balanced_factor(Index n) {
    auto factor = static_cast<Index>(std::sqrt(static_cast<double>(n)));
    while (n % factor != 0) --factor;
    return factor;
  }

  Stockham<T> first_;
  Stockham<T> second_;
  std::vector<T> coarse_;
  std::vector<T> fine_;
};

/// Bluestein's method (1970) for a length with a large prime factor: as 2jk = j² + k² - (k - j)²,
/// the transform is a convolution with a chirp, which can be padded to an easy length.
template <ComplexOfReal T>
class Bluestein {
 public:
  explicit Bluestein(Index n) : chirp_(empty<T>({n})) {
    for (Index k = 0, square = 0; k < n; square = (square + 2 * k++ + 1) % (2 * n)) {
      chirp_(k) = unit_root<T>(square, 2 * n);
    }
    const Index m = easy_length(2 * n - 1);
    Tensor<T> wrapped(m);
    wrapped.slice(0, 0, n).copy_(conj(chirp_));
    wrapped.slice(0, {}, m - n, -1).copy_(wrapped.slice(0, 1, n));
    spectrum_ = empty<T>({m});
    transform_rows<T>(
        m, {1, wrapped.data(), m, spectrum_.data(), m, false, 1 / static_cast<RealOf<T>>(m)});
  }

  [[nodiscard]] Index bytes() const { return (chirp_.size() + spectrum_.size()) * bytes_of<T>; }

  void run(const FftRows<T>& rows) const {
    const Index n = chirp_.size();
    const Index m = spectrum_.size();
    const Tensor<T> chirp = rows.inverse ? conj(chirp_) : chirp_;
    const Tensor<T> spectrum = rows.inverse ? conj(spectrum_) : spectrum_;
    const auto times_chirp = [&](const Tensor<T>& to, const Tensor<T>& from) {
      combine_into<BinaryOp::multiply>(to, Input<T>("fft", from), Input<T>("fft", chirp));
    };
    for (const Range part : blocks({0, rows.count}, ceil_div(Index{1} << 16, m))) {
      const Shape shape{part.size(), n};
      Tensor<T> padded = empty<T>({part.size(), m});
      Tensor<T> product = empty<T>(padded.shape());
      times_chirp(padded.slice(1, 0, n),
                  wrap(rows.from + part.begin * rows.from_stride, shape, {rows.from_stride, 1}));
      padded.slice(1, n).zero_();
      transform_rows<T>(m, {part.size(), padded.data(), m, product.data(), m});
      product *= spectrum;
      transform_rows<T>(m, {part.size(), product.data(), m, padded.data(), m, true, rows.scale});
      times_chirp(wrap(rows.to + part.begin * rows.to_stride, shape, {rows.to_stride, 1}),
                  padded.slice(1, 0, n));
    }
  }

 private:
  /// The least multiple of 16 from `n` on that has no prime factor above 5.
  static Index easy_length(Index n) {
    Index best = 16 * n;
    for (Index fives = 16; fives < best; fives *= 5) {
      for (Index threes = fives; threes < best; threes *= 3) {
        Index length = threes;
        while (length < n) length *= 2;
        best = at_most(best, length);
      }
    }
    return best;
  }

  Tensor<T> chirp_;
  Tensor<T> spectrum_;
};

template <ComplexOfReal T>
void transform_rows(Index n, const FftRows<T>& rows) {
  if (!is_smooth(n)) return cached_plan<Bluestein<T>>(n)->run(rows);
  if (n > 128) return cached_plan<FourStep<T>>(n)->run(rows);
  cached_plan<Stockham<T>>(n)->run({.count = rows.count,
                                    .from = {rows.from, 1, rows.from_stride},
                                    .to = {rows.to, 1, rows.to_stride},
                                    .conjugates_input = rows.inverse,
                                    .conjugates_output = rows.inverse,
                                    .scale = rows.scale},
                                   fft_threads(rows.count * n));
}

}  // namespace llas::detail
