/// @file
/// Tensors as JSON. Link jsoncpp.
#pragma once

#include <cmath>
#include <string>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/io/atomic_file.hpp"
#include "llas/io/detail/convert.hpp"
#include "llas/io/detail/dtype_names.hpp"
#include "llas/io/json_file.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas {
namespace detail {

inline constexpr const char* json_tensor_type = "llas::Tensor";
inline constexpr int json_tensor_version = 1;

template <Element T>
Json::Value json_element(T value) {
  if constexpr (std::same_as<T, bool>) {
    return value;
  } else if constexpr (std::signed_integral<T>) {
    return Json::Int64{value};
  } else if constexpr (std::integral<T>) {
    return Json::UInt64{value};
  } else {
    const auto real = convert_element<double>(value);
    if (std::isfinite(real)) return real;
    return std::isnan(real) ? "nan" : real > 0 ? "inf" : "-inf";
  }
}

/// `whole` says that the file's elements are integers; elsewhere, 3 is just a way to write 3.0.
template <Element T>
T element_of_json(const Json::Value& value, bool whole) {
  constexpr std::string_view source = "the JSON data";
  constexpr double infinite = std::numeric_limits<double>::infinity();
  if (value.isBool()) return convert_element<T>(value.asBool());
  if (value.type() != Json::realValue && (whole || std::integral<T>)) {
    if (value.isInt64()) return convert_value<T>(std::int64_t{value.asInt64()}, source);
    if (value.isUInt64()) return convert_value<T>(std::uint64_t{value.asUInt64()}, source);
  }
  if (value.isDouble()) return convert_value<T>(value.asDouble(), source);
  if (value == "nan") return convert_value<T>(std::numeric_limits<double>::quiet_NaN(), source);
  if (value == "inf") return convert_value<T>(infinite, source);
  if (value == "-inf") return convert_value<T>(-infinite, source);
  fail("\"data\" holds something other than numbers");
}

}  // namespace detail

/// An object with `type`, `version`, `name`, `shape`, `dtype` and flat row-major `data`. NaN and
/// the infinities are the strings "nan", "inf" and "-inf".
template <RealElement T>
Json::Value to_json(const Tensor<T>& x) {
  Json::Value object;
  object["type"] = detail::json_tensor_type;
  object["version"] = detail::json_tensor_version;
  object["name"] = detail::require_utf8("the tensor's name", x.name());
  object["shape"] = detail::json_list(x.shape());
  object["dtype"] = numpy_name(dtype_of<T>);
  Json::Value& data = object["data"] = Json::arrayValue;
  for (const T value : x) data.append(detail::json_element(value));
  return object;
}

/// The tensor in an object from to_json() or from the Leicht library, converted as load_npy()
/// converts.
template <RealElement T = float>
Tensor<T> from_json(const Json::Value& object) {
  const bool ours = object.isObject() && object["type"] == detail::json_tensor_type;
  if (!ours && !(object.isObject() && object["type"] == "Leicht::Tensor")) {
    detail::fail(R"("type" is not "llas::Tensor" or "Leicht::Tensor")");
  }
  const Json::Value& version = object["version"];
  if (ours && !(version.isInt() && version.asInt() == detail::json_tensor_version)) {
    detail::fail("\"version\" is not the number ", detail::json_tensor_version,
                 "; a later version needs a newer llas");
  }
  bool whole = false;
  if (const Json::Value& dtype = object["dtype"]; !dtype.isNull()) {
    const DType type =
        detail::find_named(detail::json_name, dtype.isString() ? dtype.asString() : "");
    if (type == DType::unknown) detail::fail("\"dtype\" is not an element type");
    whole = !is_floating_point(type);
  }
  const Shape shape = detail::json_shape(object["shape"]);
  const Json::Value& data = object["data"];
  if (!data.isArray()) detail::fail("\"data\" is not a list");
  if (data.size() != shape.numel()) {
    detail::fail("\"data\" has ", data.size(), " values, but shape ", shape, " needs ",
                 shape.numel());
  }
  Tensor<T> result = empty<T>(shape);
  T* to = result.data();
  for (const Json::Value& value : data) *to++ = detail::element_of_json<T>(value, whole);
  if (object["name"].isString()) result.set_name(object["name"].asString());
  return result;
}

/// Saves to_json(x), atomically, with enough digits to load the same bits.
template <RealElement T>
void save_json(const std::string& path, const Tensor<T>& x) {
  constexpr int digits =
      std::numeric_limits<std::conditional_t<sizeof(T) == 8, double, float>>::max_digits10;
  save_file(path, format_json(to_json(x), digits) + '\n');
}

/// Loads a file that holds one tensor's object.
template <RealElement T = float>
Tensor<T> load_json(const std::string& path) {
  const Json::Value object = read_json_file(path);
  try {
    return from_json<T>(object);
  } catch (const Error& error) {
    throw Error(detail::quote(path) + ": " + error.what(), detail::kind_for_file(error));
  }
}

}  // namespace llas

LLAS_END_QUIET
