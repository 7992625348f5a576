// Stockham's algorithm, which needs no reordering, on whole vectors of complex numbers.

template <class T>
LLAS_INLINE ComplexVec<T> times_minus_i(ComplexVec<T> z) {
  return {negate_part<1, RealOf<T>>(swap_parts(z.parts))};
}

/// The transform of `radix` vectors, in place. `Radix` is 0 for an odd one that is not unrolled.
template <int Radix, class T>
LLAS_INLINE void butterfly(int radix, const T* roots, Vec<T>* z) {
  if constexpr (Radix == 2) {
    const Vec<T> sum = z[0] + z[1];
    z[1] = z[0] - z[1];
    z[0] = sum;
  } else if constexpr (Radix == 4) {
    const Vec<T> even_sum = z[0] + z[2];
    const Vec<T> even_difference = z[0] - z[2];
    const Vec<T> odd_sum = z[1] + z[3];
    const Vec<T> odd_difference = times_minus_i(z[1] - z[3]);
    z[0] = even_sum + odd_sum;
    z[1] = even_difference + odd_difference;
    z[2] = even_sum - odd_sum;
    z[3] = even_difference - odd_difference;
  } else {
    // Inputs j and radix - j meet conjugate roots, and so do outputs k and radix - k.
    constexpr int most = (Radix == 0 ? largest_radix : Radix) / 2 + 1;
    Vec<T> sums[most];
    Vec<T> differences[most];
    const Vec<T> first = z[0];
#pragma GCC unroll 3
    for (int j = 1; j <= radix / 2; ++j) {
      sums[j] = z[j] + z[radix - j];
      differences[j] = times_minus_i(z[j] - z[radix - j]);
      z[0] = z[0] + sums[j];
    }
#pragma GCC unroll 3
    for (int k = 1; k <= radix / 2; ++k) {
      Vec<T> even = first;
      Vec<T> odd{};
      int power = 0;
#pragma GCC unroll 3
      for (int j = 1; j <= radix / 2; ++j) {
        power += power + k < radix ? k : k - radix;
        even.parts = fma(broadcast(roots[power].real()), sums[j].parts, even.parts);
        odd.parts = fma(broadcast(roots[power].imag()), differences[j].parts, odd.parts);
      }
      z[k] = even - odd;
      z[radix - k] = even + odd;
    }
  }
}

/// `width` is the number of elements in a row of the transforms that are left.
template <int Radix, class T>
[[gnu::noinline]] void fft_pass(const FftPass<T>& pass, Index width, const T* from, T* to) {
  constexpr int most = Radix == 0 ? largest_radix : Radix;
  const int radix = Radix == 0 ? pass.radix : Radix;
  const Index butterflies = pass.length / radix;
  const Index apart = butterflies * width;
  T roots[most];
  for (int k = 0; k < radix; ++k) roots[k] = pass.roots[k];
  for (Index p = 0; p < butterflies; ++p, from += width, to += radix * width) {
    Vec<T> twiddles[most];
#pragma GCC unroll 7
    for (int k = 1; k < radix; ++k) twiddles[k] = broadcast(pass.twiddles[p * (radix - 1) + k - 1]);
    for (Index i = 0; i < width; i += lanes<T>) {
      Vec<T> z[most];
#pragma GCC unroll 7
      for (int j = 0; j < radix; ++j) z[j] = load(from + j * apart + i);
      butterfly<Radix>(radix, roots, z);
      store(to + i, z[0]);
#pragma GCC unroll 7
      for (int k = 1; k < radix; ++k) store(to + k * width + i, p == 0 ? z[k] : twiddles[k] * z[k]);
    }
  }
}

/// Copies `count` elements of each of `rows` rows, as their conjugates if `conjugates`.
template <class T>
LLAS_INLINE void copy_rows(Index rows, Index count, const T* from, Index from_stride, T* to,
                           Index to_stride, bool conjugates, RealOf<T> scale) {
  const Vec<RealOf<T>> factor = negate_part<1, RealOf<T>>(broadcast(scale), conjugates);
  for (Index row = 0; row < rows; ++row, from += from_stride, to += to_stride) {
    Index i = 0;
    for (; i + lanes<T> <= count; i += lanes<T>)
      store(to + i, Vec<T>{load(from + i).parts * factor});
    if (i < count)
      store_first(to + i, Vec<T>{load_first(from + i, count - i).parts * factor}, count - i);
  }
}

