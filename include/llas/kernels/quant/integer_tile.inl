// The register tile of integer products.

/// An integer sum and a float total for each of 6 × 2 vectors take 24 of 32 registers. With 16,
/// only exact sums by a single instruction leave room for as many.
template <class Dot, class Out>
inline constexpr int integer_tile_rows =
    register_count == 32 || (lane_values<Dot> == 4 && !std::same_as<Out, float>) ? 6 : 4;

/// An instruction that multiplies matrices takes rows in twos, so an odd last row counts twice.
template <class Dot, int Rows>
using IntegerSums =
    Int32s[MultipliesMatrices<Dot> ? round_up(Rows, 2) : Rows][integer_tile_vectors];

template <class Dot, class Out>
LLAS_INLINE const RowBlock<Dot, Out>& row_block(const std::byte* a, Index row_stride, int row) {
  return *reinterpret_cast<const RowBlock<Dot, Out>*>(a + row * row_stride);
}

/// Adds the products of one step to `sums`.
template <class Dot, class Out, int Rows>
  requires(!MultipliesMatrices<Dot>)
LLAS_INLINE void add_block(const std::byte* a, Index row_stride, const PanelBlock<Dot, Out>& b,
                           IntegerSums<Dot, Rows>& sums) {
  LLAS_UNROLL
  for (Index p = 0; p < block_values / lane_values<Dot>; ++p) {
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      std::int32_t values = 0;
      __builtin_memcpy(&values, row_block<Dot, Out>(a, row_stride, i).values + p * lane_values<Dot>,
                       sizeof values);
      const Int32s spread = Int32s{} + values;
      LLAS_UNROLL
      for (int j = 0; j < integer_tile_vectors; ++j) {
        if constexpr (mixes_signs<Dot> && !std::same_as<Out, float>) {
          sums[i][j] = Dot::add(sums[i][j], b.values[p][j], spread);
        } else {
          sums[i][j] = Dot::add(sums[i][j], spread, b.values[p][j]);
        }
      }
    }
  }
}

/// The same by 2 × 2 products. Of rows i and i + 1, `sums[i]` gets the first two columns of each
/// vector and `sums[i + 1]` the other two, until sort_into_rows().
template <MultipliesMatrices Dot, class Out, int Rows>
LLAS_INLINE void add_block(const std::byte* a, Index row_stride, const PanelBlock<Dot, Out>& b,
                           IntegerSums<Dot, Rows>& sums) {
  LLAS_UNROLL
  for (Index p = 0; p < block_values / 8; ++p) {
    LLAS_UNROLL
    for (int i = 0; i < Rows; i += 2) {
      std::int64_t upper = 0;
      std::int64_t lower = 0;
      __builtin_memcpy(&upper, row_block<Dot, Out>(a, row_stride, i).values + 8 * p, 8);
      __builtin_memcpy(
          &lower, row_block<Dot, Out>(a, row_stride, i + 1 < Rows ? i + 1 : i).values + 8 * p, 8);
      const auto rows = bit_cast<Int32s>(Bits<double>{upper, lower});
      LLAS_UNROLL
      for (int j = 0; j < 2 * integer_tile_vectors; ++j)
        sums[i + j % 2][j / 2] =
            Dot::add(sums[i + j % 2][j / 2], rows, b.values[2 * p + j % 2][j / 2]);
    }
  }
}

template <class Dot, int Rows>
LLAS_INLINE void sort_into_rows([[maybe_unused]] IntegerSums<Dot, Rows>& sums) {
  if constexpr (MultipliesMatrices<Dot>) {
    LLAS_UNROLL
    for (int i = 0; i < Rows; i += 2) {
      LLAS_UNROLL
      for (int j = 0; j < integer_tile_vectors; ++j) {
        Vec<double> square[] = {bit_cast<Vec<double>>(sums[i][j]),
                                bit_cast<Vec<double>>(sums[i + 1][j])};
        transpose_groups<double>(square);
        sums[i][j] = bit_cast<Int32s>(square[0]);
        sums[i + 1][j] = bit_cast<Int32s>(square[1]);
      }
    }
  }
}

/// Stores up to a vector of `totals`, or adds them to C.
template <class Out, class V>
LLAS_INLINE void write_totals(Out* c, Index count, bool accumulates, V totals) {
  auto* const lanes_of_c = reinterpret_cast<float*>(c);  // the wrapper moves any 32 bits as floats
  if (count >= lanes<float>) [[likely]] {
    if (accumulates) totals += bit_cast<V>(load(lanes_of_c));
    store(lanes_of_c, bit_cast<Vec<float>>(totals));
  } else if (count > 0) {
    if (accumulates) totals += bit_cast<V>(load_first(lanes_of_c, count));
    store_first(lanes_of_c, bit_cast<Vec<float>>(totals), count);
  }
}

