// The register tile, and the loop that covers a block of C with tiles.
//
// Every tile sums over k in order and updates C by the same two operations, so an element's bits do
// not depend on which tile, or which thread, it falls to.

/// 6 × 4 sums, 4 vectors of B and one of A take 29 of 32 registers, and 6 × 2 takes 15 of 16. SSE2
/// has no FMA and needs more room for products.
inline constexpr int tile_vectors = register_count / 8;
inline constexpr int tile_rows = vector_bytes * register_count > 256 ? 6 : 4;

template <class T>
inline constexpr Index tile_cols = Index{tile_vectors} * lanes<T>;

/// Where one tile's operands lie.
template <class T>
struct Tile {
  const T* a;
  const T* b;
  Index b_row_stride;
  T* c;
  Index last_lanes;      ///< The columns of C in the last vector.
  const char* upcoming;  ///< Advances by `upcoming_lines` for each cache line's worth of k.
  Index upcoming_lines;
};

/// A tile's step along k. Other arithmetics keep narrow numbers in the bits of each T.
template <class T>
struct MultiplyAdd {
  LLAS_INLINE static Vec<T> spread(const T* a) { return broadcast(*a); }
  LLAS_INLINE static Vec<T> step(Vec<T> sum, Vec<T> a, Vec<T> b) { return fma(a, b, sum); }
};

template <class T>
LLAS_INLINE void prefetch(const T* base, Index offset) {
  // Integer arithmetic, as the address may lie beyond the operand; a prefetch never faults.
  const auto address = reinterpret_cast<std::uintptr_t>(base) + offset * bytes_of<T>;
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(*-int-to-ptr)
}

template <class T, int Rows, int Vectors>
LLAS_INLINE void update_c(const Product<T>& product, const Tile<T>& tile,
                          Vec<T> (&sums)[Rows][Vectors]) {
  constexpr Index last = Index{Vectors - 1} * lanes<T>;
  const Index ldc = product.ldc;
  const Index last_lanes = tile.last_lanes;
  const Vec<T> alpha = broadcast(product.alpha);
  T* const c = tile.c;
  if (product.beta == T{0}) {
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      LLAS_UNROLL
      for (int j = 0; j < Vectors; ++j) sums[i][j] *= alpha;
    }
  } else {
    const Vec<T> beta = broadcast(product.beta);
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      LLAS_UNROLL
      for (int j = 0; j < Vectors; ++j) {
        const T* from = c + i * ldc + j * lanes<T>;
        const Vec<T> old = j + 1 < Vectors ? load(from) : load_first(from, last_lanes);
        sums[i][j] = fma(alpha, sums[i][j], static_cast<Vec<T>>(beta * old));
      }
    }
  }
  LLAS_UNROLL
  for (int i = 0; i < Rows; ++i) {
    LLAS_UNROLL
    for (int j = 0; j + 1 < Vectors; ++j) store(c + i * ldc + j * lanes<T>, sums[i][j]);
    store_first(c + i * ldc + last, sums[i][Vectors - 1], last_lanes);
  }
}

template <class T, class Arithmetic, int Rows, int Vectors>
void multiply_tile(const Product<T>& product, const Tile<T>& tile) {
  const Index a_row_stride = product.a.row_stride;
  const Index a_col_stride = product.a.col_stride;
  const Index b_row_stride = tile.b_row_stride;
  Index a_offset = 0;
  Index b_offset = 0;
  Index upcoming_offset = 0;
  Vec<T> sums[Rows][Vectors];
  LLAS_UNROLL
  for (int i = 0; i < Rows; ++i) {
    LLAS_UNROLL
    for (int j = 0; j < Vectors; ++j) sums[i][j] = Vec<T>{};
  }

  for (Index left = product.k; left > 0; left -= line_elements<T>) {
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) prefetch(tile.a, a_offset + (Rows + i) * a_row_stride);
    for (Index line = 0; line < tile.upcoming_lines; ++line) {
      prefetch(tile.upcoming, upcoming_offset);
      upcoming_offset += cache_line_bytes;
    }
    for (Index step = at_most(left, line_elements<T>); step > 0; --step) {
      Vec<T> b[Vectors];
      LLAS_UNROLL
      for (int j = 0; j < Vectors; ++j) b[j] = load(tile.b + b_offset + j * lanes<T>);
      LLAS_UNROLL
      for (int i = 0; i < Rows; ++i) {
        const Vec<T> a = Arithmetic::spread(tile.a + a_offset + i * a_row_stride);
        LLAS_UNROLL
        for (int j = 0; j < Vectors; ++j) sums[i][j] = Arithmetic::step(sums[i][j], a, b[j]);
      }
      a_offset += a_col_stride;
      b_offset += b_row_stride;
    }
  }
  update_c<T, Rows, Vectors>(product, tile, sums);
}

