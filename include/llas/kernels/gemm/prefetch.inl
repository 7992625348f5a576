// Asking for memory before it is needed.

/// Into the second-level cache.
template <class T>
LLAS_INLINE void prefetch(const T* base, Index offset) {
  // Integer arithmetic, as the address may lie beyond the operand; a prefetch never faults.
  const auto address = reinterpret_cast<std::uintptr_t>(base) + offset * bytes_of<T>;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
}

/// Prefetches Upcoming memory, spread evenly over a number of steps.
struct Lookahead {
  Upcoming rest{};
  Index offset = 0;  ///< In the current row.
  Index lines = 0;   ///< For each step.

  LLAS_INLINE Lookahead(const Upcoming& upcoming, Index steps) : rest(upcoming) {
    if (rest.rows > 0 && steps > 0)
      lines = ceil_div(rest.rows * ceil_div(rest.row_bytes, rest.line_stride), steps);
  }

  LLAS_INLINE void step() {
    for (Index line = 0; line < lines; ++line) {
      prefetch(rest.data, offset);
      offset += rest.line_stride;
      if (offset < rest.row_bytes) continue;
      offset = 0;
      if (--rest.rows == 0) lines = 0;
      if (lines > 0) rest.data += rest.stride;
    }
  }
};
