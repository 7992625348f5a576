// Products and convolutions of quantised tensors.
#include "onnx/operators/convolution.hpp"
#include "onnx/operators/quantization.hpp"
#include "onnx/operators/tail.hpp"

namespace llas_onnx {
namespace {

/// Where a node has a quantised tensor and its zero points among its inputs.
struct QuantizedInput {
  std::size_t levels;
  std::size_t zero_points;

  [[nodiscard]] DType type(const Call& call) const {
    const DType stored = call.stored(levels).type();
    if (!is_byte(stored)) refuse_type(stored);
    return stored;
  }

  /// One zero point, or one for each index of `axis`.
  [[nodiscard]] Value zeros(const Call& call, Index axis) const {
    return fitted_along(zero_points_at(call, zero_points, type(call)), axis,
                        graph_shape(call.stored(levels)));
  }

  /// The levels less their zero points.
  [[nodiscard]] Value centred(const Call& call, Index axis, DType real) const {
    return on_reals(std::minus(), cast(call.input(levels), real), cast(zeros(call, axis), real));
  }
};

/// Constant weights as the signed bytes that the integer kernels take.
struct SignedWeights {
  Tensor<std::int8_t> levels;
  Tensor<std::int8_t> zero_points;  ///< One for each output.
};

/// None unless the weights and their zero points are constant bytes.
std::optional<SignedWeights> signed_weights(Setup& node, const QuantizedInput& input,
                                            Index output_axis) {
  const std::optional<Value> levels = node.constant(input.levels);
  if (!levels || !is_byte(levels->type()) || levels->rank() < 2 || levels->size() == 0) return {};
  const Shape outputs{levels->shape()[output_axis]};
  const std::optional<Value> zero_points = node.has_input(input.zero_points)
                                               ? node.constant(input.zero_points)
                                               : scalar(0, levels->type());
  if (!zero_points || zero_points->type() != levels->type() ||
      !is_broadcastable(zero_points->shape(), outputs))
    return {};
  const auto as_signed = [](const Value& x) {
    return x.type() == DType::i8 ? x.as<std::int8_t>().contiguous()
                                 : (x.as<float>() - 128).astype<std::int8_t>().contiguous();
  };
  return SignedWeights{as_signed(*levels), as_signed(expand(*zero_points, outputs))};
}

/// The exact product of two quantised tensors. A constant matrix on the right is packed for the
/// integer kernels, and any other is multiplied as doubles.
class IntegerProduct {
 public:
  /// If it `transposes`, the right operand is a matrix with a row for each output.
  IntegerProduct(Setup& node, const QuantizedInput& a, const QuantizedInput& b,
                 bool transposes = false)
      : a_(a), b_(b), transposes_(transposes) {
    const std::optional<SignedWeights> weights = signed_weights(node, b, transposes ? 0 : -1);
    if (!weights || weights->levels.rank() != 2) return;
    const Tensor<std::int8_t>& matrix = weights->levels;
    packed_ = llas::PackedInt8<>(transposes, matrix.shape(transposes ? 1 : 0),
                                 matrix.shape(transposes ? 0 : 1), matrix.data(), matrix.shape(1),
                                 weights->zero_points.data());
    node.keep(b.levels);
  }

  /// As int32.
  [[nodiscard]] Value sums(Call& call) const {
    if (packed_.rows() == 0) {
      const Tensor<double> a = a_.centred(call, -2, DType::f64).as<double>();
      const Tensor<double> b = b_.centred(call, transposes_ ? 0 : -1, DType::f64).as<double>();
      const Value y = llas::matmul(a, transposes_ ? b.transpose() : b);
      call.operations += 2 * static_cast<double>(y.size()) * static_cast<double>(a.shape(-1));
      return cast(y, DType::i32);
    }
    const Value zeros = a_.zeros(call, -2);
    const Value a = call.input(a_.levels);
    if (zeros.size() == 1) return multiply_packed<std::int32_t>(call, a, zeros);
    // Each row's zero point takes away that many times the sums of the columns.
    require(zeros.shape().back() == 1, "its zero points vary along a row");
    const Value none = scalar(0, a.type());
    const Value ones = expand(scalar(1, a.type()), {packed_.rows()});
    return add(multiply_packed<std::int32_t>(call, a, none),
               multiply(multiply_packed<std::int32_t>(call, ones, none),
                        cast(Value(-zeros.as<Index>()), DType::i32)));
  }

