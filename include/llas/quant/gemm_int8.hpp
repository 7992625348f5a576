/// @file
/// The exact product of 8-bit integer matrices.
#pragma once

#include "llas/blas/arguments.hpp"
#include "llas/quant/detail/integer_driver.hpp"

namespace llas {

/// A signed or unsigned byte.
template <class T>
concept Byte = std::same_as<T, std::int8_t> || std::same_as<T, std::uint8_t>;

namespace detail {

/// A block of a matrix with dense rows: in place, or else transposed into scratch memory.
template <Byte T>
class DenseRows {
 public:
  DenseRows(const MatrixView<T>& matrix, Range rows, Range cols)
      : copy_(matrix.has_dense_rows() ? 0 : rows.size() * cols.size()),
        view_(matrix.from(rows.begin, cols.begin)) {
    if (matrix.has_dense_rows()) return;
    const MatrixView<T> from = view_;
    T* const to = copy_.data();
    for (const Range strip : blocks({0, cols.size()}, 8)) {
      for (Index i = 0; i < rows.size(); ++i) {
        for (Index j = strip.begin; j < strip.end; ++j) to[i * cols.size() + j] = from(i, j);
      }
    }
    view_ = {to, cols.size(), 1};
  }

  const MatrixView<T>* operator->() const { return &view_; }

 private:
  Scratch<T> copy_;
  MatrixView<T> view_;
};

/// The kernels take 128 off an unsigned A, so this adds 128 times each column's sum in B.
inline void restore_offset(const IntegerKernels<std::uint8_t>& kernels,
                           const IntegerProduct<std::int32_t>& block) {
  const Index k = block.blocks * block_values;
  const Scratch<std::uint8_t> ones(k);
  __builtin_memset(ones.data(), 128 + 1, k);
  const Scratch<std::byte> row(block.blocks * kernels.row_block_bytes);
  kernels.prepare_rows(1, k, ones.data(), k, row.data());
  const Scratch<std::int32_t> sums(block.n);
  kernels.multiply(
      {1, block.n, block.blocks, row.data(), block.panels, false, false, sums.data(), 0}, {});
  for (Index i = 0; i < block.m; ++i) {
    auto* c = reinterpret_cast<std::uint32_t*>(block.c + i * block.ldc);
    for (Index j = 0; j < block.n; ++j) c[j] += static_cast<std::uint32_t>(128 * sums.data()[j]);
  }
}

template <Byte In>
void multiply_bytes(const IntegerKernels<In>& kernels, Index m, Index n, Index k,
                    const MatrixView<In>& a, const MatrixView<std::int8_t>& b, std::int32_t* c,
                    Index ldc) {
  const auto prepare = [&](Range rows, Range depth, std::byte* to) {
    const DenseRows<In> dense(a, rows, depth);
    kernels.prepare_rows(rows.size(), depth.size(), dense->data, dense->row_stride, to);
  };
  const auto multiply = [&, c](const std::byte* prepared, BlockPlace place, std::byte* panels) {
    const auto [rows, cols, depth] = place;
    const DenseRows<std::int8_t> dense(b.transposed(), cols, depth);
    kernels.prepare_panels({reinterpret_cast<const std::byte*>(dense->data), dense->row_stride,
                            cols.size(), depth.size(), plain_bytes},
                           panels);
    const IntegerProduct<std::int32_t> block{
        rows.size(), cols.size(),     ceil_div(depth.size(), block_values), prepared, panels,
        false,       depth.begin > 0, c + rows.begin * ldc + cols.begin,    ldc};
    kernels.multiply(block, {});
    if constexpr (std::is_unsigned_v<In>) restore_offset(kernels, block);
  };
  for_each_integer_block(kernels, m, n, k, prepare, multiply);
}

}  // namespace detail

/// C = op(A)·op(B), where op(A) is m × k and op(B) is k × n. Nothing saturates: up to k = 65793 the
/// result is exact, and beyond that it may wrap around. B is read fastest with `trans_b`.
template <Byte In>
void gemm_int8(bool trans_a, bool trans_b, Index m, Index n, Index k, const In* a, Index lda,
               const std::int8_t* b, Index ldb, std::int32_t* c, Index ldc) {
  constexpr const char* routine = "gemm_int8";
  detail::check_size(routine, "m", m);
  detail::check_size(routine, "n", n);
  detail::check_size(routine, "k", k);
  detail::check_leading(routine, "lda", lda, trans_a ? m : k);
  detail::check_leading(routine, "ldb", ldb, trans_b ? k : n);
  detail::check_leading(routine, "ldc", ldc, n);
  if (m == 0 || n == 0) return;
  detail::check_not_null(routine, c);
  if (k == 0) return detail::scale_matrix(m, n, 0, c, ldc);
  detail::check_not_null(routine, a, b);
  const detail::Footprint result = detail::footprint(c, m, n, ldc);
  detail::check_apart(routine, "C and A", result, detail::footprint(trans_a, a, m, k, lda));
  detail::check_apart(routine, "C and B", result, detail::footprint(trans_b, b, k, n, ldb));
  detail::multiply_bytes(detail::integer_kernels<In>(), m, n, k, detail::view_of(trans_a, a, lda),
                         detail::view_of(trans_b, b, ldb), c, ldc);
}

}  // namespace llas
