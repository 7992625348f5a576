/// @file
/// Operators are written as plain calls to llas inside STEP. Running one on the first inputs gives
/// its shapes, folds it if its operands are constant, and otherwise adds the call to a Plan, as a
/// function and as text.
#pragma once

#include <any>
#include <tuple>

#include "onnx/literal.hpp"
#include "onnx/plan.hpp"

namespace llas_onnx {

/// Layers with packed weights, which all of a model's plans share.
using LayerCache = std::map<std::string, std::any>;

struct Tracer {
  Plan plan;
  LayerCache* layers =
      nullptr;  ///< Null to keep each layer's code and weights in the plan instead.
  int slots = 0;
  std::size_t node = 0;
};

/// A tensor during a trace.
struct Value {
  Stored tensor;
  DType type;
  Tracer* tracer;
  int slot = -1;               ///< None for a constant.
  bool is_fixed = true;        ///< Whether it is the same whatever the inputs' shapes.
  bool channels_last = false;  ///< Whether `tensor` is the NHWC form of the graph's NCHW value.

  [[nodiscard]] const Shape& shape() const { return shape_of(tensor); }
  [[nodiscard]] int rank() const { return shape().rank(); }
  [[nodiscard]] bool is_constant() const { return slot < 0; }
  [[nodiscard]] Source source() const { return is_constant() ? Source{-1, tensor} : Source{slot}; }
};

/// An argument that is a Tensor<Index>, whatever the type of a step's other tensors.
struct Integers : Value {};

/// An argument that is an object made by LAYER.
template <class Object>
struct Layer {
  std::shared_ptr<const Object> object;
  std::size_t number;
};

/// The parts of a step that do not depend on its expression.
class Recording {
 public:
  // A tensor is replaced by its position among the sources, and anything else is kept.
  struct Same {
    std::size_t position;
  };
  struct Whole {
    std::size_t position;
  };
  struct List {
    std::size_t first;
    std::size_t count;
  };

  Same add(const Value& value) { return {add_tensor(value, false)}; }
  Whole add(const Integers& value) { return {add_tensor(value, true)}; }
  List add(const std::vector<Value>& values);
  template <class Object>
  std::shared_ptr<const Object> add(const Layer<Object>& layer) {
    arguments_.push_back({"layer" + std::to_string(layer.number)});
    return layer.object;
  }
  template <class Plain>
  Plain add(const Plain& value) {
    arguments_.push_back({literal(value)});
    return value;
  }

  template <class T>
  static const Tensor<T>& resolve(Same tensor, Sources sources) {
    return std::get<Tensor<T>>(*sources[tensor.position]);
  }
  template <class T>
  static const Tensor<Index>& resolve(Whole tensor, Sources sources) {
    return resolve<Index>(Same{tensor.position}, sources);
  }
  template <class T>
  static std::vector<Tensor<T>> resolve(List list, Sources sources) {
    std::vector<Tensor<T>> tensors;
    for (const Stored* source : sources.subspan(list.first, list.count))
      tensors.push_back(std::get<Tensor<T>>(*source));
    return tensors;
  }
  template <class T, class Object>
  static const Object& resolve(const std::shared_ptr<const Object>& object, Sources /*sources*/) {
    return *object;
  }
  template <class T, class Plain>
  static const Plain& resolve(const Plain& value, Sources /*sources*/) {
    return value;  // NOLINT(bugprone-return-const-ref-from-parameter): the step owns it
  }

  /// The type of the tensors.
  [[nodiscard]] DType type() const { return lead_->type; }
  [[nodiscard]] std::vector<const Stored*> sources() const;

  /// Runs the step, and adds it to the plan unless all that it reads is constant.
  Value finish(const char* names, const std::string& expression, bool gives_mask,
               std::function<Stored(Sources)> run);
  /// The layer that `make` gives, or gave for an earlier plan, and its number in this one.
  std::pair<std::any, std::size_t> finish_layer(const char* names, const char* expression,
                                                const std::function<std::any()>& make);

