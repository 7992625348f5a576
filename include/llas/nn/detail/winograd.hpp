/// @file
/// 3 × 3 convolution of stride 1 by Winograd's transform. The transform mixes the rounding errors
/// of a whole tile, so tiles in which one pixel dwarfs another's window are summed directly.
#pragma once

#include "llas/gemm/detail/multiply.hpp"
#include "llas/gemm/packed_matrix.hpp"
#include "llas/nn/window.hpp"
#include "llas/ops/reduce/reduce.hpp"

namespace llas::detail {

template <Real T>
class WinogradFilters {
 public:
  /// From dense (3, 3, inputs, outputs) filters.
  explicit WinogradFilters(const Tensor<T>& filters)
      : inputs_(filters.shape(2)),
        outputs_(filters.shape(3)),
        point_bytes_(round_up(plain_kernel<T>().packed_bytes(inputs_, outputs_), cache_line_bytes)),
        packed_(allocate_aligned<std::byte>(winograd_points * point_bytes_)),
        direct_(false, 9 * inputs_, outputs_, filters.data(), outputs_),
        channel_scales_(maximum(max(abs(filters), {0, 1, 3}), 1e-10)) {
    constexpr double g[winograd_inputs][3] = {{1. / 4, 0, 0},
                                              {-1. / 6, -1. / 6, -1. / 6},
                                              {-1. / 6, 1. / 6, -1. / 6},
                                              {1. / 24, 1. / 12, 1. / 6},
                                              {1. / 24, -1. / 12, 1. / 6},
                                              {0, 0, 1}};
    const Index size = inputs_ * outputs_;
    const AlignedPtr<T> matrix = allocate_aligned<T>(size);
    for (int point = 0; point < winograd_points; ++point) {
      T shares[9];
      for (int tap = 0; tap < 9; ++tap) {
        shares[tap] = static_cast<T>(g[point / winograd_inputs][tap / 3] *
                                     g[point % winograd_inputs][tap % 3]);
      }
      multiply<T>({row_major(+shares, 1, 9, 9), row_major(filters.data(), 9, size, size),
                   row_major(matrix.get(), 1, size, size)});
      plain_kernel<T>().pack_rhs(row_major(matrix.get(), inputs_, outputs_, outputs_),
                                 packed_.get() + point * point_bytes_);
    }
  }

  static Index tiles_along(const Slide& slide) { return ceil_div(slide.outputs, winograd_outputs); }

