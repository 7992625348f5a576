/// @file
/// The loops of attention, after Dao et al., "FlashAttention" (2022): the keys come a block at a
/// time, and each query keeps a running softmax.
#pragma once

#include "llas/kernels/nn/layers.hpp"
#include "llas/nn/detail/rows.hpp"
#include "llas/ops/products/matmul.hpp"

namespace llas::detail {

/// What limits or shifts the scores. Each tensor is empty, or has the scores' shape.
template <Real T>
struct ScoreTerms {
  Tensor<bool> masks[2];
  Tensor<T> bias;
  bool causal;
};

/// Attention for each head in turn. A block of K and V is packed once, and the scores of a few
/// queries at a time go from one product to the next without leaving the first-level cache. The
/// object refers to its operands.
template <Real T>
class AttentionHeads {
 public:
  /// `batch` is the shape to which the operands' leading axes broadcast.
  AttentionHeads(const Shape& batch, const Tensor<T>& q, const Tensor<T>& k, const Tensor<T>& v,
                 double scale, const ScoreTerms<T>& terms)
      : batch_(batch),
        q_(q),
        k_(k),
        v_(v),
        queries_(q.shape(-2)),
        keys_(k.shape(-2)),
        width_(q.shape(-1)),
        value_width_(v.shape(-1)),
        scale_(static_cast<T>(scale)),
        alpha_(static_cast<T>(scale * log2_e<double>)),
        terms_(terms) {}

  /// Fills `out`, whose rows are dense, and the dense `weights` unless that is empty. `kept`,
  /// unless it is null, gets the softmax of each query of each head.
  void run(Tensor<T>& out, Tensor<T>& weights, RunningSoftmax<T>* kept) const {
    const Index heads = batch_.numel();
    const int threads = threads_for_product<T>(heads * queries_, keys_, width_ + value_width_);
    // Each thread takes a run of all heads' queries, so that any number of heads divides evenly.
    parallel_ranges(heads * queries_, 1, threads, [&](Range share) {
      for (Index first = share.begin; first < share.end;) {
        const Index head = first / queries_;
        const Index end = at_most(at_most(share.end, (head + 1) * queries_), first + most_queries);
        const Range queries = Range{first, end}.shifted(-head * queries_);
        const Scratch<RunningSoftmax<T>> softmax(queries.size());
        attend(head, queries, row_of(out, head, queries.begin), out.stride(-2),
               weights.empty() ? nullptr : row_of(weights, head, queries.begin),
               kept != nullptr ? kept + first : softmax.data());
        first = end;
      }
    });
  }

 protected:
  static constexpr Index most_queries = 1536;  ///< That share one packing of the keys.
  static constexpr Index most_keys = 384;
  static constexpr Index strip_rows = 24;

  [[nodiscard]] MatrixRef<const T> matrix(const Matrices<T>& x, Index head) const {
    return op(x.form.trans, x.at(batch_, head), x.layout.shape[-2], x.layout.shape[-1], x.form.ld);
  }

  template <class X>
  [[nodiscard]] auto* row_of(X& x, Index head, Index query) const {
    return x.data() + matrix_offset(x.shape(), x.strides(), batch_, head) + query * x.stride(-2);
  }

  /// The keys that causality lets a query see.
  [[nodiscard]] Range past_of(Index query) const {
    return {0, terms_.causal ? query + 1 + keys_ - queries_ : keys_};
  }

  [[nodiscard]] bool can_hide_keys() const {
    return terms_.causal || !terms_.bias.empty() || !terms_.masks[0].empty() ||
           !terms_.masks[1].empty();
  }

  /// Adds the bias to one query's base-2 scores, and sets those of hidden keys to -∞.
  void restrict_scores(Index head, Index query, Range keys, T* scores) const {
    if (!terms_.bias.empty()) {
      const Index step = terms_.bias.stride(-1);
      const T* bias = row_of(terms_.bias, head, query) + keys.begin * step;
      const Scratch<T> dense(step == 1 ? 0 : keys.size());
      for (Index j = 0; step != 1 && j < keys.size(); ++j) dense.data()[j] = bias[j * step];
      LLAS_DISPATCH(add_score_bias<T>)(keys.size(), step == 1 ? bias : dense.data(), scores);
    }
    for (const Tensor<bool>& mask : terms_.masks) {
      if (mask.empty()) continue;
      const Index step = mask.stride(-1);
      const bool* visible = row_of(mask, head, query) + keys.begin * step;
      for (Index j = 0; j < keys.size(); ++j)
        scores[j] = visible[j * step] ? scores[j] : -infinity<T>;
    }
    for (Index j = intersection(keys, past_of(query)).size(); j < keys.size(); ++j)
      scores[j] = -infinity<T>;
  }

