// Runs pictures through a model, a batch at a time, and reports on them.
#include <filesystem>
#include <iomanip>
#include <llas/io/npy.hpp>
#include <set>

#include "cli/download_progress.hpp"
#include "cli/file_series.hpp"
#include "cli/json_line.hpp"
#include "cli/predictions.hpp"
#include "cli/program.hpp"
#include "cli/progress.hpp"
#include "cli/timing.hpp"
#include "image/file.hpp"
#include "image/heat_map.hpp"
#include "vit/commands/options.hpp"
#include "vit/commands/picture_batch.hpp"
#include "vit/commands/picture_list.hpp"
#include "vit/model.hpp"

namespace vit {
namespace {

namespace fs = std::filesystem;

/// The files of --attention: the one that was named, or a numbered one for each picture.
class AttentionFiles {
 public:
  AttentionFiles(const fs::path& path, std::size_t pictures, cli::FileUses& uses)
      : name_(path.filename()),
        numbered_{path.stem().string() + "-", path.extension()},
        is_numbered_(pictures > 1),
        files_(path.parent_path(), name_) {
    if (path.empty()) return;
    if (!path.has_filename()) uses.writes("--attention", path);  // which refuses a folder
    files_.declare(
        uses, "--attention", is_numbered_ ? numbered_.first(pictures) : std::set{name_},
        [&](const std::string& name) { return is_numbered_ && numbered_.contains(name); });
  }

  void save(Index number, const imaging::Image& image) {
    files_.save(is_numbered_ ? numbered_[number] : name_,
                [&](const std::string& path) { save_png(path, image); });
  }

 private:
  std::string name_;
  cli::NumberedNames numbered_;
  bool is_numbered_;
  cli::FileSeries files_;
};

cli::FileUses declare_files(const ClassifyOptions& options,
                            const std::vector<std::string>& pictures) {
  cli::FileUses uses;
  for (const std::string& path : pictures) uses.reads(path);
  uses.writes("--logits", options.logits_path);
  uses.writes("--features", options.features_path);
  uses.writes("--pixels", options.pixels_path);
  return uses;
}

llas::Precision choose_precision(const std::string& name, const Checkpoint& checkpoint) {
  if (name == "int8" || (name.empty() && checkpoint.is_quantized())) return llas::Precision::int8;
  if (name != "bf16") return llas::Precision::f32;
  if (!llas::has_bf16_arithmetic())
    std::cerr << "this CPU has no bf16 arithmetic: only the weights are bf16\n";
  return llas::Precision::bf16;
}

Checkpoint load_with_options(const ClassifyOptions& options, cli::FileUses& uses) {
  Checkpoint checkpoint = load_checkpoint(options.model, cli::DownloadProgress());
  for (const std::string& path : checkpoint.files) uses.reads(path);
  if (options.epsilon) checkpoint.architecture.epsilon = *options.epsilon;
  options.preprocessing.apply_to(checkpoint.preprocessing);
  if (!options.logits_path.empty() && !checkpoint.has("head.weight")) {
    checkpoint.refuse("it has no classifier head, so no logits; --features saves its embedding");
  }
  return checkpoint;
}

/// Rows that are collected for an npy file, if one was asked for.
struct SavedRows {
  std::string path;
  std::vector<Tensor> parts{};

  void add(const Tensor& batch, Index row) {
    if (!path.empty()) parts.push_back(batch.slice(0, row, row + 1).clone());
  }
  void save() const {
    if (!parts.empty()) llas::save_npy(path, llas::concat(parts));
  }
};

class Classifier {
 public:
  explicit Classifier(const ClassifyOptions& options) : options_(options) {}

  /// Gives the number of pictures that got no answer.
  Index run() {
    const double load_time = watch_.lap();
    cli::Progress progress("classifying");
    for (std::size_t first = 0; first < paths_.size(); first += options_.batch) {
      if (paths_.size() > 1) progress.show(static_cast<Index>(first), std::ssize(paths_));
      std::vector<Picture> pictures;
      for (std::size_t i = first; i < std::min(first + options_.batch, paths_.size()); ++i) {
        pictures.push_back({paths_[i]});
      }
      run_batch(pictures, progress);
    }
    if (done_ == 0) return std::ssize(paths_);
    for (const SavedRows* rows : {&logits_, &features_, &pixels_}) rows->save();
    if (checkpoint_.preprocessing_is_guessed) {
      std::cerr << "the model stores no preprocessing; using "
                << cli::flags_for(checkpoint_.preprocessing) << '\n';
    }
    std::cerr << "load " << cli::fixed(load_time, 1) << " ms, preprocessing "
              << cli::fixed(preprocessing_time_, 1) << " ms, inference "
              << cli::fixed(inference_time_, 1) << " ms\n";
    if (options_.bench_passes > 0) bench();
    if (options_.profile) print_profile();
    return std::ssize(paths_) - done_;
  }

