/// @file
/// A tensor that remembers how it was computed, and its views.
#pragma once

#include "llas/autograd/detail/axis_order.hpp"
#include "llas/autograd/detail/operation.hpp"

namespace llas {

/// A tensor whose operations are recorded, so that grad() can differentiate them.
///
/// It has Tensor's views, operators and functions, but nothing in place. Beside it, a tensor or a
/// single value is a constant. Copies share the tensor and the record.
template <Real T>
class Var {
 public:
  /// The element type.
  using value_type = T;

  /// An empty constant.
  Var() = default;

  /// @{
  /// Out of line, as rules are full of them and inlining each takes seconds to compile.
  [[gnu::noinline]] Var(const Var& other) = default;
  [[gnu::noinline]] Var(Var&& other) noexcept = default;
  [[gnu::noinline]] Var& operator=(const Var& other) = default;
  [[gnu::noinline]] Var& operator=(Var&& other) noexcept = default;
  [[gnu::noinline]] ~Var() = default;
  /// @}

  /// A leaf, of which a gradient can be asked. It shares the data of `value`.
  explicit Var(Tensor<T> value)
      : Var(std::move(value), std::make_shared<detail::Node<T>>(), true) {}

  /// The tensor. That of a leaf may be changed in place, though not between a use and its grad().
  /// That of a result is for reading.
  [[nodiscard]] Tensor<T> value() const {
    if (is_exposed_) return value_;
    return wrap(value_.data(), shape(), value_.strides(), detail::storage_of(value_).owner);
  }

  /// Whether it is a leaf or depends on one, and so is no constant.
  [[nodiscard]] bool requires_grad() const { return node_ != nullptr; }

  /// The extents.
  [[nodiscard]] Shape shape() const { return value_.shape(); }
  /// The extent of one axis.
  [[nodiscard]] Index shape(Index axis) const { return value_.shape(axis); }
  /// The extents as an array. Throws for another rank.
  template <int Rank>
  [[nodiscard]] std::array<Index, Rank> shape() const {
    return value_.template shape<Rank>();
  }
  /// The number of axes.
  [[nodiscard]] int rank() const { return value_.rank(); }
  /// The number of elements.
  [[nodiscard]] Index size() const { return value_.size(); }
  /// The only element. Throws unless there is exactly one.
  [[nodiscard]] T item() const { return value_.item(); }

  /// As Tensor::slice().
  [[nodiscard]] Var slice(Index axis, std::optional<Index> start, std::optional<Index> stop = {},
                          Index step = 1) const {
    return detail::view_map("slice", *this,
                            [=](const Tensor<T>& x) { return x.slice(axis, start, stop, step); });
  }
  /// As Tensor::select().
  [[nodiscard]] Var select(Index axis, Index position) const {
    return detail::view_map("select", *this,
                            [=](const Tensor<T>& x) { return x.select(axis, position); });
  }
  /// As Tensor::reshape().
  [[nodiscard]] Var reshape(const Shape& extents) const {
    return detail::linear_map(
        "reshape", *this, [=](const Tensor<T>& x) { return x.reshape(extents); },
        [old = shape()](const Tensor<T>& y) { return y.reshape(old); });
  }
  /// As Tensor::flatten().
  [[nodiscard]] Var flatten(Index first = 0, Index last = -1) const {
    return reshape(detail::flattened_shape(shape(), first, last));
  }
  /// As Tensor::squeeze().
  [[nodiscard]] Var squeeze() const { return reshape(value_.squeeze().shape()); }
  /// As Tensor::squeeze().
  [[nodiscard]] Var squeeze(const Axes& axes) const {
    return reshape(value_.squeeze(axes).shape());
  }
  /// As Tensor::unsqueeze().
  [[nodiscard]] Var unsqueeze(Index axis) const { return reshape(value_.unsqueeze(axis).shape()); }
  /// As Tensor::permute().
  [[nodiscard]] Var permute(const Axes& order) const {
    return detail::linear_map(
        "permute", *this, [=](const Tensor<T>& x) { return x.permute(order); },
        [=](const Tensor<T>& y) { return y.permute(detail::inverse_order(order)); });
  }
  /// As Tensor::transpose().
  [[nodiscard]] Var transpose(Index first, Index second) const {
    const auto map = [=](const Tensor<T>& x) { return x.transpose(first, second); };
    return detail::linear_map("transpose", *this, map, map);
  }
  /// As Tensor::transpose().
  [[nodiscard]] Var transpose() const {
    const auto map = [](const Tensor<T>& x) { return x.transpose(); };
    return detail::linear_map("transpose", *this, map, map);
  }
  /// As Tensor::flip().
  [[nodiscard]] Var flip(const Axes& axes) const {
    const auto map = [=](const Tensor<T>& x) { return x.flip(axes); };
    return detail::linear_map("flip", *this, map, map);
  }
  /// As Tensor::expand().
  [[nodiscard]] Var expand(const Shape& extents) const {
    return detail::linear_map(
        "expand", *this, [=](const Tensor<T>& x) { return x.expand(extents); },
        [old = shape()](const Tensor<T>& y) { return y.sum_to(old); });
  }
  /// As Tensor::sum_to().
  [[nodiscard]] Var sum_to(const Shape& extents) const {
    return detail::linear_map(
        "sum_to", *this, [=](const Tensor<T>& x) { return x.sum_to(extents); },
        [old = shape()](const Tensor<T>& y) { return y.expand(old); });
  }
  /// As Tensor::contiguous().
  [[nodiscard]] Var contiguous() const {
    return detail::linear_map(
        "contiguous", *this, [](const Tensor<T>& x) { return x.contiguous(); },
        [](const Tensor<T>& y) { return y; });
  }

