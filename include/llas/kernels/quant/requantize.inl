// The epilogue of an exact integer product.

LLAS_INLINE Uint32s load_sums(const std::int32_t* from, Index count) {
  return bit_cast<Uint32s>(load_first(reinterpret_cast<const float*>(from), count));
}

/// Writes the corrected sums to `c`, which may be `sums`. Floats are the sums times their scales,
/// and bytes are those rounded, halves to even, plus the zero point, saturated.
template <class Out>
void finish_sums(SumCorrections terms, MatrixRef<const std::int32_t> sums, MatrixRef<Out> c) {
  for (Index i = 0; i < c.rows; ++i) {
    for (Index j = 0; j < c.cols; j += lanes<float>) {
      const Index count = at_most(c.cols - j, lanes<float>);
      Uint32s sum = load_sums(&sums(i, j), count) + load_sums(terms.column_terms + j, count);
      if (terms.row_terms != nullptr)
        sum -= load_sums(terms.zero_points + j, count) *
               static_cast<std::uint32_t>(terms.row_terms[i]);
      auto value = bit_cast<Vec<float>>(sum);
      if constexpr (!std::same_as<Out, std::int32_t>)
        value = __builtin_convertvector(bit_cast<Int32s>(sum), Vec<float>) *
                load_first(terms.scales + j, count);
      if constexpr (sizeof(Out) == sizeof(float)) {
        store_first(reinterpret_cast<float*>(&c(i, j)), value, count);
      } else {
        constexpr std::int32_t lowest = std::is_signed_v<Out> ? -128 : 0;
        const auto low = static_cast<float>(lowest - terms.output_zero_point);
        value = round_nearest(min(max(value, broadcast(low)), broadcast(low + 255)));
        const auto bytes = __builtin_convertvector(
            __builtin_convertvector(value, Int32s) + terms.output_zero_point,
            Vector<Out, lanes<float>>);
        if (count == lanes<float>) {
          __builtin_memcpy(&c(i, j), &bytes, sizeof bytes);
        } else {
          for (Index lane = 0; lane < count; ++lane) c(i, j + lane) = bytes[lane];
        }
      }
    }
  }
}
