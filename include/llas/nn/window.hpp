/// @file
/// How a window slides over an image, for convolution and pooling.
#pragma once

#include "llas/kernels/gemm/plain.hpp"
#include "llas/kernels/nn/window.hpp"
#include "llas/nn/detail/rows.hpp"

namespace llas {
namespace nn {

/// The order of an image's axes. Layers work in NHWC, so NCHW costs a copy on the way in, and its
/// results are permuted views. With three axes, an image is one row: NWC or NCW.
enum class ImageLayout {
  nchw,  ///< (images, channels, height, width), with (outputs, inputs, height, width) filters.
  nhwc,  ///< (images, height, width, channels), with (height, width, inputs, outputs) filters.
};

/// A number for each of an image's two axes, or one for both: `{2, 1}` or `{2}`.
struct Extent2d {
  Index height;          ///< Down.
  Index width = height;  ///< Across.
};

/// The pixels that are added on each side.
struct Padding2d {
  Index top;     ///< Above.
  Index left;    ///< To the left.
  Index bottom;  ///< Below.
  Index right;   ///< To the right.

  /// The same on all sides.
  constexpr Padding2d(Index all = 0) : Padding2d(all, all) {}
  /// Above and below, and left and right, as in PyTorch.
  constexpr Padding2d(Index vertical, Index horizontal)
      : Padding2d(vertical, horizontal, vertical, horizontal) {}
  /// Each side, in ONNX's order.
  constexpr Padding2d(Index above, Index before, Index below, Index after)
      : top(above), left(before), bottom(below), right(after) {}
};

}  // namespace nn

namespace detail {

/// A window's travel along one axis.
struct Slide {
  Index size;
  Index kernel;
  Index stride;
  Index dilation;
  Index before;
  Index after;
  Index outputs = 0;

  [[nodiscard]] Index reach() const { return (kernel - 1) * dilation + 1; }
  /// Where a tap of an output's window lies; maybe in the padding.
  [[nodiscard]] Index input(Index output, Index tap) const {
    return output * stride + tap * dilation - before;
  }

  /// The taps of an output's window that lie from `low` up to `high`.
  [[nodiscard]] Range taps_within(Index output, Index low, Index high) const {
    const Index start = input(output, 0);
    if (start >= low && start + reach() <= high) return {0, kernel};
    const Index first = at_most(start < low ? ceil_div(low - start, dilation) : 0, kernel);
    const Index end = start < high ? at_most(ceil_div(high - start, dilation), kernel) : 0;
    return {first, end < first ? first : end};
  }
  [[nodiscard]] Range taps(Index output) const { return taps_within(output, 0, size); }

  /// The end of the outputs from `output` on whose windows have the same taps inside the image.
  [[nodiscard]] Index end_of_run(Index output) const {
    if (taps(output).size() < kernel) return output + 1;
    return at_most((size + before - reach()) / stride + 1, outputs);
  }

  void check(const char* layer) const {
    constexpr Index most = Index{1} << 30;
    const auto within = [](Index value, Index least) { return least <= value && value <= most; };
    if (!within(kernel, 1) || !within(stride, 1) || !within(dilation, 1) || !within(before, 0) ||
        !within(after, 0)) {
      fail(layer, ": kernel ", kernel, ", stride ", stride, ", dilation ", dilation, " or padding ",
           before, " and ", after, " is out of range");
    }
  }

  /// With `ceil`, a last window may stick out, if it starts before the end of the image.
  void count_outputs(const char* layer, bool ceil) {
    check(layer);
    const Index room = size + before + after - reach() + (ceil ? stride - 1 : 0);
    if (room < 0)
      fail(layer, ": a window of ", reach(), " does not fit in ", size + before + after, " pixels");
    outputs = room / stride + 1;
    if (ceil && input(outputs - 1, 0) >= size) --outputs;
  }
};

/// A window's travel over a dense NHWC input.
struct WindowGeometry {
  Index images;
  Index channels;
  Slide down;
  Slide across;

