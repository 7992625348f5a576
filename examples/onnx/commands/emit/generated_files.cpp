#include "onnx/commands/emit/generated_files.hpp"

#include <llas/io/atomic_file.hpp>
#include <llas/io/input_file.hpp>

#include "onnx/value.hpp"

namespace llas_onnx {
namespace {

namespace fs = std::filesystem;

constexpr const char* checksum_label = "// Checksum: ";

std::string checksum_of(const std::string& bytes) {
  return std::to_string(std::hash<std::string>()(bytes));
}

std::string with_checksum(const std::string& source) {
  return source + checksum_label + checksum_of(source) + '\n';
}

void require_generated(bool is_generated, const fs::path& path) {
  require(is_generated,
          "--output-dir cannot write '" + path.string() +
              "': it exists, and is not as emit-cpp wrote it; remove it, or write elsewhere");
}

void check_source(const fs::path& path) {
  if (!fs::exists(path)) return;
  const std::string text = llas::InputFile(path).read();
  require_generated(text == with_checksum(text.substr(0, text.rfind(checksum_label))), path);
}

/// The line by which the header knows its weights.
std::string weights_line(const fs::path& path) {
  constexpr std::size_t piece = 1 << 20;
  const llas::InputFile file(path);
  std::string checksum;
  for (std::size_t offset = 0; offset < file.size(); offset += piece)
    checksum = checksum_of(checksum + file.read(offset, piece));
  return "// Checksum of the weights: " + checksum + '\n';
}

}  // namespace

GeneratedFiles::GeneratedFiles(fs::path folder, cli::FileUses& uses) : folder_(std::move(folder)) {
  uses.makes_folder("--output-dir", folder_);
  for (const fs::path& path : {header_, program_, weights_}) uses.writes("--output-dir", path);
  check_unchanged();
}

void GeneratedFiles::check_unchanged() const {
  check_source(header_);
  check_source(program_);
  if (!fs::exists(weights_)) return;
  const std::string header = fs::exists(header_) ? llas::InputFile(header_).read() : "";
  require_generated(header.find(weights_line(weights_)) != header.npos, weights_);
}

void GeneratedFiles::save(const std::string& header, const std::string& program,
                          const std::vector<llas::SafetensorsItem>& weights) const {
  check_unchanged();
  fs::create_directories(folder_);
  // The files only make sense together, so none is replaced until the bulk of each is written.
  llas::AtomicFile header_file(header_);
  llas::AtomicFile program_file(program_);
  header_file.write(header);
  program_file.write(with_checksum(program));
  llas::save_safetensors(weights_, weights);
  header_file.write(with_checksum(header + weights_line(weights_)).substr(header.size()));
  header_file.commit();
  program_file.commit();
}

}  // namespace llas_onnx
