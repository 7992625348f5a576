/// @file
/// The exact product of 8-bit integer matrices, with zero points and a scale for each column.
#pragma once

#include <algorithm>
#include <vector>

#include "llas/gemm/detail/fused.hpp"
#include "llas/gemm/detail/packed_operand.hpp"
#include "llas/quant/detail/byte_sources.hpp"

namespace llas {

/// A signed or unsigned byte.
template <class T>
concept Byte = std::same_as<T, std::int8_t> || std::same_as<T, std::uint8_t>;

/// What an integer product can give: its sums, those scaled, or those scaled and rounded to bytes.
template <class T>
concept IntegerResult = std::same_as<T, std::int32_t> || std::same_as<T, float> || Byte<T>;

namespace detail {

template <Byte T>
void check_zero_point(const char* operation, const char* whose, std::int32_t point) {
  if (point != static_cast<T>(point))
    fail(operation, ": ", whose, " zero point ", point, " does not fit its type");
}

}  // namespace detail

/// The epilogue of a product with a PackedInt8. An element's sum is that of (a -
/// `input_zero_point`)·(b - its column's zero point) over k, plus its column's bias.
struct Requantization {
  std::int32_t input_zero_point = 0;   ///< The value of A that stands for zero.
  const std::int32_t* bias = nullptr;  ///< One for each column, or null.
  /// One for each column, which a float or a byte result needs. A float is its sum times its scale.
  const float* scales = nullptr;
  /// A byte is that float rounded, halves to even, plus this, and saturated.
  std::int32_t output_zero_point = 0;
  /// What follows for a result of floats. Its residual must not overlap C.
  Epilogue<float> then{};
};

/// A matrix of signed bytes, such as weights with a scale for each output channel, packed once for
/// gemm_int8(). Copies of the object share the matrix, which never changes.
template <std::same_as<std::int8_t> T = std::int8_t>
class PackedInt8 {
 public:
  /// A matrix with no rows or columns.
  PackedInt8() = default;

  /// Packs op(B), which is k × n. `zero_points` has one for each column, or is null for zeros.
  PackedInt8(bool trans, Index k, Index n, const T* b, Index ldb, const T* zero_points = nullptr)
      : PackedInt8(*detail::best_of(detail::integer_kernels<Exact>),
                   detail::argument(trans, b, k, n, ldb), zero_points) {}

  /// k, the rows of op(B).
  [[nodiscard]] Index rows() const { return rows_; }
  /// n, the columns of op(B).
  [[nodiscard]] Index cols() const { return panels_.cols(); }

  /// @cond
  PackedInt8(const detail::ExactKernel& kernel, detail::MatrixArgument<const T> b,
             const T* zero_points)
      : kernel_(&kernel), rows_(b.rows) {
    detail::check_operand("PackedInt8", b);
    // Zeros stand in for no rows, so that the tiles still finish the results.
    const T zero = 0;
    const auto matrix = b.rows > 0 ? b.ref() : detail::MatrixRef<const T>{&zero, 1, b.cols, 0, 0};
    panels_ = {kernel, detail::BytePanels(kernel, matrix), b.cols};
    column_sums_.resize(kernel.padded_cols(b.cols));
    // A row that packs to ones gives the columns' sums.
    const std::vector<std::uint8_t> ones(b.rows, static_cast<std::uint8_t>(1 - kernel.lhs_offset));
    std::vector<std::int32_t> sums(column_sums_.size());
    multiply(detail::row_major(ones.data(), 1, b.rows, b.rows),
             detail::row_major(sums.data(), 1, b.cols, b.cols), {});
    column_sums_ = std::move(sums);

    if (zero_points == nullptr || std::count(zero_points, zero_points + b.cols, 0) == b.cols)
      return;
    zero_points_.assign(zero_points, zero_points + b.cols);
    zero_points_.resize(column_sums_.size());
    const T one = b.rows > 0 ? 1 : 0;
    ones_ = {kernel, detail::BytePanels(kernel, {&one, matrix.rows, 1, 0, 0}), 1};
  }

  /// The unchecked product, for the library's own use.
  template <Byte In, IntegerResult Out>
  void multiply(const detail::MatrixRef<const In>& a, const detail::MatrixRef<Out>& c,
                const Requantization& epilogue, detail::BlockDone done = {}) const {
    const In zero = 0;
    const auto rows = rows_ > 0 ? a : detail::MatrixRef<const In>{&zero, a.rows, 1, 0, 0};
    if (c.cols > 0) multiply<In>(detail::ByteStrips<In>(*kernel_, rows), c, epilogue, done);
  }