 private:
  std::size_t add_tensor(const Value& value, bool whole);
  /// The expression with the arguments in place of their names.
  [[nodiscard]] Code substitute(const char* names, const std::string& expression) const;

  std::vector<const Value*> tensors_;
  std::vector<Code> arguments_;  ///< The slots of their sources are positions in `tensors_`.
  const Value* lead_ = nullptr;
};

/// Calls `expression` on its arguments, with tensors of T.
template <class T>
auto evaluate(const auto& expression, const auto& arguments, Sources sources) {
  return std::apply(
      [&](const auto&... each) {
        return expression(std::forward_as_tuple(Recording::resolve<T>(each, sources)...));
      },
      arguments);
}

inline Stored as_stored(Stored result) { return result; }
inline Stored as_stored(const Tensor<bool>& mask) { return to_stored(mask); }

/// Records `expression` for whichever of the types `T` the tensors have.
template <class... T>
Value record(const char* names, const char* text, const auto& expression, const auto&... values) {
  Recording recording;
  const std::tuple<decltype(recording.add(values))...> arguments{recording.add(values)...};
  std::optional<Value> result;
  const auto attempt = [&]<class Element>(Element /*tag*/) {
    constexpr DType wanted = std::same_as<Element, float> ? DType::f32 : DType::f64;
    if (llas::Real<Element> ? recording.type() != wanted : is_real(recording.type())) return;
    constexpr bool gives_mask =
        std::same_as<decltype(evaluate<Element>(expression, arguments, {})), llas::Tensor<bool>>;
    result = recording.finish(names, text, gives_mask, [expression, arguments](Sources sources) {
      return as_stored(evaluate<Element>(expression, arguments, sources));
    });
  };
  (attempt(T{}), ...);
  if (!result)
    throw llas::Error("it does not take " + name_of(recording.type()), ErrorKind::unsupported);
  return *result;
}

auto record_layer(const char* names, const char* text, const auto& expression,
                  const auto&... values) {
  Recording recording;
  const std::tuple<decltype(recording.add(values))...> arguments{recording.add(values)...};
  using Object = decltype(evaluate<float>(expression, arguments, {}));
  const auto made = recording.finish_layer(names, text, [&] {
    return std::make_shared<const Object>(
        evaluate<float>(expression, arguments, recording.sources()));
  });
  return Layer<Object>{std::any_cast<std::shared_ptr<const Object>>(made.first), made.second};
}

}  // namespace llas_onnx

// NOLINTBEGIN(bugprone-macro-parentheses): `names` is a list in parentheses
#define LLAS_ONNX_LIST(...) __VA_ARGS__
#define LLAS_ONNX_CALL(names, ...)                 \
  #names, #__VA_ARGS__,                            \
      [](const auto& pack) {                       \
        const auto& [LLAS_ONNX_LIST names] = pack; \
        return __VA_ARGS__;                        \
      },                                           \
      LLAS_ONNX_LIST names
// NOLINTEND(bugprone-macro-parentheses)

/// `STEP((x, axis), llas::softmax(x, axis))`: the variables in the first parentheses, and an
/// expression in them alone, where each Value is a tensor. The others name the element types that a
/// step takes.
#define STEP(names, ...) record<float, double, Index>(LLAS_ONNX_CALL(names, __VA_ARGS__))
#define REAL_STEP(names, ...) record<float, double>(LLAS_ONNX_CALL(names, __VA_ARGS__))
#define FLOAT_STEP(names, ...) record<float>(LLAS_ONNX_CALL(names, __VA_ARGS__))
#define INTEGER_STEP(names, ...) record<Index>(LLAS_ONNX_CALL(names, __VA_ARGS__))

/// An object that is made once from constant float tensors, for steps to use.
#define LAYER(names, ...) record_layer(LLAS_ONNX_CALL(names, __VA_ARGS__))
