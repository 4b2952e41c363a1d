#include "problem/sha256.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nettle/sha2.h>

namespace gpulab {

std::string sha256Digest(std::string_view bytes) {
    sha256_ctx context{};
    sha256_init(&context);
    sha256_update(&context, bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
    std::string digest(SHA256_DIGEST_SIZE, '\0');
    sha256_digest(&context, digest.size(), reinterpret_cast<std::uint8_t*>(digest.data()));
    return digest;
}

std::string sha256(std::string_view bytes) {
    const std::string digest = sha256Digest(bytes);
    const auto* first = reinterpret_cast<const std::uint8_t*>(digest.data());
    return fmt::format("{:02x}", fmt::join(first, first + digest.size(), ""));
}

} // namespace gpulab
