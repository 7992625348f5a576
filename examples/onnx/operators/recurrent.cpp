// RNN, GRU and LSTM, which compute in float.
#include <algorithm>

#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

using GateFunction = std::function<Tensor<float>(Tensor<float>)>;

/// One of the less usual functions of a gate. It takes the parameters for which it has defaults.
struct GateFormula {
  std::string_view name;
  float (*of)(float x, float alpha, float beta);
  std::optional<float> alpha{};
  std::optional<float> beta{};
};

constexpr GateFormula gate_formulas[] = {
    {"Affine", [](float x, float a, float b) { return a * x + b; }, 1.F, 0.F},
    {"Elu", [](float x, float a, float) { return x < 0 ? a * std::expm1(x) : x; }, 1.F},
    {"HardSigmoid", [](float x, float a, float b) { return std::clamp(a * x + b, 0.F, 1.F); }, 0.2F,
     0.5F},
    {"LeakyRelu", [](float x, float a, float) { return x < 0 ? a * x : x; }, 0.01F},
    {"Relu", [](float x, float, float) { return std::max(x, 0.F); }},
    {"ScaledTanh", [](float x, float a, float b) { return a * std::tanh(b * x); }, 1.F, 1.F},
    {"Softplus",
     [](float x, float, float) { return std::max(x, 0.F) + std::log1p(std::exp(-std::abs(x))); }},
    {"Softsign", [](float x, float, float) { return x / (1 + std::abs(x)); }},
    {"ThresholdedRelu", [](float x, float a, float) { return x > a ? x : 0; }, 1.F}};

/// The functions of those names. Each takes the next alpha and beta, if it has a use for them.
std::vector<GateFunction> gate_functions(Setup& node, const std::vector<std::string>& names) {
  auto alphas = node.get("activation_alpha", std::vector<float>());
  auto betas = node.get("activation_beta", std::vector<float>());
  const auto next = [](std::vector<float>& given, std::optional<float> fallback) {
    if (!fallback || given.empty()) return fallback.value_or(0);
    const float first = given.front();
    given.erase(given.begin());
    return first;
  };
  std::vector<GateFunction> functions;
  for (const std::string& name : names) {
    const auto* formula = std::ranges::find(gate_formulas, name, &GateFormula::name);
    if (name == "Sigmoid") {
      functions.emplace_back([](Tensor<float> x) { return llas::sigmoid(std::move(x)); });
    } else if (formula == std::end(gate_formulas)) {
      if (name != "Tanh") node.refuse("the activation " + name);
      functions.emplace_back([](Tensor<float> x) { return llas::tanh(std::move(x)); });
    } else {
      functions.emplace_back([of = formula->of, alpha = next(alphas, formula->alpha),
                              beta = next(betas, formula->beta)](const Tensor<float>& x) {
        Tensor<float> y = x.clone();
        for (float& element : y.span()) element = of(element, alpha, beta);
        return y;
      });
    }
  }
  // Runtimes disagree about which of them would be meant.
  if (!alphas.empty() || !betas.empty()) node.refuse("a surplus activation_alpha or beta");
  return functions;
}

/// Each is numbered by its count of gates.
enum class CellKind { rnn = 1, gru = 3, lstm = 4 };

class Recurrence {
 public:
  Recurrence(Setup& node, CellKind kind, const std::vector<std::string>& usual_functions)
      : kind_(kind),
        direction_(node.word("direction", {"forward", "reverse", "bidirectional"})),
        directions_(direction_ == "bidirectional" ? 2 : 1),
        is_batch_first_(node.one_of("layout", {0, 1}) == 1),
        couples_gates_(kind == CellKind::lstm && node.flag("input_forget")),
        resets_last_(kind == CellKind::gru && node.flag("linear_before_reset")),
        hidden_size_(node.optional<Index>("hidden_size")),
        clip_(node.optional<float>("clip")) {
    node.refuse_doubles();
    require(clip_.value_or(1) > 0, "clip is not positive", ErrorKind::bad_file);
    std::vector<std::string> names;
    for (Index i = 0; i < directions_; ++i)
      names.insert(names.end(), usual_functions.begin(), usual_functions.end());
    const std::size_t count = names.size();
    names = node.get("activations", names);
    if (kind == CellKind::rnn && names.size() == 2) names.resize(count);  // as its default has two
    require(names.size() == count, "it needs " + std::to_string(count) + " activations",
            ErrorKind::bad_file);
    functions_ = gate_functions(node, names);

    const auto is_known = [&](std::size_t i) { return !node.has_input(i) || node.constant(i); };
    if (!std::ranges::all_of(weight_inputs, is_known)) return;
    packed_ =
        pack([&](std::size_t i) { return node.has_input(i) ? node.constant(i) : std::nullopt; });
    for (const std::size_t i : weight_inputs) node.keep(i);
  }

