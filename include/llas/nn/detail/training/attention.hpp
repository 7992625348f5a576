/// @file
/// The backward pass of attention. The weights are computed again a block at a time, so the memory
/// grows with the tokens and not with their square.
#pragma once

#include <array>

#include "llas/kernels/train/slopes.hpp"
#include "llas/nn/detail/attention_heads.hpp"

namespace llas::detail {

template <Real T>
class AttentionGradients : AttentionHeads<T> {
 public:
  using AttentionHeads<T>::AttentionHeads;

  /// From the result, its gradient and what run() kept. `gradients` are those of q, k and v, with
  /// the whole batch's shape. All have dense rows.
  void run(const Tensor<T>& out, const Tensor<T>& upstream, const RunningSoftmax<T>* softmax,
           std::array<Tensor<T>, 3>& gradients) const {
    const Index heads = batch_.numel();
    const int threads =
        threads_for_product<T>(heads * queries_, keys_, 3 * width_ + 2 * value_width_);
    parallel_for(heads, threads, [&](Index head) {
      run_head(head, rows_of(out, head), rows_of(upstream, head), softmax + head * queries_,
               rows_of(gradients[0], head), rows_of(gradients[1], head),
               rows_of(gradients[2], head));
    });
  }

 private:
  using Heads = AttentionHeads<T>;
  using Heads::batch_, Heads::keys_, Heads::queries_, Heads::value_width_, Heads::width_;

  static constexpr Index most_block_queries = 72;

  template <class X>
  [[nodiscard]] auto rows_of(X& x, Index head) const {
    return row_major(this->row_of(x, head, 0), x.shape(-2), x.shape(-1), x.stride(-2));
  }

  void run_head(Index head, MatrixRef<const T> out, MatrixRef<const T> upstream,
                const RunningSoftmax<T>* softmax, MatrixRef<T> dq, MatrixRef<T> dk,
                MatrixRef<T> dv) const {
    const PlainKernel<T>& kernel = plain_kernel<T>();
    const Index key_block = even_block(keys_, 256, kernel.nr);
    const Index query_block = even_block(queries_, most_block_queries, 1);
    const Index ld = odd_line_stride<T>(key_block);
    const Scratch<std::byte> packed_keys(kernel.packed_bytes(width_, key_block));
    const Scratch<std::byte> packed_values(kernel.packed_bytes(value_width_, key_block));
    const Scratch<std::byte> packed_key_rows(kernel.packed_bytes(key_block, width_));
    const Scratch<std::byte> packed_rows(
        kernel.packed_bytes(query_block, at_least(width_, value_width_)));
    const Scratch<T> memory(2 * query_block * ld);
    const auto multiply = [&](MatrixRef<const T> a, const Panels& b, T alpha, bool adds,
                              MatrixRef<T> c) {
      kernel.multiply({c.rows, c.cols, a.cols, strips_of(a), b, alpha, adds ? T{1} : T{0}, c.data,
                       c.row_stride},
                      {});
    };
    const auto differentiate = LLAS_DISPATCH(score_gradients<T>);

    for (const Range keys : blocks({0, keys_}, key_block)) {
      const MatrixRef<const T> k = this->matrix(this->k_, head).row_block(keys);
      const Panels key_columns = kernel.pack(k.transposed(), packed_keys.data());
      const Panels key_rows = kernel.pack(k, packed_key_rows.data());
      // Such a key reaches the queries that see it through their scores, and must not reach the
      // others.
      if (this->can_hide_keys())
        Heads::remove_non_finite(keys.size() * kernel.padded_cols(width_),
                                 reinterpret_cast<T*>(packed_key_rows.data()));
      const Panels value_columns = kernel.pack(
          this->matrix(this->v_, head).row_block(keys).transposed(), packed_values.data());
      bool has_terms = false;  // whether an earlier block of queries has seen these keys
      for (const Range queries : blocks({0, queries_}, query_block)) {
        if (keys.begin > 0 && this->past_of(queries.end - 1).end <= keys.begin) continue;
        const MatrixRef<const T> q = this->matrix(this->q_, head).row_block(queries);
        const MatrixRef<const T> dout = upstream.row_block(queries);
        const MatrixRef<T> weights = row_major(memory.data(), queries.size(), keys.size(), ld);
        const MatrixRef<T> dscores =
            row_major(memory.data() + query_block * ld, queries.size(), keys.size(), ld);
        T means[most_block_queries];
        LLAS_DISPATCH(row_dots<T>)(dout, out.row_block(queries), means);
        multiply(q, key_columns, this->alpha_, false, weights);
        multiply(dout, value_columns, 1, false, dscores);
        for (Index i = 0; i < queries.size(); ++i) {
          const Index query = queries.begin + i;
          this->restrict_scores(head, query, keys, &weights(i, 0));
          differentiate(keys.size(), &weights(i, 0), &dscores(i, 0), softmax[query], means[i],
                        this->scale_);
        }
        multiply(dscores, key_rows, 1, keys.begin > 0, dq.row_block(queries));
        multiply(dscores.transposed(), kernel.pack(q, packed_rows.data()), 1, has_terms,
                 dk.row_block(keys));
        multiply(weights.transposed(), kernel.pack(dout, packed_rows.data()), 1, has_terms,
                 dv.row_block(keys));
        has_terms = true;
      }
    }
  }
};

}  // namespace llas::detail
