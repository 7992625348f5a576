/// @file
/// NumPy's transforms along one axis or several. Floats give std::complex<float>, and doubles and
/// integers std::complex<double>.
#pragma once

#include <cmath>
#include <complex>
#include <optional>

#include "llas/fft/detail/axis.hpp"

/// Discrete Fourier transforms.
namespace llas::fft {

/// Which direction divides by the length.
enum class Norm {
  backward,  ///< The inverse transform.
  ortho,     ///< Both, by its square root.
  forward,   ///< The forward transform.
};

/// The options of a transform along one axis.
struct Options {
  /// The length of the signal. The input is cut or padded with zeros to suit it.
  std::optional<Index> n{};
  Norm norm = Norm::backward;  ///< The scaling.
};

/// The options of a transform along several axes.
struct ManyOptions {
  Shape shape{};               ///< The length along each of them, if any is given.
  Norm norm = Norm::backward;  ///< The scaling.
};

}  // namespace llas::fft

namespace llas::detail {

enum class Fourier { forward, inverse, of_reals, to_reals };

inline fft::ManyOptions many_options(const fft::Options& options) {
  return {options.n ? Shape{*options.n} : Shape(), options.norm};
}

/// The options that make a transform of or to reals the opposite one of a Hermitian signal.
inline fft::ManyOptions hermitian_options(fft::Options options) {
  using enum fft::Norm;
  options.norm = options.norm == backward ? forward : options.norm == forward ? backward : ortho;
  return many_options(options);
}

/// The length of the signal along each of the axes.
inline Shape signal_lengths(const char* operation, Fourier kind, const Shape& shape,
                            const Axes& axes, Shape lengths) {
  [[maybe_unused]] const AxisSet each_once(operation, axes, shape.rank());
  if (axes.empty()) fail(operation, ": there is no axis to transform");
  if (lengths.empty()) {
    for (const Index axis : axes) lengths.push_back(shape[axis]);
    if (kind == Fourier::to_reals) lengths[-1] = 2 * (lengths[-1] - 1);
  }
  if (lengths.rank() != axes.rank())
    fail(operation, ": lengths ", lengths, " do not match axes ", axes);
  for (const Index n : lengths) {
    if (n < 1)
      fail(operation, ": cannot transform shape ", shape, " along axes ", axes, " at a length of ",
           n);
  }
  return lengths;
}

/// The last of the axes is the one along which the signal is real, if it is.
template <Fourier Kind, Element From>
auto fourier(const char* operation, const Tensor<From>& x, const Axes& axes,
             const fft::ManyOptions& options) {
  using Part = RealOf<Fractional<From>>;
  using T = std::complex<Part>;
  constexpr bool inverse = Kind == Fourier::inverse || Kind == Fourier::to_reals;
  const Shape lengths = signal_lengths(operation, Kind, x.shape(), axes, options.shape);
  const auto axis = [&](int i) { return checked_axis(operation, axes[i], x.rank()); };
  const auto scale = [&](int i) {
    const auto n = static_cast<double>(lengths[i]);
    const bool divides = inverse == (options.norm == fft::Norm::backward);
    return static_cast<Part>(options.norm == fft::Norm::ortho ? 1 / std::sqrt(n)
                             : divides                        ? 1 / n
                                                              : 1);
  };
  const auto along_others = [&](Tensor<T> z) {
    for (int i = axes.rank() - 2; i >= 0; --i)
      z = complex_transform<T>(z, axis(i), lengths[i], inverse, scale(i));
    return z;
  };
  if constexpr (Kind == Fourier::of_reals) {
    return along_others(real_transform<T>(x, axis(-1), lengths[-1], scale(-1)));
  } else if constexpr (Kind == Fourier::to_reals) {
    return inverse_real_transform<T>(along_others(as_type<T>(x)), axis(-1), lengths[-1], scale(-1));
  } else {
    return along_others(complex_transform<T>(x, axis(-1), lengths[-1], inverse, scale(-1)));
  }
}

}  // namespace llas::detail

