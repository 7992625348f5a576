// Transposition in registers.

/// Alternates lanes of `a` and `b`, from the lower (`Half` = 0) or upper half of each group.
template <Real T, int Half, int... Lane>
LLAS_INLINE Vec<T> interleave(Vec<T> a, Vec<T> b, std::integer_sequence<int, Lane...> /*lanes*/) {
  constexpr int group = group_lanes<T>;
  return __builtin_shufflevector(
      a, b, (Lane / group * group + Half * group / 2 + Lane % group / 2 + Lane % 2 * lanes<T>)...);
}

/// Transposes the square that each 16-byte group forms across `group_lanes` vectors.
template <Real T>
LLAS_INLINE void transpose_groups(Vec<T>* rows) {
  constexpr int group = group_lanes<T>;
  constexpr std::make_integer_sequence<int, lanes<T>> all_lanes;
  LLAS_UNROLL
  for (int round = 0; round < group / 2; ++round) {
    Vec<T> mixed[group];
    LLAS_UNROLL
    for (int i = 0; i < group; i += 2) {
      mixed[i] = interleave<T, 0>(rows[i / 2], rows[(i + group) / 2], all_lanes);
      mixed[i + 1] = interleave<T, 1>(rows[i / 2], rows[(i + group) / 2], all_lanes);
    }
    LLAS_UNROLL
    for (int i = 0; i < group; ++i) rows[i] = mixed[i];
  }
}

template <class V, int... Lane>
LLAS_INLINE auto join(V low, V high, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(low, high, Lane...);
}

/// Fills `Bytes` with one group from each of the rows `row`, `row` + group_lanes, and so on. Loading
/// groups into place spares the dear shuffles that cross them.
template <Real T, Index Bytes>
LLAS_INLINE Vector<T, Bytes> load_groups(const void* from, Index row_bytes, Index row) {
  if constexpr (Bytes == 16) {
    Group<T> group;
    __builtin_memcpy(&group, static_cast<const char*>(from) + row * row_bytes, 16);
    return group;
  } else {
    constexpr int count = Bytes / bytes_of<T>;
    return join(load_groups<T, Bytes / 2>(from, row_bytes, row),
                load_groups<T, Bytes / 2>(from, row_bytes, row + count / 2),
                std::make_integer_sequence<int, count>{});
  }
}

/// The same for the first `cols` lanes of each group. The other lanes, and rows from `rows` on, read
/// as zero.
template <Real T, Index Bytes>
LLAS_INLINE Vector<T, Bytes> load_partial_groups(const T* from, Index stride, Index row, Index rows, Index cols) {
  if constexpr (Bytes == 16) {
    return row < rows ? load_group_first(from + row * stride, cols) : Group<T>{};
  } else {
    constexpr int count = Bytes / bytes_of<T>;
    return join(load_partial_groups<T, Bytes / 2>(from, stride, row, rows, cols),
                load_partial_groups<T, Bytes / 2>(from, stride, row + count / 2, rows, cols),
                std::make_integer_sequence<int, count>{});
  }
}

/// transpose_strip() for what does not fill whole squares.
template <Real T>
[[gnu::noinline]] void transpose_edge(Index rows, Index cols, const T* from, Index from_stride, T* to,
                                      Index to_stride) {
  constexpr int group = group_lanes<T>;
  for (; cols > 0; cols -= group, from += group, to += group * to_stride) {
    Vec<T> square[group];
    LLAS_UNROLL
    for (int i = 0; i < group; ++i)
      square[i] = load_partial_groups<T, vector_bytes>(from, from_stride, i, rows, at_most(cols, group));
    transpose_groups<T>(square);
    LLAS_UNROLL
    for (int i = 0; i < group; ++i) {
      if (i < cols) store(to + i * to_stride, square[i]);
    }
  }
}

/// Writes each column of up to `lanes` rows as one whole vector, padded with zeros. The rows may
/// lie at any address.
template <class T>
[[gnu::noinline]] void transpose_strip(Index rows, Index cols, const T* from, Index from_stride, T* to,
                                       Index to_stride) {
  if constexpr (Real<T>) {
    constexpr int group = group_lanes<T>;
    if (rows < lanes<T> || cols < group) return transpose_edge(rows, cols, from, from_stride, to, to_stride);
    for (Index next = 0; next < cols; next += group) {
      const Index col = at_most(next, cols - group);  // the last square overlaps the one before
      Vec<T> square[group];
      LLAS_UNROLL
      for (int i = 0; i < group; ++i)
        square[i] = load_groups<T, vector_bytes>(from + col, from_stride * bytes_of<T>, i);
      transpose_groups<T>(square);
      LLAS_UNROLL
      for (int i = 0; i < group; ++i) store(to + (col + i) * to_stride, square[i]);
    }
  } else {
    for (Index col = 0; col < cols; ++col) to[col * to_stride] = from[col];
  }
}

/// to(j, i) = from(i, j) for a `rows` × `cols` source. The caller blocks for the cache.
template <class T>
void transpose_block(Index rows, Index cols, const T* from, Index from_stride, T* to,
                     Index to_stride) {
  if (rows < lanes<T>) {
    for (Index col = 0; col < cols; ++col) {
      for (Index row = 0; row < rows; ++row) {
        to[col * to_stride + row] = from[row * from_stride + col];
      }
    }
    return;
  }
  for (Index next = 0; next < rows; next += lanes<T>) {
    const Index row = at_most(next, rows - lanes<T>);  // the last strip overlaps the one before
    transpose_strip(lanes<T>, cols, from + row * from_stride, from_stride, to + row, to_stride);
  }
}