  /// The sums as floats, times `scales`, and then the tail.
  [[nodiscard]] Value scaled(Call& call, const Value& scales, const Tail& tail) const {
    const std::optional<Value> input_zero = only_zero_point(call);
    const Tensor<float> factors = for_each_column<float>(scales);
    if (!input_zero || factors.empty())
      return tail.finish(call, multiply(cast(sums(call), DType::f32), scales));
    const Value a = call.input(a_.levels);
    llas::Requantization epilogue{.scales = factors.data()};
    Tensor<float> bias;
    Tensor<float> residual;
    Shape shape = a.rank() > 0 ? a.shape() : Shape{0};
    shape[-1] = packed_.cols();
    Tail rest = tail;
    if (!rest.addends.empty()) bias = for_each_column<float>(call.stored(rest.addends[0]));
    if (!bias.empty()) rest.addends.erase(rest.addends.begin());
    if (rest.addends.size() == 1) {
      const Value addend = call.input(rest.addends[0]);
      if (addend.type() == DType::f32 && addend.shape() == shape) {
        residual = addend.as<float>().contiguous();
        rest.addends.clear();
      }
    }
    epilogue.then = {bias.data(), residual.data(), packed_.cols()};
    if (rest.addends.empty()) std::swap(epilogue.then.activation, rest.activation);
    return rest.finish(call, multiply_packed<float>(call, a, *input_zero, epilogue));
  }

  /// The sums plus `bias`, times `scales`, as levels. None unless the kernel can do it all.
  [[nodiscard]] std::optional<Value> rounded(Call& call, const Value& bias, const Value& scales,
                                             const Value& zero_point) const {
    const std::optional<Value> input_zero = only_zero_point(call);
    const Tensor<float> factors = for_each_column<float>(scales);
    const Tensor<std::int32_t> terms = for_each_column<std::int32_t>(bias);
    if (!input_zero || factors.empty() || terms.empty() || zero_point.size() != 1 ||
        !is_byte(zero_point.type()))
      return {};
    const auto run = [&]<class T>(const Tensor<T>& zero) {
      return multiply_packed<T>(
          call, call.input(a_.levels), *input_zero,
          {.bias = terms.data(), .scales = factors.data(), .output_zero_point = +zero.item()});
    };
    return on_bytes(run, zero_point);
  }

 private:
  /// The left operand's zero point, if the weights are packed and all its rows share one.
  [[nodiscard]] std::optional<Value> only_zero_point(const Call& call) const {
    if (packed_.rows() == 0) return {};
    Value zeros = a_.zeros(call, -2);
    return zeros.size() == 1 ? std::optional(std::move(zeros)) : std::nullopt;
  }

  /// Numbers for the kernel's epilogue. Empty if they do not suit it.
  template <llas::Element T>
  [[nodiscard]] Tensor<T> for_each_column(const Value& numbers) const {
    const Shape row{packed_.cols()};
    if (numbers.type() != llas::dtype_of<T> || !is_broadcastable(numbers.shape(), row)) return {};
    return expand(numbers, row).as<T>().contiguous();
  }

  template <llas::IntegerResult Out>
  Value multiply_packed(Call& call, const Value& a, const Value& zero_point,
                        llas::Requantization epilogue = {}) const {
    const Index inputs = packed_.rows();
    if (a.rank() == 0 || a.shape().back() != inputs)
      throw llas::Error("shape " + to_string(a.shape()) + " does not end in the weights' " +
                        std::to_string(inputs) + " rows");
    Shape shape = a.shape();
    shape[-1] = packed_.cols();
    Tensor<Out> y = llas::empty<Out>(shape);
    call.operations += 2 * static_cast<double>(y.size()) * static_cast<double>(inputs);
    epilogue.input_zero_point = zero_point.as<std::int32_t>().item();
    const auto run = [&](const auto& rows) {
      llas::gemm_int8(false, a.size() / inputs, rows.contiguous().data(), inputs, packed_, y.data(),
                      packed_.cols(), epilogue);
      return Value(std::move(y));
    };
    return on_bytes(run, a);
  }

