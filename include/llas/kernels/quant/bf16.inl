// A step along k is a pair of BFloat16, which fills a lane.

template <class Dot>
struct MultiplyPairs {
  using Out = float;
  LLAS_INLINE static Vec<float> spread(const std::byte* a) {
    std::int32_t pair = 0;  // as a float, it might be a signalling NaN
    __builtin_memcpy(&pair, a, sizeof pair);
    return bit_cast<Vec<float>>(Int32s{} + pair);
  }
  LLAS_INLINE static Vec<float> add(Vec<float> sum, Vec<float> a, Vec<float> b) {
    return Dot::add(sum, bit_cast<Int32s>(a), bit_cast<Int32s>(b));
  }
};

template <int... Lane>
LLAS_INLINE Vec<float> pair_halves(Int32s halves, std::integer_sequence<int, Lane...> /*lanes*/) {
  const auto values = bit_cast<Vector<std::uint16_t, vector_bytes>>(halves);
  return bit_cast<Vec<float>>(
      __builtin_shufflevector(values, values, (Lane / 2 + Lane % 2 * lanes<float>)...));
}

/// One step of the vector that starts at column `col`, of a matrix with dense rows.
template <class Dot>
LLAS_INLINE Vec<float> pair_rows(const MatrixRef<const float>& x, Index step, Index col) {
  const Index count = at_most(x.cols - col, lanes<float>);
  const float* first = x.data + 2 * step * x.row_stride + col;
  const Vec<float> second =
      2 * step + 1 < x.rows ? load_up_to(first + x.row_stride, count) : Vec<float>{};
  return pair_halves(Dot::narrow(load_up_to(first, count), second),
                     std::make_integer_sequence<int, 2 * lanes<float>>{});
}

/// round_rows() for the transpose of a matrix with dense rows.
template <class Dot>
void round_columns(const MatrixRef<const float> x, float* to, Index to_stride) {
  constexpr Index width = 128;
  constexpr Index depth = lanes<float>;
  const Index steps = ceil_div(x.rows, 2);
  float pairs[depth * width];
  for (Index first = 0; first < steps; first += depth) {
    const Index count = at_most(steps - first, depth);
    for (Index col = 0; col < x.cols; col += width) {
      const Index cols = at_most(x.cols - col, width);
      for (Index step = 0; step < count; ++step) {
        for (Index j = 0; j < cols; j += lanes<float>)
          store(pairs + step * width + j, pair_rows<Dot>(x, first + step, col + j));
      }
      // The rows of a packed A are whole cache lines, so a last strip may be padded.
      transpose_strip(count, cols, pairs, width, to + col * to_stride + first, to_stride);
    }
  }
}

/// An odd count of columns ends in a zero.
template <class Dot>
void round_rows(const MatrixRef<const float>& shared, std::byte* to, Index to_stride) {
  constexpr Index width = lanes<float>;
  const MatrixRef<const float> a = shared;  // so that the stores cannot force it to be read again
  if (!a.has_dense_rows())
    return round_columns<Dot>(a.transposed(), reinterpret_cast<float*>(to),
                              to_stride / bytes_of<float>);
  for (Index row = 0; row < a.rows; ++row) {
    const float* from = a.data + row * a.row_stride;
    auto* pairs = reinterpret_cast<float*>(to + row * to_stride);
    Index i = 0;
    for (; i + 2 * width <= a.cols; i += 2 * width) {
      store(pairs + i / 2,
            bit_cast<Vec<float>>(Dot::narrow(load(from + i), load(from + i + width))));
    }
    if (const Index rest = a.cols - i; rest > 0) {
      const Vec<float> second =
          rest > width ? load_first(from + i + width, rest - width) : Vec<float>{};
      const Int32s last = Dot::narrow(load_first(from + i, at_most(rest, width)), second);
      store_first(pairs + i / 2, bit_cast<Vec<float>>(last), ceil_div(rest, 2));
    }
  }
}

template <class Dot>
void round_panels(const MatrixRef<const float>& shared, std::byte* to) {
  constexpr Index run = 64;  // steps
  const MatrixRef<const float> b = shared;
  const Index steps = ceil_div(b.rows, 2);
  if (!b.has_dense_cols()) {
    for (Index step = 0; step < steps; ++step) {
      for (Index col = 0; col < b.cols; col += lanes<float>)
        store(&packed_vector<float>(steps, b.cols, col, to)(step, 0), pair_rows<Dot>(b, step, col));
    }
    return;
  }
  float pairs[lanes<float> * run];
  for (Index col = 0; col < b.cols; col += lanes<float>) {
    const Range cols{col, at_most(col + lanes<float>, b.cols)};
    const MatrixRef<float> into = packed_vector<float>(steps, b.cols, col, to);
    for (Index step = 0; step < steps; step += run) {
      round_rows<Dot>(b.block({2 * step, at_most(2 * (step + run), b.rows)}, cols).transposed(),
                      reinterpret_cast<std::byte*>(pairs), run * bytes_of<float>);
      transpose_strip(cols.size(), at_most(steps - step, run), pairs, run, &into(step, 0),
                      into.row_stride);
    }
  }
}

template <class Dot, std::same_as<float> T>
inline constexpr Bf16Kernel bf16_kernel{{.mr = tile_rows,
                                         .nr = tile_cols<float>,
                                         .col_step = lanes<float>,
                                         .k_step = 2,
                                         .lhs_step_bytes = 4,
                                         .rhs_step_bytes = 4,
                                         .multiply = multiply_block<MultiplyPairs<Dot>>},
                                        round_rows<Dot>,
                                        round_panels<Dot>};
