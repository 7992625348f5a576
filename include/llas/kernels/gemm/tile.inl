// The register tile, and the loops that cover a block of C with tiles.

/// 6 × 4 sums, 4 vectors of B and one of A take 29 of 32 registers, and 6 × 2 takes 15 of 16. SSE2
/// has no FMA and needs more room for products.
inline constexpr int tile_vectors = register_count / 8;
inline constexpr int tile_rows = vector_bytes * register_count > 256 ? 6 : 4;
/// Tiles of up to half the width are taller: with one vector, it takes 8 rows to hide the latency
/// of two FMA units.
inline constexpr int tall_tile_rows = tile_rows == 6 ? 8 : tile_rows;

/// What a tile sums. A row of a complex tile is two rows of real sums: those of B times the real
/// parts of A, and those of B times the imaginary parts. The inner loop is then the real one.
template <class T>
using TileLane = std::conditional_t<Vectorized<T>, RealOf<T>, T>;
template <class T>
inline constexpr int sum_rows = ComplexOfReal<T> ? 2 : 1;

/// MR, for elements of type T.
template <class T>
inline constexpr int strip_rows = tile_rows / sum_rows<T>;
template <class T>
inline constexpr int tall_strip_rows = tall_tile_rows / sum_rows<T>;

template <class T>
LLAS_INLINE constexpr int most_tile_rows(Index vectors) {
  return 2 * vectors <= tile_vectors ? tall_strip_rows<T> : strip_rows<T>;
}

template <class T>
inline constexpr Index tile_cols = Index{tile_vectors} * lanes<T>;

/// A tile's arithmetic. One step of a column of B takes a lane, as does a sum.
template <class T>
struct MultiplyAdd {
  using Out = T;
  using Sum = Vec<TileLane<T>>;
  /// One step of a row of A, in every lane.
  LLAS_INLINE static Sum spread(const std::byte* a) {
    return broadcast(*reinterpret_cast<const TileLane<T>*>(a));
  }
  LLAS_INLINE static Sum add(Sum sum, Sum a, Sum b) { return fma(a, b, sum); }
};

/// The first column of a tile's vector `j`. If the columns do not fill the last vector, it moves
/// left and repeats some of its neighbour's work; so only a tile of one vector needs masks.
template <int Vectors, class T>
LLAS_INLINE Index column_of(Index cols, Index j) {
  return j > 0 && j + 1 == Vectors ? cols - lanes<T> : j * lanes<T>;
}

/// Vector `j` of a tile's part of a row.
template <int Vectors, class T>
LLAS_INLINE Vec<T> load_vector(const T* row, Index cols, Index j) {
  if constexpr (has_masked_loads && Vectors == 1) {
    return load_first(row, cols);
  } else {
    return load(row + column_of<Vectors, T>(cols, j));
  }
}

/// Where a tile stands in A and in B.
template <int Rows>
struct Cursor {
  const std::byte* a;
  const std::byte* b;
  Index b_step_stride;
  Index cols;
  /// 1, 3, 5 and 7 times A's row stride. An x86 load can double them, so all rows share one
  /// pointer.
  Index odd_strides[(Rows + 2) / 2];

  LLAS_INLINE Cursor(const std::byte* first_a, Index row_stride, const std::byte* first_b,
                     Index b_stride, Index width)
      : a(first_a), b(first_b), b_step_stride(b_stride), cols(width), odd_strides{row_stride} {
    LLAS_UNROLL
    for (Index i = 1; i < Rows / 2; ++i) {
      odd_strides[i] = odd_strides[i - 1] + 2 * row_stride;
      __asm__("" : "+r"(odd_strides[i]));
    }
  }

  [[nodiscard]] LLAS_INLINE const std::byte* row(int i) const {
    if (i == 0) return a;
    const Index power = i & -i;
    return a + odd_strides[i / power / 2] * power;
  }
};

/// `Steps` steps along k, each `a_step_stride` bytes further in A.
template <class Arithmetic, int Steps, int RowsOfA, int Rows, int Vectors, class V>
LLAS_INLINE void add_steps(Cursor<RowsOfA>& at, Index a_step_stride, V (&sums)[Rows][Vectors]) {
  using T = TileLane<typename Arithmetic::Out>;
  constexpr int parts = Rows / RowsOfA;
  LLAS_UNROLL
  for (Index p = 0; p < Steps; ++p) {
    V b[Vectors];
    LLAS_UNROLL
    for (Index j = 0; j < Vectors; ++j) {
      b[j] = load_vector<Vectors>(reinterpret_cast<const T*>(at.b), at.cols, j);
      if constexpr (Rows > 1) b[j] = in_register<T>(b[j]);
    }
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      const V a = Arithmetic::spread(at.row(i / parts) + p * a_step_stride + i % parts * sizeof(T));
      LLAS_UNROLL
      for (int j = 0; j < Vectors; ++j) sums[i][j] = Arithmetic::add(sums[i][j], a, b[j]);
    }
    at.b += at.b_step_stride;
    if constexpr (Steps > 1) __asm__("" : "+r"(at.b));
  }
  at.a += Steps * a_step_stride;
  // Hides the pointer's course, or GCC keeps an index for each row and runs out of registers.
  __asm__("" : "+r"(at.a));
}

