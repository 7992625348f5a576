/// @file
/// Where a tensor's elements lie, and the arithmetic of views, apart from any element type.
#pragma once

#include <optional>
#include <utility>

#include "llas/core/shape.hpp"

namespace llas::detail {

struct Layout {
  Shape shape;
  Strides strides;

  [[nodiscard]] int rank() const { return shape.rank(); }

  void push_back(Index extent, Index stride) {
    shape.push_back(extent);
    strides.push_back(stride);
  }

  void erase(int axis) {
    shape.erase(axis);
    strides.erase(axis);
  }
};

/// A layout whose first element lies `offset` elements from that of the tensor it views.
struct ViewLayout {
  Layout layout;
  Index offset = 0;
};

/// A subset of a tensor's axes.
class AxisSet {
 public:
  /// Throws for an axis that is out of range or repeated.
  AxisSet(const char* operation, const Axes& axes, int rank) {
    for (const Index axis : axes) {
      const int checked = checked_axis(operation, axis, rank);
      if (contains(checked)) fail(operation, ": axes ", axes, " name axis ", checked, " twice");
      bits_ |= 1U << checked;
    }
  }

  [[nodiscard]] bool contains(Index axis) const { return (bits_ >> axis & 1U) != 0; }

 private:
  unsigned bits_ = 0;
};

inline constexpr Layout no_axes{};

/// The axes from `first` up to `end`.
inline Axes axes_between(int first, int end) {
  Axes axes;
  for (int axis = first; axis < end; ++axis) axes.push_back(axis);
  return axes;
}

inline Axes all_axes(int rank) { return axes_between(0, rank); }

/// The extents of those axes.
inline Shape extents_between(const Shape& shape, int first, int end) {
  Shape extents;
  for (int axis = first; axis < end; ++axis) extents.push_back(shape[axis]);
  return extents;
}

/// Whether the elements, of which there must be some, are dense and in row-major order.
inline bool is_row_major(const Layout& layout) {
  Index expected = 1;
  for (int axis = layout.rank() - 1; axis >= 0; --axis) {
    if (layout.shape[axis] != 1 && layout.strides[axis] != expected) return false;
    expected *= layout.shape[axis];
  }
  return true;
}

/// `index` counted from the front. Throws unless it lies on the axis.
inline Index checked_index(const char* operation, Index index, int axis, const Shape& shape) {
  if (index < -shape[axis] || index >= shape[axis]) {
    fail(operation, ": index ", index, " is out of range for axis ", axis, " of shape ", shape);
  }
  return index < 0 ? index + shape[axis] : index;
}

/// Throws unless the `count` indices name an element, counting from the front.
inline void check_position(const Shape& shape, const Index* indices, int count) {
  if (count != shape.rank()) fail("x(...): ", count, " indices given for shape ", shape);
  const Index* extents = shape.begin();
  for (int axis = 0; axis < count; ++axis) {
    if (indices[axis] >= 0 && indices[axis] < extents[axis]) continue;
    fail("x(...): index ", indices[axis], " is out of range for axis ", axis, " of shape ", shape,
         indices[axis] < 0 ? "; at() takes negative indices" : "");
  }
}

inline Index checked_offset(const Layout& layout, const IndexList& indices) {
  if (indices.rank() != layout.rank()) {
    fail("at: ", indices.rank(), " indices given for shape ", layout.shape);
  }
  Index offset = 0;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    offset += checked_index("at", indices[axis], axis, layout.shape) * layout.strides[axis];
  }
  return offset;
}

inline ViewLayout sliced(Layout layout, Index any_axis, std::optional<Index> start,
                         std::optional<Index> stop, Index step) {
  const int axis = checked_axis("slice", any_axis, layout.rank());
  if (step == 0) fail("slice: the step is 0");
  const Index extent = layout.shape[axis];
  const Index lowest = step > 0 ? 0 : -1;  // going backwards, -1 stands for "before the first"
  const Index highest = lowest + extent;
  const auto clamped = [&](Index bound) {
    if (bound < 0) bound += extent;
    return bound < lowest ? lowest : at_most(bound, highest);
  };
  const Index first = start ? clamped(*start) : (step > 0 ? lowest : highest);
  const Index last = stop ? clamped(*stop) : (step > 0 ? highest : lowest);
  const Index direction = step > 0 ? 1 : -1;
  const Index count = (last - first) * direction > 0 ? (last - first - direction) / step + 1 : 0;

  const Index offset = count > 0 ? first * layout.strides[axis] : 0;
  layout.shape[axis] = count;
  if (count > 1) layout.strides[axis] *= step;
  return {layout, offset};
}

inline ViewLayout selected(Layout layout, Index any_axis, Index index) {
  const int axis = checked_axis("select", any_axis, layout.rank());
  const Index offset = checked_index("select", index, axis, layout.shape) * layout.strides[axis];
  layout.erase(axis);
  return {layout, offset};
}

