/// @file
/// Shuffled batches of a data set's rows.
#pragma once

#include "llas/ops/make/random.hpp"
#include "llas/train/module.hpp"

namespace llas::train {

/// The options of Batches.
struct BatchOptions {
  bool drop_last = false;  ///< Whether an epoch leaves out a last batch that is not full.
};

/// The numbers below a count, in batches, and in a new order for each epoch.
class Batches {
 public:
  /// Batches of `size`. It takes its seed from `generator`.
  Batches(Index count, Index size, Generator& generator, const BatchOptions& options = {})
      : count_(detail::positive("Batches", "samples", count)),
        size_(detail::positive("Batches", "samples in a batch", size)),
        per_epoch_(options.drop_last ? count / size : (count - 1) / size + 1),
        seeds_(generator()) {
    if (per_epoch_ == 0) detail::fail("Batches: ", count, " samples do not fill a batch of ", size);
  }

  /// The number of batches in an epoch.
  [[nodiscard]] Index per_epoch() const { return per_epoch_; }
  /// The epoch, from 0, that the next batch will come from.
  [[nodiscard]] Index epoch() const { return taken_ / per_epoch_; }

  /// The next batch.
  Tensor<Index> next() {
    Generator seeds = seeds_;
    seeds.discard(epoch());
    if (const std::uint64_t seed = seeds(); order_.empty() || seed != order_seed_) {
      Generator generator(seed);
      order_ = permutation(count_, generator);
      order_seed_ = seed;
    }
    const Index first = taken_++ % per_epoch_ * size_;
    return order_.slice(0, first, first + detail::at_most(size_, count_ - first)).clone();
  }

  /// Names the state, for a checkpoint.
  void visit(Visitor& member) {
    member.fixed("count", count_);
    member.fixed("size", size_);
    member.fixed("per_epoch", per_epoch_);
    member("seeds", seeds_);
    member("taken", taken_);
  }

 private:
  Index count_;
  Index size_;
  Index per_epoch_;
  Generator seeds_;  ///< Its nth value shuffles epoch n.
  Index taken_ = 0;
  Tensor<Index> order_;
  std::uint64_t order_seed_ = 0;
};

}  // namespace llas::train
