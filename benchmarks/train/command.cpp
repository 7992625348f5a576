// llas-bench train. peers/train.py times the same steps in PyTorch.
#include <algorithm>
#include <cmath>

#include "commands.hpp"
#include "harness/report.hpp"
#include "train/problems.hpp"

namespace bench {
namespace {

void time_training(Runner& runner, const TrainingProblem& problem, const std::string& type,
                   int threads) {
  llas::set_num_threads(threads);
  std::optional<llas::Bf16Products> bf16;
  if (type == "bf16") bf16.emplace();

  const MemoryMeter meter;
  const Training training = problem.start();
  const float first_loss = training.step();
  float loss = first_loss;
  runner.time({.routine = problem.name,
               .type = type,
               .size = std::to_string(training.parameters) + " parameters",
               .threads = threads},
              loop_of([&] { loss = training.step(); }), &meter);
  if (!std::isfinite(first_loss) || !(loss < first_loss)) {
    throw std::runtime_error(problem.name +
                             formatted(" does not learn: its loss went from %g", first_loss) +
                             formatted(" to %g", loss));
  }
}

}  // namespace

std::vector<std::string> train_model_names() {
  std::vector<std::string> names;
  for (const TrainingProblem& problem : training_problems) names.emplace_back(problem.name);
  return names;
}

void run_train(Runner& runner, const Options& options) {
  const auto names = options.models.empty() ? train_model_names() : options.models;
  runner.expect(names.size() * options.types.size() * options.threads.size());
  for (const std::string& name : names) {
    const TrainingProblem& problem =
        *std::ranges::find(training_problems, name, &TrainingProblem::name);
    for (const std::string& type : options.types) {
      for (const int threads : options.threads) time_training(runner, problem, type, threads);
    }
  }
}

}  // namespace bench
