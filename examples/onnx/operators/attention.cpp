// Attention as the standard defines it, as exporters spell it out, and as ONNX Runtime fuses it.
#include "onnx/operators/attention.hpp"

#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

/// A standard operator as one step of a larger one.
class InnerOperator {
 public:
  InnerOperator(const std::string& op, Index opset,
                std::map<std::string, Attribute> attributes = {}) {
    const Node node{"", op, {}, {}, std::move(attributes)};
    Setup setup(node, opset);
    kernel_ = find_operator(op)->prepare(setup);
  }

  Value operator()(Call& outer, std::same_as<Value> auto... inputs) const {
    const std::array operands{Call::Operand{&inputs, &inputs}...};
    Call call(operands, operands.size());
    Value result = std::move(kernel_(call).values.front());
    outer.operations += call.operations;
    return plain(std::move(result));
  }

 private:
  Kernel kernel_;
};

/// The library's attention, for operands that it fits. The keys are (..., keys, width), and the
/// queries have all the leading axes.
Tensor<float> attend_floats(Call& call, const Value& q, const Value& k, const Value& v,
                            const std::optional<Value>& bias, double scale, bool causal = false) {
  Shape shape = q.shape();
  shape[-1] = v.shape().back();
  // The heads of a token lie side by side, so that joining them afterwards copies nothing.
  const int heads_axis = shape.rank() == 4 ? 1 : shape.rank() - 2;
  std::swap(shape[heads_axis], shape[-2]);
  Tensor<float> y = llas::empty<float>(shape).transpose(heads_axis, -2);
  const Tensor<float> terms = bias ? bias->as<float>() : Tensor<float>();
  llas::nn::multi_head_attention(
      q.as<float>(), k.as<float>(), v.as<float>(), 1, y,
      {.bias = bias ? &terms : nullptr, .causal = causal, .scale = scale});
  call.operations +=
      2 * static_cast<double>(q.size() + y.size()) * static_cast<double>(k.shape()[-2]);
  return y;
}

/// ONNX's Attention.
class StandardAttention {
 public:
  explicit StandardAttention(Setup& node)
      : query_heads_(node.integer("q_num_heads", 0)),
        key_heads_(node.integer("kv_num_heads", 0)),
        is_causal_(node.flag("is_causal")),
        scale_(node.optional<float>("scale")),
        softcap_(node.real("softcap", 0)),
        needs_doubles_(node.type("softmax_precision") == DType::f64),
        shown_(static_cast<Stage>(node.one_of("qk_matmul_output_mode", {0, 1, 2, 3}))),
        shows_scores_(node.has_output(3)),
        matmul_("MatMul", node.opset),
        softmax_("Softmax", node.opset, {{"axis", Index{-1}}}),
        tanh_("Tanh", node.opset) {
    // ONNX 1.21 caps after the mask, and later releases before it, in the same opsets.
    if (shows_scores_ && (shown_ == Stage::masked || shown_ == Stage::capped) && softcap_ > 0 &&
        (node.has_input(3) || node.has_input(6) || is_causal_))
      node.refuse("qk_matmul_output_mode 1 or 2 with both a softcap and a mask");
  }

