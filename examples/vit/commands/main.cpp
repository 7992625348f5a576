// llas-vit: the command line.
#include <llas/cpu/threads.hpp>

#include "cli/program.hpp"
#include "vit/commands/options.hpp"

namespace {

void add_model(CLI::App& command, std::string& model) {
  command
      .add_option("-m,--model", model,
                  "A folder, a safetensors, GGUF or vit.cpp file, or a hub name")
      ->capture_default_str();
}

void add_threads(CLI::App& command, int& threads) {
  command.add_option("-t,--threads", threads, "Threads (default: all cores)")
      ->check(CLI::Range(1, 4096).description(""));
}

void add_classify(CLI::App& app, vit::ClassifyOptions& options, int& threads) {
  add_model(app, options.model);
  app.add_option("-i,--input,--inp", options.inputs, "Pictures, or folders of them");
  add_threads(app, threads);
  app.add_option("-k,--topk", options.top_k, "Classes to print")
      ->check(cli::at_least(1))
      ->capture_default_str();
  app.add_option("-e,--epsilon", options.epsilon, "The layer norms' epsilon (default: the model's)")
      ->check(CLI::NonNegativeNumber.description(""));
  app.add_option("-s,--seed", options.seed, "Accepted for vit.cpp's scripts; it has no effect");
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
}

CLI::App* add_quantize(CLI::App& app, vit::QuantizeOptions& conversion) {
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
  return quantize;
}

CLI::App* add_finetune(CLI::App& app, vit::FinetuneOptions& options, int& threads) {
  CLI::App* finetune =
      app.add_subcommand("finetune", "Trains a model on classes of your own pictures");
  add_model(*finetune, options.model);
  finetune
      ->add_option("--data", options.data, "A folder with a subfolder of pictures for each class")
      ->check(CLI::ExistingDirectory.description(""))
      ->required();
  finetune
      ->add_option("-o,--output", options.output,
                   "The new model's folder; an unfinished run in it is resumed")
      ->required();
  finetune->add_option("--epochs", options.epochs, "Passes over the pictures")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->capture_default_str();
  finetune->add_option("--batch", options.batch, "Pictures in each step")
      ->check(cli::at_least(1))
      ->capture_default_str();
  finetune->add_option("--lr", options.rate, "The last block's learning rate, at its highest")
      ->check(cli::real_where([](double rate) { return rate > 0; }, "above 0"))
      ->capture_default_str();
  finetune
      ->add_option("--freeze", options.freeze,
                   "The first blocks to keep fixed; 0 trains all (default: two thirds of them)")
      ->check(cli::at_least(0));
  finetune
      ->add_option("--validation", options.validation,
                   "The share of each class to hold out; 0 for none")
      ->check(cli::real_where([](double share) { return share >= 0 && share < 1; },
                              "at least 0 and below 1"))
      ->capture_default_str();
  finetune->add_option("--precision", options.precision, "The arithmetic of the products")
      ->check(CLI::IsMember({"f32", "bf16"}))
      ->capture_default_str();
  add_threads(*finetune, threads);
  options.preprocessing.add_to(*finetune);
  finetune->remove_option(finetune->get_option("--pillow"));  // the output cannot store it
  return finetune;
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Classifies pictures with a Vision Transformer.", "llas-vit");
  int threads = 0;
  vit::ClassifyOptions options;
  vit::QuantizeOptions conversion;
  vit::FinetuneOptions training;
  add_classify(app, options, threads);
  const CLI::App* quantize = add_quantize(app, conversion);
  const CLI::App* finetune = add_finetune(app, training, threads);
  app.require_subcommand(0, 1);

  return cli::run(app, argc, argv, [&] {
    llas::set_num_threads(threads);
    if (app.get_subcommands().empty()) {
      if (options.inputs.empty()) throw CLI::RequiredError("-i/--input");
      return vit::classify(options);
    }
    for (const CLI::Option* flag : app.parse_order()) {
      if (flag->get_name() == "--threads") continue;
      throw CLI::ValidationError(
          flag->get_name(), "has no effect before " + app.get_subcommands().front()->get_name());
    }
    if (quantize->parsed()) vit::quantize(conversion);
    if (finetune->parsed()) vit::finetune(training);
    return 0;
  });
}
