/// @file
/// Short lists of integers, one for each axis of a tensor: Shape, Strides and Axes.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <type_traits>

#include "llas/core/error.hpp"
#include "llas/core/types.hpp"

namespace llas {

/// The most axes that a tensor can have.
inline constexpr int max_rank = 8;

/// Built-in integers, bool aside.
template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

/// A std::vector, std::array or std::span of integers. Text and tensors are none.
template <class T>
concept IntegerArray = Integer<typename T::value_type> && requires(const T& array) {
  array.data();
  array.size();
} && !requires(const T& array) { array.rank(); } && !requires { typename T::traits_type; };

/// Up to max_rank integers, without allocation. Shape, Strides and Axes are distinct kinds of it,
/// so that passing one for another does not compile.
class IndexList {
 public:
  /// The type of the entries.
  using value_type = Index;

  /// No entries.
  constexpr IndexList() = default;

  /// One entry for each axis.
  template <Integer... Entries>
    requires(sizeof...(Entries) <= max_rank)
  constexpr IndexList(Entries... entries)
      : values_{static_cast<Index>(entries)...}, rank_(sizeof...(Entries)) {}

  /// The entries of a std::vector or the like.
  template <IntegerArray Array>
  IndexList(const Array& entries) {
    for (const auto entry : entries) push_back(static_cast<Index>(entry));
  }

  /// The entries of another container of integers, such as a tensor or a list of another kind.
  template <class Container>
    requires(Integer<typename Container::value_type> && !IntegerArray<Container>)
  explicit IndexList(const Container& entries) {
    for (const auto entry : entries) push_back(static_cast<Index>(entry));
  }

  /// The number of axes.
  [[nodiscard]] constexpr int rank() const { return rank_; }
  /// The number of axes, under the name that containers use.
  [[nodiscard]] constexpr Index size() const { return rank_; }
  /// Whether there are no axes.
  [[nodiscard]] constexpr bool empty() const { return rank_ == 0; }

  /// The entry for an axis, which only an unoptimised build checks. Negative axes count from the
  /// end.
  [[gnu::always_inline]] constexpr Index operator[](Index axis) const {
    return values_[place_of(axis)];
  }
  /// The entry for an axis, to assign to.
  [[gnu::always_inline]] constexpr Index& operator[](Index axis) { return values_[place_of(axis)]; }
  /// The last entry.
  [[nodiscard, gnu::always_inline]] constexpr Index back() const { return (*this)[-1]; }

  /// @{
  /// The entries as a range.
  [[nodiscard]] constexpr const Index* begin() const { return values_; }
  [[nodiscard]] constexpr const Index* end() const { return values_ + rank_; }
  constexpr Index* begin() { return values_; }
  constexpr Index* end() { return values_ + rank_; }
  /// @}

  /// Adds a last axis. Throws beyond max_rank.
  void push_back(Index value) {
    if (rank_ >= max_rank)
      detail::fail<ErrorKind::limit>("a tensor can have at most ", max_rank, " axes");
    values_[rank_++] = value;
  }

  /// Adds an axis before `axis`, which runs from 0 to rank(). Throws beyond max_rank.
  void insert(int axis, Index value) {
    push_back(value);
    for (int i = rank_ - 1; i > axis; --i) values_[i] = values_[i - 1];
    values_[axis] = value;
  }

  /// Removes `axis`, which runs from 0 to rank() - 1.
  constexpr void erase(int axis) {
    for (int i = axis + 1; i < rank_; ++i) values_[i - 1] = values_[i];
    values_[--rank_] = 0;
  }

  /// The list as Python writes a tuple: "(2, 3)", "(5,)" or "()".
  friend std::string to_string(const IndexList& list) {
    std::string text = "(";
    for (int axis = 0; axis < list.rank_; ++axis) {
      if (axis > 0) text += ", ";
      text += std::to_string(list.values_[axis]);
    }
    text += list.rank_ == 1 ? ",)" : ")";
    return text;
  }

 protected:
  /// Changes the number of entries. Those beyond the old rank are 0.
  constexpr void set_rank(int rank) { rank_ = rank; }

  /// Whether the ranks and all entries agree.
  [[nodiscard]] constexpr bool equals(const IndexList& other) const {
    if (rank_ != other.rank_) return false;
    for (int axis = 0; axis < rank_; ++axis) {
      if (values_[axis] != other.values_[axis]) return false;
    }
    return true;
  }

