/// @file
/// Tensors of bytes that stand for reals, with one scale and one zero point.
#pragma once

#include "llas/kernels/quant/levels.hpp"
#include "llas/nn/pool.hpp"
#include "llas/quant/gemm_int8.hpp"

namespace llas {
namespace nn {

/// A byte q stands for (q - zero_point)·scale.
struct Quantization {
  float scale;              ///< The step from one level to the next.
  std::int32_t zero_point;  ///< The level of zero.
};

}  // namespace nn

namespace detail {

template <Byte T>
inline constexpr auto lowest_level = static_cast<std::uint8_t>(std::numeric_limits<T>::min());

/// The zero point, counted from the lowest level. Throws if the type cannot hold it.
template <Byte T>
int zero_offset(const char* operation, const char* whose, const nn::Quantization& levels) {
  check_zero_point<T>(operation, whose, levels.zero_point);
  return levels.zero_point - std::numeric_limits<T>::min();
}

}  // namespace detail

namespace nn {

/// round(x / scale) + zero_point, saturated. Halves go to even, and NaN gives the lowest level.
template <Byte Out>
Tensor<Out> quantize_linear(const Tensor<float>& x, Quantization levels) {
  constexpr const char* operation = "quantize_linear";
  using Float = std::conditional_t<Byte<Out>, float, void>;  // so that only callers compile it
  const detail::LevelRounding rounding{levels.scale,
                                       detail::zero_offset<Out>(operation, "the output's", levels),
                                       detail::lowest_level<Out>};
  Tensor<Out> out = empty<Out>(x.shape());
  detail::for_each_chunk({detail::Input<Out>(operation, out), detail::Input<Float>(operation, x)},
                         LLAS_DISPATCH(round_chunks<Float>), &rounding, detail::Threading::cheap);
  return out;
}

/// (x - zero_point)·scale
template <Byte In>
Tensor<float> dequantize_linear(const Tensor<In>& x, Quantization levels) {
  constexpr const char* operation = "dequantize_linear";
  detail::check_zero_point<In>(operation, "the input's", levels.zero_point);
  const auto restore = [=](In level) {
    return static_cast<float>(level - levels.zero_point) * levels.scale;
  };
  return detail::map_vectors<In>(operation, restore, x);
}

/// round(sums·scale) + zero_point, saturated; halves go to even. `scale` is a number, or a tensor
/// that broadcasts.
template <Byte Out>
Tensor<Out> requantize(const Tensor<std::int32_t>& sums, const Operand auto& scale,
                       std::type_identity_t<Out> zero_point) {
  const auto convert = [zero_point](double sum, double factor) {
    return detail::convert_element<Out>(__builtin_rint(sum * factor) + zero_point);
  };
  return detail::map_scalars<double>("requantize", convert, sums, scale);
}

/// The sum of two quantised tensors, which broadcast, as the nearest levels of `result`. It works
/// in float, and halves go to even.
template <Byte T>
Tensor<T> add_quantized(Tensor<T> a, Quantization of_a, Tensor<T> b, Quantization of_b,
                        Quantization result) {
  constexpr const char* operation = "add_quantized";
  using Float = std::conditional_t<Byte<T>, float, void>;
  const detail::LevelSum sum{{of_a.scale / result.scale, of_b.scale / result.scale},
                             {detail::zero_offset<T>(operation, "a's", of_a),
                              detail::zero_offset<T>(operation, "b's", of_b)},
                             detail::zero_offset<T>(operation, "the output's", result),
                             detail::lowest_level<T>};
  if (!__builtin_isfinite(512 * sum.steps[0]) || !__builtin_isfinite(512 * sum.steps[1]))
    detail::fail(operation, ": the scales ", of_a.scale, " and ", of_b.scale,
                 " are out of range for a result with the scale ", result.scale);
  const auto fill = [&](const Tensor<T>& out) {
    detail::for_each_chunk({detail::Input<T>(operation, out), detail::Input<T>(operation, a),
                            detail::Input<T>(operation, b)},
                           LLAS_DISPATCH(add_level_chunks<Float>), &sum, detail::Threading::cheap);
  };
  return detail::elementwise_result<T>(operation, fill, std::move(a), std::move(b));
}

/// The largest byte in each window.
template <Byte T>
Tensor<T> max_pool2d(const Tensor<T>& x, const PoolOptions& options = {}) {
  return detail::pool<T>("max_pool2d", x, options, LLAS_DISPATCH(largest_taps<T>));
}

}  // namespace nn
}  // namespace llas
