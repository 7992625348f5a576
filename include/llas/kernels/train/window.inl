// The adjoints of taps.inl, winograd.inl and im2col.

template <Real T>
LLAS_INLINE void add_first(T* to, Vec<T> terms, Index count) {
  store_up_to(to, load_up_to(to, count) + terms, count);
}

/// Adds each row of `from` to one of `to`, whose rows may overlap.
template <Real T>
void add_rows(MatrixRef<const T> from, T* to, Index to_stride) {
  for (Index row = 0; row < from.rows; ++row) {
    for (Index col = 0; col < from.cols; col += lanes<T>) {
      const Index count = at_most(from.cols - col, lanes<T>);
      add_first(to + row * to_stride + col, load_up_to(&from(row, 0) + col, count), count);
    }
  }
}

/// The maxima of reduce_taps(), and the number of the tap that holds each. As in PyTorch, that is
/// the first of equal numbers, or the last NaN.
template <Real T>
void find_maxima(TapRun<T> run, T* winners) {
  for (Index pixel = 0; pixel < run.pixels; ++pixel) {
    for (Index channel = 0; channel < run.channels; channel += lanes<T>) {
      const Index count = at_most(run.channels - channel, lanes<T>);
      Vec<T> largest = broadcast(-infinity<T>);
      Vec<T> winner{};
      Vec<T> number{};
      for (Index tap = 0; tap < run.tap_count; ++tap, number += 1) {
        const T* const from = run.taps[tap].x + pixel * run.x_step + channel;
        Prefetcher::line(from, prefetch_bytes);
        const Vec<T> x = load_up_to(from, count);
        winner = x > largest ? number : x != x ? number : winner;
        largest = combine<BinaryOp::maximum>(x, largest);
      }
      store_up_to(run.out + pixel * run.channels + channel, largest, count);
      store_up_to(winners + pixel * run.channels + channel, winner, count);
    }
  }
}

/// The taps point into `dx`.
template <Real T>
void spread_maxima(TapRun<T> run, const T* winners, T* dx) {
  for (Index pixel = 0; pixel < run.pixels; ++pixel) {
    for (Index channel = 0; channel < run.channels; channel += lanes<T>) {
      const Index count = at_most(run.channels - channel, lanes<T>);
      const Vec<T> winner = load_up_to(winners + pixel * run.channels + channel, count);
      const Vec<T> gradient = load_up_to(run.out + pixel * run.channels + channel, count);
      Vec<T> number{};
      for (Index tap = 0; tap < run.tap_count; ++tap, number += 1)
        add_first(dx + (run.taps[tap].x - dx) + pixel * run.x_step + channel,
                  winner == number ? gradient : Vec<T>{}, count);
    }
  }
}

/// For a mean, or for a weighted sum if there are weights.
template <Real T>
void spread_sums(TapRun<T> run, TapGradients<T> to) {
  for (Index tap = 0; tap < run.tap_count; ++tap) {
    for (Index channel = 0; channel < run.channels; channel += lanes<T>) {
      const Index count = at_most(run.channels - channel, lanes<T>);
      const Vec<T> weight = to.weights != nullptr
                                ? load_up_to(run.taps[tap].weights + channel, count)
                                : broadcast(1 / run.divisor);
      Vec<T> dweight{};
      for (Index pixel = 0; pixel < run.pixels; ++pixel) {
        const Index i = run.taps[tap].x - to.x + pixel * run.x_step + channel;
        const Vec<T> gradient = load_up_to(run.out + pixel * run.channels + channel, count);
        add_first(to.dx + i, gradient * weight, count);
        if (to.dweights != nullptr) dweight = fma(gradient, load_up_to(to.x + i, count), dweight);
      }
      if (to.dweights != nullptr)
        add_first(to.dweights + (run.taps[tap].weights - to.weights) + channel, dweight, count);
    }
  }
}

/// The adjoint of transform_products().
template <Real T>
LLAS_INLINE void spread_outputs(const Vec<T> (&y)[winograd_outputs], Vec<T> (&m)[winograd_inputs]) {
  const Vec<T> even_at_1 = y[0] + y[2];
  const Vec<T> odd_at_1 = y[1] + y[3];
  const Vec<T> even_at_2 = y[0] + 4 * y[2];
  const Vec<T> odd_at_2 = y[1] + 4 * y[3];
  m[0] = y[0];
  m[1] = even_at_1 + odd_at_1;
  m[2] = even_at_1 - odd_at_1;
  m[3] = even_at_2 + 2 * odd_at_2;
  m[4] = even_at_2 - 2 * odd_at_2;
  m[5] = y[3];
}

/// The adjoint of winograd_inverse(). The 36 rows are padded to whole vectors.
template <Real T>
void winograd_spread(Index channels, const T* from, Index from_row_stride, Index rows, Index cols,
                     const T* later, T* to, Index stride) {
  constexpr int side = winograd_inputs;
  for (Index channel = 0; channel < channels; channel += lanes<T>) {
    const Index count = at_most(channels - channel, lanes<T>);
    prefetch_pixels(later, channel);
    Vec<T> columns[winograd_outputs][side];
    for (int j = 0; j < winograd_outputs; ++j) {
      Vec<T> column[winograd_outputs];
      LLAS_UNROLL
      for (int i = 0; i < winograd_outputs; ++i)
        column[i] = i < rows && j < cols
                        ? load_up_to(from + i * from_row_stride + j * channels + channel, count)
                        : Vec<T>{};
      spread_outputs<T>(column, columns[j]);
    }
    for (int i = 0; i < side; ++i) {
      Vec<T> points[side];
      spread_outputs<T>({columns[0][i], columns[1][i], columns[2][i], columns[3][i]}, points);
      LLAS_UNROLL
      for (int j = 0; j < side; ++j) store(to + (i * side + j) * stride + channel, points[j]);
    }
  }
}

/// The adjoint of transform_taps().
template <Real T>
LLAS_INLINE void collect_taps(const Vec<T> (&u)[winograd_inputs], Vec<T> (&g)[3]) {
  const Vec<T> even_at_1 = (u[1] + u[2]) * (T{-1} / 6);
  const Vec<T> even_at_2 = (u[3] + u[4]) * (T{1} / 24);
  g[0] = u[0] * T{0.25} + even_at_1 + even_at_2;
  g[1] = (u[2] - u[1]) * (T{1} / 6) + (u[3] - u[4]) * (T{1} / 12);
  g[2] = even_at_1 + 4 * even_at_2 + u[5];
}

/// From the gradients of `n` weights at the 36 points to those at the 9 taps.
template <Real T>
void winograd_collect(Index n, const T* points, Index point_stride, T* taps, Index tap_stride) {
  constexpr int side = winograd_inputs;
  for (Index first = 0; first < n; first += lanes<T>) {
    const Index count = at_most(n - first, lanes<T>);
    Vec<T> columns[side][3];
    for (int j = 0; j < side; ++j) {
      Vec<T> column[side];
      LLAS_UNROLL
      for (int i = 0; i < side; ++i)
        column[i] = load_up_to(points + (i * side + j) * point_stride + first, count);
      collect_taps<T>(column, columns[j]);
    }
    for (Index i = 0; i < 3; ++i) {
      Vec<T> row[side];
      Vec<T> sums[3];
      LLAS_UNROLL
      for (int j = 0; j < side; ++j) row[j] = columns[j][i];
      collect_taps<T>(row, sums);
      LLAS_UNROLL
      for (Index j = 0; j < 3; ++j)
        store_up_to(taps + (3 * i + j) * tap_stride + first, sums[j], count);
    }
  }
}
