/// @file
/// The subcommands of llas-onnx. Each gives the program's status.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/preprocessing_options.hpp"

namespace llas_onnx {

struct Options {
  std::string model;
  std::vector<std::string> inputs;  ///< NAME=FILE
  std::vector<std::string> shapes;  ///< NAME=1x3x224x224
  std::string image;
  std::string labels;
  int top_k = 5;
  cli::PreprocessingOptions preprocessing;
  std::string output_folder;
  std::vector<std::string> keep;
  std::string dump_folder;
  int bench_passes = 0;
  bool profile = false;
  bool optimized = false;
  std::vector<std::string> test_folders;
  std::string reference_folder;
  double tolerance = 1e-3;
  double absolute_tolerance = 1e-7;
};

int run_command(const Options& options);
int check_command(const Options& options);
int diff_command(const Options& options);
int ops_command(const Options& options);
int info_command(const Options& options);
int dot_command(const Options& options);
int emit_command(const Options& options);

}  // namespace llas_onnx