  /// The same for an A that `kernel()` packs.
  template <Byte In, IntegerResult Out>
  void multiply(const detail::StripSource& a, const detail::MatrixRef<Out>& c,
                const Requantization& epilogue, detail::BlockDone done = {}) const {
    const Index packed_zero =
        epilogue.input_zero_point + (std::is_signed_v<In> ? 128 : 0) + kernel_->lhs_offset;
    multiply_into(a, c.rows, packed_zero, epilogue,
                  {.c = reinterpret_cast<std::byte*>(c.data),
                   .row_stride = c.row_stride * detail::bytes_of<Out>,
                   .result_bytes = sizeof(Out),
                   .lowest_level = std::is_signed_v<Out> ? -128 : 0,
                   .zero_point = epilogue.output_zero_point},
                  done);
  }

  [[nodiscard]] const detail::ExactKernel& kernel() const { return *kernel_; }
  /// @endcond

 private:
  /// Depends on T, so that only a program that makes such a matrix compiles the kernels.
  using Exact = std::conditional_t<sizeof(T) == 1, detail::ExactKernel, void>;
  using Block = detail::BlockProduct<std::int32_t>;

  /// `packed_zero` is what A's zero point becomes as it is packed.
  void multiply_into(const detail::StripSource& a, Index m, Index packed_zero,
                     const Requantization& given, const detail::SumEpilogue& whole,
                     detail::BlockDone done) const {
    if (m == 0) return;
    const int threads = detail::threads_for_product(m, cols(), rows() + 32);
    const auto grid = detail::ThreadGrid::choose(m, cols(), kernel_->mr, kernel_->nr, threads,
                                                 a.row_cost + a.foreign_row_cost);
    grid.run([&](detail::Range rows, detail::Range share) {
      constexpr Index most_cols = 1 << 14;  // bounds the scratch
      for (const detail::Range cols : detail::blocks(share, most_cols))
        multiply_part(a, rows, cols, packed_zero, given, whole, done);
    });
  }

  void multiply_part(const detail::StripSource& a, detail::Range rows, detail::Range cols,
                     Index packed_zero, const Requantization& given,
                     const detail::SumEpilogue& whole, detail::BlockDone done) const {
    const Index width = kernel_->padded_cols(cols.size());
    const detail::Scratch<std::int32_t> row_terms(a.most_rows);
    const detail::Scratch<std::int32_t> terms(width);
    const detail::Scratch<float> scales(width);
    for (Index j = 0; j < width; ++j) {
      const Index col = detail::at_most(cols.begin + j, cols.end - 1);
      terms.data()[j] = static_cast<std::int32_t>((given.bias ? given.bias[col] : 0) -
                                                  packed_zero * column_sums_[col]);
      scales.data()[j] = given.scales ? given.scales[col] : 0;
    }
    panels_.for_each_block(a, rows, cols, [&](const Block& block, detail::BlockPlace place) {
      const Index first = place.cols.begin;
      detail::SumEpilogue epilogue = whole;
      epilogue.c += place.rows.begin * whole.row_stride + first * whole.result_bytes;
      epilogue.column_terms = terms.data() + (first - cols.begin);
      if (given.scales != nullptr) epilogue.scales = scales.data() + (first - cols.begin);
      if (!zero_points_.empty()) {
        if (first == cols.begin) sum_rows(block, packed_zero, row_terms.data());
        epilogue.row_terms = row_terms.data();
        epilogue.zero_points = zero_points_.data() + first;
      }
      const auto finish = [&](detail::Range strip) {
        done(strip.shifted(place.rows.begin), place.cols);
      };
      kernel_->multiply_and_finish(block, epilogue,
                                   done ? detail::RowsDone(finish) : detail::RowsDone());
    });
  }

  /// The sum of each row of a block of A less its zero points, which zero points of B call for.
  void sum_rows(Block block, Index packed_zero, std::int32_t* sums) const {
    const detail::Scratch<std::int32_t> terms(kernel_->nr);
    std::fill_n(terms.data(), kernel_->nr, static_cast<std::int32_t>(-packed_zero * rows_));
    block.n = 1;
    block.b = ones_.first_panel();
    block.next = {};
    kernel_->multiply_and_finish(block,
                                 {.column_terms = terms.data(),
                                  .c = reinterpret_cast<std::byte*>(sums),
                                  .row_stride = sizeof *sums,
                                  .result_bytes = sizeof *sums},
                                 {});
  }