/// Takes the steps in turns among several sets of sums, and says how many steps are left over.
template <class Arithmetic, int RowsOfA, int Rows, int Vectors, class V>
LLAS_INLINE Index add_steps_split(Cursor<RowsOfA>& at, Index a_step_stride, Index steps,
                                  V (&sums)[Rows][Vectors]) {
  constexpr int extra = Rows * Vectors <= 2 ? 3 : 1;
  V others[extra][Rows][Vectors]{};
  for (; steps > extra; steps -= extra + 1) {
    add_steps<Arithmetic, 1>(at, a_step_stride, sums);
    LLAS_UNROLL
    for (int set = 0; set < extra; ++set) add_steps<Arithmetic, 1>(at, a_step_stride, others[set]);
  }
  LLAS_UNROLL
  for (int i = 0; i < extra * Rows * Vectors; ++i)
    sums[i / Vectors % Rows][i % Vectors] +=
        others[i / Vectors / Rows][i / Vectors % Rows][i % Vectors];
  return steps;
}

/// Adds beta·C to one vector, which may be partial, and stores it.
template <class T>
LLAS_INLINE void update_partial(T beta, T* c, Index cols, Vec<T> terms) {
  if (Complex<T> && beta == T{1})  // a product would spread an infinity to the other part
    return store_first(c, static_cast<Vec<T>>(load_first(c, cols) + terms), cols);
  store_first(c, beta == T{0} ? terms : fma(broadcast(beta), load_first(c, cols), terms), cols);
}

/// Without masked stores, a partial vector takes too much code to repeat for every row of every
/// tile.
template <class T>
[[gnu::noinline]] void update_partial_rows(const Tiles<T>& tiles, T* c, Index rows,
                                           const Vec<T>* sums) {
  const Index ldc = tiles.ldc;
  const Index cols = tiles.cols;
  const T alpha = tiles.alpha;
  const T beta = tiles.beta;
  if constexpr (Real<T>) {
    if (beta == 0 && cols < lanes<T>) {
      for (Index i = 0; i < rows; ++i) store_in_pieces(c + i * ldc, alpha * sums[i], cols);
      return;
    }
  }
  for (Index i = 0; i < rows; ++i)
    update_partial(beta, c + i * ldc, cols, static_cast<Vec<T>>(alpha * sums[i]));
}

/// Whether a coefficient is 0 or 1. Complex ones are tested as integers, or GCC keeps a zero in a
/// register that the sums need.
template <int Value, class T>
LLAS_INLINE bool equals(const T& factor) {
  if constexpr (ComplexOfReal<T>) {
    std::make_unsigned_t<BitsOf<RealOf<T>>> parts[2];
    __builtin_memcpy(parts, &factor, sizeof parts);
    const auto real =
        Value == 0 ? parts[0] << 1 : parts[0] ^ bit_cast<BitsOf<RealOf<T>>>(RealOf<T>{1});
    return (real | parts[1] << 1) == 0;
  } else {
    return factor == T{Value};
  }
}

/// sums = alpha·sums + beta·C. All is read before any is written, as two vectors may overlap.
template <class T, int Rows, int Vectors>
LLAS_INLINE void scale_and_add(const Tiles<T>& tiles, const T* c, Vec<T> (&sums)[Rows][Vectors]) {
  if (!equals<1>(tiles.alpha)) {
    const Vec<T> alpha = broadcast(tiles.alpha);
    LLAS_UNROLL
    for (int i = 0; i < Rows * Vectors; ++i) {
      Vec<T>& sum = sums[i / Vectors][i % Vectors];
      sum = static_cast<Vec<T>>(alpha * sum);
    }
  }
  if (equals<0>(tiles.beta)) return;
  const Vec<T> beta = broadcast(tiles.beta);
  const bool only_adds =
      Complex<T> && equals<1>(tiles.beta);  // as every block of k but the first does
  LLAS_UNROLL
  for (int i = 0; i < Rows; ++i) {
    if (i > 0) c += tiles.ldc;
    LLAS_UNROLL
    for (int j = 0; j < Vectors; ++j) {
      const Vec<T> old = load_vector<Vectors>(c, tiles.cols, j);
      sums[i][j] = only_adds ? static_cast<Vec<T>>(sums[i][j] + old) : fma(beta, old, sums[i][j]);
    }
  }
}