 private:
  [[nodiscard, gnu::always_inline]] constexpr Index place_of(Index axis) const {
#ifndef __OPTIMIZE__
    if (axis < -rank_ || axis >= rank_)
      detail::fail("axis ", axis, " is out of range for shape ", *this);
#endif
    return axis < 0 ? axis + rank_ : axis;
  }

  Index values_[max_rank]{};
  int rank_ = 0;
};

/// The list as Python writes a tuple: "(2, 3)", "(5,)" or "()".
std::string to_string(const IndexList& list);

/// The extents of a tensor, outermost first: `Shape{2, 3}`. That of a single value has no axes.
class Shape : public IndexList {
 public:
  using IndexList::IndexList;

  /// The product of the extents. Throws if one is negative or the product overflows.
  [[nodiscard]] Index numel() const {
    Index product = 1;  // skips zeros, so that an empty tensor's strides cannot overflow either
    bool has_zero = false;
    for (const Index extent : *this) {
      if (extent < 0) detail::fail("shape ", *this, " has a negative extent");
      if (extent == 0) {
        has_zero = true;
      } else if (__builtin_mul_overflow(product, extent, &product)) {
        detail::fail("shape ", *this, " is too large: its product overflows");
      }
    }
    return has_zero ? 0 : product;
  }

  /// Whether the ranks and all entries agree.
  friend constexpr bool operator==(const Shape& a, const Shape& b) { return a.equals(b); }
};

/// How many elements lie between neighbours along each axis. May be zero or negative.
class Strides : public IndexList {
 public:
  using IndexList::IndexList;

  /// A stride of 0 for each axis of `shape`.
  static constexpr Strides zeros(const Shape& shape) {
    Strides strides;
    strides.set_rank(shape.rank());
    return strides;
  }

  /// Whether the ranks and all entries agree.
  friend constexpr bool operator==(const Strides& a, const Strides& b) { return a.equals(b); }
};

/// One axis or several: `1`, `{0, -1}`. Negative axes count from the end.
class Axes : public IndexList {
 public:
  using IndexList::IndexList;

  /// The axes in a temporary `Shape{0, 2}`, as generated programs spell them. The shape of a named
  /// tensor does not convert.
  template <std::same_as<Shape> Temporary>
  Axes(Temporary&& axes) : IndexList(axes) {}  // NOLINT(bugprone-forwarding-reference-overload)

  /// Whether the ranks and all entries agree.
  friend constexpr bool operator==(const Axes& a, const Axes& b) { return a.equals(b); }
};

namespace detail {

/// `axis` counted from the front. Throws unless it names one of `rank` axes.
inline int checked_axis(const char* operation, Index axis, int rank) {
  if (axis < -rank || axis >= rank) {
    fail(operation, ": axis ", axis, " is out of range for rank ", rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

/// The shape that `a` and `b` broadcast to, by NumPy's rule, if there is one.
inline std::optional<Shape> try_broadcast(const Shape& a, const Shape& b) {
  const bool a_is_longer = a.rank() >= b.rank();
  Shape result = a_is_longer ? a : b;
  const Shape& shorter = a_is_longer ? b : a;
  for (int axis = -shorter.rank(); axis < 0; ++axis) {
    if (result[axis] == 1) {
      result[axis] = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != result[axis]) {
      return std::nullopt;
    }
  }
  return result;
}

inline Shape broadcast_shapes(const char* operation, const Shape& a, const Shape& b) {
  const std::optional<Shape> result = try_broadcast(a, b);
  if (!result) fail(operation, ": shapes ", a, " and ", b, " do not broadcast");
  return *result;
}

/// Whether `from` broadcasts to exactly `to`.
constexpr bool broadcasts_to(const Shape& from, const Shape& to) {
  if (from.rank() > to.rank()) return false;
  for (int axis = -from.rank(); axis < 0; ++axis) {
    if (from[axis] != 1 && from[axis] != to[axis]) return false;
  }
  return true;
}

/// The strides of a dense row-major array.
constexpr Strides row_major_strides(const Shape& shape) {
  Strides strides = Strides::zeros(shape);
  Index stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    if (shape[axis] > 0) stride *= shape[axis];
  }
  return strides;
}

}  // namespace detail
}  // namespace llas
