// Usage: numpy_cases [SEED [ROUNDS]]
#include <cstdlib>

#include "numpy/cases.hpp"

int main(int argc, char** argv) {
  const char* wanted = std::getenv("LLAS_ISA");
  if (wanted != nullptr && *wanted != '\0' && std::string_view(wanted) != llas::isa_name()) {
    std::cerr << "skipped: this CPU does not run " << wanted << '\n';
    return 77;
  }
  using namespace numpy_cases;
  Random random(argc > 1 ? std::stoi(argv[1]) : 1);
  for (int round = argc > 2 ? std::stoi(argv[2]) : 100; round > 0; --round) {
    for (const auto family : {arrange, elementwise, fourier, indexing, order, products, statistics})
      family(random);
  }
}
