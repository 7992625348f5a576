// Depthwise filters of the usual widths, which read each pixel of a row once for all its taps.

/// One vector of channels of `sliding_pixels` outputs, whose first input is at (`top`, `left`).
template <int Width, int Stride, Real T>
LLAS_INLINE void slide_vector(const FilterBand<T>& band, Index top, Index left, Index channel,
                              T* out) {
  constexpr int reach = (sliding_pixels - 1) * Stride + Width;
  Vec<T> sums[sliding_pixels]{};
  for (Index i = at_least(-top, 0); i < at_most(band.kernel_rows, band.input_rows - top); ++i) {
    Vec<T> weights[Width];
    LLAS_UNROLL
    for (int j = 0; j < Width; ++j)
      weights[j] = load(band.weights + (i * Width + j) * band.channels + channel);
    Index offset = ((top + i) * band.input_cols + left) * band.channels + channel;
    LLAS_UNROLL
    for (int col = 0; col < reach; ++col, offset += band.channels) {
      __asm__("" : "+r"(offset));  // or GCC keeps an address for each column
      if (col < Width / 2 && left + col < 0) continue;
      if (col >= reach - Width / 2 && left + col >= band.input_cols) continue;
      const Vec<T> x = in_register<T>(load(band.x + offset));
      LLAS_UNROLL
      for (int j = 0; j < Width; ++j) {
        const int pixel = (col - j) / Stride;
        if (col >= j && (col - j) % Stride == 0 && pixel < sliding_pixels)
          sums[pixel] = fma(x, weights[j], sums[pixel]);
      }
    }
  }
  const Vec<T> bias = load(band.bias + channel);
  LLAS_UNROLL
  for (int pixel = 0; pixel < sliding_pixels; ++pixel)
    store(out + pixel * band.channels + channel, clamp<T>(sums[pixel] + bias, band.bounds));
}

/// It goes down a few pixels and channels at a time, so that the rows that two outputs share stay
/// in the first-level cache. The last pixels and the last channels overlap those before them.
template <int Width, int Stride, Real T>
void slide_filters(const FilterBand<T>& shared) {
  const FilterBand<T> band = shared;  // so that the stores cannot force it to be read again
  constexpr Index most_channels = 768 / bytes_of<T>;
  for (Index next = 0; next < band.output_cols; next += sliding_pixels) {
    const Index pixel = at_most(next, band.output_cols - sliding_pixels);
    for (Index first = 0; first < band.channels; first += most_channels) {
      const Index end = at_most(first + most_channels, band.channels);
      for (Index row = 0; row < band.rows; ++row) {
        for (Index channel = first; channel < end; channel += lanes<T>)
          slide_vector<Width, Stride>(band, band.top + row * band.row_step,
                                      pixel * Stride - band.left_padding,
                                      at_most(channel, band.channels - lanes<T>),
                                      band.out + (row * band.output_cols + pixel) * band.channels);
      }
    }
  }
}
