/// @file
/// Which elements a list of subscripts selects, by NumPy's rules and apart from any element type.
#pragma once

#include <cstring>
#include <initializer_list>

#include "llas/kernels/vector/binary.hpp"
#include "llas/tensor/detail/merged_axes.hpp"
#include "llas/tensor/detail/overlap.hpp"
#include "llas/tensor/detail/storage.hpp"
#include "llas/tensor/subscript.hpp"

namespace llas::detail {

/// Any subscript. A mask is held as the row-major positions of its true elements.
struct AnySubscript {
  enum class Kind { position, slice, whole_axes, ellipsis, new_axis, indices, mask };

  Kind kind;
  int axes = 0;  ///< How many of the tensor's it takes.
  Index position = 0;
  Slice slice{};
  Storage indices{};  ///< Dense.
  Shape indices_shape{};
  Shape mask_shape{};

  [[nodiscard]] bool is_array() const { return kind == Kind::indices || kind == Kind::mask; }
};

using Subscripts = std::initializer_list<AnySubscript>;

/// A mask as a subscript. It takes eight elements at a time, and has no branch on a single one.
[[gnu::noinline]] inline AnySubscript mask_subscript(const bool* mask, const Shape& shape) {
  const Index size = shape.numel();
  const Index whole = size - size % 8;
  const auto word_at = [&](Index first) {
    std::uint64_t word = 0;
    std::memcpy(&word, mask + first, 8);
    return word;
  };
  Index count = 0;
  for (Index i = 0; i < whole; i += 8)
    count += static_cast<Index>(word_at(i) * 0x0101010101010101 >> 56);
  for (Index i = whole; i < size; ++i) count += mask[i];

  Storage storage = allocate_storage({count + 1}, sizeof(Index));
  auto* next = static_cast<Index*>(storage.data);
  const auto append_if_true = [&](Index position) {
    *next = position;
    next += mask[position];
  };
  for (Index i = 0; i < whole; i += 8) {
    if (word_at(i) == 0) continue;
    LLAS_UNROLL
    for (Index j = 0; j < 8; ++j) append_if_true(i + j);
  }
  for (Index i = whole; i < size; ++i) append_if_true(i);
  return {.kind = AnySubscript::Kind::mask,
          .axes = shape.rank(),
          .indices = std::move(storage),
          .indices_shape = {count},
          .mask_shape = shape};
}

/// A tensor's layout under the basic subscripts, less the axes that masks and indices take.
struct Subscripted {
  ViewLayout view;
  /// Where the axes of the broadcast indices go: in their place if they are neighbours, and else
  /// first.
  int place = -1;
  int first_axes[max_rank + 1]{};  ///< Of the tensor, for each mask or indices.

  [[gnu::noinline]] Subscripted(const char* operation, const Layout& layout,
                                Subscripts subscripts) {
    using enum AnySubscript::Kind;
    const int unnamed = unnamed_axes(operation, layout.shape, subscripts);
    int axis = 0;
    const auto keep_axes = [&](int count) {
      for (; count > 0; --count, ++axis)
        view.layout.push_back(layout.shape[axis], layout.strides[axis]);
    };
    int* next_array = first_axes;
    bool follows_index = false;
    for (const AnySubscript& subscript : subscripts) {
      const bool is_index = subscript.is_array() || subscript.kind == position;
      if (is_index && !follows_index) place = place < 0 ? view.layout.rank() : 0;
      follows_index = is_index;
      if (subscript.kind == position) {
        view.offset +=
            checked_index(operation, subscript.position, axis, layout.shape) * layout.strides[axis];
      } else if (subscript.kind == slice) {
        const auto [start, stop, step] = subscript.slice;
        const ViewLayout part = sliced(layout, axis, start, stop, step);
        view.layout.push_back(part.layout.shape[axis], part.layout.strides[axis]);
        view.offset += part.offset;
      } else if (subscript.kind == ellipsis || subscript.kind == whole_axes) {
        keep_axes(subscript.kind == ellipsis ? unnamed : subscript.axes);
        continue;
      } else if (subscript.kind == new_axis) {
        view.layout.push_back(1, 0);
      } else {
        *next_array++ = axis;
      }
      axis += subscript.axes;
    }
    keep_axes(layout.rank() - axis);
  }

