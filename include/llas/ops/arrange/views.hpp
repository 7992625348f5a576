/// @file
/// Views beyond those that Tensor's methods give.
#pragma once

#include <tuple>

#include "llas/tensor/tensor.hpp"

namespace llas {

/// Moves axes to new places, and leaves the others in their order.
template <Element T>
Tensor<T> moveaxis(const Tensor<T>& x, const Axes& sources, const Axes& destinations) {
  if (sources.rank() != destinations.rank()) {
    detail::fail("moveaxis: axes ", sources, " and ", destinations, " differ in number");
  }
  const detail::AxisSet moved("moveaxis", sources, x.rank());
  const detail::AxisSet filled("moveaxis", destinations, x.rank());
  Axes order = detail::all_axes(x.rank());
  for (int i = 0; i < sources.rank(); ++i) order[destinations[i]] = sources[i];
  for (int place = 0, axis = 0; place < x.rank(); ++place) {
    if (filled.contains(place)) continue;
    while (moved.contains(axis)) ++axis;
    order[place] = axis++;
  }
  return x.permute(order);
}

/// Turns `turns` times by a right angle, from the first axis toward the second.
template <Element T>
Tensor<T> rot90(const Tensor<T>& x, Index turns = 1, const Axes& axes = {0, 1}) {
  [[maybe_unused]] const detail::AxisSet each_once("rot90", axes, x.rank());
  if (axes.rank() != 2) detail::fail("rot90: axes ", axes, " are not two");
  Tensor<T> turned = x;
  for (Index i = 0; i < (turns & 3); ++i) turned = turned.flip(axes[1]).transpose(axes[0], axes[1]);
  return turned;
}

/// Every window of the given extents along `axes`, for reading. The windows' own axes come last.
template <Element T>
Tensor<T> sliding_window_view(const Tensor<T>& x, const Shape& window, const Axes& axes) {
  if (window.rank() != axes.rank()) {
    detail::fail("sliding_window_view: a window of shape ", window, " does not match axes ", axes);
  }
  detail::Layout layout{x.shape(), x.strides()};
  for (int i = 0; i < axes.rank(); ++i) {
    const int axis = detail::checked_axis("sliding_window_view", axes[i], x.rank());
    if (window[i] < 0 || window[i] > layout.shape[axis]) {
      detail::fail("sliding_window_view: a window of shape ", window, " does not fit shape ",
                   x.shape(), " along axes ", axes);
    }
    layout.shape[axis] -= window[i] - 1;
    layout.push_back(window[i], x.stride(axis));
  }
  return detail::TensorAccess::view(x, {layout});
}

/// The same with an extent for every axis.
template <Element T>
Tensor<T> sliding_window_view(const Tensor<T>& x, const Shape& window) {
  return sliding_window_view(x, window, detail::all_axes(x.rank()));
}

/// Views of the tensors in their common shape, for reading: `auto [a, b] = broadcast_arrays(x, y)`.
template <Element... T>
std::tuple<Tensor<T>...> broadcast_arrays(const Tensor<T>&... tensors) {
  const Shape shape = detail::broadcast_shape_of("broadcast_arrays", tensors...);
  return {tensors.expand(shape)...};
}

}  // namespace llas
