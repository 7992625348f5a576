/// @file
/// What llas-vit can be asked to do.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/preprocessing_options.hpp"

namespace vit {

inline constexpr const char* default_model = "google/vit-base-patch16-224";

struct ClassifyOptions {
  std::string model = default_model;
  std::vector<std::string> inputs;
  int top_k = 5;
  int batch = 1;
  int bench_passes = 0;
  long long seed = 0;  ///< Unused.
  std::optional<double> epsilon;
  std::string precision;  ///< Empty for the model's own.
  cli::PreprocessingOptions preprocessing;
  bool json = false;
  bool profile = false;
  std::string logits_path;
  std::string features_path;
  std::string pixels_path;
  std::string attention_path;
};

/// Gives the program's status.
int classify(const ClassifyOptions& options);

struct QuantizeOptions {
  std::string input;
  std::string output;
  std::string type;
  std::string format = "gguf";
  std::optional<double> epsilon;
  cli::PreprocessingOptions preprocessing;
};

void quantize(const QuantizeOptions& options);

struct FinetuneOptions {
  std::string model = default_model;
  std::string data;
  std::string output;
  int epochs = 5;
  int batch = 8;
  double rate = 5e-5;
  std::optional<int> freeze;
  double validation = 0.2;
  std::string precision = "f32";
  cli::PreprocessingOptions preprocessing;
};

void finetune(const FinetuneOptions& options);

}  // namespace vit
