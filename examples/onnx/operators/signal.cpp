// Fourier transforms and their windows, which compute in double.
#include <llas/fft.hpp>
#include <numbers>

#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

using Spectrum = Tensor<std::complex<double>>;

/// ONNX keeps the parts of a signal along the last axis: one if it is real, and otherwise two.
Tensor<double> signal_parts(const Value& x) {
  if (!is_real(x.type())) refuse_type(x.type());
  require(x.rank() >= 2 && (x.shape().back() == 1 || x.shape().back() == 2),
          "the signal's last axis must hold one or two parts");
  return x.as<double>();
}

Spectrum from_parts(const Tensor<double>& parts) {
  const Tensor<double> real = parts.select(-1, 0);
  Spectrum z(real.shape());
  llas::real(z).copy_(real);
  if (parts.shape(-1) == 2) llas::imag(z).copy_(parts.select(-1, 1));
  return z;
}

Value to_parts(const Spectrum& z, DType type) {
  return cast(concat({llas::real(z).unsqueeze(-1), llas::imag(z).unsqueeze(-1)}, z.rank()), type);
}

Spectrum forward_transform(const Spectrum& z, int axis, Index length, bool is_one_sided) {
  return llas::fft::fft(z, axis, {.n = length})
      .slice(axis, 0, is_one_sided ? length / 2 + 1 : length);
}

Kernel dft(Setup& node) {
  return [usual_axis = node.opset < 20 ? node.integer("axis", 1) : -2,
          is_inverse = node.flag("inverse"), is_one_sided = node.flag("onesided")](Call& call) {
    const DType type = call.stored(0).type();
    const Spectrum z = from_parts(signal_parts(call.input(0)));
    const int axis = normalized(call.has_input(2) ? call.integer(2) : usual_axis, z.rank() + 1);
    require(axis < z.rank(), "the last axis cannot be transformed");
    const auto length = call.has_input(1) ? std::optional(call.integer(1)) : std::nullopt;
    if (!is_inverse)
      return to_parts(forward_transform(z, axis, length.value_or(z.shape(axis)), is_one_sided),
                      type);
    if (!is_one_sided) return to_parts(llas::fft::ifft(z, axis, {.n = length}), type);
    return cast(Value(llas::fft::irfft(z, axis, {.n = length}).unsqueeze(-1)), type);
  };
}

Kernel stft(Setup& node) {
  return [is_one_sided = node.flag("onesided", true)](Call& call) {
    const Value x = call.input(0);
    // Exporters leave out the last axis of a real signal.
    const Tensor<double> parts =
        signal_parts(x.rank() == 2 ? reshape(x, {x.shape()[0], x.shape()[1], 1}) : x);
    require(parts.rank() == 3, "the signal must be of rank 2 or 3");
    const Index step = call.integer(1);
    const bool has_window = call.has_input(2);
    const Index length = call.has_input(3) ? call.integer(3)
                         : has_window      ? call.stored(2).size()
                                           : parts.shape(1);
    require(step > 0 && length > 0, "the frames' step and length must be positive");
    require(length <= parts.shape(1), "the signal is shorter than a frame");
    require(!has_window || call.stored(2).shape() == Shape{length},
            "the window does not match the frames");
    Tensor<double> frames = llas::sliding_window_view(parts, {length}, {1})
                                .slice(1, 0, parts.shape(1), step)
                                .transpose(2, 3);
    if (has_window) frames = frames * call.stored(2).as<double>().unsqueeze(1);
    return to_parts(forward_transform(from_parts(frames), 2, length, is_one_sided), x.type());
  };
}

/// a₀ - a₁·cos(θ) + a₂·cos(2θ), over one turn.
Prepare cosine_window(double a0, double a1, double a2) {
  return [=](Setup& node) -> Kernel {
    return [=, type = node.type("output_datatype").value_or(DType::f32),
            is_periodic = node.flag("periodic", true)](Call& call) {
      Tensor<double> window(Shape{call.integer(0)});
      const auto period = static_cast<double>(window.size() - (is_periodic ? 0 : 1));
      for (Index i = 0; i < window.size(); ++i) {
        const double angle = 2 * std::numbers::pi * static_cast<double>(i) / period;
        window(i) = a0 - a1 * std::cos(angle) + a2 * std::cos(2 * angle);
      }
      return cast(Value(window), type);
    };
  };
}

Kernel hamming_window(Setup& node) {
  if (node.opset < 29) return cosine_window(25. / 46, 21. / 46, 0)(node);
  return cosine_window(node.real("alpha", 0.54F), node.real("beta", 0.46F), 0)(node);
}

/// Triangles whose corners lie on whole bins, where ONNX's reference implementation puts them.
Kernel mel_weight_matrix(Setup& node) {
  return [type = node.type("output_datatype").value_or(DType::f32)](Call& call) {
    const Index bands = call.integer(0);
    const Index length = call.integer(1);
    const double rate = call.real(2);
    require(bands >= 0 && length > 0 && rate > 0, "its sizes and its rate must be positive");
    const auto mel = [](double hertz) { return 2595 * std::log10(1 + hertz / 700); };
    const double lowest = mel(call.real(3));
    const double spacing = (mel(call.real(4)) - lowest) / (static_cast<double>(bands) + 2);
    require(spacing >= 0, "its edges are not in order");
    Tensor<double> weights(Shape{length / 2 + 1, bands});
    const auto corner = [&](Index i) {
      const double hertz =
          700 * (std::pow(10, (lowest + spacing * static_cast<double>(i)) / 2595) - 1);
      const double bin = std::floor((static_cast<double>(length) + 1) * hertz / rate);
      require(bin >= 0 && bin < static_cast<double>(weights.shape(0)),
              "its edges lie outside the spectrum");
      return static_cast<Index>(bin);
    };
    for (Index band = 0; band < bands; ++band) {
      const Index peak = corner(band + 1);
      weights(peak, band) = 1;
      for (const Index foot : {corner(band), corner(band + 2)}) {
        for (Index bin = std::min(foot, peak) + 1; bin < std::max(foot, peak); ++bin)
          weights(bin, band) = static_cast<double>(bin - foot) / static_cast<double>(peak - foot);
      }
    }
    return cast(Value(weights), type);
  };
}

}  // namespace

std::vector<Operator> signal_operators() {
  return {{"BlackmanWindow", cosine_window(0.42, 0.5, 0.08)},
          {"DFT", dft, 1, 3},
          {"HammingWindow", hamming_window},
          {"HannWindow", cosine_window(0.5, 0.5, 0)},
          {"MelWeightMatrix", mel_weight_matrix, 5},
          {"STFT", stft, 2, 4}};
}

}  // namespace llas_onnx
