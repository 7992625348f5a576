#include "numpy/cases.hpp"

namespace numpy_cases {
namespace {

template <class T>
void shapes(Random& random) {
  const Shape shape = any_shape(random, 2);
  const auto x = let("x", any_tensor<T>(shape, random));
  const auto u = let("u", any_tensor<T>({random.between(0, 9)}, random));
  const auto v = let("v", any_tensor<T>({random.between(1, 9)}, random));
  const Index a = let("a", any_axis(shape, random));
  const Index b = let("b", any_axis(shape, random));
  const Index k = let("k", random.between(-7, 7));
  const Index n = let("n", random.between(0, 4));
  const auto c = let("c", abs(any_tensor<Index>({shape[a]}, random, Values::ties)));
  SAME("np.diagonal(x, k, a, b)", diagonal(x, k, a, b));
  SAME("np.diag(u, k)", diag(u, k));
  SAME("np.diag(x, k)", diag(x, k));
  CLOSE("np.trace(x, k, a, b)", trace(x, k, a, b));
  SAME("np.triu(x, k)", triu(x, k));
  SAME("np.tril(x, k)", tril(x, k));
  SAME("np.tril(u)", tril(u));
  SAME("np.roll(x, k)", roll(x, k));
  SAME("np.roll(x, (k, n), (a, b))", roll(x, {k, n}, {a, b}));
  SAME("np.repeat(x, n, a)", repeat(x, n, a));
  SAME("np.repeat(x, n)", repeat(x, n));
  SAME("np.repeat(x, c, a)", repeat(x, c, a));
  SAME("np.moveaxis(x, (a, 0), (-1, b))", moveaxis(x, {a, 0}, {-1, b}));
  SAME("np.rot90(x, k, (a, b))", rot90(x, k, {a, b}));
  SAME("np.meshgrid(u, v, c)[0]", get<0>(meshgrid(u, v, c)));
  SAME("np.meshgrid(u, v, indexing='ij')[1]", get<1>(meshgrid<GridOrder::ij>(u, v)));
  SAME("np.lib.stride_tricks.sliding_window_view(x, (n, 2), (a, b))",
       sliding_window_view(x, {n, 2}, {a, b}));
  SAME("np.array_split(x, n + 2, a)[n]", array_split(x, n + 2, a)[n]);
  SAME("np.hstack([x, x])", hstack({x, x}));
  SAME("np.hstack([u, v])", hstack({u, v}));
  SAME("np.vstack([u, u])", vstack({u, u}));
  SAME("np.column_stack([v, v])", column_stack({v, v}));
  SAME("np.pad(x, (n, 6), constant_values=3)", pad(x, {{n, 6}}, 3));
  SAME("np.pad(x, (n, 6), 'edge')", pad(x, {{n, 6}}, PadMode::edge));
  SAME("np.pad(x, (n, 6), 'reflect')", pad(x, {{n, 6}}, PadMode::reflect));
  SAME("np.pad(x, (n, 6), 'symmetric')", pad(x, {{n, 6}}, PadMode::symmetric));
  SAME("np.pad(x, (n, 6), 'wrap')", pad(x, {{n, 6}}, PadMode::wrap));
  SAME("np.pad(x, (n, 1), 'maximum')",
       pad(x, {{n, 1}}, [](const auto& part, Index axis) { return max(part, axis); }));
}

}  // namespace

void arrange(Random& random) {
  shapes<float>(random);
  shapes<std::uint8_t>(random);
  const Index n = let("n", random.between(0, 9));
  CLOSE("np.logspace(-1, 2, n)", logspace<double>(-1, 2, n));
}

}  // namespace numpy_cases
