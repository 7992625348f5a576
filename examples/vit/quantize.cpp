// llas-vit quantize.
#include <iostream>

#include "cli/download_progress.hpp"
#include "vit/formats.hpp"
#include "vit/model.hpp"
#include "vit/options.hpp"

namespace vit {
namespace {

int type_number(const std::string& name) {
  std::string known;
  for (const auto& [number, type] : ggml_types) {
    if (name == to_string(type) || name == std::to_string(number)) return number;
    known += (known.empty() ? "" : ", ") + to_string(type) + " (" + std::to_string(number) + ")";
  }
  throw llas::Error("the type '" + name + "' is not one of " + known);
}

}  // namespace

void quantize(const QuantizeOptions& options) {
  const int number = type_number(options.type);
  const Checkpoint source = load_checkpoint(options.input, cli::DownloadProgress());
  build_model(source, llas::Precision::f32);  // refuses a model whose tensors do not fit together
  write_vit_cpp(source, options.output, number);
  std::cerr << "wrote " << llas::printable(options.output) << '\n';
  if (source.preprocessing_is_guessed) return;
  std::cerr << "the file stores no preprocessing or epsilon; run it with "
            << cli::flags_for(source.preprocessing) << " --epsilon " << source.architecture.epsilon
            << '\n';
}

}  // namespace vit
