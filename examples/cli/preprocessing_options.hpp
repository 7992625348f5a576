/// @file
/// The flags that set how a picture becomes a model's input.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "image/preprocess.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own
class App;
}  // namespace CLI

namespace cli {

/// Whatever is left empty keeps the recipe's own setting.
struct PreprocessingOptions {
  std::vector<float> mean;
  std::vector<float> std;
  std::string interpolation;
  std::string resize;
  std::optional<double> crop;
  std::optional<int> pillow;

  void add_to(CLI::App& app);
  void apply_to(imaging::Preprocessing& recipe) const;
};

/// The flags that ask for `recipe`.
std::string flags_for(const imaging::Preprocessing& recipe);

}  // namespace cli