 private:
  static int unnamed_axes(const char* operation, const Shape& shape, Subscripts subscripts) {
    int named = 0;
    int ellipses = 0;
    int arrays = 0;
    for (const AnySubscript& subscript : subscripts) {
      named += subscript.axes;
      ellipses += subscript.kind == AnySubscript::Kind::ellipsis ? 1 : 0;
      arrays += subscript.is_array() ? 1 : 0;
    }
    if (ellipses > 1) fail(operation, ": there is more than one ellipsis");
    if (named > shape.rank() || arrays > max_rank) {
      fail(operation, ": subscripts for ", at_least(named, arrays), " axes are too many for shape ",
           shape);
    }
    return shape.rank() - named;
  }
};

/// Whether no index is negative or reaches `extent`.
inline bool all_below(const Index* indices, Index count, Index extent) {
  std::uint64_t most = 0;  // which a negative index would be
  LLAS_DISPATCH(fold_rows<BinaryOp::maximum, std::uint64_t, Index>)(1, count, indices, count,
                                                                    &most);
  return count == 0 || most < static_cast<std::uint64_t>(extent);
}

/// Throws unless each index lies on the axis.
inline void check_indices(const char* operation, const Index* indices, Index count, int axis,
                          const Shape& shape) {
  if (all_below(indices, count, shape[axis])) return;
  for (Index i = 0; i < count; ++i) checked_index(operation, indices[i], axis, shape);
}

/// An axis whose indices are checked as they are used.
struct IndexedAxis {
  const char* operation = nullptr;
  const Shape* shape = nullptr;
  int axis = 0;
  std::uint64_t last = ~std::uint64_t{0};  ///< By default, every index is left as it is.

  [[nodiscard]] Index from_front(Index index) const {
    if (static_cast<std::uint64_t>(index) <= last) [[likely]]
      return index;
    return checked_index(operation, index, axis, *shape);
  }
};

/// The elements that subscripts with a mask or indices select. For a write, all indices are checked
/// first, so one that throws has changed nothing.
class Selection {
 public:
  [[gnu::noinline]] Selection(const char* operation, const LoopOperand& x, Subscripts subscripts,
                              bool writes)
      : basic_(operation, *x.layout, subscripts) {
    int arrays = 0;
    for (const AnySubscript& subscript : subscripts) {
      if (!subscript.is_array()) continue;
      const std::optional<Shape> both = try_broadcast(layout_.shape, subscript.indices_shape);
      if (!both) {
        fail(operation, ": indices of shapes ", layout_.shape, " and ", subscript.indices_shape,
             " do not broadcast");
      }
      layout_ = {*both, row_major_strides(*both)};
      ++arrays;
    }
    shape_ = basic_.view.layout.shape;
    for (int i = 0; i < layout_.rank(); ++i) shape_.insert(basic_.place + i, layout_.shape[i]);
    const int* axis = basic_.first_axes;
    for (const AnySubscript& subscript : subscripts) {
      if (subscript.is_array()) add_offsets(operation, x, subscript, *axis++, arrays == 1, writes);
    }
  }

  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// Calls `one(offset, position)` for single elements and `run(offset, position, count)` for
  /// neighbours, where `position` counts through shape(). On one thread, it counts upwards.
  void visit(Threading threading, const std::invocable<Index, Index> auto& one,
             const std::invocable<Index, Index, Index> auto& run) const {
    const Index size = shape_.numel();
    if (size == 0) return;
    const Layout& kept = basic_.view.layout;
    const MergedAxes outer(kept, axes_between(0, basic_.place));
    const MergedAxes inner(kept, axes_between(basic_.place, kept.rank()));
    const Index slab = extents_between(kept.shape, basic_.place, kept.rank()).numel();
    const Index count = layout_.shape.numel();
    const auto visit_slab = [&](Index offset, Index position) {
      for (Index done = 0; done < slab;) {
        const MergedAxes::Run next = inner.first_run({done, slab});
        if (next.stride == 1 && next.count >= 8) {
          run(offset + next.offset, position + done, next.count);
        } else {
          for (Index i = 0; i < next.count; ++i)
            one(offset + next.offset + i * next.stride, position + done + i);
        }
        done += next.count;
      }
    };
    parallel_ranges(size / slab, 1, threads_for(size, threading), [&](Range slabs) {
      const auto visit_element = one;  // a local copy stays in registers
      const Index stride = stride_;
      const IndexedAxis axis = axis_;
      for (Index first = slabs.begin; first < slabs.end;) {
        const Index base = basic_.view.offset + outer.offset_of(first / count);
        const Index* steps = static_cast<const Index*>(steps_.data) + first % count;
        const Index n = at_most(count - first % count, slabs.end - first);
        if (slab == 1) {
#pragma GCC unroll 4
          for (Index i = 0; i < n; ++i)
            visit_element(base + axis.from_front(steps[i]) * stride, first + i);
        } else {
          for (Index i = 0; i < n; ++i)
            visit_slab(base + axis.from_front(steps[i]) * stride, (first + i) * slab);
        }
        first += n;
      }
    });
  }

