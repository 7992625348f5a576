// libFuzzer's entry point. LLAS_FUZZ_TARGET names the parser.
#include <cstdint>
#include <cstdlib>
#include <new>
#include <stdexcept>

#include "fuzz/targets.hpp"

void* operator new(std::size_t bytes, std::align_val_t alignment) {
  void* memory = nullptr;
  if ((fuzzing::is_running_model && bytes > std::size_t{2} << 20) ||
      posix_memalign(&memory, static_cast<std::size_t>(alignment), bytes) != 0) {
    throw std::bad_alloc();
  }
  return memory;
}
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const fuzzing::Target target = fuzzing::targets().at(std::getenv("LLAS_FUZZ_TARGET"));
  fuzzing::is_running_model = false;
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const std::runtime_error&) {
    return 0;
  } catch (const std::bad_alloc&) {
    if (!fuzzing::is_running_model) throw;
  }
  return 0;
}
