/// @file
/// Putting off Ctrl-C until the work so far has been saved.
#pragma once

#include <atomic>
#include <csignal>

namespace cli {

/// While it lives, the first SIGINT or SIGTERM is only noted. A second ends the program at once.
class Interruption {
 public:
  Interruption() {
    struct sigaction action{};
    action.sa_handler = [](int signal) { received = signal; };
    action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
    ::sigaction(SIGINT, &action, &old_interrupt_);
    ::sigaction(SIGTERM, &action, &old_terminate_);
  }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() {
    ::sigaction(SIGINT, &old_interrupt_, nullptr);
    ::sigaction(SIGTERM, &old_terminate_, nullptr);
  }

  [[nodiscard]] bool is_pending() const { return received != 0; }

  /// Ends the program by the pending signal, which tells a shell to stop its script too.
  void give_way() const { std::raise(received); }

 private:
  static inline std::atomic<int> received = 0;

  struct sigaction old_interrupt_{};
  struct sigaction old_terminate_{};
};

}  // namespace cli
