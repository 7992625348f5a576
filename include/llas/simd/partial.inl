// For loops in which every vector but the last is whole. A masked load does not train the
// prefetchers of AMD's cores, and so streams from memory at half the speed.

/// load_first() that masks only if it must.
template <Real T>
LLAS_INLINE Vec<T> load_up_to(const T* from, Index count) {
  if (count == lanes<T>) [[likely]]
    return load(from);
  return load_first(from, count);
}

/// store_first() that masks only if it must.
template <Real T>
LLAS_INLINE void store_up_to(T* to, Vec<T> value, Index count) {
  if (count == lanes<T>) [[likely]]
    return store(to, value);
  store_first(to, value, count);
}