  QuantizedInput a_;
  QuantizedInput b_;
  bool transposes_;
  llas::PackedInt8<> packed_;  ///< Has no rows if the weights are not packed.
};

/// The exact convolution of two quantised tensors, as int32 with the channels last.
class IntegerConvolution {
 public:
  /// The `bias` is added only if the weights are packed.
  IntegerConvolution(Setup& node, const QuantizedInput& x, const QuantizedInput& w,
                     const Tensor<std::int32_t>& bias = {})
      : x_(x), w_(w), window_(node), groups_(node.integer("group", 1)) {
    if (window_.kernel_shape.size() > 3) node.refuse("convolution in more than three dimensions");
    const std::optional<SignedWeights> weights = signed_weights(node, w, 0);
    if (!weights || window_.pads_by_size()) return;
    const Shape& shape = weights->levels.shape();
    if (shape.rank() < 3 || shape.rank() > 4 || (groups_ != 1 && shape[1] < least_integer_group))
      return;
    kernel_.assign(shape.begin() + 2, shape.end());
    taps_ = as_matrix(shape, 1)[1];
    const llas::Axes order = shape.rank() == 3 ? llas::Axes{2, 1, 0} : llas::Axes{2, 3, 1, 0};
    layer_ = std::make_shared<const Layer>(weights->levels.permute(order), bias,
                                           conv_options(window_.axes(shape, kernel_), groups_),
                                           weights->zero_points);
    node.keep(w.levels);
  }

  [[nodiscard]] bool is_packed() const { return layer_ != nullptr; }

  [[nodiscard]] Value sums(Call& call) const {
    if (is_packed()) return run_layer(call);
    require(x_.zeros(call, 1).size() == 1, "its input has more than one zero point");
    return sums_as_reals(call);
  }

  /// With packed weights. `requantization` is nothing, or the scales and the output's zero point.
  [[nodiscard]] Value run_layer(Call& call, const auto&... requantization) const {
    const Value zero_point = x_.zeros(call, 1);
    require(zero_point.size() == 1, "its input has more than one zero point");
    const Value& x = call.stored(x_.levels);
    static_cast<void>(window_.axes(graph_shape(x), kernel_));  // checks the rank
    const auto run = [&]<class T>(const Tensor<T>& images) {
      return Value((*layer_)(images, zero_point.as<T>().item(), requantization...), true);
    };
    Value y = on_bytes(run, channels_last(x, x.rank()));
    call.operations += 2 * static_cast<double>(y.size()) * static_cast<double>(taps_);
    return y;
  }

 private:
  using Layer = llas::nn::Conv2dInt8<std::int8_t>;

  [[nodiscard]] Value sums_as_reals(Call& call) const {
    constexpr Index most_float_taps = 256;  // so that a sum stays below 2^24
    const Shape shape = graph_shape(call.stored(w_.levels));
    const DType real = as_matrix(shape, 1)[1] <= most_float_taps ? DType::f32 : DType::f64;
    const Value x = x_.centred(call, 1, real);
    const Filters filters(w_.centred(call, 0, real), {});
    return cast(convolve(call, x, filters, window_.axes(x.shape(), filters.kernel()), groups_),
                DType::i32);
  }