  void apply(const WindowGeometry& geometry, const T* x, T* out,
             const Epilogue<T>& epilogue) const {
    const Index tiles = geometry.images * tiles_along(geometry.down) * tiles_along(geometry.across);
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
  struct Corner {
    Index image;
    Index row;
    Index col;
  };

  static Corner corner_of(const WindowGeometry& geometry, Index tile) {
    const Index line = tile / tiles_along(geometry.across);
    return {line / tiles_along(geometry.down), line % tiles_along(geometry.down) * winograd_outputs,
            tile % tiles_along(geometry.across) * winograd_outputs};
  }

  /// The rows and columns of a tile's outputs that lie in the image.
  static nn::Extent2d outputs_of(const WindowGeometry& geometry, Corner corner) {
    return {at_most(geometry.down.outputs - corner.row, winograd_outputs),
            at_most(geometry.across.outputs - corner.col, winograd_outputs)};
  }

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
  bool transform_tile(const WindowGeometry& geometry, Corner corner, const T* x, const T* zeros,
                      T* to, Index stride) const {
    const T* pixels[winograd_points];
    for (int i = 0; i < winograd_inputs; ++i) {
      for (int j = 0; j < winograd_inputs; ++j) {
        const Index row = geometry.down.input(corner.row, i);
        const Index col = geometry.across.input(corner.col, j);
        const bool inside =
            row >= 0 && row < geometry.down.size && col >= 0 && col < geometry.across.size;
        pixels[i * winograd_inputs + j] =
            inside ? x + geometry.offset(corner.image, row, col) : zeros;
      }
    }
    LLAS_DISPATCH(winograd_forward<T>)(inputs_, pixels, to, stride);
    T energies[winograd_points];
    LLAS_DISPATCH(winograd_energies<T>)(inputs_, pixels, channel_scales_.data(), energies);
    return is_even(pixels, energies, outputs_of(geometry, corner));
  }

  /// Sums each window of the tile whose first output pixel is `first`.
  void sum_windows(const WindowGeometry& geometry, Index first, nn::Extent2d outputs, const T* x,
                   T* out) const {
    const auto [rows, cols] = outputs;
    const Index k = direct_.rows();
    const Scratch<T> windows(rows * cols * k);
    const Scratch<T> sums(rows * cols * outputs_);
    for (Index i = 0; i < rows; ++i) {
      gather_windows<T>(geometry, x, inputs_, 0,
                        Range{0, cols}.shifted(first + i * geometry.across.outputs), {0, k},
                        windows.data() + i * cols * k, k);
    }
    direct_.multiply(row_major<const T>(windows.data(), rows * cols, k, k),
                     {row_major(sums.data(), rows * cols, outputs_, outputs_)});
    plain_kernel<T>().copy(row_major(sums.data(), rows, cols * outputs_, cols * outputs_),
                           out + first * outputs_, geometry.across.outputs * outputs_);
  }

  /// Writes a tile's outputs from its `products`, or from `x` if those are null.
  void finish_tile(const WindowGeometry& geometry, Corner corner, const T* x, const T* products,
                   Index stride, T* out, const Epilogue<T>& epilogue) const {
    const Index width = geometry.across.outputs;
    const auto [rows, cols] = outputs_of(geometry, corner);
    const Index first = (corner.image * geometry.down.outputs + corner.row) * width + corner.col;
    if (products == nullptr) {
      sum_windows(geometry, first, {rows, cols}, x, out);
    } else {
      LLAS_DISPATCH(winograd_inverse<T>)(outputs_, products, stride, rows, cols,
                                         out + first * outputs_, width * outputs_);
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
    const Index lda = round_up(inputs_, line_elements<T>);
    const Index ldc = round_up(outputs_, line_elements<T>);
    // A spare line keeps the 36 matrices from falling into the same cache sets.
    const Index a_stride = count * lda + line_elements<T>;
    const Index c_stride = count * ldc + line_elements<T>;
    const Scratch<T> transformed(winograd_points * a_stride);
    const Scratch<T> products(winograd_points * c_stride);
    const Scratch<T> zeros(inputs_);
    const Scratch<bool> accurate(count);
    fill_run(zeros.data(), inputs_, T{0});
    const int threads = threads_for_product<T>(winograd_points * count, outputs_, inputs_);

    parallel_for(count, threads, [&](Index i) {
      accurate.data()[i] = transform_tile(geometry, corner_of(geometry, tiles.begin + i), x,
                                          zeros.data(), transformed.data() + i * lda, a_stride);
    });
    parallel_for(winograd_points, threads, [&](Index point) {
      const std::byte* filters = packed_.get() + point * point_bytes_;
      BlockProduct<T> block{
          count,
          outputs_,
          inputs_,
          strips_of(row_major(transformed.data() + point * a_stride, count, inputs_, lda)),
          kernel.panels(inputs_, outputs_, filters),
          1,
          0,
          products.data() + point * c_stride,
          ldc};
      if (point + 1 < winograd_points) block.next = {filters + point_bytes_, point_bytes_, 1};
      kernel.multiply(block, {});
    });
    parallel_for(count, threads, [&](Index i) {
      finish_tile(geometry, corner_of(geometry, tiles.begin + i), x,
                  accurate.data()[i] ? products.data() + i * ldc : nullptr, c_stride, out,
                  epilogue);
    });
  }

  Index inputs_;
  Index outputs_;
  Index point_bytes_;
  std::shared_ptr<std::byte> packed_;
  PackedMatrix<T> direct_;
  /// The largest weight on each input channel; never 0, which would hide a value that overflows.
  Tensor<T> channel_scales_;
};

}  // namespace llas::detail
