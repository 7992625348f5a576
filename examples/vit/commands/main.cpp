// llas-vit: the command line.
#include <llas/cpu/threads.hpp>

#include "cli/program.hpp"
#include "vit/commands/options.hpp"

int main(int argc, char** argv) {
  CLI::App app("Classifies pictures with a Vision Transformer.", "llas-vit");
  vit::ClassifyOptions options;
  int threads = 0;
  long long seed = 0;
  app.add_option("-m,--model", options.model,
                 "A folder, a safetensors, GGUF or vit.cpp file, or a hub name")
      ->capture_default_str();
  app.add_option("-i,--input,--inp", options.inputs, "Pictures, or folders of them");
  app.add_option("-t,--threads", threads, "Threads (default: all cores)")
      ->check(CLI::Range(1, 4096).description(""));
  app.add_option("-k,--topk", options.top_k, "Classes to print")
      ->check(cli::at_least(1))
      ->capture_default_str();
  app.add_option("-e,--epsilon", options.epsilon, "The layer norms' epsilon (default: the model's)")
      ->check(CLI::NonNegativeNumber.description(""));
  app.add_option("-s,--seed", seed, "Accepted for vit.cpp's scripts; it has no effect");
  app.add_option("--precision", options.precision,
                 "The arithmetic (default: int8 for a quantised file, else f32)")
      ->check(CLI::IsMember({"f32", "bf16", "int8"}));
  app.add_option("--batch", options.batch, "Pictures in each pass")
      ->check(cli::at_least(1))
      ->capture_default_str();
  options.preprocessing.add_to(app);

  const std::string output = "Output";
  app.add_flag("--json", options.json, "Print one JSON line for each picture")->group(output);
  app.add_option("--logits", options.logits_path, "Save (pictures, classes) as npy")->group(output);
  app.add_option("--features", options.features_path, "Save the pooled (pictures, width) as npy")
      ->group(output);
  app.add_option("--pixels", options.pixels_path,
                 "Save the preprocessed (pictures, 3, H, W) as npy")
      ->group(output);
  app.add_option("--attention", options.attention_path, "Draw where the class token looks, as PNG")
      ->group(output);
  app.add_option("--bench", options.bench_passes, "Time this many passes")
      ->check(cli::at_least(1))
      ->group(output);
  app.add_flag("--profile", options.profile, "Print the time for each kind of layer")
      ->group(output);

  vit::QuantizeOptions conversion;
  CLI::App* quantize =
      app.add_subcommand("quantize", "Writes a model and its settings as one file");
  quantize->add_option("IN", conversion.input, "Any model that -m takes")->required();
  quantize->add_option("OUT", conversion.output, "The file to write")->required();
  quantize
      ->add_option("TYPE", conversion.type,
                   "f32, f16, q8_0, q5_1, q5_0, q4_1, q4_0, or vit.cpp's number")
      ->required();
  quantize
      ->add_option("--format", conversion.format,
                   "GGUF, or vit.cpp's own, which stores no preprocessing")
      ->check(CLI::IsMember({"gguf", "vit.cpp"}))
      ->capture_default_str();
  quantize
      ->add_option("-e,--epsilon", conversion.epsilon,
                   "The layer norms' epsilon (default: the model's)")
      ->check(CLI::NonNegativeNumber.description(""));
  conversion.preprocessing.add_to(*quantize);

  return cli::run(app, argc, argv, [&] {
    llas::set_num_threads(threads);
    if (quantize->parsed()) {
      for (const CLI::Option* flag : app.parse_order()) {
        if (flag->get_name() != "--threads")
          throw CLI::ValidationError(flag->get_name(), "has no effect before quantize");
      }
      vit::quantize(conversion);
      return 0;
    }
    if (options.inputs.empty()) throw CLI::RequiredError("-i/--input");
    return vit::classify(options);
  });
}
