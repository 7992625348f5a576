/// @file
/// Convolution with filters that change at each step, and its backward pass.
#pragma once

#include "llas/nn/conv.hpp"
#include "llas/nn/detail/training/taps.hpp"
#include "llas/nn/detail/training/winograd.hpp"

namespace llas::detail {

/// The images are dense NHWC, and the filters dense HWIO. Unless Winograd's transform or a
/// depthwise kernel applies, each pass is a product with the windows of a block of pixels.
template <Real T>
class ConvPasses {
 public:
  ConvPasses(const Shape& input, const Shape& filters, const nn::ConvOptions& options,
             Multiply<T> multiply)
      : geometry_("conv2d", input, {filters[0], filters[1]}, options),
        filters_(filters),
        options_(options),
        multiply_(multiply) {}

  [[nodiscard]] Shape output_shape() const { return geometry_.output_shape(outputs()); }

  /// The residual is dense or empty.
  [[nodiscard]] Tensor<T> forward(const Tensor<T>& x, const Tensor<T>& filters,
                                  const Tensor<T>& bias, const Tensor<T>& residual,
                                  Activation activation) const {
    Tensor<T> out = empty<T>(output_shape());
    if (out.empty()) return out;
    const Tensor<T> biases = parameters<T>("conv2d", "the bias", bias, outputs(), 0);
    const Epilogue<T> epilogue{bias.empty() ? nullptr : biases.data(),
                               residual.empty() ? nullptr : residual.data(), outputs(), activation};
    if (is_depthwise()) {
      DepthwiseFilters<T>(filters, biases).apply(geometry_, x.data(), out.data(), epilogue);
      return out;
    }
    if (is_winograd()) {
      WinogradFilters<T>(filters).apply(geometry_, x.data(), out.data(), epilogue);
      return out;
    }
    parallel_for(block_count(), threads_for_tasks(block_count(), threads()), [&](Index block) {
      const Range pixels = pixels_of(block);
      for_each_group(x.data(), pixels, [&](Range group, MatrixRef<const T> windows) {
        const auto finish = [&](Range rows, Range cols) {
          apply_epilogue(epilogue, rows.shifted(pixels.begin), cols.shifted(group.begin),
                         out.data(), outputs());
        };
        multiply_({windows, columns(filters.data(), {0, depth()}, group),
                   columns(out.data(), pixels, group)},
                  finish);
      });
    });
    return out;
  }

  /// The gradients of x and of the filters, if they are wanted. Each needs only the other operand,
  /// unless is_depthwise().
  [[nodiscard]] std::array<Tensor<T>, 2> backward(const Tensor<T>& x, const Tensor<T>& filters,
                                                  const Tensor<T>& upstream, bool wants_x,
                                                  bool wants_filters) const {
    if (upstream.empty() || input_shape(geometry_).numel() == 0)
      return {Tensor<T>(input_shape(geometry_)), Tensor<T>(filters_)};
    if (is_depthwise()) return depthwise_backward(geometry_, x.data(), filters, upstream.data());
    std::array<Tensor<T>, 2> gradients;
    if (wants_filters) {
      gradients[1] = is_winograd()
                         ? winograd_filter_gradient(geometry_, outputs(), x.data(), upstream.data())
                         : filter_gradient(x.data(), upstream.data());
    }
    if (wants_x) {
      gradients[0] = empty<T>(input_shape(geometry_));
      if (is_winograd()) {
        winograd_input_gradient(geometry_, filters, upstream.data(), gradients[0].data());
      } else {
        input_gradient(filters.data(), upstream.data(), gradients[0].data());
      }
    }
    return gradients;
  }

  [[nodiscard]] bool is_depthwise() const { return inputs() == 1 && outputs() == options_.groups; }

 private:
  /// Of one group.
  [[nodiscard]] Index inputs() const { return filters_[2]; }
  [[nodiscard]] Index outputs() const { return filters_[3]; }
  /// The length of a window.
  [[nodiscard]] Index depth() const { return filters_[0] * filters_[1] * inputs(); }

  /// The filters are transformed for each pass, which takes tiles enough to repay.
  [[nodiscard]] bool is_winograd() const {
    const auto& [top, left, bottom, right] = options_.padding;
    const Index pixels = geometry_.output_pixels();
    const bool pays = pixels >= at_least(at_most(inputs(), outputs()), 256) &&
                      2 * pixels > tile_count(geometry_) * winograd_outputs * winograd_outputs &&
                      inputs() * outputs() <= Index{512} * 512;
    return top <= 2 && left <= 2 && bottom <= 2 && right <= 2 &&
           uses_winograd(filters_, options_, pays);
  }

  [[nodiscard]] int threads() const {
    return threads_for_product<T>(geometry_.output_pixels(), outputs(), depth());
  }

