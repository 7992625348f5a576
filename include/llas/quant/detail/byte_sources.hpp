/// @file
/// Matrices of bytes, transposed or not, as the operands of an exact integer kernel.
#pragma once

#include "llas/gemm/detail/driver.hpp"
#include "llas/kernels/quant/integer.hpp"

namespace llas::detail {

inline constexpr BlockFormat plain_bytes{"int8", 8};

/// Calls `use` with the bytes of `matrix` in dense rows: in place, or else in scratch memory.
template <class T>
void with_dense_rows(const MatrixRef<const T>& matrix,
                     FunctionRef<void(const MatrixRef<const T>&)> use) {
  const auto [bytes, rows, cols, row_stride, col_stride, conjugates] = matrix;
  if (matrix.has_dense_rows()) return use(row_major(bytes, rows, cols, row_stride));
  const Scratch<T> copy(rows * cols);
  T* const to = copy.data();
  for (const Range strip : blocks({0, cols}, 8)) {
    for (Index i = 0; i < rows; ++i) {
      for (Index j = strip.begin; j < strip.end; ++j)
        to[i * cols + j] = bytes[i * row_stride + j * col_stride];
    }
  }
  use(row_major(to, rows, cols, cols));
}

/// The most rows of A at a time. They are whole, as the exact kernel does not split k.
inline Index cached_rows(const ExactKernel& kernel, Index k) {
  const Index rows = tuning().level2_bytes / 2 / (kernel.steps(k + 1) * kernel.lhs_step_bytes);
  return at_least(at_most(rows, most_packed_rows) / kernel.mr, 4) * kernel.mr;
}

template <class T>
class ByteStrips final : public StripSource {
 public:
  ByteStrips(const ExactKernel& kernel, const MatrixRef<const T>& a) : kernel_(kernel), a_(a) {
    most_rows = cached_rows(kernel, a.cols);
    lies_with_threads();
  }

  Strips fetch(Range rows, Range depth, std::byte* scratch, Index row_stride) const override {
    const bool is_packed = std::is_unsigned_v<T> && kernel_.lhs_offset == 0 &&
                           kernel_.lhs_step_bytes == kernel_.k_step && a_.has_dense_rows() &&
                           a_.cols % kernel_.k_step == 0;
    if (is_packed) return {as_bytes(&a_(rows.begin, depth.begin)), a_.row_stride, kernel_.k_step};
    kernel_.clear_padding(rows.size(), depth.size(), scratch, row_stride);
    with_dense_rows<T>(a_.block(rows, depth), [&](const MatrixRef<const T>& dense) {
      kernel_.pack(dense, scratch, row_stride);
    });
    return {scratch, row_stride, kernel_.lhs_step_bytes};
  }

 private:
  const ExactKernel& kernel_;
  MatrixRef<const T> a_;
};

class BytePanels final : public PanelSource {
 public:
  BytePanels(const ExactKernel& kernel, const MatrixRef<const std::int8_t>& b)
      : PanelSource(b.rows, b.rows), kernel_(kernel), b_(b) {}

  Panels fetch(Range rows, Range cols, std::byte* scratch) const override {
    with_dense_rows<std::int8_t>(
        b_.block(rows, cols).transposed(), [&](const MatrixRef<const std::int8_t>& dense) {
          kernel_.pack_rhs(
              {as_bytes(dense.data), dense.row_stride, dense.rows, dense.cols, plain_bytes},
              scratch);
        });
    return kernel_.panels(rows.size(), cols.size(), scratch);
  }

 private:
  const ExactKernel& kernel_;
  MatrixRef<const std::int8_t> b_;
};

}  // namespace llas::detail
