// Operators that make tensors, or rearrange their elements.
#include "onnx/operator.hpp"

namespace llas_onnx {
namespace {

Value constant(Call& call) {
  require(call.node.attributes.size() == 1, "it needs exactly one value");
  const Attribute& value = call.node.attributes.begin()->second;
  if (const auto* tensor = std::get_if<Initializer>(&value))
    return call.constant(tensor->load(), tensor->loaded_type());
  if (const auto* real = std::get_if<float>(&value))
    return call.constant(llas::full(Shape(), *real), DType::f32);
  if (const auto* reals = std::get_if<std::vector<float>>(&value))
    return call.constant(llas::from_range(*reals), DType::f32);
  if (const auto* integer = std::get_if<Index>(&value))
    return call.constant(llas::full(Shape(), *integer), DType::i64);
  return call.constant(
      llas::from_range(call.node.get<std::vector<Index>>(call.node.attributes.begin()->first, {})),
      DType::i64);
}

Value expanded(const Value& x, const Shape& shape) {
  static_cast<void>(shape.numel());  // no -1 here
  return STEP((x, shape), x.expand(shape));
}

Value constant_of_shape(Call& call) {
  const Value value =
      call.node.has("value") ? constant(call) : call.constant(zeros(DType::f32, {}), DType::f32);
  return expanded(reshape(value, {}), Shape(call.integers(0)));
}

Value range(Call& call) {
  const DType type = call.stored(0).type;
  for (std::size_t i = 0; i < 3; ++i)
    require(call.stored(i).shape().numel() == 1, "its inputs must be single numbers");
  if (!is_real(type))
    return call.constant(
        llas::arange<Index>(call.integers(0)[0], call.integers(1)[0], call.integers(2)[0]), type);
  const double start = call.reals(0)[0];
  const double step = call.reals(2)[0];
  // The count is worked out in the inputs' own precision.
  const auto rounded = [&](double value) {
    return type == DType::f32 ? static_cast<float>(value) : value;
  };
  const double count = rounded(rounded(call.reals(1)[0] - start) / step);
  return cast(call.constant(start + step * llas::arange<double>(count), DType::f64), type);
}

Value shape_operator(Call& call) {
  const Value shape = call.constant(llas::from_range(graph_shape(call.stored(0))), DType::i64);
  return slice(shape, 0, call.integer("start", 0), call.integer("end", INT64_MAX));
}

Value reshape_operator(Call& call) {
  const Value x = call.input(0);
  Shape shape(call.integers(1));
  for (int axis = 0; axis < shape.rank() && call.integer("allowzero", 0) == 0; ++axis) {
    if (shape[axis] == 0) shape[axis] = x.shape()[normalized(axis, x.rank())];
  }
  return reshape(x, shape);
}

Value flatten(Call& call) {
  const Value x = call.input(0);
  const Index axis = call.integer("axis", 1);
  return reshape(x, as_matrix(x.shape(), axis == x.rank() ? x.rank() : normalized(axis, x.rank())));
}

Value squeeze(Call& call) {
  const Value x = call.input(0);
  const llas::Axes axes(call.list("axes", 1));
  return axes.empty() && !call.has_input(1) ? STEP((x), x.squeeze())
                                            : STEP((x, axes), x.squeeze(axes));
}

Value unsqueeze(Call& call) {
  const Value x = call.input(0);
  const llas::Axes axes(call.list("axes", 1));
  std::set<int> in_order;
  for (const Index axis : axes)
    require(in_order.insert(normalized(axis, x.rank() + axes.rank())).second,
            "an axis is repeated");
  Shape shape = x.shape();
  for (const int axis : in_order) shape.insert(axis, 1);
  return reshape(x, shape);
}

Value transpose(Call& call) {
  const Value& x = call.stored(0);
  std::vector<Index> order = axis_range(0, x.rank());
  std::reverse(order.begin(), order.end());
  order = call.node.get("perm", order);
  for (Index& axis : order) axis = stored_axis(x, axis);
  return permute(x, llas::Axes(order));
}

Value concat(Call& call) {
  std::vector<Value> parts;
  parts.reserve(call.node.inputs.size());
  for (std::size_t i = 0; i < call.node.inputs.size(); ++i) parts.push_back(call.stored(i));
  for (const Value& part : parts)
    require(part.rank() == parts[0].rank(), "its inputs differ in rank");
  const bool layout = align_layouts(parts);
  const int axis = stored_axis(parts[0], call.integer("axis", 0));
  return with_layout(STEP((parts, axis), llas::concat(parts, axis)), layout);
}

Value split(Call& call) {
  const Value& x = call.stored(0);
  const int axis = stored_axis(x, call.integer("axis", 0));
  const Index extent = x.shape()[axis];
  const Index count = std::ssize(call.node.outputs);
  const std::vector<Index> sizes = call.list("split", 1);
  require(
      call.integer("num_outputs", count) == count && (sizes.empty() || std::ssize(sizes) == count),
      "its pieces do not match its outputs");
  Index start = 0;
  for (Index i = 0; i < count; ++i) {
    const Index size =
        sizes.empty() ? std::min((extent + count - 1) / count, extent - start) : sizes[i];
    require(size >= 0 && size <= extent - start && (i + 1 < count || start + size == extent),
            "its pieces do not add up to the axis");
    call.more_outputs.push_back(with_layout(slice(x, axis, start, start + size), x.channels_last));
    start += size;
  }
  Value first = call.more_outputs.front();
  call.more_outputs.erase(call.more_outputs.begin());
  return first;
}

Value slice_operator(Call& call) {
  Value x = call.stored(0);
  const std::vector<Index> starts = call.list("starts", 1);
  const std::vector<Index> ends = call.list("ends", 2);
  const std::vector<Index> axes = call.has_input(3) || call.node.has("axes")
                                      ? call.list("axes", 3)
                                      : axis_range(0, std::ssize(starts));
  const std::vector<Index> steps =
      call.has_input(4) ? call.integers(4) : std::vector<Index>(starts.size(), 1);
  require(
      ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size(),
      "its lists differ in length");
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const int axis = stored_axis(x, axes[i]);
    const Index start =
        std::max(starts[i], -x.shape()[axis]);  // unlike Python's, it stops at the first element
    const Index stop = ends[i];
    const Index step = steps[i];
    x = with_layout(STEP((x, axis, start, stop, step), x.slice(axis, start, stop, step)),
                    x.channels_last);
  }
  return x;
}

Value take(const Value& x, const Integers& indices, int axis) {
  return STEP((x, indices, axis), llas::take(x, indices, axis));
}

Value gather(Call& call) {
  const Value x = call.input(0);
  return take(x, {call.input(1)}, normalized(call.integer("axis", 0), x.rank()));
}

/// The index that each position of a padded axis repeats.
Tensor<Index> padded_indices(const std::string& mode, Index size, const llas::Padding& width) {
  require(size > 0, "an empty axis has nothing to repeat");
  const Index period = mode == "wrap" ? size : std::max<Index>(2 * size - 2, 1);
  return llas::map(llas::arange<Index>(-width.before, size + width.after), [&](Index position) {
    if (mode == "edge") return std::clamp<Index>(position, 0, size - 1);
    const Index phase = (position % period + period) % period;
    return phase < size ? phase : period - phase;
  });
}

Value pad(Call& call) {
  const Value& input = call.stored(0);
  const std::vector<Index> pads = call.list("pads", 1);
  const std::vector<Index> axes =
      call.has_input(3) ? call.integers(3) : axis_range(0, input.rank());
  require(pads.size() == 2 * axes.size(), "it needs two widths for each axis");
  const std::string mode = call.text("mode", "constant");
  Value x = input;
  std::vector<llas::Padding> widths(x.rank(), {0, 0});
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const int axis = stored_axis(input, axes[i]);
    const Index size = x.shape()[axis];
    for (const Index width : {pads[i], pads[axes.size() + i]})
      require(-(Index{1} << 40) < width && width < Index{1} << 40, "a width is out of range");
    // The result shows the positions from `first` up to `end`; negative widths crop.
    const Index first = -pads[i];
    const Index end = size + pads[axes.size() + i];
    require(first <= end, "it crops more than there is");
    if (first > 0 || end < size)
      x = slice(x, axis, std::max<Index>(first, 0), std::max<Index>(end, 0));
    widths[axis] = {std::clamp<Index>(0, first, end) - first, end - std::clamp(size, first, end)};
    if (mode == "constant" || widths[axis].before + widths[axis].after == 0) continue;
    x = take(x, {call.constant(padded_indices(mode, x.shape()[axis], widths[axis]), DType::i64)},
             axis);
  }
  if (mode != "constant") return with_layout(x, input.channels_last);
  const Value value =
      call.has_input(2)
          ? call.input(2)
          : cast(call.constant(llas::full(Shape(), call.real("value", 0)), DType::f32), x.type);
  return with_layout(STEP((x, widths, value), llas::pad(x, widths, value.item())),
                     input.channels_last);
}