  Results operator()(Call& call) const {
    const Value q = by_heads(call.input(0), query_heads_);
    const Value k = after_past(call, 1, 4);
    const Value v = after_past(call, 2, 5);
    check_operands(call, q, k, v);
    const Shape scores{q.shape()[0], q.shape()[1], q.shape()[2], k.shape()[2]};
    const double scale = scale_ ? *scale_ : 1 / std::sqrt(static_cast<double>(q.shape()[3]));
    const DType real = needs_doubles_ ? DType::f64 : working_type(q.type());
    const bool is_usual = real == DType::f32 && !(softcap_ > 0) && !shows_scores_;
    // The library's causality puts the last query at the last key.
    const bool is_aligned = !call.has_input(6) && scores[3] - past_length(call) == scores[2];
    const bool library_hides = is_causal_ && is_usual && is_aligned;
    std::optional<Value> bias = bias_of(call, scores, real, is_causal_ && !library_hides);

    // The queries that share a head of keys get an axis of their own.
    const auto grouped = [groups = k.shape()[1], real](const Value& x) {
      const Shape& shape = x.shape();
      return reshape(cast(x, real), {shape[0], groups, shape[1] / groups, shape[2], shape[3]});
    };
    if (bias) bias = grouped(expand(*bias, scores));
    Value shown;
    const Value y =
        is_usual
            ? attend_floats(call, grouped(q), grouped(k), grouped(v), bias, scale, library_hides)
            : in_stages(call, grouped(q), grouped(k), grouped(v), bias, scale, shown);
    const Value heads = reshape(y, {scores[0], scores[1], scores[2], v.shape()[3]});
    std::vector results{with_rank(cast(heads, q.type()), call.stored(0).rank()), k, v};
    if (shows_scores_) results.push_back(cast(reshape(shown, scores), q.type()));
    return results;
  }

 private:
  /// The values of qk_matmul_output_mode.
  enum class Stage : std::uint8_t { product, masked, capped, weights };

  static Index past_length(const Call& call) {
    return call.has_input(4) ? graph_shape(call.stored(4))[2] : 0;
  }

  [[nodiscard]] Value after_past(const Call& call, std::size_t index, std::size_t past) const {
    Value x = by_heads(call.input(index), key_heads_);
    if (!call.has_input(past)) return x;
    require(call.stored(past).rank() == 4, "its past keys and values need four axes");
    require_same_type(call.stored(past), x);
    return concat({call.input(past), x}, 2);
  }

  static void check_operands(const Call& call, const Value& q, const Value& k, const Value& v) {
    require_same_type(q, k);
    for (const DType type : {q.type(), v.type()}) {
      if (!is_real(type)) refuse_type(type);
    }
    require(call.has_input(4) == call.has_input(5), "it needs both past keys and past values");
    Shape values = k.shape();
    values[3] = v.shape()[3];
    const Shape& keys = k.shape();
    if (v.shape() != values || q.shape()[0] != keys[0] || q.shape()[3] != keys[3] || keys[3] == 0 ||
        keys[1] == 0 || q.shape()[1] % keys[1] != 0)
      throw llas::Error("queries " + to_string(q.shape()) + ", keys " + to_string(keys) +
                        " and values " + to_string(v.shape()) + " do not align");
  }

  /// The mask as numbers to add, which hide the keys that it does not reach.
  static Value additive_mask(const Value& mask, Index keys, DType real) {
    const Value hidden = scalar(-HUGE_VAL, real);
    Value terms = mask.type() == DType::boolean ? where(mask.as<bool>(), scalar(0, real), hidden)
                                                : cast(mask, real);
    if (terms.rank() == 0 || terms.shape().back() >= keys) return terms;
    Shape rest = terms.shape();
    rest[-1] = keys - rest[-1];
    return concat({terms, expand(hidden, rest)}, rest.rank() - 1);
  }

  /// What the mask, the padding and causality add to the scores.
  static std::optional<Value> bias_of(const Call& call, const Shape& scores, DType real,
                                      bool causal) {
    std::optional<Value> bias;
    if (call.has_input(3)) {
      bias = additive_mask(call.input(3), scores[3], real);
      if (!is_broadcastable(bias->shape(), scores))
        throw llas::Error("its mask does not fit scores of shape " + to_string(scores));
    }
    if (!causal && !call.has_input(6)) return bias;
    const std::vector<Index> lengths = call.integers_or(6, {scores[3]});
    require(!call.has_input(6) || std::ssize(lengths) == scores[0],
            "nonpad_kv_seqlen needs one length for each sample");
    Tensor<bool> visible(Shape{std::ssize(lengths), 1, causal ? scores[2] : 1, scores[3]});
    for (Index sample = 0; !visible.empty() && sample < visible.shape(0); ++sample) {
      const Index length = lengths[sample];
      require(length >= 0 && length <= scores[3], "nonpad_kv_seqlen is out of range");
      const Index past =
          call.has_input(6) && !call.has_input(4) ? length - scores[2] : past_length(call);
      for (Index query = 0; query < visible.shape(2); ++query) {
        const Index seen = causal ? std::min(past + query + 1, length) : length;
        for (Index key = 0; key < seen; ++key) visible(sample, 0, query, key) = true;
      }
    }
    return where(visible, bias.value_or(scalar(0, real)), scalar(-HUGE_VAL, real));
  }

