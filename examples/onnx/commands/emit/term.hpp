/// @file
/// Tensors of the emitted code, with the views and conversions that value.hpp has for real ones.
#pragma once

#include "onnx/commands/literal.hpp"
#include "onnx/value.hpp"

/// emit-cpp. It walks the graph once on sample inputs, and writes C++ for what is not constant.
namespace llas_onnx::emit {

using llas_onnx::literal;

struct Term {
  std::string code;  ///< A name, or a chain of member calls on one.
  DType type = DType::f32;
  int rank = 0;
  bool channels_last = false;

  /// What a writer gives as the likeness of a result.
  [[nodiscard]] Term of_type(DType other) const { return {code, other, rank, channels_last}; }
};

inline std::string literal(const Term& term) { return term.code; }
inline std::string literal(const std::string& code) { return code; }

/// The pattern with $0 to $9 replaced by the texts.
std::string substitute(std::string_view pattern, const std::vector<std::string>& texts);
/// The same for anything that has a literal().
std::string fill(std::string_view pattern, const auto&... arguments) {
  return substitute(pattern, {literal(arguments)...});
}
std::string joined(const std::vector<std::string>& texts);

/// The type's name in C++.
std::string cpp_name(DType type);
inline std::string tensor_name(DType type) { return "llas::Tensor<" + cpp_name(type) + ">"; }

Term cast(Term x, DType type);
/// In its working type.
Term widened(const Term& x);
/// The same, but integers become doubles.
Term as_real(const Term& x);

Term reshape(const Term& x, const Shape& shape);
Term permute(const Term& x, const llas::Axes& order);
Term slice(Term x, int stored_axis, Index start, Index stop, Index step = 1);

int stored_axis(const Term& x, Index axis);
Term plain(const Term& x);
Term channels_last(Term x, int rank);
/// Gives the terms one layout, and returns the likeness of an element-wise result.
Term align_layouts(std::span<Term> terms);

}  // namespace llas_onnx::emit
