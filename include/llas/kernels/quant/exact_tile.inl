// The register tile of exact integer products, whose sums become results without leaving it.

LLAS_INLINE Uint32s load_words(const std::int32_t* from) {
  return bit_cast<Uint32s>(load(reinterpret_cast<const float*>(from)));
}

/// Stores the corrected sums of one tile, whose first column is `col`.
template <int Rows, int Vectors>
LLAS_INLINE void store_results(const SumEpilogue& epilogue, Index col,
                               const Uint32s (&sums)[Rows][Vectors], std::byte* to, Index stride) {
  if (epilogue.scales == nullptr) {
    LLAS_UNROLL
    for (Index i = 0; i < Index{Rows} * Vectors; ++i)
      store(reinterpret_cast<float*>(to + i / Vectors * stride) + i % Vectors * lanes<float>,
            bit_cast<Vec<float>>(sums[i / Vectors][i % Vectors]));
    return;
  }
  Vec<float> values[Rows][Vectors];
  LLAS_UNROLL
  for (int j = 0; j < Vectors; ++j) {
    const Vec<float> scales = load(epilogue.scales + col + Index{j} * lanes<float>);
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i)
      values[i][j] = __builtin_convertvector(bit_cast<Int32s>(sums[i][j]), Vec<float>) * scales;
  }
  if (epilogue.result_bytes == 1) {
    const int offset = epilogue.zero_point - epilogue.lowest_level;
    const auto lowest = static_cast<std::uint8_t>(epilogue.lowest_level);
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      const Vec<float> four[] = {values[i][0], values[i][1], values[i][Vectors - 2],
                                 values[i][Vectors - 1]};
      const Bytes bytes = round_to_bytes(four, offset) ^ lowest;
      __builtin_memcpy(to + i * stride, &bytes, sizeof bytes * Vectors / 4);
    }
    return;
  }
  LLAS_UNROLL
  for (Index i = 0; i < Index{Rows} * Vectors; ++i)
    store(reinterpret_cast<float*>(to + i / Vectors * stride) + i % Vectors * lanes<float>,
          values[i / Vectors][i % Vectors]);
}

/// The tile whose first element is (`row`, `col`).
template <class Dot, int Rows, int Vectors>
void multiply_exact_tile(const BlockProduct<std::int32_t>& block, const SumEpilogue& epilogue,
                         Index row, Index col, Prefetcher& shared) {
  using Sum = std::int32_t;
  const Index row_stride = block.a.row_stride;
  const std::byte* a = block.a.data + row * row_stride;
  const auto* b = reinterpret_cast<const PanelBlock<Dot, Sum>*>(
      block.b.data + col / integer_panel_cols<Sum> * block.b.panel_stride);
  Int32s raw[integer_sum_rows<Dot>(Rows)][Vectors]{};
  Prefetcher prefetcher = shared;
  for (const auto* const end = b + block.steps; b != end; ++b, a += bytes_of<RowBlock<Dot, Sum>>) {
    prefetcher.step();
    add_block<Dot, Sum, Rows>(a, row_stride, *b, raw);
  }
  shared = prefetcher;
  sort_into_rows<Dot>(raw);

  Uint32s sums[Rows][Vectors];
  LLAS_UNROLL
  for (int j = 0; j < Vectors; ++j) {
    const Uint32s terms = load_words(epilogue.column_terms + col + Index{j} * lanes<float>);
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) sums[i][j] = bit_cast<Uint32s>(raw[i][j]) + terms;
  }
  if (epilogue.row_terms != nullptr) {
    LLAS_UNROLL
    for (int j = 0; j < Vectors; ++j) {
      const Uint32s zeros = load_words(epilogue.zero_points + col + Index{j} * lanes<float>);
      LLAS_UNROLL
      for (int i = 0; i < Rows; ++i)
        sums[i][j] -= zeros * static_cast<std::uint32_t>(epilogue.row_terms[row + i]);
    }
  }

  // A tile that sticks out of C takes a detour.
  const Index cols = block.n - col;
  const bool is_whole = cols >= Index{Vectors} * lanes<float>;
  std::byte* const c = epilogue.c + row * epilogue.row_stride + col * epilogue.result_bytes;
  Vec<float> partial[Rows][Vectors];
  store_results(epilogue, col, sums, is_whole ? c : reinterpret_cast<std::byte*>(partial),
                is_whole ? epilogue.row_stride : Index{sizeof partial[0]});
  if (!is_whole) [[unlikely]] {
    pack_byte_runs<std::uint8_t, 0, 16>(
        row_major(reinterpret_cast<const std::uint8_t*>(partial), Rows,
                  cols * epilogue.result_bytes, sizeof partial[0]),
        c, epilogue.row_stride);
  }
}

template <class Dot, int Vectors, int Rows = integer_tile_rows<Dot, std::int32_t>>
LLAS_INLINE auto exact_tile_of(Index height) {
  if constexpr (Rows > 1) {
    if (height < Rows) return exact_tile_of<Dot, Vectors, Rows - 1>(height);
  }
  return &multiply_exact_tile<Dot, Rows, Vectors>;
}

template <class Dot>
void multiply_exact(const BlockProduct<std::int32_t>& block, const SumEpilogue& epilogue,
                    RowsDone done) {
  constexpr Index most = integer_tile_rows<Dot, std::int32_t>;
  constexpr Index nr = integer_panel_cols<std::int32_t>;
  Prefetcher prefetcher(block.next, ceil_div(block.m, most) * ceil_div(block.n, nr) * block.steps);
  for (Index row = 0, height = 0; row < block.m; row += height) {
    height = strip_height(block.m - row, most);
    const auto wide = exact_tile_of<Dot, integer_tile_vectors<std::int32_t>>(height);
    const auto narrow = exact_tile_of<Dot, 2>(height);
    for (Index col = 0; col < block.n; col += nr)
      (block.n - col > Index{2} * lanes<float> ? wide : narrow)(block, epilogue, row, col,
                                                                prefetcher);
    if (done) done({row, row + height});
  }
}
