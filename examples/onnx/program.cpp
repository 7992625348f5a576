// The executor.
#include "onnx/program.hpp"

#include <chrono>

namespace llas_onnx {
namespace {

using Clock = std::chrono::steady_clock;

NodeRun report_of(const Program::Step& step, const std::vector<Value>& results,
                  Clock::time_point start, double operations) {
  NodeRun report{step.op,
                 step.title,
                 {},
                 std::chrono::duration<double>(Clock::now() - start).count(),
                 operations};
  for (std::size_t i = 0; i < step.outputs.size(); ++i) {
    if (step.outputs[i] != Program::none)
      report.outputs.emplace_back(step.output_names[i], plain(results[i]).array);
  }
  return report;
}

}  // namespace

std::vector<Value> Program::run(std::vector<Value> arguments, const Observer& observer) const {
  std::vector<std::unique_ptr<Value>> values(value_count_);
  for (std::size_t i = 0; i < argument_count_; ++i)
    values[i] = std::make_unique<Value>(std::move(arguments[i]));
  const auto operand_at = [&](const Source& source) -> Call::Operand {
    if (source.id == none) return {};
    if (source.is_constant) return {&constants_[source.id]};
    return {values[source.id].get(), source.is_last_use ? values[source.id].get() : nullptr};
  };

  std::vector<Call::Operand> operands;
  for (const Step& step : steps_) {
    operands.clear();
    for (const Source& source : step.operands) operands.push_back(operand_at(source));
    Call call(operands, step.input_count);
    const Clock::time_point start = observer ? Clock::now() : Clock::time_point();
    std::vector<Value> results = in_node(step.title, [&] {
      Results made = step.kernel(call);
      require(made.values.size() >= step.outputs.size(), "it gives fewer outputs than it names");
      return std::move(made.values);
    });
    if (observer) observer(report_of(step, results, start, call.operations));
    for (std::size_t i = 0; i < step.outputs.size(); ++i) {
      if (step.outputs[i] != none)
        values[step.outputs[i]] = std::make_unique<Value>(std::move(results[i]));
    }
    for (const Id id : step.dead) values[id] = nullptr;
  }
  std::vector<Value> outputs;
  outputs.reserve(outputs_.size());
  for (const Source& source : outputs_) outputs.push_back(*operand_at(source).value);
  return outputs;
}

std::vector<Value> run_subgraph(const Program& subgraph, std::vector<Value> inputs,
                                const Call& call) {
  // A capture that is constant is part of the subgraph, and no operand.
  for (const Call::Operand& capture : call.operands().subspan(call.input_count())) {
    if (capture.value != nullptr) inputs.push_back(*capture.value);
  }
  require(inputs.size() == subgraph.argument_count(),
          "its subgraph takes another number of inputs");
  return subgraph.run(std::move(inputs));
}

}  // namespace llas_onnx
