// Sums, searches and updates of vectors.

template <Term Kind, class T>
LLAS_INLINE Vec<T> add_term(Vec<T> sum, Vec<T> x, Vec<T> y) {
  if constexpr (Kind == Term::value) return static_cast<Vec<T>>(sum + x);
  if constexpr (Kind == Term::number) return x == x ? sum + x : sum;
  if constexpr (Kind == Term::magnitude) return static_cast<Vec<T>>(sum + abs<T>(x));
  if constexpr (Kind == Term::square) return fma(x, x, sum);
  if constexpr (Kind == Term::product) return fma(x, y, sum);
  if constexpr (Kind == Term::conjugate_product) return fma(conjugate(x), y, sum);
}

/// The sum of `n` terms of contiguous vectors. Only a product reads `y`.
template <Term Kind, class T>
T sum_terms(Index n, const T* x, const T* y) {
  constexpr int chains = 8;  // two additions a cycle, each four cycles long
  constexpr Index step = Index{chains} * lanes<T>;
  if constexpr (!reads_y(Kind)) y = x;
  Vec<T> total{};
  Index i = 0;
  if (n >= step) {
    Vec<T> sums[chains];
    LLAS_UNROLL
    for (auto& sum : sums) sum = Vec<T>{};
    for (; i + step <= n; i += step) {
      LLAS_UNROLL
      for (Index j = 0; j < chains; ++j) {
        const Index at = i + j * lanes<T>;
        sums[j] = add_term<Kind, T>(sums[j], load(x + at), load(y + at));
      }
    }
    total = static_cast<Vec<T>>(((sums[0] + sums[1]) + (sums[2] + sums[3])) +
                                ((sums[4] + sums[5]) + (sums[6] + sums[7])));
  }
  for (; i + lanes<T> <= n; i += lanes<T>) {
    total = add_term<Kind, T>(total, load(x + i), load(y + i));
  }
  if (i < n) total = add_term<Kind, T>(total, load_first(x + i, n - i), load_first(y + i, n - i));
  return sum_lanes<T>(total);
}

/// Magnitudes as integers that rank as the search does, with every NaN above +∞'s bits.
template <Extreme Kind, Real T>
LLAS_INLINE UnsignedBits<T> search_keys(Vec<T> x) {
  const auto bits = bit_cast<UnsignedBits<T>>(abs<T>(x));
  if constexpr (Kind == Extreme::largest) return bits;
  return bit_cast<UnsignedBits<T>>(broadcast(std::numeric_limits<T>::infinity())) - bits;
}

template <Real T>
inline constexpr Index search_run = Index{4} * lanes<T>;

/// The index of the first extreme among `n` elements, from `search_run` to 2^31 of them.
template <Extreme Kind, Real T>
Index find_extreme_vectors(Index n, const T* x) {
  using Keys = UnsignedBits<T>;
  using Key = std::make_unsigned_t<BitsOf<T>>;
  constexpr Index run = search_run<T>;
  const Keys any_nan = bit_cast<Keys>(broadcast(std::numeric_limits<T>::infinity())) + 1;
  Keys best{};
  Keys best_start{};
  for (Index next = 0; next < n; next += run) {
    const Index start = at_most(next, n - run);  // the last run overlaps the one before
    Keys keys = search_keys<Kind, T>(load(x + start));
    LLAS_UNROLL
    for (Index j = lanes<T>; j < run; j += lanes<T>) {
      keys = max(keys, search_keys<Kind, T>(load(x + start + j)));
    }
    keys = min(keys, any_nan);
    best_start = keys > best ? Keys{} + static_cast<Key>(start) : best_start;
    best = max(keys, best);
  }
  // The least index is the largest complement.
  const Key extreme = max_lane<Key>(best);
  const Key start = ~max_lane<Key>(best == extreme ? ~best_start : Keys{});
  Keys indices{};
  LLAS_UNROLL
  for (int lane = 0; lane < lanes<T>; ++lane) indices[lane] = lane;
  Keys earliness{};
  LLAS_UNROLL
  for (Key j = 0; j < run; j += lanes<T>) {
    const Keys keys = search_keys<Kind, T>(load(x + start + j));
    earliness = max(earliness, keys >= extreme ? ~(indices + j) : Keys{});
  }
  return static_cast<Index>(start) +
         static_cast<Index>(static_cast<Key>(~max_lane<Key>(earliness)));
}

/// a·x for a vector or a single number.
template <class T, class V>
LLAS_INLINE V scaled(T a, V x) {
  if constexpr (std::same_as<T, V>) {
    return times(a, x);
  } else {
    return a * x;
  }
}