  /// With all the scores in memory. Sets `shown` to those of the fourth output.
  Value in_stages(Call& call, const Value& q, const Value& k, const Value& v,
                  const std::optional<Value>& bias, double scale, Value& shown) const {
    const auto constant = [&](double number) { return scalar(number, q.type()); };
    Value scores = multiply(matmul_(call, q, last_axes_swapped(k)), constant(scale));
    if (shown_ == Stage::product) shown = scores;
    if (shown_ == Stage::masked) shown = bias ? add(scores, *bias) : scores;
    if (softcap_ > 0)
      scores =
          multiply(tanh_(call, multiply(scores, constant(1.0 / softcap_))), constant(softcap_));
    if (bias) scores = add(std::move(scores), *bias);
    if (shown_ == Stage::capped) shown = scores;
    Value weights = softmax_(call, std::move(scores));
    // A query that sees no key gives zeros.
    if (bias) weights = where(bias->as<double>() == -HUGE_VAL, constant(0), weights);
    if (shown_ == Stage::weights) shown = weights;
    return matmul_(call, std::move(weights), v);
  }

  Index query_heads_;
  Index key_heads_;
  bool is_causal_;
  std::optional<float> scale_;
  float softcap_;
  bool needs_doubles_;
  Stage shown_;
  bool shows_scores_;
  InnerOperator matmul_;
  InnerOperator softmax_;
  InnerOperator tanh_;
};

/// Softmax(((q·query_factor) @ (k·key_factor))·factor / divisor + mask) @ v, as exporters write
/// attention. All but q, k and v are optional.
class ExportedAttention {
 public:
  explicit ExportedAttention(Setup& node)
      : axis_(node.integer("axis", node.opset < 13 ? 1 : -1)),
        zeroes_nan_(node.flag("zeroes_nan")),
        matmul_("MatMul", node.opset),
        divide_("Div", node.opset),
        softmax_("Softmax", node.opset, {{"axis", axis_}}),
        is_nan_("IsNaN", node.opset) {}

  Results operator()(Call& call) const {
    double scale = 1;
    const Value q = without_factor(call, queries, query_factor, scale);
    const Value k = without_factor(call, keys, key_factor, scale);
    if (std::optional<Value> y = at_once(call, q, k, scale)) return *std::move(y);
    return in_steps(call);
  }

 private:
  enum Input : std::uint8_t {
    queries,
    keys,  ///< (..., width, keys)
    values,
    mask,
    query_factor,
    key_factor,
    factor,
    divisor
  };

  static bool is_one_float(const Value& x, int most_axes) {
    return x.size() == 1 && x.type() == DType::f32 && x.rank() <= most_axes;
  }

  static Value times(const Call& call, Value x, Input input) {
    return call.has_input(input) ? plain(multiply(std::move(x), call.stored(input))) : x;
  }

  /// The product of two inputs, but if either is one number, that goes into `scale`.
  static Value without_factor(const Call& call, Input first, Input second, double& scale) {
    if (!call.has_input(second)) return call.input(first);
    for (const auto& [tensor, number] : {std::pair(first, second), std::pair(second, first)}) {
      if (!is_one_float(call.stored(number), call.stored(tensor).rank())) continue;
      scale *= call.real(number);
      return call.input(tensor);
    }
    return times(call, call.input(first), second);
  }

