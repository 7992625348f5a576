/// @file
/// Parsing a command line so that every value is taken as it was typed.
#pragma once

#include <CLI/CLI.hpp>

namespace cli {

/// Parses as CLI11 does, less its surprises. A value such as `[2024]` is text and not a list; 010
/// is ten; an empty value and a NaN are errors; and a list of values neither ends at one that is
/// named like a subcommand, nor swallows a required positional argument.
void parse(CLI::App& app, int argc, char** argv);

}  // namespace cli
