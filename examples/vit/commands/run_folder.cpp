#include "vit/commands/run_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <llas/io/safetensors.hpp>

#include "cli/file_uses.hpp"
#include "vit/training/loss_plot.hpp"

namespace vit {
namespace {

namespace fs = std::filesystem;

constexpr const char* plot_name = "loss.svg";
/// Under this key, the weights' metadata holds the settings of the run that made them.
constexpr const char* settings_key = "llas-vit finetune";

bool is_taken(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

}  // namespace

RunFolder::RunFolder(fs::path path) : path_(std::move(path)) {
  const fs::path extension = path_.extension();
  if ((extension == ".gguf" || extension == ".safetensors") && !fs::is_directory(path_)) {
    refuse(
        "the output is a folder, which receives model.safetensors; `llas-vit quantize` then writes "
        "GGUF from it");
  }
  cli::FileUses uses;
  uses.makes_folder("-o", path_);
  uses.makes_folder("-o", unfinished_);
  refuse_other_models();
  uses.writes("-o", path_ / single_weights);
  if (!is_unfinished() && is_taken(state_file_))
    refuse("it holds '" + state_file_.string() + "' without its settings");
}

RunFolder::~RunFolder() {
  if (lock_ >= 0) ::close(lock_);
}

void RunFolder::claim(const Json::Value& settings) {
  settings_ = settings;
  fs::create_directories(path_);
  // A file system without locks gives another error, and is used all the same.
  lock_ = ::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (::flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    refuse("another run is writing to it");
  refuse_other_models();
  if (!is_unfinished()) return;

  const Settings earlier = Settings::read(settings_file_);
  std::string differences;
  for (const std::string& key : settings.getMemberNames()) {
    if (earlier.raw(key) == settings[key]) continue;
    differences += (differences.empty() ? "" : ", ") + key;
    if (key.starts_with("--")) differences += " (it was " + earlier.text(key, "absent") + ")";
  }
  if (differences.empty()) return;
  refuse("it holds an unfinished run that differs in " + differences +
         "; repeat that run's command, or delete '" + unfinished_.string() + "' to start anew");
}

bool RunFolder::resume(Trainer& trainer) const {
  if (!is_taken(state_file_)) return false;
  try {
    trainer.load(state_file_);
  } catch (const llas::Error& error) {
    throw llas::Error("cannot resume: " + std::string(error.what()) + "; delete '" +
                          unfinished_.string() + "' to start anew",
                      error.kind());
  }
  return true;
}

void RunFolder::save(const Trainer& trainer) const {
  fs::create_directories(unfinished_);
  if (!is_unfinished()) llas::save_file(settings_file_, settings_.toStyledString());
  trainer.save(state_file_);
}

void RunFolder::remove_state() const {
  fs::remove(state_file_);
  fs::remove(settings_file_);
  std::error_code holds_other_files;
  fs::remove(unfinished_, holds_other_files);
}

void RunFolder::finish(const Checkpoint& backbone, const Weights& trained,
                       const History& history) const {
  refuse_other_models();
  write_transformers(backbone, trained, path_, {{settings_key, llas::format_json(settings_)}});
  llas::save_file(path_ / plot_name, plot_losses(history));
  remove_state();
}

void RunFolder::refuse(const std::string& reason) const {
  throw llas::Error("-o cannot write '" + path_.string() + "': " + reason);
}

bool RunFolder::is_unfinished() const { return is_taken(settings_file_); }

/// As after a run that was cut short while it wrote its results.
bool RunFolder::holds_own_weights() const {
  if (!is_unfinished()) return false;
  try {
    const auto metadata = llas::SafetensorsFile(path_ / single_weights).metadata();
    return metadata.contains(settings_key) &&
           metadata.at(settings_key) == llas::format_json(llas::read_json_file(settings_file_));
  } catch (const llas::Error&) {
    return false;
  }
}

/// The files that would be replaced, and those that a loader would mix with the new ones.
void RunFolder::refuse_other_models() const {
  if (holds_own_weights()) return;
  for (const std::string name : {single_weights, shard_index, "pytorch_model.bin", "config.json",
                                 "preprocessor_config.json", "processor_config.json", plot_name}) {
    if (is_taken(path_ / name))
      refuse("it already holds a model's " + name + "; choose another folder");
  }
}

}  // namespace vit
