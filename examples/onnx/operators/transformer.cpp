// The parts of transformers around attention.
#include "onnx/operators/all.hpp"
#include "onnx/operators/attention.hpp"

namespace llas_onnx {
namespace {

/// The cosines or sines of each token, as (samples, 1, tokens, pairs).
Value turns_of_tokens(const Call& call, std::size_t index, const Shape& pairs) {
  Value turns = call.input(index);
  require_same_type(call.stored(0), turns);
  if (call.has_input(3)) turns = take(turns, call.indices(3), 0);
  if (turns.rank() != 3 || turns.shape()[2] != pairs[3] ||
      !is_broadcastable(turns.shape(), {pairs[0], pairs[2], pairs[3]}))
    throw llas::Error("its cosines or sines of shape " + to_string(turns.shape()) +
                      " do not fit its input");
  return widened(reshape(turns, {turns.shape()[0], 1, turns.shape()[1], pairs[3]}));
}

Kernel rotary_embedding(Setup& node) {
  return [heads = node.integer("num_heads", 0), given = node.integer("rotary_embedding_dim", 0),
          interleaved = node.flag("interleaved")](Call& call) {
    const Value x = widened(by_heads(call.input(0), heads));
    const Index width = x.shape()[3];
    const Index turned = given == 0 ? width : given;
    require(turned >= 0 && turned <= width && turned % 2 == 0,
            "the part of a head that turns is odd, or wider than the head");
    const Value first = interleaved ? slice(x, 3, 0, turned, 2) : slice(x, 3, 0, turned / 2);
    const Value second = interleaved ? slice(x, 3, 1, turned, 2) : slice(x, 3, turned / 2, turned);
    const Value cosines = turns_of_tokens(call, 1, first.shape());
    const Value sines = turns_of_tokens(call, 2, first.shape());
    std::vector halves{on_reals(std::minus(), multiply(first, cosines), multiply(second, sines)),
                       add(multiply(first, sines), multiply(second, cosines))};
    Shape shape = first.shape();
    if (interleaved) {
      for (Value& half : halves) half = reshape(half, {shape[0], shape[1], shape[2], shape[3], 1});
      shape[3] = turned;
      halves = {reshape(concat(halves, 4), shape)};
    }
    halves.push_back(slice(x, 3, turned, width));
    return with_rank(cast(concat(halves, 3), call.stored(0).type()), call.stored(0).rank());
  };
}

/// x / √(the mean of x² along the last axis + epsilon)
Kernel unit_mean_square(Setup& node) {
  return [epsilon = node.required<float>("epsilon")](Call& call) {
    const auto normalize = [&](const auto& x) { return llas::nn::rms_norm(x, {}, epsilon); };
    return call.stored(0).size() == 0 ? call.input(0) : on_reals(normalize, call.input(0));
  };
}

// The operators that ONNX Runtime's optimiser writes

Value plus_optional(Value x, const Call& call, std::size_t index) {
  return call.has_input(index) ? add(std::move(x), call.stored(index)) : std::move(x);
}

Prepare biased(llas::Activation activation) {
  return always([activation](Call& call) {
    return activate(plus_optional(call.take(0), call, 1), activation);
  });
}

/// Along the last axis, with the scale at that input and any bias at the next.
Value layer_normalized(const Call& call, const Value& sums, std::size_t scale, float epsilon) {
  const auto normalize = [&]<class T>(const Tensor<T>& x) {
    const Tensor<T> bias = call.has_input(scale + 1) ? call.input(scale + 1).as<T>() : Tensor<T>();
    return llas::nn::layer_norm(x, call.input(scale).as<T>(), bias, epsilon);
  };
  return on_reals(normalize, plain(sums));
}

Kernel skip_layer_normalization(Setup& node) {
  if (node.has_output(1) || node.has_output(2)) node.refuse("giving the mean or the variance");
  return [epsilon = node.real("epsilon", 1e-12F)](Call& call) {
    const Value sums = plus_optional(add(call.take(0), call.take(1)), call, 4);
    return std::vector{layer_normalized(call, sums, 2, epsilon), Value(), Value(), sums};
  };
}

/// The sum of BERT's embeddings, normalised; each sample's length; and the sum itself.
Kernel embed_layer_normalization(Setup& node) {
  node.ignore({"mask_index_type"});  // it says whether there is a second output
  return [epsilon = node.real("epsilon", 1e-12F)](Call& call) {
    const Tensor<Index> words = call.indices(0);
    require(words.rank() == 2, "its tokens are not a matrix");
    for (const std::size_t index : {1, 7}) {
      if (call.has_input(index) && call.stored(index).shape() != words.shape())
        throw llas::Error("its mask or its segments do not have the tokens' shape " +
                          to_string(words.shape()));
    }
    const Tensor<Index> places = call.has_input(8) ? call.indices(8) : llas::arange(words.shape(1));
    Value sums = add(take(call.input(2), words, 0), take(call.input(3), places, 0));
    if (call.has_input(1)) sums = add(std::move(sums), take(call.input(4), call.indices(1), 0));
    const Value lengths = call.has_input(7) ? llas::sum(Value(call.indices(7) == 1).as<Index>(), -1)
                                            : Tensor<Index>(Shape{words.shape(0)});
    return std::vector{layer_normalized(call, sums, 5, epsilon), cast(lengths, DType::i32), sums};
  };
}

}  // namespace

std::vector<Operator> transformer_operators() {
  return {{"RotaryEmbedding", rotary_embedding, 3, 4},
          {"com.microsoft.BiasGelu", biased(llas::Activation::gelu), 2},
          {"com.microsoft.EmbedLayerNormalization", embed_layer_normalization, 7, 9, 3},
          {"com.microsoft.FastGelu", biased(llas::Activation::gelu_tanh), 1, 2},
          {"com.microsoft.Gelu", biased(llas::Activation::gelu)},
          {"com.microsoft.SkipLayerNormalization", skip_layer_normalization, 3, 5, 4},
          {"llas.UnitMeanSquare", unit_mean_square}};
}

}  // namespace llas_onnx
