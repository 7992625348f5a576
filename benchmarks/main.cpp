// llas-bench: the command line.
#include <charconv>
#include <llas/core/shape.hpp>
#include <llas/cpu/threads.hpp>
#include <llas/io/atomic_file.hpp>

#include "cli/file_uses.hpp"
#include "cli/program.hpp"
#include "commands.hpp"
#include "harness/report.hpp"

std::vector<bench::Index> bench::parse_extents(const std::string& shape) {
  std::vector<Index> extents;
  for (const std::string& part : CLI::detail::split(shape, 'x')) {
    int extent = 0;
    const auto [end, status] = std::from_chars(part.data(), part.data() + part.size(), extent);
    if (status != std::errc() || *end != '\0' || extent < 1) {
      throw std::runtime_error("the shape '" + shape + "' is not made of positive numbers");
    }
    extents.push_back(extent);
  }
  static_cast<void>(
      llas::Shape{llas::Shape(extents).numel(), sizeof(double)}.numel());  // throws on overflow
  return extents;
}

int main(int argc, char** argv) {
  CLI::App app("Checks and times llas's routines.", "llas-bench");
  app.require_subcommand(1);
  bench::Options options;
  double seconds = 0.2;
  std::string format = "table";
  std::string plot;
  bool quiet = false;
  std::function<void(bench::Runner&, const bench::Options&)> command;

  const auto add_command = [&](const char* name, const char* description, auto* run,
                               const char* shapes) {
    CLI::App* sub =
        app.add_subcommand(name, description)->callback([&command, run] { command = run; });
    if (shapes) sub->add_option("-s,--shapes", options.shapes, shapes)->delimiter(',');
    sub->add_option("-t,--threads", options.threads, "Thread counts (default: 1 and all cores)")
        ->delimiter(',')
        ->check(CLI::Range(1, 4096).description(""));
    if (run != bench::run_tensor && run != bench::run_conv) {
      const bool trains = run == bench::run_train;
      sub->add_option("--types", options.types,
                      trains ? "Types of the products' operands" : "Element types")
          ->delimiter(',')
          ->check(CLI::IsMember({"f32", trains ? "bf16" : "f64"}))
          ->capture_default_str();
    }
    sub->add_option("--seconds", seconds, "The time spent on each case")
        ->check(CLI::Range(0.0, 3600.0).description(""))
        ->capture_default_str();
    sub->add_option("--format", format, "How to print the results")
        ->check(CLI::IsMember({"table", "csv", "json"}))
        ->capture_default_str();
    sub->add_option("--plot", plot, "Also draw the results in this SVG file");
    sub->add_flag("-q,--quiet", quiet, "Show no progress");
    return sub;
  };
  CLI::App* gemm =
      add_command("gemm", "The ladder of matrix products", bench::run_gemm, "Each N or MxNxK");
  gemm->add_option("-v,--variants", options.variants, "Variants (default: all but strassen)")
      ->delimiter(',')
      ->check(CLI::IsMember(bench::gemm_variant_names()));
  gemm->add_option("--transposes", options.transposes, "Whether A and B are transposed")
      ->delimiter(',')
      ->check(CLI::IsMember({"NN", "NT", "TN", "TT"}))
      ->capture_default_str();
  add_command("level1", "The vector routines", bench::run_level1, "Lengths");
  add_command("level3", "The other matrix routines, with gemv and ger", bench::run_level3,
              "Sides of square matrices");
  add_command("linalg", "The factorisations", bench::run_linalg, "Sides of square matrices");
  add_command("conv", "Convolution, against a direct loop", bench::run_conv,
              "Each SIDExINPUTSxOUTPUTSxKERNELxSTRIDExGROUPS");
  add_command("tensor", "Tensor expressions", bench::run_tensor, "Numbers of elements");
  add_command("train", "A step of training with AdamW", bench::run_train, /*shapes*/ nullptr)
      ->add_option("-m,--models", options.models, "Models (default: all)")
      ->delimiter(',')
      ->check(CLI::IsMember(bench::train_model_names()));

  return cli::run(app, argc, argv, [&] {
    cli::FileUses().writes("--plot", plot);
    if (options.threads.empty()) {
      options.threads = {1};
      if (llas::num_threads() > 1) options.threads.push_back(llas::num_threads());
    }
    bench::Runner runner(seconds, !quiet);
    command(runner, options);
    const bench::Report report = bench::make_report(runner.results());
    std::cout << (format == "csv"    ? to_csv(report)
                  : format == "json" ? to_json(report)
                                     : to_table(report));
    if (!plot.empty()) llas::save_file(plot, to_svg(report));
    return 0;
  });
}
