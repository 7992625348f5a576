// Each target gives one input to a parser. Throwing a std::runtime_error is a fine answer.
#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <string>
#include <string_view>

namespace fuzzing {

using Target = void (*)(std::string_view input);

const std::map<std::string, Target>& targets();

/// A larger allocation throws std::bad_alloc. Without this limit, libFuzzer reports a large one.
inline std::size_t most_bytes = std::numeric_limits<std::size_t>::max();

}  // namespace fuzzing
