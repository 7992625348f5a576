// A word holds `Group` neighbours along k: four bytes where the CPU has a dot product for them, and
// two 16-bit integers elsewhere.

/// An integer sum and a float total for each of 6 × 2 vectors take 24 of 32 registers.
inline constexpr int integer_tile_rows = register_count == 32 ? 6 : 4;
inline constexpr int integer_tile_vectors = 2;
inline constexpr Index integer_panel_cols = Index{integer_tile_vectors} * lanes<float>;

/// 32 values of a row of A.
template <int Group>
struct RowBlock {
  using Value = std::conditional_t<Group == 4, std::int8_t, std::int16_t>;
  Value values[block_values];
  std::int32_t start;  ///< Cancels `quad_offset`.
  float scale;
  float sum;  ///< Of the scaled values, to go with the weights' minimum.
};

/// 32 rows of a panel of B.
template <int Group>
struct PanelBlock {
  Words words[block_values / Group][integer_tile_vectors];
  Vec<float> scales[integer_tile_vectors];
  Vec<float> minimums[integer_tile_vectors];
};

template <int Group>
LLAS_INLINE void set_scale(RowBlock<Group>& block, std::int32_t sum, float scale) {
  block.start = Group == 4 ? -quad_offset * sum : 0;
  block.scale = scale;
  block.sum = scale * static_cast<float>(sum);
}

/// Scales the largest magnitude to 127. NaN or ∞ makes the scale so, and with it the product.
template <int Group>
LLAS_INLINE void prepare_block(const float* a, RowBlock<Group>& block) {
  constexpr Index width = lanes<float>;
  Words largest{};
  LLAS_UNROLL
  for (Index i = 0; i < block_values; i += width) {
    largest = max(largest, bit_cast<Words>(abs<float>(load(a + i))));
  }
  const float scale = bit_cast<float>(max_lane<std::int32_t>(largest)) * (1.0F / 127);
  const float inverse = scale >= 0x1p-126F ? 1 / scale : 0;
  Words sums{};
  LLAS_UNROLL
  for (Index i = 0; i < block_values; i += width) {
    const Vec<float> shifted =
        fma(load(a + i), broadcast(inverse), broadcast(integer_shifter<float>));
    const Words values = bit_cast<Words>(bit_cast<UnsignedWords>(shifted) << 16) >> 16;
    using Value = typename RowBlock<Group>::Value;
    const auto narrow = __builtin_convertvector(values, Vector<Value, width * bytes_of<Value>>);
    __builtin_memcpy(block.values + i, &narrow, sizeof narrow);
    sums += values;
  }
  set_scale(block, sum_lanes<std::int32_t>(sums), scale);
}

template <int Group, std::integral In>
LLAS_INLINE void prepare_block(const In* __restrict a, RowBlock<Group>& __restrict block) {
  std::int32_t sum = 0;
  for (Index i = 0; i < block_values; ++i) {
    block.values[i] =
        static_cast<typename RowBlock<Group>::Value>(a[i] - (std::is_signed_v<In> ? 0 : 128));
    sum += block.values[i];
  }
  set_scale(block, sum, 1);
}

template <class In, int Group>
void prepare_rows(Index rows, Index k, const In* a, Index lda, std::byte* to) {
  auto* block = reinterpret_cast<RowBlock<Group>*>(to);
  for (Index row = 0; row < rows; ++row) {
    const In* from = a + row * lda;
    Index first = 0;
    for (; first + block_values <= k; first += block_values) prepare_block(from + first, *block++);
    if (first < k) {
      In padded[block_values]{};
      __builtin_memcpy(padded, from + first, (k - first) * sizeof(In));
      prepare_block(+padded, *block++);
    }
  }
}

template <int Group>
void prepare_panels(const StoredRows& shared, std::byte* to) {
  const StoredRows stored = shared;  // so that the stores cannot force it to be read again
  const Index blocks = ceil_div(stored.count, block_values);
  PaddedBlocks padded;
  for (Index row = 0; row < round_up(stored.rows, integer_panel_cols); row += lanes<float>) {
    auto* block = reinterpret_cast<PanelBlock<Group>*>(to) + row / integer_panel_cols * blocks;
    const Index vector = row / lanes<float> % integer_tile_vectors;
    Lookahead lookahead(rows_after(stored, row), blocks);
    for (Index first = 0; first < stored.count; first += block_values, ++block) {
      lookahead.step();
      const IntegerBlock loaded =
          load_integer_block(locate_block(stored, row, first, padded), stored.format);
      block->scales[vector] = loaded.scale;
      if (stored.format.has_minimum) block->minimums[vector] = loaded.minimum;
      LLAS_UNROLL
      for (int i = 0; i < block_values / Group; ++i) {
        if constexpr (Group == 4) {
          block->words[i][vector] = bit_cast<Words>(loaded.words[i] ^ (quad_offset * 0x01010101U));
        } else {
          const UnsignedWords word = loaded.words[i / 2];
          block->words[i][vector] =
              (signed_byte(word, i % 2 * 2) & 0xffff) | signed_byte(word, i % 2 * 2 + 1) * 0x10000;
        }
      }
    }
  }
}

/// Where one tile's operands lie.
template <int Group, class Out>
struct IntegerTile {
  const RowBlock<Group>* a;
  const PanelBlock<Group>* b;
  Out* c;
  Index cols;
  Lookahead* lookahead;
};

