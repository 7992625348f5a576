// llas-vit finetune.
#include <charconv>
#include <set>

#include "cli/download_progress.hpp"
#include "cli/interruption.hpp"
#include "cli/program.hpp"
#include "cli/progress.hpp"
#include "cli/timing.hpp"
#include "vit/commands/dataset.hpp"
#include "vit/commands/fingerprint.hpp"
#include "vit/commands/options.hpp"
#include "vit/commands/run_folder.hpp"
#include "vit/formats.hpp"
#include "vit/model.hpp"

namespace vit {
namespace {

/// The shortest text that gives the number back.
std::string exact_text(double number) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, number).ptr};
}

Checkpoint load_backbone(const FinetuneOptions& options) {
  Checkpoint source = load_checkpoint(options.model, cli::DownloadProgress());
  options.preprocessing.apply_to(source.preprocessing);
  build_model(source, llas::Precision::f32);  // refuses a model whose tensors do not fit together
  return as_transformers_backbone(std::move(source));
}

TrainingOptions training_options(const FinetuneOptions& options, Index depth) {
  if (options.freeze > depth)
    throw CLI::ValidationError("--freeze", "the model has " + std::to_string(depth) + " blocks");
  return {.epochs = options.epochs,
          .batch = options.batch,
          .rate = options.rate,
          .frozen_blocks = options.freeze ? *options.freeze : depth * 2 / 3,
          .precision = options.precision == "bf16" ? llas::Precision::bf16 : llas::Precision::f32};
}

/// Of the files as they were opened, which their paths may no longer lead to.
std::string weights_fingerprint(const Checkpoint& checkpoint) {
  Fingerprint contents;
  std::set<const llas::InputFile*> seen;
  for (const auto& [name, tensor] : checkpoint.tensors) {
    if (seen.insert(tensor.file.get()).second) contents.add_file(*tensor.file);
  }
  return contents.text();
}

class Finetuning {
 public:
  explicit Finetuning(const FinetuneOptions& options) : options_(options) {}

  void run() {
    const std::string model_settings = llas::format_json(transformers_settings(backbone_));
    for (const std::string& label : data_.labels())
      backbone_.labels.emplace(backbone_.labels.size(), label);
    folder_.claim(settings(model_settings));
    describe();
    const auto [weights, history] = train();
    folder_.finish(backbone_, weights, history);
    report_accuracy(history.held_out_accuracy, history.epochs - 1);
    note("wrote " + options_.output);
  }

 private:
  static std::string percentage(double share) { return cli::fixed(100 * share, 1) + "%"; }

  void note(const std::string& text) {
    bar_.clear();
    std::cerr << llas::printable(text) + '\n';
  }

  Trainer::Progress show_progress() {
    return [this](Index done, Index total) { bar_.show(done, total); };
  }

  /// All that decides the result. A difference is reported by its key.
  [[nodiscard]] Json::Value settings(const std::string& model_settings) const {
    Json::Value object;
    object["the version of the training"] = "1";
    object["the model's weights"] = weights_fingerprint(backbone_);
    object["the model's settings or preprocessing"] = Fingerprint().add(model_settings).text();
    object["the pictures"] = data_.fingerprint();
    object["--epochs"] = std::to_string(training_.epochs);
    object["--batch"] = std::to_string(training_.batch);
    object["--lr"] = exact_text(training_.rate);
    object["--freeze"] = std::to_string(training_.frozen_blocks);
    object["--validation"] = exact_text(options_.validation);
    object["--precision"] = options_.precision;
    return object;
  }

  void describe() {
    if (backbone_.preprocessing_is_guessed)
      note("the model stores no preprocessing; using " + cli::flags_for(backbone_.preprocessing));
    if (training_.precision == llas::Precision::bf16 && !llas::has_bf16_arithmetic())
      note("this CPU has no bf16 arithmetic, so bf16 is no faster than f32");
    const Index depth = backbone_.architecture.depth;
    note(std::to_string(data_.labels().size()) + " classes, " +
         std::to_string(data_.training().count) + " pictures to train on and " +
         std::to_string(data_.held_out().count) + " held out; " +
         std::to_string(training_.frozen_blocks) + " of " + std::to_string(depth) +
         " blocks are frozen");
    list_classes();
  }

