// Operators that sample images between their pixels, or that put them together from blocks.
#include <algorithm>

#include "onnx/operators/all.hpp"
#include "onnx/operators/window.hpp"

namespace llas_onnx {
namespace {

/// Reads images of floats, with any number of axes, at positions that are counted in pixels.
class PixelSampler {
 public:
  enum class Filter { nearest, linear, cubic };
  /// What lies beyond the image. A mirror stands at the outer pixels' edges or at their centres.
  enum class Beyond { zeros, border, edge_mirror, centre_mirror };

  /// A pixel's channels, and its share in a sample.
  struct Tap {
    const float* channels;
    float weight;
  };

  PixelSampler(const Value& images, Filter filter, Beyond beyond)
      : filter_(filter), beyond_(beyond) {
    if (working_type(images.type()) != DType::f32) refuse_type(images.type());
    pixels_ = channels_last(images, images.rank()).as<float>().contiguous();
  }

  /// The pixels that make up a sample. They last until the next call.
  const std::vector<Tap>& taps(Index image, std::span<const float> position) {
    taps_.clear();
    if (pixels_.empty()) return taps_;
    taps_.push_back({pixels_.data() + image * pixels_.stride(0), 1});
    for (int axis = 1; axis + 1 < pixels_.rank(); ++axis) spread(axis, position[axis - 1]);
    return taps_;
  }

  /// Adds `scale` times a sample's channels, from `first` on, to `sums`.
  void add_sample(Index image, std::span<const float> position, float scale, std::span<float> sums,
                  Index first = 0) {
    for (const Tap& tap : taps(image, position)) {
      const float weight = scale * tap.weight;
      const float* channels = tap.channels + first;
      for (std::size_t c = 0; c < sums.size(); ++c) sums[c] += weight * channels[c];
    }
  }

 private:
  /// Replaces each tap by its neighbours along an axis.
  void spread(int axis, float position) {
    constexpr float far = 1e15F;  // outside any image, and still an Index
    const float x = position > -far ? std::min(position, far) : -far;
    const float whole = filter_ == Filter::nearest ? std::nearbyint(x) : std::floor(x);
    const int first = filter_ == Filter::cubic ? -1 : 0;
    const int last = filter_ == Filter::nearest ? 0 : 1 - first;
    std::swap(taps_, previous_);
    taps_.clear();
    for (int i = first; i <= last; ++i) {
      const auto pixel = pixel_at(static_cast<Index>(whole) + i, pixels_.shape(axis));
      if (!pixel) continue;
      const float weight = weight_at(std::abs(x - whole - static_cast<float>(i)));
      for (const Tap& tap : previous_)
        taps_.push_back({tap.channels + *pixel * pixels_.stride(axis), tap.weight * weight});
    }
  }

  [[nodiscard]] float weight_at(float distance) const {
    if (filter_ != Filter::cubic) return filter_ == Filter::linear ? 1 - distance : 1;
    constexpr float a = -0.75F;  // Keys's parameter
    return distance <= 1 ? 1 + distance * distance * ((a + 2) * distance - a - 3)
                         : a * (distance - 1) * (distance - 2) * (distance - 2);
  }

  [[nodiscard]] std::optional<Index> pixel_at(Index i, Index size) const {
    if (i >= 0 && i < size) return i;
    if (beyond_ == Beyond::zeros) return std::nullopt;
    if (beyond_ == Beyond::border || size == 1) return i < 0 ? 0 : size - 1;
    const Index repeated = beyond_ == Beyond::edge_mirror ? 1 : 0;
    const Index period = 2 * (size - 1 + repeated);
    const Index phase = (i % period + period) % period;
    return phase < size ? phase : period - phase - repeated;
  }

