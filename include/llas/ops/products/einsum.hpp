/// @file
/// Einstein summation, as one batched matrix product after another.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "llas/ops/detail/einsum_plan.hpp"
#include "llas/ops/products/matmul.hpp"
#include "llas/ops/reduce/reduce.hpp"

namespace llas {
namespace detail {

inline Axes positions_of(std::string_view wanted, std::string_view labels) {
  Axes axes;
  for (const char label : wanted) axes.push_back(static_cast<Index>(labels.find(label)));
  return axes;
}

/// The diagonals of the axes that share a subscript, in the order of the distinct `labels`.
template <Element T>
Tensor<T> labelled_diagonals(const Tensor<T>& x, std::string_view subscripts,
                             std::string_view labels) {
  Layout layout;
  for (const char label : labels)
    layout.push_back(x.shape(static_cast<Index>(subscripts.find(label))), 0);
  for (int axis = 0; axis < x.rank(); ++axis)
    layout.strides[static_cast<Index>(labels.find(subscripts[axis]))] += x.stride(axis);
  return TensorAccess::view(x, {layout});
}

/// A tensor, or a Var, whose axes have distinct labels.
template <class Array>
struct Labelled {
  Array tensor;
  std::string labels;

  Labelled(const Array& x, std::string_view subscripts) : tensor(x) {
    for (const char label : subscripts) {
      if (!has_label(labels, label)) labels += label;
    }
    if (labels == subscripts) return;
    const auto view = [all = std::string(subscripts), distinct = labels](const auto& values) {
      return labelled_diagonals(values, all, distinct);
    };
    if constexpr (AnyTensor<Array>) {
      tensor = view(x);
    } else {
      tensor = x.viewed_by(view);
    }
  }

  void sum_all_but(std::string_view needed) {
    Axes summed;
    for (int axis = 0; axis < tensor.rank(); ++axis) {
      if (!has_label(needed, labels[axis])) summed.push_back(axis);
    }
    if (summed.empty()) return;
    if constexpr (AnyTensor<Array>) {
      tensor = as_type<typename Array::value_type>(sum(tensor, summed));
    } else {
      tensor = sum(tensor, summed);
    }
    std::erase_if(labels, [&](char label) { return !has_label(needed, label); });
  }

  /// The extent under `label`, or 1 if there is none.
  [[nodiscard]] Index extent(char label) const {
    return has_label(labels, label) ? tensor.shape(static_cast<Index>(labels.find(label))) : 1;
  }
};

/// The product of two operands, summed over the labels that are not `needed`.
template <class Array>
Labelled<Array> contract(Labelled<Array> a, Labelled<Array> b, const std::string& needed) {
  a.sum_all_but(needed + b.labels);
  b.sum_all_but(needed + a.labels);
  std::string batch;
  std::string rows;
  std::string depth;
  for (const char label : a.labels)
    (!has_label(needed, label) ? depth : has_label(b.labels, label) ? batch : rows) += label;
  std::string cols = b.labels;
  std::erase_if(cols, [&](char label) { return has_label(a.labels, label); });

  const auto extents = [&](const std::string& labels) {
    Shape shape;
    for (const char label : labels)
      shape.push_back(a.extent(label) == 1 ? b.extent(label) : a.extent(label));
    return shape;
  };
  const auto matrices = [&](const Labelled<Array>& x, const std::string& down,
                            const std::string& across) {
    const std::string order = batch + down + across;
    return x.tensor.permute(positions_of(order, x.labels))
        .expand(extents(order))
        .reshape({extents(batch).numel(), extents(down).numel(), extents(across).numel()});
  };
  const std::string order = batch + rows + cols;
  const Array left = matrices(a, rows, depth);
  const Array right = matrices(b, depth, cols);
  return {(left.shape(2) == 1 ? left * right : matmul(left, right)).reshape(extents(order)), order};
}

template <class Array>
Array contract_all(std::string_view equation, const std::vector<Array>& operands) {
  std::vector<Shape> shapes(operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i) shapes[i] = operands[i].shape();
  const Equation parsed(equation, shapes);
  std::vector<Labelled<Array>> factors;
  factors.reserve(operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i)
    factors.emplace_back(operands[i], parsed.operands[i]);
  const ContractionOrder order(parsed);
  for (const auto& [first, second] : order.pairs) {
    Labelled<Array> a = std::move(factors[first]);
    Labelled<Array> b = std::move(factors[second]);
    factors[first].labels = factors[second].labels = "";
    std::string needed = parsed.result;
    for (const Labelled<Array>& factor : factors) needed += factor.labels;
    factors[first] = contract(std::move(a), std::move(b), needed);
  }
  factors[0].sum_all_but(parsed.result);
  return factors[0].tensor.permute(positions_of(parsed.result, factors[0].labels));
}

}  // namespace detail

/// NumPy's einsum, with "...", repeated subscripts and an implicit result. It multiplies the
/// operands in the order that takes the least work. The result may be a view, as that of `"ii->i"`
/// is.
template <Element T>
Tensor<T> einsum(std::string_view equation, const std::vector<Tensor<T>>& operands) {
  return detail::contract_all(equation, operands);
}

/// `einsum("bqd,bkd->bqk", q, k)`, in the operands' promoted type.
template <Element First, Element... Others>
auto einsum(std::string_view equation, const Tensor<First>& first,
            const Tensor<Others>&... others) {
  using T = detail::PromotedAll<First, Others...>;
  return einsum(equation,
                std::vector<Tensor<T>>{detail::as_type<T>(first), detail::as_type<T>(others)...});
}

}  // namespace llas
