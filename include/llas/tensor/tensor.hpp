/// @file
/// The whole tensor class: storage, element access, views, copies and in-place operations.
#pragma once

#include <array>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/core/shape.hpp"
#include "llas/tensor/detail/combine.hpp"
#include "llas/tensor/detail/copy.hpp"
#include "llas/tensor/detail/fill_random.hpp"
#include "llas/tensor/detail/fold.hpp"
#include "llas/tensor/detail/gather.hpp"
#include "llas/tensor/detail/iterator.hpp"
#include "llas/tensor/detail/layout.hpp"
#include "llas/tensor/detail/map_array.hpp"
#include "llas/tensor/detail/nested_list.hpp"
#include "llas/tensor/detail/operand.hpp"
#include "llas/tensor/detail/overlap.hpp"
#include "llas/tensor/detail/storage.hpp"
#include "llas/tensor/element.hpp"
#include "llas/tensor/generator.hpp"
#include "llas/tensor/subscript.hpp"

namespace llas {

/// An array of up to max_rank axes: shared storage, a shape and signed strides.
///
/// Copying the object shares the data; clone() copies it. A trailing underscore means in place.
/// Views share the storage and keep it alive. Negative axes count from the end.
template <Element Dtype>
class Tensor {
 public:
  /// The element type.
  using value_type = Dtype;

  /// @name Making
  /// @{

  /// An empty tensor of shape (0,).
  Tensor() = default;

  /// Zeros of the given shape.
  explicit Tensor(const Shape& shape)
      : Tensor(detail::allocate_storage(shape, sizeof(Dtype)), shape) {
    std::memset(static_cast<void*>(data_), 0, static_cast<std::size_t>(size_) * sizeof(Dtype));
  }

  /// For a tensor of integers, a std::vector could mean the extents or the values.
  template <IntegerArray Array>
    requires Integer<Dtype>
  explicit Tensor(const Array&) = delete;  // use zeros<T>(extents) or from_range(values)

  /// Zeros with the given extents: `Tensor<float> x(2, 3)`.
  template <Integer... Extents>
  explicit Tensor(Extents... extents) : Tensor(Shape(extents...)) {}

  /// The values in braces: `Tensor<float> x{{1, 2}, {3, 4}}`. Braces never give extents.
  Tensor(std::initializer_list<detail::NestedList<Dtype>> values) {
    const detail::NestedList<Dtype> list(values);
    const Shape shape = list.shape();
    *this = uninitialised(shape);
    list.write(data_, shape);
  }

  /// Shares the data of `other`.
  Tensor(const Tensor& other) = default;
  /// Takes the data of `other`, which becomes empty.
  Tensor(Tensor&& other) noexcept { *this = std::move(other); }
  ~Tensor() = default;

  /// Makes this object share the data of `other`. To write into a view, use copy_().
  Tensor& operator=(const Tensor& other) & = default;
  /// Takes the data of `other`, which becomes empty.
  Tensor& operator=(Tensor&& other) & noexcept {
    data_ = std::exchange(other.data_, nullptr);
    layout_ = std::exchange(other.layout_, {Shape{0}, Strides{1}});
    size_ = std::exchange(other.size_, 0);
    owner_ = std::move(other.owner_);
    access_ = std::exchange(other.access_, Access::part);
    name_ = std::move(other.name_);
    return *this;
  }
  /// Assigning to a view or to `x[mask]` would change no element.
  template <Operand Values>
  void operator=(const Values&) const&& = delete;  // use view.copy_(y), fill_(0) or x.put_(mask, y)

  /// A contiguous copy with its own storage and the same name.
  [[nodiscard]] Tensor clone() const { return astype<Dtype>(); }

  /// This tensor if it is contiguous, or else a clone.
  [[nodiscard]] Tensor contiguous() const { return is_contiguous() ? *this : clone(); }

  /// A contiguous copy as another type. Floats truncate to integers and saturate; NaN gives 0.
  template <Element To>
  [[nodiscard]] Tensor<To> astype() const {
    Tensor<To> result = Tensor<To>::uninitialised(shape());
    detail::copy_elements<To, Dtype>(result.operand(), operand());
    result.name_ = name_;
    return result;
  }

