#include "onnx/commands/emit/term.hpp"

#include <algorithm>

namespace llas_onnx::emit {

std::string substitute(std::string_view pattern, const std::vector<std::string>& texts) {
  std::string code;
  for (std::size_t i = 0; i < pattern.size(); ++i)
    code += pattern[i] == '$' ? texts.at(pattern[++i] - '0') : std::string(1, pattern[i]);
  return code;
}

std::string joined(const std::vector<std::string>& texts) {
  std::string list;
  for (const std::string& text : texts) list += (list.empty() ? "" : ", ") + text;
  return list;
}

std::string cpp_name(DType type) {
  static const std::map<DType, std::string> names{{DType::f32, "float"},
                                                  {DType::f64, "double"},
                                                  {DType::f16, "llas::Float16"},
                                                  {DType::bf16, "llas::BFloat16"},
                                                  {DType::boolean, "bool"}};
  return names.contains(type) ? names.at(type) : "std::" + name_of(type) + "_t";
}

Term cast(Term x, DType type) {
  if (x.type == type) return x;
  // As in the interpreter, a real wraps around where it does not fit a narrow integer.
  const bool is_narrow = !is_real(type) && type != DType::boolean && carrier_of(type) != DType::i64;
  if (is_real(x.type) && is_narrow) x = cast(x, DType::i64);
  x.code = fill("$0.astype<$1>()", x, cpp_name(type));
  return x.of_type(type);
}

Term widened(const Term& x) {
  if (x.type == DType::u64) refuse_type(x.type);
  return cast(x, working_type(x.type));
}

Term as_real(const Term& x) { return is_real(x.type) ? widened(x) : cast(x, DType::f64); }

Term reshape(const Term& x, const Shape& shape) {
  return {fill("$0.reshape($1)", x, shape), x.type, shape.rank()};
}

Term permute(const Term& x, const llas::Axes& order) {
  return {std::ranges::is_sorted(order) ? x.code : fill("$0.permute($1)", x, order), x.type,
          x.rank};
}

Term slice(Term x, int stored_axis, Index start, Index stop, Index step) {
  x.code = fill("$0.slice($1, $2, $3, $4)", x, stored_axis, start, stop, step);
  return x;
}

int stored_axis(const Term& x, Index axis) {
  const int from_front = normalized(axis, x.rank);
  if (!x.channels_last || from_front == 0) return from_front;
  return from_front == 1 ? x.rank - 1 : from_front - 1;
}

Term plain(const Term& x) {
  llas::Axes order;
  for (int axis = 0; axis < x.rank; ++axis) order.push_back(stored_axis(x, axis));
  return permute(x, order);
}

Term channels_last(Term x, int rank) {
  if (x.channels_last && x.rank == rank) return x;
  for (x = plain(x); x.rank < rank; ++x.rank) x.code += ".unsqueeze(0)";
  llas::Axes order{0};
  for (int axis = 2; axis < rank; ++axis) order.push_back(axis);
  order.push_back(1);
  return {permute(x, order).code, x.type, rank, true};
}

Term align_layouts(std::span<Term> terms) {
  const int rank = std::ranges::max(terms, {}, &Term::rank).rank;
  const bool any =
      std::ranges::any_of(terms, [&](const Term& x) { return x.channels_last && x.rank == rank; });
  for (Term& x : terms) x = any && x.rank > 0 ? channels_last(x, rank) : plain(x);
  return {"", terms[0].type, rank, any};
}

}  // namespace llas_onnx::emit
