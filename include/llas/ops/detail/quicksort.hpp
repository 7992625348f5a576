/// @file
/// Sorting, selecting and ranking integer keys, on the vector kernels.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "llas/cpu/threads.hpp"
#include "llas/kernels/vector/sort.hpp"

namespace llas::detail {

template <class Key>
concept SortKey = std::same_as<Key, std::int32_t> || std::same_as<Key, std::int64_t>;

template <SortKey Key>
class Quicksort {
 public:
  explicit Quicksort(Key* keys) : keys_(keys) {}

  /// Sorts `part` so far that the `wanted` places hold what they would if it were sorted whole.
  /// No smaller key then follows them, and no larger one precedes them.
  void select(Range part, Range wanted) const {
    select(part, wanted,
           2 * static_cast<int>(std::bit_width(static_cast<std::uint64_t>(part.size()))));
  }

  void sort(Index n, int threads = 1) const {
    if (threads == 1) return select({0, n}, {0, n});
    constexpr int most_parts = 64;
    Range parts[most_parts]{{0, n}};
    Index count = 1;
    for (; count < at_most(threads, most_parts); count *= 2) {
      parallel_for(count, threads, [&](Index i) {
        if (parts[i].size() <= few_) return;
        const auto [low, high] = split(parts[i]);
        parts[i] = low;
        parts[count + i] = high;
      });
    }
    parallel_for(count, threads, [&](Index i) { select(parts[i], parts[i]); });
  }

 private:
  using Lane = std::conditional_t<sizeof(Key) == 4, float, double>;

  void select(Range part, Range wanted, int splits_left) const {
    for (; intersection(part, wanted).size() > 0; --splits_left) {
      if (part.size() <= few_) return sort_few_(part.size(), keys_ + part.begin);
      // Only keys that were arranged to defeat the pivots get here.
      if (splits_left == 0) return std::sort(keys_ + part.begin, keys_ + part.end);
      const auto [low, high] = split(part);
      select(low, wanted, splits_left - 1);
      part = high;
    }
  }

  /// Two parts that are still to be sorted. Keys between or around them are in their places.
  [[nodiscard]] std::pair<Range, Range> split(Range part) const {
    Key* const first = keys_ + part.begin;
    const Key pivot = choose_pivot(first, part.size());
    const Index below = partition_(part.size(), first, pivot);
    if (below > 0) return {{part.begin, part.begin + below}, {part.begin + below, part.end}};
    if (pivot == std::numeric_limits<Key>::max()) return {};
    return {{}, {part.begin + partition_(part.size(), first, pivot + 1), part.end}};
  }

  /// The median of a sample, whose places are scattered so that no period in the keys misleads it.
  [[nodiscard]] Key choose_pivot(const Key* keys, Index n) const {
    constexpr Index most = 64;
    const Index count = at_most(n < 16 * few_ ? most / 2 : most, few_);
    const auto spacing = static_cast<std::uint64_t>(n) / static_cast<std::uint64_t>(count);
    Key sample[most];
    for (Index i = 0; i < count; ++i) {
      const auto golden = static_cast<std::uint16_t>(i * 40503);
      sample[i] = keys[i * spacing + (golden * spacing >> 16)];
    }
    sort_few_(count, sample);
    return sample[count / 2];
  }

  Key* keys_;
  Index few_ = LLAS_DISPATCH(few_keys<Lane>);
  void (*sort_few_)(Index, Key*) = LLAS_DISPATCH(sort_few<Lane>);
  Index (*partition_)(Index, Key*, Key) = LLAS_DISPATCH(partition_keys<Lane>);
};

/// Sorts `n` ascending positions by their keys, so that ties keep their order. Each is packed with
/// as many of its key's leading bits as fit, and those that these cannot tell apart go round again.
template <SortKey Key>
void sort_positions(const Key* keys, Index* positions, Index n, int threads = 1) {
  if (n < 2) return;
  const auto position_bits =
      static_cast<int>(std::bit_width(static_cast<std::uint64_t>(positions[n - 1])));
  Index least = std::numeric_limits<Key>::min();
  Index most = std::numeric_limits<Key>::max();
  if (8 * sizeof(Key) + position_bits > 63) {
    std::swap(least, most);
    for (Index i = 0; i < n; ++i) {
      least = at_most(least, keys[positions[i]]);
      most = at_least(most, keys[positions[i]]);
    }
    if (least == most) return;
  }
  const auto above_least = [=](Index key) { return static_cast<std::uint64_t>(key) - least; };
  const Index dropped =
      at_least(static_cast<Index>(std::bit_width(above_least(most))) + position_bits - 63, 0);
  for (Index i = 0; i < n; ++i) {
    positions[i] |= static_cast<Index>(above_least(keys[positions[i]]) >> dropped << position_bits);
  }
  Quicksort(positions).sort(n, threads);
  const Index mask = (Index{1} << position_bits) - 1;
  for (Index first = 0; first < n;) {
    Index end = first + 1;
    for (; dropped > 0 && end < n && (positions[end] ^ positions[first]) <= mask; ++end)
      positions[end] &= mask;
    positions[first] &= mask;
    if (end > first + 1) sort_positions(keys, positions + first, end - first);
    first = end;
  }
}

}  // namespace llas::detail
