// Resize, one axis at a time.
#include "onnx/operators/resize.hpp"

#include <algorithm>

#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

/// One axis that is resized. Its scale is `to` / `from`, which need not be that of the sizes.
struct AxisScale {
  int axis;
  double length;
  double size = 0;
  double to = 1;
  double from = 1;
  double roi_start = 0;
  double roi_end = 1;
  bool has_float_scale = false;
};

std::vector<AxisScale> axis_scales(const Resizing& resizing, const Call& call, const Shape& shape) {
  const std::vector<Index> axes =
      resizing.axes.empty() ? axis_range(0, shape.rank()) : resizing.axes;
  const std::size_t count = axes.size();
  const auto given = [&](std::size_t index) {
    return call.has_input(index) ? call.reals(index) : std::vector<double>();
  };
  const std::vector<double> roi = given(resizing.is_old ? 3 : 1);
  const std::vector<double> scales =
      resizing.scales.empty() ? given(resizing.is_old ? 1 : 2)
                              : std::vector<double>(resizing.scales.begin(), resizing.scales.end());
  const std::vector<double> sizes = given(3);
  require(scales.size() + sizes.size() == count && (scales.empty() || sizes.empty()),
          "it needs a scale or a size for each axis");

  std::vector<AxisScale> all;
  for (std::size_t i = 0; i < count; ++i) {
    AxisScale scale{normalized(axes[i], shape.rank()), 0};
    scale.length = static_cast<double>(shape[scale.axis]);
    scale.to = sizes.empty() ? scales[i] : sizes[i];
    scale.from = sizes.empty() ? 1 : scale.length;
    scale.has_float_scale = sizes.empty();
    // In float, as the scale is one: 0.7 times 10 must give 7.
    scale.size =
        sizes.empty() ? std::floor(static_cast<float>(scales[i] * scale.length)) : sizes[i];
    if (roi.size() == 2 * count)
      std::tie(scale.roi_start, scale.roi_end) = std::pair(roi[i], roi[count + i]);
    all.push_back(scale);
  }
  const std::string& policy = resizing.aspect_policy;
  if (policy == "stretch" || sizes.empty()) return all;
  const auto range = std::minmax_element(
      all.begin(), all.end(),
      [](const AxisScale& a, const AxisScale& b) { return a.to / a.from < b.to / b.from; });
  const AxisScale chosen = policy == "not_larger" ? *range.first : *range.second;
  for (AxisScale& scale : all) {
    scale.to = chosen.to;
    scale.from = chosen.from;
    scale.size = std::floor(scale.length * chosen.to / chosen.from + 0.5);
  }
  return all;
}

llas::nn::SampleGrid grid_of(const std::string& mode, const AxisScale& s) {
  const double span = s.length - 1;
  if (mode == "asymmetric") return {0, s.from, s.to, 0};
  if (mode == "tf_half_pixel_for_nn") return {0.5, s.from, s.to, 0};
  if (mode == "half_pixel_symmetric")
    return {0.5, s.from, s.to, (s.length - s.size * s.from / s.to) / 2 - 0.5};
  if (mode == "half_pixel" || (mode == "pytorch_half_pixel" && s.size > 1))
    return {0.5, s.from, s.to, -0.5};
  if (mode != "tf_crop_and_resize") return {0, span, std::max(s.size - 1, 1.0), 0};
  if (s.size == 1) return {0, 0, 1, (s.roi_start + s.roi_end) * span / 2};
  return {0, (s.roi_end - s.roi_start) * span, s.size - 1, s.roi_start * span};
}

/// Scales and regions are floats. The float of 1/3 is a little too large, so a step of exactly its
/// inverse would fall short of every third sample, and take the one before.
llas::nn::SampleGrid allowing_for_floats(llas::nn::SampleGrid grid, const std::string& mode,
                                         const AxisScale& s, llas::nn::Filter filter) {
  using enum llas::nn::Filter;
  if (mode == "tf_crop_and_resize" || (mode == "half_pixel_symmetric" && s.has_float_scale)) {
    grid.tolerance = std::min(s.length * std::numeric_limits<float>::epsilon(), 1e-3);
  } else if (s.has_float_scale && mode != "align_corners" && filter != linear && filter != cubic) {
    // As ONNX Runtime works it out, with its margin for ties.
    grid.in_float = true;
    grid.tolerance = filter == nearest || filter == nearest_up ? 1e-6 : 0;
  }
  return grid;
}

