// llas-bench gemm: the variants, from the definition to the library.
#ifdef LLAS_BENCH_OPENBLAS
#include <cblas.h>

#include "blas/cblas_library.hpp"
#endif

#include "blas/llas_library.hpp"
#include "commands.hpp"
#include "gemm/blocked.hpp"
#include "gemm/naive.hpp"
#include "gemm/packed.hpp"
#include "gemm/prepacked.hpp"
#include "gemm/strassen.hpp"

namespace bench {
namespace {

enum class Threads { one, all };

template <class T>
struct Variant {
  std::string name;
  Threads threads;
  std::function<Loop(const Gemm<T>&)> prepare;
  bool only_when_named = false;
};

/// For a variant that has nothing to prepare.
template <auto Multiply>
constexpr auto whole = [](const auto& g) { return loop_of([g] { Multiply(g); }); };

/// To add a variant, write its function and give it a line here.
template <class T>
std::vector<Variant<T>> variants() {
  return {
      {"naive", Threads::one, whole<naive<T>>},
      {"reordered", Threads::one, whole<reordered<T>>},
      {"blocked", Threads::one, whole<blocked<T>>},
      {"packed", Threads::one, whole<packed<T>>},
      {"llas", Threads::all, whole<LlasLibrary<T>::gemm>},
      {"prepacked", Threads::all, prepacked<T>},
      {"strassen", Threads::all, whole<strassen<T>>, true},
#ifdef LLAS_BENCH_OPENBLAS
      {"cblas", Threads::all, whole<CblasLibrary<T>::gemm>},
#endif
  };
}

void set_threads(int threads) {
  llas::set_num_threads(threads);
#ifdef LLAS_BENCH_OPENBLAS
  openblas_set_num_threads(threads);
#endif
}

struct Step {
  Case subject;
  std::function<Workload()> prepare;
};

template <class T>
void add_steps(std::vector<Step>& steps, const Options& options, Case subject, const Spec& spec) {
  for (const Variant<T>& variant : variants<T>()) {
    if (options.variants.empty() ? variant.only_when_named
                                 : std::ranges::count(options.variants, variant.name) == 0)
      continue;
    subject.variant = variant.name;
    for (const int threads : variant.threads == Threads::one ? std::vector{1} : options.threads) {
      subject.threads = threads;
      steps.push_back(
          {subject, [spec, variant] { return gemm_workload<T>(spec, variant.prepare); }});
    }
  }
}

}  // namespace

std::vector<std::string> gemm_variant_names() {
  std::vector<std::string> names;
  for (const auto& variant : variants<float>()) names.push_back(variant.name);
  return names;
}

void run_gemm(Runner& runner, const Options& options) {
  const std::vector<std::string> usual{"64", "256", "1024"};
  std::vector<Step> steps;
  for (const std::string& type : options.types) {
    for (const std::string& shape : options.shapes.empty() ? usual : options.shapes) {
      std::vector<Index> extents = parse_extents(shape);
      if (extents.size() == 1) extents.resize(3, Index{extents[0]});
      if (extents.size() != 3)
        throw std::runtime_error("the shape '" + shape + "' is not N or MxNxK");
      for (const std::string& trans : options.transposes) {
        const Spec spec{"gemm",     extents[0],      extents[1],
                        extents[2], trans[0] == 'T', trans[1] == 'T'};
        const Case subject{.routine = "gemm " + trans, .type = type, .size = shape};
        (type == "f32" ? add_steps<float> : add_steps<double>)(steps, options, subject, spec);
      }
    }
  }
  runner.expect(steps.size());
  for (auto& [subject, prepare] : steps) {
    set_threads(subject.threads);
    const Workload workload = prepare();
    require_correct(subject.variant + " at " + subject.size, workload.error);
    subject.error = workload.error;
    subject.flops = workload.flops;
    subject.peak_flops = runner.peak(subject.type, subject.threads);
    runner.time(subject, workload.loop);
  }
}

}  // namespace bench
