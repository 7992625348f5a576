// Writes operands and results to standard output, each beside its name or its NumPy expression, for
// compare.py to check.
#pragma once

#include <cmath>
#include <iostream>
#include <string>

#include "support/views.hpp"

namespace numpy_cases {

using namespace llas;
using testing::any_broadcast_source;
using testing::any_shape;
using testing::Random;

inline void write(const char* kind, const char* text, DType type, const Shape& shape,
                  const void* data) {
  std::cout << kind << ' ' << text << '\n' << numpy_name(type);
  for (const Index extent : shape) std::cout << ' ' << extent;
  std::cout << '\n';
  std::cout.write(static_cast<const char*>(data), row_bytes(type, shape.numel()));
}

template <class T>
[[gnu::noinline]] void write(const char* kind, const char* text, const Tensor<T>& x) {
  write(kind, text, dtype_of<T>, x.shape(), x.contiguous().data());
}

template <Element T>
void write(const char* kind, const char* text, T value) {
  write(kind, text, dtype_of<T>, Shape(), &value);
}

/// Gives a tensor or a number its name in the expressions.
template <class T>
T let(const char* name, T value) {
  write(AnyTensor<T> ? "tensor" : "number", name, value);
  return value;
}

[[gnu::noinline]] inline void attempt(const char* kind, const char* text,
                                      detail::FunctionRef<void()> record) {
  try {
    record();
  } catch (const Error& error) {
    std::cout << kind << ' ' << text << "\nerror " << error.what() << '\n';
  }
}

/// The same type and values.
#define SAME(numpy, ...) attempt("same", numpy, [&] { write("same", numpy, __VA_ARGS__); })
/// The same but for rounding.
#define CLOSE(numpy, ...) attempt("close", numpy, [&] { write("close", numpy, __VA_ARGS__); })

enum class Values { plain, ties, special };

/// A strided view of values that may hold many ties, and NaN, infinities and both zeros too.
template <class T>
[[gnu::noinline]] Tensor<T> any_tensor(const Shape& shape, Random& random, Values kind) {
  Tensor<T> x = testing::any_view<T>(shape, random);
  if constexpr (!Complex<T>) {
    const float rare[] = {NAN, -NAN, INFINITY, -INFINITY, -0.F};
    for (T& value : x) {
      if (kind != Values::plain)
        value = static_cast<T>(random.between(std::is_signed_v<T> ? -3 : 0, 4));
      if (Real<T> && kind == Values::special && random.between(0, 9) == 0)
        value = static_cast<T>(rare[random.between(0, 4)]);
    }
  }
  return x;
}

template <class T>
Tensor<T> any_tensor(const Shape& shape, Random& random) {
  return any_tensor<T>(shape, random, random.pick({Values::plain, Values::ties, Values::special}));
}

/// Mostly small shapes of at least one axis, and now and then one that is long enough for every
/// loop.
inline Shape any_array_shape(Random& random) {
  if (random.between(0, 7) > 0) return any_shape(random, 1);
  Shape shape{random.between(1, 3), random.between(250, 1300)};
  if (random.coin()) std::swap(shape[0], shape[1]);
  return shape;
}

inline Index any_axis(const Shape& shape, Random& random) {
  return random.between(-shape.rank(), shape.rank() - 1);
}

/// Indices along an axis of this extent, of which some count from the end and a rare one is beyond
/// it.
inline Tensor<Index> any_indices(const Shape& shape, Index extent, Random& random) {
  Tensor<Index> indices = testing::any_view<Index>(shape, random);
  const Index least = random.coin() ? 0 : -extent;
  const Index most = extent - (extent == 0 || random.between(0, 19) == 0 ? 0 : 1);
  for (Index& index : indices) index = random.between(least, most);
  return indices;
}

void arrange(Random& random);
void elementwise(Random& random);
void fourier(Random& random);
void indexing(Random& random);
void order(Random& random);
void products(Random& random);
void statistics(Random& random);

}  // namespace numpy_cases
