/// @file
/// Random tensors. Their values depend on the seed alone.
#pragma once

#include "llas/ops/arrange/join.hpp"
#include "llas/ops/elementwise/math.hpp"
#include "llas/ops/order/sets.hpp"

namespace llas {

/// Whether choice() may draw the same thing twice.
enum class Replacement {
  with,     ///< It may.
  without,  ///< It may not.
};

namespace detail {

__extension__ using Uint128 = unsigned __int128;

/// The values of a Generator that below() takes.
constexpr Index draws_below(std::uint64_t bound) { return bound >> 32 == 0 ? 1 : 2; }

/// A whole number below `bound`, with a bias of less than 2^-32. It never draws again, so each
/// element's place in the stream is known.
inline std::uint64_t below(std::uint64_t bound, Generator& stream) {
  Uint128 scaled = Uint128{stream()} * bound;
  if (draws_below(bound) == 2) scaled += Uint128{stream()} * bound >> 64;
  return static_cast<std::uint64_t>(scaled >> 64);
}

/// `count` distinct numbers below `n` in random order, by the first steps of Fisher and Yates.
template <std::same_as<Index> Position>
Tensor<Position> shuffled_prefix(Position n, Index count, Generator& generator) {
  constexpr Index batch = 64;  // drawn ahead, so that the waits for memory overlap
  Tensor<Position> order = arange<Position>(n);
  Position* const items = order.data();
  for (const Range steps : blocks({0, count}, batch)) {
    Index partners[batch];
    for (Index i = steps.begin; i < steps.end; ++i) {
      __builtin_prefetch(
          items + (partners[i - steps.begin] = i + static_cast<Index>(below(n - i, generator))));
    }
    for (Index i = steps.begin; i < steps.end; ++i)
      std::swap(items[i], items[partners[i - steps.begin]]);
  }
  return count == n ? order : order.slice(0, 0, count).clone();
}

/// The running sums of weights along the last axis, each row of which must have a positive total.
template <RealElement W>
Tensor<double> running_weights(const char* operation, const Tensor<W>& weights) {
  if (weights.rank() == 0 || weights.shape(-1) == 0)
    fail(operation, ": shape ", weights.shape(), " holds no categories");
  if (!all(weights >= 0)) fail(operation, ": a probability is negative or NaN");
  auto sums = scan<BinaryOp::add, double>(operation, weights, -1);
  if (!all((sums.select(-1, -1) > 0) & (sums.select(-1, -1) < infinity<double>))) {
    fail(operation, ": the probabilities sum to 0 or to infinity");
  }
  return sums;
}

}  // namespace detail

/// A new tensor of uniform values from [0, 1).
template <Element T = float>
Tensor<T> rand(const Shape& shape, Generator& generator) {
  return empty<T>(shape).rand_(generator);
}

/// A new tensor of standard normal values.
template <Element T = float>
Tensor<T> randn(const Shape& shape, Generator& generator) {
  return empty<T>(shape).normal_(generator);
}

/// Uniform whole numbers from `low` up to but without `high`.
template <Integer T = Index>
Tensor<T> randint(Index low, Index high, const Shape& shape, Generator& generator) {
  if (low >= high) detail::fail("randint: there is no number from ", low, " up to ", high);
  detail::checked_element<T>("randint", low);
  detail::checked_element<T>("randint", high - 1);
  const std::uint64_t bound = static_cast<std::uint64_t>(high) - low;
  Tensor<T> result = empty<T>(shape);
  detail::fill_random("randint", result, generator, detail::draws_below(bound),
                      [=](Generator stream, Index count, T* to) {
                        for (Index i = 0; i < count; ++i)
                          to[i] = static_cast<T>(low + detail::below(bound, stream));
                      });
  return result;
}

/// The numbers below `n` in random order.
template <Integer Count>
Tensor<Index> permutation(Count n, Generator& generator) {
  if (std::cmp_less(+n, 0)) detail::fail("permutation: the length is negative (", n, ")");
  const auto length = detail::checked_element<Index>("permutation", n);
  return detail::shuffled_prefix(length, length, generator);
}

/// The slices along the first axis in random order.
template <Element T>
Tensor<T> permutation(const Tensor<T>& x, Generator& generator) {
  return x[permutation(x.shape(detail::checked_axis("permutation", 0, x.rank())), generator)];
}

/// A mask in which each element is true with its probability.
template <Real T>
Tensor<bool> bernoulli(const Tensor<T>& probabilities, Generator& generator) {
  if (!probabilities.empty() && !(min(probabilities) >= 0 && max(probabilities) <= 1)) {
    detail::fail("bernoulli: a probability is not between 0 and 1");
  }
  return rand<detail::WithParts<T, double>>(probabilities.shape(), generator) < probabilities;
}

/// The same with one probability for all.
template <Number P>
Tensor<bool> bernoulli(P probability, const Shape& shape, Generator& generator) {
  if (!(probability >= 0 && probability <= 1))
    detail::fail("bernoulli: the probability ", probability, " is not between 0 and 1");
  Tensor<bool> mask = empty<bool>(shape);
  detail::fill_random("bernoulli", mask, generator, 1,
                      [=](Generator stream, Index count, bool* to) {
                        detail::map_draws(count, detail::UnitDraws<>(stream, count).values, to,
                                          [=](double unit) { return unit < probability; });
                      });
  return mask;
}

/// `count` categories for each row of probabilities along the last axis, which they replace. A row
/// need not sum to 1.
template <RealElement W = double>
Tensor<Index> categorical(const Tensor<W>& probabilities, Index count, Generator& generator) {
  const auto sums = detail::running_weights("categorical", probabilities);
  Shape shape = sums.shape();
  const Index categories = std::exchange(shape[-1], count);
  // A share below 1 of the total stays below it, so no category of probability 0 is ever found.
  const auto targets =
      rand<typename decltype(sums)::value_type>(shape, generator) * sums.slice(-1, -1);
  if (sums.rank() == 1) return searchsorted(sums, targets, SearchSide::right);
  Tensor<Index> drawn = empty<Index>(shape);
  detail::for_each_run(sums.size() / categories, count, [&](Index row, int /*threads*/) {
    detail::search_each<SearchSide::right>(wrap(sums.data() + row * categories, {categories}),
                                           targets.data() + row * count, count,
                                           drawn.data() + row * count);
  });
  return drawn;
}

/// One category for each row.
template <RealElement W = double>
Tensor<Index> categorical(const Tensor<W>& probabilities, Generator& generator) {
  return categorical(probabilities, 1, generator).squeeze(-1);
}

/// Uniform draws from the numbers below `n`.
template <Integer Count>
Tensor<Index> choice(Count n, const Shape& shape, Generator& generator,
                     Replacement replacement = Replacement::with) {
  const auto size = detail::checked_element<Index>("choice", n);
  const Index count = shape.numel();
  if (size < (replacement == Replacement::with ? detail::at_most(count, 1) : count)) {
    detail::fail("choice: cannot draw ", count, " from ", n,
                 replacement == Replacement::with ? "" : " without replacement");
  }
  if (replacement == Replacement::with)
    return randint(0, detail::at_least(size, 1), shape, generator);
  if (count > size / 32) return detail::shuffled_prefix(size, count, generator).reshape(shape);
  // Few of many: the first occurrences among draws with replacement.
  auto drawn = empty<std::remove_const_t<decltype(size)>>({0});
  while (drawn.size() < count) {
    drawn = concat({drawn, randint(0, size, {count - drawn.size()}, generator)});
    drawn = drawn[sort(unique_all(drawn).indices)];
  }
  return drawn.reshape(shape);
}

/// Draws from the numbers below `n` with the given probabilities, which need not sum to 1.
template <Integer Count, RealElement W = double>
Tensor<Index> choice(Count n, const Shape& shape, Generator& generator,
                     const Tensor<W>& probabilities, Replacement replacement = Replacement::with) {
  if (probabilities.shape() != Shape{n}) {
    detail::fail("choice: probabilities of shape ", probabilities.shape(), " are given for ", n,
                 " things");
  }
  const Index count = shape.numel();
  const auto sums = detail::running_weights("choice", probabilities);
  if (replacement == Replacement::with)
    return categorical(probabilities, count, generator).reshape(shape);
  if (count > count_nonzero(probabilities)) {
    detail::fail("choice: cannot draw ", count, " without replacement, as only ",
                 count_nonzero(probabilities), " are possible");
  }
  // The first to arrive, of exponential waits with these rates (Efraimidis and Spirakis, 2006).
  using Wait = typename decltype(sums)::value_type;
  const auto waits =
      log(-log1p(-rand<Wait>({n}, generator))) - log(detail::as_type<Wait>(probabilities));
  return topk(waits, count, 0, false).indices.reshape(shape);
}

/// Uniform draws from the slices of `x` along its first axis.
template <Element T>
Tensor<T> choice(const Tensor<T>& x, const Shape& shape, Generator& generator,
                 Replacement replacement = Replacement::with) {
  return x[choice(x.shape(detail::checked_axis("choice", 0, x.rank())), shape, generator,
                  replacement)];
}

/// The same with the given probabilities.
template <Element T, RealElement W = double>
Tensor<T> choice(const Tensor<T>& x, const Shape& shape, Generator& generator,
                 const Tensor<W>& probabilities, Replacement replacement = Replacement::with) {
  return x[choice(x.shape(detail::checked_axis("choice", 0, x.rank())), shape, generator,
                  probabilities, replacement)];
}

}  // namespace llas
