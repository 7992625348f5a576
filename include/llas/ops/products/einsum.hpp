/// @file
/// Einstein summation of two tensors, as one batched matrix product.
#pragma once

#include <string>
#include <string_view>

#include "llas/ops/products/matmul.hpp"
#include "llas/ops/reduce/reduce.hpp"

namespace llas {
namespace detail {

/// One letter for each axis of the operands and the result. The axes under "..." get digits,
/// counted from the right so that they broadcast.
struct Subscripts {
  std::string a;
  std::string b;
  std::string result;
};

inline bool has_label(std::string_view labels, char label) {
  return labels.find(label) != labels.npos;
}

inline Subscripts parse_subscripts(std::string equation, const Shape& a, const Shape& b) {
  const auto refuse = [&, original = equation](const char* reason) {
    fail("einsum: \"", original, "\" with shapes ", a, " and ", b, ": ", reason);
  };
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  const std::string inputs = equation.substr(0, arrow);
  const std::size_t comma = inputs.find(',');
  if (comma == inputs.npos) refuse("two operands are needed");

  const std::string digits = "76543210";
  std::size_t most_unnamed = 0;
  const auto expand = [&](std::string labels, std::optional<std::size_t> rank) {
    const std::size_t dots = labels.find("...");
    if (dots != labels.npos) labels.erase(dots, 3);
    for (const char c : labels) {
      if ((c < 'a' || c > 'z') && (c < 'A' || c > 'Z')) refuse("a subscript is not a letter");
    }
    if (rank && (dots == labels.npos ? labels.size() != *rank : labels.size() > *rank)) {
      refuse("the subscripts do not match the ranks");
    }
    const std::size_t unnamed = rank ? *rank - labels.size() : most_unnamed;
    if (unnamed > most_unnamed) most_unnamed = unnamed;
    return dots == labels.npos ? labels : labels.insert(dots, digits, digits.size() - unnamed);
  };
  Subscripts parsed{expand(inputs.substr(0, comma), a.rank()),
                    expand(inputs.substr(comma + 1), b.rank()), ""};

  const std::string used = parsed.a + parsed.b;
  if (arrow == equation.npos) {  // the letters that occur once, in order
    parsed.result = expand("...", {});
    for (char c = 'A'; c <= 'z'; ++c) {
      if (has_label(used, c) && used.find(c) == used.rfind(c)) parsed.result += c;
    }
    return parsed;
  }
  parsed.result = expand(equation.substr(arrow + 2), {});
  for (const char c : parsed.result) {
    if (!has_label(used, c)) refuse("a result subscript is in neither operand");
    if (parsed.result.find(c) != parsed.result.rfind(c)) refuse("a result subscript is repeated");
  }
  return parsed;
}

/// A tensor whose axes have distinct labels.
template <Element T>
struct Labelled {
  Tensor<T> tensor;
  std::string labels;

  /// Takes the diagonal of axes that share a label, and sums those that are not `needed`.
  Labelled(const Tensor<T>& x, std::string_view subscripts, std::string_view needed) {
    Layout layout;
    for (int axis = 0; axis < x.rank(); ++axis) {
      const auto first = static_cast<Index>(labels.find(subscripts[axis]));
      if (first < 0) {
        labels += subscripts[axis];
        layout.push_back(x.shape(axis), x.stride(axis));
      } else if (layout.shape[first] == x.shape(axis)) {
        layout.strides[first] += x.stride(axis);
      } else {
        fail("einsum: a repeated subscript names unequal extents of shape ", x.shape());
      }
    }
    tensor = wrap(const_cast<T*>(x.data()), layout.shape, layout.strides);
    Axes summed;
    for (int axis = 0; axis < tensor.rank(); ++axis) {
      if (!has_label(needed, labels[axis])) summed.push_back(axis);
    }
    if constexpr (Vectorized<T>) {
      if (!summed.empty()) tensor = floating_sums<T>("einsum", tensor, summed, false);
    } else {
      if (!summed.empty()) tensor = reduce<SumReducer<T>>("einsum", tensor, summed, false);
    }
    std::erase_if(labels, [&](char label) { return !has_label(needed, label); });
  }

  /// The extent under `label`, or 1 if there is none.
  [[nodiscard]] Index extent(char label) const {
    return has_label(labels, label) ? tensor.shape(static_cast<Index>(labels.find(label))) : 1;
  }
};

inline Axes positions_of(std::string_view wanted, std::string_view labels) {
  Axes axes;
  for (const char label : wanted) axes.push_back(static_cast<Index>(labels.find(label)));
  return axes;
}

template <Element T>
Tensor<T> contract(const Subscripts& subscripts, const Tensor<T>& first, const Tensor<T>& second) {
  const Labelled<T> a(first, subscripts.a, subscripts.b + subscripts.result);
  const Labelled<T> b(second, subscripts.b, subscripts.a + subscripts.result);
  std::string batch;
  std::string rows;
  std::string cols;
  for (const char label : subscripts.result) {
    (!has_label(a.labels, label) ? cols : has_label(b.labels, label) ? batch : rows) += label;
  }
  std::string depth = a.labels;
  std::erase_if(depth, [&](char label) { return has_label(subscripts.result, label); });

  const auto extents = [&](const std::string& labels) {
    Shape shape;
    for (const char label : labels) {
      const Index in_a = a.extent(label);
      const Index in_b = b.extent(label);
      if (in_a != in_b && in_a != 1 && in_b != 1) {
        fail("einsum: shapes ", first.shape(), " and ", second.shape(), " do not align");
      }
      shape.push_back(in_a == 1 ? in_b : in_a);
    }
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
  return matmul(matrices(a, rows, depth), matrices(b, depth, cols))
      .reshape(extents(order))
      .permute(positions_of(subscripts.result, order));
}

}  // namespace detail

/// NumPy's einsum for two operands: `einsum("bqd,bkd->bqk", q, k)`. It takes "...", repeated
/// subscripts and an implicit result. The result may be a permuted view.
template <Element A, Element B>
auto einsum(std::string_view equation, const Tensor<A>& a, const Tensor<B>& b) {
  using T = detail::Promoted<Tensor<A>, Tensor<B>>;
  return detail::contract<T>(detail::parse_subscripts(std::string(equation), a.shape(), b.shape()),
                             detail::as_type<T>(a), detail::as_type<T>(b));
}

}  // namespace llas
