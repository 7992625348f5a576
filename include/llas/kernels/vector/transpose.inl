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

/// The rows of a strip that is being transposed, as the first row of each group. So few pointers
/// stay in registers.
template <Real T>
struct GroupRows {
  const std::byte* first[vector_bytes / 16]{};
  Index stride;

  LLAS_INLINE GroupRows(const void* from, Index row_bytes) : stride(row_bytes) {
    first[0] = static_cast<const std::byte*>(from);
    LLAS_UNROLL
    for (int group = 1; group < vector_bytes / 16; ++group) {
      first[group] = first[group - 1] + group_lanes<T> * stride;
      __asm__("" : "+r"(first[group]));
    }
  }
};

/// Fills `Bytes` with 16 bytes of row `row` of each group from `First` on. Loading groups into
/// place spares the dear shuffles that cross them. With `Partial`, only `cols` lanes of the strip's
/// first `rows` rows are read, and the rest are zero.
template <bool Partial, Real T, Index Bytes = vector_bytes, int First = 0>
LLAS_INLINE Vector<T, Bytes> load_groups(const GroupRows<T>& from, Index offset, Index row,
                                         Index rows, Index cols) {
  if constexpr (Bytes > 16) {
    return join(
        load_groups<Partial, T, Bytes / 2, First>(from, offset, row, rows, cols),
        load_groups<Partial, T, Bytes / 2, First + Bytes / 32>(from, offset, row, rows, cols),
        std::make_integer_sequence<int, Bytes / bytes_of<T>>{});
  } else {
    const std::byte* place = from.first[First] + offset + row * from.stride;
    Group<T> group{};
    if constexpr (!Partial) {
      __builtin_memcpy(&group, place, sizeof group);
    } else if (First * group_lanes<T> + row < rows) {
      group = load_group_first(reinterpret_cast<const T*>(place), cols);
    }
    return group;
  }
}

/// The `group_lanes` columns that start `offset` bytes into the rows, each as a vector.
template <bool Partial = false, Real T>
LLAS_INLINE void load_columns(const GroupRows<T>& from, Index offset, Vec<T>* columns,
                              Index rows = 0, Index cols = 0) {
  LLAS_UNROLL
  for (int i = 0; i < group_lanes<T>; ++i)
    columns[i] = load_groups<Partial>(from, offset, i, rows, cols);
  transpose_groups<T>(columns);
}

/// Writes each column of the first `lanes` of `rows` rows as one whole vector, padded with zeros.
/// The rows may lie at any address.
template <class T>
[[gnu::noinline]] void transpose_strip(Index rows, Index cols, const T* from, Index from_stride,
                                       T* to, Index to_stride) {
  if constexpr (Real<T>) {
    constexpr int group = group_lanes<T>;
    Vec<T> columns[group];
    const Index row_bytes = from_stride * bytes_of<T>;
    if (rows >= lanes<T> && cols >= group) {
      for (Index step = group; step > 0; from += step, to += step * to_stride) {
        __asm__("" : "+r"(from));  // or GCC keeps a pointer for each row
        load_columns(GroupRows<T>(from, row_bytes), 0, columns);
        LLAS_UNROLL
        for (int i = 0; i < group; ++i) store(to + i * to_stride, columns[i]);
        step = at_most(cols - group, group);  // the last square overlaps the one before
        cols -= step;
      }
      return;
    }
    if (group > 2 && rows > lanes<T> && cols >= 2 &&
        from_stride == cols) {  // a load runs into the next row
      load_columns(GroupRows<T>(from, row_bytes), 0, columns);
      store(to, columns[0]);
      store(to + to_stride, columns[1]);
      if (cols == 3) store(to + 2 * to_stride, columns[2 % group]);
      return;
    }
    for (; cols > 0; cols -= group, from += group) {
      __asm__("" : "+r"(from));
      load_columns<true>(GroupRows<T>(from, row_bytes), 0, columns, rows, at_most(cols, group));
      LLAS_UNROLL
      for (int i = 0; i < group; ++i, to += to_stride) {
        if (i == cols) return;
        store(to, columns[i]);
      }
    }
  } else if constexpr (Vectorized<T> && sizeof(T) == sizeof(double)) {
    transpose_strip(rows, cols, reinterpret_cast<const double*>(from), from_stride,
                    reinterpret_cast<double*>(to), to_stride);
  } else if constexpr (Vectorized<T>) {
    // A number fills a group, as a row of doubles would at half the stride.
    const GroupRows<double> groups(from, from_stride * bytes_of<double>);
    for (Index col = 0; col < cols; ++col) {
      const Index offset = col * bytes_of<T>;
      store(as_parts(to + col * to_stride),
            rows >= lanes<T> ? load_groups<false>(groups, offset, 0, 0, 0)
                             : load_groups<true>(groups, offset, 0, 2 * rows, 2));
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
