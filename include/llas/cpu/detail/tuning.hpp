/// @file
/// Every number that was found by timing a kind of processor, in one table for each kind.
#pragma once

#include "llas/core/types.hpp"

namespace llas::detail {

inline constexpr Index kilobyte = 1024;
inline constexpr Index megabyte = 1024 * kilobyte;

/// The least work that repays waking a thread, which takes 2 to 3 µs.
struct Grains {
  double streamed_bytes = 1 << 17;   ///< Read or written once, as by level-1 BLAS.
  double product_bytes = 1 << 19;    ///< Multiply-adds times the size of an element.
  double cheap_elements = 1 << 15;   ///< With an addition or a copy for each.
  double math_elements = 1 << 15;    ///< With a polynomial, or a few passes, for each.
  double costly_elements = 1 << 14;  ///< With both, as in softmax.
  double scalar_elements = 1 << 13;  ///< Taken one at a time, without vectors.
};

/// No entry decides whether a result is right; `kc_bytes` and the streaming depths change the order
/// of sums, and so the last bits.
struct Tuning {
  const char* name;
  Index level2_bytes = megabyte;  ///< One core's second-level cache. Detection overwrites it.

  /// The depth (KC) of a block of B, as the bytes of one of its columns. C is read and written once
  /// a block, so deeper is better until the block gets too narrow to repay a pass over A.
  Index kc_bytes;
  /// The share of the second-level cache that a block of B fills, if A's block fits beside it and
  /// if not. Where the third level is slow, each further pass over a large A costs more.
  double nc_share_with_a;
  double nc_share_alone;
  /// Whether a compact copy of a large A returns from the third-level cache faster than A itself.
  bool copies_large_a;

  /// The size of an operand up to which the processor's own prefetching is the faster.
  Index self_prefetched_bytes;
  /// The places at once from which one run of memory is prefetched fastest.
  Index prefetch_streams;
  /// A large B that is read in place by at most `streamed_strips` strips of A comes fastest in
  /// blocks of `streamed_depth` rows, which the processor's prefetcher follows side by side.
  Index streamed_strips;
  Index streamed_depth;
  /// The depth of such a block for up to four strips, and for more.
  Index few_strips_depth;
  Index many_strips_depth;
  /// The most rows of A for which wide tiles read B in place, even if its rows are not aligned.
  Index in_place_rows;

  /// Whether tiles prefetch A and C as well as B.
  bool prefetches_a_and_c = true;

  Grains grain{};
};

/// Timed on Intel's Ice Lake. It also serves processors that have no table of their own.
inline constexpr Tuning generic_tuning{.name = "generic",
                                       .kc_bytes = 2 * kilobyte,
                                       .nc_share_with_a = 0.125,
                                       .nc_share_alone = 0.4,
                                       .copies_large_a = false,
                                       .self_prefetched_bytes = 512 * kilobyte,
                                       .prefetch_streams = 4,
                                       .streamed_strips = 3,
                                       .streamed_depth = 32,
                                       .few_strips_depth = 64,
                                       .many_strips_depth = 64,
                                       .in_place_rows = 24};

/// AMD's cores up to Zen 3, on which it was timed.
inline constexpr Tuning zen3_tuning{.name = "zen3",
                                    .kc_bytes = 3 * kilobyte,
                                    .nc_share_with_a = 0.25,
                                    .nc_share_alone = 0.33,
                                    .copies_large_a = true,
                                    .self_prefetched_bytes = 512 * kilobyte,
                                    .prefetch_streams = 1,
                                    .streamed_strips = 1,
                                    .streamed_depth = 16,
                                    .few_strips_depth = 64,
                                    .many_strips_depth = 256,
                                    .in_place_rows = 24,
                                    .prefetches_a_and_c = false};

inline constexpr Tuning zen4_tuning{.name = "zen4",
                                    .kc_bytes = 3 * kilobyte,
                                    .nc_share_with_a = 0.25,
                                    .nc_share_alone = 0.25,
                                    .copies_large_a = true,
                                    .self_prefetched_bytes = 512 * kilobyte,
                                    .prefetch_streams = 1,
                                    .streamed_strips = 1,
                                    .streamed_depth = 16,
                                    .few_strips_depth = 64,
                                    .many_strips_depth = 256,
                                    .in_place_rows = 24};

inline constexpr Tuning zen5_tuning{.name = "zen5",
                                    .kc_bytes = 3 * kilobyte,
                                    .nc_share_with_a = 0.25,
                                    .nc_share_alone = 0.25,
                                    .copies_large_a = true,
                                    .self_prefetched_bytes = 12 * megabyte,
                                    .prefetch_streams = 1,
                                    .streamed_strips = 1,
                                    .streamed_depth = 128,
                                    .few_strips_depth = 128,
                                    .many_strips_depth = 128,
                                    .in_place_rows = 80,
                                    .grain = {.product_bytes = 3 << 19}};

inline constexpr const Tuning* all_tunings[] = {&generic_tuning, &zen3_tuning, &zen4_tuning,
                                                &zen5_tuning};

}  // namespace llas::detail
