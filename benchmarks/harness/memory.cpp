#include "harness/memory.hpp"

#include <fstream>
#include <string>
#include <string_view>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace bench {
namespace {

double status_bytes(std::string_view field) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field)) return 1024 * std::stod(line.substr(field.size()));
  }
  return 0;
}

}  // namespace

MemoryMeter::MemoryMeter() {
#ifdef __GLIBC__
  malloc_trim(0);  // what earlier cases have freed would hide this one's growth
#endif
  constexpr int reset_peak = 5;  // see proc_pid_clear_refs(5)
  if (std::ofstream("/proc/self/clear_refs") << reset_peak << std::flush)
    start_ = status_bytes("VmRSS:");
}

MemoryUse MemoryMeter::read() const {
  if (start_ == 0) return {};
  const double peak = status_bytes("VmHWM:");
  return {peak, peak - start_};
}

}  // namespace bench
