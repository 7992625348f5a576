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
