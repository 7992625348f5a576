// The packed forms of integer operands. A step is a block of 32 values along k. `Out` is float for
// blocks with scales, and int32 for exact sums.

/// A scaled product needs a float total beside each sum. NEON's 2 × 2 products need more registers
/// for B.
template <class Out>
inline constexpr int integer_tile_vectors = vector_bytes == 64 && std::integral<Out> ? 4 : 2;
template <class Out>
inline constexpr Index integer_panel_cols = Index{integer_tile_vectors<Out>} * lanes<float>;

/// The neighbours along k that share a 32-bit lane.
template <class Dot>
inline constexpr int lane_values = 4 / bytes_of<typename Dot::Rhs>;

/// x86 multiplies signed bytes by unsigned ones. A scaled product adds 128 to B and takes it off
/// each block's sum; an exact one swaps the two, so that A is the unsigned one.
template <class Dot>
inline constexpr bool mixes_signs = std::is_unsigned_v<typename Dot::Rhs>;

template <class Dot>
inline constexpr std::int32_t exact_lhs_offset =
    lane_values<Dot> == 4 && !mixes_signs<Dot> ? -128 : 0;

template <class Dot>
concept MultipliesMatrices = Dot::multiplies_matrices;

/// One step of a row of A.
template <class Dot, class Out>
struct RowBlock {
  typename Dot::Lhs values[block_values];
};
template <class Dot>
struct RowBlock<Dot, float> {
  typename Dot::Lhs values[block_values];
  std::int32_t start;  ///< Cancels the 128 that was added to B.
  float scale;
  float sum;  ///< Of the scaled values, to go with the weights' minimum.
};

/// One step of a panel of B. If the weights have minimums, those of all steps follow the panel.
template <class Dot, class Out>
struct PanelBlock {
  Int32s values[block_values / lane_values<Dot>][integer_tile_vectors<Out>];
};
template <class Dot>
struct PanelBlock<Dot, float> {
  Int32s values[block_values / lane_values<Dot>][integer_tile_vectors<float>];
  Vec<float> scales[integer_tile_vectors<float>];
};

/// Scales the largest magnitude to 127. NaN or ∞ makes the scale so, and with it the product.
template <class Dot>
LLAS_INLINE void quantize_block(const float* a, RowBlock<Dot, float>& block) {
  constexpr Index width = lanes<float>;
  Int32s largest{};
  LLAS_UNROLL
  for (Index i = 0; i < block_values; i += width) {
    largest = max(largest, bit_cast<Int32s>(abs<float>(load(a + i))));
  }
  const float scale = bit_cast<float>(max_lane<std::int32_t>(largest)) * (1.0F / 127);
  const float inverse = scale >= 0x1p-126F ? 1 / scale : 0;
  Int32s sums{};
  LLAS_UNROLL
  for (Index i = 0; i < block_values; i += width) {
    const Vec<float> shifted =
        fma(load(a + i), broadcast(inverse), broadcast(integer_shifter<float>));
    const Int32s values = bit_cast<Int32s>(bit_cast<Uint32s>(shifted) << 16) >> 16;
    using Value = typename Dot::Lhs;
    // GCC narrows by more than half only lane by lane.
    const auto halves = __builtin_convertvector(values, Vector<std::int16_t, width * 2>);
    const auto narrow = __builtin_convertvector(halves, Vector<Value, width * bytes_of<Value>>);
    __builtin_memcpy(block.values + i, &narrow, sizeof narrow);
    sums += values;
  }
  const auto sum = sum_lanes<std::int32_t>(sums);
  block.start = -128 * sum;
  block.scale = scale;
  block.sum = scale * static_cast<float>(sum);
}

template <class Dot>
void quantize_rows(const MatrixRef<const float>& shared, std::byte* to, Index to_stride) {
  const MatrixRef<const float> a = shared;  // so that the stores cannot force it to be read again
  for (Index row = 0; row < a.rows; ++row) {
    auto* block = reinterpret_cast<RowBlock<Dot, float>*>(to + row * to_stride);
    const float* from = a.data + row * a.row_stride;
    Index first = 0;
    for (; first + block_values <= a.cols; first += block_values)
      quantize_block(from + first, *block++);
    if (first < a.cols) {
      float padded[block_values]{};
      __builtin_memcpy(padded, from + first, (a.cols - first) * sizeof(float));
      quantize_block(+padded, *block);
    }
  }
}

