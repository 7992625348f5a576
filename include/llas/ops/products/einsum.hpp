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

/// A tensor whose axes have distinct labels.
template <Element T>
struct Labelled {
  Tensor<T> tensor;
  std::string labels;

  /// Takes the diagonal of axes that share a label.
  Labelled(const Tensor<T>& x, std::string_view subscripts) {
    Layout layout;
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (has_label(labels, subscripts[axis])) {
        layout.strides[static_cast<Index>(labels.find(subscripts[axis]))] += x.stride(axis);
      } else {
        labels += subscripts[axis];
        layout.push_back(x.shape(axis), x.stride(axis));
      }
    }
    tensor = TensorAccess::view(x, {layout});
  }

  void sum_all_but(std::string_view needed) {
    Axes summed;
    for (int axis = 0; axis < tensor.rank(); ++axis) {
      if (!has_label(needed, labels[axis])) summed.push_back(axis);
    }
    if (summed.empty()) return;
    if constexpr (Vectorized<T>) {
      tensor = floating_sums<T>("einsum", tensor, summed, false);
    } else {
      tensor = as_type<T>(reduce<SumReducer<SumOf<T>, T>>("einsum", tensor, summed, false));
    }
    std::erase_if(labels, [&](char label) { return !has_label(needed, label); });
  }

  /// The extent under `label`, or 1 if there is none.
  [[nodiscard]] Index extent(char label) const {
    return has_label(labels, label) ? tensor.shape(static_cast<Index>(labels.find(label))) : 1;
  }
};

/// The product of two operands, summed over the labels that are not `needed`.
template <Element T>
Labelled<T> contract(Labelled<T> a, Labelled<T> b, const std::string& needed) {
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
  const auto matrices = [&](const Labelled<T>& x, const std::string& down,
                            const std::string& across) {
    const std::string order = batch + down + across;
    return x.tensor.permute(positions_of(order, x.labels))
        .expand(extents(order))
        .reshape({extents(batch).numel(), extents(down).numel(), extents(across).numel()});
  };
  const std::string order = batch + rows + cols;
  const Tensor<T> left = matrices(a, rows, depth);
  const Tensor<T> right = matrices(b, depth, cols);
  return {(left.shape(2) == 1 ? left * right : matmul(left, right)).reshape(extents(order)), order};
}

}  // namespace detail

/// NumPy's einsum, with "...", repeated subscripts and an implicit result. It multiplies the
/// operands in the order that takes the least work. The result may be a view, as that of `"ii->i"`
/// is.
template <Element T>
Tensor<T> einsum(std::string_view equation, const std::vector<Tensor<T>>& operands) {
  std::vector<Shape> shapes(operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i) shapes[i] = operands[i].shape();
  const detail::Equation parsed(equation, shapes);
  std::vector<detail::Labelled<T>> factors;
  factors.reserve(operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i)
    factors.emplace_back(operands[i], parsed.operands[i]);
  const detail::ContractionOrder order(parsed);
  for (const auto& [first, second] : order.pairs) {
    detail::Labelled<T> a = std::move(factors[first]);
    detail::Labelled<T> b = std::move(factors[second]);
    factors[first].labels = factors[second].labels = "";
    std::string needed = parsed.result;
    for (const detail::Labelled<T>& factor : factors) needed += factor.labels;
    factors[first] = detail::contract(std::move(a), std::move(b), needed);
  }
  factors[0].sum_all_but(parsed.result);
  return factors[0].tensor.permute(detail::positions_of(parsed.result, factors[0].labels));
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
