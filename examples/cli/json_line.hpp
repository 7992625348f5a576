/// @file
/// JSON for scripts to read a line at a time.
#pragma once

#include <llas/io/json_file.hpp>
#include <string>

namespace cli {

/// One line of ASCII, which cannot send control codes to a terminal. A byte that is not part of
/// UTF-8 becomes a lone surrogate, U+DC00 plus the byte, as in Python's file names.
std::string json_line(const Json::Value& value);

}  // namespace cli
