// The register tile, and the loop that covers a block of C with tiles.
//
// Every tile sums over k in order and updates C by the same operations, so an element's bits do
// not depend on which tile, or which thread, it falls to.

/// 6 × 4 sums, 4 vectors of B and one of A take 29 of 32 registers, and 6 × 2 takes 15 of 16. SSE2
/// has no FMA and needs more room for products.
inline constexpr int tile_vectors = register_count / 8;
inline constexpr int tile_rows = vector_bytes * register_count > 256 ? 6 : 4;

template <class T>
inline constexpr Index tile_cols = Index{tile_vectors} * lanes<T>;

/// The most columns that tiles can read in place whatever their number.
template <class T>
inline constexpr Index narrow_cols = has_masked_loads ? tile_cols<T> : 0;

/// What the tiles of a large product prefetch: their own part of C, the next block of B, and
/// perhaps the next strip of A.
struct Prefetches {
  Index stretch;  ///< The steps along k from one round of prefetches to the next.
  Lookahead next_b;
  bool next_a;
};

/// Where the operands lie of one tile, or of a row of tiles of full width.
template <class T>
struct Tile {
  const T* a;
  const T* b;
  Index b_row_stride;
  T* c;
  Index cols;
  Prefetches* prefetches = nullptr;
  Index panels = 1;
  Index panel_stride = 0;
};

/// The first column of a tile's vector `j`. If the columns do not fill the last vector, it moves
/// left and repeats some of its neighbour's work; so only a tile of one vector needs masks.
template <int Vectors, class T>
LLAS_INLINE Index column_of(const Tile<T>& tile, Index j) {
  return j > 0 && j + 1 == Vectors ? tile.cols - lanes<T> : j * lanes<T>;
}

/// Vector `j` of a tile's part of a row.
template <int Vectors, class T>
LLAS_INLINE Vec<T> load_vector(const Tile<T>& tile, const T* row, Index j) {
  return has_masked_loads && Vectors == 1 ? load_first(row, tile.cols)
                                          : load(row + column_of<Vectors>(tile, j));
}

/// A tile's step along k. Other arithmetics keep narrow numbers in the bits of each T.
template <class T>
struct MultiplyAdd {
  LLAS_INLINE static Vec<T> spread(const T* a) { return broadcast(*a); }
  LLAS_INLINE static Vec<T> step(Vec<T> sum, Vec<T> a, Vec<T> b) { return fma(a, b, sum); }
};

/// Where a tile stands in A and in B.
template <class T, int Rows>
struct Cursor {
  /// Three rows share a pointer, as an x86 load can add a stride to it once or twice.
  const T* columns[(Rows + 2) / 3];
  const T* row;
};

/// `Steps` steps along k.
template <int Steps, class T, class Arithmetic, int Rows, int Vectors>
LLAS_INLINE void add_steps(const Tile<T>& tile, Index row_stride, Index col_stride,
                           Cursor<T, Rows>& at, Vec<T> (&sums)[Rows][Vectors]) {
  LLAS_UNROLL
  for (Index p = 0; p < Steps; ++p) {
    Vec<T> b[Vectors];
    LLAS_UNROLL
    for (Index j = 0; j < Vectors; ++j) {
      b[j] = load_vector<Vectors>(tile, at.row, j);
      if (Rows > 1) b[j] = in_register<T>(b[j]);
    }
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      const Vec<T> a = Arithmetic::spread(at.columns[i / 3] + i % 3 * row_stride + p * col_stride);
      LLAS_UNROLL
      for (int j = 0; j < Vectors; ++j) sums[i][j] = Arithmetic::step(sums[i][j], a, b[j]);
    }
    at.row += tile.b_row_stride;
    if (Steps > 1) __asm__("" : "+r"(at.row));
  }
  LLAS_UNROLL
  for (const T*& column : at.columns) {
    column += Steps * col_stride;
    // Hides the pointer's course, or GCC keeps an index for each row and runs out of registers.
    __asm__("" : "+r"(column));
  }
}

/// Adds beta·C to one vector, which may be partial, and stores it.
template <class T>
LLAS_INLINE void update_partial(T beta, T* c, Index cols, Vec<T> terms) {
  store_first(c, beta == T{0} ? terms : fma(broadcast(beta), load_first(c, cols), terms), cols);
}

