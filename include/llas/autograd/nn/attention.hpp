/// @file
/// Attention and rotary positions on Var.
#pragma once

#include "llas/autograd/nn/activations.hpp"
#include "llas/nn/attention.hpp"
#include "llas/nn/detail/training/attention.hpp"
#include "llas/nn/rotary.hpp"

namespace llas {
namespace detail {

/// A stack of matrices. With heads, each token's heads lie side by side, so merging them copies
/// nothing.
template <Real T>
Tensor<T> empty_heads(Shape shape, bool has_heads) {
  if (!has_heads) return empty<T>(shape);
  std::swap(shape[-2], shape[-3]);
  return empty<T>(shape).transpose(-2, -3);
}

/// The options' masks and bias as copies, so that the caller may change them before grad().
template <Real T>
ScoreTerms<T> own_score_terms(nn::AttentionOptions<T> options, const Shape& scores,
                              bool has_heads) {
  const auto own = []<class Element>(const Tensor<Element>*& given, Tensor<Element>& copy) {
    if (given == nullptr) return;
    copy = *given;
    for (int axis = 0; axis < copy.rank(); ++axis) {
      if (copy.stride(axis) == 0) copy = copy.slice(axis, 0, 1);
    }
    copy = copy.clone().expand(given->shape());
    given = &copy;
  };
  Tensor<bool> masks[2];
  Tensor<T> bias;
  own(options.mask, masks[0]);
  own(options.key_mask, masks[1]);
  own(options.bias, bias);
  return score_terms(options, scores, has_heads);
}

template <Real T>
Var<T> attention_layer(const Var<T>& q, const Var<T>& k, const Var<T>& v,
                       const nn::AttentionOptions<T>& options, bool has_heads) {
  const Shape batch = attention_batch(q.shape(), k.shape(), v.shape());
  const Shape scores = stacked(batch, q.shape(-2), k.shape(-2));
  Tensor<T> result = empty_heads<T>(stacked(batch, q.shape(-2), v.shape(-1)), has_heads);
  std::vector<RunningSoftmax<T>> softmax(row_count(scores));
  Operation<T> operation("attention");
  if (!operation.needs(q) && !operation.needs(k) && !operation.needs(v)) {
    attend(tensor_of(q), tensor_of(k), tensor_of(v), options, has_heads, &result);
    return operation.finish(std::move(result));
  }
  ScoreTerms<T> terms = own_score_terms(options, scores, has_heads);
  attend(tensor_of(q), tensor_of(k), tensor_of(v), options, has_heads, &result, softmax.data());
  operation.add_joint(
      {&q, &k, &v}, [=, kept = std::array{operation.keep(q), operation.keep(k), operation.keep(v)},
                     softmax = std::move(softmax), terms = std::move(terms),
                     scale = score_scale(options, tensor_of(q))](const Tensor<T>& g,
                                                                 std::array<bool, 3> /*wanted*/) {
        const std::array operands{tensor_of(*kept[0]), tensor_of(*kept[1]), tensor_of(*kept[2])};
        std::array<Tensor<T>, 3> gradients;
        for (int i = 0; i < 3; ++i)
          gradients[i] = empty_heads<T>(
              stacked(batch, operands[i].shape(-2), operands[i].shape(-1)), has_heads);
        if (scores.numel() == 0 || g.empty()) {
          for (Tensor<T>& gradient : gradients) gradient.zero_();
        } else {
          AttentionGradients<T>(batch, operands[0], operands[1], operands[2], scale, terms)
              .run(result, g.stride(-1) == 1 ? g : g.clone(), softmax.data(), gradients);
        }
        return gradients;
      });
  return operation.finish(std::move(result));
}

}  // namespace detail

namespace nn {

/// As for tensors. The options' bias is a constant.
template <Real T>
Var<T> attention(const Var<T>& q, const detail::Parameter<T>& k, const detail::Parameter<T>& v,
                 const AttentionOptions<std::type_identity_t<T>>& options = {}) {
  return detail::attention_layer<T>(q, k, v, options, false);
}

/// As for tensors. The options' bias is a constant.
template <Real T>
Var<T> multi_head_attention(const Var<T>& q, const detail::Parameter<T>& k,
                            const detail::Parameter<T>& v, Index heads,
                            const AttentionOptions<std::type_identity_t<T>>& options = {}) {
  const auto split = [heads](const Var<T>& x) { return detail::split_heads(x, heads); };
  return detail::attention_layer<T>(split(q), split(k), split(v), options, true)
      .transpose(-2, -3)
      .flatten(-2, -1);
}

/// As for a tensor.
template <Real T>
Var<T> rotary(const Var<T>& x, Index heads, const RotaryOptions& options = {}) {
  return detail::linear_map(
      "rotary", x,
      [=](const Tensor<T>& values) { return detail::rotate_heads(values, heads, options, 1); },
      [=](const Tensor<T>& g) { return detail::rotate_heads(g, heads, options, -1); });
}

}  // namespace nn
}  // namespace llas
