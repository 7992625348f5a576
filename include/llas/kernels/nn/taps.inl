// Windows in which each channel keeps to itself.

/// A window with more taps than this is summed in runs, which are added to a compensated total.
inline constexpr Index plain_taps = 64;

/// One vector of channels of `Pixels` neighbours, which share each load of the weights. Gives the
/// sum of the results.
template <TapOp Op, bool Long, int Pixels, bool Whole, Real T>
LLAS_INLINE Vec<T> reduce_vector(const TapRun<T>& run, Index pixel, Index channel, Index count) {
  Vec<T> values[Pixels];
  LLAS_UNROLL
  for (Vec<T>& value : values)
    value = broadcast(Op == TapOp::maximum ? -std::numeric_limits<T>::infinity() : 0);
  CompensatedSum<T> totals[Pixels]{};
  for (Index tap = 0; tap < run.tap_count; ++tap) {
    if (Long && tap % (plain_taps / 2) == 0) {
      LLAS_UNROLL
      for (int i = 0; i < Pixels; ++i) {
        accumulate<T>(totals[i], values[i]);
        values[i] = Vec<T>{};
      }
    }
    const T* x = run.taps[tap].x + pixel * run.x_step + channel;
    Vec<T> weight{};
    if constexpr (Op == TapOp::weighted_sum)
      weight = Whole ? load(run.taps[tap].weights + channel)
                     : load_first(run.taps[tap].weights + channel, count);
    LLAS_UNROLL
    for (int i = 0; i < Pixels; ++i) {
      const Vec<T> input = Whole ? load(x + i * run.x_step) : load_first(x + i * run.x_step, count);
      if constexpr (Op == TapOp::weighted_sum) values[i] = fma(input, weight, values[i]);
      if constexpr (Op == TapOp::mean) values[i] += input;
      if constexpr (Op == TapOp::maximum) values[i] = combine<BinaryOp::maximum>(input, values[i]);
    }
  }
  Vec<T> sum{};
  LLAS_UNROLL
  for (int i = 0; i < Pixels; ++i) {
    if constexpr (Long) values[i] += totals[i].sum;
    if constexpr (Op == TapOp::mean) values[i] /= run.divisor;
    store_first(run.out + (pixel + i) * run.channels + channel, values[i], count);
    if constexpr (Op == TapOp::mean) sum += values[i];
  }
  return sum;
}

template <TapOp Op, bool Long, int Pixels, Real T>
LLAS_INLINE Vec<T> reduce_pixels(const TapRun<T>& run, Index pixel) {
  Vec<T> sum{};
  for (Index channel = 0; channel < run.channels; channel += lanes<T>) {
    const Index count = run.channels - channel;
    const Vec<T> part = count >= lanes<T>
                            ? reduce_vector<Op, Long, Pixels, true>(run, pixel, channel, lanes<T>)
                            : reduce_vector<Op, Long, Pixels, false>(run, pixel, channel, count);
    if constexpr (Op == TapOp::mean) sum += part;
  }
  return sum;
}

/// Sums again, in double, the means from `pixel` on that may have overflowed.
template <Real T>
[[gnu::cold]] void redo_means(const TapRun<T>& run, Index pixel) {
  for (; pixel < run.pixels; ++pixel) {
    for (Index channel = 0; channel < run.channels; ++channel) {
      T& mean = run.out[pixel * run.channels + channel];
      if (__builtin_isfinite(mean)) continue;
      double total = 0;
      for (Index tap = 0; tap < run.tap_count; ++tap)
        total += run.taps[tap].x[pixel * run.x_step + channel];
      mean = static_cast<T>(total / run.divisor);
    }
  }
}

template <TapOp Op, Real T, bool Long = false>
void reduce_taps(const TapRun<T>& shared) {
  if constexpr (!Long && Op != TapOp::maximum) {
    if (shared.tap_count > plain_taps) return reduce_taps<Op, T, true>(shared);
  }
  // Two FMA units need eight sums to stay busy.
  constexpr int together = Op == TapOp::weighted_sum && !Long && has_masked_loads ? 8 : 4;
  const TapRun<T> run = shared;  // so that the stores cannot force it to be read again
  Vec<T> sum{};
  Index first = run.first;
  if (together > 4 && run.pixels >= 4 && run.pixels < together) {
    reduce_pixels<Op, Long, 4>(run, 0);
    if (run.pixels > 4) reduce_pixels<Op, Long, 4>(run, run.pixels - 4);
  } else if (run.pixels < together) {
    for (Index pixel = first; pixel < run.pixels; ++pixel)
      sum += reduce_pixels<Op, Long, 1>(run, pixel);
  } else {
    for (Index pixel = first; pixel < run.pixels; pixel += together) {  // the last few overlap
      sum += reduce_pixels<Op, Long, together>(run, at_most(pixel, run.pixels - together));
    }
    first = at_most(first, run.pixels - together);
  }
  if constexpr (Op == TapOp::mean && std::same_as<T, float>) {
    if (!__builtin_isfinite(sum_lanes<T>(sum))) redo_means(shared, first);
  }
}