  [[nodiscard]] bool fits(const Value& q, const Value& k, const Value& v) const {
    const int rank = q.rank();
    for (const Value* x : {&q, &k, &v}) {
      if (x->type() != DType::f32 || x->rank() != rank || x->size() == 0) return false;
    }
    if (rank < 2 || rank > 5 || (axis_ != -1 && axis_ != rank - 1)) return false;
    for (int axis = 0; axis < rank - 2; ++axis) {
      for (const Index extent : {k.shape()[axis], v.shape()[axis]}) {
        if (extent != 1 && extent != q.shape()[axis]) return false;
      }
    }
    return q.shape()[-1] == k.shape()[-2] && k.shape()[-1] == v.shape()[-2];
  }

  /// By the library's kernel, or none if that might not give what the steps give.
  std::optional<Value> at_once(Call& call, const Value& q, const Value& k, double scale) const {
    const Value v = call.input(values);
    if (!fits(q, k, v)) return {};
    for (const Input input : {factor, divisor}) {
      if (!call.has_input(input)) continue;
      if (!is_one_float(call.stored(input), q.rank())) return {};
      scale *= input == factor ? call.real(input) : 1 / call.real(input);
    }
    std::optional<Value> bias;
    if (call.has_input(mask)) {
      bias = call.input(mask);
      Shape scores = q.shape();
      scores[-1] = k.shape()[-1];
      if (bias->type() != DType::f32 || !is_broadcastable(bias->shape(), scores)) return {};
      const float lowest = llas::min(bias->as<float>());
      // The kernel ignores a hidden key, where the steps spread its NaN.
      if (lowest == -HUGE_VALF &&
          !std::isfinite(llas::sum(q.as<float>()) + llas::sum(k.as<float>()) +
                         llas::sum(v.as<float>())))
        return {};
      if (lowest == 0 && llas::max(bias->as<float>()) == 0) bias.reset();  // nothing is padded
    }
    const Tensor<float> y = attend_floats(call, q, last_axes_swapped(k), v, bias, scale);
    // For a query that sees no key the kernel gives zeros, where Softmax gives NaN.
    const Tensor<float> sizes = llas::abs(llas::sum(y, -1));
    const bool is_same = std::isfinite(llas::sum(sizes)) && (zeroes_nan_ || llas::min(sizes) > 0);
    return is_same ? std::optional<Value>(y) : std::nullopt;
  }

  Value in_steps(Call& call) const {
    Value scores = matmul_(call, times(call, call.input(queries), query_factor),
                           times(call, call.input(keys), key_factor));
    scores = times(call, std::move(scores), factor);
    if (call.has_input(divisor)) scores = divide_(call, std::move(scores), call.input(divisor));
    if (call.has_input(mask)) scores = add(std::move(scores), call.input(mask));
    Value weights = softmax_(call, std::move(scores));
    if (zeroes_nan_)
      weights = where(is_nan_(call, weights).as<bool>(), scalar(0, weights.type()), weights);
    return matmul_(call, std::move(weights), call.input(values));
  }

  Index axis_;
  bool zeroes_nan_;
  InnerOperator matmul_;
  InnerOperator divide_;
  InnerOperator softmax_;
  InnerOperator is_nan_;
};

/// ONNX Runtime's Attention, which also makes the queries, keys and values. It has no cache here.
class ProjectingAttention {
 public:
  explicit ProjectingAttention(Setup& node)
      : heads_(node.required<Index>("num_heads")),
        widths_(node.integers("qkv_hidden_sizes")),
        is_causal_(node.flag("unidirectional")),
        scale_(node.real("scale", 0)),
        hidden_(node.real("mask_filter_value", -10000)),
        matmul_("MatMul", node.opset) {
    node.one_of("do_rotary", {0});
    if (node.has_input(4) || node.has_output(1)) node.refuse("a cache of keys and values");
    const std::optional<Value> weights = packable(node, 1);
    if (!weights || weights->rank() != 2) return;
    projection_.emplace(weights->as<float>().transpose());
    node.keep(1);
  }

