/// @file
/// A model's inputs and outputs, as its file declares them.
#pragma once

#include <optional>
#include <vector>

#include "onnx/array.hpp"

namespace llas_onnx {

/// The type that stands for one of ONNX's numbered element types, if there is one.
std::optional<DType> type_numbered(Index number);
/// ONNX's number for float32.
inline constexpr Index float_type_number = 1;
/// ONNX's name for a numbered element type.
std::string name_of_type(Index number);

struct Port {
  std::string name;
  int type_number = 0;
  /// Each extent is a number or a symbol, which may be empty. Absent if not even the rank is known.
  std::optional<std::vector<std::variant<Index, std::string>>> extents;
  bool has_default = false;  ///< Whether an input may be left out.

  /// Throws if the type is not supported.
  [[nodiscard]] DType type() const;
  [[nodiscard]] std::string describe() const;
};

}  // namespace llas_onnx
