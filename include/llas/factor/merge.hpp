/// @file
/// The step of divide and conquer that joins two solved halves: Gu and Eisenstat, "A
/// divide-and-conquer algorithm for the symmetric tridiagonal eigenproblem" and "… for the
/// bidiagonal SVD" (both 1995).
#pragma once

#include <algorithm>
#include <atomic>

#include "llas/factor/rotation.hpp"
#include "llas/factor/secular.hpp"

namespace llas::detail {

/// In the bases of the halves, the matrix is diag(d) + z·zᵀ. For singular values it is diag(d) with
/// zᵀ in row `split` - 1, where d is 0. Merging makes it diagonal, with the values in no order.
template <Spectrum Kind, Real R>
class Merge {
 public:
  /// The bases are block diagonal, with blocks that meet before row and column `split`.
  /// Eigenvectors are `right`, and have a `left` with no rows.
  Merge(Index n, R* d, const double* z, Index split, const MatrixRef<R>& left,
        const MatrixRef<R>& right)
      : n_(n), d_(d), split_(split), left_(left), right_(right), columns_(n) {
    double z_squares = 0;
    for (Index j = 0; j < n; ++j) z_squares += z[j] * z[j];
    const double z_size = singular ? __builtin_sqrt(z_squares) : z_squares;
    scale_ = inverse_power_of_two(std::max<double>(amax(n, d, 1), z_size));
    const double z_scale = singular ? scale_ : __builtin_sqrt(scale_);
    for (Index j = 0; j < n; ++j)
      columns_[j] = {d[j] * scale_, z[j] * z_scale, j, j < split ? top : bottom};
    if (singular) {
      columns_[split - 1].halves = top | bottom;
      std::swap(columns_[0], columns_[split - 1]);
    }
    std::sort(columns_.data() + first_free, columns_.data() + n,
              [](const Column& a, const Column& b) { return a.d < b.d; });
    deflate(singular ? 1 : __builtin_sqrt(z_squares * scale_));
  }

  /// Gives false if a root was not found.
  bool solve() {
    const Index k = kept_;
    if (k == 0) return true;
    const Dense<double> poles(k + line_elements<double>, 3);  // d, z and the fitted z
    fill_zeros(poles.data, poles.col_stride * poles.cols);
    for (Index j = 0; j < k; ++j) {
      poles(j, 0) = columns_[j].d;
      poles(j, 1) = columns_[j].z;
    }
    const SecularEquation<Kind> equation{k, poles.column(0), poles.column(1), 2 * epsilon<R>};
    const Buffer<SecularPoint> roots(k);
    std::atomic<bool> found = true;
    in_parallel([&](Range share) {
      for (Index i = share.begin; i < share.end; ++i) {
        const std::optional<SecularPoint> root = equation.root(i);
        root ? void(roots[i] = *root) : found.store(false);
      }
    });
    if (!found) return false;

    // Vectors from the z that fits the computed roots are orthogonal, however close those are.
    in_parallel([&](Range share) {
      LLAS_DISPATCH(fit_weights<Kind>)(k, poles.column(0), roots.data(), share, poles.column(2));
    });
    for (Index j = 0; j < k; ++j) columns_[j].z = __builtin_copysign(poles(j, 2), poles(j, 1));
    const auto rank = [](const Column& column) {
      return std::pair(column.halves == bottom ? 4 : column.halves, column.d);
    };
    std::sort(columns_.data(), columns_.data() + k,
              [&](const Column& a, const Column& b) { return rank(a) < rank(b); });
    update_basis(right_, false, roots.data(), poles);
    if (singular) update_basis(left_, true, roots.data(), poles);

    move_deflated([&](Index from, Index to) { d_[to] = d_[from]; });
    for (Index i = 0; i < k; ++i) {
      const auto [origin, offset] = roots[i];
      const double value =
          singular ? origin + offset / (origin + __builtin_sqrt(origin * origin + offset))
                   : origin + offset;
      d_[i] = static_cast<R>(value / scale_);
    }
    return true;
  }

 private:
  static constexpr bool singular = Kind == Spectrum::singular_values;
  /// The column whose d is 0 stays first, and is never deflated.
  static constexpr Index first_free = singular ? 1 : 0;
  static constexpr int top = 1;
  static constexpr int bottom = 2;

  struct Column {
    double d;
    double z;
    Index place;
    int halves;  ///< Those of the bases in which it is not zero.
  };

