// The transforms of F(4×4, 3×3) at the points 0, ±1, ±2 and ∞, from Lavin and Gray, "Fast
// Algorithms for Convolutional Neural Networks" (2016). Each is done down the columns and then
// along the rows.

template <Real T>
LLAS_INLINE void transform_inputs(const Vec<T> (&d)[winograd_inputs],
                                  Vec<T> (&v)[winograd_inputs]) {
  const Vec<T> even_at_1 = d[4] - 4 * d[2];
  const Vec<T> odd_at_1 = d[3] - 4 * d[1];
  const Vec<T> even_at_2 = d[4] - d[2];
  const Vec<T> odd_at_2 = d[3] - d[1];
  v[0] = 4 * (d[0] - d[2]) + even_at_2;
  v[1] = even_at_1 + odd_at_1;
  v[2] = even_at_1 - odd_at_1;
  v[3] = even_at_2 + 2 * odd_at_2;
  v[4] = even_at_2 - 2 * odd_at_2;
  v[5] = (d[5] - d[3]) - 4 * odd_at_2;
}

template <Real T>
LLAS_INLINE void transform_products(const Vec<T> (&m)[winograd_inputs],
                                    Vec<T> (&y)[winograd_outputs]) {
  const Vec<T> even_at_1 = m[1] + m[2];
  const Vec<T> odd_at_1 = m[1] - m[2];
  const Vec<T> even_at_2 = m[3] + m[4];
  const Vec<T> odd_at_2 = m[3] - m[4];
  y[0] = m[0] + even_at_1 + even_at_2;
  y[1] = odd_at_1 + 2 * odd_at_2;
  y[2] = even_at_1 + 4 * even_at_2;
  y[3] = odd_at_1 + 8 * odd_at_2 + m[5];
}

template <Real T>
LLAS_INLINE void transform_taps(const Vec<T> (&g)[3], Vec<T> (&u)[winograd_inputs]) {
  const Vec<T> even_at_1 = (g[0] + g[2]) * (T{-1} / 6);
  const Vec<T> even_at_2 = (g[0] + 4 * g[2]) * (T{1} / 24);
  u[0] = g[0] * T{0.25};
  u[1] = even_at_1 - g[1] * (T{1} / 6);
  u[2] = even_at_1 + g[1] * (T{1} / 6);
  u[3] = even_at_2 + g[1] * (T{1} / 12);
  u[4] = even_at_2 - g[1] * (T{1} / 12);
  u[5] = g[2];
}

/// From one input's part of dense (3, 3, inputs, outputs) filters to its row of 36 packed matrices,
/// which lie `stride` apart. Returns the largest magnitude among those weights.
template <Real T>
T winograd_filters(Index inputs, Index outputs, const T* filters, Index input, T* packed,
                   Index stride) {
  constexpr int side = winograd_inputs;
  Vec<T> largest{};
  for (Index output = 0; output < outputs; output += lanes<T>) {
    const Index count = at_most(outputs - output, lanes<T>);
    Vec<T> columns[3][side];
    LLAS_UNROLL
    for (Index j = 0; j < 3; ++j) {
      Vec<T> column[3];
      LLAS_UNROLL
      for (Index i = 0; i < 3; ++i) {
        column[i] = load_up_to(filters + ((3 * i + j) * inputs + input) * outputs + output, count);
        largest = max(abs<T>(column[i]), largest);
      }
      transform_taps<T>(column, columns[j]);
    }
    T* to =
        &packed_vector<T>(inputs, outputs, output, reinterpret_cast<std::byte*>(packed))(input, 0);
    for (int i = 0; i < side; ++i) {
      Vec<T> points[side];
      transform_taps<T>({columns[0][i], columns[1][i], columns[2][i]}, points);
      LLAS_UNROLL
      for (int j = 0; j < side; ++j) store(to + (i * side + j) * stride, points[j]);
    }
  }
  return max_lane<T>(largest);
}

