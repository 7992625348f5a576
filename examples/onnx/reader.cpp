// Reads the messages of onnx.proto, whose field numbers appear here with their names.
#include <charconv>
#include <filesystem>
#include <llas/io/mapped_file.hpp>
#include <protozero/pbf_reader.hpp>

#include "onnx/graph.hpp"

namespace llas_onnx {
namespace {

using Wire = protozero::pbf_wire_type;

/// The current field of a message. protozero only asserts that it is of the kind that is asked for.
class Field {
 public:
  explicit Field(std::string_view message) : reader_(message.data(), message.size()) {}

  bool next() {
    if (std::exchange(pending_, true)) reader_.skip();
    return reader_.next();
  }

  [[nodiscard]] unsigned number() const { return reader_.tag(); }
  Index integer() { return take(Wire::varint).get_int64(); }
  float real() { return take(Wire::fixed32).get_float(); }
  std::string text() { return std::string(bytes()); }

  std::string_view bytes() {
    const protozero::data_view view = take(Wire::length_delimited).get_view();
    return {view.data(), view.size()};
  }

  /// Repeated numbers come one to a field, or packed into one.
  template <class T>
  void append_to(std::vector<T>& values) {
    if (reader_.wire_type() != Wire::length_delimited) {
      if constexpr (std::same_as<T, Index>) values.push_back(integer());
      if constexpr (std::same_as<T, float>) values.push_back(real());
      if constexpr (std::same_as<T, double>) values.push_back(take(Wire::fixed64).get_double());
    } else if constexpr (std::same_as<T, Index>) {
      for (const Index value : take(Wire::length_delimited).get_packed_int64())
        values.push_back(value);
    } else {
      const std::string_view packed = bytes();
      if (packed.size() % sizeof(T) != 0)
        throw llas::Error("a list of numbers is cut short", ErrorKind::bad_file);
      for (const char* at = packed.begin(); at != packed.end(); at += sizeof(T)) {
        std::memcpy(&values.emplace_back(), at, sizeof(T));
      }
    }
  }

 private:
  protozero::pbf_reader& take(Wire wire) {
    if (reader_.wire_type() != wire)
      throw llas::Error("a field is of the wrong kind", ErrorKind::bad_file);
    pending_ = false;
    return reader_;
  }

  protozero::pbf_reader reader_;
  bool pending_ = false;
};

/// An entry can take a hundred times more memory than it has bytes in the file, so they are counted
/// before any is read.
void check_size(std::string_view graph) {
  constexpr Index most_entries = 1'000'000;
  Index entries = 0;
  for (Field field(graph); field.next();) {
    const unsigned number = field.number();  // node, initializer, input, output
    if ((number == 1 || number == 5 || number == 11 || number == 12) && ++entries > most_entries) {
      throw llas::Error("its graph has more than " + std::to_string(most_entries) +
                            " nodes, initializers, inputs and outputs",
                        ErrorKind::limit);
    }
  }
}

/// The last field of that number, as bytes.
std::optional<std::string_view> find_field(std::string_view message, unsigned number) {
  std::optional<std::string_view> found;
  for (Field field(message); field.next();) {
    if (field.number() == number) found = field.bytes();
  }
  return found;
}

template <class T>
Tensor<T> typed_values(const Initializer& tensor) {
  const Index count = tensor.shape.numel();
  const auto require = [&](std::size_t have, std::size_t size_of_one) {
    if (have / size_of_one == static_cast<std::size_t>(count) && have % size_of_one == 0) return;
    throw llas::Error("the data of a tensor does not fit its shape " + to_string(tensor.shape),
                      ErrorKind::bad_file);
  };
  if (tensor.raw_bytes) {
    require(*tensor.raw_bytes, sizeof(T));
    Tensor<T> values = llas::empty<T>(tensor.shape);
    tensor.read_into(std::as_writable_bytes(values.span()));
    return values;
  }
  // float_data, double_data, int64_data, and int32_data for all that is narrower.
  const unsigned number = std::same_as<T, float>    ? 4
                          : std::same_as<T, double> ? 10
                          : std::same_as<T, Index>  ? 7
                                                    : 5;
  std::vector<std::conditional_t<llas::Real<T>, T, Index>> listed;
  for (Field field(tensor.message); field.next();) {
    if (field.number() == number) field.append_to(listed);
  }
  require(listed.size(), 1);
  Tensor<T> values = llas::empty<T>(tensor.shape);
  for (Index i = 0; i < count; ++i) {
    if constexpr (llas::Half<T>) {
      values.data()[i] = T::from_bits(listed[i]);
    } else {
      values.data()[i] = static_cast<T>(listed[i]);
    }
  }
  return values;
}

DType stored_type(int number) {
  if (number == onnx_float16) return DType::f16;
  return number == onnx_bfloat16 ? DType::bf16 : type_numbered(number).value_or(DType::unknown);
}

class Reader {
 public:
  explicit Reader(const std::string& path)
      : file_(std::make_shared<const llas::MappedFile>(path)) {}

