/// @file
/// Weights made ready for products in a chosen arithmetic.
#pragma once

#include "llas/gemm/packed_matrix.hpp"
#include "llas/kernels/quant/integer.hpp"
#include "llas/quant/detail/decoded_weights.hpp"

namespace llas {

/// The arithmetic of a product with weights. Inputs and outputs are floats in all of them.
enum class Precision {
  f32,   ///< Float products of the weights' exact values.
  bf16,  ///< Both operands rounded to BFloat16, and summed in float. See has_bf16_arithmetic().
  int8,  ///< Both operands in blocks of 32 integers with a scale, and multiplied as integers.
};

/// Whether the CPU multiplies BFloat16. If not, Precision::bf16 rounds only the weights, and is no
/// faster than f32.
inline bool has_bf16_arithmetic() {
  return detail::features().avx512_bf16 || detail::features().neon_bf16;
}

/// An (outputs, inputs) matrix W for the product A·Wᵀ with an A of type T. Copies of the object
/// share the data, which never changes.
template <Real T = float>
class PackedWeights {
 public:
  /// No outputs or inputs.
  PackedWeights() = default;

  /// A packed copy of plain weights.
  PackedWeights(Index outputs, Index inputs, const T* weights, Index ld)
      : outputs_(outputs), inputs_(inputs), plain_(true, inputs, outputs, weights, ld) {}

  /// Weights are packed once where that takes about the memory that they have. Otherwise they stay
  /// as they are stored, in their owner's memory if they have one, and each product unpacks a block
  /// at a time. For int8, weights that are not quantised become q8_0.
  explicit PackedWeights(const WeightMatrix& weights, Precision precision = Precision::f32)
    requires std::same_as<T, float>
      : outputs_(weights.rows()), inputs_(weights.cols()) {
    if (precision == Precision::int8) {
      keep_integers(weights, *detail::best_of(detail::integer_kernels<Scaled>));
    } else if (precision == Precision::bf16 && has_bf16_arithmetic()) {
      const detail::Bf16Kernel& kernel = *detail::best_of(detail::bf16_kernels<T>);
      rounding_ = {kernel, kernel.pack_lhs, nullptr};
      packed_ = {kernel, detail::DequantizedPanels<T>(kernel, weights), outputs_};
    } else if (precision == Precision::bf16 || weights.type() != DType::f32) {
      stored_ = weights.owned_as(precision == Precision::bf16 ? DType::bf16 : weights.type());
    } else {
      const bool is_aligned = reinterpret_cast<std::uintptr_t>(weights.data()) % alignof(T) == 0;
      const WeightMatrix aligned = is_aligned ? weights : weights.astype(DType::f32);
      plain_ = {true, inputs_, outputs_, reinterpret_cast<const T*>(aligned.data()), inputs_};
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

  /// @cond
  /// For int8 by a given kernel.
  PackedWeights(const WeightMatrix& weights, const detail::ScaledKernel& kernel)
    requires std::same_as<T, float>
      : outputs_(weights.rows()), inputs_(weights.cols()) {
    keep_integers(weights, kernel);
  }

  /// The unchecked product, for an A with dense rows, alpha = 1, and beta = 0 or 1.
  void multiply(const detail::MatrixRef<const T>& a, const detail::Output<T>& out) const {
    if (a.rows == 0 || inputs_ == 0 || outputs_ == 0) return detail::multiply_nothing(out);
    if constexpr (std::same_as<T, float>) {
      if (rounding_.multiply != nullptr) {
        const detail::MatrixStrips<T> rounded(rounding_, a);
        if (stored_.rows() == 0) return packed_.multiply(rounded, out);
        return detail::Driver<T>{rounding_, rounded, integer_panels(stored_), out}.run();
      }
      if (stored_.rows() > 0) return detail::multiply_decoding(a, stored_, out);
    }
    plain_.multiply(a, out);
  }
  /// @endcond

 private:
  /// Depends on T, so that only a program that makes such weights compiles the kernels.
  using Scaled = std::conditional_t<std::same_as<T, float>, detail::ScaledKernel, void>;

  [[nodiscard]] detail::StoredPanels<float> integer_panels(const WeightMatrix& weights) const {
    return {rounding_, rounding_.pack_rhs, detail::stored_rows(weights)};
  }

  void keep_integers(const WeightMatrix& given, const detail::ScaledKernel& kernel) {
    const DType type = is_quantized(given.type()) ? given.type() : DType::q8_0;
    rounding_ = kernel.for_format(detail::format_of(type));
    if (detail::format_of(type).bits < 8 * kernel.value_bytes) {
      stored_ = given.owned_as(type);
    } else {
      packed_ = {rounding_, integer_panels(type == given.type() ? given : given.astype(type)),
                 outputs_};
    }
  }

  Index outputs_ = 0;
  Index inputs_ = 0;
  /// The kernel of an arithmetic that rounds A too. For others it is empty.
  detail::Kernel<float, detail::StoredRows, float> rounding_{};
  // The weights are in one of these.
  PackedMatrix<T> plain_;
  detail::PackedOperand<float> packed_;
  WeightMatrix stored_;
};

/// C = A·Wᵀ followed by `epilogue`, where A is m × `weights.inputs()`.
template <Real T>
void gemm(Index m, const T* a, Index lda, const PackedWeights<T>& weights, T* c, Index ldc,
          const Epilogue<std::type_identity_t<T>>& epilogue = {}) {
  detail::multiply_by_weights(m, a, lda, weights, c, ldc, epilogue);
}

}  // namespace llas
