#include "hub/checksum.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <llas/core/error.hpp>

namespace hub {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";
constexpr std::size_t sha1_digits = 40;
constexpr std::size_t sha256_digits = 64;

void check_openssl(bool succeeded) {
  if (!succeeded) throw llas::Error("OpenSSL cannot compute a checksum", llas::ErrorKind::system);
}

std::string finish_digest(EVP_MD_CTX* digest) {
  unsigned char bytes[EVP_MAX_MD_SIZE];
  unsigned count = 0;
  check_openssl(EVP_DigestFinal_ex(digest, bytes, &count) == 1);
  std::string hex;
  for (unsigned i = 0; i < count; ++i)
    hex += {hex_digits[bytes[i] / 16], hex_digits[bytes[i] % 16]};
  return hex;
}

}  // namespace

bool is_checksum(std::string_view etag) {
  return (etag.size() == sha1_digits || etag.size() == sha256_digits) &&
         etag.find_first_not_of(hex_digits) == etag.npos;
}

Checksum::Checksum(std::string etag, std::int64_t size) : etag_(std::move(etag)) {
  if (!is_checksum(etag_)) return;
  start_digest("");
  // The hub keeps larger files out of Git, which spares the weights a second pass of SHA-256.
  constexpr std::int64_t largest_git_file = 10 << 20;
  if (etag_.size() == sha1_digits || size <= largest_git_file) {
    start_digest("blob " + std::to_string(size) + '\0');
  }
}

void Checksum::start_digest(std::string_view header) {
  EVP_MD_CTX* digest = digests_.emplace_back(EVP_MD_CTX_new(), EVP_MD_CTX_free).get();
  const EVP_MD* algorithm = etag_.size() == sha1_digits ? EVP_sha1() : EVP_sha256();
  check_openssl(digest != nullptr && EVP_DigestInit_ex(digest, algorithm, nullptr) == 1 &&
                EVP_DigestUpdate(digest, header.data(), header.size()) == 1);
}

void Checksum::add(std::string_view bytes) {
  for (const Digest& digest : digests_) {
    check_openssl(EVP_DigestUpdate(digest.get(), bytes.data(), bytes.size()) == 1);
  }
}

bool Checksum::matches() {
  return digests_.empty() || std::ranges::any_of(digests_, [&](const Digest& digest) {
           return finish_digest(digest.get()) == etag_;
         });
}

}  // namespace hub
