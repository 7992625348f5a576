/// @file
/// A model's inputs from the command line, and the names of files that hold its values.
#pragma once

#include "cli/file_uses.hpp"
#include "onnx/commands/commands.hpp"
#include "onnx/model.hpp"

namespace llas_onnx {

/// The files of the model, its inputs and its labels.
cli::FileUses files_read(const Model& model, const Options& options);

/// From --input and --image.
Inputs read_inputs(const Model& model, const Options& options);

/// Zeros for every required input. A symbolic extent is 1, unless --shape gives the input's shape.
Inputs sample_inputs(const Model& model, const Options& options);

/// The name of a value's npy file: percent-encoded as by Python's `quote(name, safe="")`, and so
/// never a path.
std::string file_name_of(const std::string& value);

}  // namespace llas_onnx