  Filter filter_;
  Beyond beyond_;
  Tensor<float> pixels_;
  std::vector<Tap> taps_;
  std::vector<Tap> previous_;
};

/// Run number `i` of `length` elements in a dense tensor.
std::span<float> run_of(Tensor<float>& x, Index i, Index length) {
  return x.span().subspan(i * length, length);
}

Kernel grid_sample(Setup& node) {
  using enum PixelSampler::Filter;
  using enum PixelSampler::Beyond;
  node.refuse_doubles();
  const bool aligns = node.flag("align_corners");
  const std::string mode = node.word("mode", {"linear", "bilinear", "nearest", "cubic", "bicubic"});
  const std::string padding = node.word("padding_mode", {"zeros", "border", "reflection"});
  const auto filter = mode == "nearest" ? nearest : mode.ends_with("linear") ? linear : cubic;
  const auto mirror = aligns ? centre_mirror : edge_mirror;
  const auto beyond = padding == "zeros" ? zeros : padding == "border" ? border : mirror;
  return [=](Call& call) {
    const Shape input = graph_shape(call.stored(0));
    const Tensor<float> grid = call.input(1).as<float>().contiguous();
    const int axes = input.rank() - 2;
    require(axes > 0 && grid.rank() == input.rank() && grid.shape(0) == input[0] &&
                grid.shape(-1) == axes,
            "the grid does not match the input");
    PixelSampler sampler(call.stored(0), filter, beyond);
    Shape shape = grid.shape();
    shape[-1] = input[1];
    Tensor<float> y(shape);
    const Index points = y.empty() ? 0 : grid.size() / axes;
    std::vector<float> position(axes);
    for (Index point = 0; point < points; ++point) {
      for (int axis = 0; axis < axes; ++axis) {
        const float from_edge = grid.data()[(point + 1) * axes - 1 - axis] + 1;  // x comes first
        const auto size = static_cast<float>(input[axis + 2]);
        position[axis] = aligns ? from_edge / 2 * (size - 1) : (from_edge * size - 1) / 2;
      }
      sampler.add_sample(point / (points / input[0]), position, 1, run_of(y, point, input[1]));
    }
    return cast(Value(y, true), call.stored(0).type());
  };
}

Kernel affine_grid(Setup& node) {
  return [aligns = node.flag("align_corners")](Call& call) {
    const Value theta = call.input(0);
    const Shape size(call.integers(1));
    const int axes = size.rank() - 2;
    require((axes == 2 || axes == 3) && theta.shape() == Shape{size[0], axes, axes + 1},
            "theta does not match the size");
    Shape shape{size[0]};
    for (int axis = 0; axis < axes; ++axis) shape.push_back(size[axis + 2]);
    shape.push_back(axes);
    if (shape.numel() == 0) return Value(zeros(theta.type(), shape));
    // Each point as (x, y, 1) or (x, y, z, 1).
    Tensor<double> points(Shape{shape.numel() / size[0] / axes, axes + 1});
    for (Index point = 0; point < points.shape(0); ++point) {
      Index rest = point;
      for (int axis = 0; axis < axes; ++axis) {
        const Index extent = size[-1 - axis];
        points(point, axis) = static_cast<double>(2 * (rest % extent) + 1 - extent) /
                              static_cast<double>(aligns && extent > 1 ? extent - 1 : extent);
        rest /= extent;
      }
      points(point, axes) = 1;
    }
    return cast(Value(llas::matmul(points, theta.as<double>().transpose(1, 2)).reshape(shape)),
                theta.type());
  };
}

/// Where a region's bins are sampled along one axis.
struct RegionAxis {
  float start;
  float bin_size;
  Index samples;  ///< In each bin.
  float image_size;

  /// Nothing for a sample that is more than a pixel outside the image.
  [[nodiscard]] std::optional<float> position(Index bin, Index sample) const {
    const float x = start + static_cast<float>(bin) * bin_size +
                    (static_cast<float>(sample) + 0.5F) * bin_size / static_cast<float>(samples);
    if (x < -1 || x > image_size) return std::nullopt;
    return std::max(std::min(x, image_size - 1), 0.F);
  }
};

class RoiAlign {
 public:
  explicit RoiAlign(Setup& node)
      : height_(node.integer("output_height", 1)),
        width_(node.integer("output_width", 1)),
        samples_(node.integer("sampling_ratio", 0)),
        scale_(node.real("spatial_scale", 1)),
        averages_(node.word("mode", {"avg", "max"}) == "avg"),
        is_centred_(node.opset >= 16 &&
                    node.word("coordinate_transformation_mode",
                              {"half_pixel", "output_half_pixel"}) == "half_pixel") {
    require(height_ > 0 && width_ > 0 && samples_ >= 0, "its sizes must be positive");
  }