/// Without masked stores, that is too much code to repeat for every row of every tile.
template <class T>
[[gnu::noinline]] void update_partial_rows(const Product<T>& product, T* c, Index rows, Index cols,
                                           const Vec<T>* terms) {
  for (Index i = 0; i < rows; ++i)
    update_partial(product.beta, c + i * product.ldc, cols, terms[i]);
}

template <class T, int Rows, int Vectors>
LLAS_INLINE void update_c(const Product<T>& product, const Tile<T> tile,
                          Vec<T> (&sums)[Rows][Vectors]) {
  const Index ldc = product.ldc;
  const T beta = product.beta;
  if (product.alpha != T{1}) {
    const Vec<T> alpha = broadcast(product.alpha);
    LLAS_UNROLL
    for (int i = 0; i < Rows * Vectors; ++i) sums[i / Vectors][i % Vectors] *= alpha;
  }
  if constexpr (Vectors == 1 && !has_masked_stores) {
    Vec<T> terms[Rows];
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) terms[i] = sums[i][0];
    update_partial_rows(product, tile.c, Rows, tile.cols, terms);
  } else {
    if (beta != T{0}) {  // all is read before any is written, as two vectors may overlap
      LLAS_UNROLL
      for (int i = 0; i < Rows; ++i) {
        LLAS_UNROLL
        for (int j = 0; j < Vectors; ++j)
          sums[i][j] =
              fma(broadcast(beta), load_vector<Vectors>(tile, tile.c + i * ldc, j), sums[i][j]);
      }
    }
    T* c = tile.c;
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      if (i > 0) c += ldc;
      if constexpr (Vectors == 1) {
        store_first(c, sums[i][0], tile.cols);
      } else {
        LLAS_UNROLL
        for (int j = 0; j < Vectors; ++j) store(c + column_of<Vectors>(tile, j), sums[i][j]);
      }
    }
  }
}

/// The round of prefetches for `steps` steps from `first`. A burst would stall the loads, so each
/// round takes a row of C, if there are rounds enough, and the `panels` share the rows of A.
template <int Rows, int Vectors, class T>
LLAS_INLINE void prefetch_round(const Product<T>& product, const Tile<T>& tile, Index panel,
                                Index round, Index steps) {
  Prefetches& prefetches = *tile.prefetches;
  prefetches.next_b.step();
  const Index c_rows = product.k >= Rows * prefetches.stretch ? 1 : Rows;
  for (Index i = round * c_rows; i < at_most((round + 1) * c_rows, Rows); ++i) {
    LLAS_UNROLL
    for (Index j = 0; j < Index{Vectors} * lanes<T>; j += line_elements<T>)
      prefetch(tile.c, i * product.ldc + j);
  }
  if (!prefetches.next_a) return;
  for (Index p = 0; p < steps; p += line_elements<T>) {
    for (Index i = panel; i < Rows; i += tile.panels)
      prefetch(tile.a, (Rows + i) * product.a.row_stride + round * prefetches.stretch + p);
  }
}

template <class T, class Arithmetic, int Rows, int Vectors, bool MayPrefetch>
LLAS_INLINE void compute_tile(const Product<T>& product, const Tile<T> tile, Index panel = 0) {
  const Index row_stride = product.a.row_stride;
  const Index col_stride = product.a.col_stride;
  Vec<T> sums[Rows][Vectors];
  LLAS_UNROLL
  for (int i = 0; i < Rows * Vectors; ++i) sums[i / Vectors][i % Vectors] = Vec<T>{};
  Cursor<T, Rows> at{{}, tile.b};
  LLAS_UNROLL
  for (int i = 0; i < Rows; i += 3) at.columns[i / 3] = tile.a + i * row_stride;
  Index left = product.k;
  Index round = 0;
  do {
    Index steps = left;
    if (MayPrefetch && tile.prefetches != nullptr) {
      steps = at_most(tile.prefetches->stretch, left);
      prefetch_round<Rows, Vectors>(product, tile, panel, round++, steps);
    }
    left -= steps;
    // Intel's cores decode too slowly to spare a loop's upkeep for each step of the main tile.
    if constexpr (Real<T> && std::same_as<Arithmetic, MultiplyAdd<T>> && Rows == 6 &&
                  Vectors == tile_vectors) {
      for (; col_stride == 1 && steps >= 2; steps -= 2)
        add_steps<2, T, Arithmetic>(tile, row_stride, 1, at, sums);
    }
    // Not a do-while, in which GCC 12 spills every sum that an `asm` step updates.
    for (; steps != 0; --steps) add_steps<1, T, Arithmetic>(tile, row_stride, col_stride, at, sums);
  } while (MayPrefetch && left > 0);
  update_c(product, tile, sums);
}

