// llas-onnx: the command line.
#include <llas/cpu/threads.hpp>

#include "cli/program.hpp"
#include "onnx/commands/commands.hpp"

int main(int argc, char** argv) {
  using namespace llas_onnx;
  CLI::App app("Runs, inspects and compiles ONNX models.", "llas-onnx");
  app.require_subcommand(1);
  Options options;
  int threads = 0;
  int (*command)(const Options&) = nullptr;

  const auto add_command = [&](const char* name, const char* description,
                               int (*run)(const Options&)) {
    CLI::App* sub =
        app.add_subcommand(name, description)->callback([&command, run] { command = run; });
    if (run == ops_command) return sub;
    if (run != check_command) sub->add_option("MODEL", options.model, "An ONNX file")->required();
    sub->add_option("-t,--threads", threads, "Threads (default: all cores)")
        ->check(CLI::Range(1, 4096).description(""));
    return sub;
  };
  CLI::App* run =
      add_command("run", "Runs a model, and saves output_0.npy, output_1.npy, ...", run_command);
  CLI::App* check =
      add_command("check", "Runs folders of ONNX test data, and compares", check_command);
  add_command("ops", "Lists the supported operators", ops_command);
  CLI::App* info = add_command("info", "Describes a model", info_command);
  CLI::App* dot = add_command("dot", "Prints a model as a Graphviz drawing", dot_command);
  CLI::App* diff = add_command("diff", "Finds the first node whose value differs from a saved one",
                               diff_command);
  CLI::App* emit = add_command("emit-cpp", "Writes a model as C++", emit_command);

  for (CLI::App* sub : {run, diff, emit})
    sub->add_option("-i,--input", options.inputs, "NAME=FILE.npy, for each input");
  for (CLI::App* sub : {info, dot})
    sub->add_option("--shape", options.shapes, "NAME=1x3x224x224: run it on zeros of this shape");
  emit->add_option("--shape", options.shapes,
                   "NAME=1x3x224x224 (default: 1 for each symbolic extent)");
  for (CLI::App* sub : {check, diff}) {
    sub->add_option("--tolerance", options.tolerance, "The relative error that is allowed")
        ->check(CLI::NonNegativeNumber.description(""))
        ->capture_default_str();
  }
  run->add_option("-o,--output-dir", options.output_folder, "Where the outputs go (default: here)");
  run->add_option("--keep", options.keep, "Also give this inner value, after the outputs");
  run->add_option("--dump", options.dump_folder, "Save every value in this folder, with a listing");
  run->add_option("--bench", options.bench_passes, "Time this many passes")
      ->check(cli::at_least(1));
  run->add_flag("--profile", options.profile, "Print the time and rate of each node and operator");
  run->add_option("--image", options.image, "Classify this picture");
  run->add_option("--labels", options.labels, "The names of the classes: a line for each, or JSON");
  run->add_option("-k,--topk", options.top_k, "Classes to print")
      ->check(cli::at_least(1))
      ->capture_default_str();
  options.preprocessing.add_to(*run);
  check
      ->add_option("DIR", options.test_folders,
                   "A folder with model.onnx and test_data_set_0, or a folder of such")
      ->required();
  check
      ->add_option("--absolute", options.absolute_tolerance,
                   "The absolute error that is allowed on top")
      ->check(CLI::NonNegativeNumber.description(""))
      ->capture_default_str();
  dot->add_flag("--optimized,--optimised", options.optimized, "Draw the graph after fusion");
  diff->add_option("--reference", options.reference_folder,
                   "A folder of npy files, named as by --dump")
      ->required();
  emit->add_option("-o,--output-dir", options.output_folder, "Where the three files go")
      ->required();

  return cli::run(app, argc, argv, [&] {
    llas::set_num_threads(threads);
    static_cast<void>(llas::isa_name());  // so that no node is blamed for a bad LLAS_ISA
    return command(options);
  });
}
