// Pooling, which works with the channels last.
#include "onnx/operators/pooling.hpp"

#include "onnx/operators/all.hpp"
#include "onnx/operators/quantization.hpp"

namespace llas_onnx {
namespace {

/// The maxima or the means of the windows.
Value pooled(const Pooling& pooling, bool takes_largest, const Value& input) {
  const WindowAxes axes = pooling.axes(graph_shape(input));
  const auto pool = [&](const Value& images, const WindowAxis& down, const WindowAxis& across) {
    const llas::nn::PoolOptions options = pooling.options(down, across);
    if (is_byte(images.type()))
      return on_bytes([&](const auto& x) { return Value(llas::nn::max_pool2d(x, options)); },
                      images);
    return on_reals(
        [&](const auto& x) {
          return takes_largest ? llas::nn::max_pool2d(x, options)
                               : llas::nn::avg_pool2d(x, options);
        },
        images);
  };
  const DType type = input.type();
  Value x = channels_last(input, input.rank());
  if (!takes_largest || !is_byte(type))
    x = cast(std::move(x), is_real(type) ? working_type(type) : DType::f32);
  if (axes.size() <= 2)
    return cast(with_layout(pool(x, axes.size() == 2 ? axes[0] : WindowAxis(), axes.back()), true),
                type);
  // Both kinds of pooling can be done one axis at a time.
  for (int axis = 1; axis + 1 < x.rank(); ++axis) {
    Shape shape = x.shape();
    x = pool(reshape(x, {as_matrix(shape, axis)[0], shape[axis], 1, as_matrix(shape, axis + 1)[1]}),
             axes[axis - 1], {});
    shape[axis] = x.shape()[1];
    x = reshape(x, shape);
  }
  return cast(with_layout(x, true), type);
}

/// The row-major position in `x` of the first maximum of each window. With `by_columns`, the
/// spatial axes count in the opposite order.
Tensor<Index> maximum_positions(const Tensor<double>& x, const Tensor<double>& maxima,
                                const WindowAxes& axes, bool by_columns) {
  Shape kernel;
  for (const WindowAxis& axis : axes) kernel.push_back(axis.kernel);
  const Index plane = as_matrix(x.shape(), 2)[1];
  Tensor<Index> positions(maxima.shape());
  for (Index output = 0; output < maxima.size(); ++output) {
    const llas::IndexList where = llas::unravel_index(output, maxima.shape());
    for (Index tap = 0; tap < kernel.numel(); ++tap) {
      const llas::IndexList taps = llas::unravel_index(tap, kernel);
      llas::IndexList pixel = where;
      bool is_inside = true;
      for (int i = 0; i < kernel.rank(); ++i) {
        pixel[i + 2] = where[i + 2] * axes[i].stride + taps[i] * axes[i].dilation - axes[i].before;
        is_inside = is_inside && pixel[i + 2] >= 0 && pixel[i + 2] < x.shape(i + 2);
      }
      if (!is_inside || (x.at(pixel) != maxima.at(where) && !std::isnan(x.at(pixel)))) continue;
      Index offset = 0;
      for (int i = 0; i < kernel.rank(); ++i) {
        const int axis = 2 + (by_columns ? kernel.rank() - 1 - i : i);
        offset = offset * x.shape(axis) + pixel[axis];
      }
      positions.data()[output] = (where[0] * x.shape(1) + where[1]) * plane + offset;
      break;
    }
  }
  return positions;
}

Kernel max_pool(Setup& node) {
  return [pooling = Pooling(node), by_columns = node.flag("storage_order"),
          has_positions = node.has_output(1)](Call& call) {
    std::vector<Value> results{pooled(pooling, true, call.stored(0))};
    if (has_positions) {
      const Tensor<double> x = call.input(0).as<double>();
      results.emplace_back(maximum_positions(x, plain(results[0]).as<double>(),
                                             pooling.axes(x.shape()), by_columns));
    }
    return results;
  };
}

Kernel average_pool(Setup& node) {
  return [pooling = Pooling(node)](Call& call) { return pooled(pooling, false, call.stored(0)); };
}

/// (Σ|x|ᵖ)^(1/p), where the padding counts as zeros.
Kernel lp_pool(Setup& node) {
  Pooling pooling(node);
  pooling.count_include_pad = true;
  const auto p = static_cast<double>(node.integer("p", 2));
  require(p > 0, "p is not positive");
  return [=](Call& call) {
    const Tensor<double> powers = llas::pow(llas::abs(call.input(0).as<double>()), p);
    // Each mean is multiplied by its divisor, which is smaller for a last window that sticks out.
    const WindowAxes axes = pooling.axes(powers.shape());
    Tensor<double> sums = plain(pooled(pooling, false, powers)).as<double>();
    for (int i = 0; i < std::ssize(axes); ++i) {
      const WindowAxis& axis = axes[i];
      const Index padded = powers.shape(i + 2) + axis.before + axis.after;
      sums = sums * llas::map(coordinates(sums.shape(), i + 2), [&](Index output) {
               const Index inside =
                   (padded - output * axis.stride + axis.dilation - 1) / axis.dilation;
               return static_cast<double>(std::min(axis.kernel, inside));
             });
    }
    return cast(Value(llas::pow(sums, 1 / p)), call.stored(0).type());
  };
}

Kernel max_unpool(Setup& node) {
  return [pooling = Pooling(node)](Call& call) {
    const Value x = call.input(0);
    const Tensor<Index> positions = call.indices(1);
    require(positions.shape() == x.shape(), "its indices do not have the shape of its values");
    const WindowAxes axes = pooling.axes(x.shape());
    Shape shape = x.shape();
    for (int i = 0; i < std::ssize(axes); ++i)
      shape[i + 2] = Shape{shape[i + 2], axes[i].stride}.numel() - axes[i].stride +
                     axes[i].reach() - axes[i].before - axes[i].after;
    // As in ONNX's reference, the indices count in that shape, and a larger output is padded at its
    // ends.
    const Shape wanted = call.has_input(2) ? Shape(call.integers(2)) : shape;
    require(wanted.rank() == shape.rank(), "its output_shape has another rank");
    std::vector<llas::Padding> widths;
    widths.reserve(shape.rank());
    for (int axis = 0; axis < shape.rank(); ++axis)
      widths.push_back({0, wanted[axis] - shape[axis]});
    const Tensor<double> values = x.as<double>().flatten();
    return cast(Value(llas::pad(
                    Tensor<double>(shape.numel()).put_(positions.flatten(), values).reshape(shape),
                    widths)),
                x.type());
  };
}

}  // namespace

std::vector<Operator> pooling_operators() {
  return {{"AveragePool", average_pool},
          {"LpPool", lp_pool},
          {"MaxPool", max_pool, 1, 1, 2},
          {"MaxUnpool", max_unpool, 2, 3}};
}

}  // namespace llas_onnx
