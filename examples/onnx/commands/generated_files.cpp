#include "onnx/commands/generated_files.hpp"

#include <llas/io/atomic_file.hpp>
#include <llas/io/input_file.hpp>

#include "onnx/operator.hpp"

namespace llas_onnx {
namespace {

namespace fs = std::filesystem;

constexpr const char* checksum_label = "// Checksum: ";

std::string with_checksum(const std::string& source) {
  return source + checksum_label + std::to_string(std::hash<std::string>()(source)) + '\n';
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

bool holds_generated_weights(const fs::path& path) {
  try {
    const llas::SafetensorsFile file(path);
    for (std::size_t i = 0; i < file.entries().size(); ++i) {
      if (!file.contains(GeneratedFiles::weight_name(i))) return false;
    }
    return true;
  } catch (const llas::Error&) {
    return false;
  }
}

}  // namespace

GeneratedFiles::GeneratedFiles(fs::path folder, cli::FileUses& uses) : folder_(std::move(folder)) {
  uses.makes_folder("--output-dir", folder_);
  for (const fs::path& path : {header_, program_, weights_}) uses.writes("--output-dir", path);
  check_source(header_);
  check_source(program_);
  require_generated(
      !fs::exists(weights_) || (fs::exists(header_) && holds_generated_weights(weights_)),
      weights_);
}

void GeneratedFiles::save(const std::string& header, const std::string& program,
                          const std::vector<llas::SafetensorsItem>& weights) const {
  check_source(header_);
  check_source(program_);
  fs::create_directories(folder_);
  // The files only make sense together, so none is replaced until all are written.
  llas::AtomicFile header_file(header_);
  llas::AtomicFile program_file(program_);
  header_file.write(with_checksum(header));
  program_file.write(with_checksum(program));
  llas::save_safetensors(weights_, weights);
  header_file.commit();
  program_file.commit();
}

}  // namespace llas_onnx