template <class T, int Rows, int Vectors>
LLAS_INLINE void store_tile(T* c, Index ldc, Index cols, Vec<T> (&sums)[Rows][Vectors]) {
  LLAS_UNROLL
  for (int i = 0; i < Rows; ++i) {
    if (i > 0) c += ldc;
    __asm__("" : "+r"(c));  // or GCC keeps every row's address in memory
    if constexpr (Vectors == 1 && has_masked_stores) {
      store_first(c, sums[i][0], cols);
    } else {
      LLAS_UNROLL
      for (int j = 0; j < Vectors; ++j) store(c + column_of<Vectors, T>(cols, j), sums[i][j]);
    }
  }
}

/// C = alpha·sums + beta·C.
template <class T, int Rows, int Vectors>
LLAS_INLINE void finish_tile(const Tiles<T>& tiles, T* c, Index cols, bool only_stores,
                             Vec<T> (&sums)[Rows][Vectors]) {
  if (Vectors > 1 || has_masked_stores || (only_stores && cols == lanes<T>)) {
    if constexpr (Vectors > 1 || has_masked_stores) {
      if (!only_stores) scale_and_add(tiles, c, sums);
    }
    store_tile(c, tiles.ldc, cols, sums);
  } else if constexpr (Vectors == 1 && !has_masked_stores) {
    Vec<T> column[Rows];
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) column[i] = sums[i][0];
    update_partial_rows(tiles, c, Rows, column);
  }
}

/// Joins each pair of real rows into a complex one: the first, plus i times the second.
template <ComplexOfReal T, int Rows, int Vectors>
LLAS_INLINE void finish_tile(const Tiles<T>& tiles, T* c, Index cols, bool only_stores,
                             Vec<RealOf<T>> (&sums)[Rows][Vectors]) {
  Vec<T> joined[Rows / 2][Vectors];
  LLAS_UNROLL
  for (int i = 0; i < Rows; i += 2) {
    LLAS_UNROLL
    for (int j = 0; j < Vectors; ++j) joined[i / 2][j] = {add_times_i(sums[i][j], sums[i + 1][j])};
  }
  finish_tile(tiles, c, cols, only_stores, joined);
}

/// Round `round` of a tile's prefetches. A burst would stall the loads, so each round takes a row
/// of C, if there are rounds enough, and the panels share the rows of the next strip of A.
template <int Rows, int Vectors, class T>
LLAS_INLINE void prefetch_round(const Tiles<T>& tiles, const Cursor<Rows>& at, const T* c,
                                Index panel, Index round) {
  Prefetches& prefetches = *tiles.prefetches;
  prefetches.next_b.step();
  if (!prefetches.c) return;
  const Index c_rows = tiles.steps >= Rows * prefetches.interval ? 1 : Rows;
  for (Index i = round * c_rows; i < at_most((round + 1) * c_rows, Rows); ++i) {
    LLAS_UNROLL
    for (Index j = 0; j < Vectors * vector_bytes; j += cache_line_bytes)
      Prefetcher::line(c, i * tiles.ldc * bytes_of<T> + j);
  }
  if (!prefetches.next_a) return;
  for (Index p = 0; p < prefetches.interval * bytes_of<T>; p += cache_line_bytes) {
    for (Index i = panel; i < Rows; i += tiles.panels)
      Prefetcher::line(at.a, (Rows + i) * tiles.a.row_stride + p);
  }
}

/// All of a tile's steps, with rounds of prefetches among them.
template <class Arithmetic, int Rows, int SumRows, int Vectors, class T, class V>
LLAS_INLINE void add_steps_prefetching(const Tiles<T>& tiles, Cursor<Rows>& at, const T* c,
                                       Index panel, V (&sums)[SumRows][Vectors]) {
  const Index a_step_stride = tiles.a.step_stride;
  Index left = tiles.steps;
  Index round = 0;
  do {
    Index steps = at_most(tiles.prefetches->interval, left);
    prefetch_round<Rows, Vectors>(tiles, at, c, panel, round++);
    left -= steps;
    if constexpr (std::derived_from<Arithmetic, MultiplyAdd<T>> && Vectors == tile_vectors) {
      // Intel's cores decode too slowly to spare a loop's upkeep for each step of the main tile.
      for (; a_step_stride == bytes_of<T> && steps >= 2; steps -= 2)
        add_steps<Arithmetic, 2>(at, bytes_of<T>, sums);
    }
    for (; steps != 0; --steps) add_steps<Arithmetic, 1>(at, a_step_stride, sums);
  } while (left > 0);
}

