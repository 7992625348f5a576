/// @file
/// The check of a file against its ETag, which on the hub is a checksum.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct evp_md_ctx_st;

namespace hub {

/// Whether the ETag has the form of a SHA-1 or a SHA-256. Some mirrors make up other names.
bool is_checksum(std::string_view etag);

/// A large file's ETag is the hash of its bytes. A small one's is its name in Git, which hashes a
/// header first. The ETag does not say which it is, so either passes.
class Checksum {
 public:
  Checksum(std::string etag, std::int64_t size);

  void add(std::string_view bytes);

  /// Ends the computation. An ETag that is no checksum matches anything.
  [[nodiscard]] bool matches();

 private:
  using Digest = std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)>;

  void start_digest(std::string_view header);

  std::string etag_;
  std::vector<Digest> digests_;
};

}  // namespace hub