  /// Moves to new storage of this shape, keeping elements in row-major order and adding zeros.
  Tensor& resize(const Shape& shape) & {
    Tensor resized(shape);
    const Index kept = detail::at_most(size_, resized.size_);
    resized.flatten().slice(0, 0, kept).copy_(flatten().slice(0, 0, kept));
    resized.name_ = name_;
    return *this = std::move(resized);
  }

  /// @}
  /// @name Properties
  /// @{

  /// The extents.
  [[nodiscard]] const Shape& shape() const& { return layout_.shape; }
  /// Of a temporary, a copy.
  [[nodiscard]] Shape shape() const&& { return layout_.shape; }
  /// The extent of one axis.
  [[nodiscard]] Index shape(Index axis) const& {
    return layout_.shape[detail::checked_axis("shape", axis, rank())];
  }
  /// The extents as an array: `auto [rows, cols] = x.shape<2>()`. Throws for another rank.
  template <int Rank>
  [[nodiscard]] std::array<Index, Rank> shape() const& {
    if (rank() != Rank) detail::fail("shape: ", layout_.shape, " does not have ", Rank, " axes");
    std::array<Index, Rank> extents{};
    for (int axis = 0; axis < Rank; ++axis) extents[axis] = layout_.shape[axis];
    return extents;
  }
  /// The strides, in elements.
  [[nodiscard]] const Strides& strides() const& { return layout_.strides; }
  /// Of a temporary, a copy.
  [[nodiscard]] Strides strides() const&& { return layout_.strides; }
  /// The stride of one axis, in elements.
  [[nodiscard]] Index stride(Index axis) const {
    return layout_.strides[detail::checked_axis("stride", axis, rank())];
  }
  /// The number of axes.
  [[nodiscard]] int rank() const { return layout_.rank(); }
  /// The number of elements.
  [[nodiscard]] Index size() const { return size_; }
  /// Whether there are no elements.
  [[nodiscard]] bool empty() const { return size_ == 0; }
  /// Whether data() is a dense row-major array.
  [[nodiscard]] bool is_contiguous() const { return empty() || detail::is_row_major(layout_); }
  /// The name that printing and JSON keep; empty unless set. Views have none.
  [[nodiscard]] const std::string& name() const& { return name_; }
  /// Of a temporary, a copy.
  [[nodiscard]] std::string name() const&& { return name_; }
  /// Names this object, and returns a copy of it.
  Tensor set_name(std::string name) {
    name_ = std::move(name);
    return *this;
  }

  /// @}
  /// @name Elements
  /// @{

  /// The address of the element whose indices are all 0.
  [[nodiscard]] Dtype* data() { return data_; }
  /// @copydoc data()
  [[nodiscard]] const Dtype* data() const { return data_; }

  /// An element: one index for each axis, none negative. Only an unoptimised build checks them.
  template <Integer... Indices>
  [[gnu::always_inline]] Dtype& operator()(Indices... indices) {
    return data_[offset_of(indices...)];
  }
  /// An element to read.
  template <Integer... Indices>
  [[gnu::always_inline]] const Dtype& operator()(Indices... indices) const {
    return data_[offset_of(indices...)];
  }

  /// An element, checked. Negative indices count from the end.
  template <Integer... Indices>
  Dtype& at(Indices... indices) {
    return data_[detail::checked_offset(layout_, IndexList(indices...))];
  }
  /// An element to read, checked.
  template <Integer... Indices>
  [[nodiscard]] const Dtype& at(Indices... indices) const {
    return data_[detail::checked_offset(layout_, IndexList(indices...))];
  }

  /// An element at a list of indices, such as unravel_index() gives.
  [[nodiscard]] Dtype at(const IndexList& indices) const {
    return data_[detail::checked_offset(layout_, indices)];
  }

  /// The only element. Throws unless there is exactly one.
  [[nodiscard]] Dtype item() const {
    if (size_ != 1) detail::fail("item: shape ", shape(), " does not hold exactly one element");
    return *data_;
  }

  /// The elements as a span. Throws unless the tensor is contiguous.
  [[nodiscard]] std::span<Dtype> span() & { return {data_, span_size()}; }
  /// @copydoc span()
  [[nodiscard]] std::span<const Dtype> span() const& { return {data_, span_size()}; }
  /// A temporary's elements may die with it. Keep it in a variable, or loop over the tensor itself.
  void span() const&& = delete;