  QuantizedInput x_;
  QuantizedInput w_;
  Window window_;
  Index groups_;
  std::vector<Index> kernel_;
  Index taps_ = 0;  ///< The weights of one output channel.
  std::shared_ptr<const Layer> layer_;
};

Kernel matmul_integer(Setup& node) {
  return
      [product = IntegerProduct(node, {0, 2}, {1, 3})](Call& call) { return product.sums(call); };
}

/// MatMulInteger, a Cast to float, a Mul by input 4, and the tail.
Kernel scaled_matmul_integer(Setup& node) {
  return [product = IntegerProduct(node, {0, 2}, {1, 3}), tail = Tail(node.node)](Call& call) {
    return product.scaled(call, call.input(4), tail);
  };
}

Kernel conv_integer(Setup& node) {
  return [convolution = IntegerConvolution(node, {0, 2}, {1, 3})](Call& call) {
    return convolution.sums(call);
  };
}

/// The output of a QLinear operator from its sums. Its two operands may have a scale for each index
/// of these axes of the sums.
Value requantized(const Call& call, const Value& sums, Index first_axis, Index second_axis) {
  const auto along = [&, shape = graph_shape(sums)](std::size_t index, Index axis) {
    return fitted_along(call.input(index), axis, shape).as<float>();
  };
  const Value factors = along(1, first_axis) * along(4, second_axis) / along(6, first_axis);
  std::array all{multiply(cast(sums, DType::f32), factors), Value(along(7, first_axis))};
  const bool layout = align_layouts(all);
  return with_layout(to_levels(std::move(all[0]), all[1], call.stored(7).type()), layout);
}

/// What takes a QLinear operator's sums to its output's steps. Empty unless the scales are
/// constant, and only those of the weights may be many.
Tensor<float> constant_scales(Setup& node) {
  const std::optional<Value> x = node.constant(1);
  const std::optional<Value> w = node.constant(4);
  const std::optional<Value> y = node.constant(6);
  if (!x || !w || !y || x->size() != 1 || y->size() != 1) return {};
  return x->as<float>().item() * w->as<float>() / y->as<float>().item();
}

/// QLinearMatMul. As llas.QLinearGemm, it may have a bias, and Gemm's transB.
Kernel qlinear_matmul(Setup& node) {
  const bool transposes = node.node.op != "QLinearMatMul" && node.flag("transB");
  return [product = IntegerProduct(node, {0, 2}, {3, 5}, transposes),
          scales = constant_scales(node)](Call& call) {
    const Value bias = call.has_input(8) ? call.input(8) : scalar(0, DType::i32);
    if (!scales.empty()) {
      if (std::optional<Value> y = product.rounded(call, bias, scales, call.stored(7))) return *y;
    }
    return requantized(call, add(product.sums(call), bias), -2, -1);
  };
}

Kernel qlinear_conv(Setup& node) {
  const std::optional<Value> weights = node.constant(3);
  const std::optional<Value> bias = node.constant(8);
  const Shape outputs{weights && weights->rank() > 0 ? weights->shape()[0] : 0};
  const bool packs_bias = bias && bias->type() == DType::i32 && bias->shape() == outputs;
  const IntegerConvolution convolution(
      node, {0, 2}, {3, 5}, packs_bias ? bias->as<std::int32_t>() : Tensor<std::int32_t>());
  const bool adds_bias = node.has_input(8) && !(packs_bias && convolution.is_packed());
  Tensor<float> scales = constant_scales(node);
  scales = is_broadcastable(scales.shape(), outputs) ? scales.expand(outputs).contiguous()
                                                     : Tensor<float>();
  return [=](Call& call) {
    if (convolution.is_packed() && !adds_bias && !scales.empty() && call.stored(7).size() == 1 &&
        is_byte(call.stored(7).type())) {
      return on_bytes(
          [&](const auto& zero) { return convolution.run_layer(call, scales, zero.item()); },
          call.stored(7));
    }
    Value sums = convolution.sums(call);
    if (adds_bias) {
      const Value terms = fitted_along(call.input(8), 1, graph_shape(sums));
      sums = add(std::move(sums), terms);
    }
    return requantized(call, sums, 1, 1);
  };
}

}  // namespace

std::vector<Operator> integer_product_operators() {
  return {{"ConvInteger", conv_integer, 2, 4},
          {"MatMulInteger", matmul_integer, 2, 4},
          {"QLinearConv", qlinear_conv, 8, 9},
          {"QLinearMatMul", qlinear_matmul, 8},
          {"llas.QLinearGemm", qlinear_matmul, 8, 9},
          {"llas.ScaledMatMulInteger", scaled_matmul_integer, 5}};
}

}  // namespace llas_onnx
