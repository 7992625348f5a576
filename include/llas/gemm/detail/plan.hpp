/// @file
/// The choice among the ways to multiply, by an estimate of the cycles that each would take.
#pragma once

#include "llas/gemm/detail/methods.hpp"

namespace llas::detail {

enum class Method { tiles, dots, rows, folds };

struct Plan {
  Method method = Method::tiles;
  bool transposes = false;  ///< Whether the method computes Cᵀ = Bᵀ·Aᵀ.
  float cycles = 0;
};

/// The most rows of C for dot products, and for tiles that write a transposed C.
inline constexpr Index most_narrow_rows = 128;

/// Whether a product takes too little time to repay a choice, blocks or threads.
template <class T>
LLAS_INLINE bool is_tiny(Index m, Index n, Index k) {
  if ((m | n | k) >= 1024) return false;
  const Index row_bytes = n * bytes_of<T>;
  return m * (k + 4) * (row_bytes + 48) <= (row_bytes > 32 ? 128 : 12) * kilobyte;
}

/// The cycles of each method for an m × n × k product. The flags say which operands have dense
/// rows. The coefficients are a least-regret fit to timings of 7000 random shapes on Zen 5, in both
/// types and with both vector widths.
class CostModel {
 public:
  LLAS_INLINE CostModel(Index lanes, Index element_bytes, Index parts, Index m, Index n, Index k)
      : lanes_(lanes), element_bytes_(element_bytes), parts_(parts), m_(m), n_(n), k_(k) {}

  [[nodiscard]] LLAS_INLINE float tiles(bool a_is_dense, bool b_is_dense, bool c_is_dense) const {
    const float vectors = real((n_ + lanes_ - 1) >> __builtin_ctzll(lanes_));
    const float sums = real(m_ * parts_) * vectors;
    const bool stores_in_pieces = n_ <= lanes_ && lanes_ * element_bytes_ < 64;
    const float step = sums * (n_ <= lanes_ ? 0.59F : 0.5F) + 1.2F * vectors;
    float cycles = real(k_) * step + sums * (stores_in_pieces ? 5.8F : 1.4F);
    if (!b_is_dense) cycles += vectors * (0.24F * real(k_ * lanes_) + 5) + packing_call;
    const Index a_bytes = m_ * k_ * element_bytes_;
    if (!a_is_dense && a_bytes > 4 * level1_bytes) cycles += 0.065F * real(a_bytes);
    return c_is_dense ? cycles : cycles + transposing() + 87;
  }

  [[nodiscard]] LLAS_INLINE float dots(bool a_is_dense, bool c_is_dense) const {
    const Index padded = m_ + ((m_ & 3) == 3 ? 1 : 0);
    const float rows = real(padded);
    const float strips = real((padded >> 3) + (padded >> 2 & 1) + ((padded & 3) != 0 ? 1 : 0));
    const float vectors = real(k_) / real(lanes_);
    const float column =
        parts_ > 1 ? rows * (1.3F * vectors + 6)  // not fitted: two multiply-adds for each vector
                   : vectors * (0.51F * rows + 0.49F * strips) + 1.1F * rows + 1.6F * strips;
    float cycles = real((n_ + 3) & -4) * column + 24;
    // Only the first strip overlaps its work with the wait for a large B.
    if (strips > 1 && n_ * k_ * element_bytes_ > 4 * megabyte) cycles *= 1.2F;
    if (m_ > 1 || !a_is_dense) cycles += rows * (real(k_) * (a_is_dense ? 0.38F : 0.9F) + 13);
    return c_is_dense ? cycles : cycles + transposing();
  }

  /// With `rows` rows in a vector.
  [[nodiscard]] LLAS_INLINE float folds(Index rows, bool b_is_dense) const {
    return real(m_) / real(rows) * (1.1F * real(k_) + 2.3F) + 17 + (b_is_dense ? 0 : packing_call);
  }

 private:
  static constexpr float packing_call = 31;

  LLAS_INLINE static float real(Index value) { return static_cast<float>(value); }
  [[nodiscard]] LLAS_INLINE float transposing() const {
    return 1.2F * real(((m_ * element_bytes_ + 15) >> 4) * n_);
  }

  Index lanes_;
  Index element_bytes_;
  Index parts_;
  Index m_;
  Index n_;
  Index k_;
};

/// For a product whose C has dense rows.
template <class T>
[[gnu::noinline]] Plan choose_plan(const PlainKernel<T>& kernel, const Product<T>& product) {
  const auto& [a, b, c, alpha, beta] = product;
  const Index m = c.rows;
  const Index n = c.cols;
  if (m > most_narrow_rows && n > 2 * most_narrow_rows) return {};
  const CostModel plain(kernel.lanes(), bytes_of<T>, parts_of<T>, m, n, a.cols);
  Plan best{Method::tiles, false, plain.tiles(a.has_dense_rows(), b.has_dense_rows(), true)};
  const auto consider = [&best](Plan plan) {
    if (plan.cycles < best.cycles) best = plan;
  };
  if (m <= most_narrow_rows && b.has_dense_cols())
    consider({Method::dots, false, plain.dots(a.has_dense_rows(), true)});
  if (n <= most_narrow_rows) {
    const CostModel transposed(kernel.lanes(), bytes_of<T>, parts_of<T>, n, m, a.cols);
    consider({Method::tiles, true,
              transposed.tiles(b.has_dense_cols(), a.has_dense_cols(), c.has_dense_cols())});
    if (a.has_dense_rows())
      consider({Method::dots, true, transposed.dots(b.has_dense_cols(), c.has_dense_cols())});
    if (const Index rows = folded_rows(kernel, product); rows > 1)
      consider({Method::folds, false, plain.folds(rows, b.has_dense_rows())});
  }
  // One row of tiles reads B in short pieces, which is slow once B has left the first-level cache.
  const bool is_one_row =
      best.transposes ? n == 1 && a.has_dense_cols() : m == 1 && b.has_dense_rows();
  if (best.method == Method::tiles && is_one_row && m * n >= 4 * kernel.nr &&
      m * n * a.cols * bytes_of<T> > 2 * level1_bytes) {
    best.method = Method::rows;
  }
  return best;
}

/// In a tile, a few columns beyond the last whole vector cost as much as another vector. Gives the
/// columns before them if another method does them faster, and otherwise all.
template <class T>
Index columns_for_tiles(const PlainKernel<T>& kernel, const Product<T>& product, Plan plan) {
  const Index n = product.n();
  const Index whole = n & -kernel.lanes();
  if (plan.cycles < 1000 || plan.method != Method::tiles || plan.transposes || whole == 0 ||
      whole == n || whole > 256 || product.a.bytes() > tuning().level2_bytes) {
    return n;
  }
  const Plan for_remainder = choose_plan(kernel, product.block({0, product.m()}, {whole, n}));
  return for_remainder.cycles < 0.4F * static_cast<float>(product.m() * product.k()) ? whole : n;
}

}  // namespace llas::detail
