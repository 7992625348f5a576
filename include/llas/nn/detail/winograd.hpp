/// @file
/// 3 × 3 convolution of stride 1 by Winograd's transform. The transform mixes the rounding errors
/// of a whole tile, so tiles in which one pixel dwarfs another's window are summed directly.
#pragma once

#include "llas/blas/level1_reductions.hpp"
#include "llas/gemm/detail/multiply.hpp"
#include "llas/kernels/gemm/epilogue.hpp"
#include "llas/nn/window.hpp"

namespace llas::detail {

inline Index tiles_along(const Slide& slide) { return ceil_div(slide.outputs, winograd_outputs); }

inline Index tile_count(const WindowGeometry& geometry) {
  return geometry.images * tiles_along(geometry.down) * tiles_along(geometry.across);
}

/// Where one tile lies.
struct WinogradTile {
  const WindowGeometry& geometry;
  Index image;
  Index row;
  Index col;

  WinogradTile(const WindowGeometry& windows, Index tile) : geometry(windows) {
    const Index line = tile / tiles_along(geometry.across);
    image = line / tiles_along(geometry.down);
    row = line % tiles_along(geometry.down) * winograd_outputs;
    col = tile % tiles_along(geometry.across) * winograd_outputs;
  }

  /// The rows and columns of its outputs that lie in the image.
  [[nodiscard]] nn::Extent2d outputs() const {
    return {at_most(geometry.down.outputs - row, winograd_outputs),
            at_most(geometry.across.outputs - col, winograd_outputs)};
  }

  [[nodiscard]] Index first_output() const {
    return (image * geometry.down.outputs + row) * geometry.across.outputs + col;
  }

  /// Where its share of the next row of tiles starts, in the input and among the output's pixels.
  [[nodiscard]] Index later_input() const {
    const Index last = geometry.offset(geometry.images, 0, 0);
    return at_most(geometry.offset(image, at_least(geometry.down.input(row, winograd_inputs), 0),
                                   col * winograd_outputs),
                   last);
  }
  [[nodiscard]] Index later_output() const {
    return at_most(first_output() + winograd_outputs * (geometry.across.outputs + col) - col,
                   geometry.output_pixels());
  }

  /// Points at each of its pixels of `x`, or at `zeros` in the padding.
  template <Real T>
  void find_inputs(const T* x, const T* zeros, const T* (&pixels)[winograd_points]) const {
    for (int i = 0; i < winograd_inputs; ++i) {
      for (int j = 0; j < winograd_inputs; ++j) {
        const Index down = geometry.down.input(row, i);
        const Index across = geometry.across.input(col, j);
        const bool inside =
            down >= 0 && down < geometry.down.size && across >= 0 && across < geometry.across.size;
        pixels[i * winograd_inputs + j] = inside ? x + geometry.offset(image, down, across) : zeros;
      }
    }
  }
};

/// Scratch memory for a matrix at each of the 36 points, with a row for each tile.
template <Real T>
struct PointMatrices {
  Index rows;
  Index cols;
  Index ld = round_up(cols, line_elements<T>);
  /// A spare line keeps the matrices from falling into the same cache sets.
  Index stride = rows * ld + line_elements<T>;
  Scratch<T> memory{winograd_points * stride};

  [[nodiscard]] T* row(Index tile) const { return memory.data() + tile * ld; }
  [[nodiscard]] MatrixRef<T> at(Index point) const {
    return row_major(memory.data() + point * stride, rows, cols, ld);
  }
};

template <Real T>
class WinogradFilters {
 public:
  /// From dense (3, 3, inputs, outputs) filters, which it shares.
  explicit WinogradFilters(const Tensor<T>& filters)
      : inputs_(filters.shape(2)),
        outputs_(filters.shape(3)),
        filters_(filters),
        packed_(
            empty<T>({winograd_points, round_up(inputs_ * plain_kernel<T>().padded_cols(outputs_),
                                                line_elements<T>) +
                                           line_elements<T>})),
        channel_scales_(empty<T>({inputs_})) {
    const auto transform = LLAS_DISPATCH(winograd_filters<T>);
    parallel_for(inputs_, threads_for_bytes(packed_.size() * bytes_of<T>), [&](Index input) {
      const T largest =
          transform(inputs_, outputs_, filters.data(), input, packed_.data(), packed_.shape(1));
      channel_scales_(input) = largest < 1e-10 ? static_cast<T>(1e-10) : largest;
    });
  }

  void apply(const WindowGeometry& geometry, const T* x, T* out,
             const Epilogue<T>& epilogue) const {
    const Index tiles = tile_count(geometry);
    // A block should stay in the cache from one transform to the other, but have enough tiles to
    // repay reading the filters.
    const Index fitting =
        tuning().level2_bytes / 2 / (winograd_points * (inputs_ + outputs_) * bytes_of<T>);
    const Index most = fitting < 30 ? 30 : fitting;
    const int threads = threads_for_product<T>(winograd_points * tiles, outputs_, inputs_);
    // With few tiles, the threads share each step of one block instead.
    parallel_ranges(tiles, 1, tiles >= Index{18} * threads ? threads : 1, [&](Range share) {
      for (const Range block : blocks(share, even_block(share.size(), most, 1))) {
        apply_to_block(geometry, block, x, out, epilogue);
      }
    });
  }

