// Each step is one-to-one, so a change of a single element always shows.

template <class Word>
LLAS_INLINE Word absorb(Word state, Word bits) {
  const Word product = (state ^ bits) * 0x9e3779b1U;
  return product ^ product >> 15;
}

template <Real T>
std::uint64_t fingerprint_run(Index n, const T* x) {
  constexpr Index chains = 4;
  Uint32s states[chains]{};
  Index i = 0;
  for (; i + chains * lanes<T> <= n; i += chains * lanes<T>) {
    LLAS_UNROLL
    for (Index j = 0; j < chains; ++j)
      states[j] = absorb(states[j], bit_cast<Uint32s>(load(x + i + j * lanes<T>)));
  }
  for (; i < n; i += lanes<T>)
    states[0] = absorb(states[0], bit_cast<Uint32s>(load_first(x + i, at_most(n - i, lanes<T>))));
  LLAS_UNROLL
  for (Index j = 1; j < chains; ++j) states[0] = absorb(absorb(states[0], Uint32s{}), states[j]);
  std::uint64_t hash = 0;
  for (int lane = 0; lane < lanes<float>; ++lane)
    hash = absorb<std::uint64_t>(hash, states[0][lane]);
  return hash;
}
