#include "llas/fft.hpp"

#include "numpy/cases.hpp"

namespace numpy_cases {
namespace {

template <class T>
void transforms(Random& random) {
  Shape shape = any_shape(random, 1, 3);
  const Index a = let("a", any_axis(shape, random));
  const Index lengths[] = {random.between(1, 140), random.between(1, 140),
                           random.between(100, 2500), Index{1} << random.between(0, 12)};
  if (shape.numel() < 60) shape[a] = lengths[random.between(0, 3)];
  const auto x = let("x", any_tensor<T>(shape, random, Values::plain));
  const auto z = let("z", any_tensor<std::complex<T>>(shape, random));
  const Index n = let("n", random.between(0, 300));
  const Index k = let("k", random.between(0, 2));
  const auto norm = static_cast<fft::Norm>(k);
  CLOSE("np.fft.fft(wide(z), axis=a)", fft::fft(z, a));
  CLOSE("np.fft.fft(wide(x), n, a, 'ortho')", fft::fft(x, a, {n, fft::Norm::ortho}));
  CLOSE("np.fft.ifft(wide(z), None, a, ['backward', 'ortho', 'forward'][k])",
        fft::ifft(z, a, {.norm = norm}));
  CLOSE("np.fft.rfft(wide(x), axis=a)", fft::rfft(x, a));
  CLOSE("np.fft.rfft(wide(x), n, a, ['backward', 'ortho', 'forward'][k])",
        fft::rfft(x, a, {n, norm}));
  CLOSE("np.fft.irfft(wide(z), axis=a, norm='forward')",
        fft::irfft(z, a, {.norm = fft::Norm::forward}));
  CLOSE("np.fft.ihfft(wide(x), axis=a)", fft::ihfft(x, a));
  CLOSE("np.fft.fftn(wide(z))", fft::fftn(z));
  CLOSE("np.fft.ifft2(wide(z), norm='ortho')", fft::ifft2(z, {.norm = fft::Norm::ortho}));
  CLOSE("np.fft.rfft2(wide(x), (5, n))", fft::rfft2(x, {.shape = {5, n}}));
  SAME("np.fft.fftshift(x)", fft::fftshift(x));
  SAME("np.fft.ifftshift(x, a)", fft::ifftshift(x, a));
  CLOSE("np.fft.fftfreq(n, 0.1)", fft::fftfreq<T>(n, 0.1));
  CLOSE("np.fft.rfftfreq(n)", fft::rfftfreq<T>(n));
  if (z.empty()) return;  // of which NumPy's inverse reads memory that it has not written
  CLOSE("np.fft.irfft(wide(z), n, a)", fft::irfft(z, a, {.n = n}));
  CLOSE("np.fft.hfft(wide(z), n, a)", fft::hfft(z, a, {.n = n}));
  if (z.rank() > 1) CLOSE("np.fft.irfftn(wide(z), axes=(-1, 0))", fft::irfftn(z, {-1, 0}));
}

}  // namespace

void fourier(Random& random) {
  transforms<float>(random);
  transforms<double>(random);
}

}  // namespace numpy_cases