  /// `parse` of the whole file, with errors that name it.
  template <class Result>
  Result read(const char* expected, Result (Reader::*parse)(std::string_view)) {
    try {
      Result result = (this->*parse)(file_->text());
      file_->release(file_->bytes());
      return result;
    } catch (const protozero::end_of_buffer_exception&) {
      file_->reject(expected, "it is cut short");
    } catch (const protozero::exception&) {
      file_->reject(expected, "it is not a protobuf");
    } catch (const llas::Error& error) {
      file_->reject(expected, error);
    } catch (const std::filesystem::filesystem_error& error) {
      file_->reject(expected, error.what(), ErrorKind::system);
    }
  }

  Initializer tensor(std::string_view message) {
    Initializer result;
    result.file = file_;
    result.message = message;
    std::vector<Index> extents;
    std::map<std::string_view, std::string_view> external;
    bool is_external = false;
    for (Field field(message); field.next();) {
      if (field.number() == 1) field.append_to(extents);                                // dims
      if (field.number() == 2) result.type_number = static_cast<int>(field.integer());  // data_type
      if (field.number() == 9) {                                                        // raw_data
        const std::string_view raw = field.bytes();
        result.offset = raw.data() - file_->text().data();
        result.raw_bytes = raw.size();
      }
      if (field.number() == 14) is_external = field.integer() == 1;  // data_location
      if (field.number() == 13) {                                    // external_data
        const std::string_view entry = field.bytes();
        external[find_field(entry, 1).value_or("")] = find_field(entry, 2).value_or("");
      }
    }
    result.type = stored_type(result.type_number);
    result.shape = Shape(extents);
    static_cast<void>(result.shape.numel());
    if (is_external) locate(result, external);
    return result;
  }

  Graph model(std::string_view message) {
    const std::optional<std::string_view> body = find_field(message, 7);  // graph
    if (!body) throw llas::Error("it holds no graph");
    check_size(*body);
    Graph result = graph(*body);
    for (Field field(message); field.next();) {
      if (field.number() != 8) continue;  // opset_import
      const std::string_view entry = field.bytes();
      for (Field part(entry); is_standard(find_field(entry, 1).value_or("")) && part.next();) {
        if (part.number() == 2) result.opset = part.integer();
      }
    }
    check_order(result);
    result.files = {file_->path()};
    for (const auto& [location, file] : external_files_) result.files.push_back(file->path());
    return result;
  }

 private:
  static bool is_standard(std::string_view domain) { return domain.empty() || domain == "ai.onnx"; }

  void locate(Initializer& tensor, std::map<std::string_view, std::string_view> external) {
    namespace fs = std::filesystem;
    const fs::path location = external["location"];
    const fs::path folder = fs::absolute(file_->path()).parent_path();
    // A link may lead where the model itself really lies, as in the Hugging Face cache.
    const auto lies_in = [target = fs::weakly_canonical(folder / location)](const fs::path& root) {
      const fs::path relative = target.lexically_relative(root);
      return !relative.empty() && *relative.begin() != "..";
    };
    if (location.is_absolute() || std::count(location.begin(), location.end(), "..") > 0 ||
        !(lies_in(fs::canonical(folder)) || lies_in(fs::canonical(file_->path()).parent_path()))) {
      throw llas::Error("its external data '" + location.string() +
                        "' lies outside the model's folder");
    }
    auto& file = external_files_[location];
    if (!file) file = std::make_shared<const llas::InputFile>(folder / location);
    const auto number = [&](std::string_view key, std::size_t value) {
      const std::string_view text = external[key];
      if (!text.empty() && std::from_chars(text.begin(), text.end(), value).ec != std::errc()) {
        throw llas::Error("the " + std::string(key) + " of its external data is not a number");
      }
      return value;
    };
    const std::size_t size = file->size();
    const std::size_t offset = number("offset", 0);
    if (offset > size || number("length", 0) > size - offset) {
      throw llas::Error("its external data '" + location.string() + "' is cut short");
    }
    tensor.offset = offset;
    tensor.raw_bytes = number("length", size - offset);
    tensor.file = file;
  }

  Attribute attribute(std::string_view message) {
    Index kind = 0;
    float real = 0;
    Index integer = 0;
    std::vector<float> reals;
    std::vector<Index> integers;
    for (Field field(message); field.next();) {
      if (field.number() == 20) kind = field.integer();    // type
      if (field.number() == 2) real = field.real();        // f
      if (field.number() == 3) integer = field.integer();  // i
      if (field.number() == 7) field.append_to(reals);     // floats
      if (field.number() == 8) field.append_to(integers);  // ints
    }
    if (kind == 1) return real;
    if (kind == 2) return integer;
    if (kind == 3) return std::string(find_field(message, 4).value_or(""));  // s
    if (kind == 4) return tensor(find_field(message, 5).value_or(""));       // t
    if (kind == 6) return reals;
    if (kind == 7) return integers;
    return {};
  }

