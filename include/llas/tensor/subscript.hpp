/// @file
/// What can stand between the brackets when a tensor is indexed.
#pragma once

#include <optional>
#include <vector>

#include "llas/tensor/detail/operand.hpp"

namespace llas {

/// Python's `start:stop:step`, where `{}` leaves an end open. `Slice{}` is a whole axis, `Slice{2}`
/// is `2:` and `Slice{{}, {}, -1}` is `::-1`.
struct Slice {
  std::optional<Index> start{};  ///< The first position.
  std::optional<Index> stop{};   ///< The position before which it ends.
  Index step = 1;                ///< May be negative.
};

/// The type of `ellipsis`.
struct Ellipsis {};
/// Python's `...`: as many whole axes as the other subscripts leave.
inline constexpr Ellipsis ellipsis{};

/// The type of `new_axis`.
struct NewAxis {};
/// NumPy's `None`: a new axis of extent 1.
inline constexpr NewAxis new_axis{};

/// A subscript that gives a view: a position, a Slice, `ellipsis` or `new_axis`.
template <class T>
concept BasicSubscript =
    Integer<T> || std::same_as<T, Slice> || std::same_as<T, Ellipsis> || std::same_as<T, NewAxis>;

/// A subscript that gives a copy: a mask or indices, in a tensor or a std::vector.
template <class T>
concept ArraySubscript = (AnyTensor<T> && std::integral<detail::ElementOf<T>>) || IntegerArray<T> ||
                         std::same_as<T, std::vector<bool>>;

/// Either kind.
template <class T>
concept Subscript = BasicSubscript<T> || ArraySubscript<T>;

}  // namespace llas