  /// A block's windows should stay in the cache, but be enough to repay packing the filters.
  [[nodiscard]] Index block_pixels() const {
    const Index fitting = tuning().level2_bytes / 2 / ((depth() + outputs()) * bytes_of<T>);
    return at_least(fitting, depth() * outputs() * bytes_of<T> > tuning().level2_bytes ? 512 : 128);
  }
  [[nodiscard]] Index block_count() const {
    return ceil_div(geometry_.output_pixels(), block_pixels());
  }
  [[nodiscard]] Range pixels_of(Index block) const {
    return split_range(geometry_.output_pixels(), 1, block_count(), block);
  }

  [[nodiscard]] Index window_stride() const { return odd_line_stride<T>(depth()); }

  /// A block of a matrix that has a column for each output.
  template <class Element>
  [[nodiscard]] MatrixRef<Element> columns(Element* data, Range rows, Range group) const {
    return row_major(data + rows.begin * outputs() + group.begin, rows.size(), group.size(),
                     outputs());
  }

  [[nodiscard]] Range outputs_of(Index group) const {
    return split_range(outputs(), 1, options_.groups, group);
  }

  /// Calls `visit(outputs, windows)` for each group.
  void for_each_group(const T* x, Range pixels,
                      FunctionRef<void(Range, MatrixRef<const T>)> visit) const {
    const Index ld = geometry_.is_pointwise() ? geometry_.channels : window_stride();
    const Scratch<T> windows(geometry_.is_pointwise() ? 0 : pixels.size() * ld);
    for (Index group = 0; group < options_.groups; ++group) {
      const T* const input = x + group * inputs();
      if (geometry_.is_pointwise()) {
        visit(outputs_of(group), row_major(input + pixels.begin * ld, pixels.size(), depth(), ld));
        continue;
      }
      parallel_ranges(pixels.size(), 1, threads_for_bytes(pixels.size() * ld * bytes_of<T>),
                      [&](Range part) {
                        gather_windows<T>(geometry_, input, inputs(), part.shifted(pixels.begin),
                                          {0, depth()}, windows.data() + part.begin * ld, ld);
                      });
      visit(outputs_of(group), row_major(windows.data(), pixels.size(), depth(), ld));
    }
  }

  [[nodiscard]] Tensor<T> filter_gradient(const T* x, const T* upstream) const {
    const auto add_block = [&](Index block, T* sums, bool is_first) {
      const Range pixels = pixels_of(block);
      for_each_group(x, pixels, [&](Range group, MatrixRef<const T> windows) {
        multiply_({windows.transposed(), columns(upstream, pixels, group),
                   columns(sums, {0, depth()}, group), 1, is_first ? T{0} : T{1}},
                  {});
      });
    };
    return sum_over_tasks<T>(block_count(), filters_.numel(), threads(), add_block)
        .reshape(filters_);
  }

  /// The windows' gradients are added back to their pixels (col2im), so a task has whole images.
  void input_gradient(const T* filters, const T* upstream, T* dx) const {
    const Index image_pixels = geometry_.down.outputs * geometry_.across.outputs;
    const Index tasks = ceil_div(geometry_.images, at_least(block_pixels() / image_pixels, 1));
    parallel_for(tasks, threads_for_tasks(tasks, threads()), [&](Index task) {
      const Range images = split_range(geometry_.images, 1, tasks, task);
      if (!geometry_.is_pointwise())
        fill_run(dx + geometry_.offset(images.begin, 0, 0), geometry_.offset(images.size(), 0, 0),
                 T{0});
      const Range all{images.begin * image_pixels, images.end * image_pixels};
      for (const Range pixels : blocks(all, even_block(all.size(), block_pixels(), 1))) {
        for (Index group = 0; group < options_.groups; ++group) {
          spread_windows({columns(upstream, pixels, outputs_of(group)),
                          columns(filters, {0, depth()}, outputs_of(group)).transposed(),
                          {}},
                         pixels, dx + group * inputs());
        }
      }
    });
  }

  /// Adds a product, whose rows are the gradients of the windows of `pixels`, to the image.
  void spread_windows(Product<T> product, Range pixels, T* dx) const {
    if (geometry_.is_pointwise()) {
      product.c = row_major(dx + pixels.begin * geometry_.channels, pixels.size(), depth(),
                            geometry_.channels);
      return multiply_(product, {});
    }
    const Scratch<T> windows(pixels.size() * window_stride());
    product.c = row_major(windows.data(), pixels.size(), depth(), window_stride());
    multiply_(product, {});
    const auto add = LLAS_DISPATCH(add_rows<T>);
    for_each_window_block(
        geometry_, inputs(), pixels, {0, depth()}, [](Range /*rows*/) {},
        [&](Range rows, Range cols, Index offset) {
          add(product.c.block(rows, cols), dx + offset,
              geometry_.across.stride * geometry_.channels);
        });
  }

  WindowGeometry geometry_;
  Shape filters_;
  nn::ConvOptions options_;
  Multiply<T> multiply_;
};

}  // namespace llas::detail
