/// @file
/// The three files of emit-cpp, which replace only its own.
#pragma once

#include <llas/io/safetensors.hpp>
#include <string>
#include <vector>

#include "cli/file_uses.hpp"

namespace llas_onnx {

/// model.hpp, main.cpp and weights.safetensors in one folder. Each source file ends in a checksum,
/// and the header has that of the weights too. A file that has since been edited counts as the
/// user's.
class GeneratedFiles {
 public:
  /// How both source files start.
  static constexpr const char* heading = "// Written by llas-onnx emit-cpp.";

  /// Declares the files. Throws if one exists and is the user's.
  GeneratedFiles(std::filesystem::path folder, cli::FileUses& uses);

  /// The name of a tensor in the weights.
  static std::string weight_name(std::size_t index) { return "c" + std::to_string(index); }

  void save(const std::string& header, const std::string& program,
            const std::vector<llas::SafetensorsItem>& weights) const;

 private:
  void check_unchanged() const;

  std::filesystem::path folder_;
  std::filesystem::path header_ = folder_ / "model.hpp";
  std::filesystem::path program_ = folder_ / "main.cpp";
  std::filesystem::path weights_ = folder_ / "weights.safetensors";
};

}  // namespace llas_onnx