/// Adds the products of one block to `sums`.
template <int Group, int Rows>
LLAS_INLINE void add_block(const RowBlock<Group>* a, Index a_stride, const PanelBlock<Group>& b,
                           Words (&sums)[Rows][integer_tile_vectors]) {
  LLAS_UNROLL
  for (Index step = 0; step < block_values / Group; ++step) {
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      std::int32_t word = 0;
      __builtin_memcpy(&word, a[i * a_stride].values + step * Group, sizeof word);
      const Words spread = Words{} + word;
      LLAS_UNROLL
      for (int j = 0; j < integer_tile_vectors; ++j) {
        if constexpr (Group == 4) {
          sums[i][j] = dot_quads(sums[i][j], spread, b.words[step][j]);
        } else {
          sums[i][j] = dot_pairs(sums[i][j], spread, b.words[step][j]);
        }
      }
    }
  }
}

template <class Out, class Total>
LLAS_INLINE void write_totals(Out* c, Index count, bool accumulates, Total totals) {
  if (count >= lanes<float>) {
    Total old{};
    if (accumulates) __builtin_memcpy(&old, c, sizeof old);
    totals += old;
    __builtin_memcpy(c, &totals, sizeof totals);
    return;
  }
  using Lane = std::conditional_t<std::same_as<Out, float>, float, std::uint32_t>;
  Lane values[lanes<float>];
  __builtin_memcpy(values, &totals, sizeof totals);
  for (Index i = 0; i < count; ++i) {
    c[i] = static_cast<Out>(values[i] + (accumulates ? static_cast<Lane>(c[i]) : 0));
  }
}

template <int Group, class Out, int Rows>
void multiply_integer_tile(const IntegerProduct<Out>& product,
                           const IntegerTile<Group, Out>& tile) {
  constexpr int vectors = integer_tile_vectors;
  constexpr bool scales = std::same_as<Out, float>;
  const Index blocks = product.blocks;
  std::conditional_t<scales, Vec<float>, UnsignedWords> totals[Rows][vectors]{};

  for (Index block = 0; block < blocks; ++block) {
    tile.lookahead->step();
    const RowBlock<Group>* a = tile.a + block;
    const PanelBlock<Group>& b = tile.b[block];
    Words sums[Rows][vectors];
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      LLAS_UNROLL
      for (int j = 0; j < vectors; ++j) {
        sums[i][j] = Words{} + (quad_offset != 0 && Group == 4 ? a[i * blocks].start : 0);
      }
    }
    add_block<Group, Rows>(a, blocks, b, sums);
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      LLAS_UNROLL
      for (int j = 0; j < vectors; ++j) {
        if constexpr (scales) {
          totals[i][j] = fma(__builtin_convertvector(sums[i][j], Vec<float>),
                             b.scales[j] * a[i * blocks].scale, totals[i][j]);
        } else {
          totals[i][j] += bit_cast<UnsignedWords>(sums[i][j]);
        }
      }
    }
  }
  if constexpr (scales) {
    for (Index block = 0; block < (product.has_minimums ? blocks : 0); ++block) {
      LLAS_UNROLL
      for (int i = 0; i < Rows; ++i) {
        const Vec<float> sum = broadcast(tile.a[i * blocks + block].sum);
        LLAS_UNROLL
        for (int j = 0; j < vectors; ++j)
          totals[i][j] = fma(sum, tile.b[block].minimums[j], totals[i][j]);
      }
    }
  }
  LLAS_UNROLL
  for (int i = 0; i < Rows; ++i) {
    LLAS_UNROLL
    for (Index j = 0; j < vectors; ++j) {
      const Index col = j * lanes<float>;
      if (col >= tile.cols) continue;
      write_totals(tile.c + i * product.ldc + col, tile.cols - col, product.accumulates,
                   totals[i][j]);
    }
  }
}

template <int Group, class Out, int Rows = integer_tile_rows>
LLAS_INLINE void multiply_integer_tile_of(Index height, const IntegerProduct<Out>& product,
                                          const IntegerTile<Group, Out>& tile) {
  if constexpr (Rows > 1) {
    if (height < Rows) return multiply_integer_tile_of<Group, Out, Rows - 1>(height, product, tile);
  }
  multiply_integer_tile<Group, Out, Rows>(product, tile);
}

template <int Group, class Out>
void multiply_integers(const IntegerProduct<Out>& product, RowsDone done) {
  const Index panels = ceil_div(product.n, integer_panel_cols);
  const Index steps = ceil_div(product.m, integer_tile_rows) * panels * product.blocks;
  Lookahead lookahead(product.upcoming, steps);
  for (Index row = 0, height = 0; row < product.m; row += height) {
    height = strip_height(product.m - row, integer_tile_rows);
    for (Index panel = 0; panel < panels; ++panel) {
      const Index col = panel * integer_panel_cols;

      multiply_integer_tile_of<Group, Out>(
          height, product,
          {reinterpret_cast<const RowBlock<Group>*>(product.rows) + row * product.blocks,
           reinterpret_cast<const PanelBlock<Group>*>(product.panels) + panel * product.blocks,
           product.c + row * product.ldc + col, product.n - col, &lookahead});
    }
    if (done) done({row, row + height});
  }
}

template <class In, int Group>
inline constexpr IntegerKernels<In> integer_table{
    integer_tile_rows,
    integer_panel_cols,
    bytes_of<RowBlock<Group>>,
    bytes_of<PanelBlock<Group>>,
    prepare_rows<In, Group>,
    prepare_panels<Group>,
    multiply_integers<Group, typename IntegerKernels<In>::Out>};

template <class In, int Group>
inline constexpr const IntegerKernels<In>* integer_table_address = &integer_table<In, Group>;