  const detail::ExactKernel* kernel_ = nullptr;
  Index rows_ = 0;
  detail::PackedOperand<std::int32_t> panels_;
  detail::PackedOperand<std::int32_t> ones_;  ///< One column, if there are zero points.
  std::vector<std::int32_t> column_sums_;
  std::vector<std::int32_t> zero_points_;  ///< Empty if all are 0.
};

/// C = op(A)·B through `epilogue`, where op(A) is m × `b.rows()`. The sums are exact wherever they
/// fit in 32 bits.
template <Byte In, IntegerResult Out, class T>
void gemm_int8(bool trans_a, Index m, const In* a, Index lda, const PackedInt8<T>& b, Out* c,
               Index ldc, const Requantization& epilogue = {}) {
  constexpr const char* routine = "gemm_int8";
  const auto left = detail::argument(trans_a, a, m, b.rows(), lda);
  const auto result = detail::argument(false, c, m, b.cols(), ldc);
  detail::check_product(routine, left, result);
  detail::check_zero_point<In>(routine, "the input's", epilogue.input_zero_point);
  if constexpr (Byte<Out>) {
    detail::check_zero_point<Out>(routine, "the output's", epilogue.output_zero_point);
  } else if (epilogue.output_zero_point != 0) {
    detail::fail(routine, ": only a result of bytes has a zero point");
  }
  if (b.cols() > 0 && (epilogue.scales == nullptr) != std::same_as<Out, std::int32_t>)
    detail::fail(routine, epilogue.scales ? ": a result of int32 sums takes no scales"
                                          : ": a result of floats or bytes needs scales");
  if (epilogue.bias != nullptr) {
    detail::check_apart(routine, "C and the bias", result.memory(),
                        detail::footprint(epilogue.bias, b.cols(), 1));
  }
  if (epilogue.scales != nullptr) {
    detail::check_apart(routine, "C and the scales", result.memory(),
                        detail::footprint(epilogue.scales, b.cols(), 1));
    for (Index j = 0; j < b.cols(); ++j) {
      if (Byte<Out> && !__builtin_isfinite(epilogue.scales[j]))
        detail::fail(routine, ": the scale of column ", j, " is not finite");
    }
  }
  if constexpr (std::same_as<Out, float>) {
    if (epilogue.then.residual == c && c != nullptr) detail::fail(routine, ": the residual is C");
    detail::multiply_fused<Out>({result.ref()}, epilogue.then, [&](const detail::Output<Out>& out) {
      b.multiply(left.ref(), out.c, epilogue, out.done);
    });
  } else {
    if (epilogue.then.bias || epilogue.then.residual ||
        epilogue.then.activation != Activation::none)
      detail::fail(routine, ": only a result of floats takes a further epilogue");
    b.multiply(left.ref(), result.ref(), epilogue);
  }
}

/// C = op(A)·op(B), where op(A) is m × k and op(B) is k × n. Nothing saturates: up to k = 65793 the
/// result is exact, and beyond that it may wrap around. B is read fastest with `trans_b`.
template <Byte In, std::same_as<std::int8_t> T = std::int8_t>
void gemm_int8(bool trans_a, bool trans_b, Index m, Index n, Index k, const In* a, Index lda,
               const std::int8_t* b, Index ldb, std::int32_t* c, Index ldc) {
  const auto left = detail::argument(trans_a, a, m, k, lda);
  const auto right = detail::argument(trans_b, b, k, n, ldb);
  const auto result = detail::argument(false, c, m, n, ldc);
  if (!detail::check_product("gemm_int8", left, right, result))
    return detail::scale_matrix(result.ref(), 0);
  const Index width =
      detail::round_up(detail::ceil_div(detail::megabyte, k), 64);  // bounds the copy of B
  for (const detail::Range cols : detail::blocks({0, n}, width)) {
    PackedInt8<T>(trans_b, k, cols.size(), &right.ref()(0, cols.begin), ldb)
        .multiply(left.ref(), result.ref().col_block(cols), {});
  }
}

}  // namespace llas
