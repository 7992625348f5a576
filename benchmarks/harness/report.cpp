#include "harness/report.hpp"

#include <json/json.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>

#include "llas/cpu/isa.hpp"

namespace bench {
namespace {

std::string cpu_name() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unnamed CPU";
}

using Figure = std::optional<double>;

Figure ratio_if_known(double amount, double whole) {
  return amount > 0 && whole > 0 ? Figure(amount / whole) : std::nullopt;
}

/// One field of a result. It has text or a number, or neither if it does not apply.
struct Field {
  const char* key;
  const char* heading;
  std::string text;
  Figure number = {};
};

Field number_field(const char* key, const char* heading, Figure number, const char* format,
                   double scale = 1) {
  return {key, heading, number ? formatted(format, *number * scale) : "", number};
}

Field median_field(double seconds) {
  const auto field = [&](const char* format, double scale) {
    return number_field("median_seconds", "median", seconds, format, scale);
  };
  if (seconds < 1e-6) return field("%.1f ns", 1e9);
  return seconds < 1e-3 ? field("%.2f us", 1e6) : field("%.2f ms", 1e3);
}

Field memory_field(const char* key, const char* heading, double bytes) {
  return number_field(key, heading, ratio_if_known(bytes, 1), "%.1f MiB", 1.0 / (1 << 20));
}

std::vector<Field> fields_of(const Result& result) {
  const Case& subject = result.subject;
  const double seconds = result.timing.median;
  return {
      {"routine", "routine", subject.routine},
      {"type", "type", subject.type},
      {"size", "size", subject.size},
      {"variant", "variant", subject.variant},
      number_field("threads", "threads", subject.threads, "%.0f"),
      median_field(seconds),
      number_field("spread", "spread", result.timing.spread, "%.1f%%", 100),
      number_field("gflops", "GFLOP/s", ratio_if_known(subject.flops / 1e9, seconds), "%.1f"),
      number_field("peak_gflops", "FMA peak", ratio_if_known(subject.peak_flops, 1e9), "%.1f"),
      number_field("peak_share", "of peak",
                   ratio_if_known(subject.flops / seconds, subject.peak_flops), "%.1f%%", 100),
      number_field("gbytes_per_second", "GB/s", ratio_if_known(subject.bytes / 1e9, seconds),
                   "%.1f"),
      number_field("error_epsilons", "error/eps", subject.error, "%.2f"),
      memory_field("peak_memory_bytes", "peak memory", result.memory.peak),
      memory_field("memory_growth_bytes", "growth", result.memory.growth),
  };
}

std::string csv_cell(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace

std::string formatted(const char* format, double value) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), format, value);
  return text.data();
}

Report make_report(const std::vector<Result>& results) {
#ifdef __clang__
  const char* compiler = __VERSION__;
#else
  const char* compiler = "GCC " __VERSION__;
#endif
  return {cpu_name(), llas::isa_name(), compiler, results};
}

std::string to_table(const Report& report) {
  std::vector<std::vector<Field>> rows;
  rows.reserve(report.results.size());
  for (const Result& result : report.results) rows.push_back(fields_of(result));

  std::vector<std::string> lines(rows.size() + 1);
  for (std::size_t column = 0; !rows.empty() && column < rows[0].size(); ++column) {
    std::vector<std::string> cells = {rows[0][column].heading};
    std::size_t width = 0;
    bool numeric = false;
    for (const auto& row : rows) {
      cells.push_back(row[column].text);
      width = std::max(width, cells.back().size());
      numeric = numeric || row[column].number;
    }
    if (width == 0) continue;
    width = std::max(width, cells[0].size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i].insert(numeric ? 0 : cells[i].size(), width - cells[i].size(), ' ');
      lines[i] += (column == 0 ? "" : "  ") + cells[i];
    }
  }

  std::string table = report.cpu + ", " + report.isa + ", " + report.compiler + "\n\n";
  for (const std::string& line : lines) table += line + '\n';
  return table;
}

std::string to_csv(const Report& report) {
  std::string csv;
  for (const Field& field : fields_of({})) csv += std::string(field.key) + ',';
  csv += "cpu,isa,compiler\n";
  for (const Result& result : report.results) {
    for (const Field& field : fields_of(result)) {
      csv += (field.number ? formatted("%.6g", *field.number) : csv_cell(field.text)) + ',';
    }
    csv += csv_cell(report.cpu) + ',' + report.isa + ',' + csv_cell(report.compiler) + '\n';
  }
  return csv;
}

std::string to_json(const Report& report) {
  Json::Value root;
  root["cpu"] = report.cpu;
  root["isa"] = report.isa;
  root["compiler"] = report.compiler;
  Json::Value& results = root["results"] = Json::arrayValue;
  for (const Result& result : report.results) {
    Json::Value& object = results.append(Json::objectValue);
    for (const Field& field : fields_of(result)) {
      if (field.number) {
        object[field.key] = *field.number;
      } else if (!field.text.empty()) {
        object[field.key] = field.text;
      }
    }
    object["threads"] = result.subject.threads;  // an integer, where the other numbers are real
  }
  Json::StreamWriterBuilder style;
  style["indentation"] = "  ";
  style["precision"] = 6;
  return Json::writeString(style, root) + '\n';
}

}  // namespace bench
