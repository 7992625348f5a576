// Kernels that only convolution calls.

/// Keeps NaN.
template <Real T>
LLAS_INLINE Vec<T> clamp(Vec<T> x, Bounds<T> bounds) {
  return min(broadcast(bounds.high), max(broadcast(bounds.low), x));
}

#include "llas/kernels/nn/depthwise.inl"

template <Real T, int Rows, int Vectors>
LLAS_INLINE void add_terms(const T* terms, Index stride, Index cols,
                           Vec<T> (&sums)[Rows][Vectors]) {
  LLAS_UNROLL
  for (int i = 0; i < Rows; ++i) {
    if (i > 0) terms += stride;
    LLAS_UNROLL
    for (int j = 0; j < Vectors; ++j)
      sums[i][j] += Vectors == 1 ? load_up_to(terms, cols) : load_vector<Vectors>(terms, cols, j);
  }
}

/// The arithmetic of a tile that applies its TileEpilogue in registers. With a short k, a second
/// pass over C would take a third as long as the product.
template <Real T>
struct MultiplyAddFinish : MultiplyAdd<T> {
  /// The tile lies at `c`, and its first column is `col` of the tiles'.
  template <int Rows, int Vectors>
  LLAS_INLINE static void finish(const Tiles<T>& tiles, T* c, Index col, Index cols,
                                 Vec<T> (&sums)[Rows][Vectors]) {
    const TileEpilogue<T> epilogue = *tiles.epilogue;
    const Index ldc = tiles.ldc;
    if (tiles.beta != 0) add_terms(c, ldc, cols, sums);
    add_terms(epilogue.bias + (tiles.c - epilogue.c) + col, 0, cols, sums);
    if (epilogue.residual != nullptr)
      add_terms(epilogue.residual + (c - epilogue.c), ldc, cols, sums);
    LLAS_UNROLL
    for (int i = 0; i < Rows * Vectors; ++i) {
      Vec<T>& sum = sums[i / Vectors][i % Vectors];
      sum = clamp<T>(sum, epilogue.bounds);
    }
    if constexpr (Vectors > 1 || has_masked_stores) {
      store_tile(c, ldc, cols, sums);
    } else {
      LLAS_UNROLL
      for (int i = 0; i < Rows; ++i) store_first(c + i * ldc, sums[i][0], cols);
    }
  }
};

template <Real T>
[[gnu::noinline]] void finish_rows(const Tiles<T>& tiles, Range rows) {
  const TileEpilogue<T> epilogue = *tiles.epilogue;
  const Index cols = (tiles.panels - 1) * tile_cols<T> + tiles.cols;
  const T* const bias = epilogue.bias + (tiles.c - epilogue.c);
  for (Index i = rows.begin; i < rows.end; ++i) {
    T* const row = tiles.c + i * tiles.ldc;
    for (Index j = 0; j < cols; j += lanes<T>) {
      const Index count = at_most(cols - j, lanes<T>);
      Vec<T> sum = load_up_to(row + j, count) + load_up_to(bias + j, count);
      if (epilogue.residual != nullptr)
        sum += load_up_to(epilogue.residual + (row + j - epilogue.c), count);
      store_up_to(row + j, clamp<T>(sum, epilogue.bounds), count);
    }
  }
}

/// A plain tile, and then its epilogue.
template <Real T, int Shape>
void multiply_then_finish(const Tiles<T>& tiles, Index row, Index /*strips*/) {
  using Plain = TileTable<MultiplyAdd<T>>;
  Plain::tiles[Shape](tiles, row, 1);
  finish_rows(tiles, {row, row + Plain::height(Shape)});
}

/// Lower tiles come only at the end of a block, and are not worth compiling again.
template <Real T, int... Shape>
struct TileTable<MultiplyAddFinish<T>, std::integer_sequence<int, Shape...>> {
  using Plain = TileTable<MultiplyAdd<T>>;
  template <int Which>
  static constexpr auto tile() {
    if constexpr (Plain::height(Which) == most_tile_rows<T>(Plain::width(Which))) {
      return multiply_strips<MultiplyAddFinish<T>, Plain::height(Which), Plain::width(Which)>;
    } else {
      return multiply_then_finish<T, Which>;
    }
  }
  static constexpr decltype(&multiply_then_finish<T, 0>) tiles[] = {tile<Shape>()...};
};

/// For a block with an epilogue, alpha = 1, and beta = 0 or 1.
template <Real T>
void multiply_and_finish(const BlockProduct<T>& block) {
  multiply_block<MultiplyAddFinish<T>>(block, {});
}

/// From three planes that lie `stride` apart to pixels of three channels.
template <class T>
void interleave_planes(Index pixels, const T* planes, Index stride, T* to) {
  constexpr Index chunk = 64;  // at -O2, GCC vectorises only loops whose length it knows
  Index first = 0;
  for (; first + chunk <= pixels; first += chunk) {
    T mixed[3 * chunk];
    for (Index i = 0; i < chunk; ++i) {
      mixed[3 * i] = planes[first + i];
      mixed[3 * i + 1] = planes[stride + first + i];
      mixed[3 * i + 2] = planes[2 * stride + first + i];
    }
    __builtin_memcpy(to + 3 * first, mixed, sizeof mixed);
  }
  for (Index i = 3 * first; i < 3 * pixels; ++i) to[i] = planes[i % 3 * stride + i / 3];
}