/// `strips` strips of `Rows` rows from `row` on. A strip of A stays near the core while B's panels
/// stream past it.
template <class Arithmetic, int Rows, int Vectors, bool Prefetching = false,
          class T = typename Arithmetic::Out>
void multiply_strips(const Tiles<T>& tiles, Index row, Index strips) {
  constexpr int sum_count = Rows * sum_rows<T> * Vectors;
  constexpr bool may_split_k =
      Vectorized<T> && std::same_as<Arithmetic, MultiplyAdd<T>> && sum_count <= 4;
  const Index cols = Prefetching && Vectors > 1 ? tile_cols<T> : tiles.cols;
  const bool only_stores = equals<1>(tiles.alpha) && equals<0>(tiles.beta);
  const std::byte* a = tiles.a.data + row * tiles.a.row_stride;
  T* first_c = tiles.c + row * tiles.ldc;
  while (true) {
    const std::byte* b = tiles.b;
    T* c = first_c;
    for (Index panel = 0;; b += tiles.panel_stride, c += tile_cols<T>) {
      Cursor<Rows> at(a, tiles.a.row_stride, b, tiles.b_step_stride, cols * sum_rows<T>);
      Vec<TileLane<T>> sums[Rows * sum_rows<T>][Vectors];
      LLAS_UNROLL
      for (int i = 0; i < sum_count; ++i) sums[i / Vectors][i % Vectors] = Vec<TileLane<T>>{};
      if constexpr (Prefetching) {
        add_steps_prefetching<Arithmetic>(tiles, at, c, panel, sums);
      } else {
        const Index a_step_stride = tiles.a.step_stride;
        Index steps = tiles.steps;
        if constexpr (may_split_k) {
          if (steps >= 8 && tiles.splits_k)
            steps = add_steps_split<Arithmetic>(at, a_step_stride, steps, sums);
        }
        // Not a do-while, in which GCC 12 spills every sum that an `asm` step updates.
        for (; steps != 0; --steps) add_steps<Arithmetic, 1>(at, a_step_stride, sums);
      }
      if constexpr (requires { Arithmetic::finish(tiles, c, 0, cols, sums); }) {
        Arithmetic::finish(tiles, c, c - first_c, cols, sums);
      } else {
        finish_tile(tiles, c, cols, only_stores, sums);
      }
      if (Vectors < tile_vectors || ++panel == tiles.panels) break;
    }
    // A block needs a lower tile only once or twice, for its last rows.
    if (Rows != most_tile_rows<T>(Vectors) || --strips == 0) return;
    a += Rows * tiles.a.row_stride;
    first_c += Rows * tiles.ldc;
  }
}

/// The tile of each height and width. The shapes that have none repeat another.
template <class Arithmetic, class Shapes = std::make_integer_sequence<
                                int, tall_strip_rows<typename Arithmetic::Out> * tile_vectors>>
struct TileTable;
template <class Arithmetic, int... Shape>
struct TileTable<Arithmetic, std::integer_sequence<int, Shape...>> {
  static constexpr int height(int shape) { return shape / tile_vectors + 1; }
  static constexpr int width(int shape) {
    const int vectors = shape % tile_vectors + 1;
    return height(shape) > most_tile_rows<typename Arithmetic::Out>(vectors) ? 1 : vectors;
  }
  static constexpr decltype(&multiply_strips<Arithmetic, 1, 1>) tiles[] = {
      multiply_strips<Arithmetic, height(Shape), width(Shape)>...};
};

/// The height of the next strip. A low tile has too few sums to hide the FMA's latency, so the last
/// two strips share what is left.
LLAS_INLINE Index strip_height(Index rows_left, Index most) {
  if (rows_left <= most) return rows_left;
  return rows_left < 2 * most ? (rows_left + 1) / 2 : most;
}

