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
      if (i < count) value[i] = from[i];
    }
  }
  return value;
}

/// Stores `count` lanes, from none to all. Touches nothing beyond them.
template <class T>
LLAS_INLINE void store_first(T* to, Vec<T> value, Index count) {
  if (count == lanes<T>) {
    store(to, value);
  } else if constexpr (Real<T>) {
    store_in_pieces(to, value, count);
  }
}
