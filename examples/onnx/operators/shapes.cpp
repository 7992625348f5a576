// Operators that rearrange a tensor's elements.
#include "onnx/operators/shapes.hpp"

#include <algorithm>

#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

Kernel reshape_operator(Setup& node) {
  return [allows_zero = node.flag("allowzero")](Call& call) {
    const Value x = call.input(0);
    Shape shape(call.integers(1));
    for (int axis = 0; axis < shape.rank() && !allows_zero; ++axis) {
      if (shape[axis] == 0) shape[axis] = x.shape()[normalized(axis, x.rank())];
    }
    // An empty batch leaves -1 open, so it is worked out from the other axes, as ONNX Runtime does.
    const auto open = std::ranges::find(shape, -1);
    if (x.size() == 0 && open != shape.end() && std::ranges::count(shape, 0) > 0) {
      Shape given = x.shape();
      Shape wanted = shape;
      for (Shape* extents : {&given, &wanted}) {
        for (Index& extent : *extents) extent = extent == 0 || extent == -1 ? 1 : extent;
      }
      *open = given.numel() / wanted.numel();
    }
    return reshape(x, shape);
  };
}

Kernel flatten(Setup& node) {
  return [axis = node.integer("axis", 1)](Call& call) {
    const Value x = call.input(0);
    return reshape(x,
                   as_matrix(x.shape(), axis == x.rank() ? x.rank() : normalized(axis, x.rank())));
  };
}

/// The axes from the front, in ascending order.
std::set<int> distinct_axes(const std::vector<Index>& axes, int rank) {
  std::set<int> in_order;
  for (const Index axis : axes)
    require(in_order.insert(normalized(axis, rank)).second, "an axis is repeated");
  return in_order;
}

Kernel squeeze(Setup& node) {
  return [given = node.integers("axes")](Call& call) {
    const Value x = call.input(0);
    const std::set<int> axes = distinct_axes(call.integers_or(1, given), x.rank());
    Shape shape;
    for (int axis = 0; axis < x.rank(); ++axis) {
      const bool is_one = x.shape()[axis] == 1;
      require(is_one || !axes.contains(axis), "an axis to squeeze has more than one element");
      if (axes.empty() && !call.has_input(1) ? !is_one : !axes.contains(axis))
        shape.push_back(x.shape()[axis]);
    }
    return reshape(x, shape);
  };
}

Kernel unsqueeze(Setup& node) {
  return [given = node.integers("axes")](Call& call) {
    const Value x = call.input(0);
    const llas::Axes axes(call.integers_or(1, given));
    Shape shape = x.shape();
    for (const int axis : distinct_axes({axes.begin(), axes.end()}, x.rank() + axes.rank()))
      shape.insert(axis, 1);
    return reshape(x, shape);
  };
}

Kernel transpose(Setup& node) {
  return [given = node.integers("perm")](Call& call) {
    const Value& x = call.stored(0);
    llas::Axes order(given.empty() ? axis_range(0, x.rank()) : given);
    if (given.empty()) std::ranges::reverse(order);
    for (Index& axis : order) axis = stored_axis(x, axis);
    return permute(x, order);
  };
}

Kernel concat_operator(Setup& node) {
  return [axis = node.integer("axis", 0)](Call& call) {
    std::vector<Value> parts(call.input_count());
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = call.stored(i);
    for (const Value& part : parts)
      require(part.rank() == parts[0].rank(), "its inputs differ in rank");
    const bool layout = align_layouts(parts);
    return with_layout(concat(parts, stored_axis(parts[0], axis)), layout);
  };
}

Kernel split(Setup& node) {
  const Index count = std::ssize(node.node.outputs);
  require(node.integer("num_outputs", count) == count, "its pieces do not match its outputs");
  return [count, given_axis = node.integer("axis", 0), given = node.integers("split")](Call& call) {
    const Value& x = call.stored(0);
    const int axis = stored_axis(x, given_axis);
    const Index extent = x.shape()[axis];
    const std::vector<Index> sizes = call.integers_or(1, given);
    require(sizes.empty() || std::ssize(sizes) == count, "its pieces do not match its outputs");
    std::vector<Value> pieces;
    for (Index i = 0, start = 0; i < count; ++i) {
      const Index size =
          sizes.empty() ? std::min((extent + count - 1) / count, extent - start) : sizes[i];
      require(size >= 0 && size <= extent - start && (i + 1 < count || start + size == extent),
              "its pieces do not add up to the axis");
      pieces.push_back(slice(x, axis, start, start + size));
      start += size;
    }
    return pieces;
  };
}