 private:
  void add_offsets(const char* operation, const LoopOperand& x, const AnySubscript& subscript,
                   int axis, bool is_only, bool writes) {
    const Shape& shape = x.layout->shape;
    const Shape taken = extents_between(shape, axis, axis + subscript.axes);
    const bool is_mask = subscript.kind == AnySubscript::Kind::mask;
    if (is_mask && subscript.mask_shape != taken) {
      fail(operation, ": a mask of shape ", subscript.mask_shape, " does not match shape ", shape,
           " from axis ", axis);
    }
    const MergedAxes axes(*x.layout, axes_between(axis, axis + subscript.axes));
    const Layout layout{subscript.indices_shape, row_major_strides(subscript.indices_shape)};
    const LoopOperand indices{subscript.indices.data, &layout, sizeof(Index)};
    const auto* values = static_cast<const Index*>(indices.data);
    const std::optional<Index> stride = axes.stride();
    const bool serves_as_steps = is_only && stride && !(writes && may_overlap(x, indices));
    if (!is_mask && (writes || !serves_as_steps || shape_.numel() == 0 || shape[axis] == 0)) {
      check_indices(operation, values, layout.shape.numel(), axis, shape);
    }
    if (serves_as_steps) {
      steps_ = subscript.indices;
      stride_ = *stride;
      if (!is_mask) axis_ = {operation, &shape, axis, static_cast<std::uint64_t>(shape[axis] - 1)};
      return;
    }
    const bool is_first = steps_.data == nullptr;
    if (is_first) steps_ = allocate_storage(layout_.shape, sizeof(Index));
    const LoopOperand offsets{steps_.data, &layout_, sizeof(Index)};
    const Index extent = taken.numel();
    for_each_tile({offsets, offsets, indices}, [&](const OperandTile& tile) {
      transform_tile<Index, Index, Index>(tile, [=, &axes](const Index& offset, Index index) {
        const Index position = index < 0 ? index + extent : index;
        return (is_first ? 0 : offset) + (stride ? position * *stride : axes.offset_of(position));
      });
    });
  }

  Subscripted basic_;
  Shape shape_;
  Layout layout_;  // of the broadcast indices
  Storage steps_;  // for each of them, its offset as a multiple of stride_
  Index stride_ = 1;
  IndexedAxis axis_;
};

}  // namespace llas::detail
