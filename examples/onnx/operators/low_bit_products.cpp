// Products with weights of a few bits.
#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

/// ONNX Runtime's MatMulNBits. Each output has a row of weights of a few bits, in blocks with a
/// scale and a zero point.
class LowBitProduct {
 public:
  explicit LowBitProduct(Setup& node)
      : inputs_(node.required<Index>("K")),
        outputs_(node.required<Index>("N")),
        block_size_(node.required<Index>("block_size")),
        bits_(node.one_of("bits", {4, 2, 8})) {
    node.ignore({"accuracy_level"});  // it allows less precision, and asks for none
    if (node.has_input(4)) node.refuse("the input g_idx");
    require(inputs_ > 0 && outputs_ > 0, "K and N must be positive");
    require(block_size_ > 0 && block_size_ % 16 == 0, "block_size must be a multiple of 16");
    const std::optional<Value> levels = node.constant(1);
    const std::optional<Value> scales = node.constant(2);
    const std::optional<Value> zero_points = node.constant(3);
    if (!levels || !scales || (node.has_input(3) && !zero_points)) return;
    weights_ = weights_of(*levels, *scales, zero_points);
    for (const std::size_t index : {1, 2, 3}) node.keep(index);
  }

  Results operator()(Call& call) const {
    const Value x = call.input(0);
    if (working_type(x.type()) != DType::f32) refuse_type(x.type());
    if (x.rank() == 0 || x.shape().back() != inputs_)
      throw llas::Error("shape " + to_string(x.shape()) +
                        " does not end in K = " + std::to_string(inputs_));
    const Tensor<float> rows = x.as<float>().contiguous();
    const std::optional<Value> zero_points = call.optional_input(3);
    call.operations += 2 * static_cast<double>(x.size()) * static_cast<double>(outputs_);
    Shape shape = x.shape();
    shape[-1] = outputs_;
    Tensor<float> products = llas::empty<float>(shape);
    std::visit(
        [&](const auto& weights) {
          llas::gemm(rows.size() / inputs_, rows.data(), inputs_, weights, products.data(),
                     outputs_);
        },
        weights_ ? *weights_ : weights_of(call.input(1), call.input(2), zero_points));
    Value y = cast(Value(std::move(products)), x.type());
    return call.has_input(5) ? add(std::move(y), call.input(5)) : std::move(y);
  }

 private:
  using Weights =
      std::variant<llas::LowBitWeights<2>, llas::LowBitWeights<4>, llas::LowBitWeights<8>>;

  /// `count` numbers for each output, from bytes whose lowest bits come first.
  [[nodiscard]] Tensor<float> unpacked(const Value& packed, Index count) const {
    require_type(packed, DType::u8);
    const Index per_byte = 8 / bits_;
    const Tensor<std::uint8_t> bytes =
        packed.as<std::uint8_t>().reshape({outputs_, (count - 1) / per_byte + 1});
    Tensor<float> numbers(Shape{outputs_, count});
    for (Index row = 0; row < outputs_; ++row) {
      for (Index i = 0; i < count; ++i)
        numbers(row, i) = static_cast<float>(bytes(row, i / per_byte) >> (i % per_byte * bits_) &
                                             ((1 << bits_) - 1));
    }
    return numbers;
  }

  [[nodiscard]] Weights weights_of(const Value& levels, const Value& scales,
                                   const std::optional<Value>& zero_points) const {
    require_type(levels, DType::u8);
    const Shape each_block{outputs_, (inputs_ - 1) / block_size_ + 1};
    if (scales.size() != each_block.numel() ||
        levels.size() != Shape{scales.size(), block_size_ / 8 * bits_}.numel())
      throw llas::Error("its weights or scales do not hold the " + to_string(each_block) +
                        " blocks that N, K and block_size call for");
    const Tensor<std::uint8_t> bytes =
        levels.as<std::uint8_t>()
            .reshape({outputs_, each_block[1], block_size_ / 8 * bits_})
            .contiguous();
    Value zeros = expand(scalar(1 << (bits_ - 1), DType::f32), each_block);
    if (zero_points)
      zeros = is_real(zero_points->type()) ? *zero_points : unpacked(*zero_points, each_block[1]);
    const auto dense = [&](const Value& x) {
      return x.as<float>().reshape(each_block).contiguous();
    };
    const auto pack = [&]<int Bits>() -> Weights {
      return llas::LowBitWeights<Bits>(outputs_, inputs_, block_size_, bytes.data(),
                                       dense(scales).data(), dense(zeros).data());
    };
    return bits_ == 2   ? pack.operator()<2>()
           : bits_ == 4 ? pack.operator()<4>()
                        : pack.operator()<8>();
  }

  Index inputs_;
  Index outputs_;
  Index block_size_;
  Index bits_;
  std::optional<Weights> weights_;
};

}  // namespace

std::vector<Operator> low_bit_product_operators() {
  return {{"com.microsoft.MatMulNBits", [](Setup& node) { return LowBitProduct(node); }, 3, 6}};
}

}  // namespace llas_onnx