/// `scratch` has room for two blocks, with the count rounded up to whole vectors.
template <ComplexOfReal T>
void fft_block(const FftBlock<T>& block, T* scratch) {
  const Index n = block.length;
  const Index width = round_up(block.count, lanes<T>);
  T* values = scratch;
  T* other = scratch + n * width;
  for (Index k = 0; width > block.count && k < n; ++k)
    store(values + (k + 1) * width - lanes<T>, Vec<T>{});
  if (block.from.gap == 1) {
    copy_rows(n, block.count, block.from.data, block.from.step, values, width,
              block.conjugates_input, 1);
  } else {
    transpose_block(block.count, n, block.from.data, block.from.gap, values, width);
    conjugate_run(values, n * width, block.conjugates_input);
  }

  for (Index i = 0; i < block.pass_count; ++i) {
    const FftPass<T>& pass = block.passes[i];
    (pass.radix == 4   ? fft_pass<4, T>
     : pass.radix == 2 ? fft_pass<2, T>
     : pass.radix == 3 ? fft_pass<3, T>
     : pass.radix == 5 ? fft_pass<5, T>
                       : fft_pass<0, T>)(pass, n / pass.length * width, values, other);
    T* const written = other;
    other = values;
    values = written;
  }

  for (Index k = 1; block.coarse != nullptr && k < n; ++k) {
    const Vec<T> coarse = broadcast(block.coarse[k]);
    for (Index j = 0; j < width; j += lanes<T>) {
      T* const place = values + k * width + j;
      store(place, (coarse * load(block.fine + k * block.fine_stride + j)) * load(place));
    }
  }
  if (block.to.gap == 1) {
    return copy_rows(n, block.count, values, width, block.to.data, block.to.step,
                     block.conjugates_output, block.scale);
  }
  if (block.conjugates_output || block.scale != 1) {
    copy_rows(1, n * width, values, 0, values, 0, block.conjugates_output, block.scale);
  }
  transpose_block(n, block.count, values, width, block.to.data, block.to.gap);
}

/// Reverses the order of the complex numbers.
template <class V, int... Lane>
LLAS_INLINE V reverse_pairs(V parts, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(parts, parts, (Lane ^ (int{sizeof...(Lane)} - 2))...);
}

/// Turns the transform of 2h reals, taken as h complex numbers, into their own, or back if
/// `inverse`. It leaves out elements 0 and h. The root for k is coarse[k / fine_roots]·fine[k %
/// fine_roots], where `fine` goes on for a vector more. `to` may be `from`.
template <ComplexOfReal T>
void join_halves(Index h, const T* from, T* to, const T* coarse, const T* fine, bool inverse,
                 RealOf<T> scale) {
  constexpr LanesOf<Vec<RealOf<T>>> each{};
  for (Index k = 1; k <= h - k;) {
    const bool whole = k + lanes<T> - 1 <= h - k;  // the last two vectors may overlap
    const Index count = whole ? lanes<T> : 1;
    const Index back = h - k - count + 1;
    const Vec<T> a = whole ? load(from + k) : broadcast(from[k]);
    const Vec<T> b = conjugate(whole ? Vec<T>{reverse_pairs(load(from + back).parts, each)}
                                     : broadcast(from[back]));
    const Vec<T> root = broadcast(coarse[k / fine_roots]) *
                        (whole ? load(fine + k % fine_roots) : broadcast(fine[k % fine_roots]));
    const Vec<T> even = a + b;
    const Vec<T> odd = conjugate(times_minus_i(root), inverse) * (a - b);
    const Vec<T> low{(even + odd).parts * scale};
    const Vec<T> high{reverse_pairs(conjugate(even - odd).parts * scale, each)};
    store_first(to + back, high, count);
    store_first(to + k, low, count);
    k += count;
  }
}
