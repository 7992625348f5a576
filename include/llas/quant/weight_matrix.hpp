/// @file
/// A layer's weights as a file stores them.
#pragma once

#include <memory>

#include "llas/core/detail/memory.hpp"
#include "llas/core/shape.hpp"
#include "llas/cpu/threads.hpp"
#include "llas/quant/quantize.hpp"

namespace llas {

/// A read-only (outputs, inputs) matrix of any weight format. Copies of the object share the data.
class WeightMatrix {
 public:
  /// A matrix with no rows or columns.
  WeightMatrix() = default;

  /// A view of `rows` rows of `row_bytes(type, cols)` bytes each, at any address. The matrix
  /// holds `owner`. Without one it borrows the memory, and layers that are made from it take a
  /// copy. Throws unless `type` is a weight format.
  WeightMatrix(DType type, Index rows, Index cols, const void* data,
               std::shared_ptr<const void> owner = nullptr)
      : type_(type),
        rows_(rows),
        cols_(cols),
        data_(static_cast<const std::byte*>(data)),
        owner_(std::move(owner)) {
    detail::check_weight_format("WeightMatrix", type);
    if (Shape{rows, cols, sizeof(float)}.numel() > 0) detail::check_not_null("WeightMatrix", data);
  }

  /// How the weights are stored.
  [[nodiscard]] DType type() const { return type_; }
  /// The number of outputs.
  [[nodiscard]] Index rows() const { return rows_; }
  /// The number of inputs.
  [[nodiscard]] Index cols() const { return cols_; }
  /// The stored bytes, from the start of row `row` on.
  [[nodiscard]] const std::byte* data(Index row = 0) const {
    return data_ + row * row_bytes(type_, cols_);
  }
  /// The size of the stored data.
  [[nodiscard]] Index bytes() const { return rows_ * row_bytes(type_, cols_); }

  /// This matrix as `type`, in memory that it keeps alive; a copy only if it must be.
  [[nodiscard]] WeightMatrix owned_as(DType type) const {
    return type == type_ && owner_ != nullptr ? *this : astype(type);
  }

  /// A copy in new memory, as `type`.
  [[nodiscard]] WeightMatrix astype(DType type) const {
    detail::check_weight_format("WeightMatrix::astype", type);
    constexpr Index piece_values = 128 * detail::block_values;  // bounds the scratch
    const Index stride = row_bytes(type, cols_);
    const std::shared_ptr<std::byte> memory = detail::allocate_aligned<std::byte>(rows_ * stride);
    const int threads = detail::threads_for(static_cast<double>(rows_ * cols_),
                                            detail::tuning().grain.scalar_elements);
    detail::parallel_ranges(rows_, 1, threads, [&](detail::Range part) {
      const detail::Scratch<float> values(detail::at_most(cols_, piece_values));
      for (Index row = part.begin; row < part.end && stride > 0; ++row) {
        std::byte* to = memory.get() + row * stride;
        if (type == type_) {
          std::memcpy(to, data(row), static_cast<std::size_t>(stride));
          continue;
        }
        for (const detail::Range piece : detail::blocks({0, cols_}, piece_values)) {
          dequantize(type_, piece.size(), data(row) + row_bytes(type_, piece.begin), values.data());
          quantize(type, piece.size(), values.data(), to + row_bytes(type, piece.begin));
        }
      }
    });
    return {type, rows_, cols_, memory.get(), memory};
  }

 private:
  DType type_ = DType::f32;
  Index rows_ = 0;
  Index cols_ = 0;
  const std::byte* data_ = nullptr;
  std::shared_ptr<const void> owner_;
};

}  // namespace llas