  Value operator()(Call& call) const {
    const Shape input = graph_shape(call.stored(0));
    const Tensor<float> regions = call.input(1).as<float>();
    const std::vector<Index> images = call.integers(2);
    require(input.rank() == 4 && regions.shape() == Shape{std::ssize(images), 4},
            "it needs images of rank 4, and four numbers and an index for each region");
    PixelSampler sampler(call.stored(0), PixelSampler::Filter::linear,
                         PixelSampler::Beyond::border);
    Tensor<float> y(Shape{regions.shape(0), height_, width_, input[1]});
    for (Index i = 0; !y.empty() && i < regions.shape(0); ++i) {
      require(images[i] >= 0 && images[i] < input[0], "a batch index is out of range");
      const RegionAxis down = axis_of(regions(i, 1), regions(i, 3), height_, input[2]);
      const RegionAxis across = axis_of(regions(i, 0), regions(i, 2), width_, input[3]);
      for (Index bin = 0; bin < height_ * width_; ++bin)
        pool(sampler, images[i], down, across, bin,
             run_of(y, i * height_ * width_ + bin, input[1]));
    }
    return cast(Value(y, true), call.stored(0).type());
  }

 private:
  [[nodiscard]] RegionAxis axis_of(float from, float to, Index bins, Index image_size) const {
    const float shift = is_centred_ ? 0.5F : 0;
    const float start = from * scale_ - shift;
    const float length = to * scale_ - shift - start;
    const float bin_size =
        (is_centred_ ? length : std::max(length, 1.F)) / static_cast<float>(bins);
    const float samples = samples_ > 0 ? static_cast<float>(samples_) : std::ceil(bin_size);
    require(std::isfinite(bin_size) && samples <= 1 << 14, "a region is too large");
    return {start, bin_size, static_cast<Index>(std::max(samples, 0.F)),
            static_cast<float>(image_size)};
  }

  /// ONNX's maximum is over the weighted pixels of the samples, and not over their sums.
  void pool(PixelSampler& sampler, Index image, const RegionAxis& down, const RegionAxis& across,
            Index bin, std::span<float> result) const {
    const Index count = down.samples * across.samples;
    if (!averages_ && count > 0) std::ranges::fill(result, -INFINITY);
    for (Index i = 0; i < count; ++i) {
      const auto row = down.position(bin / width_, i / across.samples);
      const auto column = across.position(bin % width_, i % across.samples);
      if (!row || !column) {
        for (std::size_t c = 0; !averages_ && c < result.size(); ++c)
          result[c] = std::max(result[c], 0.F);
      } else if (averages_) {
        sampler.add_sample(image, std::array{*row, *column}, 1 / static_cast<float>(count), result);
      } else {
        for (const PixelSampler::Tap& tap : sampler.taps(image, std::array{*row, *column})) {
          for (std::size_t c = 0; c < result.size(); ++c)
            result[c] = std::max(result[c], tap.weight * tap.channels[c]);
        }
      }
    }
  }