  Node node(std::string_view message) {
    Node result;
    for (Field field(message); field.next();) {
      if (field.number() == 1) result.inputs.push_back(field.text());
      if (field.number() == 2) result.outputs.push_back(field.text());
      if (field.number() == 3) result.name = field.text();
      if (field.number() == 4) result.op = field.text();
      if (field.number() == 5) {
        const std::string_view entry = field.bytes();
        result.attributes[std::string(find_field(entry, 1).value_or(""))] = attribute(entry);
      }
    }
    const std::string_view domain = find_field(message, 7).value_or("");
    if (!is_standard(domain)) result.op.insert(0, std::string(domain) + ".");
    for (auto* names : {&result.inputs, &result.outputs}) {
      while (!names->empty() && names->back().empty()) names->pop_back();
    }
    return result;
  }

  static std::variant<Index, std::string> extent(std::string_view message) {
    for (Field field(message); field.next();) {
      if (field.number() != 1) continue;  // dim_value
      if (const Index value = field.integer(); value >= 0) return value;
    }
    return std::string(find_field(message, 2).value_or(""));  // dim_param
  }

  static Port port(std::string_view message) {
    Port result{std::string(find_field(message, 1).value_or("")), 0, {}};
    for (Field field(find_field(find_field(message, 2).value_or(""), 1).value_or(""));
         field.next();) {  // type.tensor_type
      if (field.number() == 1) result.type_number = static_cast<int>(field.integer());  // elem_type
      if (field.number() != 2) continue;                                                // shape
      auto& extents = result.extents.emplace();
      for (Field dim(field.bytes()); dim.next();) extents.push_back(extent(dim.bytes()));
    }
    return result;
  }

  Graph graph(std::string_view message) {
    Graph result;
    for (Field field(message); field.next();) {
      if (field.number() == 1) result.nodes.push_back(node(field.bytes()));
      if (field.number() == 11) result.inputs.push_back(port(field.bytes()));
      if (field.number() == 12) result.outputs.push_back(port(field.bytes()));
      if (field.number() == 15)
        throw llas::Error("sparse initializers are not supported", ErrorKind::unsupported);
      if (field.number() == 5) {
        const std::string_view entry = field.bytes();
        result.initializers[std::string(find_field(entry, 8).value_or(""))] = tensor(entry);
      }
    }
    return result;
  }

  static void check_order(const Graph& graph) {
    std::set<std::string> known;
    for (const Port& input : graph.inputs) known.insert(input.name);
    for (const auto& entry : graph.initializers) known.insert(entry.first);
    for (const Node& node : graph.nodes) {
      for (const std::string& name : node.reads()) {
        if (!known.contains(name))
          throw llas::Error(node.title() + " reads '" + name + "', which nothing before it makes");
      }
      for (const std::string& name : node.outputs) {
        if (!name.empty() && !known.insert(name).second)
          throw llas::Error("'" + name + "' is made twice");
      }
    }
    for (const Port& output : graph.outputs) {
      if (!known.contains(output.name))
        throw llas::Error("nothing makes the output '" + output.name + "'");
    }
  }

  std::shared_ptr<const llas::MappedFile> file_;
  std::map<std::string, std::shared_ptr<const llas::InputFile>> external_files_;
};

}  // namespace

Stored Initializer::load() const {
  try {
    if (type == DType::f16) return typed_values<llas::Float16>(*this).astype<float>();
    if (type == DType::bf16) return typed_values<llas::BFloat16>(*this).astype<float>();
    switch (loaded_type()) {
      case DType::f32:
        return typed_values<float>(*this);
      case DType::f64:
        return typed_values<double>(*this);
      case DType::i64:
        return typed_values<Index>(*this);
      case DType::i32:
        return to_stored(typed_values<std::int32_t>(*this));
      case DType::i8:
        return to_stored(typed_values<std::int8_t>(*this));
      case DType::u8:
        return to_stored(typed_values<std::uint8_t>(*this));
      default:
        return to_stored(typed_values<std::uint8_t>(*this).astype<bool>());
    }
  } catch (const protozero::exception&) {
    throw llas::Error("the data of a tensor is damaged", ErrorKind::bad_file);
  }
}

Graph read_graph(const std::string& path) {
  return Reader(path).read("an ONNX model", &Reader::model);
}

Initializer read_tensor_file(const std::string& path) {
  return Reader(path).read("an ONNX tensor", &Reader::tensor);
}

}  // namespace llas_onnx
