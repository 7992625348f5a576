#include "numpy/cases.hpp"

namespace numpy_cases {
namespace {

template <class T>
void subscripts(Random& random) {
  const Shape shape = any_shape(random, 3);
  const auto x = let("x", any_tensor<T>(shape, random));
  const Shape picks = any_shape(random, 0, 2);
  const auto i = let("i", any_indices(picks, shape[0], random));
  const auto j = let("j", any_indices(any_broadcast_source(picks, random), shape[2], random));
  const auto m = let("m", any_tensor<float>(detail::extents_between(
                                                shape, 0, static_cast<int>(random.between(0, 3))),
                                            random) > 0);
  const auto n = let("n", any_tensor<float>({shape[1], shape[2]}, random) > 0);
  const Index a = let("a", random.between(-6, 6));
  const Index b = let("b", random.between(-6, 6));
  const Index c = let("c", random.pick<Index>({1, 2, -1, -3}));
  const Index k = let("k", random.between(-1, 1));
  SAME("x[a:b:c, ..., None, k]", x.index(Slice{a, b, c}, ellipsis, new_axis, k));
  SAME("x[k, None, ::c]", x.index(k, new_axis, Slice{.step = c}));
  SAME("x[a:]", x[Slice{a}]);
  SAME("x[m]", x[m]);
  SAME("x[:, n]", x.index(Slice{}, n));
  SAME("x[x > 0]", x[x > 0]);
  SAME("put(x, x > 0, 2)", x.clone().put_(x > 0, 2));
  SAME("add_at(x, x > 0, 2)", x.clone().add_at_(x > 0, 2));
  SAME("put(x, m, x[m] * 2)", x.transpose().clone().transpose().put_(m, x[m] * 2));
  SAME("put(x, s[a:b, k], 1)", x.clone().put_(Slice{a, b}, k, 1));
  if (x.empty() || picks.numel() == 0) return;  // NumPy then leaves some indices unchecked
  SAME("x[i]", x[i]);
  SAME("x[i, a:b, j]", x.index(i, Slice{a, b}, j));
  SAME("x[i, k, j]", x.index(i, k, j));
  SAME("x[None, k, :, j]", x.index(new_axis, k, Slice{}, j));
  SAME("x[::c, k, j]", x.index(Slice{.step = c}, k, j));
  SAME("x[:, k, None, j, ...]", x.index(Slice{}, k, new_axis, j, ellipsis));
  SAME("x[k, n]", x.index(k, n));
  SAME("np.take(x, j, 2)", take(x, j, 2));
  SAME("np.take(x, i)", take(x, i));
  SAME("np.delete(x, j.ravel(), 2)", drop(x, j, 2));
  SAME("put(x, i, 1)", x.clone().put_(i, 1));
  SAME("put(x, i, x[0])", x.clone().put_(i, x[0]));
  SAME("put(x, s[i, :, j], x[i, ::-1, j])",
       x.clone().put_(i, Slice{}, j, x.index(i, Slice{.step = -1}, j)));
  SAME("add_at(x, i, x[i])", x.clone().add_at_(i, x[i]));
  SAME("add_at(x, s[:, :, j], 3)", x.clone().add_at_(Slice{}, Slice{}, j, 3));
}

template <class T>
void along_an_axis(Random& random) {
  const Shape shape = any_array_shape(random);
  const auto x = let("x", any_tensor<T>(shape, random));
  const Index a = let("a", any_axis(shape, random));
  SAME("np.flatnonzero(x)", flatnonzero(x));
  SAME("np.nonzero(x)[a]", nonzero(x)[(a + x.rank()) % x.rank()]);
  SAME("np.argwhere(x)", argwhere(x));
  SAME("np.count_nonzero(x, a)", count_nonzero(x, a));
  if (x.empty()) return;
  Shape picks = shape;
  for (Index& extent : picks) extent = random.between(0, 3) == 0 ? 1 : extent;
  picks[a] = random.between(0, 7);
  const auto i = let("i", any_indices(picks, shape[a], random));
  const auto v = let("v", any_tensor<T>(picks, random, Values::ties));
  auto y = x.clone();
  SAME("np.take_along_axis(x, i, a)", take_along_axis(x, i, a));
  SAME("put(x, along(i, a, x.shape), v)", (put_along_axis(y, i, v, a), y));
  SAME("add_at(x, along(i, a, x.shape), v)", (add_along_axis(y.copy_(x), i, v, a), y));
}

}  // namespace

void indexing(Random& random) {
  subscripts<float>(random);
  subscripts<std::int16_t>(random);
  along_an_axis<double>(random);
}

}  // namespace numpy_cases
