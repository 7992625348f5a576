/// @file
/// Surrounding a tensor with a value, or with its own elements.
#pragma once

#include <vector>

#include "llas/ops/elementwise/rounding.hpp"

namespace llas {

/// The elements that pad() adds at the two ends of an axis.
struct Padding {
  Index before;          ///< At the start.
  Index after = before;  ///< At the end.
};

/// How pad() continues `a b c`.
enum class PadMode {
  edge,       ///< `a a | a b c | c c`
  reflect,    ///< `c b | a b c | b a`
  symmetric,  ///< `b a | a b c | c b`
  wrap,       ///< `b c | a b c | a b`
};

namespace detail {

/// The longest slice of an axis that `mode` copies to the places from `position` on. If its step is
/// 0, it repeats one element.
struct PaddingRun {
  Index start;
  Index step;
  Index count;

  PaddingRun(PadMode mode, Index position, Index extent) {
    if (mode == PadMode::edge || extent == 1) {
      start = position < 0 ? 0 : extent - 1;
      step = 0;
      count = std::numeric_limits<Index>::max();
      return;
    }
    const Index period = mode == PadMode::wrap      ? extent
                         : mode == PadMode::reflect ? 2 * extent - 2
                                                    : 2 * extent;
    const Index phase = (position % period + period) % period;
    step = phase < extent ? 1 : -1;
    start = phase < extent ? phase : period - phase - (mode == PadMode::symmetric ? 1 : 0);
    count = phase < extent ? extent - start : start + 1;
  }
};

/// Pads one axis after another, by calls of `fill(border, inside, axis, first)`, where `first` is
/// the border's position from the start of `inside`.
template <Element T>
Tensor<T> padded(const Tensor<T>& x, const std::vector<Padding>& widths,
                 const std::invocable<Tensor<T>, const Tensor<T>&, int, Index> auto& fill) {
  if (widths.size() != 1 && std::ssize(widths) != x.rank()) {
    fail("pad: ", widths.size(), " pairs of widths given for shape ", x.shape());
  }
  const auto width_of = [&](int axis) { return widths[widths.size() == 1 ? 0 : axis]; };
  Shape shape = x.shape();
  for (int axis = 0; axis < x.rank(); ++axis) {
    for (const Index width : {width_of(axis).before, width_of(axis).after}) {
      if (width < 0 || __builtin_add_overflow(shape[axis], width, &shape[axis])) {
        fail("pad: the width ", width, " is out of range");
      }
    }
  }
  const Tensor<T> result = empty<T>(shape);
  const auto inside_from = [&](int first_axis) {
    Tensor<T> view = result;
    for (int axis = first_axis; axis < x.rank(); ++axis) {
      view = view.slice(axis, width_of(axis).before, width_of(axis).before + x.shape(axis));
    }
    return view;
  };
  inside_from(0).copy_(x);
  for (int axis = 0; axis < x.rank(); ++axis) {
    const auto [before, after] = width_of(axis);
    const Tensor<T> wider = inside_from(axis + 1);
    if (before > 0) fill(wider.slice(axis, 0, before), inside_from(axis), axis, -before);
    if (after > 0) fill(wider.slice(axis, -after), inside_from(axis), axis, x.shape(axis));
  }
  return result;
}

}  // namespace detail

/// Surrounds `x` with `value`: `pad(x, {{0, 0}, {1, 2}})`. A single pair serves every axis.
template <Element T, Element Value = int>
Tensor<T> pad(const Tensor<T>& x, const std::vector<Padding>& widths, Value value = 0) {
  const T element = detail::checked_element<T>("pad", value);
  return detail::padded(
      x, widths, [&](Tensor<T> border, const Tensor<T>& /*inside*/, int /*axis*/, Index /*first*/) {
        border.fill_(element);
      });
}

/// Surrounds `x` with its own elements.
template <Element T>
Tensor<T> pad(const Tensor<T>& x, const std::vector<Padding>& widths, PadMode mode) {
  return detail::padded(
      x, widths, [&](const Tensor<T>& border, const Tensor<T>& inside, int axis, Index first) {
        if (x.shape(axis) == 0)
          detail::fail("pad: axis ", axis, " of shape ", x.shape(), " has nothing to repeat");
        for (Index done = 0; done < border.shape(axis);) {
          const detail::PaddingRun run(mode, first + done, x.shape(axis));
          const Index count = detail::at_most(run.count, border.shape(axis) - done);
          detail::ViewLayout source{{inside.shape(), inside.strides()},
                                    run.start * inside.stride(axis)};
          source.layout.shape[axis] = count;
          source.layout.strides[axis] *= run.step;
          detail::copy_elements<T, T>(
              detail::loop_operand(border.slice(axis, done, done + count)),
              detail::loop_operand(detail::TensorAccess::view(inside, source)));
          done += count;
        }
      });
}

/// Surrounds `x` with `statistic(part, axis)`, which reduces that axis, as mean() and max() do.
template <Element T>
Tensor<T> pad(const Tensor<T>& x, const std::vector<Padding>& widths,
              const std::invocable<const Tensor<T>&, Index> auto& statistic) {
  return detail::padded(x, widths,
                        [&](Tensor<T> border, const Tensor<T>& inside, int axis, Index /*first*/) {
                          const auto values = statistic(inside, axis).unsqueeze(axis);
                          if constexpr (std::integral<T>) {
                            border.copy_(round(values));
                          } else {
                            border.copy_(values);
                          }
                        });
}

}  // namespace llas
