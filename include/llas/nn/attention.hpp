/// @file
/// Scaled dot-product attention.
#pragma once

#include "llas/nn/detail/attention_heads.hpp"

namespace llas {
namespace nn {

/// The options of attention. A key is hidden from a query by a false in either mask, by a bias of
/// -∞ or by causality, and then has no effect on it. A query that sees no key gives zeros.
template <Real T>
struct AttentionOptions {
  /// (..., queries, keys): true where a query may see a key.
  const Tensor<bool>* mask = nullptr;
  /// (..., queries, keys): added to the scaled scores.
  const Tensor<T>* bias = nullptr;
  /// Whether a query sees no later key. The last query stands at the last key, so the queries may
  /// be the newest tokens of a key-value cache.
  bool causal = false;
  std::optional<double> scale{};  ///< By default 1/√(the queries' width).
  Tensor<T>* weights = nullptr;   ///< Is set to the softmax of the scores.
  /// (samples, keys) or (keys): true for a real token, and false for padding. It holds for all of a
  /// sample's heads and queries.
  const Tensor<bool>* key_mask = nullptr;
};

}  // namespace nn

namespace detail {

/// The shape to which the leading axes broadcast.
inline Shape attention_batch(const Shape& q, const Shape& k, const Shape& v) {
  std::optional<Shape> batch;
  if (q.rank() >= 2 && k.rank() >= 2 && v.rank() >= 2 && q[-1] == k[-1] && k[-2] == v[-2] &&
      q[-1] > 0) {
    batch = try_broadcast(batch_shape(q), batch_shape(k));
    if (batch) batch = try_broadcast(*batch, batch_shape(v));
  }
  if (!batch) fail("attention: shapes ", q, ", ", k, " and ", v, " do not align");
  return *batch;
}

inline Shape stacked(Shape batch, Index rows, Index cols) {
  batch.push_back(rows);
  batch.push_back(cols);
  return batch;
}

/// The options' tensors in the shape of the scores. With `has_heads`, the scores' last leading axis
/// is the heads', which a tensor has only if it has all the scores' axes.
template <Real T>
ScoreTerms<T> score_terms(const nn::AttentionOptions<T>& options, const Shape& scores,
                          bool has_heads) {
  const auto expanded = [&](const char* name, const Shape& given, const auto& x) {
    if (!broadcasts_to(x.shape(), scores)) {
      fail("attention: the ", name, " of shape ", given, " is taken as ", x.shape(),
           ", which does not broadcast to the scores' ", scores);
    }
    return x.expand(scores);
  };
  const auto for_each_head = [&](const char* name, const auto& x) {
    const bool lacks_heads = has_heads && x.rank() > 2 && x.rank() < scores.rank();
    return expanded(name, x.shape(), lacks_heads ? x.unsqueeze(-3) : x);
  };
  ScoreTerms<T> terms{.masks = {}, .bias = {}, .causal = options.causal};
  if (options.mask != nullptr) terms.masks[0] = for_each_head("mask", *options.mask);
  if (options.bias != nullptr) terms.bias = for_each_head("bias", *options.bias);
  if (options.key_mask != nullptr) {
    Tensor<bool> mask = *options.key_mask;
    if (mask.rank() == 0 || mask.rank() > scores.rank() - (has_heads ? 2 : 1)) {
      fail("attention: the key mask's shape ", mask.shape(),
           " is not (samples, keys) for the scores' ", scores);
    }
    while (mask.rank() < scores.rank()) mask = mask.unsqueeze(-2);
    terms.masks[1] = expanded("key mask", options.key_mask->shape(), mask);
  }
  return terms;
}

template <Real T>
double score_scale(const nn::AttentionOptions<T>& options, const Tensor<T>& q) {
  return options.scale.value_or(1 / __builtin_sqrt(static_cast<double>(q.shape(-1))));
}

/// Attention into `out`, or into a new tensor if that is null. See AttentionHeads for `kept`.
template <Real T>
Tensor<T> attend(const Tensor<T>& q, const Tensor<T>& k, const Tensor<T>& v,
                 const nn::AttentionOptions<T>& options, bool has_heads, Tensor<T>* out = nullptr,
                 RunningSoftmax<T>* kept = nullptr) {
  const Shape batch = attention_batch(q.shape(), k.shape(), v.shape());
  const Shape scores = stacked(batch, q.shape(-2), k.shape(-2));
  const Shape shape = stacked(batch, q.shape(-2), v.shape(-1));
  const ScoreTerms<T> terms = score_terms(options, scores, has_heads);
  if (out != nullptr) {
    check_shape("attention", "the output", out->shape(), shape);
    check_writable("attention", loop_operand(*out));
  }
  const bool direct = out != nullptr && out->stride(-1) == 1 && !overlap(*out, q) &&
                      !overlap(*out, k) && !overlap(*out, v) && !overlap(*out, terms.bias);
  Tensor<T> result = direct ? *out : empty<T>(shape);
  Tensor<T> weights = options.weights != nullptr ? empty<T>(scores) : Tensor<T>();
  if (scores.numel() == 0) {
    result.zero_();
  } else {
    AttentionHeads<T>(batch, q, k, v, score_scale(options, q), terms).run(result, weights, kept);
  }
  if (out != nullptr && !direct) out->copy_(result);
  if (options.weights != nullptr) *options.weights = weights;  // last, as it may be an operand
  return result;
}

/// A view of a tensor or a Var of (..., tokens, heads·width) as (..., heads, tokens, width).
template <class Array>
Array split_heads(const Array& x, Index heads) {
  if (x.rank() < 2 || heads < 1 || x.shape(-1) % heads != 0) {
    fail("multi_head_attention: shape ", x.shape(), " does not split into ", heads, " heads");
  }
  Shape shape = x.shape();
  shape[-1] = heads;
  shape.push_back(x.shape(-1) / heads);
  return x.reshape(shape).transpose(-2, -3);
}

}  // namespace detail

namespace nn {

/// softmax(q·kᵀ·scale)·v, from (..., queries, width), (..., keys, width) and (..., keys, values) to
/// (..., queries, values). The leading axes broadcast, and so do the mask and the bias.
template <Real T>
Tensor<T> attention(const Tensor<T>& q, const Tensor<T>& k, const Tensor<T>& v,
                    const AttentionOptions<std::type_identity_t<T>>& options = {}) {
  return detail::attend(q, k, v, options, false);
}

/// Attention on (samples, tokens, heads·width) tensors, into `out`. A mask or a bias is (queries,
/// keys), (samples, queries, keys) or (samples, heads, queries, keys), where any extent may be 1.
/// The samples may have any number of axes, or none.
template <Real T, std::same_as<T> Out>  // so that braces mean options and never `out`
void multi_head_attention(const Tensor<T>& q, const Tensor<T>& k, const Tensor<T>& v, Index heads,
                          Tensor<Out> out,
                          const AttentionOptions<std::type_identity_t<T>>& options = {}) {
  using detail::split_heads;
  out = split_heads(out, heads);
  detail::attend(split_heads(q, heads), split_heads(k, heads), split_heads(v, heads), options, true,
                 &out);
}

/// The same, as a new tensor.
template <Real T>
Tensor<T> multi_head_attention(const Tensor<T>& q, const Tensor<T>& k, const Tensor<T>& v,
                               Index heads,
                               const AttentionOptions<std::type_identity_t<T>>& options = {}) {
  using detail::split_heads;
  return detail::attend(split_heads(q, heads), split_heads(k, heads), split_heads(v, heads),
                        options, true)
      .transpose(-2, -3)
      .flatten(-2, -1);
}

}  // namespace nn
}  // namespace llas
