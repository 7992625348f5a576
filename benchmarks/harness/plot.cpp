#include <algorithm>

#include "harness/report.hpp"

namespace bench {
namespace {

constexpr double plot_width = 760;
constexpr double plot_margin = 16;
constexpr double bar_left = 190;
constexpr double longest_bar = 400;
constexpr double row_height = 19;

std::string xml_text(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '&') {
      escaped += "&amp;";
    } else if (letter == '<') {
      escaped += "&lt;";
    } else if (letter == '>') {
      escaped += "&gt;";
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string attribute(const char* name, double value) {
  return std::string(" ") + name + "=\"" + formatted("%.1f", value) + '"';
}

std::string label(double x, double y, const std::string& text, const char* style = "") {
  return "<text" + attribute("x", x) + attribute("y", y) + style + '>' + xml_text(text) +
         "</text>\n";
}

std::string bar(double baseline, double length, const char* colour) {
  return "<rect" + attribute("x", bar_left) + attribute("y", baseline - 12) +
         attribute("width", length) + attribute("height", row_height - 4) + " fill=\"" + colour +
         "\"/>\n";
}

struct Rate {
  double value;
  std::string unit;
};

/// Bandwidth where memory is the bound, else arithmetic, else plain calls.
Rate rate_of(const Result& result) {
  const double calls = 1 / result.timing.median;
  if (result.subject.bytes > 0) return {result.subject.bytes * calls / 1e9, "GB/s"};
  if (result.subject.flops > 0) return {result.subject.flops * calls / 1e9, "GFLOP/s"};
  return {calls, "calls/s"};
}

/// The rate of a full-length bar. All bars of one unit share it.
double full_scale(const Report& report, const std::string& unit) {
  double scale = 0;
  for (const Result& result : report.results) {
    const Rate rate = rate_of(result);
    if (rate.unit == unit) scale = std::max({scale, rate.value, result.subject.peak_flops / 1e9});
  }
  return scale;
}

std::string plot_row(const Report& report, const Result& result, double y) {
  const Case& subject = result.subject;
  const Rate rate = rate_of(result);
  const double pixels = longest_bar / full_scale(report, rate.unit);
  const double peak = subject.peak_flops / 1e9;

  std::string name = subject.variant;
  if (subject.threads > 1) name += ", " + std::to_string(subject.threads) + " threads";
  std::string figure = formatted("%.1f ", rate.value) + rate.unit;
  std::string row = label(bar_left - 8, y, name, R"( text-anchor="end")");
  if (peak > 0) {
    row += bar(y, peak * pixels, "#e3e7ec");
    figure += formatted(" (%.0f%%)", 100 * rate.value / peak);
  }
  return row + bar(y, rate.value * pixels, subject.variant == "cblas" ? "#c9792b" : "#2b6cb0") +
         label(bar_left + std::max(rate.value, peak) * pixels + 8, y, figure);
}

}  // namespace

std::string to_svg(const Report& report) {
  double y = plot_margin + 10;
  std::string body = label(plot_margin, y, report.cpu + ", " + report.isa + ", " + report.compiler);
  if (std::any_of(report.results.begin(), report.results.end(),
                  [](const Result& result) { return result.subject.peak_flops > 0; })) {
    y += row_height;
    body += label(plot_margin, y, "Grey: the FMA peak on as many threads, from the same run");
  }

  std::string previous_group;
  for (const Result& result : report.results) {
    const Case& subject = result.subject;
    const std::string group = subject.routine + ' ' + subject.type + ' ' + subject.size;
    if (group != previous_group) {
      y += 1.5 * row_height;
      body += label(plot_margin, y, group, R"( font-weight="bold")");
      previous_group = group;
    }
    y += row_height;
    body += plot_row(report, result, y);
  }

  return R"(<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" font-size="13")" +
         attribute("width", plot_width) + attribute("height", y + plot_margin) + ">\n" +
         R"(<rect width="100%" height="100%" fill="white"/>)" + '\n' + body + "</svg>\n";
}

}  // namespace bench
