// Each element takes as many bits of the generator's stream as it has itself.

/// y = x·scale, or 0 where the element's bits are below `threshold`. The stream starts after
/// `state`.
template <Real T>
void drop_elements(Index n, const T* x, std::uint64_t state,
                   std::make_unsigned_t<BitsOf<T>> threshold, T scale, T* y) {
  UnsignedBits<double> states{};
  for (int lane = 0; lane < lanes<double>; ++lane)
    states[lane] = state + (lane + 1) * splitmix_step;
  for (Index i = 0; i < n; i += lanes<T>, states += lanes<double> * splitmix_step) {
    const Index count = at_most(n - i, lanes<T>);
    const auto bits = bit_cast<UnsignedBits<T>>(splitmix(states));
    store_up_to(y + i, bits < threshold ? Vec<T>{} : load_up_to(x + i, count) * scale, count);
  }
}
