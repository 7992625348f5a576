/// @file
/// Runs of indices, and the two ways to cut them: into parts and into blocks.
#pragma once

#include "llas/core/types.hpp"

namespace llas::detail {

/// The indices from `begin` up to `end`.
struct Range {
  Index begin = 0;
  Index end = 0;
  [[nodiscard]] LLAS_INLINE constexpr Index size() const { return end - begin; }
  [[nodiscard]] constexpr Range shifted(Index by) const { return {begin + by, end + by}; }
};

constexpr Range intersection(Range a, Range b) {
  const Index begin = a.begin < b.begin ? b.begin : a.begin;
  const Index end = at_most(a.end, b.end);
  return {begin, end < begin ? begin : end};
}

/// Part `part` of `parts` near-equal parts of `size` indices, cut at multiples of `step`.
constexpr Range split_range(Index size, Index step, Index parts, Index part) {
  const Index steps = ceil_div(size, step);
  return {at_most(steps * part / parts * step, size),
          at_most(steps * (part + 1) / parts * step, size)};
}

/// Where the first `part` of `parts` parts with equal shares of a triangle's area end, among its
/// `n` rows, which either grow or shrink. It is a multiple of `step`, a power of two, or else `n`.
inline Index cut_triangle(Index n, bool grows, Index step, Index parts, Index part) {
  if (part == parts) return n;
  const double share = static_cast<double>(part) / static_cast<double>(parts);
  const double place = grows ? __builtin_sqrt(share) : 1 - __builtin_sqrt(1 - share);
  return at_most((static_cast<Index>(place * static_cast<double>(n)) + step / 2) & -step, n);
}

/// The blocks of a range that are still to come; its own iterator.
struct Blocks {
  struct End {};

  Range rest;
  Index size;

  [[nodiscard]] constexpr Blocks begin() const { return *this; }
  [[nodiscard]] static constexpr End end() { return {}; }
  constexpr Range operator*() const { return {rest.begin, at_most(rest.begin + size, rest.end)}; }
  constexpr void operator++() { rest.begin += size; }
  constexpr bool operator==(End /*end*/) const { return rest.begin >= rest.end; }
};

/// `range` in blocks of `size`, the last perhaps shorter, for a range-based loop.
constexpr Blocks blocks(Range range, Index size) { return {range, size}; }

/// The size, a multiple of `step`, that cuts `size` into the fewest near-equal blocks of up to
/// `most`.
constexpr Index even_block(Index size, Index most, Index step) {
  return size <= most ? size : round_up(ceil_div(size, ceil_div(size, most)), step);
}

}  // namespace llas::detail
