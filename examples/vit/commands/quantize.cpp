// llas-vit quantize.
#include <iostream>

#include "cli/download_progress.hpp"
#include "cli/file_uses.hpp"
#include "vit/commands/options.hpp"
#include "vit/formats.hpp"
#include "vit/model.hpp"

namespace vit {
namespace {

llas::DType weight_type(const std::string& name) {
  std::string known;
  for (const auto& [number, type] : ggml_types) {
    if (name == to_string(type) || name == std::to_string(number)) return type;
    known += (known.empty() ? "" : ", ") + to_string(type) + " (" + std::to_string(number) + ")";
  }
  throw llas::Error("the type '" + name + "' is not one of " + known);
}

void apply_overrides(const QuantizeOptions& options, Checkpoint& source) {
  if (options.epsilon) source.architecture.epsilon = *options.epsilon;
  options.preprocessing.apply_to(source.preprocessing);
  if (!options.preprocessing.mean.empty() && !options.preprocessing.std.empty())
    source.preprocessing_is_guessed = false;
}

}  // namespace

void quantize(const QuantizeOptions& options) {
  const llas::DType type = weight_type(options.type);
  cli::FileUses uses;
  uses.writes("quantize", options.output);
  Checkpoint source = load_checkpoint(options.input, cli::DownloadProgress());
  for (const std::string& path : source.files) uses.reads(path);
  apply_overrides(options, source);
  build_model(source, llas::Precision::f32);  // refuses a model whose tensors do not fit together
  const bool is_gguf = options.format == "gguf";
  (is_gguf ? write_gguf : write_vit_cpp)(source, options.output, type);
  std::cerr << "wrote " << llas::printable(options.output) << '\n';
  if (is_gguf || source.preprocessing_is_guessed) return;
  std::cerr << "the file stores no preprocessing or epsilon; run it with "
            << cli::flags_for(source.preprocessing) << " --epsilon " << source.architecture.epsilon
            << '\n';
}

}  // namespace vit
