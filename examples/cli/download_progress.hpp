/// @file
/// Shows a download from the hub on standard error.
#pragma once

#include <iostream>
#include <optional>
#include <string>

#include "cli/progress.hpp"
#include "hub/environment.hpp"
#include "hub/reporter.hpp"

namespace cli {

class DownloadProgress : public hub::Reporter {
 public:
  void progress(const std::string& file, std::int64_t received, std::int64_t size) override {
    if (!shows_bar_) return;
    if (!bar_) bar_.emplace("downloading " + file);
    bar_->show(received, size);
  }

  void note(const std::string& text) override {
    bar_.reset();
    std::cerr << llas::printable(text) + '\n';
  }

 private:
  bool shows_bar_ = hub::environment::allows_progress_bars();
  std::optional<Progress> bar_;
};

}  // namespace cli
