// Copies that put operands in the order in which tiles read them.

/// Copies rows of `cols` elements, each padded with zeros to whole vectors.
template <class T>
LLAS_INLINE void copy_padded(Index rows, Index cols, const T* from, Index from_stride, T* to,
                             Index to_stride) {
  for (Index col = 0; col < cols; col += lanes<T>) {
    const Index count = at_most(cols - col, lanes<T>);
    for (Index row = 0; row < rows; ++row) {
      store(to + row * to_stride + col, load_first(from + row * from_stride + col, count));
    }
  }
}

template <class T>
Panels<T> pack_tail(Index rows, Index cols, const MatrixView<T>& b, T* to) {
  const Index whole = cols - cols % tile_cols<T>;
  const Index rest = cols - whole;
  if (has_masked_loads || rest == 0 || rest >= lanes<T>) {
    return {b.data, b.row_stride, tile_cols<T>, b.data + whole, b.row_stride};
  }
  copy_padded(rows, rest, b.data + whole, b.row_stride, to, lanes<T>);
  return {b.data, b.row_stride, tile_cols<T>, to, lanes<T>};
}

template <class T>
void pack_dense_rows(Index rows, Index cols, const T* b, Index ldb, T* to) {
  constexpr Index rows_ahead = 8;  // a row is too short for the CPU to prefetch by itself
  const Index whole = cols - cols % tile_cols<T>;
  const Index tail_width = round_up(cols - whole, lanes<T>);
  for (Index row = 0; row < rows; ++row) {
    const T* from = b + row * ldb;
    for (Index col = 0; col < whole; col += tile_cols<T>) {
      LLAS_UNROLL
      for (Index j = 0; j < tile_cols<T>; j += lanes<T>) {
        if (j % line_elements<T> == 0) prefetch(from, rows_ahead * ldb + col + j);
        store(to + col * rows + row * tile_cols<T> + j, load(from + col + j));
      }
    }
    copy_padded(1, cols - whole, from + whole, 0, to + whole * rows + row * tail_width, 0);
  }
}

template <class T>
void pack_dense_cols(Index rows, Index cols, const T* b, Index ldb, T* to) {
  for (Index col = 0; col < cols; col += lanes<T>) {
    const Index panel = col - col % tile_cols<T>;
    const Index width = at_most(round_up(cols - panel, lanes<T>), tile_cols<T>);
    T* into = to + panel * rows + (col - panel);
    if (col + lanes<T> <= cols) {
      transpose_strip(lanes<T>, rows, b + col * ldb, ldb, into, width);
    } else {
      transpose_strip(cols - col, rows, b + col * ldb, ldb, into, width);
    }
  }
}

template <class T>
Panels<T> pack(Index rows, Index cols, const MatrixView<T>& b, T* to) {
  if (b.has_dense_rows()) {
    pack_dense_rows(rows, cols, b.data, b.row_stride, to);
  } else {
    pack_dense_cols(rows, cols, b.data, b.col_stride, to);
  }
  const Index whole = cols - cols % tile_cols<T>;
  return {to, tile_cols<T>, rows * tile_cols<T>, to + rows * whole,
          round_up(cols - whole, lanes<T>)};
}

template <class T>
void copy_block(Index rows, Index cols, const MatrixView<T>& from, T* to, Index to_stride) {
  if (!from.has_dense_rows()) {
    transpose_block(cols, rows, from.data, from.col_stride, to, to_stride);
    return;
  }
  for (Index row = 0; row < rows; ++row) {
    __builtin_memcpy(to + row * to_stride, from.data + row * from.row_stride, cols * sizeof(T));
  }
}
