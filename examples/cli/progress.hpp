/// @file
/// A progress bar on standard error, if that is a terminal.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <llas/io/text.hpp>
#include <string>

namespace cli {

class Progress {
 public:
  explicit Progress(const std::string& title) : title_(llas::printable(title)) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void show(std::int64_t done, std::int64_t total) {
    constexpr int width = 25;
    if (!is_terminal_ || total <= 0) return;
    const auto percent = static_cast<int>(std::min(done, total) * 100 / total);
    if (percent == percent_) return;
    percent_ = percent;
    const int filled = percent * width / 100;
    std::cerr << '\r' << title_ << " [" << std::string(filled, '#')
              << std::string(width - filled, ' ') << "] " << percent << '%';
  }

  /// Begins another task.
  void restart(const std::string& title) {
    clear();
    title_ = llas::printable(title);
  }

  /// Makes room for other output.
  void clear() {
    if (percent_ >= 0) std::cerr << "\r\033[K";
    percent_ = -1;
  }

 private:
  std::string title_;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  int percent_ = -1;
};

}  // namespace cli