template <class T, class Arithmetic,
          class Shapes = std::make_integer_sequence<int, tile_rows * tile_vectors>>
struct TileTable;
template <class T, class Arithmetic, int... Shape>
struct TileTable<T, Arithmetic, std::integer_sequence<int, Shape...>> {
  static constexpr void (*tiles[])(const Product<T>&, const Tile<T>&) = {
      multiply_tile<T, Arithmetic, Shape / tile_vectors + 1, Shape % tile_vectors + 1>...};
};

/// The height of the next strip. A low tile has too few sums to hide the FMA's latency, so the last
/// two strips share what is left.
LLAS_INLINE Index strip_height(Index rows_left, Index most) {
  if (rows_left <= most) return rows_left;
  return rows_left < 2 * most ? (rows_left + 1) / 2 : most;
}

/// A strip of A stays near the core while B's panels stream past it from the second-level cache.
template <class T, class Arithmetic = MultiplyAdd<T>>
void multiply_block(const Product<T>& product, const Panels<T>& b, RowsDone done) {
  const Index whole_panels = product.n / tile_cols<T>;
  const Index tail_cols = product.n % tile_cols<T>;
  const Index tail_vectors = ceil_div(tail_cols, lanes<T>);

  Tile<T> tile{};
  tile.upcoming = static_cast<const char*>(b.upcoming.data);
  const Index lines_of_k = ceil_div(product.k, line_elements<T>);
  Index upcoming_left = b.upcoming.bytes;
  if (upcoming_left > 0) {
    const Index tiles = ceil_div(product.m, tile_rows) * ceil_div(product.n, tile_cols<T>);
    tile.upcoming_lines = ceil_div(upcoming_left, tiles * lines_of_k * cache_line_bytes);
  }

  for (Index row = 0, height = 0; row < product.m; row += height) {
    height = strip_height(product.m - row, tile_rows);
    const auto* tiles = TileTable<T, Arithmetic>::tiles + (height - 1) * tile_vectors;
    tile.a = product.a.data + row * product.a.row_stride;
    tile.b_row_stride = b.row_stride;
    tile.last_lanes = lanes<T>;
    for (Index panel = 0; panel < whole_panels; ++panel) {
      tile.b = b.data + panel * b.panel_stride;
      tile.c = product.c + row * product.ldc + panel * tile_cols<T>;
      tiles[tile_vectors - 1](product, tile);
      const Index fetched = tile.upcoming_lines * lines_of_k * cache_line_bytes;
      upcoming_left -= fetched;
      if (upcoming_left > 0) {
        tile.upcoming += fetched;
      } else {
        tile.upcoming_lines = 0;
      }
    }
    if (tail_cols > 0) {
      tile.b = b.tail;
      tile.b_row_stride = b.tail_row_stride;
      tile.c = product.c + row * product.ldc + whole_panels * tile_cols<T>;
      tile.last_lanes = tail_cols - (tail_vectors - 1) * lanes<T>;
      tiles[tail_vectors - 1](product, tile);
    }
    if (done) done({row, row + height});
  }
}
