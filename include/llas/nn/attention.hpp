/// @file
/// Scaled dot-product attention.
#pragma once

#include "llas/kernels/layers.hpp"
#include "llas/nn/rows.hpp"
#include "llas/tensor/matmul.hpp"

namespace llas {
namespace nn {

/// The options of attention. Tensors broadcast to the scores' shape, (..., queries, keys). A query
/// that may see no key gives zeros.
template <Real T>
struct AttentionOptions {
  const Tensor<bool>* mask = nullptr;  ///< True where a query may see a key.
  const Tensor<T>* bias = nullptr;     ///< Added to the scaled scores.
  bool causal = false;                 ///< Whether query i sees only keys 0 to i.
  std::optional<double> scale{};       ///< By default 1/√(the queries' width).
  Tensor<T>* weights = nullptr;        ///< Is set to the softmax of the scores.
};

}  // namespace nn

namespace detail {

/// Attention for each head in turn: K and V are packed once, and the scores of a few queries at a
/// time go from one product to the next without leaving the first-level cache. The object
/// refers to its operands.
template <Real T>
class Attention {
 public:
  Attention(const Tensor<T>& q, const Tensor<T>& k, const Tensor<T>& v,
            const nn::AttentionOptions<T>& options)
      : batch_(checked_batch(q.shape(), k.shape(), v.shape())),
        q_(q),
        k_(k),
        v_(v),
        queries_(q.shape(-2)),
        keys_(k.shape(-2)),
        width_(q.shape(-1)),
        value_width_(v.shape(-1)),
        weights_wanted_(options.weights),
        causal_(options.causal),
        scale_(options.scale.value_or(1 / __builtin_sqrt(static_cast<double>(width_)))) {
    const Shape scores = stacked(queries_, keys_);
    const auto expanded = [&](const char* name, const auto& x) {
      if (!broadcasts_to(x.shape(), scores)) {
        fail("attention: the ", name, "'s shape ", x.shape(), " does not broadcast to ", scores);
      }
      return x.expand(scores);
    };
    if (options.mask != nullptr) mask_ = expanded("mask", *options.mask);
    if (options.bias != nullptr) bias_ = expanded("bias", *options.bias);
    if (weights_wanted_ != nullptr) weights_ = empty<T>(scores);
  }

  [[nodiscard]] Shape output_shape() const { return stacked(queries_, value_width_); }

  void run(Tensor<T>& out) {
    fill(out);
    if (weights_wanted_ != nullptr) *weights_wanted_ = weights_;  // last, as it may be an operand
  }

 private:
  void fill(Tensor<T>& out) {
    check_shape("attention", "the output", out.shape(), output_shape());
    check_writable("attention", *loop_operand(out).layout);
    const auto overlaps = [&](const Matrices<T>& x) {
      return may_overlap(loop_operand(out), {x.data, &x.layout, sizeof(T)});
    };
    const bool direct = out.stride(-1) == 1 && !overlaps(q_) && !overlaps(k_) && !overlaps(v_);
    Tensor<T> target = direct ? out : empty<T>(out.shape());
    const Index heads = batch_.numel();
    if (keys_ == 0 || heads == 0) {
      out.zero_();
      return;
    }
    const int threads = threads_for_product<T>(heads * queries_, keys_, width_ + value_width_);
    // Each thread takes a run of all heads' queries, so that any number of heads divides evenly.
    parallel_ranges(heads * queries_, 1, threads, [&](Range share) {
      for (Index first = share.begin; first < share.end;) {
        const Index head = first / queries_;
        const Index end = at_most(share.end, (head + 1) * queries_);
        attend(head, Range{first, end}.shifted(-head * queries_), target);
        first = end;
      }
    });
    if (!direct) out.copy_(target);
  }

  static Shape checked_batch(const Shape& q, const Shape& k, const Shape& v) {
    std::optional<Shape> batch;
    if (q.rank() >= 2 && k.rank() >= 2 && v.rank() >= 2 && q[-1] == k[-1] && k[-2] == v[-2] &&
        q[-1] > 0) {
      batch = try_broadcast(batch_shape(q), batch_shape(k));
      if (batch) batch = try_broadcast(*batch, batch_shape(v));
    }
    if (!batch) fail("attention: shapes ", q, ", ", k, " and ", v, " do not align");
    return *batch;
  }

  [[nodiscard]] Shape stacked(Index rows, Index cols) const {
    Shape shape = batch_;
    shape.push_back(rows);
    shape.push_back(cols);
    return shape;
  }

  [[nodiscard]] MatrixView<T> matrix(const Matrices<T>& x, Index head) const {
    return view_of(x.form.trans, x.at(batch_, head), x.form.ld);
  }

  template <class X>
  [[nodiscard]] auto* row_of(X& x, Index head, Index query) const {
    return x.data() + matrix_offset(x.shape(), x.strides(), batch_, head) + query * x.stride(-2);
  }