inline ViewLayout flipped(Layout layout, const Axes& axes) {
  const AxisSet chosen("flip", axes, layout.rank());
  Index offset = 0;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    if (!chosen.contains(axis) || layout.shape[axis] <= 1) continue;
    offset += (layout.shape[axis] - 1) * layout.strides[axis];
    layout.strides[axis] = -layout.strides[axis];
  }
  return {layout, offset};
}

inline Layout permuted(const Layout& layout, const Axes& order) {
  if (order.rank() != layout.rank()) {
    fail("permute: axes ", order, " do not match shape ", layout.shape);
  }
  [[maybe_unused]] const AxisSet each_once("permute", order, layout.rank());
  Layout result;
  for (const Index axis : order) result.push_back(layout.shape[axis], layout.strides[axis]);
  return result;
}

inline Layout transposed(Layout layout, Index first, Index second) {
  const int a = checked_axis("transpose", first, layout.rank());
  const int b = checked_axis("transpose", second, layout.rank());
  std::swap(layout.shape[a], layout.shape[b]);
  std::swap(layout.strides[a], layout.strides[b]);
  return layout;
}

inline Layout transposed(const Layout& layout) {
  Layout result;
  for (int axis = layout.rank() - 1; axis >= 0; --axis) {
    result.push_back(layout.shape[axis], layout.strides[axis]);
  }
  return result;
}

inline Layout squeezed(Layout layout) {
  for (int axis = layout.rank() - 1; axis >= 0; --axis) {
    if (layout.shape[axis] == 1) layout.erase(axis);
  }
  return layout;
}

inline Layout squeezed(const Layout& layout, const Axes& axes) {
  const AxisSet chosen("squeeze", axes, layout.rank());
  Layout result;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    if (!chosen.contains(axis)) {
      result.push_back(layout.shape[axis], layout.strides[axis]);
    } else if (layout.shape[axis] != 1) {
      fail("squeeze: axis ", axis, " of shape ", layout.shape, " is not of extent 1");
    }
  }
  return result;
}

inline Layout unsqueezed(Layout layout, Index any_axis) {
  const int axis = checked_axis("unsqueeze", any_axis, layout.rank() + 1);
  layout.strides.insert(axis, axis < layout.rank() ? layout.shape[axis] * layout.strides[axis] : 1);
  layout.shape.insert(axis, 1);
  return layout;
}

inline Layout expanded(const Layout& layout, const Shape& requested) {
  Layout result{requested, Strides::zeros(requested)};
  for (int axis = -requested.rank(); axis < 0; ++axis) {
    const bool is_new = -axis > layout.rank();
    if (!is_new && requested[axis] == -1) result.shape[axis] = layout.shape[axis];
    const bool repeats = is_new || layout.shape[axis] != result.shape[axis];
    result.strides[axis] = repeats ? 0 : layout.strides[axis];
  }
  if (!broadcasts_to(layout.shape, result.shape)) {
    fail("expand: shape ", layout.shape, " does not broadcast to ", requested);
  }
  return result;
}

/// `requested` with its -1, if any, worked out. Throws unless it holds as many elements as `from`.
inline Shape resolved_shape(const Shape& from, const Shape& requested) {
  Shape result = requested;
  Index* unknown = nullptr;
  for (Index& extent : result) {
    if (extent != -1) continue;
    if (unknown != nullptr) fail("reshape: shape ", requested, " has more than one -1");
    unknown = &extent;
    extent = 1;
  }
  const Index size = from.numel();
  const Index known = result.numel();
  if (unknown == nullptr ? known != size : known == 0 || size % known != 0) {
    fail("reshape: shape ", from, " does not fit ", requested);
  }
  if (unknown != nullptr) *unknown = size / known;
  return result;
}

inline Shape flattened_shape(const Shape& shape, Index first_axis, Index last_axis) {
  const Shape from = shape.empty() ? Shape{1} : shape;
  const int first = checked_axis("flatten", first_axis, from.rank());
  const int last = checked_axis("flatten", last_axis, from.rank());
  if (first > last) fail("flatten: axis ", first_axis, " comes after axis ", last_axis);
  Shape result = from;
  for (int axis = last; axis > first; --axis) {
    result[first] *= result[axis];
    result.erase(axis);
  }
  return result;
}

/// The strides that show the same elements, of which there must be some, in the same order under
/// `shape`. There are none if a new axis would straddle two runs of evenly spaced elements.
inline std::optional<Strides> reshaped_strides(const Layout& layout, const Shape& shape) {
  Strides strides = Strides::zeros(shape);
  int old_axis = layout.rank();
  Index unclaimed = 1;  // the part of the current run that no new axis covers yet
  Index stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    while (unclaimed % shape[axis] != 0) {
      --old_axis;
      if (layout.shape[old_axis] == 1) continue;
      if (unclaimed == 1) stride = layout.strides[old_axis];
      if (layout.strides[old_axis] != stride * unclaimed) return std::nullopt;
      unclaimed *= layout.shape[old_axis];
    }
    strides[axis] = stride;
    stride *= shape[axis];
    unclaimed /= shape[axis];
  }
  return strides;
}

}  // namespace llas::detail
