/// @file
/// Rotary position embeddings, after Su et al., "RoFormer" (2021).
#pragma once

#include "llas/kernels/nn/layers.hpp"
#include "llas/nn/detail/rows.hpp"

namespace llas {
namespace nn {

/// The options of rotary().
struct RotaryOptions {
  Index first = 0;      ///< The position of the first token, such as the length of a cache.
  double base = 10000;  ///< Pair i of a head turns by base^(-2i / the head's width) a position.
  /// Whether neighbours make the pairs, as in GPT-J, and not the halves of a head, as in Llama.
  bool interleaved = false;
};

}  // namespace nn

namespace detail {

/// `direction` is 1, or -1 to turn back.
template <Real T>
Tensor<T> rotate_heads(const Tensor<T>& x, Index heads, const nn::RotaryOptions& options,
                       double direction) {
  if (x.rank() < 2 || heads < 1 || x.shape(-1) % heads != 0 || x.shape(-1) / heads % 2 != 0)
    fail("rotary: shape ", x.shape(), " does not split into ", heads, " heads of even width");
  if (!(options.base > 0)) fail("rotary: the base is ", options.base);
  const Index tokens = x.shape(-2);
  const Index pairs = x.shape(-1) / heads / 2;
  Tensor<T> out = empty<T>(x.shape());
  if (out.empty()) return out;

  Tensor<T> turns = empty<T>({2, tokens, pairs});  // the cosines, and the sines
  for (Index pair = 0; pair < pairs; ++pair) {
    const double step = direction * __builtin_pow(options.base, -static_cast<double>(pair) /
                                                                    static_cast<double>(pairs));
    const double step_cosine = __builtin_cos(step);
    const double step_sine = __builtin_sin(step);
    double cosine = __builtin_cos(step * static_cast<double>(options.first));
    double sine = __builtin_sin(step * static_cast<double>(options.first));
    for (Index token = 0; token < tokens; ++token) {
      turns(0, token, pair) = static_cast<T>(cosine);
      turns(1, token, pair) = static_cast<T>(sine);
      cosine = cosine * step_cosine -
               std::exchange(sine, sine * step_cosine + cosine * step_sine) * step_sine;
    }
  }
  const Rows<T> rows(x);
  const auto rotate = LLAS_DISPATCH(rotate_pairs<T>);
  parallel_for(row_count(x.shape()), threads_for_bytes(x.size() * bytes_of<T>), [&](Index row) {
    for (Index first = 0; first < x.shape(-1); first += 2 * pairs) {
      rotate(pairs, options.interleaved, rows.tensor.data() + row * rows.stride + first,
             &turns(0, row % tokens, 0), &turns(1, row % tokens, 0),
             out.data() + row * x.shape(-1) + first);
    }
  });
  return out;
}

}  // namespace detail

namespace nn {

/// Turns each head of queries or keys, which are (..., tokens, heads·width), by its token's
/// position.
template <Real T>
Tensor<T> rotary(const Tensor<T>& x, Index heads, const RotaryOptions& options = {}) {
  return detail::rotate_heads(x, heads, options, 1);
}

}  // namespace nn
}  // namespace llas