  Results operator()(Call& call) const {
    if (packed_) return run(call, *packed_);
    return run(call, pack([&](std::size_t i) { return call.optional_input(i); }));
  }

 private:
  enum Input : std::size_t { x_input, w_input, r_input, b_input, lens_input, h_input, p_input = 7 };
  static constexpr std::size_t weight_inputs[] = {w_input, r_input, b_input, p_input};

  /// What one direction computes with.
  struct Cell {
    llas::nn::Linear<float> from_input{};
    llas::nn::Linear<float> from_hidden{};
    llas::nn::Linear<float> to_candidate{};  ///< A GRU's last gate, which waits for the others.
    Tensor<float> peepholes{};
    std::vector<GateFunction> functions{};
  };

  struct Weights {
    DType type;
    Index hidden;
    std::vector<Cell> cells{};
  };

  /// The hidden state, and for an LSTM the cell's, as (batch, hidden) matrices.
  using State = std::vector<Tensor<float>>;

  static Tensor<float> checked(const char* name, const Value& x, DType type, const Shape& shape) {
    require_type(x, type);
    if (x.shape() != shape)
      throw llas::Error(name + (" has shape " + to_string(x.shape())) + ", not " +
                        to_string(shape));
    return x.as<float>();
  }

  Weights pack(const std::function<std::optional<Value>(std::size_t)>& input) const {
    const std::optional<Value> w = input(w_input);
    const std::optional<Value> r = input(r_input);
    if (!w || !r || w->rank() != 3 || r->rank() != 3 || r->size() == 0)
      throw llas::Error("it needs weights W and R of rank 3");
    if (working_type(w->type()) != DType::f32) refuse_type(w->type());
    Weights weights{w->type(), r->shape()[2]};
    const Index hidden = weights.hidden;
    require(hidden_size_.value_or(hidden) == hidden, "hidden_size does not match the weights");
    const Index rows = Shape{static_cast<Index>(kind_), hidden}.numel();
    const Index at_once = kind_ == CellKind::gru ? 2 * hidden : rows;
    const auto all_r = checked("R", *r, weights.type, {directions_, rows, hidden});
    const auto all_w = checked("W", *w, weights.type, {directions_, rows, w->shape()[2]});
    const std::optional<Value> b = input(b_input);
    const std::optional<Value> p = input(p_input);
    const Shape bias_shape{directions_, 2 * rows};
    const auto biases = b ? checked("B", *b, weights.type, bias_shape) : llas::zeros(bias_shape);

    const Index function_count = std::ssize(functions_) / directions_;
    for (Index d = 0; d < directions_; ++d) {
      const auto recurrent_rows = [&](Index from, Index to) {
        return llas::nn::Linear<float>(all_r[d].slice(0, from, to),
                                       biases[d].slice(0, rows + from, rows + to));
      };
      Cell& cell = weights.cells.emplace_back();
      cell.from_input = llas::nn::Linear<float>(all_w[d], biases[d].slice(0, 0, rows));
      cell.from_hidden = recurrent_rows(0, at_once);
      if (at_once < rows) cell.to_candidate = recurrent_rows(at_once, rows);
      if (p)
        cell.peepholes =
            checked("P", *p, weights.type, {directions_, 3 * hidden})[d].reshape({3, hidden});
      const auto first = functions_.begin() + d * function_count;
      cell.functions.assign(first, first + function_count);
    }
    return weights;
  }

  [[nodiscard]] Tensor<float> gate(const GateFunction& function, Tensor<float> x) const {
    return function(clip_ ? llas::clamp(std::move(x), -*clip_, *clip_) : std::move(x));
  }

  /// The gates lie in the order update, reset, candidate.
  [[nodiscard]] State gru_step(const Cell& cell, const Tensor<float>& projected,
                               const Tensor<float>& h) const {
    const Index n = h.shape(1);
    const auto both = gate(cell.functions[0], cell.from_hidden(h) + projected.slice(1, 0, 2 * n));
    const auto update = both.slice(1, 0, n);
    const auto reset = both.slice(1, n, 2 * n);
    const auto recalled =
        resets_last_ ? reset * cell.to_candidate(h) : cell.to_candidate(reset * h);
    const auto candidate = gate(cell.functions[1], recalled + projected.slice(1, 2 * n, 3 * n));
    return {(1 - update) * candidate + update * h};
  }

  /// The gates lie in the order input, output, forget, candidate.
  [[nodiscard]] State lstm_step(const Cell& cell, const Tensor<float>& sums,
                                const Tensor<float>& c) const {
    const Index n = c.shape(1);
    const auto part = [&](Index i) { return sums.slice(1, i * n, (i + 1) * n); };
    const auto opening = [&](Index i, const Tensor<float>& seen) {
      return gate(cell.functions[0],
                  cell.peepholes.empty() ? part(i) : part(i) + cell.peepholes[i] * seen);
    };
    const auto input = opening(0, c);
    const auto forget = couples_gates_ ? 1 - input : opening(2, c);
    const auto next = forget * c + input * gate(cell.functions[1], part(3));
    return {opening(1, next) * cell.functions[2](next), next};
  }

