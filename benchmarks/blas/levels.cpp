// llas-bench level1 and level3.
#include "blas/llas_library.hpp"
#include "blas/routines.hpp"
#include "commands.hpp"

namespace bench {
namespace {

struct Form {
  std::string title;
  Spec spec;
  std::vector<std::string> usual_sizes;
};

void run_forms(Runner& runner, const Options& options, const std::vector<Form>& forms) {
  const auto sizes_of = [&](const Form& form) {
    return options.shapes.empty() ? form.usual_sizes : options.shapes;
  };
  for (const Form& form : forms)
    runner.expect(sizes_of(form).size() * options.types.size() * options.threads.size());
  for (const Form& form : forms) {
    for (const std::string& type : options.types) {
      for (const std::string& size : sizes_of(form)) {
        const std::vector<Index> extents = parse_extents(size);
        if (extents.size() != 1)
          throw std::runtime_error("the size '" + size + "' is not one number");
        Spec spec = form.spec;
        spec.n = extents[0];
        const Workload workload = type == "f32"
                                      ? routine_workload<float, LlasLibrary<float>>(spec)
                                      : routine_workload<double, LlasLibrary<double>>(spec);
        require_correct(form.title + " at " + size, workload.error);
        for (const int threads : options.threads) {
          runner.time({.routine = form.title,
                       .type = type,
                       .size = size,
                       .threads = threads,
                       .flops = workload.flops,
                       .bytes = workload.bytes,
                       .peak_flops = workload.flops > 0 ? runner.peak(type, threads) : 0,
                       .error = workload.error},
                      workload.loop);
        }
      }
    }
  }
}

}  // namespace

void run_level1(Runner& runner, const Options& options) {
  std::vector<Form> forms;
  for (const char* name : {"asum", "dot", "nrm2", "iamax", "axpy", "scal", "copy", "swap", "rot"}) {
    forms.push_back({name, {name}, {"2000", "20000000"}});
  }
  run_forms(runner, options, forms);
}

void run_level3(Runner& runner, const Options& options) {
  const std::vector<std::string> streamed{"200", "5000"};
  const std::vector<std::string> sizes{"200", "1500"};
  run_forms(runner, options,
            {{"gemv N", {"gemv"}, streamed},
             {"gemv T", {.routine = "gemv", .trans_a = true}, streamed},
             {"ger", {"ger"}, streamed},
             {"symm", {"symm"}, sizes},
             {"syrk", {"syrk"}, sizes},
             {"syr2k", {"syr2k"}, sizes},
             {"trmm", {"trmm"}, sizes},
             {"trsm left", {"trsm"}, sizes},
             {"trsm right", {.routine = "trsm", .trans_b = true}, sizes}});
}

}  // namespace bench
