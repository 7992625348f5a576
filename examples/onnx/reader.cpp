// Reads the messages of onnx.proto, whose field numbers appear here with their names.
#include <charconv>
#include <filesystem>
#include <llas/io/mapped_file.hpp>
#include <protozero/pbf_reader.hpp>

#include "onnx/contrib.hpp"
#include "onnx/functions.hpp"
#include "onnx/order.hpp"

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

/// The last field of that number, as bytes.
std::optional<std::string_view> find_field(std::string_view message, unsigned number) {
  std::optional<std::string_view> found;
  for (Field field(message); field.next();) {
    if (field.number() == number) found = field.bytes();
  }
  return found;
}

template <class T>
Tensor<T> typed_values(Initializer tensor) {
  const Index count = tensor.shape.numel();
  const auto require = [&](std::size_t have, std::size_t size_of_one) {
    if (have / size_of_one == static_cast<std::size_t>(count) && have % size_of_one == 0) return;
    throw llas::Error("the data of a tensor does not fit its shape " + to_string(tensor.shape),
                      ErrorKind::bad_file);
  };
  if (tensor.raw_bytes) {
    require(*tensor.raw_bytes, sizeof(T));
    if (!tensor.external_path.empty())
      tensor.file = std::make_shared<const llas::InputFile>(tensor.external_path);
    Tensor<T> values = llas::empty<T>(tensor.shape);
    tensor.read_into(std::as_writable_bytes(values.span()));
    return values;
  }
  // float_data, double_data, int64_data, uint64_data, and int32_data for all that is narrower.
  const unsigned number = std::same_as<T, float>                    ? 4
                          : std::same_as<T, double>                 ? 10
                          : std::same_as<T, Index>                  ? 7
                          : std::is_unsigned_v<T> && sizeof(T) >= 4 ? 11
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
    result.type = type_numbered(result.type_number).value_or(DType::unknown);
    result.shape = Shape(extents);
    static_cast<void>(result.shape.numel());
    if (is_external) locate(result, external);
    return result;
  }

  Graph model(std::string_view message) {
    const std::optional<std::string_view> body = find_field(message, 7);  // graph
    if (!body) throw llas::Error("it holds no graph");
    Graph result = graph(*body);
    Functions functions;
    Index ir_version = 0;
    for (Field field(message); field.next();) {
      if (field.number() == 1) ir_version = field.integer();
      if (field.number() == 25) add_function(field.bytes(), functions);
      if (field.number() != 8) continue;  // opset_import
      const std::string_view entry = field.bytes();
      for (Field part(entry); is_standard(find_field(entry, 1).value_or("")) && part.next();) {
        if (part.number() == 2) result.opset = part.integer();
      }
    }
    // The first versions had to list every weight as an input.
    if (ir_version < 4)
      std::erase_if(result.inputs, [](const Port& port) { return port.has_default; });
    inline_functions(result, functions);
    spell_out_contrib_operators(result);
    order_nodes(result);
    result.files = {file_->path()};
    result.files.insert(result.files.end(), external_paths_.begin(), external_paths_.end());
    return result;
  }

 private:
  static bool is_standard(std::string_view domain) { return domain.empty() || domain == "ai.onnx"; }

  /// "Conv" or "com.microsoft.Gelu". A function may have several overloads.
  static std::string qualified(std::string_view message, unsigned name, unsigned domain,
                               unsigned overload) {
    const auto text = [&](unsigned number) {
      return std::string(find_field(message, number).value_or(""));
    };
    return (is_standard(text(domain)) ? "" : text(domain) + ".") + text(name) +
           (text(overload).empty() ? "" : ":" + text(overload));
  }

  /// An entry can take a hundred times more memory than it has bytes in the file, so those in the
  /// fields with these numbers are counted before any is read.
  void count_entries(std::string_view message, const std::set<unsigned>& numbers) {
    for (Field field(message); field.next();) {
      if (numbers.contains(field.number())) check_entry_count(++entries_);
    }
  }

  /// Where links from the model's folder may lead: where the model itself really lies. In the
  /// Hugging Face cache, that is anywhere in a `blobs` folder.
  [[nodiscard]] std::filesystem::path real_folder() const {
    const std::filesystem::path folder = std::filesystem::canonical(file_->path()).parent_path();
    const bool is_linked = std::filesystem::is_symlink(file_->path());
    return is_linked && folder.parent_path().filename() == "blobs" ? folder.parent_path() : folder;
  }

  void locate(Initializer& tensor, std::map<std::string_view, std::string_view> external) {
    namespace fs = std::filesystem;
    const fs::path location = external["location"];
    const fs::path folder = fs::absolute(file_->path()).parent_path();
    const auto lies_in = [target = fs::weakly_canonical(folder / location)](const fs::path& root) {
      const fs::path relative = target.lexically_relative(root);
      return !relative.empty() && *relative.begin() != "..";
    };
    if (location.is_absolute() || std::count(location.begin(), location.end(), "..") > 0 ||
        !(lies_in(fs::canonical(folder)) || lies_in(real_folder()))) {
      throw llas::Error("its external data '" + location.string() +
                        "' lies outside the model's folder");
    }
    tensor.external_path = *external_paths_.insert(folder / location).first;
    const auto number = [&](std::string_view key, std::size_t value) {
      const std::string_view text = external[key];
      if (!text.empty() && std::from_chars(text.begin(), text.end(), value).ec != std::errc()) {
        throw llas::Error("the " + std::string(key) + " of its external data is not a number");
      }
      return value;
    };
    const std::size_t size = llas::InputFile(tensor.external_path).size();
    tensor.offset = number("offset", 0);
    tensor.raw_bytes = number("length", static_cast<std::size_t>(tensor.bytes()));
    if (tensor.offset > size || *tensor.raw_bytes > size - tensor.offset) {
      throw llas::Error("its external data '" + location.string() + "' is cut short");
    }
  }

  Attribute attribute(std::string_view message) {
    Index kind = 0;
    float real = 0;
    Index integer = 0;
    std::vector<float> reals;
    std::vector<Index> integers;
    std::vector<std::string> texts;
    for (Field field(message); field.next();) {
      if (field.number() == 20) kind = field.integer();        // type
      if (field.number() == 2) real = field.real();            // f
      if (field.number() == 3) integer = field.integer();      // i
      if (field.number() == 7) field.append_to(reals);         // floats
      if (field.number() == 8) field.append_to(integers);      // ints
      if (field.number() == 9) texts.push_back(field.text());  // strings
    }
    if (const std::string_view name = find_field(message, 21).value_or("");
        !name.empty())  // ref_attr_name
      return AttributeReference{std::string(name)};
    if (kind == 1) return real;
    if (kind == 2) return integer;
    if (kind == 3) return std::string(find_field(message, 4).value_or(""));                     // s
    if (kind == 4) return tensor(find_field(message, 5).value_or(""));                          // t
    if (kind == 5) return std::make_shared<Graph>(graph(find_field(message, 6).value_or("")));  // g
    if (kind == 6) return reals;
    if (kind == 7) return integers;
    if (kind == 8) return texts;
    return {};
  }

  Node node(std::string_view message) {
    Node result;
    for (Field field(message); field.next();) {
      if (field.number() == 1) result.inputs.push_back(field.text());
      if (field.number() == 2) result.outputs.push_back(field.text());
      if (field.number() == 3) result.name = field.text();
      if (field.number() == 5) {
        const std::string_view entry = field.bytes();
        result.attributes[std::string(find_field(entry, 1).value_or(""))] = attribute(entry);
      }
    }
    result.op = qualified(message, 4, 7, 8);
    result.drop_trailing_gaps();
    return result;
  }

  void add_function(std::string_view message, Functions& functions) {
    count_entries(message, {4, 5, 7});
    Function& function = functions[qualified(message, 1, 10, 13)];
    for (Field field(message); field.next();) {
      if (field.number() == 4) function.inputs.push_back(field.text());
      if (field.number() == 5) function.outputs.push_back(field.text());
      if (field.number() == 7) function.nodes.push_back(node(field.bytes()));
      if (field.number() == 11) {  // attribute_proto
        const std::string_view entry = field.bytes();
        function.defaults[std::string(find_field(entry, 1).value_or(""))] = attribute(entry);
      }
    }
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
    check_nesting(++depth_);
    count_entries(message, {1, 5, 11, 12});
    Graph result;
    for (Field field(message); field.next();) {
      if (field.number() == 1) result.nodes.push_back(node(field.bytes()));
      if (field.number() == 11) result.inputs.push_back(port(field.bytes()));
      if (field.number() == 12) result.outputs.push_back(port(field.bytes()));
      if (field.number() == 13 && std::ssize(result.described) < most_entries)  // value_info
        result.described.push_back(port(field.bytes()));
      if (field.number() == 15)
        throw llas::Error("sparse initializers are not supported", ErrorKind::unsupported);
      if (field.number() == 5) {
        const std::string_view entry = field.bytes();
        result.initializers[std::string(find_field(entry, 8).value_or(""))] = tensor(entry);
      }
    }
    for (Port& input : result.inputs) input.has_default = result.initializers.contains(input.name);
    --depth_;
    return result;
  }

  std::shared_ptr<const llas::MappedFile> file_;
  std::set<std::string> external_paths_;
  Index entries_ = 0;
  int depth_ = 0;
};

}  // namespace

Array Initializer::load() const {
  const auto read = [&]<class T>(const Tensor<T>& /*tag*/) -> Array {
    if constexpr (std::same_as<T, bool>) {
      return cast(Array(typed_values<std::uint8_t>(*this)),
                  DType::boolean);  // any byte may be there
    } else {
      return typed_values<T>(*this);
    }
  };
  try {
    return std::visit(read, empty_array(Port{"a tensor", type_number, {}}.type()));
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
