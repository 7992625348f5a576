#include "numpy/cases.hpp"

namespace numpy_cases {
namespace {

template <class T>
void sorting(Random& random) {
  const Shape shape = any_array_shape(random);
  const auto x = let("x", any_tensor<T>(shape, random));
  const auto y = let("y", any_tensor<T>({random.between(0, 40)}, random));
  const Index a = let("a", any_axis(shape, random));
  const Index k = let("k", random.between(0, shape[a]));
  SAME("np.sort(x, a)", sort(x, a));
  SAME("np.flip(np.sort(x, a), a)", sort(x, a, true));
  SAME("np.argsort(x, a, stable=True)", argsort(x, a));
  SAME("x.shape[a] - 1 - np.flip(np.argsort(np.flip(x, a), a, stable=True), a)",
       argsort(x, a, true));
  SAME("np.argsort(x, a, stable=True).take(range(k), a)", topk(x, k, a, false).indices);
  SAME("np.flip(np.sort(x, a), a).take(range(k), a)", topk(x, k, a).values);
  SAME("np.unique(x)", unique(x));
  SAME("np.unique(x, return_counts=True)[1]", unique_counts(x).counts);
  SAME("np.unique(x, return_index=True)[1]", unique_all(x).indices);
  SAME("np.unique(x, return_inverse=True)[1]", unique_all(x).inverse_indices);
  SAME("np.searchsorted(np.sort(y), x)", searchsorted(sort(y), x));
  SAME("np.searchsorted(np.sort(y), x, 'right')", searchsorted(sort(y), x, SearchSide::right));
  SAME("np.isin(x, y)", isin(x, y));
}

template <class T>
void quantiles(Random& random) {
  const Shape shape = any_array_shape(random);
  // NumPy's interpolation makes NaN of an infinity.
  auto x = any_tensor<T>(shape, random);
  let("x", x.put_(isinf(x), 0));
  const Index a = let("a", any_axis(shape, random));
  const double q = let("q", static_cast<double>(random.between(0, 12)) / 12);
  CLOSE("np.median(x, a)", median(x, a));
  if (x.empty()) return;  // NumPy's other functions throw, where the median is NaN
  CLOSE("np.median(x)", median(x));
  CLOSE("np.median(x, (0, -1), keepdims=True)", median(x, {0, -1}, true));
  CLOSE("np.quantile(wide(x), q, a)", quantile(x, q, a));
  CLOSE("np.quantile(wide(x), [0.9, q, 0.1, 0.11], a)", quantile(x, {0.9, q, 0.1, 0.11}, a));
  CLOSE("np.nanmedian(x, a)", nanmedian(x, a));
  CLOSE("np.nanquantile(wide(x), [q, 1])", nanquantile(x, {q, 1.0}));
}

void sets(Random& random) {
  const auto x = let(
      "x", any_tensor<int>({random.between(1, 30), random.between(1, 3)}, random, Values::ties));
  const auto y = let("y", any_tensor<int>({random.between(0, 5)}, random));
  const Index a = let("a", random.between(0, 1));
  SAME("np.unique(x, axis=a)", unique(x, a));
  SAME("np.unique(x, return_inverse=True, axis=a)[1].ravel()", unique_all(x, a).inverse_indices);
  SAME("np.lexsort(x.T)", lexsort(x.transpose()));
  SAME("np.union1d(x, y)", union1d(x, y));
  SAME("np.intersect1d(x, y)", intersect1d(x, y));
  SAME("np.setdiff1d(x, y)", setdiff1d(x, y));
  SAME("np.isin(x * 100000, y * 100000)", isin(x * 100000, y * 100000));
  SAME("np.digitize(x, [-1, 0.5, 2])", digitize(x, {-1, 0.5, 2}));
  SAME("np.digitize(x, [2, 0.5, -1], True)", digitize(x, {2, 0.5, -1}, true));
}

}  // namespace

void order(Random& random) {
  sorting<float>(random);
  sorting<double>(random);
  sorting<std::int32_t>(random);
  quantiles<float>(random);
  quantiles<std::int32_t>(random);
  sets(random);
}

}  // namespace numpy_cases
