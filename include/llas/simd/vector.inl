// The part of the vector wrapper that is the same for every instruction set. It is included in
// each one's namespace, after that has defined `vector_bytes`.

template <class T>
struct VecOf {
  using Type = T;
};
template <Real T>
struct VecOf<T> {
  using Type = Vector<T, vector_bytes>;
};

/// Real and imaginary parts in turn, as in memory. Its arithmetic is in complex.inl.
template <class T>
struct ComplexVec {
  Vector<RealOf<T>, vector_bytes> parts;
};
template <ComplexOfReal T>
struct VecOf<T> {
  using Type = ComplexVec<T>;
};

/// A register of real or complex floats or doubles. Any other type is a vector of one lane, which
/// lets the same kernels serve integers and long double.
template <class T>
using Vec = typename VecOf<T>::Type;

/// The bits of a Vec<T> as integers. Comparisons give it, and `mask ? a : b` selects by it.
template <Real T>
using Bits = Vector<BitsOf<T>, vector_bytes>;

/// The same bits, for shifts and for sums that may wrap.
template <Real T>
using UnsignedBits = Vector<std::make_unsigned_t<BitsOf<T>>, vector_bytes>;

/// 32-bit lanes, which hold sums or several narrow numbers each.
using Int32s = Bits<float>;
using Uint32s = UnsignedBits<float>;
using Bytes = Vector<std::uint8_t, vector_bytes>;

/// Shuffles that stay inside a group of 16 bytes are the cheap ones on every instruction set.
template <Real T>
using Group = Vector<T, 16>;
template <Real T>
inline constexpr int group_lanes = 16 / bytes_of<T>;

/// The encodings of as many Float16 as a Vec<float> has lanes.
using Halves = Vector<std::uint16_t, vector_bytes / 2>;

template <class T>
inline constexpr int lanes = Vectorized<T> ? vector_bytes / bytes_of<T> : 1;

template <class T>
LLAS_INLINE Vec<T> load(const T* from) {
  if constexpr (Real<T>) {
    return *reinterpret_cast<const typename VectorType<T, vector_bytes>::Unaligned*>(from);
  } else if constexpr (Vectorized<T>) {
    return {load(as_parts(from))};
  } else {
    return *from;
  }
}

/// The elements that fill a vector `Times` times. Only sets with wide vectors take more than 1.
template <int Times, class T>
  requires(Times == 1)
LLAS_INLINE Vec<T> load_repeated(const T* from) {
  return load(from);
}

template <class T>
LLAS_INLINE void store(T* to, Vec<T> value) {
  if constexpr (Real<T>) {
    *reinterpret_cast<typename VectorType<T, vector_bytes>::Unaligned*>(to) = value;
  } else if constexpr (Vectorized<T>) {
    store(as_parts(to), value.parts);
  } else {
    *to = value;
  }
}

/// `value` as the compiler cannot see through it. GCC would otherwise load it anew for each of two
/// uses.
template <class T>
LLAS_INLINE Vec<T> in_register(Vec<T> value) {
  if constexpr (Real<T>) __asm__("" : LLAS_IN_VECTOR_REGISTER(value));
  if constexpr (ComplexOfReal<T>) __asm__("" : LLAS_IN_VECTOR_REGISTER(value.parts));
  return value;
}

/// `value`, which -ffast-math may not merge with the arithmetic that follows: for steps whose
/// rounding is their purpose.
template <class V>
LLAS_INLINE V as_rounded(V value) {
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)
  __asm__("" : LLAS_IN_VECTOR_REGISTER(value));
#endif
  return value;
}

/// The even lanes of one vector, and the odd lanes of another.
template <class V, int... Lane>
LLAS_INLINE V alternate(V even, V odd, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(even, odd, (Lane + Lane % 2 * int{sizeof...(Lane)})...);
}

template <class T>
LLAS_INLINE Vec<T> broadcast(T value) {
  if constexpr (Real<T>) {
    return value - Vec<T>{};  // unlike adding 0, this keeps -0 and so compiles to no arithmetic
  } else if constexpr (Vectorized<T>) {
    return {alternate(broadcast(value.real()), broadcast(value.imag()), LanesOf<Vec<RealOf<T>>>{})};
  } else {
    return value;
  }
}

