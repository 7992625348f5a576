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

/// The most columns that tiles can read in place whatever their number.
template <class T>
inline constexpr Index narrow_cols = has_masked_loads ? tile_cols<T> : 0;

/// The steps along k from one round of prefetches to the next: a few hundred cycles' worth.
template <class T>
inline constexpr Index stretch = line_elements<T> * (vector_bytes == 64 ? 1 : 4);

/// Where one tile's operands lie.
template <class T>
struct Tile {
  const T* a;
  const T* b;
  Index b_row_stride;
  T* c;
  Index cols;
  Lookahead* lookahead = nullptr;
  bool prefetches_a = false;
};

/// The first column of a tile's vector `j`. If the columns do not fill the last vector, it moves
/// left and repeats some of its neighbour's work; so only a tile of one vector needs masks.
template <int Vectors, class T>
LLAS_INLINE Index column_of(const Tile<T>& tile, Index j) {
  return j > 0 && j + 1 == Vectors ? tile.cols - lanes<T> : j * lanes<T>;
}

/// A tile's step along k. Other arithmetics keep narrow numbers in the bits of each T.
template <class T>
struct MultiplyAdd {
  LLAS_INLINE static Vec<T> spread(const T* a) { return broadcast(*a); }
  LLAS_INLINE static Vec<T> step(Vec<T> sum, Vec<T> a, Vec<T> b) { return fma(a, b, sum); }
};

template <class T, class Arithmetic, int Rows, int Vectors>
LLAS_INLINE void add_steps(const Product<T>& product, const Tile<T>& tile, Index first, Index end,
                           Vec<T> (&sums)[Rows][Vectors]) {
  const Index row_stride = product.a.row_stride;
  const Index col_stride = product.a.col_stride;
  const Index b_row_stride = tile.b_row_stride;
  // Three rows share a pointer, as an x86 load can add a stride to it once or twice.
  const T* columns[(Rows + 2) / 3];
  LLAS_UNROLL
  for (int i = 0; i < Rows; i += 3) columns[i / 3] = tile.a + i * row_stride + first * col_stride;
  const T* row = tile.b + first * b_row_stride;
  // Not a do-while, in which GCC 12 spills every sum that an `asm` step updates.
  for (Index left = end - first; left != 0; --left) {
    Vec<T> b[Vectors];
    LLAS_UNROLL
    for (Index j = 0; j < Vectors; ++j) {
      b[j] = has_masked_loads && Vectors == 1 ? load_first(row, tile.cols)
                                              : load(row + column_of<Vectors>(tile, j));
    }
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      const Vec<T> a = Arithmetic::spread(columns[i / 3] + i % 3 * row_stride);
      LLAS_UNROLL
      for (int j = 0; j < Vectors; ++j) sums[i][j] = Arithmetic::step(sums[i][j], a, b[j]);
    }
    row += b_row_stride;
    LLAS_UNROLL
    for (const T*& column : columns) {
      column += col_stride;
      // Hides the pointer's course, or GCC keeps an index for each row and runs out of registers.
      __asm__("" : "+r"(column));
    }
  }
}

/// Adds beta·C to a tile of one vector, which may be partial, and stores it.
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
  const Vec<T> alpha = broadcast(product.alpha);
  const T beta = product.beta;
  if constexpr (Vectors == 1 && !has_masked_stores) {
    Vec<T> terms[Rows];
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) terms[i] = static_cast<Vec<T>>(sums[i][0] * alpha);
    update_partial_rows(product, tile.c, Rows, tile.cols, terms);
  } else {
    T* c = tile.c;
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      if (i > 0) c += ldc;
      LLAS_UNROLL
      for (int j = 0; j < Vectors; ++j) sums[i][j] *= alpha;
      if constexpr (Vectors == 1) {
        update_partial(beta, c, tile.cols, sums[i][0]);
        continue;
      }
      if (beta != T{0}) {  // the whole row is read first, as two vectors may overlap
        LLAS_UNROLL
        for (int j = 0; j < Vectors; ++j)
          sums[i][j] = fma(broadcast(beta), load(c + column_of<Vectors>(tile, j)), sums[i][j]);
      }
      LLAS_UNROLL
      for (int j = 0; j < Vectors; ++j) store(c + column_of<Vectors>(tile, j), sums[i][j]);
    }
  }
}

