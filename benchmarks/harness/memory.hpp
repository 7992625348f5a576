// The resident memory of this process, as Linux counts it.
#pragma once

namespace bench {

/// In bytes, and 0 if the system does not tell.
struct MemoryUse {
  double peak = 0;
  double growth = 0;  ///< The peak, less what the process held when the meter was made.
};

/// Follows the process's peak memory from now on. Making one restarts any other.
class MemoryMeter {
 public:
  MemoryMeter();
  [[nodiscard]] MemoryUse read() const;

 private:
  double start_ = 0;
};

}  // namespace bench