/// Only tiles of full width do enough of a large product to be worth the code for prefetching.
template <class T, class Arithmetic, int Rows, int Vectors>
void multiply_tile(const Product<T>& product, const Tile<T>& first) {
  if constexpr (Vectors < tile_vectors) {
    compute_tile<T, Arithmetic, Rows, Vectors, false>(product, first);
  } else {
    Tile<T> tile = first;
    for (Index panel = 0; panel < tile.panels; ++panel) {
      compute_tile<T, Arithmetic, Rows, Vectors, true>(product, tile, panel);
      tile.b += tile.panel_stride;
      tile.c += tile_cols<T>;
    }
  }
}

/// The tile of each height and width.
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

/// A product of at most `narrow_cols` columns that is in the cache. With one vector of columns, it
/// takes 8 rows to hide the latency of two FMA units.
template <class T>
void multiply_narrow(const Product<T>& product, const T* b, Index ldb) {
  const Index m = product.m;
  const Index last_vector = static_cast<std::size_t>(product.n - 1) / lanes<T>;
  Tile<T> tile{nullptr, b, ldb, nullptr, product.n};
  Index row = 0;
  for (; has_masked_loads && last_vector == 0 && row + 8 <= m; row += 8) {
    compute_tile<T, MultiplyAdd<T>, 8, 1, false>(
        product, {product.a.data + row * product.a.row_stride, b, ldb,
                  product.c + row * product.ldc, product.n});
  }
  for (Index height = 0; row < m; row += height) {
    height = strip_height(m - row, tile_rows);
    tile.a = product.a.data + row * product.a.row_stride;
    tile.c = product.c + row * product.ldc;
    TileTable<T, MultiplyAdd<T>>::tiles[(height - 1) * tile_vectors + last_vector](product, tile);
  }
}

/// A strip of A stays near the core while B's panels stream past it from the second-level cache.
template <class T, class Arithmetic = MultiplyAdd<T>>
void multiply_block(const Product<T>& product, const Panels<T>& b, RowsDone done) {
  constexpr Index cached_elements = (Index{1} << 19) / bytes_of<T>;
  const Index whole_cols = product.n & -tile_cols<T>;
  const Index panels = whole_cols / tile_cols<T>;
  const Index last_vector = (product.n - 1) & -lanes<T>;
  const Index strips = ceil_div(product.m, tile_rows);
  // A few hundred cycles' worth, and less where few strips have much of B to prefetch each.
  const Index stretch = (vector_bytes == 64 ? 16 : 32) << (strips >= 16 ? 1 : 0);
  const bool a_is_far = product.m * product.k * bytes_of<T> > self_prefetched_bytes();
  Prefetches wanted{
      stretch, {b.upcoming, strips * panels * ceil_div(product.k, stretch)}, a_is_far};
  const bool is_large =
      a_is_far || b.upcoming.rows > 0 || product.m * product.ldc > cached_elements;
  Prefetches* prefetches = is_large ? &wanted : nullptr;
  Index row = 0;
  if (has_masked_loads && last_vector == 0) {
    for (; row + 8 <= product.m; row += 8) {
      compute_tile<T, Arithmetic, 8, 1, true>(
          product, {product.a.data + row * product.a.row_stride, b.tail, b.tail_row_stride,
                    product.c + row * product.ldc, product.n, prefetches});
      if (done) done({row, row + 8});
    }
  }
  for (Index height = 0; row < product.m; row += height) {
    height = strip_height(product.m - row, tile_rows);
    const auto* tiles = TileTable<T, Arithmetic>::tiles + (height - 1) * tile_vectors;
    const T* a = product.a.data + row * product.a.row_stride;
    T* c = product.c + row * product.ldc;
    if (panels > 0) {
      tiles[tile_vectors - 1](
          product, {a, b.data, b.row_stride, c, tile_cols<T>, prefetches, panels, b.panel_stride});
    }
    if (whole_cols < product.n) {
      tiles[static_cast<std::size_t>(last_vector - whole_cols) / lanes<T>](
          product, {a, b.tail, b.tail_row_stride, c + whole_cols, product.n - whole_cols});
    }
    if (done) done({row, row + height});
  }
}
