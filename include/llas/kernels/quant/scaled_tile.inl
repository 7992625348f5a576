// The register tile of integer products with a scale for each block.

/// Stores up to a vector of `totals`, or adds them to C.
LLAS_INLINE void write_totals(float* c, Index count, bool accumulates, Vec<float> totals) {
  if (count >= lanes<float>) [[likely]] {
    store(c, accumulates ? totals + load(c) : totals);
  } else if (count > 0) {
    store_first(c, accumulates ? totals + load_first(c, count) : totals, count);
  }
}

/// The tile of C whose first element is (`row`, `col`).
template <class Dot, int Rows>
void multiply_scaled_tile(const BlockProduct<float>& block, Index row, Index col,
                          Prefetcher& prefetcher) {
  constexpr int vectors = integer_tile_vectors<float>;
  constexpr int sum_count = integer_sum_rows<Dot>(Rows);
  const Index steps = block.steps;
  const Index row_stride = block.a.row_stride;
  const std::byte* const first_a = block.a.data + row * row_stride;
  const auto* b = reinterpret_cast<const PanelBlock<Dot, float>*>(
      block.b.data + col / integer_panel_cols<float> * block.b.panel_stride);
  Vec<float> totals[Rows][vectors]{};

  for (Index step = 0; step < steps; ++step) {
    prefetcher.step();
    const std::byte* a = first_a + step * bytes_of<RowBlock<Dot, float>>;
    Int32s sums[sum_count][vectors];
    LLAS_UNROLL
    for (int i = 0; i < sum_count; ++i) {
      LLAS_UNROLL
      for (int j = 0; j < vectors; ++j)
        sums[i][j] =
            Int32s{} + (mixes_signs<Dot> ? row_block<Dot, float>(a, row_stride, i).start : 0);
    }
    add_block<Dot, float, Rows>(a, row_stride, b[step], sums);
    sort_into_rows<Dot>(sums);
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      LLAS_UNROLL
      for (int j = 0; j < vectors; ++j) {
        totals[i][j] =
            fma(__builtin_convertvector(sums[i][j], Vec<float>),
                b[step].scales[j] * row_block<Dot, float>(a, row_stride, i).scale, totals[i][j]);
      }
    }
  }
  const bool has_minimums = block.b.panel_stride > steps * bytes_of<PanelBlock<Dot, float>>;
  const auto* minimums = reinterpret_cast<const Vec<float>*>(b + steps);
  for (Index step = 0; step < (has_minimums ? steps : 0); ++step) {
    const std::byte* a = first_a + step * bytes_of<RowBlock<Dot, float>>;
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      const Vec<float> sum = broadcast(row_block<Dot, float>(a, row_stride, i).sum);
      LLAS_UNROLL
      for (int j = 0; j < vectors; ++j)
        totals[i][j] = fma(sum, minimums[step * vectors + j], totals[i][j]);
    }
  }

  float* const c = block.c + row * block.ldc + col;
  const Index ldc = block.ldc;
  const Index cols = block.n - col;
  const bool accumulates = block.beta != 0;
  LLAS_UNROLL
  for (int i = 0; i < Rows; ++i) {
    LLAS_UNROLL
    for (Index j = 0; j < vectors; ++j)
      write_totals(c + i * ldc + at_most(j * lanes<float>, cols), cols - j * lanes<float>,
                   accumulates, totals[i][j]);
  }
}

template <class Dot, int Rows = integer_tile_rows<Dot, float>>
LLAS_INLINE auto scaled_tile_of(Index height) {
  if constexpr (Rows > 1) {
    if (height < Rows) return scaled_tile_of<Dot, Rows - 1>(height);
  }
  return &multiply_scaled_tile<Dot, Rows>;
}

template <class Dot>
void multiply_scaled(const BlockProduct<float>& block, RowsDone done) {
  constexpr Index most = integer_tile_rows<Dot, float>;
  constexpr Index nr = integer_panel_cols<float>;
  Prefetcher prefetcher(block.next, ceil_div(block.m, most) * ceil_div(block.n, nr) * block.steps);
  for (Index row = 0, height = 0; row < block.m; row += height) {
    height = strip_height(block.m - row, most);
    const auto tile = scaled_tile_of<Dot>(height);
    for (Index col = 0; col < block.n; col += nr) tile(block, row, col, prefetcher);
    if (done) done({row, row + height});
  }
}
