#include "numpy/cases.hpp"

namespace numpy_cases {
namespace {

template <class T>
void reductions(Random& random) {
  const Shape shape = any_array_shape(random);
  const auto x = let("x", any_tensor<T>(shape, random));
  const Index a = let("a", any_axis(shape, random));
  const Index n = let("n", random.between(0, 3));
  CLOSE("np.std(np.longdouble(x), a, ddof=1, keepdims=True)", llas::std(x, a, true, 1));
  SAME("np.ptp(x, a)", ptp(x, a));
  SAME("np.argmax(x, a)", argmax(x, a));
  SAME("np.argmin(x)", argmin(x));
  SAME("np.any(x > 3, a)", any(x > 3, a));
  SAME("np.maximum.accumulate(x, a)", cummax(x, a));
  SAME("np.minimum.accumulate(x, a)", cummin(x, a));
  SAME("np.diff(x, n, a)", diff(x, n, a));
  if constexpr (std::integral<T>) {
    SAME("np.sum(x, a)", sum(x, a));
    SAME("np.prod(x, a)", prod(x, a));
    SAME("np.cumsum(x, a)", cumsum(x, a));
    SAME("np.cumprod(x)", cumprod(x));
  } else {
    CLOSE("np.cumsum(wide(x), a)", cumsum(x, a));
    CLOSE("np.prod(wide(x[..., :9]), -1)", prod(x.slice(-1, 0, 9), -1));
    CLOSE("np.nanprod(wide(x[:9]), 0)", nanprod(x.slice(0, 0, 9), 0));
    CLOSE("np.cumprod(wide(x[:9]), 0)", cumprod(x.slice(0, 0, 9), 0));
    CLOSE("np.nansum(wide(x), a)", nansum(x, a));
    CLOSE("np.nanmean(wide(x), a)", nanmean(x, a));
    CLOSE("np.nanstd(np.longdouble(x), a, ddof=1)", nanstd(x, a, false, 1));
    SAME("np.nanmin(x, a)", nanmin(x, a));
    SAME("np.nanmax(x)", nanmax(x));
    SAME("np.nanargmax(np.where(x == -np.inf, -9, x), a)",
         nanargmax(where(x == -INFINITY, -9, x), a));
    CLOSE("np.logaddexp.reduce(wide(x), a)", logsumexp(x, a));
    if (!any(isinf(x)))
      CLOSE("x - np.logaddexp.reduce(wide(x), a, keepdims=True)", log_softmax(x, a));
  }
}

template <class T>
void samples(Random& random) {
  const Index n = random.between(2, 60);
  const auto x = let("x", any_tensor<T>({random.between(2, 6), n}, random, Values::plain));
  const auto u = let("u", any_tensor<T>({n}, random, Values::plain));
  const auto v = let("v", any_tensor<T>({random.between(1, 12)}, random, Values::plain));
  const auto t = let("t", cumsum(abs(u) + 0.5) - 3);
  const auto z = let("z", any_tensor<T>(any_array_shape(random), random));
  const auto c = let("c", abs(any_tensor<std::int32_t>({n}, random, Values::ties)));
  const Index k = let("k", random.between(1, 12));
  CLOSE("np.cov(x)", cov(x));
  CLOSE("np.cov(x.T, rowvar=False, ddof=0)", cov(x.transpose(), {.rowvar = false, .ddof = 0}));
  CLOSE("np.cov(u)", cov(u));
  CLOSE("np.corrcoef(x, u)", corrcoef(x, u));
  CLOSE("np.average(wide(x), 1, abs(u))", average(x, abs(u), 1));
  SAME("np.bincount(c, minlength=k)", bincount(c, k));
  CLOSE("np.bincount(c, u)", bincount(c, u));
  SAME("np.histogram(z, k)[0]", histogram(z, k).counts);
  SAME("np.histogram(z, k)[1]", histogram(z, k).edges);
  SAME("np.histogram(z, k, (-2, 1))[0]", histogram(z, k, -2, 1).counts);
  SAME("np.histogram(z, [-2, 0, 0.5, 3])[0]", histogram(z, {-2, 0, 0.5, 3}).counts);
  CLOSE("np.histogram(u, t, weights=wide(t))[0]", histogram(u, t, t).counts);
  CLOSE("np.interp(z, t, u)", interp(z, t, u));
  CLOSE("np.interp(z, [-1, 0, 2], [1, 5, 2], -7, 7)", interp(z, {-1, 0, 2}, {1, 5, 2}, -7, 7));
  CLOSE("np.gradient(wide(x), 0.5, axis=0)", gradient(x, 0.5, 0));
  CLOSE("np.gradient(wide(x), wide(t), axis=1)", gradient(x, t));
  CLOSE("np.trapezoid(wide(x), dx=2, axis=0)", trapezoid(x, 2, 0));
  CLOSE("np.trapezoid(wide(x), wide(t))", trapezoid(x, t));
  CLOSE("np.polyval(wide(v), wide(x))", polyval(v, x));
  CLOSE("np.convolve(wide(u), v, 'full')", convolve(u, v, ConvolveMode::full));
  CLOSE("np.convolve(wide(u), v, 'same')", convolve(u, v, ConvolveMode::same));
  CLOSE("np.convolve(wide(u), v, 'valid')", convolve(u, v, ConvolveMode::valid));
  CLOSE("np.correlate(wide(u), v, 'full')", correlate(u, v, ConvolveMode::full));
  CLOSE("np.correlate(wide(u), v, 'same')", correlate(u, v, ConvolveMode::same));
  CLOSE("np.correlate(wide(u), v, 'valid')", correlate(u, v, ConvolveMode::valid));
}

void narrow_and_extreme(Random& random) {
  const auto p = let("p", any_tensor<std::uint8_t>({random.between(3, 200)}, random) * 50);
  const auto q = let("q", any_tensor<double>({random.between(50, 100)}, random, Values::plain));
  const auto u = let("u", any_tensor<float>(p.shape(), random, Values::plain));
  const auto t = let("t", cumsum(p + 1).astype<Index>() + 1'700'000'000);
  CLOSE("np.convolve(p, [1.0, 2, 1])", convolve(p, {1, 2, 1}));
  CLOSE("np.convolve(p, q, 'same')", convolve(p, q, ConvolveMode::same));
  CLOSE("np.correlate(p, q, 'valid') / 1000", correlate(p, q) / 1000);
  SAME("np.isin(p, [306, 100])", isin(p, {306, 100}));
  CLOSE("np.cov(t, u)", cov(t, u));
  CLOSE("np.cov(wide(u) * 1e19)", cov(u * 1e19));
  CLOSE("np.corrcoef(t, u)", corrcoef(t, u * 1e-24));
  CLOSE("np.corrcoef(p + u, u)", corrcoef((p + u) * 1e20, u));
  CLOSE("np.trapezoid(wide(u), t + 2**60) / t.size",
        trapezoid(u.astype<double>(), t + (Index{1} << 60)) / t.size());
  SAME("np.pad(p, 2, 'mean')",
       pad(p, {{2}}, [](const auto& part, Index axis) { return mean(part, axis); }));
  SAME("np.searchsorted(t[::2], t[1])", searchsorted(t[Slice{.step = 2}], t(1)));
  SAME("np.linspace(0, 1, p.size, endpoint=False)", linspace<double>(0, 1, p.size(), false));
  SAME("(p > 0)[None] @ (u > 0.9)", matmul((p > 0).unsqueeze(0), u > 0.9));
  SAME("np.clip(u, -u * u, u * u)", clamp(u, -u * u, u * u));
  CLOSE("np.interp(0.5, [0, 1], u[:2])", interp(0.5, {0, 1}, u[Slice{0, 2}]));
}

}  // namespace

void statistics(Random& random) {
  reductions<float>(random);
  reductions<double>(random);
  reductions<std::uint8_t>(random);
  reductions<std::int32_t>(random);
  samples<float>(random);
  narrow_and_extreme(random);
}

}  // namespace numpy_cases
