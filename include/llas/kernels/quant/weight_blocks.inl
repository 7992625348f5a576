// Weights are kept as files store them, and a block of each of `lanes` rows is transposed as 32-bit
// words when it is needed. Many rows of A then share that work.

inline constexpr int block_quads = block_values / 4;

/// One block of each of `lanes` rows.
struct BlockColumn {
  const std::byte* data;
  Index stride;
};

/// Room for a copy of a BlockColumn that reaches beyond the matrix.
struct PaddedBlocks {
  static constexpr Index stride = 2 * block_values;
  std::byte bytes[lanes<float> * stride];
};

LLAS_INLINE BlockColumn locate_block(const StoredRows& stored, Index row, Index first,
                                     PaddedBlocks& padded) {
  const Index offset = first / block_values * stored.format.bytes();
  const bool whole = stored.format.has_scale || first + block_values <= stored.count;
  if (whole && row + lanes<float> <= stored.rows) {
    return {stored.data + row * stored.stride + offset, stored.stride};
  }
  padded = PaddedBlocks{};
  const Index bytes = stored.format.row_bytes(at_most(stored.count - first, block_values));
  for (Index i = 0; i < at_most(stored.rows - row, lanes<float>); ++i) {
    __builtin_memcpy(padded.bytes + i * PaddedBlocks::stride,
                     stored.data + (row + i) * stored.stride + offset, bytes);
  }
  return {padded.bytes, PaddedBlocks::stride};
}

/// The rows that follow the `lanes` from `row` on. Read side by side, they defeat the CPU's own
/// prefetching.
LLAS_INLINE PrefetchRange rows_after(const StoredRows& stored, Index row) {
  const Index next = row + lanes<float>;
  if (next >= stored.rows) return {};
  return stored.slice({next, at_most(next + lanes<float>, stored.rows)}, {0, stored.count})
      .memory();
}

/// The four words that start `offset` bytes into each block.
LLAS_INLINE void load_words(const BlockColumn& column, Index offset, Uint32s* words) {
  Vec<float> square[4];
  load_columns(GroupRows<float>(column.data, column.stride), offset, square);
  LLAS_UNROLL
  for (int i = 0; i < 4; ++i) words[i] = bit_cast<Uint32s>(square[i]);
}

/// The Float16 in each word's low half.
LLAS_INLINE Vec<float> low_half_as_float(Uint32s words) {
  return widen_halves(__builtin_convertvector(words, Halves));
}

/// Byte `index` of each word, as a signed integer.
LLAS_INLINE Int32s signed_byte(Uint32s words, int index) {
  return bit_cast<Int32s>(words << (24 - 8 * index)) >> 24;
}

/// A weight is its signed byte in `quads`, times `scale`, plus `minimum`.
struct IntegerBlock {
  Uint32s quads[block_quads];
  Vec<float> scale;
  Vec<float> minimum;
};

LLAS_INLINE IntegerBlock load_integer_block(const BlockColumn& column, const BlockFormat& format) {
  IntegerBlock block;
  Uint32s header[4]{};
  if (format.has_scale) load_words(column, 0, header);
  block.scale = low_half_as_float(header[0]);
  block.minimum = format.has_minimum ? low_half_as_float(header[0] >> 16) : Vec<float>{};
  load_words(column, format.values_offset(), block.quads);
  if (format.bits == 8) {
    load_words(column, format.values_offset() + 16, block.quads + 4);
    return block;
  }
  const Uint32s fifth_bits = format.has_minimum ? header[1] : header[0] >> 16 | header[1] << 16;
  LLAS_UNROLL
  for (int i = block_quads - 1; i >= 0; --i) {  // values 16 to 31 are the high nibbles
    Uint32s values = (i < 4 ? block.quads[i] : block.quads[i - 4] >> 4) & 0x0f0f0f0f;
    // The product moves bits 0 to 3 to bit 4 of bytes 0 to 3.
    if (format.bits == 5) values |= ((fifth_bits >> 4 * i) & 0xf) * 0x02040810 & 0x10101010;
    block.quads[i] =
        bit_cast<Uint32s>(bit_cast<Bytes>(values) - static_cast<std::uint8_t>(format.zero_point()));
  }
  return block;
}

/// Writes a block as 32 rows of floats.
LLAS_INLINE void decode_block(const BlockColumn& column, const BlockFormat& format, bool is_bf16,
                              float* to, Index to_stride) {
  if (format.has_scale) {
    const IntegerBlock block = load_integer_block(column, format);
    LLAS_UNROLL
    for (int i = 0; i < block_values; ++i) {
      const auto value =
          __builtin_convertvector(signed_byte(block.quads[i / 4], i % 4), Vec<float>);
      store(to + i * to_stride, fma(value, block.scale, block.minimum));
    }
    return;
  }
  for (Index offset = 0; offset < 2 * block_values; offset += 16) {
    Uint32s pairs[4];
    load_words(column, offset, pairs);
    LLAS_UNROLL
    for (const Uint32s pair : pairs) {
      store(to, is_bf16 ? bit_cast<Vec<float>>(pair << 16) : low_half_as_float(pair));
      store(to + to_stride,
            is_bf16 ? bit_cast<Vec<float>>(pair & 0xffff0000) : low_half_as_float(pair >> 16));
      to += 2 * to_stride;
    }
  }
}

/// As `pack_panels` for the transpose of 16-bit or quantised rows.
template <std::same_as<float> T>
void decode_rows(const StoredRows& shared, bool is_bf16, std::byte* to) {
  const StoredRows stored = shared;  // so that the stores cannot force it to be read again
  PaddedBlocks padded;
  for (Index col = 0; col < stored.rows; col += lanes<T>) {
    const MatrixRef<T> vector = packed_vector<T>(stored.count, stored.rows, col, to);
    const Index width = vector.row_stride;
    T* const into = vector.data;
    for (Index first = 0; first < stored.count; first += block_values) {
      T last[block_values * lanes<T>];
      const bool whole = first + block_values <= stored.count;
      decode_block(locate_block(stored, col, first, padded), stored.format, is_bf16,
                   whole ? into + first * width : last, whole ? width : lanes<T>);
      if (!whole)
        copy_padded(stored.count - first, lanes<T>, last, lanes<T>, into + first * width, width);
    }
  }
}

template <bool IsBf16, std::same_as<float> T>
void decode_panels(const StoredRows& stored, std::byte* to) {
  decode_rows<T>(stored, IsBf16, to);
}
