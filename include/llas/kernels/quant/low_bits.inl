// Weights of a few bits, with a float scale and zero point for each block along k.

template <int Width>
LLAS_INLINE Uint32s load_levels(const LowBitColumns& b, Index row, Index col) {
  const std::uint32_t* words = b.words + row / (32 / Width) * low_bit_group + col;
  return bit_cast<Uint32s>(load(reinterpret_cast<const float*>(words)));
}

template <int Width>
LLAS_INLINE Vec<float> level_of(Uint32s words, int index) {
  const Uint32s level = words >> (index * Width) & ((1U << Width) - 1);
  return __builtin_convertvector(bit_cast<Int32s>(level), Vec<float>);
}

/// Writes `rows` of the vector of columns at `col` as floats. They start at a whole word.
template <int Width>
void decode_levels(const LowBitColumns& shared, Range rows, Index col, float* to, Index to_stride) {
  const LowBitColumns b = shared;  // so that the stores cannot force it to be read again
  for (Index block = rows.begin / b.block_size, row = rows.begin; row < rows.end; ++block) {
    const Vec<float> scale = load(b.scales + block * low_bit_group + col);
    const Vec<float> zero = load(b.zero_points + block * low_bit_group + col);
    for (; row < at_most((block + 1) * b.block_size, rows.end); row += 32 / Width) {
      const Uint32s words = load_levels<Width>(b, row, col);
      LLAS_UNROLL
      for (int i = 0; i < 32 / Width; ++i) {
        if (row + i < rows.end)
          store(to + (row + i - rows.begin) * to_stride,
                (level_of<Width>(words, i) - zero) * scale);
      }
    }
  }
}

/// y = x·B for a group, with no floats in memory. `x` is padded with zeros to whole blocks.
template <int Width>
void multiply_levels(const LowBitColumns& b, Index blocks, const float* x, float* y) {
  constexpr int vectors = 4;
  for (Index col = 0; col < low_bit_group; col += Index{vectors} * lanes<float>) {
    Vec<float> totals[vectors]{};
    for (Index block = 0, row = 0; block < blocks; ++block) {
      const Index place = block * low_bit_group + col;
      Vec<float> sums[vectors]{};
      for (const Index end = row + b.block_size; row < end; row += 32 / Width) {
        LLAS_UNROLL
        for (Index j = 0; j < vectors; ++j) {
          const Uint32s words = load_levels<Width>(b, row, col + j * lanes<float>);
          const Vec<float> zero = load(b.zero_points + place + j * lanes<float>);
          LLAS_UNROLL
          for (int i = 0; i < 32 / Width; ++i)
            sums[j] = fma(level_of<Width>(words, i) - zero, broadcast(x[row + i]), sums[j]);
        }
      }
      LLAS_UNROLL
      for (Index j = 0; j < vectors; ++j)
        totals[j] = fma(sums[j], load(b.scales + place + j * lanes<float>), totals[j]);
    }
    LLAS_UNROLL
    for (Index j = 0; j < vectors; ++j) store(y + col + j * lanes<float>, totals[j]);
  }
}
