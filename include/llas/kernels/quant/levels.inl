// Element-wise work on bytes that stand for reals.

LLAS_INLINE Bytes load_bytes(const void* from) {
  Bytes bytes;
  __builtin_memcpy(&bytes, from, sizeof bytes);
  return bytes;
}

LLAS_INLINE void store_bytes(void* to, Bytes bytes) { __builtin_memcpy(to, &bytes, sizeof bytes); }

/// A ChunkKernel from floats to levels, by a LevelRounding.
template <std::same_as<float> T>
void round_chunks(const Chunks& shared, const void* rounding) {
  const Chunks chunks = shared;  // so that the stores cannot force it to be read again
  const auto [scale, offset, lowest] = *static_cast<const LevelRounding*>(rounding);
  for (Index chunk = 0; chunk < chunks.count; ++chunk) {
    for (Index first = 0; first < chunk_elements; first += vector_bytes) {
      Vec<T> steps[4];
      LLAS_UNROLL
      for (Index i = 0; i < 4; ++i)
        steps[i] = load(chunks.at<T>(1, chunk) + first + i * lanes<T>) / scale;
      store_bytes(chunks.at<std::byte>(0, chunk) + first, round_to_bytes(steps, offset) ^ lowest);
    }
  }
}

/// A ChunkKernel that adds levels, by a LevelSum. Each 32-bit lane works on its four bytes in turn.
template <std::same_as<float> T>
void add_level_chunks(const Chunks& shared, const void* sum) {
  const Chunks chunks = shared;
  const auto [steps, zeros, offset, lowest] = *static_cast<const LevelSum*>(sum);
  // As the lowest bits of this number, a byte is a float with no conversion.
  constexpr T shifter = integer_shifter<T>;
  constexpr auto shifter_bits = __builtin_bit_cast(std::uint32_t, shifter);
  const Vec<T> low = broadcast(static_cast<T>(-offset));
  for (Index chunk = 0; chunk < chunks.count; ++chunk) {
    for (Index first = 0; first < chunk_elements; first += vector_bytes) {
      const auto a = bit_cast<Uint32s>(load_bytes(chunks.at<std::byte>(1, chunk) + first) ^ lowest);
      const auto b = bit_cast<Uint32s>(load_bytes(chunks.at<std::byte>(2, chunk) + first) ^ lowest);
      Uint32s results{};
      LLAS_UNROLL
      for (int shift = 0; shift < 32; shift += 8) {
        const Vec<T> x = bit_cast<Vec<T>>((a >> shift & 255) | shifter_bits) -
                         (shifter + static_cast<T>(zeros[0]));
        const Vec<T> y = bit_cast<Vec<T>>((b >> shift & 255) | shifter_bits) -
                         (shifter + static_cast<T>(zeros[1]));
        const Vec<T> total = fma(as_rounded(x), broadcast(steps[0]), as_rounded(y) * steps[1]);
        results |= (bit_cast<Uint32s>(min(max(total, low), low + 255) + shifter) & 255) << shift;
      }
      store_bytes(chunks.at<std::byte>(0, chunk) + first,
                  bit_cast<Bytes>(results) + static_cast<std::uint8_t>(offset + lowest));
    }
  }
}

/// The largest of each window's bytes, `Width` channels at a time.
template <class T, Index Width = vector_bytes>
void largest_taps(const TapRun<T>& shared) {
  if constexpr (Width > 1) {
    if (shared.channels < Width) return largest_taps<T, at_least(Width / 4, 1)>(shared);
  }
  const TapRun<T> run = shared;
  for (Index pixel = 0; pixel < run.pixels; ++pixel) {
    for (Index next = 0; next < run.channels; next += Width) {
      const Index channel = at_most(next, run.channels - Width);  // the last few overlap
      auto largest = Vector<T, Width>{} + std::numeric_limits<T>::min();
      for (Index tap = 0; tap < run.tap_count; ++tap) {
        Vector<T, Width> values;
        __builtin_memcpy(&values, run.taps[tap].x + pixel * run.x_step + channel, Width);
        largest = max(largest, values);
      }
      __builtin_memcpy(run.out + pixel * run.channels + channel, &largest, Width);
    }
  }
}
