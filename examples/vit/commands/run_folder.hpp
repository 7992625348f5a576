/// @file
/// The folder that finetune writes: an unfinished run's state, and in the end the model.
#pragma once

#include <filesystem>
#include <llas/io/json_file.hpp>

#include "vit/formats.hpp"
#include "vit/training/trainer.hpp"

namespace vit {

class RunFolder {
 public:
  /// Throws if the folder cannot be written, or holds a model. It changes nothing.
  explicit RunFolder(std::filesystem::path path);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  /// Makes the folder, and keeps other runs out of it. `settings` is an object of all that decides
  /// the result. Throws if the folder holds an unfinished run with other settings.
  void claim(const Json::Value& settings);

  /// Whether there was an unfinished run, which the trainer now continues.
  bool resume(Trainer& trainer) const;
  void save(const Trainer& trainer) const;
  void remove_state() const;

  /// Writes the model and the plot, and then removes the state.
  void finish(const Checkpoint& backbone, const Weights& trained, const History& history) const;

 private:
  [[noreturn]] void refuse(const std::string& reason) const;
  [[nodiscard]] bool is_unfinished() const;
  [[nodiscard]] bool holds_own_weights() const;
  void refuse_other_models() const;

  std::filesystem::path path_;
  std::filesystem::path unfinished_ = path_ / unfinished_run;
  std::filesystem::path settings_file_ = unfinished_ / "settings.json";
  std::filesystem::path state_file_ = unfinished_ / "state.safetensors";
  Json::Value settings_;
  int lock_ = -1;
};

}  // namespace vit
