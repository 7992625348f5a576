/// @file
/// Weights made ready for products in a chosen arithmetic.
#pragma once

#include "llas/gemm/packed_matrix.hpp"
#include "llas/kernels/quant/bf16.hpp"
#include "llas/quant/detail/integer_driver.hpp"
#include "llas/quant/weight_matrix.hpp"

namespace llas {

/// The arithmetic of a product with weights. Inputs and outputs are floats in all of them.
enum class Precision {
  f32,   ///< Float products of the weights' exact values.
  bf16,  ///< Both operands rounded to BFloat16, and summed in float. See has_bf16_arithmetic().
  int8,  ///< Both operands in blocks of 32 integers with a scale, and multiplied as integers.
};

/// Whether the CPU multiplies BFloat16. If not, Precision::bf16 rounds only the weights, and is no
/// faster than f32.
inline bool has_bf16_arithmetic() { return detail::cpu_has_bf16_dot(); }

template <Real T>
class PackedWeights;

namespace detail {
template <class T>
void multiply_weights(const Product<T>& product, const PackedWeights<T>& weights, BlockDone done);
}  // namespace detail

/// An (outputs, inputs) matrix W for the product A·Wᵀ with an A of type T. Copies of the object
/// share the data, which never changes.
template <Real T = float>
class PackedWeights {
 public:
  /// No outputs or inputs.
  PackedWeights() = default;

  /// A packed copy of plain weights.
  PackedWeights(Index outputs, Index inputs, const T* weights, Index ld)
      : outputs_(outputs), inputs_(inputs), panels_(true, inputs, outputs, weights, ld) {}

  /// Weights that are 16-bit or quantised, and have an owner, stay in their memory, unless
  /// `precision` needs another type: BFloat16 for bf16, and for int8 any quantised one, by default
  /// q8_0.
  explicit PackedWeights(const WeightMatrix& weights, Precision precision = Precision::f32)
    requires std::same_as<T, float>
      : outputs_(weights.rows()), inputs_(weights.cols()), precision_(precision) {
    const WeightType type = weights.type();
    if (precision == Precision::int8) {
      stored_ = weights.owned_as(is_quantized(type) ? type : WeightType::q8_0);
    } else if (precision == Precision::bf16 && has_bf16_arithmetic()) {
      pack_pairs(weights);
    } else if (precision == Precision::bf16) {
      stored_ = weights.owned_as(WeightType::bf16);
    } else if (type != WeightType::f32) {
      stored_ = weights.owned_as(type);
    } else {
      // Packing a transposed matrix reads it as bytes, so it need not be aligned.
      panels_ = {true, inputs_, outputs_, reinterpret_cast<const T*>(weights.data()), inputs_};
    }
  }

  /// The rows of W.
  [[nodiscard]] Index outputs() const { return outputs_; }
  /// The columns of W.
  [[nodiscard]] Index inputs() const { return inputs_; }
  /// Whether products read the memory of `weights`, rather than a copy.
  [[nodiscard]] bool reads(const WeightMatrix& weights) const {
    return stored_.data() == weights.data();
  }

 private:
  friend void detail::multiply_weights<T>(const detail::Product<T>& product,
                                          const PackedWeights& weights, detail::BlockDone done);

  void pack_pairs(const WeightMatrix& weights) {
    const Index count = detail::ceil_div(inputs_, 2);
    const auto pairs = detail::allocate_aligned<T>(outputs_ * count);
    const int threads = detail::threads_for_product<T>(1, outputs_, inputs_);
    detail::parallel_ranges(outputs_, 1, threads, [&](detail::Range rows) {
      const detail::Scratch<T> values(inputs_);
      for (Index row = rows.begin; row < rows.end; ++row) {
        dequantize(weights.type(), inputs_, weights.data(row), values.data());
        detail::bf16_kernels<T>().round_to_pairs(inputs_, values.data(), pairs.get() + row * count);
      }
    });
    panels_ = {true, count, outputs_, pairs.get(), count};
  }

  Index outputs_ = 0;
  Index inputs_ = 0;
  Precision precision_ = Precision::f32;
  PackedMatrix<T> panels_;  ///< Floats, or pairs of BFloat16...
  WeightMatrix stored_;     ///< ...or else rows that each product decodes.
};

namespace detail {

template <std::same_as<float> T>
void multiply_pairs(Product<T> product, const PackedMatrix<T>& pairs, BlockDone done) {
  const Bf16Kernels<T> kernels = bf16_kernels<T>();
  const Index inputs = std::exchange(product.k, pairs.rows());
  const auto round_rows = [&](Range rows, Range depth, T* to, Index to_stride) {
    const Range part{2 * depth.begin, at_most(2 * depth.end, inputs)};
    for (Index row = rows.begin; row < rows.end; ++row, to += to_stride) {
      kernels.round_to_pairs(part.size(), &product.a(row, part.begin), to);
    }
  };
  multiply_packed<T>(product, pairs, done, {round_rows, kernels.multiply_block});
}

template <std::same_as<float> T>
void multiply_decoding(const Product<T>& product, const StoredRows& weights, bool is_bf16,
                       BlockDone done) {
  const GemmKernels<T>& kernels = gemm_kernels<T>();
  const auto fetch = [&](Range rows, Range cols, T* scratch) {
    LLAS_DISPATCH(decode_to_panels<T>)(weights.slice(cols, rows), is_bf16, scratch);
    return kernels.packed(rows.size(), cols.size(), scratch);
  };
  const auto locate = [&](Range rows, Range cols) { return weights.slice(cols, rows).memory(); };
  const Index depth = even_block(product.k, most_block_depth<T>(), block_values);
  multiply<T>(product,
              {depth, block_width<T>(product.m, depth, kernels.tile_cols), fetch, true, locate},
              done);
}

template <class T>
void multiply_weights(const Product<T>& product, const PackedWeights<T>& weights, BlockDone done) {
  if (!reads_operands(product)) return multiply_views<T>(product, {}, done);
  if constexpr (std::same_as<T, float>) {
    if (const WeightMatrix& stored = weights.stored_; stored.rows() > 0) {
      const StoredRows rows{stored.data(), row_bytes(stored.type(), stored.cols()), stored.rows(),
                            stored.cols(), format_of(stored.type())};
      if (weights.precision_ == Precision::int8) return multiply_quantized(product, rows, done);
      return multiply_decoding(product, rows, stored.type() == WeightType::bf16, done);
    }
    if (weights.precision_ == Precision::bf16)
      return multiply_pairs(product, weights.panels_, done);
  }
  multiply_packed(product, weights.panels_, done);
}

}  // namespace detail

/// C = A·Wᵀ followed by `epilogue`, where A is m × `weights.inputs()`.
template <Real T>
void gemm(Index m, const T* a, Index lda, const PackedWeights<T>& weights, T* c, Index ldc,
          const Epilogue<std::type_identity_t<T>>& epilogue = {}) {
  detail::multiply_fused(detail::checked_product<T>("gemm", false, m, weights.outputs(),
                                                    weights.inputs(), 1, a, lda, 0, c, ldc),
                         epilogue, [&](const detail::Product<T>& fused, detail::BlockDone done) {
                           detail::multiply_weights(fused, weights, done);
                         });
}

}  // namespace llas
