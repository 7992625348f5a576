/// @file
/// Telling whether files are those of an earlier run.
#pragma once

#include <cstdint>
#include <llas/io/input_file.hpp>
#include <string>
#include <string_view>

namespace vit {

/// The 64-bit FNV-1a hash, which is the same on every machine. It is no defence against forgery.
class Fingerprint {
 public:
  Fingerprint& add(std::string_view bytes) {
    for (const char byte : bytes) value_ = (value_ ^ static_cast<std::uint8_t>(byte)) * prime;
    return *this;
  }

  Fingerprint& add_file(const llas::InputFile& file) {
    constexpr std::size_t piece = 1 << 20;
    for (std::size_t offset = 0; offset < file.size(); offset += piece)
      add(file.read(offset, piece));
    return *this;
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }
  [[nodiscard]] std::string text() const { return std::to_string(value_); }

 private:
  static constexpr std::uint64_t prime = 0x100000001B3;

  std::uint64_t value_ = 0xCBF29CE484222325;
};

}  // namespace vit
