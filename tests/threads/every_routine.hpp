// One call of everything in llas that can use threads.
#pragma once

#include <cstddef>
#include <vector>

namespace testing {

/// The bytes of all the results, from operands that are large enough for threads.
std::vector<std::byte> run_every_routine();

}  // namespace testing