  void restrict_scores(Index head, Index query, T* scores) const {
    if (!bias_.empty()) {
      const T* bias = row_of(bias_, head, query);
      const Index step = bias_.stride(-1);
      for (Index j = 0; j < keys_; ++j) {
        // The lowest finite number, a common mask, must not overflow.
        const T term = bias[j * step];
        scores[j] += magnitude(term) > std::numeric_limits<T>::max() / 2 ? term : term * log2_e<T>;
      }
    }
    if (!mask_.empty()) {
      const bool* visible = row_of(mask_, head, query);
      const Index step = mask_.stride(-1);
      for (Index j = 0; j < keys_; ++j) scores[j] = visible[j * step] ? scores[j] : -infinity<T>;
    }
    for (Index j = causal_ ? query + 1 : keys_; j < keys_; ++j) scores[j] = -infinity<T>;
  }

  void attend(Index head, Range queries, Tensor<T>& out) {
    constexpr Index most_rows = 24;
    const GemmKernels<T>& kernels = gemm_kernels<T>();
    const Scratch<T> packed_keys(kernels.packed_size(width_, keys_));
    const Scratch<T> packed_values(kernels.packed_size(keys_, value_width_));
    const Panels<T> keys =
        kernels.pack(width_, keys_, matrix(k_, head).transposed(), packed_keys.data());
    const Panels<T> values =
        kernels.pack(keys_, value_width_, matrix(v_, head), packed_values.data());
    const Index ld = kernels.packed_size(1, keys_);
    const Scratch<T> scratch(most_rows * ld);
    T* const scores = scratch.data();
    const MatrixView<T> q = matrix(q_, head);
    const auto alpha = static_cast<T>(scale_ * log2_e<double>);
    const auto scale_rows = LLAS_DISPATCH(scale_rows<T>);
    const Index ldo = out.stride(-2);

    for (const Range rows :
         blocks(queries, even_block(queries.size(), most_rows, kernels.tile_rows))) {
      const Index count = rows.size();
      kernels.multiply_block({count, keys_, width_, alpha, q.from(rows.begin, 0), 0, scores, ld},
                             keys, {});
      for (Index i = 0; i < count; ++i) restrict_scores(head, rows.begin + i, scores + i * ld);
      T factors[most_rows];
      LLAS_DISPATCH(weigh_scores<T>)(count, keys_, scores, ld, factors);
      if (!weights_.empty()) {
        scale_rows(count, keys_, scores, ld, factors, row_of(weights_, head, rows.begin), keys_);
      }
      if (value_width_ == 0) continue;
      T* const to = row_of(out, head, rows.begin);
      kernels.multiply_block({count, value_width_, keys_, 1, {scores, ld, 1}, 0, to, ldo}, values,
                             {});
      scale_rows(count, value_width_, to, ldo, factors, to, ldo);
    }
  }

  Shape batch_;
  Matrices<T> q_;
  Matrices<T> k_;
  Matrices<T> v_;
  Index queries_;
  Index keys_;
  Index width_;
  Index value_width_;
  Tensor<T>* weights_wanted_;
  bool causal_;
  double scale_;
  Tensor<bool> mask_;
  Tensor<T> bias_;
  Tensor<T> weights_;
};

/// A view of (..., tokens, heads·width) as (..., heads, tokens, width).
template <Real T>
Tensor<T> split_heads(const Tensor<T>& x, Index heads) {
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
/// (..., queries, values). The leading axes broadcast.
template <Real T>
Tensor<T> attention(const Tensor<T>& q, const Tensor<T>& k, const Tensor<T>& v,
                    const AttentionOptions<std::type_identity_t<T>>& options = {}) {
  detail::Attention<T> problem(q, k, v, options);
  Tensor<T> out = empty<T>(problem.output_shape());
  problem.run(out);
  return out;
}

/// Attention on (..., tokens, heads·width) tensors, into `out`. The scores' shape is
/// (..., heads, queries, keys).
template <Real T, std::same_as<T> Out>  // so that braces mean options and never `out`
void multi_head_attention(const Tensor<T>& q, const Tensor<T>& k, const Tensor<T>& v, Index heads,
                          const Tensor<Out>& out,
                          const AttentionOptions<std::type_identity_t<T>>& options = {}) {
  using detail::split_heads;
  Tensor<T> each_head = split_heads(out, heads);
  detail::Attention<T>(split_heads(q, heads), split_heads(k, heads), split_heads(v, heads), options)
      .run(each_head);
}

/// Attention on (..., tokens, heads·width) tensors, as a new tensor.
template <Real T>
Tensor<T> multi_head_attention(const Tensor<T>& q, const Tensor<T>& k, const Tensor<T>& v,
                               Index heads,
                               const AttentionOptions<std::type_identity_t<T>>& options = {}) {
  using detail::split_heads;
  return attention(split_heads(q, heads), split_heads(k, heads), split_heads(v, heads), options)
      .transpose(-2, -3)
      .flatten(-2, -1);
}

}  // namespace nn
}  // namespace llas
