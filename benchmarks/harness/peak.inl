/// Enough independent sums to fill every FMA unit's pipeline.
inline constexpr int peak_chains = register_count * 3 / 4;

/// Runs `rounds` multiply-adds on each chain, and gives the operations that this took.
template <Real T>
double run_multiply_adds(Index rounds, T factor, T* sink) {
  Vec<T> sums[peak_chains];
  LLAS_UNROLL
  for (int i = 0; i < peak_chains; ++i) sums[i] = broadcast(static_cast<T>(i));
  const Vec<T> factors = broadcast(factor);
  for (Index round = 0; round < rounds; ++round) {
    LLAS_UNROLL
    for (Vec<T>& sum : sums) sum = fma(sum, factors, factors);
  }
  LLAS_UNROLL
  for (const Vec<T> sum : sums) *sink += sum_lanes<T>(sum);
  return 2.0 * static_cast<double>(rounds * peak_chains * lanes<T>);
}
