// The elementary functions by name. Each family builds on those before it.

#include "llas/kernels/math/rounding.inl"

#include "llas/kernels/math/exponential.inl"

#include "llas/kernels/math/hyperbolic.inl"
#include "llas/kernels/math/power.inl"
#include "llas/kernels/math/trigonometric.inl"

template <MathFunction Function, Real T>
LLAS_INLINE Vec<T> evaluate(Vec<T> x) {
  if constexpr (Function == MathFunction::abs) return abs<T>(x);
  if constexpr (Function == MathFunction::negate) return -x;
  if constexpr (Function == MathFunction::floor) return floor<T>(x);
  if constexpr (Function == MathFunction::ceil) return ceil<T>(x);
  if constexpr (Function == MathFunction::trunc) return trunc<T>(x);
  if constexpr (Function == MathFunction::round) return round<T>(x);
  if constexpr (Function == MathFunction::sqrt) return sqrt(x);
  if constexpr (Function == MathFunction::cbrt) return cbrt<T>(x);
  if constexpr (Function == MathFunction::exp) return exp<T>(x);
  if constexpr (Function == MathFunction::exp2) return exp2<T>(x);
  if constexpr (Function == MathFunction::expm1) return expm1<T>(x);
  if constexpr (Function == MathFunction::log) return log<T>(x);
  if constexpr (Function == MathFunction::log2) return log2<T>(x);
  if constexpr (Function == MathFunction::log10) return log10<T>(x);
  if constexpr (Function == MathFunction::log1p) return log1p<T>(x);
  if constexpr (Function == MathFunction::sigmoid) return sigmoid<T>(x);
  if constexpr (Function == MathFunction::erf) return erf<T>(x);
  if constexpr (Function == MathFunction::sin) return circular<Function, T>(x);
  if constexpr (Function == MathFunction::cos) return circular<Function, T>(x);
  if constexpr (Function == MathFunction::tan) return circular<Function, T>(x);
  if constexpr (Function == MathFunction::asin) return asin<T>(x);
  if constexpr (Function == MathFunction::acos) return acos<T>(x);
  if constexpr (Function == MathFunction::atan) return atan<T>(x);
  if constexpr (Function == MathFunction::sinh) return sinh<T>(x);
  if constexpr (Function == MathFunction::cosh) return cosh<T>(x);
  if constexpr (Function == MathFunction::tanh) return tanh<T>(x);
  if constexpr (Function == MathFunction::asinh) return asinh<T>(x);
  if constexpr (Function == MathFunction::acosh) return acosh<T>(x);
  if constexpr (Function == MathFunction::atanh) return atanh<T>(x);
}

/// y[i] = Function(x[i]) for `n` contiguous elements. `y` may be `x`.
template <MathFunction Function, Real T>
void map_math(Index n, const T* x, T* y) {
  Index i = 0;
  for (; i + lanes<T> <= n; i += lanes<T>) store(y + i, evaluate<Function, T>(load(x + i)));
  if (i < n) store_first(y + i, evaluate<Function, T>(load_first(x + i, n - i)), n - i);
}

template <BinaryFunction Function, Real T>
LLAS_INLINE Vec<T> evaluate(Vec<T> a, Vec<T> b) {
  if constexpr (Function == BinaryFunction::hypot) return hypot<T>(a, b);
  if constexpr (Function == BinaryFunction::atan2) return atan2<T>(a, b);
  if constexpr (Function == BinaryFunction::logaddexp) return logaddexp<T>(a, b);
}

template <BinaryFunction Function, Real T>
void math_chunks(const Chunks& shared_chunks, const void* /*function*/) {
  const Chunks chunks = shared_chunks;  // a local copy cannot alias the output
  for (Index chunk = 0; chunk < chunks.count; ++chunk) {
    T* const out = chunks.at<T>(0, chunk);
    const T* const a = chunks.at<T>(1, chunk);
    const T* const b = chunks.at<T>(2, chunk);
    if constexpr (Function == BinaryFunction::pow) {
      pow_chunk(a, b, out);
    } else {
      for (Index i = 0; i < chunk_elements; i += lanes<T>)
        store(out + i, evaluate<Function, T>(load(a + i), load(b + i)));
    }
  }
}