Value expand(Call& call) {
  const Value x = call.input(0);
  Shape shape(call.integers(1));
  while (shape.rank() < x.rank()) shape.insert(0, 1);
  for (int axis = -x.rank(); axis < 0; ++axis) {
    if (shape[axis] == 1) shape[axis] = x.shape()[axis];
  }
  return expanded(x, shape);
}

Value tile(Call& call) {
  const Value x = call.input(0);
  const Shape repeats(call.integers(1));
  require(repeats.rank() == x.rank(), "it needs a count for each axis");
  return STEP((x, repeats), llas::tile(x, repeats));
}

}  // namespace

std::vector<Operator> shape_operators() {
  return {{"Concat", concat, 1, any_number, "axis"},
          {"Constant", constant, 0, 0, "value value_float value_floats value_int value_ints"},
          {"ConstantOfShape", constant_of_shape, 1, 1, "value"},
          {"Expand", expand, 2, 2},
          {"Flatten", flatten, 1, 1, "axis"},
          {"Gather", gather, 2, 2, "axis"},
          {"Pad", pad, 1, 4, "mode=constant|reflect|edge|wrap pads value"},
          {"Range", range, 3, 3, "stash_type"},
          {"Reshape", reshape_operator, 2, 2, "allowzero"},
          {"Shape", shape_operator, 1, 1, "start end"},
          {"Slice", slice_operator, 1, 5, "axes ends starts"},
          {"Split", split, 1, 2, "axis num_outputs split", any_number},
          {"Squeeze", squeeze, 1, 2, "axes"},
          {"Tile", tile, 2, 2},
          {"Transpose", transpose, 1, 1, "perm"},
          {"Unsqueeze", unsqueeze, 1, 2, "axes"}};
}

}  // namespace llas_onnx
