/// @file
/// A name for an unfinished file, which an interruption does not leave behind.
#pragma once

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <mutex>
#include <string>

namespace llas::detail {

/// An unused name in a folder. The file of that name is removed when the object dies, and when
/// Ctrl-C or the like ends the program. Signals that the program handles itself are left to it.
class TemporaryName {
 public:
  /// `folder` is empty or ends in a slash.
  explicit TemporaryName(const std::string& folder) {
    const std::lock_guard lock(mutex);
    // The clock keeps apart equal process numbers on machines that share the folder.
    path_ = folder + ".llas-" + std::to_string(owner_) + "-" + std::to_string(serial++) + "-" +
            std::to_string(std::chrono::system_clock::now().time_since_epoch().count()) + ".tmp";
    next_ = first.load();
    first = this;
    replace_handlers(SIG_DFL, remove_all_and_end);
  }

  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;

  ~TemporaryName() {
    ::unlink(path_.c_str());
    const std::lock_guard lock(mutex);
    std::atomic<TemporaryName*>* link = &first;
    while (*link != this) link = &link->load()->next_;
    *link = next_.load();
    if (first == nullptr) replace_handlers(remove_all_and_end, SIG_DFL);
    while (ending) ::pause();  // a handler on another thread may be reading this object
  }

  [[nodiscard]] const char* c_str() const { return path_.c_str(); }

 private:
  using Handler = void (*)(int);

  static void replace_handlers(Handler old, Handler replacement) {
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ}) {
      struct sigaction action{};
      if (::sigaction(signal, nullptr, &action) != 0 || action.sa_handler != old) continue;
      action.sa_handler = replacement;
      ::sigaction(signal, &action, nullptr);
    }
  }

  static void remove_all_and_end(int signal) {
    ending = true;
    for (const TemporaryName* name = first; name != nullptr; name = name->next_) {
      if (name->owner_ == ::getpid()) ::unlink(name->c_str());  // a forked child has copies
    }
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }

  static inline std::mutex mutex;
  static inline unsigned serial = 0;
  static inline std::atomic<TemporaryName*> first{nullptr};
  static inline std::atomic<bool> ending{false};

  std::string path_;
  pid_t owner_ = ::getpid();
  std::atomic<TemporaryName*> next_;
};

}  // namespace llas::detail
