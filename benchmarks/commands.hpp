// The subcommands of llas-bench.
#pragma once

#include <string>
#include <vector>

#include "harness/runner.hpp"

namespace bench {

/// An empty list stands for the subcommand's own choice.
struct Options {
  std::vector<std::string> variants;
  std::vector<std::string> models;
  std::vector<std::string> shapes;
  std::vector<std::string> types{"f32"};
  std::vector<std::string> transposes{"NN"};
  std::vector<int> threads;
};

std::vector<std::string> gemm_variant_names();
void run_gemm(Runner& runner, const Options& options);
void run_level1(Runner& runner, const Options& options);
void run_level3(Runner& runner, const Options& options);
void run_linalg(Runner& runner, const Options& options);
void run_conv(Runner& runner, const Options& options);
void run_tensor(Runner& runner, const Options& options);
std::vector<std::string> train_model_names();
void run_train(Runner& runner, const Options& options);

/// The extents in "256" or "197x768x3072".
std::vector<Index> parse_extents(const std::string& shape);

}  // namespace bench
