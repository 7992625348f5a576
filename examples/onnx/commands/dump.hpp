/// @file
/// llas-onnx run --dump.
#pragma once

#include "cli/file_series.hpp"
#include "onnx/commands/commands.hpp"
#include "onnx/model.hpp"

namespace llas_onnx {

/// A folder with a file for each of a model's values, and a listing of them.
class Dump {
 public:
  /// Declares the files. Their names come from the model and not from the user, so it throws if one
  /// would replace anything but an earlier dump's unchanged file.
  Dump(const Options& options, const Inputs& inputs, cli::FileUses& uses);

  void save();

 private:
  Model model_;
  const Inputs& inputs_;
  cli::FileSeries files_;
};

}  // namespace llas_onnx