  /// The start of the elements in row-major order, whatever the strides.
  detail::ElementIterator<Dtype> begin() { return {data_, layout_, 0}; }
  /// @copydoc begin()
  [[nodiscard]] detail::ElementIterator<const Dtype> begin() const { return {data_, layout_, 0}; }
  /// The end of the elements.
  detail::ElementIterator<Dtype> end() { return {data_, layout_, size_}; }
  /// @copydoc end()
  [[nodiscard]] detail::ElementIterator<const Dtype> end() const { return {data_, layout_, size_}; }

  /// @}
  /// @name Indexing
  /// NumPy's rules hold. A copy is returned as `const`, so that `x[mask] += 1` does not compile.
  /// @{

  /// NumPy's `x[1:3, ..., None, 0]`, as a view: `x.index(Slice{1, 3}, ellipsis, new_axis, 0)`.
  template <BasicSubscript... Subscripts>
  [[nodiscard]] Tensor index(const Subscripts&... subscripts) const {
    return view(detail::Subscripted("index", layout_, {detail::parsed(subscripts)...}).view);
  }
  /// The same with masks or indices among the subscripts, as a copy: `x.index(rows, cols)`.
  template <Subscript... Subscripts>
    requires(... || ArraySubscript<Subscripts>)
  [[nodiscard]] const Tensor index(const Subscripts&... subscripts) const {
    return detail::gather("index", *this, {detail::parsed(subscripts)...});
  }

  /// A view of one position or a Slice of the first axis.
  [[nodiscard]] Tensor operator[](const BasicSubscript auto& subscript) const {
    return index(subscript);
  }
  /// A copy of what a mask selects from the leading axes, or indices from the first.
  [[nodiscard]] const Tensor operator[](const ArraySubscript auto& subscript) const {
    return index(subscript);
  }
  /// Braces hold indices along the first axis: `x[{2, 0}]`.
  template <Integer Position = Index>
  [[nodiscard]] const Tensor operator[](const Tensor<Position>& indices) const {
    return index(indices);
  }

  /// Or a mask: `x[{true, false}]`.
  template <std::same_as<bool> Flag>
  [[nodiscard]] const Tensor operator[](std::initializer_list<Flag> mask) const {
    return index(std::vector<Flag>(mask));
  }

  /// NumPy's `x[subscripts] = values`, as in `x.put_(mask, 0.5)` and `x.put_(rows, cols, y)`. The
  /// values come last, and broadcast. Where an index repeats, its last value stays.
  template <class... Arguments>
  Tensor put_(const Arguments&... subscripts_and_values) {
    detail::scatter_last<detail::Write::replace>("put_", *this, subscripts_and_values...);
    return *this;
  }
  /// `np.add.at(x, subscripts, values)`: like put_(), but it adds, once for each time that an index
  /// occurs. `x.add_at_(mask, 1)` is NumPy's `x[mask] += 1`.
  template <class... Arguments>
  Tensor add_at_(const Arguments&... subscripts_and_values) {
    detail::scatter_last<detail::Write::add>("add_at_", *this, subscripts_and_values...);
    return *this;
  }

  /// @}
  /// @name Views
  /// @{

  /// Python's `start:stop:step` along one axis. `{}` leaves an end open.
  [[nodiscard]] Tensor slice(Index axis, std::optional<Index> start, std::optional<Index> stop = {},
                             Index step = 1) const {
    return view(detail::sliced(layout_, axis, start, stop, step));
  }

  /// One index along an axis, which disappears.
  [[nodiscard]] Tensor select(Index axis, Index index) const {
    return view(detail::selected(layout_, axis, index));
  }

  /// The same elements in the same order; one extent may be -1. Copies if no view can do it.
  [[nodiscard]] Tensor reshape(const Shape& shape) const {
    const Shape resolved = detail::resolved_shape(layout_.shape, shape);
    if (!is_contiguous()) {
      if (const auto strides = detail::reshaped_strides(layout_, resolved)) {
        return view({{resolved, *strides}});
      }
    }
    return contiguous().view({{resolved, detail::row_major_strides(resolved)}});
  }

  /// Merges the axes from `first` to `last`, inclusive. Copies if no view can do it.
  [[nodiscard]] Tensor flatten(Index first = 0, Index last = -1) const {
    return reshape(detail::flattened_shape(shape(), first, last));
  }