  Results operator()(Call& call) const {
    const Value x = call.input(0);
    require(x.rank() == 3, "its input does not have three axes");
    if (working_type(x.type()) != DType::f32) refuse_type(x.type());
    const Value all = projected(call, cast(x, DType::f32));
    const Index total = all.shape()[2];
    const Index width = widths_.empty() ? total / 3 : widths_[0];
    require(width > 0 && width <= total / 2 &&
                (widths_.empty() ? total % 3 == 0
                                 : widths_ == std::vector{width, width, total - 2 * width}),
            "its weights do not split into queries, keys and values");
    const Value q = by_heads(slice(all, 2, 0, width), heads_);
    const Value k = by_heads(slice(all, 2, width, 2 * width), heads_);
    const Value v = by_heads(slice(all, 2, 2 * width, total), heads_);
    std::optional<Value> bias;
    if (call.has_input(3))
      bias = where(visible(call.indices(3), x.shape()), scalar(0, DType::f32),
                   scalar(hidden_, DType::f32));
    if (call.has_input(5))
      bias = plain(add(cast(call.input(5), DType::f32), bias.value_or(scalar(0, DType::f32))));
    const double scale = scale_ != 0 ? scale_ : 1 / std::sqrt(static_cast<double>(q.shape()[3]));
    return cast(with_rank(attend_floats(call, q, k, v, bias, scale, is_causal_), 3), x.type());
  }

 private:
  Value projected(Call& call, const Value& x) const {
    if (projection_)
      call.operations +=
          2 * static_cast<double>(x.size()) * static_cast<double>(projection_->outputs());
    Value y = projection_ ? Value((*projection_)(x.as<float>()))
                          : matmul_(call, x, cast(call.input(1), DType::f32));
    require(y.rank() == 3, "its weights are not a matrix");
    if (!call.has_input(2)) return y;
    require(call.stored(2).rank() == 1, "its bias is not a vector");
    return add(std::move(y), cast(call.input(2), DType::f32));
  }

  /// The mask gives each sample's length, or says which keys each sample or each query sees.
  static Tensor<bool> visible(const Tensor<Index>& mask, const Shape& input) {
    const Index samples = input[0];
    const Index tokens = input[1];
    if (mask.shape() == Shape{samples})
      return llas::arange(tokens) < mask.reshape({samples, 1, 1, 1});
    if (mask.shape() == Shape{2 * samples}) {  // the ends, and then the starts
      const Tensor<Index> bounds = mask.reshape({2, samples, 1, 1, 1});
      return (llas::arange(tokens) < bounds[0]) & (bounds[1] <= llas::arange(tokens));
    }
    if (mask.shape() == Shape{samples, tokens} || mask.shape() == Shape{samples, 1})
      return 0 < mask.reshape({samples, 1, 1, mask.shape(1)});
    if (mask.shape() == Shape{samples, tokens, tokens}) return 0 < mask.unsqueeze(1);
    throw llas::Error("a mask of shape " + to_string(mask.shape()) + " is not supported",
                      ErrorKind::unsupported);
  }

  Index heads_;
  std::vector<Index> widths_;
  bool is_causal_;
  float scale_;
  float hidden_;
  InnerOperator matmul_;
  std::optional<llas::nn::Linear<float>> projection_;
};

}  // namespace

Value by_heads(const Value& x, Index heads) {
  if (x.rank() == 4) return x;
  require(x.rank() == 3, "an input has neither three axes nor four");
  const Shape& shape = x.shape();
  require(heads > 0 && shape[2] % heads == 0, "its number of heads does not divide an input");
  return permute(reshape(x, {shape[0], shape[1], heads, shape[2] / heads}), {0, 2, 1, 3});
}

Value with_rank(const Value& x, int rank) {
  const Shape& shape = x.shape();
  return rank == 4 ? x
                   : reshape(permute(x, {0, 2, 1, 3}),
                             {shape[0], shape[2], Shape{shape[1], shape[3]}.numel()});
}

std::vector<Operator> attention_operators() {
  return {
      {"Attention", [](Setup& node) { return StandardAttention(node); }, 3, 7, 4},
      {"com.microsoft.Attention", [](Setup& node) { return ProjectingAttention(node); }, 2, 6, 2},
      {"llas.Attention", [](Setup& node) { return ExportedAttention(node); }, 3, 8}};
}

}  // namespace llas_onnx
