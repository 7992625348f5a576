// Operators that make tensors from attributes and shapes.
#include <atomic>
#include <random>

#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

Value constant_of(Setup& node) {
  require(node.node.attributes.size() == 1, "it needs exactly one value", ErrorKind::bad_file);
  if (node.node.has("value")) return node.tensor("value");
  if (const auto real = node.optional<float>("value_float")) return llas::full(Shape(), *real);
  if (const auto reals = node.optional<std::vector<float>>("value_floats"))
    return llas::from_range(*reals);
  if (const auto integer = node.optional<Index>("value_int")) return llas::full(Shape(), *integer);
  return llas::from_range(node.integers("value_ints"));
}

Kernel constant(Setup& node) {
  return [value = constant_of(node)](Call& /*call*/) { return value; };
}

Kernel constant_of_shape(Setup& node) {
  return
      [value = node.node.has("value") ? reshape(node.tensor("value"), {}) : scalar(0, DType::f32)](
          Call& call) { return expand(value, Shape(call.integers(0))); };
}

Kernel range(Setup& node) {
  node.ignore({"stash_type"});
  return [](Call& call) {
    const DType type = call.stored(0).type();
    for (std::size_t i = 0; i < 3; ++i)
      require(call.stored(i).size() == 1, "its inputs must be single numbers");
    if (!is_real(type))
      return cast(Value(llas::arange<Index>(call.integer(0), call.integer(1), call.integer(2))),
                  type);
    const double start = call.real(0);
    const double step = call.real(2);
    // The count is worked out in the inputs' own precision.
    const auto rounded = [&](double value) {
      return type == DType::f64 ? value : static_cast<float>(value);
    };
    const double count = rounded(rounded(call.real(1) - start) / step);
    return cast(Value(start + step * llas::arange<double>(count)), type);
  };
}

Kernel shape_of_input(Setup& node) {
  return [start = node.integer("start", 0), end = node.integer("end", INT64_MAX)](Call& call) {
    return llas::from_range(graph_shape(call.stored(0))).slice(0, start, end);
  };
}

Value size_of_input(Call& call) { return llas::full(Shape(), call.stored(0).size()); }

/// How far each element of a matrix lies above the diagonal.
Tensor<Index> diagonal_offsets(Index rows, Index cols) {
  return llas::arange<Index>(cols) - llas::arange<Index>(rows).unsqueeze(1);
}

Kernel eye_like(Setup& node) {
  return [type = node.type("dtype"), offset = node.integer("k", 0)](Call& call) {
    const Value& x = call.stored(0);
    require(x.rank() == 2, "the input is not a matrix");
    return cast(Value(diagonal_offsets(x.shape()[0], x.shape()[1]) == offset),
                type.value_or(x.type()));
  };
}

Kernel triangle(Setup& node) {
  return [is_upper = node.flag("upper", true)](Call& call) {
    Value x = call.input(0);
    require(x.rank() >= 2, "the input has fewer than two axes");
    if (x.size() == 0) return x;
    const Index offset = call.has_input(1) ? call.integer(1) : 0;
    const Tensor<Index> offsets = diagonal_offsets(x.shape()[-2], x.shape()[-1]);
    return where(is_upper ? offset <= offsets : offsets <= offset, x, scalar(0, x.type()));
  };
}

Kernel one_hot(Setup& node) {
  return [given = node.integer("axis", -1)](Call& call) {
    const Index depth = call.stored(1).as<Index>().item();
    const Value values = call.input(2);
    require(depth > 0 && values.shape() == Shape{2}, "it needs a positive depth and two values");
    const int axis = normalized(given, call.stored(0).rank() + 1);
    const Tensor<Index> indices = call.input(0).as<Index>().unsqueeze(axis);
    Shape shape{depth};
    while (shape.rank() + axis < indices.rank()) shape.push_back(1);
    const Tensor<Index> classes = llas::arange<Index>(depth).reshape(shape);
    return where((indices == classes) | (indices == classes - depth), slice(values, 0, 1, 2),
                 slice(values, 0, 0, 1));
  };
}

/// A node's random numbers. Each run has a stream of its own, which follows from the seed if there
/// is one.
class RandomStreams {
 public:
  explicit RandomStreams(Setup& node) {
    node.is_pure = false;
    const std::optional<float> seed = node.optional<float>("seed");
    *next_ = std::uint64_t{seed ? std::bit_cast<std::uint32_t>(*seed) : std::random_device()()}
             << 32;
  }

  [[nodiscard]] llas::Generator next() const { return llas::Generator((*next_)++); }

 private:
  std::shared_ptr<std::atomic<std::uint64_t>> next_ =
      std::make_shared<std::atomic<std::uint64_t>>();
};

/// With an input, the result has its shape, and by default its type.
template <bool Normal>
Kernel random_numbers(Setup& node) {
  const float first = node.real(Normal ? "mean" : "low", 0);
  const float second = node.real(Normal ? "scale" : "high", 1);
  const Shape shape(node.has_input(0) ? std::vector<Index>()
                                      : node.required<std::vector<Index>>("shape"));
  return [=, type = node.type("dtype"), streams = RandomStreams(node)](Call& call) {
    llas::Generator generator = streams.next();
    const Shape extents = call.has_input(0) ? graph_shape(call.stored(0)) : shape;
    const auto fill = [&](auto x) {
      return Normal ? x.normal_(generator, first, second) : x.uniform_(generator, first, second);
    };
    return on_reals(
        fill, Value(zeros(type.value_or(call.has_input(0) ? call.stored(0).type() : DType::f32),
                          extents)));
  };
}

Kernel bernoulli(Setup& node) {
  return [type = node.type("dtype"), streams = RandomStreams(node)](Call& call) {
    llas::Generator generator = streams.next();
    const Tensor<double> chances = call.input(0).as<double>();
    return cast(Value(llas::rand<double>(chances.shape(), generator) < chances),
                type.value_or(call.stored(0).type()));
  };
}

}  // namespace

std::vector<Operator> creation_operators() {
  return {{"Bernoulli", bernoulli},
          {"Constant", constant, 0},
          {"ConstantOfShape", constant_of_shape},
          {"EyeLike", eye_like},
          {"OneHot", one_hot, 3},
          {"RandomNormal", random_numbers<true>, 0},
          {"RandomNormalLike", random_numbers<true>},
          {"RandomUniform", random_numbers<false>, 0},
          {"RandomUniformLike", random_numbers<false>},
          {"Range", range, 3},
          {"Shape", shape_of_input},
          {"Size", always(size_of_input)},
          {"Trilu", triangle, 1, 2}};
}

}  // namespace llas_onnx