/// a·x + y. Vectors name the product that is fused, or the compiler would choose anew in each loop,
/// and an element's bits would depend on its place.
template <class T, class V>
LLAS_INLINE V scaled_plus(T a, V x, V y) {
  if constexpr (std::same_as<T, V>) {
    return static_cast<V>(times(a, x) + y);
  } else {
    return fma(broadcast(a), x, y);
  }
}

template <Update Kind, class V, class T>
LLAS_INLINE void update(V& x, V& y, T a, T b) {
  const V old_x = x;
  if constexpr (Kind == Update::scale) y = scaled(a, y);
  if constexpr (Kind == Update::copy) y = x;
  if constexpr (Kind == Update::add) y = scaled_plus(a, x, y);
  if constexpr (Kind == Update::swap) {
    x = y;
    y = old_x;
  }
  if constexpr (Kind == Update::rotate) {
    x = scaled_plus(a, x, static_cast<V>(b * y));
    y = scaled_plus(a, y, static_cast<V>(-b * old_x));
  }
}

template <Update Kind>
inline constexpr bool writes_x = Kind == Update::swap || Kind == Update::rotate;

/// The new values of a few vectors' worth of elements, which wait to be stored.
template <Update Kind, int Vectors, class T>
struct Updated {
  Vec<T> xs[Vectors];
  Vec<T> ys[Vectors];

  LLAS_INLINE Updated(const T* x, const T* y, T a, T b) {
    LLAS_UNROLL
    for (Index j = 0; j < Vectors; ++j) {
      xs[j] = load(x + j * lanes<T>);
      ys[j] = load(y + j * lanes<T>);
      if constexpr (Kind == Update::rotate) {
        xs[j] = in_register<T>(xs[j]);
        ys[j] = in_register<T>(ys[j]);
      }
      update<Kind>(xs[j], ys[j], a, b);
    }
  }

  LLAS_INLINE void write(T* x, T* y) const {
    LLAS_UNROLL
    for (Index j = 0; j < Vectors; ++j) {
      store(y + j * lanes<T>, ys[j]);
      if constexpr (writes_x<Kind>) store(x + j * lanes<T>, xs[j]);
    }
  }
};

/// Updates `n` neighbours. A store across two cache lines costs double, so all vectors but the
/// first and the last are aligned. Those two overlap others, and are computed before any is stored.
template <Update Kind, class T>
LLAS_INLINE void update_run(Index n, T* x, T* y, T a, T b) {
  if (n < lanes<T>) {
    if (n <= 0) return;
    Vec<T> xs = load_first(x, n);
    Vec<T> ys = load_first(y, n);
    update<Kind>(xs, ys, a, b);
    store_first(y, ys, n);
    if constexpr (writes_x<Kind>) store_first(x, xs, n);
    return;
  }
  constexpr int unroll = 4;
  const Index last = n - lanes<T>;
  const Updated<Kind, 1, T> head(x, y, a, b);
  const Updated<Kind, 1, T> tail(x + last, y + last, a, b);
  auto i =
      static_cast<Index>(lanes<T> - reinterpret_cast<std::uintptr_t>(y) / sizeof(T) % lanes<T>);
  for (; i + Index{unroll} * lanes<T> < n; i += Index{unroll} * lanes<T>)
    Updated<Kind, unroll, T>(x + i, y + i, a, b).write(x + i, y + i);
  for (; i < last; i += lanes<T>) Updated<Kind, 1, T>(x + i, y + i, a, b).write(x + i, y + i);
  head.write(x, y);
  tail.write(x + last, y + last);
}

/// Updates `n` pairs of elements, one after another. There is one copy, so that all round alike.
template <Update Kind, class T>
[[gnu::noinline]] void update_in_order(Index n, T* x, Index incx, T* y, Index incy, T a, T b) {
  for (Index i = 0; i < n; ++i) {
    T x_value = x[i * incx];
    update<Kind>(x_value, y[i * incy], a, b);
    if constexpr (writes_x<Kind>) x[i * incx] = x_value;
  }
}

/// Updates `n` pairs of elements, in order unless both vectors are contiguous.
template <Update Kind, class T>
void update_vectors(Index n, T* x, Index incx, T* y, Index incy, T a, T b) {
  if (incx != 1 || incy != 1) return update_in_order<Kind>(n, x, incx, y, incy, a, b);
  if (Kind == Update::copy && n * bytes_of<T> > 1 << 20) {  // libc knows when to bypass the caches
    __builtin_memmove(static_cast<void*>(y), x, n * sizeof(T));
    return;
  }
  update_run<Kind>(n, x, y, a, b);
}
