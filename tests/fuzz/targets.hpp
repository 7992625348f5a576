// Each target gives one input to a parser. Throwing a std::runtime_error is a fine answer.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace fuzzing {

using Target = void (*)(std::string_view input);

const std::map<std::string, Target>& targets();

/// A valid model may need any amount of memory, so from here to the end of the input a large tensor
/// throws std::bad_alloc. Until then, libFuzzer reports a large allocation as a finding.
inline bool is_running_model = false;

}  // namespace fuzzing
