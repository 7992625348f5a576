/// @file
/// The pauses between the tries of a request.
#pragma once

#include <chrono>
#include <string>
#include <thread>

#include "hub/http.hpp"
#include "hub/reporter.hpp"

namespace hub {

class Backoff {
 public:
  explicit Backoff(Reporter& reporter) : reporter_(reporter) {}

  /// Waits as long as the server asked, or else twice as long as the last time. Throws when it is
  /// time to give up.
  void wait_after(const http::TransientError& error) {
    const std::string cause = error.what();
    if (retries_ == most_retries) {
      throw llas::Error(cause + ", in " + std::to_string(most_retries + 1) + " tries",
                        error.kind());
    }
    std::chrono::milliseconds pause = first_pause * (1 << retries_++);
    std::string when;
    if (error.retry_after) {
      when = " in " + std::to_string(error.retry_after->count()) + " s";
      if (*error.retry_after > longest_pause) {
        throw llas::Error(cause + "; try again" + when, error.kind());
      }
      pause = *error.retry_after;
    }
    reporter_.note(cause + "; trying again" + when);
    std::this_thread::sleep_for(pause);
  }

  /// Forgets the failures so far, as a long transfer may well be cut many times.
  void reset() { retries_ = 0; }

 private:
  static constexpr int most_retries = 5;
  static constexpr std::chrono::milliseconds first_pause{250};
  static constexpr std::chrono::seconds longest_pause{600};

  Reporter& reporter_;
  int retries_ = 0;
};

}  // namespace hub
