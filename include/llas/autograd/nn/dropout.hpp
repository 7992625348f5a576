/// @file
/// Dropout on Var.
#pragma once

#include "llas/autograd/detail/draws.hpp"
#include "llas/autograd/nn/activations.hpp"
#include "llas/kernels/train/dropout.hpp"

namespace llas {

namespace detail {

/// Zeroes the elements that the values of `stream` pick, and scales up the others.
template <Real T>
Var<T> drop(Var<T> x, double probability, Generator stream) {
  using Word = std::make_unsigned_t<BitsOf<T>>;
  constexpr Index per_value = 8 / bytes_of<T>;
  Operation<T> operation("dropout");
  operation.add(x, [=](Var<T> g) { return drop(std::move(g), probability, stream); });
  const Tensor<T> values = release(x).contiguous();
  Tensor<T> out = room_for_result(values);
  const bool keeps_some = probability < 1;
  const Word threshold =
      keeps_some ? static_cast<Word>(__builtin_ldexp(probability, 8 * sizeof(T))) : ~Word{0};
  const auto scale = static_cast<T>(keeps_some ? 1 / (1 - probability) : 0);
  const int threads = threads_for(static_cast<double>(out.size()), tuning().grain.math_elements);
  parallel_ranges(out.size(), 64, threads, [&](Range part) {
    LLAS_DISPATCH(drop_elements<T>)(part.size(), values.data() + part.begin,
                                    state_of(stream) + part.begin / per_value * splitmix_step,
                                    threshold, scale, out.data() + part.begin);
  });
  return operation.finish(std::move(out));
}

inline void check_probability(const char* operation, double probability) {
  if (!(probability >= 0 && probability <= 1))
    fail(operation, ": the probability ", probability, " is not from 0 to 1");
}

}  // namespace detail

namespace nn {

/// Zeroes each element with that probability, and divides the others by 1 - `probability`.
template <Real T>
Var<T> dropout(Var<T> x, double probability, Generator& generator) {
  detail::check_probability("dropout", probability);
  if (probability == 0) return x;
  const Generator stream = detail::Draws::take(generator, x.size());
  return detail::in_memory_order(std::move(x), [&](Var<T> dense) {
    return detail::drop(std::move(dense), probability, stream);
  });
}

}  // namespace nn

}  // namespace llas
