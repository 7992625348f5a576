// Runs pictures through a model, a batch at a time, and reports on them.
#include <filesystem>
#include <iomanip>
#include <llas/io/json_file.hpp>
#include <llas/io/npy.hpp>
#include <set>

#include "cli/download_progress.hpp"
#include "cli/predictions.hpp"
#include "cli/program.hpp"
#include "cli/progress.hpp"
#include "image/file.hpp"
#include "image/heat_map.hpp"
#include "vit/model.hpp"
#include "vit/options.hpp"

namespace vit {
namespace {

namespace fs = std::filesystem;

/// Replaces each folder by its pictures, in the order of their names. A file that is named like a
/// picture counts as one, so that a damaged one is reported and not passed over.
std::vector<std::string> list_pictures(const std::vector<std::string>& inputs) {
  const std::set<fs::path> extensions{".jpg", ".jpeg", ".png",  ".webp", ".bmp",
                                      ".gif", ".JPG",  ".JPEG", ".PNG"};
  std::vector<std::string> paths;
  for (const std::string& input : inputs) {
    std::error_code unreadable;  // loading it will say why
    if (!fs::is_directory(input, unreadable)) {
      paths.push_back(input);
      continue;
    }
    const auto first = std::ssize(paths);
    for (const fs::directory_entry& entry : fs::directory_iterator(input)) {
      const fs::path& path = entry.path();
      const bool named =
          extensions.contains(path.extension()) && !path.filename().string().starts_with('.');
      if (entry.is_regular_file(unreadable) && (named || imaging::looks_like_image(path)))
        paths.push_back(path);
    }
    if (std::ssize(paths) == first)
      throw llas::Error("the folder '" + input + "' holds no pictures");
    std::sort(paths.begin() + first, paths.end());
  }
  return paths;
}

/// One line of ASCII, which cannot send control codes to a terminal.
void print_json(const Json::Value& object) {
  Json::StreamWriterBuilder builder;
  builder["indentation"] = "";
  builder["precision"] = 9;
  std::string line = Json::writeString(builder, object);
  for (std::size_t at = 0; (at = line.find('\x7f', at)) != line.npos;)
    line.replace(at, 1, "\\u007f");
  std::cout << line << '\n';
}

llas::Precision choose_precision(const std::string& name, const Checkpoint& checkpoint) {
  if (name == "int8" || (name.empty() && checkpoint.is_quantized())) return llas::Precision::int8;
  if (name != "bf16") return llas::Precision::f32;
  if (!llas::has_bf16_arithmetic())
    std::cerr << "this CPU has no bf16 arithmetic: only the weights are bf16\n";
  return llas::Precision::bf16;
}

Checkpoint load_with_options(const ClassifyOptions& options) {
  Checkpoint checkpoint = load_checkpoint(options.model, cli::DownloadProgress());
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

  void add(const Tensor& rows) {
    if (!path.empty()) parts.push_back(rows.clone());
  }
  void save() const {
    if (!parts.empty()) llas::save_npy(path, llas::concat(parts));
  }
};

struct Picture {
  std::string path;
  std::optional<imaging::Image> image{};  ///< Kept only to draw attention on.
  std::string error{};
};

class Classifier {
 public:
  explicit Classifier(const ClassifyOptions& options) : options_(options) {}

  /// Gives the number of pictures that could not be read.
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
  /// The pixels of the pictures that can be read; the others get an error.
  Tensor read_batch(std::vector<Picture>& pictures) const {
    const imaging::Size size = checkpoint_.preprocessing.output;
    const Index count = std::ssize(pictures);
    const Tensor pixels = llas::empty({count, imaging::channels, size.height, size.width});
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic) num_threads(llas::num_threads()) if (count > 1)
#endif
    for (Index i = 0; i < count; ++i) {
      try {
        imaging::Image image = imaging::load(pictures[i].path);
        Tensor planes = pixels.select(0, i);
        preprocess(image, checkpoint_.preprocessing, planes.span());
        if (!options_.attention_path.empty()) pictures[i].image = std::move(image);
      } catch (const std::exception& error) {
        pictures[i].error = error.what();
      }
    }
    std::vector<Index> readable;
    for (Index i = 0; i < count; ++i) {
      if (pictures[i].error.empty()) readable.push_back(i);
    }
    return std::ssize(readable) == count ? pixels
                                         : llas::take(pixels, llas::from_range(readable), 0);
  }

  void run_batch(std::vector<Picture>& pictures, cli::Progress& progress) {
    watch_.lap();
    const Tensor pixels = read_batch(pictures);
    preprocessing_time_ += watch_.lap();
    Outputs outputs;
    if (!pixels.empty()) {
      outputs = model_.forward(pixels, work_, !options_.attention_path.empty());
      inference_time_ += watch_.lap();
      if (first_pixels_.empty()) first_pixels_ = pixels;
      logits_.add(outputs.logits);
      features_.add(outputs.features);
      pixels_.add(pixels);
    }
    progress.clear();
    Index row = 0;
    for (Picture& picture : pictures) {
      if (!picture.error.empty()) {
        cli::print_error("llas-vit", picture.error);
        continue;
      }
      report(picture.path, outputs, row);
      if (picture.image)
        draw_attention(std::move(*picture.image), outputs.attention.select(0, row));
      ++row;
      ++done_;
    }
    cli::flush_output();
  }

  void report(const std::string& path, const Outputs& outputs, Index row) const {
    std::vector<cli::Prediction> predictions;
    if (model_.head) {
      const Tensor logits = outputs.logits.select(0, row);
      predictions = cli::predict(logits, scores(logits, checkpoint_.scoring), options_.top_k,
                                 [&](Index index) { return checkpoint_.label(index); });
    }
    if (!options_.json) {
      if (paths_.size() > 1) std::cout << llas::printable(path) << '\n';
      if (model_.head) return cli::print_predictions(predictions);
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
    if (!model_.head) {
      for (const float value : outputs.features.select(0, row)) object["features"].append(value);
    }
    print_json(object);
  }

  void draw_attention(imaging::Image image, const Tensor& weights) const {
    const imaging::Size input = checkpoint_.preprocessing.output;
    const auto patch = static_cast<int>(model_.architecture.patch);
    const imaging::Window window = visible_window(image.size(), checkpoint_.preprocessing);
    fs::path path = options_.attention_path;
    if (paths_.size() > 1) {
      path.replace_filename(path.stem().string() + "-" + std::to_string(done_) +
                            path.extension().string());
    }
    save_png(path,
             overlay_heat_map(std::move(image), weights.span().subspan(model_.prefix.shape(0)),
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
  Checkpoint checkpoint_ = load_with_options(options_);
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