/// The tile of C whose first element is (`row`, `col`).
template <class Dot, class Out, int Rows>
void multiply_integer_tile(const BlockProduct<Out>& block, Index row, Index col,
                           Prefetcher& prefetcher) {
  constexpr int vectors = integer_tile_vectors;
  constexpr bool has_scales = std::same_as<Out, float>;
  const Index steps = block.steps;
  const Index row_stride = block.a.row_stride;
  const std::byte* const first_a = block.a.data + row * row_stride;
  const auto* b = reinterpret_cast<const PanelBlock<Dot, Out>*>(
      block.b.data + col / integer_panel_cols * block.b.panel_stride);
  Vec<float> totals[Rows][vectors]{};
  IntegerSums<Dot, Rows> sums{};

  for (Index step = 0; step < steps; ++step) {
    prefetcher.step();
    const std::byte* a = first_a + step * bytes_of<RowBlock<Dot, Out>>;
    if constexpr (has_scales) {
      LLAS_UNROLL
      for (int i = 0; i < int{sizeof sums / sizeof sums[0]}; ++i) {
        LLAS_UNROLL
        for (int j = 0; j < vectors; ++j)
          sums[i][j] =
              Int32s{} + (mixes_signs<Dot> ? row_block<Dot, Out>(a, row_stride, i).start : 0);
      }
    }
    add_block<Dot, Out, Rows>(a, row_stride, b[step], sums);
    if constexpr (has_scales) {
      sort_into_rows<Dot, Rows>(sums);
      LLAS_UNROLL
      for (int i = 0; i < Rows; ++i) {
        LLAS_UNROLL
        for (int j = 0; j < vectors; ++j) {
          totals[i][j] =
              fma(__builtin_convertvector(sums[i][j], Vec<float>),
                  b[step].scales[j] * row_block<Dot, Out>(a, row_stride, i).scale, totals[i][j]);
        }
      }
    }
  }
  if constexpr (has_scales) {
    const bool has_minimums = block.b.panel_stride > steps * bytes_of<PanelBlock<Dot, Out>>;
    const auto* minimums = reinterpret_cast<const Vec<float>*>(b + steps);
    for (Index step = 0; step < (has_minimums ? steps : 0); ++step) {
      const std::byte* a = first_a + step * bytes_of<RowBlock<Dot, Out>>;
      LLAS_UNROLL
      for (int i = 0; i < Rows; ++i) {
        const Vec<float> sum = broadcast(row_block<Dot, Out>(a, row_stride, i).sum);
        LLAS_UNROLL
        for (int j = 0; j < vectors; ++j)
          totals[i][j] = fma(sum, minimums[step * vectors + j], totals[i][j]);
      }
    }
  } else {
    sort_into_rows<Dot, Rows>(sums);
  }

  Out* const c = block.c + row * block.ldc + col;
  const Index ldc = block.ldc;
  const Index cols = block.n - col;
  const bool accumulates = block.beta != 0;
  LLAS_UNROLL
  for (int i = 0; i < Rows; ++i) {
    LLAS_UNROLL
    for (Index j = 0; j < vectors; ++j) {
      Out* const to = c + i * ldc + at_most(j * lanes<float>, cols);
      if constexpr (has_scales) {
        write_totals(to, cols - j * lanes<float>, accumulates, totals[i][j]);
      } else {
        write_totals(to, cols - j * lanes<float>, accumulates, bit_cast<Uint32s>(sums[i][j]));
      }
    }
  }
}

template <class Dot, class Out, int Rows = integer_tile_rows<Dot, Out>>
LLAS_INLINE auto integer_tile_of(Index height) {
  if constexpr (Rows > 1) {
    if (height < Rows) return integer_tile_of<Dot, Out, Rows - 1>(height);
  }
  return &multiply_integer_tile<Dot, Out, Rows>;
}

template <class Dot, class Out>
void multiply_integers(const BlockProduct<Out>& block, RowsDone done) {
  constexpr Index most = integer_tile_rows<Dot, Out>;
  Prefetcher prefetcher(
      block.next, ceil_div(block.m, most) * ceil_div(block.n, integer_panel_cols) * block.steps);
  for (Index row = 0, height = 0; row < block.m; row += height) {
    height = strip_height(block.m - row, most);
    const auto tile = integer_tile_of<Dot, Out>(height);
    for (Index col = 0; col < block.n; col += integer_panel_cols) tile(block, row, col, prefetcher);
    if (done) done({row, row + height});
  }
}