  template <class Options>
  WindowGeometry(const char* layer, const Shape& input, nn::Extent2d kernel, const Options& options,
                 bool ceil = false)
      : images(input[0]),
        channels(input[3]),
        down{input[1],
             kernel.height,
             options.stride.height,
             options.dilation.height,
             options.padding.top,
             options.padding.bottom},
        across{input[2],
               kernel.width,
               options.stride.width,
               options.dilation.width,
               options.padding.left,
               options.padding.right} {
    down.count_outputs(layer, ceil);
    across.count_outputs(layer, ceil);
  }

  [[nodiscard]] Shape output_shape(Index outputs) const {
    return {images, down.outputs, across.outputs, outputs};
  }
  [[nodiscard]] Index output_pixels() const { return images * down.outputs * across.outputs; }
  /// Whether each window is just the pixel in its own place.
  [[nodiscard]] bool is_pointwise() const {
    return down.kernel * across.kernel * down.stride * across.stride == 1 &&
           output_pixels() == images * down.size * across.size;
  }
  [[nodiscard]] Index offset(Index image, Index row, Index col) const {
    return ((image * down.size + row) * across.size + col) * channels;
  }
};

/// The options for an input of that rank. A row has no vertical ones.
template <class Options>
Options options_for_rank(Options options, int rank) {
  if (rank != 3) return options;
  options.padding.top = options.padding.bottom = 0;
  options.stride.height = options.dilation.height = 1;
  if constexpr (requires { options.kernel; }) options.kernel.height = 1;
  return options;
}

/// A view of an image with four axes, channels last. `Array` is a tensor or a Var.
template <class Array>
Array as_nhwc(const char* layer, const Array& x, nn::ImageLayout layout) {
  if (x.rank() != 3 && x.rank() != 4)
    fail(layer, ": shape ", x.shape(), " is not a batch of rows or images");
  if (layout == nn::ImageLayout::nhwc) return x.rank() == 3 ? x.unsqueeze(1) : x;
  return (x.rank() == 3 ? x.unsqueeze(2) : x).permute({0, 2, 3, 1});
}

/// The inverse of as_nhwc.
template <class Array>
Array from_nhwc(const Array& x, nn::ImageLayout layout, int rank) {
  if (layout == nn::ImageLayout::nhwc) return rank == 3 ? x.squeeze(1) : x;
  return rank == 3 ? x.squeeze(1).transpose(1, 2) : x.permute({0, 3, 1, 2});
}

/// A view of filters as (height, width, inputs, outputs).
template <class Array>
Array as_hwio(const char* layer, const Array& filters, nn::ImageLayout layout) {
  if ((filters.rank() != 3 && filters.rank() != 4) || filters.size() == 0) {
    fail(layer, ": shape ", filters.shape(), " is not that of filters");
  }
  if (layout == nn::ImageLayout::nhwc) return filters.rank() == 3 ? filters.unsqueeze(0) : filters;
  return (filters.rank() == 3 ? filters.unsqueeze(2) : filters).permute({2, 3, 1, 0});
}

/// Calls `visit(run, row, col)` for runs of output pixels that cover the image, and then `done`
/// with each row's pixels. Tap t has the weights `weights + t * weights_stride`.
template <class T>
void for_each_tap_run(const WindowGeometry& geometry, const T* x, const T* weights,
                      Index weights_stride, T* out,
                      FunctionRef<void(TapRun<T>, Index row, Index col)> visit,
                      FunctionRef<void(Range)> done = {}) {
  const Slide& down = geometry.down;
  const Slide& across = geometry.across;
  const double work = static_cast<double>(geometry.output_pixels() * geometry.channels) *
                      static_cast<double>(down.kernel * across.kernel);
  parallel_ranges(geometry.images * down.outputs, 1,
                  threads_for(work, tuning().grain.cheap_elements), [&](Range lines) {
                    const Scratch<Tap<T>> taps(at_most(down.kernel, down.size) *
                                               at_most(across.kernel, across.size));
                    for (Index line = lines.begin; line < lines.end; ++line) {
                      const Index row = line % down.outputs;
                      const Range rows = down.taps(row);
                      for (Index col = 0, end = 0; col < across.outputs; col = end) {
                        const Range cols = across.taps(col);
                        end = across.end_of_run(col);
                        Index count = 0;
                        for (Index i = rows.begin; i < rows.end; ++i) {
                          for (Index j = cols.begin; j < cols.end; ++j) {
                            taps.data()[count++] = {
                                x + geometry.offset(line / down.outputs, down.input(row, i),
                                                    across.input(col, j)),
                                weights + (i * across.kernel + j) * weights_stride};
                          }
                        }
                        visit({taps.data(), count, end - col, geometry.channels,
                               across.stride * geometry.channels,
                               out + (line * across.outputs + col) * geometry.channels, 1},
                              row, col);
                      }
                      if (done) done({line * across.outputs, (line + 1) * across.outputs});
                    }
                  });
}

/// Walks the part `depth` of the windows of some output pixels, which make the rows of a matrix and
/// hold `channels` of each tap. For each run of rows, it calls `pad(rows)` if they reach into the
/// padding, and then `visit(rows, cols, offset)` for each block that starts at an offset in the
/// image.
void for_each_window_block(const WindowGeometry& geometry, Index channels, Range pixels,
                           Range depth, const std::invocable<Range> auto& pad,
                           const std::invocable<Range, Range, Index> auto& visit) {
  const Slide& down = geometry.down;
  const Slide& across = geometry.across;
  const Index row_length = across.kernel * channels;
  const bool taps_adjoin = across.dilation == 1 && channels == geometry.channels;
  const Range kernel_rows{depth.begin / row_length, ceil_div(depth.end, row_length)};
  for (Index line = pixels.begin / across.outputs; line * across.outputs < pixels.end; ++line) {
    const Index image = line / down.outputs;
    const Index row = line % down.outputs;
    const Range rows = intersection(down.taps(row), kernel_rows);
    const Range outputs = intersection(pixels.shifted(-line * across.outputs), {0, across.outputs});
    for (Index col = outputs.begin, end = 0; col < outputs.end; col = end) {
      const Range cols = across.taps(col);
      end = at_most(across.end_of_run(col), outputs.end);
      const Range run = Range{col, end}.shifted(line * across.outputs - pixels.begin);
      if (rows.size() < kernel_rows.size() || cols.size() < across.kernel) pad(run);
      const Index together = taps_adjoin ? cols.size() : 1;
      for (Index i = rows.begin; i < rows.end; ++i) {
        for (Index j = cols.begin; j < cols.end; j += together) {
          const Index first = i * row_length + j * channels;
          const Range part = intersection({first, first + together * channels}, depth);
          if (part.size() == 0) continue;
          visit(run, part.shifted(-depth.begin),
                geometry.offset(image, down.input(row, i), across.input(col, j)) + part.begin -
                    first);
        }
      }
    }
  }
}

/// im2col: writes those windows as rows, with zeros in the padding.
template <Real T>
void gather_windows(const WindowGeometry& geometry, const T* x, Index channels, Range pixels,
                    Range depth, T* to, Index to_stride) {
  const Index step = geometry.across.stride * geometry.channels;
  const auto pad = [&](Range rows) {
    for (Index i = rows.begin; i < rows.end; ++i) fill_run(to + i * to_stride, depth.size(), T{0});
  };
  for_each_window_block(
      geometry, channels, pixels, depth, pad, [&](Range rows, Range cols, Index offset) {
        plain_kernel<T>().copy(row_major(x + offset, rows.size(), cols.size(), step),
                               to + rows.begin * to_stride + cols.begin, to_stride);
      });
}

inline Axes spatial_axes(const char* layer, const Shape& shape, nn::ImageLayout layout) {
  if (shape.rank() < 2) fail(layer, ": shape ", shape, " has no channels");
  Axes axes = all_axes(shape.rank());
  axes.erase(layout == nn::ImageLayout::nchw ? 1 : shape.rank() - 1);
  axes.erase(0);
  return axes;
}

}  // namespace detail
}  // namespace llas
