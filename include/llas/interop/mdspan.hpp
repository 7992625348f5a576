/// @file
/// Tensors to and from C++23's std::mdspan.
#pragma once

#include <algorithm>
#include <array>
#include <mdspan>
#include <memory>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/tensor/tensor.hpp"

namespace llas {
namespace detail {

/// Strides that reach the same elements and that std::layout_stride allows: each is positive, and
/// at least the next smaller one times that axis's extent.
inline Strides mdspan_strides(const Shape& shape, Strides strides) {
  if (shape.numel() == 0) return row_major_strides(shape);
  Axes finest_first = axes_between(0, shape.rank());
  std::ranges::sort(finest_first, {}, [&](Index axis) { return strides[axis]; });
  Index least = 1;
  for (const Index axis : finest_first) {
    if (shape[axis] == 1) continue;
    if (strides[axis] < least) {
      fail("to_mdspan: std::layout_stride does not allow shape ", shape, " with strides ", strides,
           "; keep the tensor's contiguous() in a variable first");
    }
    least = strides[axis] * shape[axis];
  }
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) strides[axis] = least;
  }
  return strides;
}

}  // namespace detail

/// A view of the elements of `source`, which is read-only if they are `const`. The tensor and its
/// views hold `owner`; without one, the elements must outlive them.
template <class T, class Extents, class Layout>
  requires(Element<std::remove_const_t<T>> && Extents::rank() <= max_rank &&
           Layout::template mapping<Extents>::is_always_strided())
Tensor<std::remove_const_t<T>> from_mdspan(const std::mdspan<T, Extents, Layout>& source,
                                           std::shared_ptr<const void> owner = nullptr) {
  constexpr std::array<typename Extents::index_type, Extents::rank()> origin{};
  T* const first = source.empty() ? source.data_handle() : &source[origin];
  return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
    return wrap(first, Shape{source.extent(Axis)...}, Strides{source.stride(Axis)...},
                std::move(owner));
  }(std::make_index_sequence<Extents::rank()>());
}

/// A strided std::mdspan of the elements of `x`, which is valid while they are:
/// `to_mdspan<float, 2>(x)`, or `to_mdspan<const float, 2>(x)` for reading.
///
/// Throws for another rank, and for strides that std::layout_stride does not allow, such as those
/// of a flipped or broadcast view.
template <class T, std::size_t Rank>
  requires(Rank <= max_rank)
std::mdspan<T, std::dextents<Index, Rank>, std::layout_stride> to_mdspan(
    const Tensor<std::remove_const_t<T>>& x) {
  if (x.rank() != Rank) detail::fail("to_mdspan: shape ", x.shape(), " does not have rank ", Rank);
  const Strides strides = detail::mdspan_strides(x.shape(), x.strides());
  if constexpr (!std::is_const_v<T>) detail::check_writable("to_mdspan", detail::loop_operand(x));
  using Entries = std::span<const Index, Rank>;
  const std::dextents<Index, Rank> extents(Entries(x.shape().begin(), Rank));
  return {const_cast<T*>(x.data()), {extents, Entries(strides.begin(), Rank)}};
}

/// A temporary's elements may die with it. Keep it in a variable.
template <class T, std::size_t Rank>
void to_mdspan(const Tensor<std::remove_const_t<T>>&&) = delete;

}  // namespace llas

LLAS_END_QUIET
