#include "onnx/array.hpp"

namespace llas_onnx {
namespace {

template <class T>
using Working =
    std::conditional_t<llas::Real<T>, T, std::conditional_t<llas::Half<T>, float, Index>>;

/// Whether a conversion is compiled. The others take two or three steps, by way of the working
/// types.
template <class From, class To>
constexpr bool is_direct =
    std::same_as<To, Working<From>> || std::same_as<From, Working<To>> ||
    (std::same_as<From, Working<From>> &&
     (std::same_as<To, Working<To>> || std::same_as<To, bool>)) ||
    (std::same_as<From, double> && (llas::Half<To> || std::same_as<To, std::uint64_t>)) ||
    (std::same_as<From, std::uint64_t> && std::same_as<To, double>) ||
    (sizeof(From) <= 4 && std::integral<From> && std::same_as<To, float>);

template <std::size_t Alternative = 0>
Array find_empty(DType type) {
  if constexpr (Alternative == std::variant_size_v<Array>) {
    throw llas::Error("the type " + name_of(type) + " is not supported", ErrorKind::unsupported);
  } else {
    using Candidate = std::variant_alternative_t<Alternative, Array>;
    return type == llas::dtype_of<typename Candidate::value_type>
               ? Array(Candidate())
               : find_empty<Alternative + 1>(type);
  }
}

}  // namespace

DType type_of(const Array& array) {
  return std::visit([]<class T>(const Tensor<T>& /*x*/) { return llas::dtype_of<T>; }, array);
}

const Shape& shape_of(const Array& array) {
  return std::visit([](const auto& x) -> const Shape& { return x.shape(); }, array);
}

Array empty_array(DType type) { return find_empty(type); }

Array zeros(DType type, const Shape& shape) {
  return std::visit([&]<class T>(const Tensor<T>& /*tag*/) -> Array { return Tensor<T>(shape); },
                    empty_array(type));
}

Array cast(Array array, DType type) {
  const DType from = type_of(array);
  if (from == type) return array;
  std::optional<Array> result;
  const auto convert = [&]<class From, class To>(const Tensor<From>& x, const Tensor<To>& /*tag*/) {
    if constexpr (is_direct<From, To>) result = x.template astype<To>();
  };
  std::visit(convert, array, empty_array(type));
  if (result) return *std::move(result);
  const bool leaves_int64 =
      (from == DType::u64 && is_real(type)) || (type == DType::u64 && is_real(from));
  const DType step =
      leaves_int64 ? DType::f64 : working_type(from == working_type(from) ? type : from);
  const bool is_reachable = !leaves_int64 || from == DType::u64 || from == working_type(from);
  return cast(cast(std::move(array), is_reachable ? step : DType::f32), type);
}

}  // namespace llas_onnx
