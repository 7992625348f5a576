/// @file
/// The choice among the ways to multiply, by an estimate of the cycles that each would take.
#pragma once

#include "llas/gemm/detail/methods.hpp"

namespace llas::detail {

#include "/tmp/x/params.h"
enum class Method { tiles, dots, rows };

struct Plan {
  Method method = Method::tiles;
  bool transposes = false;  ///< Whether the method computes Cᵀ = Bᵀ·Aᵀ.
  float cycles = 0;
};

/// The most rows of C that a method other than plain tiles takes.
inline constexpr Index most_narrow_rows = 128;

template <class T>
bool can_multiply(Method method, const Product<T>& product) {
  if (method == Method::rows) return product.m() == 1 && product.b.has_dense_rows();
  if (method == Method::dots) return product.m() <= most_narrow_rows && product.b.has_dense_cols();
  return product.c.has_dense_rows() || product.m() <= most_narrow_rows;
}

/// Whether a product takes too little time to repay a choice, blocks or threads.
template <class T>
LLAS_INLINE bool is_tiny(Index m, Index n, Index k) {
  if ((m | n | k) >= 1024) return false;
  const Index row_bytes = n * bytes_of<T>;
  return m * (k + 2) * (row_bytes + 48) <= (row_bytes > 32 ? 96 : 16) * kilobyte;
}

/// Estimates for a core that does two FMAs, two loads and one store of a vector in a cycle.
template <class T>
class CostModel {
 public:
  CostModel(const PlainKernel<T>& kernel, Index m, Index n, Index k)
      : lanes_(kernel.lanes()), shift_(__builtin_ctzll(lanes_)), m_(m), n_(n), k_(k) {}

  [[nodiscard]] LLAS_INLINE float tiles(bool a_is_dense, bool b_is_dense, bool c_is_dense) const {
    const Index vectors = (n_ + lanes_ - 1) >> shift_;
    const auto sums = static_cast<float>(m_ * vectors);
    const auto width = static_cast<float>(vectors);
    const auto k = static_cast<float>(k_);
    const float step = sums * (vectors == 1 ? P(0) : 0.5F) + width * P(1) + P(2);
    float cycles = k * step + sums * P(3);
    if (!b_is_dense) cycles += width * (k * P(4) * static_cast<float>(lanes_) / 16 + P(5)) + P(6);
    if (!a_is_dense && m_ * k_ * bytes_of<T> > 4 * level1_bytes) cycles += static_cast<float>(m_ * bytes_of<T>) * k * P(7);
    if (!c_is_dense) cycles += transposing() + P(9);
    return cycles;
  }

  [[nodiscard]] LLAS_INLINE float dots(bool a_is_dense, bool c_is_dense) const {
    const auto rows = static_cast<float>(m_ + (m_ % 4 == 3 ? 1 : 0));
    const auto strips = static_cast<float>((m_ + 1) / 8 + ((m_ + 1) % 8 >= 4 ? 1 : 0) + (m_ % 4 == 1 || m_ % 4 == 2 ? 1 : 0));
    const auto cols = static_cast<float>((n_ + 3) & -4);
    const float vectors = static_cast<float>(k_) / static_cast<float>(lanes_);
    float cycles = cols * (vectors * (rows * P(10) + strips * P(11)) + rows * P(12) + strips * P(13)) + P(14);
    if (m_ > 1 || !a_is_dense) cycles += rows * (static_cast<float>(k_) * (a_is_dense ? P(15) : P(16)) + P(17));
    return c_is_dense ? cycles : cycles + transposing();
  }

 private:
  [[nodiscard]] LLAS_INLINE float transposing() const {
    return static_cast<float>(ceil_div(m_ * bytes_of<T>, 16) * n_) * P(8);
  }

  Index lanes_;
  int shift_;
  Index m_;
  Index n_;
  Index k_;
};

template <class T>
LLAS_INLINE Plan choose_plan(const PlainKernel<T>& kernel, const Product<T>& product) {
  const auto& [a, b, c, alpha, beta] = product;
  const Index m = c.rows;
  const Index n = c.cols;
  const Index k = a.cols;
  if (!Real<T> || (m > most_narrow_rows && n > most_narrow_rows)) return {};
  const CostModel<T> plain(kernel, m, n, k);
  Plan best{Method::tiles, false, plain.tiles(a.has_dense_rows(), b.has_dense_rows(), true)};
  const auto consider = [&best](Plan plan) {
    if (plan.cycles < best.cycles) best = plan;
  };
  if (m <= most_narrow_rows && b.has_dense_cols()) consider({Method::dots, false, plain.dots(a.has_dense_rows(), true)});
  if (n <= most_narrow_rows) {
    const CostModel<T> transposed(kernel, n, m, k);
    const bool c_is_dense = c.has_dense_cols();
    consider({Method::tiles, true, transposed.tiles(b.has_dense_cols(), a.has_dense_cols(), c_is_dense)});
    if (a.has_dense_rows()) consider({Method::dots, true, transposed.dots(b.has_dense_cols(), c_is_dense)});
  }
  // One row of tiles reads B in short pieces, which is slow once it has left the second-level cache.
  const MatrixRef<const T>& streamed = best.transposes ? a : b;
  if (best.method == Method::tiles && (best.transposes ? n == 1 && a.has_dense_cols() : m == 1 && b.has_dense_rows()) &&
      streamed.bytes() > tuning().level2_bytes && (best.transposes ? m : n) >= 4 * kernel.nr) {
    best.method = Method::rows;
  }
  return best;
}

}  // namespace llas::detail