namespace llas::fft {

/// The transform along `axis`: element k is the sum of x[j]·e^(-2πi·jk / n).
template <Element T>
auto fft(const Tensor<T>& x, Index axis = -1, const Options& options = {}) {
  return detail::fourier<detail::Fourier::forward>("fft", x, axis, detail::many_options(options));
}

/// The inverse of fft().
template <Element T>
auto ifft(const Tensor<T>& x, Index axis = -1, const Options& options = {}) {
  return detail::fourier<detail::Fourier::inverse>("ifft", x, axis, detail::many_options(options));
}

/// The first n / 2 + 1 elements of the transform of reals. The others are their conjugates.
template <RealElement T>
auto rfft(const Tensor<T>& x, Index axis = -1, const Options& options = {}) {
  return detail::fourier<detail::Fourier::of_reals>("rfft", x, axis, detail::many_options(options));
}

/// The inverse of rfft(). A signal of odd length needs it to be given: `irfft(z, -1, {.n = 5})`.
template <Element T>
auto irfft(const Tensor<T>& x, Index axis = -1, const Options& options = {}) {
  return detail::fourier<detail::Fourier::to_reals>("irfft", x, axis,
                                                    detail::many_options(options));
}

/// The transform, which is real, of a Hermitian signal of which `x` is the first half.
template <Element T>
auto hfft(const Tensor<T>& x, Index axis = -1, const Options& options = {}) {
  return detail::fourier<detail::Fourier::to_reals>("hfft", conj(x), axis,
                                                    detail::hermitian_options(options));
}

/// The inverse of hfft().
template <RealElement T>
auto ihfft(const Tensor<T>& x, Index axis = -1, const Options& options = {}) {
  return conj(detail::fourier<detail::Fourier::of_reals>("ihfft", x, axis,
                                                         detail::hermitian_options(options)));
}

/// fft() along each of `axes`.
template <Element T>
auto fftn(const Tensor<T>& x, const Axes& axes, const ManyOptions& options = {}) {
  return detail::fourier<detail::Fourier::forward>("fftn", x, axes, options);
}

/// The same along every axis.
template <Element T, std::same_as<ManyOptions> Settings = ManyOptions>
auto fftn(const Tensor<T>& x, const Settings& options = {}) {
  return fftn(x, detail::all_axes(x.rank()), options);
}

/// The same along the last two.
template <Element T>
auto fft2(const Tensor<T>& x, const ManyOptions& options = {}) {
  return detail::fourier<detail::Fourier::forward>("fft2", x, {-2, -1}, options);
}

/// ifft() along each of `axes`.
template <Element T>
auto ifftn(const Tensor<T>& x, const Axes& axes, const ManyOptions& options = {}) {
  return detail::fourier<detail::Fourier::inverse>("ifftn", x, axes, options);
}

/// The same along every axis.
template <Element T, std::same_as<ManyOptions> Settings = ManyOptions>
auto ifftn(const Tensor<T>& x, const Settings& options = {}) {
  return ifftn(x, detail::all_axes(x.rank()), options);
}

/// The same along the last two.
template <Element T>
auto ifft2(const Tensor<T>& x, const ManyOptions& options = {}) {
  return detail::fourier<detail::Fourier::inverse>("ifft2", x, {-2, -1}, options);
}

/// rfft() along the last of `axes`, and fft() along the others.
template <RealElement T>
auto rfftn(const Tensor<T>& x, const Axes& axes, const ManyOptions& options = {}) {
  return detail::fourier<detail::Fourier::of_reals>("rfftn", x, axes, options);
}

/// The same along every axis.
template <RealElement T, std::same_as<ManyOptions> Settings = ManyOptions>
auto rfftn(const Tensor<T>& x, const Settings& options = {}) {
  return rfftn(x, detail::all_axes(x.rank()), options);
}

/// The same along the last two.
template <RealElement T>
auto rfft2(const Tensor<T>& x, const ManyOptions& options = {}) {
  return detail::fourier<detail::Fourier::of_reals>("rfft2", x, {-2, -1}, options);
}

/// The inverse of rfftn().
template <Element T>
auto irfftn(const Tensor<T>& x, const Axes& axes, const ManyOptions& options = {}) {
  return detail::fourier<detail::Fourier::to_reals>("irfftn", x, axes, options);
}

/// The same along every axis.
template <Element T, std::same_as<ManyOptions> Settings = ManyOptions>
auto irfftn(const Tensor<T>& x, const Settings& options = {}) {
  return irfftn(x, detail::all_axes(x.rank()), options);
}

/// The same along the last two.
template <Element T>
auto irfft2(const Tensor<T>& x, const ManyOptions& options = {}) {
  return detail::fourier<detail::Fourier::to_reals>("irfft2", x, {-2, -1}, options);
}

}  // namespace llas::fft