llas::nn::Filter filter_of(const Resizing& resizing, bool shrinks) {
  using enum llas::nn::Filter;
  const std::string& mode = resizing.mode;
  if (mode != "nearest") return mode == "linear" ? linear : cubic;
  if (resizing.is_old) return shrinks ? ceil : floor;
  const std::string& rounding = resizing.nearest_mode;
  return rounding == "floor"               ? floor
         : rounding == "ceil"              ? ceil
         : rounding == "round_prefer_ceil" ? nearest_up
                                           : nearest;
}

Kernel resize(Setup& node) {
  return [resizing = Resizing(node)](Call& call) {
    const Value& input = call.stored(0);
    const std::vector<AxisResize> steps = resizing.steps(call);
    if (steps.empty()) return input;
    Shape shape = input.shape();
    for (const AxisResize& step : steps) shape[stored_axis(input, step.axis)] = step.size;
    if (shape.numel() == 0) return Value(zeros(input.type(), shape), input.channels_last);
    Value x = cast(input, is_real(input.type()) ? working_type(input.type()) : DType::f64);
    for (const AxisResize& step : steps)
      x = on_reals(
          [&](const auto& y) {
            return llas::nn::resize(y, stored_axis(input, step.axis), step.size, step.options);
          },
          std::move(x));
    return cast(with_layout(x, input.channels_last), input.type());
  };
}

}  // namespace

Resizing::Resizing(Setup& node)
    : is_old(node.opset < 11 || node.node.op == "Upsample"),
      mode(node.word("mode", {"nearest", "linear", "cubic"})),
      nearest_mode(
          node.word("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"})),
      transformation(node.word(
          "coordinate_transformation_mode",
          {is_old ? "asymmetric" : "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
           "align_corners", "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"})),
      aspect_policy(
          node.word("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"})),
      axes(node.integers("axes")),
      scales(node.get("scales", std::vector<float>())),
      cubic_a(node.real("cubic_coeff_a", -0.75F)),
      extrapolation_value(node.real("extrapolation_value", 0)),
      antialias(node.flag("antialias")),
      exclude_outside(node.flag("exclude_outside")) {
  if (node.stated_type != DType::unknown && !is_real(node.stated_type) && mode != "nearest")
    node.refuse("interpolating integers");
}

std::vector<AxisResize> Resizing::steps(const Call& call) const {
  const Value& input = call.stored(0);
  require(is_real(input.type()) || mode == "nearest", "interpolating integers is not supported",
          ErrorKind::unsupported);
  const bool crops = transformation == "tf_crop_and_resize";
  const std::vector<AxisScale> all = axis_scales(*this, call, graph_shape(input));
  std::vector<AxisResize> calls;
  // PyTorch and ONNX Runtime both ignore scales that are too close to 1 to change the shape.
  if (!crops && std::ranges::all_of(all, [](const AxisScale& s) { return s.size == s.length; }))
    return calls;
  for (const AxisScale& scale : all) {
    if (scale.to == scale.from &&
        (!crops || scale.length == 0 || (scale.roi_start == 0 && scale.roi_end == 1)))
      continue;
    require(scale.to > 0 && scale.size < 0x1p40, "a scale or a size is out of range");
    // ONNX's releases disagree on whether the corners then lie at the whole or the fractional size.
    require(transformation != "align_corners" ||
                std::abs(scale.length * scale.to / scale.from - scale.size) < 1e-3 ||
                scale.from != 1,
            "align_corners with a scale that gives no whole size is not supported; give sizes",
            ErrorKind::unsupported);
    const bool shrinks = scale.to < scale.from;
    const llas::nn::Filter filter = filter_of(*this, shrinks);
    calls.push_back(
        {scale.axis,
         static_cast<Index>(scale.size),
         {filter,
          allowing_for_floats(grid_of(transformation, scale), transformation, scale, filter),
          cubic_a, shrinks && antialias ? scale.from / scale.to : 1, exclude_outside,
          crops ? std::optional<double>(extrapolation_value) : std::nullopt}});
  }
  return calls;
}

std::vector<Operator> resize_operators() {
  return {{"Resize", resize, 2, 4}, {"Upsample", resize, 1, 2}};
}

}  // namespace llas_onnx