  /// Drops every axis of extent 1.
  [[nodiscard]] Tensor squeeze() const { return view({detail::squeezed(layout_)}); }
  /// Drops the given axes. Throws unless each has extent 1.
  [[nodiscard]] Tensor squeeze(const Axes& axes) const {
    return view({detail::squeezed(layout_, axes)});
  }
  /// Adds an axis of extent 1, which becomes axis `axis`.
  [[nodiscard]] Tensor unsqueeze(Index axis) const {
    return view({detail::unsqueezed(layout_, axis)});
  }

  /// Reorders the axes: axis i of the result is axis `order[i]` of this tensor.
  [[nodiscard]] Tensor permute(const Axes& order) const {
    return view({detail::permuted(layout_, order)});
  }
  /// Swaps two axes.
  [[nodiscard]] Tensor transpose(Index first, Index second) const {
    return view({detail::transposed(layout_, first, second)});
  }
  /// Reverses the order of the axes, as NumPy's `.T`.
  [[nodiscard]] Tensor transpose() const { return view({detail::transposed(layout_)}); }

  /// Swaps two axes of this object. No element moves.
  Tensor& transpose_(Index first, Index second) & {
    layout_ = detail::transposed(layout_, first, second);
    return *this;
  }
  /// Reverses the order of this object's axes. No element moves.
  Tensor& transpose_() & {
    layout_ = detail::transposed(layout_);
    return *this;
  }

  /// Broadcasts to `shape` without copying; -1 keeps an extent. The result is for reading.
  [[nodiscard]] Tensor expand(const Shape& shape) const {
    return view({detail::expanded(layout_, shape)});
  }

  /// Reverses the elements along the given axes.
  [[nodiscard]] Tensor flip(const Axes& axes) const { return view(detail::flipped(layout_, axes)); }
  /// Flips the last two axes.
  [[nodiscard]] Tensor rot180() const {
    if (rank() < 2) detail::fail("rot180: shape ", shape(), " has fewer than two axes");
    return flip({-2, -1});
  }

  /// Sums over the axes that broadcasting `shape` would repeat: the inverse of expand().
  [[nodiscard]] Tensor<detail::SumOf<Dtype>> sum_to(const Shape& shape) const {
    if (!detail::broadcasts_to(shape, layout_.shape)) {
      detail::fail("sum_to: shape ", shape, " does not broadcast to ", layout_.shape);
    }
    Axes repeated;
    for (int axis = -rank(); axis < 0; ++axis) {
      if (-axis > shape.rank() || shape[axis] == 1) repeated.push_back(axis);
    }
    using Sum = detail::SumReducer<detail::SumOf<Dtype>, Dtype>;
    return detail::reduce<Sum>("sum_to", *this, repeated, false).reshape(shape);
  }

  /// @}
  /// @name In place
  /// An operand broadcasts to this tensor's shape, and is read as if copied first. Each
  /// method returns a tensor that shares the data, so calls chain and no result can dangle.
  /// @{

  /// Copies the elements of `source`, converting them as astype() does.
  template <Element From>
  Tensor copy_(const Tensor<From>& source) {
    detail::check_assignable("copy_", operand(), source.shape());
    if (detail::may_overlap(operand(), source.operand())) {
      detail::copy_elements<Dtype, Dtype>(operand(), source.template astype<Dtype>().operand());
    } else {
      detail::copy_elements<Dtype, From>(operand(), source.operand());
    }
    return *this;
  }

  /// Sets every element to `value`.
  template <Element Value>
  Tensor fill_(Value value) {
    detail::check_writable("fill_", operand());
    const auto element = detail::checked_element<Dtype>("fill_", value);
    detail::copy_elements<Dtype, Dtype>(operand(), {&element, &detail::no_axes, sizeof(Dtype)});
    return *this;
  }
  /// Sets every element to 0.
  Tensor zero_() { return fill_(0); }