 private:
  void run_batch(std::vector<Picture>& pictures, cli::Progress& progress) {
    watch_.lap();
    const Tensor pixels =
        read_pictures(pictures, checkpoint_.preprocessing, !options_.attention_path.empty());
    preprocessing_time_ += watch_.lap();
    Outputs outputs;
    if (!pixels.empty()) {
      outputs = model_.forward(pixels, work_, !options_.attention_path.empty());
      inference_time_ += watch_.lap();
      if (first_pixels_.empty()) first_pixels_ = pixels;
    }
    progress.clear();
    Index next_row = 0;
    for (Picture& picture : pictures) {
      const Index row = next_row;
      if (picture.error.empty()) {
        ++next_row;
        if (!is_answer(outputs, row))
          picture.error = "the model gives NaN or an infinity for '" + picture.path + "'";
      }
      if (!picture.error.empty()) {
        cli::print_error("llas-vit", picture.error);
        continue;
      }
      report(picture.path, outputs, row);
      logits_.add(outputs.logits, row);
      features_.add(outputs.features, row);
      pixels_.add(pixels, row);
      if (picture.image)
        draw_attention(std::move(*picture.image), outputs.attention.select(0, row));
      ++done_;
    }
    cli::flush_output();
  }

  /// A logit may be infinite as long as the scores are numbers, as for a class that is masked out.
  [[nodiscard]] bool is_answer(const Outputs& outputs, Index row) const {
    const auto is_finite = [](float value) { return std::isfinite(value); };
    return std::ranges::all_of(outputs.features.select(0, row), is_finite) &&
           (!model_.head.classifier ||
            std::ranges::all_of(scores(outputs.logits.select(0, row), checkpoint_.scoring),
                                is_finite));
  }

  void report(const std::string& path, const Outputs& outputs, Index row) const {
    std::vector<cli::Prediction> predictions;
    if (model_.head.classifier) {
      const Tensor logits = outputs.logits.select(0, row);
      predictions = cli::predict(logits, scores(logits, checkpoint_.scoring), options_.top_k,
                                 [&](Index index) { return checkpoint_.label(index); });
    }
    if (!options_.json) {
      if (paths_.size() > 1) std::cout << llas::printable(path) << '\n';
      if (model_.head.classifier) return cli::print_predictions(predictions);
      std::cout << outputs.features.shape(1)
                << " features and no classifier head; see --features\n";
      return;
    }
    Json::Value object;
    object["file"] = path;
    for (const auto& [index, label, probability] : predictions) {
      Json::Value& entry = object["predictions"].append({});
      entry["index"] = Json::Int64{index};
      entry["label"] = label;
      entry["probability"] = probability;
    }
    if (!model_.head.classifier) {
      for (const float value : outputs.features.select(0, row)) object["features"].append(value);
    }
    std::cout << cli::json_line(object);
  }

  void draw_attention(imaging::Image image, const Tensor& weights) {
    const imaging::Size input = checkpoint_.preprocessing.output;
    const auto patch = static_cast<int>(model_.architecture.patch);
    const imaging::Window window = visible_window(image.size(), checkpoint_.preprocessing);
    attention_files_.save(
        done_, overlay_heat_map(std::move(image), weights.span().subspan(model_.prefix.shape(0)),
                                {input.width / patch, input.height / patch}, window));
  }

  /// Times a full batch, made of the first pictures.
  void bench() {
    const Index repeats = (options_.batch - 1) / first_pixels_.shape(0) + 1;
    const Tensor pixels = llas::tile(first_pixels_, {repeats, 1, 1, 1}).slice(0, 0, options_.batch);
    work_.profile = {};
    std::cerr << "bench, batch " << options_.batch << ": "
              << cli::bench(options_.bench_passes, [&] { model_.forward(pixels, work_); }) << '\n';
  }

  void print_profile() const {
    double total = 0;
    for (const auto& entry : work_.profile.entries()) total += entry.milliseconds;
    for (const auto& [kind, milliseconds] : work_.profile.entries()) {
      std::cerr << std::left << std::setw(18) << kind << std::right << std::setw(10)
                << cli::fixed(milliseconds, 2) << " ms" << std::setw(7)
                << cli::fixed(100 * milliseconds / total, 1) << "%\n";
    }
  }

  const ClassifyOptions& options_;
  cli::Stopwatch watch_;
  std::vector<std::string> paths_ = list_pictures(options_.inputs);
  cli::FileUses uses_ = declare_files(options_, paths_);
  AttentionFiles attention_files_{options_.attention_path, paths_.size(), uses_};
  Checkpoint checkpoint_ = load_with_options(options_, uses_);
  Model model_ = build_model(checkpoint_, choose_precision(options_.precision, checkpoint_));
  Workspace work_;
  SavedRows logits_{options_.logits_path};
  SavedRows features_{options_.features_path};
  SavedRows pixels_{options_.pixels_path};
  Tensor first_pixels_;
  Index done_ = 0;
  double preprocessing_time_ = 0;
  double inference_time_ = 0;
};

}  // namespace

int classify(const ClassifyOptions& options) { return Classifier(options).run() == 0 ? 0 : 1; }

}  // namespace vit
