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
void pack_dense_rows(Index rows, Index cols, const T* b, Index ldb, T* to) {
  constexpr Index rows_ahead = 8;  // a row is too short for the CPU to prefetch by itself
  const Index whole = cols & -tile_cols<T>;
  const Index tail_width = round_up(cols - whole, lanes<T>);
  for (Index row = 0; row < rows; ++row) {
    const T* from = b + row * ldb;
    for (Index col = 0; col < whole; col += tile_cols<T>) {
      LLAS_UNROLL
      for (Index j = 0; j < tile_cols<T>; j += lanes<T>) {
        if (j % line_elements<T> == 0)
          Prefetcher::line(from, (rows_ahead * ldb + col + j) * bytes_of<T>);
        store(to + col * rows + row * tile_cols<T> + j, load(from + col + j));
      }
    }
    copy_padded(1, cols - whole, from + whole, 0, to + whole * rows + row * tail_width, 0);
  }
}

/// Where the vector that starts at column `col` lies in a packed block of `rows` × `cols`.
template <class T>
LLAS_INLINE MatrixRef<T> packed_vector(Index rows, Index cols, Index col, std::byte* packed) {
  const Index panel = col & -tile_cols<T>;
  return row_major(reinterpret_cast<T*>(packed) + panel * rows + (col - panel), rows, lanes<T>,
                   at_most((cols - panel + lanes<T> - 1) & -lanes<T>, tile_cols<T>));
}

template <class T>
void pack_panels(const MatrixRef<const T>& shared, std::byte* to) {
  const MatrixRef<const T> b = shared;  // so that the stores cannot force it to be read again
  if (b.has_dense_rows()) {
    pack_dense_rows(b.rows, b.cols, b.data, b.row_stride, reinterpret_cast<T*>(to));
  } else {
    for (Index col = 0; col < b.cols; col += lanes<T>) {
      const MatrixRef<T> into = packed_vector<T>(b.rows, b.cols, col, to);
      transpose_strip(b.cols - col, b.rows, b.data + col * b.col_stride, b.col_stride, into.data,
                      into.row_stride);
    }
  }
  conjugate_run(reinterpret_cast<T*>(to), b.rows * round_up(b.cols, lanes<T>), b.conjugates);
}

template <class T>
void copy_rows(const MatrixRef<const T>& shared, std::byte* to, Index to_stride) {
  const MatrixRef<const T> a = shared;
  if (!a.has_dense_rows()) {
    transpose_block(a.cols, a.rows, a.data, a.col_stride, reinterpret_cast<T*>(to),
                    to_stride / bytes_of<T>);
    for (Index row = 0; a.is_conjugated() && row < a.rows; ++row)
      conjugate_run(reinterpret_cast<T*>(to + row * to_stride), a.cols, true);
    return;
  }
  for (Index row = 0; row < a.rows; ++row) {
    const T* from = a.data + row * a.row_stride;
    T* into = reinterpret_cast<T*>(to + row * to_stride);
    if (a.cols < lanes<T>) {
      store_first(into, conjugate(load_first(from, a.cols), a.conjugates), a.cols);
      continue;
    }
    const Index last = a.cols - lanes<T>;  // this vector overlaps the one before
    for (Index col = 0; col < last; col += lanes<T>)
      store(into + col, conjugate(in_register<T>(load(from + col)), a.conjugates));
    store(into + last, conjugate(load(from + last), a.conjugates));
  }
}
