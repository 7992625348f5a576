// A sorting network and a partition, after Batcher (1968) and Bramas (2017).

/// The most keys that sort_few takes: half the registers of them.
template <Real T>
inline constexpr Index few_keys = Index{register_count / 2} * lanes<T>;

template <int Mask, class V, int... Lane>
LLAS_INLINE V xor_lanes(V value, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(value, value, (Lane ^ Mask)...);
}

/// `lower` in each lane that comes before its partner under `Mask`, and `upper` in the others.
template <int Mask, class V, int... Lane>
LLAS_INLINE V by_partner(V lower, V upper, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(lower, upper,
                                 (Lane < (Lane ^ Mask) ? Lane : Lane + int{sizeof...(Lane)})...);
}

template <int Which, class V, int... Lane>
LLAS_INLINE V zip_halves(V a, V b, std::integer_sequence<int, Lane...> /*lanes*/) {
  constexpr int count = sizeof...(Lane);
  return __builtin_shufflevector(a, b, (Which * count / 2 + Lane / 2 + Lane % 2 * count)...);
}

/// Orders each key i with key i ^ `Mask`. Key i is lane i / Count of vector i % Count, so that the
/// short distances, which are the most common, need no shuffle.
template <int Mask, int Count, class V>
LLAS_INLINE void order_pairs(V (&keys)[Count]) {
  constexpr int across = Mask / Count;
  constexpr LanesOf<V> each{};
  LLAS_UNROLL
  for (int i = 0; i < Count; ++i) {
    const int partner = i ^ (Mask % Count);
    if (partner < i) continue;
    const V other = xor_lanes<across>(keys[partner], each);
    const V low = min(keys[i], other);
    const V high = max(keys[i], other);
    keys[partner] =
        across == 0 ? high : xor_lanes<across>(by_partner<across>(high, low, each), each);
    keys[i] = across == 0 ? low : by_partner<across>(low, high, each);
  }
}

/// The bitonic network, from the step that merges runs into `Run` keys at `Distance`.
template <int Run, int Distance, int Count, class V>
LLAS_INLINE void bitonic_steps(V (&keys)[Count]) {
  order_pairs<(2 * Distance == Run ? Run - 1 : Distance)>(keys);
  if constexpr (Distance > 1) {
    bitonic_steps<Run, Distance / 2>(keys);
  } else if constexpr (Run < Count * int{sizeof(V) / sizeof(keys[0][0])}) {
    bitonic_steps<2 * Run, Run>(keys);
  }
}

template <int Count, Real T>
[[gnu::noinline]] void sort_vectors(Index n, BitsOf<T>* data) {
  T* const words = reinterpret_cast<T*>(data);
  const auto filler = __builtin_bit_cast(T, std::numeric_limits<BitsOf<T>>::max());
  Bits<T> keys[Count];
  LLAS_UNROLL
  for (int i = 0; i < Count; ++i) {
    const Index first = at_most(Index{i} * lanes<T>, n);
    const Index count = at_most(n - first, lanes<T>);
    keys[i] =
        bit_cast<Bits<T>>(Count > 2 && i < Count / 2
                              ? load(words + Index{i} * lanes<T>)
                              : keep_first<T>(load_first(words + first, count), count, filler));
  }
  bitonic_steps<2, 1>(keys);
  LLAS_UNROLL
  for (int zipped = 1; zipped < Count; zipped *= 2) {  // into the order of memory
    Bits<T> next[Count];
    LLAS_UNROLL
    for (int i = 0; i < Count / 2; ++i) {
      next[2 * i] = zip_halves<0>(keys[i], keys[i + Count / 2], LanesOf<Bits<T>>{});
      next[2 * i + 1] = zip_halves<1>(keys[i], keys[i + Count / 2], LanesOf<Bits<T>>{});
    }
    LLAS_UNROLL
    for (int i = 0; i < Count; ++i) keys[i] = next[i];
  }
  LLAS_UNROLL
  for (int i = 0; i < Count; ++i) {
    const Index first = at_most(Index{i} * lanes<T>, n);
    if (Count > 2 && i < Count / 2) {
      store(words + Index{i} * lanes<T>, bit_cast<Vec<T>>(keys[i]));
    } else {
      store_first(words + first, bit_cast<Vec<T>>(keys[i]), at_most(n - first, lanes<T>));
    }
  }
}

