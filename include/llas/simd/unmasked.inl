// Partial loads and stores for instruction sets that have no masks.

inline constexpr bool has_masked_loads = false;
inline constexpr bool has_masked_stores = false;

/// Loads `count` lanes, from none to all, and zeroes the rest. Reads nothing beyond them.
template <class T>
LLAS_INLINE Vec<T> load_first(const T* from, Index count) {
  if (count == lanes<T>) return load(from);
  Vec<T> value{};
  if constexpr (Real<T>) {
    LLAS_UNROLL
    for (int i = 0; i < lanes<T> - 1; ++i) {
      T lane{};
      if (i < count)
        __builtin_memcpy(&lane, static_cast<const void*>(from + i), sizeof lane);  // at any address
      value[i] = lane;
    }
  }
  return value;
}

/// The same for the lanes of one group.
template <Real T>
LLAS_INLINE Group<T> load_group_first(const T* from, Index count) {
  return load_first(from, count);
}

/// Only the kernels of instruction sets with masks need it.
template <class V, class Which>
V permute(V value, Which which) = delete;

/// Stores `count` lanes, from none to all. Touches nothing beyond them.
template <class T>
LLAS_INLINE void store_first(T* to, Vec<T> value, Index count) {
  if (count == lanes<T>) {
    store(to, value);
  } else if constexpr (Real<T>) {
    store_in_pieces(to, value, count);
  }
}

/// Stores the lanes below `pivot` from `low` on, and the others just before `high_end`. Returns the
/// number of the former. It may overwrite a whole vector at either place.
template <class V, class Key>
LLAS_INLINE int store_split(V keys, V pivot, Key* low, Key* high_end) {
  int count = 0;
  LLAS_UNROLL
  for (int i = 0; i < int{sizeof(V) / sizeof(Key)}; ++i) {
    low[count] = high_end[count - i - 1] = keys[i];
    count += keys[i] < pivot[0] ? 1 : 0;
  }
  return count;
}
