#include "cli/preprocessing_options.hpp"

#include <CLI/CLI.hpp>
#include <cmath>
#include <sstream>

namespace cli {
namespace {

using imaging::Channels;

void set_channels(const std::string& flag, const std::vector<float>& values, Channels& channels) {
  if (values.size() == 2) throw CLI::ValidationError(flag, "needs one number or three");
  for (std::size_t i = 0; i < channels.size() && !values.empty(); ++i) {
    channels[i] = values[i % values.size()];
    if (!std::isfinite(channels[i])) throw CLI::ValidationError(flag, "needs finite numbers");
  }
}

std::ostream& operator<<(std::ostream& text, const Channels& values) {
  text << values[0];
  return values[0] == values[1] && values[0] == values[2]
             ? text
             : text << ',' << values[1] << ',' << values[2];
}

}  // namespace

void PreprocessingOptions::add_to(CLI::App& app) {
  const std::string group = "Preprocessing";
  app.add_option("--mean", mean, "Subtracted from values in 0..1: one number, or R,G,B")
      ->delimiter(',')
      ->expected(1, 3)
      ->group(group);
  app.add_option("--std", std, "Then divided by: one number, or R,G,B")
      ->delimiter(',')
      ->expected(1, 3)
      ->check(CLI::PositiveNumber.description(""))
      ->group(group);
  app.add_option("--interpolation", interpolation, "The resizing filter")
      ->check(CLI::IsMember({"bilinear", "bicubic"}))
      ->group(group);
  app.add_option("--resize", resize, "Keep the proportions and crop the centre, or stretch")
      ->check(CLI::IsMember({"crop", "stretch"}))
      ->group(group);
  app.add_option("--crop", crop, "The fraction of the resized picture's side that is kept")
      ->check(CLI::Range(0.1, 1.0))
      ->group(group);
  app.add_option("--pillow", pillow,
                 "The major version of Pillow whose resizing to match (default: 13)")
      ->check(CLI::Range(7, 99).description(""))
      ->group(group);
}

void PreprocessingOptions::apply_to(imaging::Preprocessing& recipe) const {
  using imaging::Fit;
  set_channels("--mean", mean, recipe.mean);
  set_channels("--std", std, recipe.std);
  if (!interpolation.empty()) {
    recipe.filter =
        interpolation == "bicubic" ? imaging::Filter::bicubic : imaging::Filter::bilinear;
  }
  if (pillow) {
    recipe.pass_order =
        *pillow < 13 ? imaging::PassOrder::pillow_12 : imaging::PassOrder::pillow_13;
  }
  if (resize == "stretch") {
    set_crop(recipe, Fit::stretch, crop.value_or(1));
  } else if (crop || (resize == "crop" && !recipe.crops_in_proportion())) {
    set_crop(recipe, Fit::shortest_edge, crop.value_or(imaging::usual_crop));
  }
}

std::string flags_for(const imaging::Preprocessing& recipe) {
  const bool crops = recipe.crops_in_proportion();
  const int resized =
      recipe.fit == imaging::Fit::shortest_edge ? recipe.shortest_edge : recipe.target.width;
  std::ostringstream text;
  text << "--mean " << recipe.mean << " --std " << recipe.std << " --interpolation "
       << (recipe.filter == imaging::Filter::bicubic ? "bicubic" : "bilinear") << " --resize "
       << (crops ? "crop" : "stretch");
  if (crops || resized != recipe.output.width) {
    // The fewest digits that give the same size.
    double fraction = 1;
    for (double scale = 10;
         static_cast<int>(recipe.output.width / fraction) != resized && scale < 1e7; scale *= 10) {
      fraction = std::floor(scale * recipe.output.width / resized) / scale;
    }
    text << " --crop " << fraction;
  }
  return text.str();
}

}  // namespace cli