/// Packs rows of at least `Run` bytes in runs of that many, of which the last may overlap.
template <class Value, std::uint8_t Flip, Index Run>
LLAS_INLINE void pack_byte_runs(const MatrixRef<const std::uint8_t> a, std::byte* to,
                                Index to_stride) {
  if constexpr (Run > 1) {
    if (a.cols < Run) return pack_byte_runs<Value, Flip, at_least(Run / 4, 1)>(a, to, to_stride);
  }
  for (Index row = 0; row < a.rows; ++row) {
    for (Index next = 0; next < a.cols; next += Run) {
      const Index first = at_most(next, a.cols - Run);
      Vector<std::uint8_t, Run> bytes;
      __builtin_memcpy(&bytes, a.data + row * a.row_stride + first, Run);
      const auto values =
          __builtin_convertvector(bytes ^ Flip, Vector<Value, Run * bytes_of<Value>>);
      __builtin_memcpy(to + row * to_stride + first * bytes_of<Value>, &values, sizeof values);
    }
  }
}

/// `Flip` is 0x80 to add 128 to signed bytes. It writes no padding.
template <class Dot, std::uint8_t Flip>
void pack_byte_rows(const MatrixRef<const std::uint8_t>& a, std::byte* to, Index to_stride) {
  using Value = typename Dot::Lhs;
  constexpr std::uint8_t flip = Flip ^ (exact_lhs_offset<Dot> != 0 ? 0x80 : 0);
  pack_byte_runs<Value, flip, vector_bytes / bytes_of<Value>>(a, to, to_stride);
}

/// Vector `i` of a step of B, from its bytes as they are stored.
template <class Dot, class Out>
LLAS_INLINE Int32s panel_values(const IntegerBlock& loaded, int i) {
  if constexpr (lane_values<Dot> == 2) {
    const Uint32s quad = loaded.quads[i / 2];
    return (signed_byte(quad, i % 2 * 2) & 0xffff) | signed_byte(quad, i % 2 * 2 + 1) * 0x10000;
  } else if constexpr (MultipliesMatrices<Dot>) {
    // Eight values of two columns, and then of the other two.
    const auto first = bit_cast<Vec<float>>(loaded.quads[i & ~1]);
    const auto second = bit_cast<Vec<float>>(loaded.quads[i | 1]);
    constexpr std::make_integer_sequence<int, lanes<float>> all_lanes;
    return bit_cast<Int32s>(i % 2 == 0 ? interleave<float, 0>(first, second, all_lanes)
                                       : interleave<float, 1>(first, second, all_lanes));
  } else {
    return bit_cast<Int32s>(loaded.quads[i] ^
                            (mixes_signs<Dot> && std::same_as<Out, float> ? 0x80808080U : 0));
  }
}

template <class Dot, class Out>
void pack_integer_panels(const StoredRows& shared, std::byte* to) {
  const StoredRows stored = shared;
  const Index steps = ceil_div(stored.count, block_values);
  const Index minimum_bytes =
      stored.format.has_minimum ? integer_panel_cols<Out> * bytes_of<float> : 0;
  const Index panel_bytes = steps * (bytes_of<PanelBlock<Dot, Out>> + minimum_bytes);
  PaddedBlocks padded;
  for (Index row = 0; row < round_up(stored.rows, integer_panel_cols<Out>); row += lanes<float>) {
    auto* blocks =
        reinterpret_cast<PanelBlock<Dot, Out>*>(to + row / integer_panel_cols<Out> * panel_bytes);
    const Index vector = row / lanes<float> % integer_tile_vectors<Out>;
    Prefetcher prefetcher(rows_after(stored, row), steps);
    for (Index step = 0; step < steps; ++step) {
      prefetcher.step();
      const IntegerBlock loaded =
          load_integer_block(locate_block(stored, row, step * block_values, padded), stored.format);
      if constexpr (std::same_as<Out, float>) {
        blocks[step].scales[vector] = loaded.scale;
        if (stored.format.has_minimum)
          reinterpret_cast<Vec<float>*>(blocks + steps)[step * integer_tile_vectors<Out> + vector] =
              loaded.minimum;
      }
      LLAS_UNROLL
      for (int i = 0; i < block_values / lane_values<Dot>; ++i)
        blocks[step].values[i][vector] = panel_values<Dot, Out>(loaded, i);
    }
  }
}