/// The same bits as another type.
template <class To, class From>
LLAS_INLINE To bit_cast(From value) {
  return __builtin_bit_cast(To, value);
}

/// Lane by lane; gives `b` where either is NaN.
template <class V>
LLAS_INLINE V min(V a, V b) {
  return a < b ? a : b;
}

/// Lane by lane; gives `b` where either is NaN.
template <class V>
LLAS_INLINE V max(V a, V b) {
  return a > b ? a : b;
}

template <class T>
LLAS_INLINE Vec<T> abs(Vec<T> value) {
  if constexpr (Real<T>) {
    return bit_cast<Vec<T>>(bit_cast<Bits<T>>(value) & ~bit_cast<Bits<T>>(broadcast(-T{0})));
  } else if constexpr (std::is_signed_v<T>) {
    return value < 0 ? static_cast<T>(-value) : value;
  } else {
    return value;
  }
}

/// The lanes of four vectors, rounded with halves to even, plus an `offset` from 0 to 255, and
/// saturated. NaN gives 0.
template <class V>
LLAS_INLINE Bytes round_to_bytes(const V (&values)[4], int offset) {
  const V low = broadcast(static_cast<float>(-offset));
  Bytes bytes{};
  LLAS_UNROLL
  for (int i = 0; i < 4; ++i) {
    const auto shifted =
        bit_cast<Uint32s>(min(max(values[i], low), low + 255) + integer_shifter<float>);
    LLAS_UNROLL
    for (int lane = 0; lane < lanes<float>; ++lane)
      bytes[i * lanes<float> + lane] = static_cast<std::uint8_t>(shifted[lane] + offset);
  }
  return bytes;
}

/// The lower (`Which` = 0) or upper half of a vector.
template <int Which, class V, int... Lane>
LLAS_INLINE auto half(V value, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(value, value, (Lane + Which * int{sizeof...(Lane)})...);
}
template <int Which, class V>
LLAS_INLINE auto half(V value) {
  return half<Which>(value, std::make_integer_sequence<int, sizeof(V) / sizeof(value[0]) / 2>{});
}

template <class T, class V>
LLAS_INLINE T sum_lanes(V value) {
  if constexpr (sizeof(V) == sizeof(T)) {
    return value;
  } else if constexpr (sizeof(V) == 2 * sizeof(T)) {
    return value[0] + value[1];
  } else {
    return sum_lanes<T>(half<0>(value) + half<1>(value));
  }
}

/// The largest lane. NaN may or may not win.
template <class T, class V>
LLAS_INLINE T max_lane(V value) {
  if constexpr (sizeof(V) == sizeof(T)) {
    return value;
  } else if constexpr (sizeof(V) == 2 * sizeof(T)) {
    return max<T>(value[0], value[1]);
  } else {
    return max_lane<T>(max(half<0>(value), half<1>(value)));
  }
}

/// The first `count` lanes of `value`, and `filler` in the rest.
template <Real T>
LLAS_INLINE Vec<T> keep_first(Vec<T> value, Index count, T filler) {
  Bits<T> lane{};
  LLAS_UNROLL
  for (int i = 0; i < lanes<T>; ++i) lane[i] = i;
  return lane < static_cast<BitsOf<T>>(count) ? value : broadcast(filler);
}

/// Stores the first `count` lanes (fewer than all) as a half, a quarter and so on.
template <class T, class V>
LLAS_INLINE void store_in_pieces(T* to, V value, Index count) {
  constexpr Index piece = sizeof(V) / sizeof(T) / 2;
  if constexpr (piece == 1) {
    const T lane = value[0];
    if (count != 0) __builtin_memcpy(to, &lane, sizeof lane);
  } else {
    auto rest = half<0>(value);
    if (count >= piece) {
      __builtin_memcpy(to, &rest, sizeof rest);
      if (count == piece) return;
      rest = half<1>(value);
      to += piece;
      count -= piece;
    }
    store_in_pieces(to, rest, count);
  }
}