/// The sum of the squares of each of a tile's pixels, with each channel times its scale.
template <Real T>
void winograd_energies(Index channels, const T* const* pixels, const T* scales, T* energies) {
  constexpr int side = winograd_inputs;
  for (int first = 0; first < winograd_points; first += side) {
    Vec<T> sums[side]{};
    for (Index channel = 0; channel < channels; channel += lanes<T>) {
      const Index count = at_most(channels - channel, lanes<T>);
      const Vec<T> scale = load_up_to(scales + channel, count);
      LLAS_UNROLL
      for (int i = 0; i < side; ++i) {
        const Vec<T> value = load_up_to(pixels[first + i] + channel, count) * scale;
        sums[i] = fma(value, value, sums[i]);
      }
    }
    LLAS_UNROLL
    for (int i = 0; i < side; ++i) energies[first + i] = sum_lanes<T>(sums[i]);
  }
}

/// Tiles go across the rows, an order that the processor's prefetcher cannot follow. So for each
/// vector of channels, a tile fetches its share of the pixels of the tiles below, from `later` on.
template <Real T>
LLAS_INLINE void prefetch_pixels(const T* later, Index channel) {
  constexpr Index pixels = Index{winograd_outputs} * winograd_outputs;
  LLAS_UNROLL
  for (Index i = 0; i < pixels * lanes<T>; i += line_elements<T>)
    Prefetcher::line(later, (channel * pixels + i) * bytes_of<T>);
}

/// From a tile's 36 pixels to 36 rows, `stride` apart and padded to whole vectors.
template <Real T>
void winograd_forward(Index channels, const T* const* pixels, const T* later, T* to, Index stride) {
  constexpr int side = winograd_inputs;
  for (Index channel = 0; channel < channels; channel += lanes<T>) {
    const Index count = at_most(channels - channel, lanes<T>);
    prefetch_pixels(later, channel);
    Vec<T> columns[side][side];
    for (int j = 0; j < side; ++j) {
      Vec<T> column[side];
      LLAS_UNROLL
      for (int i = 0; i < side; ++i) column[i] = load_up_to(pixels[i * side + j] + channel, count);
      transform_inputs<T>(column, columns[j]);
    }
    for (int i = 0; i < side; ++i) {
      Vec<T> row[side];
      Vec<T> points[side];
      LLAS_UNROLL
      for (int j = 0; j < side; ++j) row[j] = columns[j][i];
      transform_inputs<T>(row, points);
      LLAS_UNROLL
      for (int j = 0; j < side; ++j) store(to + (i * side + j) * stride + channel, points[j]);
    }
  }
}

/// From 36 rows of products to the `rows` × `cols` pixels of a tile that lie in the image.
template <Real T>
void winograd_inverse(Index channels, const T* from, Index stride, Index rows, Index cols, T* out,
                      Index out_row_stride, const T* later) {
  constexpr int side = winograd_inputs;
  for (Index channel = 0; channel < channels; channel += lanes<T>) {
    const Index count = at_most(channels - channel, lanes<T>);
    prefetch_pixels(later, channel);
    Vec<T> columns[side][winograd_outputs];
    for (int j = 0; j < side; ++j) {
      Vec<T> column[side];
      LLAS_UNROLL
      for (int i = 0; i < side; ++i)
        column[i] = load_up_to(from + (i * side + j) * stride + channel, count);
      transform_products<T>(column, columns[j]);
    }
    for (Index i = 0; i < rows; ++i) {
      Vec<T> row[side];
      Vec<T> values[winograd_outputs];
      LLAS_UNROLL
      for (int j = 0; j < side; ++j) row[j] = columns[j][i];
      transform_products<T>(row, values);
      LLAS_UNROLL
      for (Index j = 0; j < winograd_outputs; ++j)
        if (j < cols)
          store_up_to(out + i * out_row_stride + j * channels + channel, values[j], count);
    }
  }
}
