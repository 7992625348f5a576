// Lets a test see llas on another CPU than the host's.
#pragma once

#include "llas/cpu/detail/cpu.hpp"

namespace testing {

/// Puts the detected CPU back at the end of a scope in which a test changes it.
class ChangedCpu {
 public:
  ChangedCpu() = default;
  ChangedCpu(const ChangedCpu&) = delete;
  ChangedCpu& operator=(const ChangedCpu&) = delete;
  ~ChangedCpu() { llas::detail::cpu() = detected_; }

  llas::detail::Cpu* operator->() const { return &llas::detail::cpu(); }

 private:
  llas::detail::Cpu detected_ = llas::detail::cpu();
};

}  // namespace testing
