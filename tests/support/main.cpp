// The entry point of every test program.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <iostream>
#include <string_view>

#include "llas/cpu/detail/contention.hpp"
#include "llas/cpu/isa.hpp"

int main(int argc, char** argv) {
  // LLAS_ISA is only a cap: without this check a lesser set would pass in the named one's place.
  const char* wanted = std::getenv("LLAS_ISA");
  if (wanted != nullptr && *wanted != '\0' && std::string_view(wanted) != llas::isa_name()) {
    std::cout << "skipped: this CPU does not run " << wanted << '\n';
    constexpr int skip_status = 77;
    return skip_status;
  }
  // On a busy machine, tests of several threads would otherwise pass on one.
  llas::detail::ThreadGovernor::instance().set_enabled(false);
  return doctest::Context(argc, argv).run();
}