Value sliced(Value x, const std::vector<AxisSlice>& slices) {
  for (const AxisSlice& part : slices)
    x = slice(x, stored_axis(x, part.axis), part.start, part.stop, part.step);
  return x;
}

Kernel slice_operator(Setup& node) {
  return [slicing = Slicing(node)](Call& call) {
    return sliced(call.stored(0), slicing.slices(call));
  };
}

Value padded(const Value& input, const PadSteps& steps, std::optional<llas::PadMode> mode,
             const Value& filler) {
  const Value x = sliced(input, steps.crops);
  require_same_type(x, filler);
  std::vector<llas::Padding> widths = steps.widths;
  for (int axis = 0; axis < x.rank(); ++axis) widths[stored_axis(x, axis)] = steps.widths[axis];
  const auto pad = [&](auto tag) {
    return mode ? llas::pad(bits_of(x, tag), widths, *mode)
                : llas::pad(bits_of(x, tag), widths, bits_of(filler, tag).item());
  };
  return with_layout(by_width(x.type(), pad), x.channels_last);
}

/// Takes an axis of `size` elements to the positions from `first` up to `end`.
void show_positions(PadSteps& steps, int axis, Index size, Index first, Index end) {
  require(first <= end, "it crops more than there is");
  if (first > 0 || end < size)
    steps.crops.push_back({axis, std::max<Index>(first, 0), std::max<Index>(end, 0)});
  steps.widths[axis] = {std::clamp<Index>(0, first, end) - first,
                        end - std::clamp(size, first, end)};
}

void check_width(Index width) {
  require(-(Index{1} << 40) < width && width < Index{1} << 40, "a width is out of range");
}

Kernel pad_operator(Setup& node) {
  return [attributes = PadAttributes(node)](Call& call) {
    const Value& x = call.stored(0);
    const bool is_given = call.has_input(2) && call.stored(2).size() > 0;
    return padded(x, attributes.steps(call), attributes.mode,
                  is_given ? call.stored(2) : scalar(attributes.value, x.type()));
  };
}

Kernel center_crop_pad(Setup& node) {
  return [given = node.integers("axes")](Call& call) {
    const Value x = call.input(0);
    const std::vector<Index> sizes = call.integers(1);
    const std::vector<Index> axes = given.empty() ? axis_range(0, x.rank()) : given;
    require(sizes.size() == distinct_axes(axes, x.rank()).size(), "it needs a size for each axis");
    PadSteps steps{{}, std::vector<llas::Padding>(x.rank(), {0})};
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const int axis = normalized(axes[i], x.rank());
      check_width(sizes[i]);
      const Index first = (x.shape()[axis] - sizes[i]) / 2;
      show_positions(steps, axis, x.shape()[axis], first, first + sizes[i]);
    }
    return padded(x, steps, {}, scalar(0, x.type()));
  };
}

Value expand_operator(Call& call) {
  const Value x = call.input(0);
  Shape shape(call.integers(1));
  while (shape.rank() < x.rank()) shape.insert(0, 1);
  for (int axis = -x.rank(); axis < 0; ++axis) {
    if (shape[axis] == 1) shape[axis] = x.shape()[axis];
  }
  return expand(x, shape);
}

Value tile(Call& call) {
  const Value x = call.input(0);
  const Shape repeats(call.integers(1));
  require(repeats.rank() == x.rank(), "it needs a count for each axis");
  return by_width(x.type(), [&](auto tag) { return llas::tile(bits_of(x, tag), repeats); });
}

