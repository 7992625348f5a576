/// @file
/// Tensors as Eigen maps, and Eigen's matrices as tensors.
#pragma once

#include <Eigen/Core>
#include <memory>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/tensor/tensor.hpp"

namespace llas {

/// An Eigen type whose elements lie in memory: a matrix, an array, or a map, block or transpose of
/// one. An expression such as `a + b` is none until its `eval()` is called.
template <class T>
concept EigenInMemory = Element<typename std::remove_cvref_t<T>::Scalar> &&
                        (std::remove_cvref_t<T>::Flags & Eigen::DirectAccessBit) != 0;

/// An `Eigen::Matrix` or `Eigen::Array`, which owns its elements. It may be `const`.
template <class T>
concept EigenPlain =
    EigenInMemory<T> && std::derived_from<T, Eigen::PlainObjectBase<std::remove_cvref_t<T>>>;

/// A view of Eigen's elements, with one axis if the type is a vector and two otherwise. It is
/// read-only if they are `const`. The tensor and its views hold `owner`; without one, the elements
/// must outlive them.
template <EigenInMemory Source>
  requires(!EigenPlain<Source>)  // a reference is not plain
auto from_eigen(Source&& source, std::shared_ptr<const void> owner = nullptr) {
  if constexpr (std::remove_cvref_t<Source>::IsVectorAtCompileTime) {
    return wrap(source.data(), Shape{source.size()}, Strides{source.innerStride()},
                std::move(owner));
  } else {
    return wrap(source.data(), Shape{source.rows(), source.cols()},
                Strides{source.rowStride(), source.colStride()}, std::move(owner));
  }
}

/// A tensor that takes over a temporary or moved matrix, and keeps it alive.
template <EigenPlain Plain>
auto from_eigen(Plain&& temporary) {
  const auto owner = std::make_shared<std::remove_const_t<Plain>>(std::forward<Plain>(temporary));
  return from_eigen(*owner, owner);
}

/// An `Eigen::Map` of the elements of `x`, which is valid while they are:
/// `to_eigen<Eigen::MatrixXf>(x)`, or `to_eigen<const Eigen::VectorXf>(x)` for reading.
///
/// By default the map takes any strides. Eigen vectorises only where it knows the inner stride to
/// be 1, which a `Stride` of `Eigen::OuterStride<>` promises. Throws if `x` does not fit the types.
template <EigenPlain Plain, class Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>
auto to_eigen(const Tensor<typename Plain::Scalar>& x) {
  constexpr int rank = Plain::IsVectorAtCompileTime ? 1 : 2;
  if (x.rank() != rank) detail::fail("to_eigen: shape ", x.shape(), " does not have rank ", rank);
  if constexpr (!std::is_const_v<Plain>)
    detail::check_writable("to_eigen", detail::loop_operand(x));

  const auto matrix = rank == 2 ? x : x.unsqueeze(Plain::ColsAtCompileTime == 1 ? 1 : 0);
  const auto [rows, cols] = matrix.template shape<2>();
  const auto or_fixed = [](Index value, Index fixed) {
    return fixed == Eigen::Dynamic ? value : fixed;
  };
  if (rows != or_fixed(rows, Plain::RowsAtCompileTime) ||
      cols != or_fixed(cols, Plain::ColsAtCompileTime)) {
    detail::fail("to_eigen: shape ", x.shape(), " does not match the type's fixed size");
  }

  constexpr int outer = Stride::OuterStrideAtCompileTime;
  constexpr int inner = Stride::InnerStrideAtCompileTime;
  constexpr int inner_axis = Plain::IsRowMajor ? 1 : 0;
  Eigen::Map<Plain, Eigen::Unaligned, Eigen::Stride<outer, inner>> map(
      const_cast<typename Plain::Scalar*>(x.data()), rows, cols,
      {or_fixed(matrix.stride(1 - inner_axis), outer), or_fixed(matrix.stride(inner_axis), inner)});
  if (!x.empty() && ((rows > 1 && map.rowStride() != matrix.stride(0)) ||
                     (cols > 1 && map.colStride() != matrix.stride(1)))) {
    detail::fail("to_eigen: strides ", x.strides(), " do not match the fixed strides of a ",
                 Plain::IsRowMajor ? "row" : "column", "-major map");
  }
  return map;
}

/// A temporary's elements may die with it. Keep it in a variable.
template <EigenPlain Plain, class Stride = void>
void to_eigen(const Tensor<typename Plain::Scalar>&&) = delete;

}  // namespace llas

LLAS_END_QUIET