  /// A weight of 0 times NaN or ∞ is NaN, so such values must stay out of the product. Sets them to
  /// 0 in their packed copy, and says whether there were any.
  static bool remove_non_finite(Index count, T* values) {
    if (__builtin_isfinite(LLAS_DISPATCH(sum_terms<Term::value, T>)(count, values, values)))
      return false;
    for (Index i = 0; i < count; ++i) values[i] = __builtin_isfinite(values[i]) ? values[i] : 0;
    return true;
  }

  /// Gives one query what remove_non_finite() took from the keys that it sees.
  void add_non_finite(const MatrixRef<const T>& values, const T* scores, T* out) const {
    for (Index key = 0; key < values.rows; ++key) {
      for (Index col = 0; scores[key] != -infinity<T> && col < value_width_; ++col) {
        if (!__builtin_isfinite(values(key, col))) out[col] += values(key, col);
      }
    }
  }

  void attend(Index head, Range queries, T* out, Index ldo, T* weights,
              RunningSoftmax<T>* softmax) const {
    const PlainKernel<T>& kernel = plain_kernel<T>();
    // Wide heads take fewer keys at a time, so that the packed copies stay in the cache.
    const Index fitting =
        tuning().level2_bytes / 2 / ((width_ + value_width_) * bytes_of<T>)&-kernel.nr;
    const Index block =
        even_block(keys_, at_least(at_most(fitting, most_keys), kernel.nr), kernel.nr);
    const Index ld = kernel.padded_cols(block);
    const Scratch<std::byte> packed_keys(kernel.packed_bytes(width_, block));
    const Scratch<std::byte> packed_values(kernel.packed_bytes(block, value_width_));
    const Scratch<T> scores(strip_rows * ld);
    const auto scale_rows = LLAS_DISPATCH(scale_rows<T>);
    const Strips q = strips_of(matrix(q_, head).row_block(queries));
    for (Index i = 0; i < queries.size(); ++i) softmax[i] = {-infinity<T>, 0};

    for (const Range keys : blocks({0, keys_}, block)) {
      const bool is_first = keys.begin == 0;
      const bool is_last = keys.end == keys_;
      const MatrixRef<const T> v = matrix(v_, head).row_block(keys);
      const Panels key_panels =
          kernel.pack(matrix(k_, head).row_block(keys).transposed(), packed_keys.data());
      const Panels value_panels = kernel.pack(v, packed_values.data());
      const bool has_non_finite =
          can_hide_keys() && remove_non_finite(keys.size() * kernel.padded_cols(value_width_),
                                               reinterpret_cast<T*>(packed_values.data()));

      for (const Range rows :
           blocks({0, queries.size()}, even_block(queries.size(), strip_rows, kernel.mr))) {
        const Index count = rows.size();
        T* const to = out + rows.begin * ldo;
        RunningSoftmax<T>* const running = softmax + rows.begin;
        T factors[strip_rows];
        if (is_first || weights != nullptr ||
            past_of(queries.begin + rows.end - 1).end > keys.begin) {
          kernel.multiply({count, keys.size(), width_, q.from(rows.begin, 0), key_panels, alpha_, 0,
                           scores.data(), ld},
                          {});
          if (is_first && has_non_finite)
            scale_matrix(row_major(to, count, value_width_, ldo), T{0});
          for (Index i = 0; i < count && (can_hide_keys() || weights != nullptr); ++i) {
            T* const row = scores.data() + i * ld;
            restrict_scores(head, queries.begin + rows.begin + i, keys, row);
            if (has_non_finite) add_non_finite(v, row, to + i * ldo);
            if (weights != nullptr)
              std::memcpy(weights + (rows.begin + i) * keys_ + keys.begin, row,
                          keys.size() * sizeof(T));
          }
          LLAS_DISPATCH(weigh_scores<T>)(count, keys.size(), scores.data(), ld, running, factors);
          if (!is_first) scale_rows(count, value_width_, factors, to, ldo);
          if (value_width_ > 0) {
            const T beta = is_first && !has_non_finite ? 0 : 1;
            const Strips powers = strips_of(row_major(scores.data(), count, keys.size(), ld));
            kernel.multiply(
                {count, value_width_, keys.size(), powers, value_panels, 1, beta, to, ldo}, {});
          }
        }
        if (!is_last) continue;
        for (Index i = 0; i < count; ++i) factors[i] = running[i].reciprocal();
        scale_rows(count, value_width_, factors, to, ldo);
      }
    }
    for (Index i = 0; weights != nullptr && i < queries.size(); ++i) {
      LLAS_DISPATCH(scores_to_weights<T>)(keys_, weights + i * keys_, softmax[i]);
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
  T scale_;
  T alpha_;  ///< The same for base-2 scores.
  const ScoreTerms<T>& terms_;
};

}  // namespace llas::detail
