/// @file
/// The exact product of 8-bit integer matrices, with zero points and a scale for each column.
#pragma once

#include <vector>

#include "llas/gemm/detail/checks.hpp"
#include "llas/gemm/detail/packed_operand.hpp"
#include "llas/kernels/quant/requantize.hpp"
#include "llas/quant/detail/byte_sources.hpp"

namespace llas {

/// A signed or unsigned byte.
template <class T>
concept Byte = std::same_as<T, std::int8_t> || std::same_as<T, std::uint8_t>;

/// What an integer product can give: its sums, those scaled, or those scaled and rounded to bytes.
template <class T>
concept IntegerResult = std::same_as<T, std::int32_t> || std::same_as<T, float> || Byte<T>;

/// The epilogue of a product with a PackedInt8. An element's sum is that of (a -
/// `input_zero_point`)·(b - its column's zero point) over k, plus its column's bias.
struct Requantization {
  std::int32_t input_zero_point = 0;   ///< The value of A that stands for zero.
  const std::int32_t* bias = nullptr;  ///< One for each column, or null.
  /// One for each column, which a float or a byte result needs. A float is its sum times its scale.
  const float* scales = nullptr;
  /// A byte is that float rounded, halves to even, plus this, and saturated.
  std::int32_t output_zero_point = 0;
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
  [[nodiscard]] Index rows() const { return panels_.rows(); }
  /// n, the columns of op(B).
  [[nodiscard]] Index cols() const { return panels_.cols(); }

  /// @cond
  PackedInt8(const detail::ExactKernel& kernel, detail::MatrixArgument<const T> b,
             const T* zero_points)
      : kernel_(&kernel) {
    detail::check_operand("PackedInt8", b);
    panels_ = {kernel, detail::BytePanels(kernel, b.ref()), b.cols};
    for (Index j = 0; zero_points != nullptr && j < b.cols && zero_points_.empty(); ++j) {
      if (zero_points[j] != 0) zero_points_.assign(zero_points, zero_points + b.cols);
    }
    // A row that packs to ones gives the columns' sums.
    const std::vector<std::uint8_t> ones(b.rows, static_cast<std::uint8_t>(1 - kernel.lhs_offset));
    column_sums_.resize(b.cols);
    panels_.multiply(
        detail::ByteStrips<std::uint8_t>(kernel, detail::row_major(ones.data(), 1, b.rows, b.rows)),
        {detail::row_major(column_sums_.data(), 1, b.cols, b.cols)});
  }

  /// The unchecked product, for the library's own use.
  template <Byte In, IntegerResult Out>
  void multiply(const detail::MatrixRef<const In>& a, const detail::MatrixRef<Out>& c,
                const Requantization& epilogue) const {
    using detail::Range;
    if (c.rows == 0 || c.cols == 0) return;
    const std::vector<std::int32_t> columns =
        column_terms(epilogue, std::is_signed_v<In> ? 128 : 0);
    const auto finish = LLAS_DISPATCH(finish_sums<Out>);
    // Sums that are as wide as the result wait in its place, and others in scratch memory.
    constexpr bool in_place = sizeof(Out) == sizeof(std::int32_t);
    const Index most_rows = detail::at_least(detail::at_most(detail::megabyte / c.cols, 1020), 1);
    const Index height = detail::even_block(c.rows, most_rows, 1);
    const detail::Scratch<std::int32_t> scratch(in_place ? height : height * (1 + c.cols));
    for (const Range rows : detail::blocks({0, c.rows}, height)) {
      const std::int32_t* row_terms =
          sum_rows(a.row_block(rows), epilogue.input_zero_point, scratch.data());
      const auto sums =
          in_place ? detail::row_major(reinterpret_cast<std::int32_t*>(&c(rows.begin, 0)),
                                       rows.size(), c.cols, c.row_stride)
                   : detail::row_major(scratch.data() + height, rows.size(), c.cols, c.cols);
      const auto done = [&](Range strip, Range cols) {
        finish(
            {columns.data() + cols.begin, row_terms ? row_terms + strip.begin : nullptr,
             row_terms ? zero_points_.data() + cols.begin : nullptr,
             epilogue.scales ? epilogue.scales + cols.begin : nullptr, epilogue.output_zero_point},
            sums.block(strip, cols), c.block(strip.shifted(rows.begin), cols));
      };
      panels_.multiply(detail::ByteStrips<In>(*kernel_, a.row_block(rows)), {sums, 1, 0, done});
    }
  }
  /// @endcond

 private:
  /// Depends on T, so that only a program that makes such a matrix compiles the kernels.
  using Exact = std::conditional_t<sizeof(T) == 1, detail::ExactKernel, void>;

  /// The bias, less what A's zero point and the offsets of packing add to each column.
  [[nodiscard]] std::vector<std::int32_t> column_terms(const Requantization& epilogue,
                                                       Index sign_offset) const {
    const Index excess = epilogue.input_zero_point + sign_offset + kernel_->lhs_offset;
    std::vector<std::int32_t> terms(cols());
    for (Index j = 0; j < cols(); ++j)
      terms[j] = static_cast<std::int32_t>((epilogue.bias ? epilogue.bias[j] : 0) -
                                           excess * column_sums_[j]);
    return terms;
  }

  /// The sum of each row less its zero points, which only zero points of B call for.
  template <Byte In>
  const std::int32_t* sum_rows(const detail::MatrixRef<const In>& a, Index zero_point,
                               std::int32_t* sums) const {
    if (zero_points_.empty()) return nullptr;
    for (Index i = 0; i < a.rows; ++i) {
      Index sum = -zero_point * a.cols;
      for (Index p = 0; p < a.cols; ++p) sum += a(i, p);
      sums[i] = static_cast<std::int32_t>(sum);
    }
    return sums;
  }

  const detail::ExactKernel* kernel_ = nullptr;
  detail::PackedOperand<std::int32_t> panels_;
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
  const auto check_zero_point = [&]<Byte Value>(const char* name, std::int32_t point,
                                                Value /*type*/) {
    if (point != static_cast<Value>(point))
      detail::fail(routine, ": the ", name, "'s zero point ", point, " does not fit its type");
  };
  check_zero_point("input", epilogue.input_zero_point, In{});
  if constexpr (Byte<Out>) {
    check_zero_point("output", epilogue.output_zero_point, Out{});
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
  b.multiply(left.ref(), result.ref(), epilogue);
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