  /// As Tensor::index(). Masks and indices are copied, so they may change afterwards.
  template <Subscript... Subscripts>
  [[nodiscard]] Var index(const Subscripts&... subscripts) const {
    if constexpr ((... && BasicSubscript<Subscripts>)) {
      return detail::view_map("index", *this,
                              [=](const Tensor<T>& x) { return x.index(subscripts...); });
    } else {
      return indexed(own_copy(subscripts)...);
    }
  }
  /// What `view` makes of the tensor, which must be a view that shows each element at most once.
  [[nodiscard]] Var viewed_by(const detail::TensorMap<T>& view) const {
    return detail::view_map("view", *this, view);
  }

  /// index() with one subscript.
  [[nodiscard]] Var operator[](const Subscript auto& subscript) const { return index(subscript); }
  /// Braces hold indices along the first axis, or a mask: `x[{2, 0}]`.
  template <std::integral Entry>
  [[nodiscard]] Var operator[](std::initializer_list<Entry> entries) const {
    return index(std::vector<Entry>(entries));
  }

 private:
  friend struct detail::VarAccess;

  Var(Tensor<T> value, std::shared_ptr<detail::Node<T>> node, bool is_exposed)
      : value_(std::move(value)), node_(std::move(node)), is_exposed_(is_exposed) {}

  template <Subscript S>
  static auto own_copy(const S& subscript) {
    if constexpr (AnyTensor<S>) {
      return subscript.clone();
    } else if constexpr (ArraySubscript<S>) {
      return std::vector(subscript.begin(), subscript.end());
    } else {
      return subscript;
    }
  }

  [[nodiscard]] Var indexed(const Subscript auto&... subscripts) const {
    return detail::linear_map(
        "index", *this, [=](const Tensor<T>& x) { return x.index(subscripts...); },
        [=, old = shape()](const Tensor<T>& y) {
          return Tensor<T>(old).add_at_(subscripts..., y);
        });
  }

  Tensor<T> value_;
  std::shared_ptr<detail::Node<T>> node_;
  bool is_exposed_ = false;  // whether the caller can write to value_
};

/// The same values as a constant, through which no gradient flows.
template <Real T>
Var<T> detach(const Var<T>& x) {
  return detail::VarAccess::make<T>(detail::tensor_of(x), nullptr,
                                    detail::VarAccess::is_exposed(x));
}

/// While it lives, operations on this thread give constants and keep nothing.
class NoGrad : detail::Setting<bool> {
 public:
  [[nodiscard]] NoGrad() : Setting(detail::is_recording, false) {}
};

namespace detail {

template <class A>
inline constexpr bool is_var = false;
template <Real T>
inline constexpr bool is_var<Var<T>> = true;

/// The element type of the first Var.
template <class A, class B>
  requires(is_var<A> || is_var<B>)
using VarElement = typename std::conditional_t<is_var<A>, A, B>::value_type;

/// A tensor or a single value as a constant.
template <Real T, class A>
Var<T> as_var(A operand) {
  if constexpr (is_var<A>) {
    return operand;
  } else if constexpr (std::same_as<A, Tensor<T>>) {
    const bool is_exposed = !storage_if_sole<T>(operand);
    return VarAccess::make<T>(std::move(operand), nullptr, is_exposed);
  } else if constexpr (AnyTensor<A>) {
    const A source = std::move(operand);
    return constant(source.template astype<T>());
  } else {
    return constant(empty<T>({}).fill_(operand));
  }
}

}  // namespace detail

/// A parameter that takes a Var, or a tensor as a constant.
template <Real T>
class VarOrTensor : public Var<T> {
 public:
  /// An empty constant.
  VarOrTensor() = default;
  /// The same Var.
  VarOrTensor(Var<T> x) : Var<T>(std::move(x)) {}
  /// A constant that shares the data of `x`.
  VarOrTensor(Tensor<T> x) : Var<T>(detail::as_var<T>(std::move(x))) {}
};

namespace detail {

template <Real T>
inline constexpr bool is_var<VarOrTensor<T>> = true;

}  // namespace detail

/// Two Vars of one type, or a Var and a real tensor or single value.
template <class A, class B>
concept VarOperands = (detail::is_var<A> && (std::derived_from<B, Var<typename A::value_type>> ||
                                             RealElement<detail::ElementOf<B>>)) ||
                      (detail::is_var<B> && RealElement<detail::ElementOf<A>>);

}  // namespace llas