template <class Arithmetic, class T = typename Arithmetic::Out>
[[gnu::noinline]] void multiply_many_rows(const Tiles<T>& tiles, Index first, Index rows,
                                          Index last_vector) {
  const auto* of_height = TileTable<Arithmetic>::tiles + last_vector;
  const Index most = most_tile_rows<T>(last_vector + 1);
  const auto count = static_cast<std::size_t>(rows);
  auto strips = static_cast<Index>(most == strip_rows<T> ? count / strip_rows<T>
                                                         : count / tall_strip_rows<T>);
  Index rest = rows - strips * most;
  // Only the two main tiles do enough of a large product to be worth the code for prefetching.
  constexpr bool can_prefetch = Vectorized<T> && tile_rows == 6;
  const bool prefetches = can_prefetch && tiles.prefetches != nullptr;
  if (rest > 0 && rest * sum_rows<T> * (last_vector + 1) < 8 && tiles.steps > 8 &&
      strips > (prefetches ? 2 : 0)) {
    --strips;
    rest += most;
  }
  auto* full = of_height[(most - 1) * tile_vectors];
  if constexpr (can_prefetch) {
    if (prefetches && tiles.cols == tile_cols<T>)
      full = multiply_strips<Arithmetic, strip_rows<T>, tile_vectors, true>;
    if (prefetches && last_vector == 0)
      full = multiply_strips<Arithmetic, tall_strip_rows<T>, 1, true>;
  }
  if (strips > 0) full(tiles, first, strips);
  for (Index height = 0; rest > 0; rest -= height) {
    height = strip_height(rest, most);
    of_height[(height - 1) * tile_vectors](tiles, first + rows - rest, 1);
  }
}

/// Covers `rows` rows from `first` with tiles of `tiles.cols` columns.
template <class Arithmetic, class T = typename Arithmetic::Out>
void multiply_rows(const Tiles<T>& tiles, Index first, Index rows) {
  const auto last_vector = static_cast<Index>(static_cast<std::size_t>(tiles.cols - 1) / lanes<T>);
  if (rows > most_tile_rows<T>(last_vector + 1) || tiles.prefetches != nullptr)
    return multiply_many_rows<Arithmetic>(tiles, first, rows, last_vector);
  TileTable<Arithmetic>::tiles[(rows - 1) * tile_vectors + last_vector](tiles, first, 1);
}

template <class Arithmetic, class T = typename Arithmetic::Out>
void multiply_block(const BlockProduct<T>& block, RowsDone done) {
  constexpr Index mr = strip_rows<T>;
  const Index m = block.m;
  const Index whole_cols = block.n & -tile_cols<T>;
  const Index panels = whole_cols / tile_cols<T>;
  Tiles<T> whole{block.a,     block.b.data, block.b.step_stride, block.c,    block.ldc,
                 block.steps, tile_cols<T>, block.alpha,         block.beta, block.splits_k,
                 nullptr,     panels,       block.b.panel_stride};
  Tiles<T> tail{block.a,    block.b.tail,  block.b.tail_step_stride, block.c + whole_cols,
                block.ldc,  block.steps,   block.n - whole_cols,     block.alpha,
                block.beta, block.splits_k};
  whole.epilogue = tail.epilogue = block.epilogue;

  Prefetches prefetches{0, {{}, 0}, false};
  const Index row_bytes = block.steps * bytes_of<T>;
  constexpr Index cached_bytes = 512 * kilobyte;
  prefetches.c = tuning().prefetches_a_and_c;
  prefetches.next_a = prefetches.c && m * row_bytes > cached_bytes &&
                      m * row_bytes > tuning().self_prefetched_bytes;
  if (prefetches.next_a || block.next.rows > 0 ||
      (prefetches.c && block.steps > 16 && m * block.ldc * bytes_of<T> > cached_bytes)) {
    // A few hundred cycles' worth, and less where few strips have much of B to prefetch each.
    const Index strips = m / mr - (m % mr == 1 && m > 3 * mr ? 1 : 0);
    prefetches.interval = (vector_bytes == 64 ? 16 : 32) << (strips >= 16 ? 1 : 0);
    // A short tile still gets a round for each row of C.
    prefetches.interval = at_most(prefetches.interval, at_least(block.steps / mr & -2, 8));
    prefetches.next_b = {block.next, strips * panels * ceil_div(block.steps, prefetches.interval)};
    (panels > 0 ? whole : tail).prefetches = &prefetches;
  }

  // The tail, and whatever `done` does, follow while the rows of A and C are still in the cache.
  constexpr Index several = 24;  // whole strips of either height
  const bool is_light = several * (row_bytes + (done ? block.n * bytes_of<T> : 0)) <= 24 * kilobyte;
  const Index most = is_light || panels == 0 ? several : mr;
  for (Index row = 0, rows = 0; row < m; row += rows) {
    rows = m - row < most + mr || (!done && (panels == 0 || tail.cols == 0)) ? m - row : most;
    if (panels > 0) multiply_rows<Arithmetic>(whole, row, rows);
    if (tail.cols > 0) multiply_rows<Arithmetic>(tail, row, rows);
    if (done) done({row, row + rows});
  }
}