/// Sorts up to `few_keys`, in the fewest vectors that hold them.
template <Real T, int Count = register_count / 2>
void sort_few(Index n, BitsOf<T>* keys) {
  if constexpr (Count > 2) {
    if (n <= Index{Count / 2} * lanes<T>) return sort_few<T, Count / 2>(n, keys);
  }
  sort_vectors<Count, T>(n, keys);
}

/// The unread keys of a partition, and the gap on each side of them that it writes into.
template <Real T>
struct Partition {
  BitsOf<T>* low;
  BitsOf<T>* unread;
  BitsOf<T>* unread_end;
  BitsOf<T>* high;
};

template <Real T>
LLAS_INLINE Bits<T> load_keys(const BitsOf<T>* from) {
  return bit_cast<Bits<T>>(load(reinterpret_cast<const T*>(from)));
}

template <Real T>
LLAS_INLINE void place_keys(Partition<T>& state, Bits<T> keys, Bits<T> pivot) {
  const int below = store_split(keys, pivot, state.low, state.high);
  state.low += below;
  state.high -= lanes<T> - below;
}

/// Reads `Count` vectors at a time beside the smaller gap, so that both gaps can take them all.
template <int Count, Real T>
LLAS_INLINE void place_unread(Partition<T>& state, Bits<T> pivot) {
  constexpr Index step = Index{Count} * lanes<T>;
  while (state.unread_end - state.unread >= step) {
    const Index from_low = state.unread - state.low <= state.high - state.unread_end ? step : 0;
    const BitsOf<T>* from = from_low != 0 ? state.unread : state.unread_end - step;
    state.unread += from_low;
    state.unread_end -= step - from_low;
    const Index ahead = (from_low != 0 ? 4096 : -4096) / bytes_of<T>;
    Bits<T> keys[Count];
    LLAS_UNROLL
    for (int i = 0; i < Count; ++i) {
      keys[i] = load_keys<T>(from + Index{i} * lanes<T>);
      if (i * vector_bytes % cache_line_bytes == 0)
        __builtin_prefetch(from + Index{i} * lanes<T> + ahead);
    }
    LLAS_UNROLL
    for (int i = 0; i < Count; ++i) place_keys<T>(state, keys[i], pivot);
  }
}

/// Moves those of more than `few_keys` that are below `pivot` to the front, and counts them.
template <Real T>
Index partition_keys(Index n, BitsOf<T>* keys, BitsOf<T> pivot) {
  constexpr int held = register_count / 4;
  constexpr Index gap = Index{held} * lanes<T>;
  const Bits<T> pivots = Bits<T>{} + pivot;
  Bits<T> ends[2 * held];
  LLAS_UNROLL
  for (int i = 0; i < held; ++i) {
    ends[i] = load_keys<T>(keys + Index{i} * lanes<T>);
    ends[held + i] = load_keys<T>(keys + n - gap + Index{i} * lanes<T>);
  }
  Partition<T> state{keys, keys + gap, keys + n - gap, keys + n};
  place_unread<held, T>(state, pivots);
  place_unread<1, T>(state, pivots);
  BitsOf<T> rest[lanes<T>];
  __builtin_memcpy(rest, state.unread, sizeof rest);
  for (Index i = 0; i < state.unread_end - state.unread; ++i) {
    const Index below = rest[i] < pivot ? 1 : 0;
    *state.low = state.high[-1] = rest[i];
    state.low += below;
    state.high -= 1 - below;
  }
  LLAS_UNROLL
  for (const Bits<T>& end : ends) place_keys<T>(state, end, pivots);
  return state.low - keys;
}