  /// Adds a tensor or a value.
  Tensor add_(const OperandFor<Dtype> auto& other) {
    detail::combine_in_place<detail::BinaryOp::add>("add_", *this, other);
    return *this;
  }
  /// Subtracts a tensor or a value.
  Tensor sub_(const OperandFor<Dtype> auto& other) {
    detail::combine_in_place<detail::BinaryOp::subtract>("sub_", *this, other);
    return *this;
  }
  /// Multiplies by a tensor or a value.
  Tensor mul_(const OperandFor<Dtype> auto& other) {
    detail::combine_in_place<detail::BinaryOp::multiply>("mul_", *this, other);
    return *this;
  }
  /// Divides by a tensor or a value.
  Tensor div_(const OperandFor<Dtype> auto& other) {
    detail::combine_in_place<detail::BinaryOp::divide>("div_", *this, other);
    return *this;
  }
  /// Multiplies by a value.
  template <Element Factor>
    requires OperandFor<Factor, Dtype>
  Tensor scal_(Factor factor) {
    return mul_(factor);
  }
  /// Replaces each element by its exponential.
  Tensor exp_()
    requires Real<Dtype> || Complex<Dtype>
  {
    detail::map_in_place<detail::MathFunction::exp>("exp_", *this);
    return *this;
  }
  /// Replaces each element by its square root.
  Tensor sqrt_()
    requires Real<Dtype> || Complex<Dtype>
  {
    detail::map_in_place<detail::MathFunction::sqrt>("sqrt_", *this);
    return *this;
  }

  /// add_()
  Tensor operator+=(const OperandFor<Dtype> auto& other) { return add_(other); }
  /// sub_()
  Tensor operator-=(const OperandFor<Dtype> auto& other) { return sub_(other); }
  /// mul_()
  Tensor operator*=(const OperandFor<Dtype> auto& other) { return mul_(other); }
  /// div_()
  Tensor operator/=(const OperandFor<Dtype> auto& other) { return div_(other); }

  /// Fills with uniform values from [0, 1).
  Tensor rand_(Generator& generator) { return uniform_(generator); }
  /// Fills with uniform values from [low, high).
  Tensor uniform_(Generator& generator, double low = 0, double high = 1) {
    detail::fill_uniform(*this, generator, low, high);
    return *this;
  }
  /// Fills with normally distributed values.
  Tensor normal_(Generator& generator, double mean = 0, double stddev = 1) {
    detail::fill_normal(*this, generator, mean, stddev);
    return *this;
  }

  /// @}

 private:
  template <Element>
  friend class Tensor;
  friend struct detail::TensorAccess;

  /// What the elements are to the memory that holds them.
  enum class Access : std::uint8_t {
    whole,  ///< All of a block that llas allocated, in any order.
    part,
    read_only,
  };

  Tensor(Dtype* data, const detail::Layout& layout, std::shared_ptr<const void> owner,
         Access access)
      : data_(data),
        layout_(layout),
        size_(layout.shape.numel()),
        owner_(std::move(owner)),
        access_(access) {}

  Tensor(detail::Storage storage, const Shape& shape)
      : Tensor(static_cast<Dtype*>(storage.data), {shape, detail::row_major_strides(shape)},
               std::move(storage.owner), Access::whole) {}

  static Tensor uninitialised(const Shape& shape) {
    return Tensor(detail::allocate_storage(shape, sizeof(Dtype)), shape);
  }

  [[nodiscard]] Tensor view(const detail::ViewLayout& view) const {
    Tensor result(empty() ? data_ : data_ + view.offset, view.layout, owner_, access_);
    if (access_ == Access::whole && result.size_ != size_) result.access_ = Access::part;
    return result;
  }

  [[nodiscard]] detail::LoopOperand operand() const {
    return {data_, &layout_, sizeof(Dtype), access_ == Access::read_only};
  }

  template <Integer... Indices>
  [[nodiscard, gnu::always_inline]] Index offset_of(Indices... indices) const {
    static_assert(sizeof...(Indices) <= max_rank);
#ifndef __OPTIMIZE__  // always inlined, so that the linker cannot pick another file's choice
    const Index given[] = {static_cast<Index>(indices)..., 0};
    detail::check_position(layout_.shape, given, sizeof...(Indices));
#endif
    [[maybe_unused]] const Index* stride = layout_.strides.begin();
    Index offset = 0;
    ((offset += static_cast<Index>(indices) * *stride++), ...);
    return offset;
  }

  [[nodiscard]] std::size_t span_size() const {
    if (!is_contiguous())
      detail::fail("span: the tensor is not contiguous; keep its contiguous() in a variable first");
    return static_cast<std::size_t>(size_);
  }

