// Each function fills whole vectors, so its arrays need room for one more.

/// SplitMix64's value for a state, or for a vector of them.
template <class Word>
LLAS_INLINE constexpr Word splitmix(Word bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// The top 53 bits of the values of the states `first`, `first` + `step` and so on, over 2^53.
template <std::same_as<double> T>
void unit_intervals(std::uint64_t first, std::uint64_t step, Index n, T* units) {
  UnsignedBits<T> states{};
  for (int lane = 0; lane < lanes<T>; ++lane) states[lane] = first + lane * step;
  const auto one = bit_cast<UnsignedBits<T>>(broadcast(T{1}));
  for (Index i = 0; i < n; i += lanes<T>, states += lanes<T> * step) {
    const UnsignedBits<T> bits = splitmix(states);
    const Vec<T> top = as_rounded(bit_cast<Vec<T>>(one | bits >> 12) - 1);
    store(units + i, (bits & 0x800) != 0 ? top + 0x1p-53 : top);
  }
}

/// √(-2 log(1 - u))·cos(2π·v) to a few units in the last place: Box and Muller's method.
template <std::same_as<double> T>
void box_muller(Index n, const T* u, const T* v, T* normals) {
  for (Index i = 0; i < n; i += lanes<T>) {
    const Vec<T> angle = in_register<T>(full_turn * load(v + i));
    store(normals + i, sqrt(-2 * log<T>(1 - load(u + i))) * circular<MathFunction::cos, T>(angle));
  }
}

/// cos(x) for x from 0 to 2π, to about a fiftieth of a unit in the last place.
template <std::same_as<double> T>
LLAS_INLINE DoubleWord<T> precise_cos(Vec<T> x) {
  using Tables = MathTables<T>;
  const Vec<T> n = round_nearest(x * 0.6366197723675814);  // 2/π
  DoubleWord<T> r = exact_sum<T>(as_rounded(x - n * Tables::half_pi[0]), -n * Tables::half_pi[1]);
  r.low -= n * Tables::half_pi[2];
  const DoubleWord<T> r2 = exact_product<T>(r.high, r.high);
  const Vec<T> z = r2.high;
  const auto quadrant = bit_cast<UnsignedBits<T>>(n + (integer_shifter<T> + 1));
  const auto is_sine = (quadrant & 1) == 0;

  // Both series are first·(1 + z·second + z²·tail(z)), where first is r or 1.
  const Vec<T> first = is_sine ? r.high : broadcast(1.0);
  const Vec<T> second = is_sine ? broadcast(-Tables::two_thirds[0] / 4) : broadcast(-0.5);
  const Vec<T> tail =
      is_sine ? fma(z, polynomial<T>(z, Tables::sin_tail), broadcast(-Tables::two_thirds[1] / 4))
              : z * polynomial<T>(z, Tables::cos_tail);
  const DoubleWord<T> power = exact_product<T>(first, z);
  const DoubleWord<T> term = exact_product<T>(power.high, second);
  const DoubleWord<T> sum = exact_sum<T>(first, term.high);
  const Vec<T> slope = is_sine ? 1 - z * (0.5 - z / 24) : r.high * (z / 6 - 1);
  const Vec<T> low =
      fma(fma(first, r2.low, power.low), second + 2 * tail, fma(r.low, slope, sum.low + term.low));
  const DoubleWord<T> size = exact_sum<T>(sum.high, fma(power.high, tail, low));
  const auto flip = quadrant >> 1 << 63;
  return {bit_cast<Vec<T>>(bit_cast<UnsignedBits<T>>(size.high) ^ flip),
          bit_cast<Vec<T>>(bit_cast<UnsignedBits<T>>(size.low) ^ flip)};
}

/// The nearest double, or NaN if the value is tiny or within `margin` units in the last place of a
/// tie.
template <std::same_as<double> T>
LLAS_INLINE Vec<T> unless_near_tie(DoubleWord<T> x, T margin) {
  const Vec<T> stretched = as_rounded(x.high + x.low * (0.5 / (0.5 - margin)));
  const Vec<T> nan = broadcast(not_a_number<T>);
  return stretched == x.high ? (abs<T>(x.high) > 0x1p-20 ? x.high : nan) : nan;
}

/// log(1 - u) and cos(2π·v) as libm rounds them, or NaN where it may round either way.
template <std::same_as<double> T>
void box_muller_factors(Index n, const T* u, const T* v, T* logs, T* cosines) {
  for (Index i = 0; i < n; i += lanes<T>)
    store(logs + i,
          unless_near_tie<T>(precise_log<T>(log_parts<T, false>(1 - load(u + i))), 0x1p-5));
  for (Index i = 0; i < n; i += lanes<T>) {
    store(cosines + i,
          unless_near_tie<T>(precise_cos<T>(in_register<T>(full_turn * load(v + i))), 0x1p-4));
  }
}

/// mean + stddev·√(-2·logs)·cosines, with no step fused.
template <std::same_as<double> T>
void box_muller_product(Index n, const T* logs, const T* cosines, T mean, T stddev, T* values) {
  for (Index i = 0; i < n; i += lanes<T>) {
    store(values + i, mean + in_register<T>(as_rounded(stddev * sqrt(-2 * load(logs + i))) *
                                            load(cosines + i)));
  }
}