  /// `projected` is the step's input after its weights.
  [[nodiscard]] State step(const Cell& cell, const Tensor<float>& projected,
                           const State& state) const {
    if (kind_ == CellKind::gru) return gru_step(cell, projected, state[0]);
    Tensor<float> sums = cell.from_hidden(state[0], {.residual = &projected});
    if (kind_ == CellKind::lstm) return lstm_step(cell, sums, state[1]);
    return {gate(cell.functions[0], std::move(sums))};
  }

  /// Takes `state` through the steps, and writes each hidden state into `y`, which holds zeros.
  void sweep(const Cell& cell, const Tensor<float>& x, const std::vector<Index>& lengths,
             bool is_reversed, State& state, const Tensor<float>& y) const {
    const Tensor<float> projected = cell.from_input(x);
    const Index steps = x.shape(0);
    for (Index i = 0; i < steps; ++i) {
      const Index t = is_reversed ? steps - 1 - i : i;
      State next = step(cell, projected[t], state);
      y[t].copy_(next[0]);
      for (Index row = 0; row < std::ssize(lengths); ++row) {
        if (t < lengths[row]) continue;
        y[t][row].fill_(0);
        for (std::size_t k = 0; k < next.size(); ++k) next[k][row].copy_(state[k][row]);
      }
      state = std::move(next);
    }
    // The standard leaves the state of an empty sequence open; ONNX Runtime's is zero.
    for (Index row = 0; row < std::ssize(lengths); ++row) {
      for (std::size_t k = 0; lengths[row] == 0 && k < state.size(); ++k) state[k][row].fill_(0);
    }
  }

  /// Swaps the first two axes if the batch comes first.
  [[nodiscard]] Value batch_second(const Value& x) const {
    require(x.rank() == 3, "the input and the initial states must be of rank 3");
    return is_batch_first_ ? permute(x, {1, 0, 2}) : x;
  }

  Results run(Call& call, const Weights& weights) const {
    const Value input = batch_second(call.input(x_input));
    const Index steps = input.shape()[0];
    const Index batch = input.shape()[1];
    const Index features = weights.cells[0].from_input.inputs();
    const Tensor<float> x = checked("X", input, weights.type, {steps, batch, features});
    const Shape state_shape{directions_, batch, weights.hidden};
    std::vector<Tensor<float>> states(kind_ == CellKind::lstm ? 2 : 1);
    for (std::size_t k = 0; k < states.size(); ++k) {
      states[k] = llas::zeros(state_shape);
      if (call.has_input(h_input + k))
        states[k].copy_(checked("an initial state", batch_second(call.input(h_input + k)),
                                weights.type, state_shape));
    }
    const std::vector<Index> lengths = call.integers_or(lens_input, std::vector(batch, steps));
    require(std::ssize(lengths) == batch, "sequence_lens does not match the batch");
    for (const Index length : lengths)
      require(length >= 0 && length <= steps, "sequence_lens is out of range");

    const Tensor<float> y = llas::zeros({steps, directions_, batch, weights.hidden});
    for (Index d = 0; batch > 0 && d < directions_; ++d) {
      State state;
      for (const Tensor<float>& all : states) state.push_back(all[d]);
      sweep(weights.cells[d], x, lengths, d == 1 || direction_ == "reverse", state, y.select(1, d));
      for (std::size_t k = 0; k < states.size(); ++k) states[k][d].copy_(state[k]);
    }
    call.operations += 2 * static_cast<double>(kind_) * static_cast<double>(y.size()) *
                       static_cast<double>(features + weights.hidden);

    std::vector results{cast(Value(is_batch_first_ ? y.permute({2, 0, 1, 3}) : y), weights.type)};
    for (const Tensor<float>& last : states)
      results.push_back(cast(batch_second(last), weights.type));
    return results;
  }

  CellKind kind_;
  std::string direction_;
  Index directions_;
  bool is_batch_first_;
  bool couples_gates_;
  bool resets_last_;
  std::optional<Index> hidden_size_;
  std::optional<float> clip_;
  std::vector<GateFunction> functions_;
  std::optional<Weights> packed_;
};

Prepare recurrence(CellKind kind, const std::vector<std::string>& usual_functions) {
  return [=](Setup& node) -> Kernel { return Recurrence(node, kind, usual_functions); };
}

}  // namespace

std::vector<Operator> recurrent_operators() {
  return {{"GRU", recurrence(CellKind::gru, {"Sigmoid", "Tanh"}), 3, 6, 2},
          {"LSTM", recurrence(CellKind::lstm, {"Sigmoid", "Tanh", "Tanh"}), 3, 8, 3},
          {"RNN", recurrence(CellKind::rnn, {"Tanh"}), 3, 6, 2}};
}

}  // namespace llas_onnx