  Dtype* data_ = nullptr;
  detail::Layout layout_{Shape{0}, Strides{1}};
  Index size_ = 0;
  std::shared_ptr<const void> owner_;
  Access access_ = Access::part;
  std::string name_;
};

namespace detail {

/// The library's way into a tensor's private parts.
struct TensorAccess {
  template <Element T>
  static Tensor<T> uninitialised(const Shape& shape) {
    return Tensor<T>::uninitialised(shape);
  }

  template <Element T>
  static Tensor<T> over(const T* data, const Layout& layout, std::shared_ptr<const void> owner,
                        bool read_only) {
    using Access = typename Tensor<T>::Access;
    return Tensor<T>(const_cast<T*>(data), layout, std::move(owner),
                     read_only ? Access::read_only : Access::part);
  }

  template <Element T>
  static Tensor<T> view(const Tensor<T>& x, const ViewLayout& layout) {
    return x.view(layout);
  }

  /// A view of the real (`which` = 0) or the imaginary parts.
  template <ComplexOfReal T>
  static Tensor<RealOf<T>> part(const Tensor<T>& x, Index which) {
    Layout layout = x.layout_;
    for (Index& stride : layout.strides) stride *= 2;
    return over(as_parts(x.data_) + (x.empty() ? 0 : which), layout, x.owner_,
                x.operand().read_only);
  }

  template <Element T>
  static Storage storage_of(const Tensor<T>& x) {
    return {x.data_, x.owner_};
  }

  template <Element To, Element From>
  static std::optional<Tensor<To>> storage_if_sole(const Tensor<From>& x) {
    const bool is_sole = x.access_ == Tensor<From>::Access::whole && x.owner_.use_count() == 1;
    if (!is_sole || !x.is_contiguous()) return std::nullopt;
    // Dropping a copy orders what follows after the reads of any thread that held the storage.
    static_cast<void>(std::shared_ptr(x.owner_));
    return Tensor<To>(storage_of(x), x.shape());
  }

  template <Element T>
  static LoopOperand operand(const Tensor<T>& x) {
    return x.operand();
  }
};

/// `x` as for_each_tile and may_overlap take it. It refers to the object `x`.
template <Element T>
LoopOperand loop_operand(const Tensor<T>& x) {
  return TensorAccess::operand(x);
}

/// The first element of `x`, and a share in its memory.
template <Element T>
Storage storage_of(const Tensor<T>& x) {
  return TensorAccess::storage_of(x);
}

/// The storage of `x` as a dense tensor of its shape, if no other tensor shares it.
template <Element To, Element From>
std::optional<Tensor<To>> storage_if_sole(const Tensor<From>& x) {
  return TensorAccess::storage_if_sole<To>(x);
}

}  // namespace detail

/// A contiguous tensor whose elements are not initialised.
template <Element T = float>
Tensor<T> empty(const Shape& shape) {
  return detail::TensorAccess::uninitialised<T>(shape);
}

/// A view of the caller's memory, with strides in elements. The tensor and its views hold `owner`;
/// without one, the memory must outlive them. If the pointer is to `const`, an operation that would
/// write to them throws.
template <class T>
  requires Element<std::remove_const_t<T>>
Tensor<std::remove_const_t<T>> wrap(T* data, const Shape& shape, const Strides& strides,
                                    std::shared_ptr<const void> owner = nullptr) {
  if (strides.rank() != shape.rank()) {
    detail::fail("wrap: strides ", strides, " do not match shape ", shape);
  }
  if (data == nullptr && shape.numel() != 0) detail::fail("wrap: the pointer is null");
  return detail::TensorAccess::over(data, {shape, strides}, std::move(owner), std::is_const_v<T>);
}

/// A view of the caller's dense row-major array, which `owner`, if given, keeps alive.
template <class T, class Owner = void>
  requires Element<std::remove_const_t<T>>
Tensor<std::remove_const_t<T>> wrap(T* data, const Shape& shape,
                                    std::shared_ptr<Owner> owner = nullptr) {
  static_cast<void>(shape.numel());  // refuses a bad shape before its strides can overflow
  return wrap(data, shape, detail::row_major_strides(shape), std::move(owner));
}

}  // namespace llas

LLAS_END_QUIET