 private:
  /// Whether every output's window holds a pixel within an eighth of the size of the tile's
  /// largest. Energies that may have underflowed tell nothing, unless the pixels are all zero.
  bool is_even(const T* const* pixels, const T (&energies)[winograd_points],
               nn::Extent2d outputs) const {
    const auto larger = [](T a, T b) { return a > b ? a : b; };
    T total = 0;
    T largest = 0;
    T triples[winograd_inputs][winograd_outputs];  // the largest of three neighbours in a row
    for (int i = 0; i < winograd_inputs; ++i) {
      const T* row = energies + i * winograd_inputs;
      total += (row[0] + row[1]) + (row[2] + row[3]) + (row[4] + row[5]);
      for (int j = 0; j < winograd_outputs; ++j)
        triples[i][j] = larger(larger(row[j], row[j + 1]), row[j + 2]);
      largest = larger(largest, larger(triples[i][0], triples[i][3]));
    }
    if (total < std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon()) {
      for (int i = 0; i < winograd_points; ++i) {
        if (asum(inputs_, pixels[i], 1) != 0) return false;
      }
    }
    bool even = __builtin_isfinite(total);
    for (Index i = 0; i < outputs.height; ++i) {
      for (Index j = 0; j < outputs.width; ++j) {
        even &= largest / 64 <= larger(larger(triples[i][j], triples[i + 1][j]), triples[i + 2][j]);
      }
    }
    return even;
  }

  /// Says whether the transform will be accurate.
  bool transform_tile(const WinogradTile& tile, const T* x, const T* zeros, T* to,
                      Index stride) const {
    const T* pixels[winograd_points];
    tile.find_inputs(x, zeros, pixels);
    LLAS_DISPATCH(winograd_forward<T>)(inputs_, pixels, x + tile.later_input(), to, stride);
    T energies[winograd_points];
    LLAS_DISPATCH(winograd_energies<T>)(inputs_, pixels, channel_scales_.data(), energies);
    return is_even(pixels, energies, tile.outputs());
  }

  /// Sums each window of the tile whose first output pixel is `first`.
  void sum_windows(const WindowGeometry& geometry, Index first, nn::Extent2d outputs, const T* x,
                   T* out) const {
    const auto [rows, cols] = outputs;
    const Index k = 9 * inputs_;
    const Scratch<T> windows(rows * cols * k);
    const Scratch<T> sums(rows * cols * outputs_);
    for (Index i = 0; i < rows; ++i) {
      gather_windows<T>(geometry, x, inputs_,
                        Range{0, cols}.shifted(first + i * geometry.across.outputs), {0, k},
                        windows.data() + i * cols * k, k);
    }
    multiply<T>({row_major(windows.data(), rows * cols, k, k),
                 row_major(filters_.data(), k, outputs_, outputs_),
                 row_major(sums.data(), rows * cols, outputs_, outputs_)});
    plain_kernel<T>().copy(row_major(sums.data(), rows, cols * outputs_, cols * outputs_),
                           out + first * outputs_, geometry.across.outputs * outputs_);
  }

  /// Writes a tile's outputs from its `products`, or from `x` if those are null.
  void finish_tile(const WinogradTile& tile, const T* x, const T* products, Index stride, T* out,
                   const Epilogue<T>& epilogue) const {
    const Index width = tile.geometry.across.outputs;
    const auto [rows, cols] = tile.outputs();
    const Index first = tile.first_output();
    if (products == nullptr) {
      sum_windows(tile.geometry, first, {rows, cols}, x, out);
    } else {
      LLAS_DISPATCH(winograd_inverse<T>)(outputs_, products, stride, rows, cols,
                                         out + first * outputs_, width * outputs_,
                                         out + tile.later_output() * outputs_);
    }
    for (Index i = 0; i < rows; ++i) {
      apply_epilogue(epilogue, Range{0, cols}.shifted(first + i * width), {0, outputs_}, out,
                     outputs_);
    }
  }

  void apply_to_block(const WindowGeometry& geometry, Range tiles, const T* x, T* out,
                      const Epilogue<T>& epilogue) const {
    const PlainKernel<T>& kernel = plain_kernel<T>();
    const Index count = tiles.size();
    const PointMatrices<T> transformed{count, inputs_};
    const PointMatrices<T> products{count, outputs_};
    const Scratch<T> zeros(inputs_);
    const Scratch<bool> accurate(count);
    fill_run(zeros.data(), inputs_, T{0});
    const int threads = threads_for_product<T>(winograd_points * count, outputs_, inputs_);

    parallel_for(count, threads, [&](Index i) {
      accurate.data()[i] = transform_tile({geometry, tiles.begin + i}, x, zeros.data(),
                                          transformed.row(i), transformed.stride);
    });
    const Index point_bytes = packed_.shape(1) * bytes_of<T>;
    parallel_for(winograd_points, threads, [&](Index point) {
      const std::byte* filters = as_bytes(packed_.data()) + point * point_bytes;
      BlockProduct<T> block{count,
                            outputs_,
                            inputs_,
                            strips_of(transformed.at(point)),
                            kernel.panels(inputs_, outputs_, filters),
                            1,
                            0,
                            products.at(point).data,
                            products.ld};
      if (point + 1 < winograd_points) block.next = {filters + point_bytes, point_bytes, 1};
      kernel.multiply(block, {});
    });
    parallel_for(count, threads, [&](Index i) {
      finish_tile({geometry, tiles.begin + i}, x, accurate.data()[i] ? products.row(i) : nullptr,
                  products.stride, out, epilogue);
    });
  }

  Index inputs_;
  Index outputs_;
  Tensor<T> filters_;
  Tensor<T> packed_;  ///< A row for each point.
  /// The largest weight on each input channel; never 0, which would hide a value that overflows.
  Tensor<T> channel_scales_;
};

}  // namespace llas::detail
