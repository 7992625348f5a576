/// @file
/// The module of multi-head attention.
#pragma once

#include "llas/autograd/nn/attention.hpp"
#include "llas/train/linear.hpp"

namespace llas::train {

/// What an Attention is made with.
struct AttentionSettings {
  bool causal = false;  ///< Whether a token sees no later one.
  std::optional<nn::RotaryOptions>
      rotary{};      ///< Turns the queries and the keys by their positions.
  bool bias = true;  ///< Whether the projections have biases.
};

/// Attention with its projections, under the names of PyTorch's MultiheadAttention.
template <Real T = float>
struct Attention {
  Linear<T> in_proj;           ///< To the queries, the keys and the values, side by side.
  Linear<T> out_proj;          ///< From the heads' results.
  Index heads = 1;             ///< They share the width equally.
  AttentionSettings settings;  ///< As it was made.

  /// A layer to assign to.
  Attention() = default;

  /// With Glorot's uniform weights for `in_proj`, and biases of zero.
  Attention(Index width, Index count, Generator& generator, const AttentionSettings& given = {})
      : heads(count), settings(given) {
    if (width < 1 || heads < 1 || width % heads != 0)
      detail::fail("Attention: a width of ", width, " does not split into ", heads, " heads");
    const double bound = __builtin_sqrt(1.5 / static_cast<double>(width));
    const Index biases = settings.bias ? width : 0;
    in_proj = Linear<T>(empty<T>({3 * width, width}).uniform_(generator, -bound, bound),
                        Tensor<T>(3 * biases));
    out_proj =
        Linear<T>(detail::initial_weights<T>({width, width}, width, generator), Tensor<T>(biases));
  }

  /// Names the members.
  void visit(Visitor& member) {
    member("in_proj_weight", in_proj.weight);
    member("in_proj_bias", in_proj.bias);
    member("out_proj", out_proj);
  }

  /// Self-attention on (samples, tokens, width).
  Var<T> operator()(const Input<T>& x, const nn::AttentionOptions<T>& options = {}) const {
    const Var<T> all = in_proj(x);
    return attend(third(all, -1, 0), third(all, -1, 1), third(all, -1, 2), options);
  }

  /// The tokens of `x` attend to those of `context`.
  template <std::convertible_to<Input<T>> Context>  // so that braces mean options
  Var<T> operator()(const Input<T>& x, const Context& context,
                    const nn::AttentionOptions<T>& options = {}) const {
    const auto project = [&](const Input<T>& tokens, Index part) {
      return nn::linear(tokens, third(in_proj.weight, 0, part), third(in_proj.bias, 0, part));
    };
    return attend(project(x, 0), project(context, 1), project(context, 2), options);
  }

 private:
  static Var<T> third(const Var<T>& x, Index axis, Index part) {
    const Index size = x.shape(axis) / 3;
    return x.slice(axis, part * size, (part + 1) * size);
  }

  [[nodiscard]] Var<T> attend(Var<T> q, Var<T> k, const Var<T>& v,
                              nn::AttentionOptions<T> options) const {
    options.causal = options.causal || settings.causal;
    if (settings.rotary) {
      nn::RotaryOptions positions = *settings.rotary;
      k = nn::rotary(k, heads, positions);
      if (options.causal)
        positions.first += k.shape(-2) - q.shape(-2);  // the last query stands at the last key
      q = nn::rotary(q, heads, positions);
    }
    return out_proj(nn::multi_head_attention(q, k, v, heads, options));
  }
};

}  // namespace llas::train