/// With a lookahead, the tile prefetches its own part of C, its share of the next block of B, and
/// perhaps the next strip of A, a little for each `stretch` of k.
template <class T, class Arithmetic, int Rows, int Vectors, bool MayLookAhead>
LLAS_INLINE void compute_tile(const Product<T>& product, const Tile<T>& tile) {
  const bool looks_ahead = MayLookAhead && tile.lookahead != nullptr;
  Vec<T> sums[Rows][Vectors];
  LLAS_UNROLL
  for (int i = 0; i < Rows * Vectors; ++i) sums[i / Vectors][i % Vectors] = Vec<T>{};
  if (looks_ahead) {
    for (Index i = 0; i < Rows; ++i) {
      LLAS_UNROLL
      for (Index j = 0; j < Index{Vectors} * lanes<T>; j += line_elements<T>)
        prefetch(tile.c, i * product.ldc + j);
    }
  }
  Index first = 0;
  do {
    Index end = product.k;
    if (looks_ahead) {
      end = at_most(first + stretch<T>, end);
      tile.lookahead->step();
      if (tile.prefetches_a) {
        for (Index p = first; p < end; p += line_elements<T>) {
          for (Index i = Rows; i < Index{2} * Rows; ++i)
            prefetch(tile.a, i * product.a.row_stride + p);
        }
      }
    }
    add_steps<T, Arithmetic>(product, tile, first, end, sums);
    first = end;
  } while (MayLookAhead && first < product.k);
  update_c(product, tile, sums);
}

/// Only tiles of full width do enough of a large product to be worth the code for looking ahead.
template <class T, class Arithmetic, int Rows, int Vectors>
void multiply_tile(const Product<T>& product, const Tile<T>& tile) {
  compute_tile<T, Arithmetic, Rows, Vectors, Vectors == tile_vectors>(product, tile);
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
  const Index last_vector = (product.n - 1) & -lanes<T>;
  const bool a_is_far = product.m * product.k > cached_elements;
  const bool looks_ahead =
      a_is_far || b.upcoming.rows > 0 || product.m * product.ldc > cached_elements;
  Lookahead lookahead(b.upcoming, ceil_div(product.m, tile_rows) *
                                      (whole_cols / tile_cols<T>)*ceil_div(product.k, stretch<T>));
  Index row = 0;
  if (has_masked_loads && last_vector == 0) {
    for (; row + 8 <= product.m; row += 8) {
      compute_tile<T, Arithmetic, 8, 1, true>(
          product,
          {product.a.data + row * product.a.row_stride, b.tail, b.tail_row_stride,
           product.c + row * product.ldc, product.n, looks_ahead ? &lookahead : nullptr, a_is_far});
      if (done) done({row, row + 8});
    }
  }
  for (Index height = 0; row < product.m; row += height) {
    height = strip_height(product.m - row, tile_rows);
    const auto* tiles = TileTable<T, Arithmetic>::tiles + (height - 1) * tile_vectors;
    const T* a = product.a.data + row * product.a.row_stride;
    T* c = product.c + row * product.ldc;
    for (Index col = 0, panel = 0; col < whole_cols; col += tile_cols<T>, panel += b.panel_stride) {
      tiles[tile_vectors - 1](product, {a, b.data + panel, b.row_stride, c + col, tile_cols<T>,
                                        looks_ahead ? &lookahead : nullptr,
                                        a_is_far && col + tile_cols<T> == whole_cols});
    }
    if (whole_cols < product.n) {
      tiles[static_cast<std::size_t>(last_vector - whole_cols) / lanes<T>](
          product, {a, b.tail, b.tail_row_stride, c + whole_cols, product.n - whole_cols});
    }
    if (done) done({row, row + height});
  }
}
