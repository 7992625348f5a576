// Results as text: a table, CSV, JSON or an SVG plot.
#pragma once

#include <string>
#include <vector>

#include "harness/runner.hpp"

namespace bench {

struct Report {
  std::string cpu;
  std::string isa;
  std::string compiler;
  std::vector<Result> results;
};

/// The results, with a description of this machine and build.
Report make_report(const std::vector<Result>& results);

std::string to_table(const Report& report);
std::string to_csv(const Report& report);
std::string to_json(const Report& report);

/// Horizontal bars, grouped by routine, type and size.
std::string to_svg(const Report& report);

/// One number, formatted by printf.
std::string formatted(const char* format, double value);

}  // namespace bench
