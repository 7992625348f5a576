// What the register tiles of both kinds of integer product share.

/// An integer sum and a float total for each of 6 × 2 vectors take 24 of 32 registers. With 16,
/// only exact sums by a single instruction leave room for as many.
template <class Dot, class Out>
inline constexpr int integer_tile_rows =
    register_count == 32 || (lane_values<Dot> == 4 && !std::same_as<Out, float>) ? 6 : 4;

/// An instruction that multiplies matrices takes rows in twos, so an odd last row counts twice.
template <class Dot>
constexpr int integer_sum_rows(int rows) {
  return MultipliesMatrices<Dot> ? rows + rows % 2 : rows;
}

template <class Dot, class Out>
LLAS_INLINE const RowBlock<Dot, Out>& row_block(const std::byte* a, Index row_stride, int row) {
  return *reinterpret_cast<const RowBlock<Dot, Out>*>(a + row * row_stride);
}

/// Adds the products of one step to `sums`.
template <class Dot, class Out, int Rows, int Vectors>
  requires(!MultipliesMatrices<Dot>)
LLAS_INLINE void add_block(const std::byte* a, Index row_stride, const PanelBlock<Dot, Out>& b,
                           Int32s (&sums)[integer_sum_rows<Dot>(Rows)][Vectors]) {
  LLAS_UNROLL
  for (Index p = 0; p < block_values / lane_values<Dot>; ++p) {
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      std::int32_t values = 0;
      __builtin_memcpy(&values, row_block<Dot, Out>(a, row_stride, i).values + p * lane_values<Dot>,
                       sizeof values);
      const Int32s spread = Int32s{} + values;
      LLAS_UNROLL
      for (int j = 0; j < Vectors; ++j) {
        if constexpr (mixes_signs<Dot> && !std::same_as<Out, float>) {
          sums[i][j] = Dot::add(sums[i][j], b.values[p][j], spread);
        } else {
          sums[i][j] = Dot::add(sums[i][j], spread, b.values[p][j]);
        }
      }
    }
  }
}

/// The same by 2 × 2 products. Of rows i and i + 1, `sums[i]` gets the first two columns of each
/// vector and `sums[i + 1]` the other two, until sort_into_rows().
template <MultipliesMatrices Dot, class Out, int Rows, int Vectors>
LLAS_INLINE void add_block(const std::byte* a, Index row_stride, const PanelBlock<Dot, Out>& b,
                           Int32s (&sums)[integer_sum_rows<Dot>(Rows)][Vectors]) {
  LLAS_UNROLL
  for (Index p = 0; p < block_values / 8; ++p) {
    LLAS_UNROLL
    for (int i = 0; i < Rows; i += 2) {
      std::int64_t upper = 0;
      std::int64_t lower = 0;
      __builtin_memcpy(&upper, row_block<Dot, Out>(a, row_stride, i).values + 8 * p, 8);
      __builtin_memcpy(
          &lower, row_block<Dot, Out>(a, row_stride, i + 1 < Rows ? i + 1 : i).values + 8 * p, 8);
      const auto rows = bit_cast<Int32s>(Bits<double>{upper, lower});
      LLAS_UNROLL
      for (int j = 0; j < 2 * Vectors; ++j)
        sums[i + j % 2][j / 2] =
            Dot::add(sums[i + j % 2][j / 2], rows, b.values[2 * p + j % 2][j / 2]);
    }
  }
}

template <class Dot, int Rows, int Vectors>
LLAS_INLINE void sort_into_rows([[maybe_unused]] Int32s (&sums)[Rows][Vectors]) {
  if constexpr (MultipliesMatrices<Dot>) {
    LLAS_UNROLL
    for (int i = 0; i < Rows; i += 2) {
      LLAS_UNROLL
      for (int j = 0; j < Vectors; ++j) {
        Vec<double> square[] = {bit_cast<Vec<double>>(sums[i][j]),
                                bit_cast<Vec<double>>(sums[i + 1][j])};
        transpose_groups<double>(square);
        sums[i][j] = bit_cast<Int32s>(square[0]);
        sums[i + 1][j] = bit_cast<Int32s>(square[1]);
      }
    }
  }
}
