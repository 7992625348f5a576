#include "onnx/commands/dump.hpp"

#include <fstream>
#include <llas/io/atomic_file.hpp>
#include <sstream>

#include "onnx/commands/array_files.hpp"
#include "onnx/commands/inputs.hpp"
#include "onnx/graph.hpp"

namespace llas_onnx {
namespace {

namespace fs = std::filesystem;

constexpr const char* listing_name = "values.txt";
constexpr const char* listing_heading = "name\tfile\ttype\tshape\tminimum\tmaximum";

/// A cell that a CSV reader takes whole, and a spreadsheet as text. An apostrophe goes before what
/// could start a formula, and before an apostrophe, so that it can be taken off again.
std::string text_cell(const std::string& name) {
  std::string text = llas::printable(name);
  if (text.find_first_of("=+-@ '") == 0) text.insert(0, 1, '\'');
  if (text.find('"') == text.npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

/// The files of the dump that the folder holds, by its listing.
std::set<std::string> listed_files(const fs::path& folder) {
  std::ifstream listing(folder / listing_name);
  std::string line;
  if (!std::getline(listing, line) || line != listing_heading) return {};
  std::set<std::string> names{listing_name};
  while (std::getline(listing, line)) {
    const std::size_t start = line.find('\t') + 1;
    names.insert(fs::path(line.substr(start, line.find('\t', start) - start)).filename());
  }
  return names;
}

}  // namespace

Dump::Dump(const Options& options, const Inputs& inputs, cli::FileUses& uses)
    : model_(options.model, {.optimize = false}),
      inputs_(inputs),
      files_(options.dump_folder, "dump") {
  const fs::path folder = options.dump_folder;
  std::set<std::string> names{listing_name};
  for (const auto& [name, value] : inputs) names.insert(file_name_of(name));
  const Graph graph = read_graph(options.model);
  for (const Node& node : graph.nodes) {
    for (const std::string& name : node.outputs) {
      if (!name.empty()) names.insert(file_name_of(name));
    }
  }
  const std::set<std::string> listed = listed_files(folder);
  uses.makes_folder("--dump", folder);
  files_.declare(uses, "--dump", names, [&](const std::string& name) {
    return names.contains(name) || listed.contains(name);
  });
}

void Dump::save() {
  std::ostringstream listing;
  listing << listing_heading << '\n';
  const auto save_value = [&](const std::string& name, const Array& value) {
    const std::string file = file_name_of(name);
    files_.save(file, [&](const std::string& path) { save_array(path, value); });
    const Tensor<double> numbers = to_doubles(value);
    listing << text_cell(name) << '\t' << (file.starts_with('-') ? "./" : "") << file << '\t'
            << name_of(type_of(value)) << '\t' << numbers.shape() << '\t'
            << (numbers.empty() ? NAN : llas::min(numbers)) << '\t'
            << (numbers.empty() ? NAN : llas::max(numbers)) << '\n';
  };
  for (const auto& [name, value] : inputs_) save_value(name, value);
  model_.run(inputs_, [&](const NodeRun& node) {
    for (const auto& [name, value] : node.outputs) save_value(name, value);
  });
  files_.save(listing_name, [&](const std::string& path) { llas::save_file(path, listing.str()); });
}

}  // namespace llas_onnx