  void list_classes() {
    constexpr std::size_t most_listed = 20;
    const std::vector<std::string>& labels = data_.labels();
    std::string list;
    for (std::size_t i = 0; i < std::min(labels.size(), most_listed); ++i)
      list +=
          (i == 0 ? "" : ", ") + labels[i] + " (" + std::to_string(data_.class_sizes()[i]) + ")";
    if (labels.size() > most_listed)
      list += " and " + std::to_string(labels.size() - most_listed) + " more";
    note("classes: " + list);
  }

  /// The trainer's memory is free again before the model is written.
  std::pair<Weights, History> train() {
    Trainer trainer(backbone_, training_, data_.training(), data_.held_out(), show_progress());
    if (folder_.resume(trainer)) {
      note("resuming after " + position(trainer));
    } else {
      bar_.restart("fitting the classifier");
      trainer.start_from_class_means();
    }
    const cli::Interruption interruption;
    try {
      while (trainer.steps_done() < trainer.history().steps()) train_epoch(trainer, interruption);
    } catch (const Divergence&) {
      folder_.remove_state();  // it leads only here, and would bar a run at another rate
      throw;
    }
    return {trainer.weights(), trainer.history()};
  }

  /// Trains to the end of the current epoch.
  void train_epoch(Trainer& trainer, const cli::Interruption& interruption) {
    constexpr double most_unsaved_milliseconds = 120'000;
    const History& history = trainer.history();
    const Index epoch = trainer.steps_done() / history.steps_per_epoch;
    const std::string title =
        "epoch " + std::to_string(epoch + 1) + "/" + std::to_string(history.epochs);
    bar_.restart(title);
    cli::Stopwatch watch;
    double milliseconds = 0;
    double saved_at = 0;
    for (bool is_over = false; !is_over;) {
      trainer.step();
      milliseconds += watch.lap();
      is_over = trainer.steps_done() % history.steps_per_epoch == 0;
      const bool stops = interruption.is_pending();
      if (!is_over && !stops && milliseconds < saved_at + most_unsaved_milliseconds) continue;
      folder_.save(trainer);
      saved_at = milliseconds;
      if (is_over) report_epoch(title, history, epoch, milliseconds);
      if (stops) {
        note("stopped after " + position(trainer) + "; the same command resumes from there");
        interruption.give_way();
      }
      if (!is_over) note(title + ": saved after " + position(trainer));
    }
  }

  static std::string position(const Trainer& trainer) {
    return "step " + std::to_string(trainer.steps_done()) + " of " +
           std::to_string(trainer.history().steps());
  }

  void report_epoch(const std::string& title, const History& history, Index epoch,
                    double milliseconds) {
    bar_.clear();
    std::cout << title << ": loss " << cli::fixed(history.loss[epoch], 4);
    if (history.held_out_loss.count(epoch) > 0) {
      std::cout << ", held-out loss " << cli::fixed(history.held_out_loss[epoch], 4)
                << ", accuracy " << percentage(history.held_out_accuracy[epoch]);
    }
    std::cout << ", " << cli::fixed(milliseconds / 1000, 1) << " s\n" << std::flush;
  }

  static void report_accuracy(const Means& accuracy, Index epoch) {
    if (accuracy.count(epoch) == 0) return;
    std::cout << "held-out accuracy " << percentage(accuracy[epoch]) << " ("
              << cli::fixed(accuracy.sum(epoch), 0) << " of " << accuracy.count(epoch) << ")\n";
  }

  const FinetuneOptions& options_;
  RunFolder folder_{options_.output};
  Checkpoint backbone_ = load_backbone(options_);
  TrainingOptions training_ = training_options(options_, backbone_.architecture.depth);
  cli::Progress bar_{"checking the pictures"};
  Dataset data_{options_.data,
                options_.output,
                backbone_.preprocessing,
                options_.validation,
                [this](const std::string& problem) { note("llas-vit: " + problem); },
                show_progress()};
};

}  // namespace

void finetune(const FinetuneOptions& options) { Finetuning(options).run(); }

}  // namespace vit