  Index height_;
  Index width_;
  Index samples_;
  float scale_;
  bool averages_;
  bool is_centred_;
};

/// How many places a window has along each axis of an input, in which it must fit.
Shape window_places(const WindowAxes& axes, const Shape& input) {
  Shape places;
  for (const WindowAxis& axis : axes) {
    const Index size = input[places.rank() + 2];
    require(size + axis.before + axis.after >= axis.reach(), "the window is larger than the image");
    places.push_back(axis.outputs(size));
  }
  return places;
}

Kernel roi_align(Setup& node) {
  node.refuse_doubles();
  return RoiAlign(node);
}

/// Gathers the displaced pixels of each window into a row, and multiplies the rows by the weights.
Kernel deformable_convolution(Setup& node) {
  node.refuse_doubles();
  const std::optional<Value> known = node.constant(1);
  if (const std::size_t axes = node.integers("kernel_shape").size();
      (axes != 0 && axes != 2) || (known && known->rank() != 4))
    node.refuse("an image that does not have two axes");
  return [window = Window(node), groups = node.integer("group", 1),
          offset_groups = node.integer("offset_group", 1)](Call& call) {
    const Shape input = graph_shape(call.stored(0));
    const Tensor<float> weights = call.input(1).as<float>();
    require(input.rank() == 4 && weights.rank() == 4, "it takes only images with two axes",
            ErrorKind::unsupported);
    const Index channels = input[1];
    const Index filters = weights.shape(0);
    require(!weights.empty() && groups > 0 && channels % groups == 0 && filters % groups == 0 &&
                weights.shape(1) == channels / groups && offset_groups > 0 &&
                channels % offset_groups == 0,
            "its groups and weights do not match its channels");
    const WindowAxes axes = window.axes(input, {weights.shape(2), weights.shape(3)});
    const Shape places = window_places(axes, input);
    const Index taps = axes[0].kernel * axes[1].kernel;
    const auto per_tap = [&](std::size_t index, Index numbers) {
      const Shape shape{input[0], offset_groups * taps * numbers, places[0], places[1]};
      require(graph_shape(call.stored(index)) == shape, "the offsets or the mask do not fit");
      return call.input(index).as<float>().reshape(
          {input[0], offset_groups, taps, numbers, places.numel()});
    };
    const Tensor<float> offsets = per_tap(2, 2);
    const Tensor<float> mask = call.has_input(4) ? per_tap(4, 1) : Tensor<float>();

    PixelSampler sampler(call.stored(0), PixelSampler::Filter::linear, PixelSampler::Beyond::zeros);
    Tensor<float> rows(Shape{input[0], places.numel(), taps, channels});
    const Index part = channels / offset_groups;
    for (Index run = 0; run < rows.size() / part; ++run) {
      const Index group = run % offset_groups;
      const Index tap = run / offset_groups % taps;
      const Index place = run / offset_groups / taps % rows.shape(1);
      const Index image = run / offset_groups / taps / rows.shape(1);
      const auto along = [&](int i, Index output, Index within) {
        return static_cast<float>(output * axes[i].stride + within * axes[i].dilation -
                                  axes[i].before) +
               offsets(image, group, tap, i, place);
      };
      const std::array position{along(0, place / places[1], tap / axes[1].kernel),
                                along(1, place % places[1], tap % axes[1].kernel)};
      sampler.add_sample(image, position, mask.empty() ? 1 : mask(image, group, tap, 0, place),
                         run_of(rows, run, part), group * part);
    }
    const Index count = input[0] * places.numel();
    const Index depth = weights.size() / filters;
    const Tensor<float> left = rows.reshape({count, taps, groups, channels / groups})
                                   .permute({2, 0, 3, 1})
                                   .reshape({groups, count, depth});
    const Tensor<float> right = weights.reshape({groups, filters / groups, depth}).transpose(1, 2);
    Tensor<float> y = llas::matmul(left, right)
                          .transpose(0, 1)
                          .reshape({input[0], places[0], places[1], filters});
    if (call.has_input(3)) y.add_(call.input(3).as<float>());
    return cast(Value(y, true), call.stored(0).type());
  };
}

/// Adds the blocks into a padded image, for one element of the block at a time.
Kernel columns_to_image(Setup& node) {
  return [window = Window(node)](Call& call) {
    const Value columns = call.input(0);
    const std::vector<Index> extents = call.integers(1);
    const std::vector<Index> block = call.integers(2);
    require(columns.rank() == 3, "the input must be of rank 3");
    Shape image{columns.shape()[0], 0};
    for (const Index extent : checked_list("image_shape", extents, extents.size(), 0))
      image.push_back(extent);
    const WindowAxes axes = window.axes(image, block);
    const Index area = Shape(block).numel();
    Shape blocks = window_places(axes, image);
    require(columns.shape()[1] % area == 0 && columns.shape()[2] == blocks.numel(),
            "the input does not match the image and its blocks");
    image[1] = columns.shape()[1] / area;
    blocks.insert(0, image[1]);
    blocks.insert(0, image[0]);
    Shape padded = image;
    for (int i = 2; i < image.rank(); ++i) padded[i] += axes[i - 2].before + axes[i - 2].after;

    const auto fold = [&]<class T>(const Tensor<T>& x) {
      Tensor<T> y(padded);
      for (Index element = 0; !x.empty() && element < area; ++element) {
        Tensor<T> target = y;
        Index rest = element;
        for (int i = image.rank() - 1; i >= 2; --i) {
          const WindowAxis& axis = axes[i - 2];
          const Index start = rest % axis.kernel * axis.dilation;
          target = target.slice(i, start, start + (blocks[i] - 1) * axis.stride + 1, axis.stride);
          rest /= axis.kernel;
        }
        target.add_(x.slice(1, element, x.shape(1), area).reshape(blocks));
      }
      for (int i = 2; i < image.rank(); ++i)
        y = y.slice(i, axes[i - 2].before, axes[i - 2].before + image[i]);
      return y;
    };
    return on_reals(fold, columns);
  };
}

}  // namespace

std::vector<Operator> vision_operators() {
  return {{"AffineGrid", affine_grid, 2},
          {"Col2Im", columns_to_image, 3},
          {"DeformConv", deformable_convolution, 3, 5},
          {"GridSample", grid_sample, 2},
          {"RoiAlign", roi_align, 3}};
}

}  // namespace llas_onnx
