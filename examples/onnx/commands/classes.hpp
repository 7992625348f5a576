/// @file
/// Reading a model's first output as a classifier's answer.
#pragma once

#include "onnx/commands/commands.hpp"
#include "onnx/graph.hpp"

namespace llas_onnx {

/// Prints the likeliest classes, or a note if the output is not a row of scores and no labels were
/// given. Throws if the output holds NaN.
void print_classes(const Graph& graph, const Array& output, const std::vector<std::string>& labels,
                   const Options& options);

}  // namespace llas_onnx