/// Moves between the channels and square blocks of pixels.
template <bool ToSpace>
Kernel block_shuffle(Setup& node) {
  const auto side = node.required<Index>("blocksize");
  require(side > 0 && side < 1 << 20, "its blocksize is out of range");
  const bool channels_first = node.word("mode", {"DCR", "CRD"}) == "CRD";
  return [=](Call& call) {
    const Value x = call.input(0);
    require(x.rank() == 4, "the input is not a batch of images");
    const Index images = x.shape()[0];
    const Index channels = x.shape()[1] / (ToSpace ? side * side : 1);
    const Index height = x.shape()[2] / (ToSpace ? 1 : side);
    const Index width = x.shape()[3] / (ToSpace ? 1 : side);
    if (!ToSpace) {
      const Value blocks = reshape(x, {images, channels, height, side, width, side});
      return reshape(permute(blocks, channels_first ? llas::Axes{0, 1, 3, 5, 2, 4}
                                                    : llas::Axes{0, 3, 5, 1, 2, 4}),
                     {images, channels * side * side, height, width});
    }
    const Value blocks =
        channels_first
            ? permute(reshape(x, {images, channels, side, side, height, width}), {0, 1, 4, 2, 5, 3})
            : permute(reshape(x, {images, side, side, channels, height, width}),
                      {0, 3, 4, 1, 5, 2});
    return reshape(blocks, {images, channels, height * side, width * side});
  };
}

}  // namespace

std::vector<AxisSlice> Slicing::slices(const Call& call) const {
  const Shape shape = graph_shape(call.stored(0));
  const std::vector<Index> starts = call.integers_or(1, starts_);
  const std::vector<Index> ends = call.integers_or(2, ends_);
  const std::vector<Index> axes =
      call.integers_or(3, axes_.empty() ? axis_range(0, std::ssize(starts)) : axes_);
  const std::vector<Index> steps = call.integers_or(4, std::vector<Index>(starts.size(), 1));
  require(
      ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size(),
      "its lists differ in length");
  std::vector<AxisSlice> all;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const int axis = normalized(axes[i], shape.rank());
    // Unlike Python's, a start stops at the first element.
    all.push_back({axis, std::max(starts[i], -shape[axis]), ends[i], steps[i]});
  }
  return all;
}

PadAttributes::PadAttributes(Setup& node)
    : value(node.real("value", 0)), pads_(node.integers("pads")) {
  using enum llas::PadMode;
  const std::string name = node.word("mode", {"constant", "reflect", "edge", "wrap"});
  if (name != "constant") mode = name == "reflect" ? reflect : name == "edge" ? edge : wrap;
}

PadSteps PadAttributes::steps(const Call& call) const {
  const Shape shape = graph_shape(call.stored(0));
  const std::vector<Index> pads = call.integers_or(1, pads_);
  const std::vector<Index> axes = call.integers_or(3, axis_range(0, shape.rank()));
  require(pads.size() == 2 * distinct_axes(axes, shape.rank()).size(),
          "it needs two widths for each axis");
  std::ranges::for_each(pads, check_width);
  PadSteps all{{}, std::vector<llas::Padding>(shape.rank(), {0})};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const int axis = normalized(axes[i], shape.rank());
    show_positions(all, axis, shape[axis], -pads[i], shape[axis] + pads[axes.size() + i]);
  }
  return all;
}

Value concat(const std::vector<Value>& parts, Index axis) {
  return by_width(parts.at(0).type(), [&]<class Carrier>(Carrier tag) {
    std::vector<Tensor<Carrier>> tensors;
    for (const Value& part : parts) {
      require_same_type(parts[0], part);
      tensors.push_back(bits_of(part, tag));
    }
    return llas::concat(tensors, axis);
  });
}

std::vector<Operator> shape_operators() {
  return {{"CenterCropPad", center_crop_pad, 2},
          {"Concat", concat_operator, 1, any_number},
          {"DepthToSpace", block_shuffle<true>},
          {"Expand", always(expand_operator), 2},
          {"Flatten", flatten},
          {"Pad", pad_operator, 1, 4},
          {"Reshape", reshape_operator, 2},
          {"Slice", slice_operator, 1, 5},
          {"SpaceToDepth", block_shuffle<false>},
          {"Split", split, 1, 2, any_number},
          {"Squeeze", squeeze, 1, 2},
          {"Tile", always(tile), 2},
          {"Transpose", transpose},
          {"Unsqueeze", unsqueeze, 1, 2}};
}

}  // namespace llas_onnx