  /// Drops each column whose z is negligible, or can be rotated into that of a close neighbour.
  void deflate(double z_weight) {
    constexpr double tolerance = 4 * epsilon<R>;
    kept_ = first_free;
    for (Index j = first_free; j < n_; ++j) {
      Column column = columns_[j];
      if (magnitude(column.z) * z_weight <= tolerance) continue;
      if (kept_ > first_free) {
        const Column& before = columns_[kept_ - 1];
        const double gap = column.d - before.d;
        if (gap * magnitude(column.z * before.z) <=
            tolerance * (column.z * column.z + before.z * before.z)) {
          const auto [c, s] = make_rotation(column.z, before.z);
          for (const MatrixRef<R>& basis : {left_, right_})
            rotate_columns<R>(basis, column.place, before.place,
                              {static_cast<R>(c), static_cast<R>(s)});
          d_[before.place] = static_cast<R>((before.d + s * s * gap) / scale_);
          column.d -= s * s * gap;
          column.halves |= before.halves;
          --kept_;
        }
      }
      columns_[kept_++] = column;
    }
    if (singular && magnitude(columns_[0].z) < tolerance / 4) columns_[0].z = tolerance / 4;
    if (singular && kept_ > 1) columns_[1].d = std::max(columns_[1].d, tolerance / 4);
  }

  template <std::invocable<Range> Body>
  void in_parallel(const Body& body) const {
    const double work = static_cast<double>(kept_) * static_cast<double>(kept_);
    parallel_ranges(kept_, line_elements<double>, threads_for(work, tuning().grain.scalar_elements),
                    body);
  }

  /// The new vectors take the first places, so deflated ones that lie there move to those left
  /// free.
  template <std::invocable<Index, Index> Move>
  void move_deflated(const Move& move) const {
    const Buffer<bool> is_kept(n_);
    fill_zeros(is_kept.data(), n_);
    for (Index j = 0; j < kept_; ++j) is_kept[columns_[j].place] = true;
    for (Index from = 0, to = kept_; from < kept_; ++from) {
      if (is_kept[from]) continue;
      while (!is_kept[to]) ++to;
      move(from, to++);
    }
  }

  /// Multiplies each half of a basis by the rows of the new vectors that it is not zero for.
  void update_basis(const MatrixRef<R>& basis, bool is_left, const SecularPoint* roots,
                    const Dense<double>& room) const {
    const Index k = kept_;
    Index zero_pole = 0;
    Range used[] = {{0, 0}, {0, k}};
    for (Index j = 0; j < k; ++j) {
      room(j, 0) = columns_[j].d;
      room(j, 1) = columns_[j].z * (is_left ? columns_[j].d : 1);
      if (columns_[j].d == 0) zero_pole = j;
      used[0].end += columns_[j].halves != bottom ? 1 : 0;
      used[1].begin += columns_[j].halves == top ? 1 : 0;
    }
    const Dense<R> vectors(k, k);
    in_parallel([&](Range share) {
      const Buffer<double> ratios(room.rows);
      for (Index i = share.begin; i < share.end; ++i) {
        const double scale = LLAS_DISPATCH(write_secular_vector<Kind, R>)(
            k, room.column(0), room.column(1), roots[i], is_left ? 1 : 0, ratios.data(),
            vectors.column(i));
        if (is_left) vectors(zero_pole, i) = static_cast<R>(-scale);
      }
    });
    for (const int half : {0, 1}) {
      const MatrixRef<R> rows =
          basis.row_block(half == 0 ? Range{0, split_} : Range{split_, basis.rows});
      const auto bytes = static_cast<std::size_t>(rows.rows) * sizeof(R);
      const Dense<R> old(rows.rows, used[half].size());
      for (Index j = 0; j < old.cols; ++j)
        std::memcpy(old.column(j), &rows(0, columns_[used[half].begin + j].place), bytes);
      move_deflated(
          [&](Index from, Index to) { std::memcpy(&rows(0, to), &rows(0, from), bytes); });
      multiply_into<R>(old, vectors.row_block(used[half]), rows.col_block({0, k}));
    }
  }

  Index n_;
  R* d_;
  Index split_;
  MatrixRef<R> left_;
  MatrixRef<R> right_;
  Buffer<Column> columns_;
  double scale_;
  Index kept_ = 0;
};

}  // namespace llas::detail
